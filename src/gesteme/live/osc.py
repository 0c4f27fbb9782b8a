"""Frames from Open Sound Control messages, on a UDP port that only this computer can reach."""

import socket
from collections.abc import Iterator
from typing import Any, Self

from pythonosc import osc_message
from pythonosc.parsing import osc_types

from gesteme.errors import GestemeError
from gesteme.formats.files import shown
from gesteme.live.clock import Clock
from gesteme.live.decoder import Decoder, Reading
from gesteme.live.source import LOOPBACK, Report, Source, TimedFrame

MAX_ADDRESSES = 2000
_MAX_PACKET_BYTES = 2**16
_POLL_SECONDS = 0.2
_BUNDLE, _BUNDLE_HEAD_BYTES = b"#bundle\0", 16
_POINT_NUMBERS = 4  # x, y, z and a confidence
_FRAME_ADDRESSES = ("/frame", "/wek/inputs")


class OscInput(Source):
    """Listens from the moment it is made until it is closed. Port 0 takes any free port, which `port` then gives.

    A frame is one message, or one message for each point or channel, whose address ends in its name.
    """

    lossy = True

    def __init__(self, port: int, decoder: Decoder, report: Report) -> None:
        self._decoder, self._report = decoder, report
        self._clock = Clock(decoder.options)
        self._addresses: dict[str, str] = {}
        self._gathered: dict[str, list[Any]] = {}
        self._parts: set[str] = set()
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        try:
            self._socket.bind((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            self._socket.close()
            raise GestemeError(f"UDP port {port}: cannot be listened on ({error}); choose another") from error
        self._socket.settimeout(_POLL_SECONDS)
        self.port: int = self._socket.getsockname()[1]
        self._closed = False

    @property
    def names(self) -> tuple[str, ...] | None:
        return self._decoder.names

    def close(self) -> None:
        """Free the port and end the iteration. Any thread may call this."""
        self._closed = True
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[TimedFrame]:
        while not self._closed:
            try:
                self._read_packet(self._socket.recv(_MAX_PACKET_BYTES))
            except GestemeError as error:
                self._report(f"skipped a packet: {error}")
            except OSError as error:
                if not (self._closed or isinstance(error, TimeoutError)):
                    raise
            yield from self._clock.take()

    def _read_packet(self, packet: bytes) -> None:
        for address, numbers in _messages(packet):
            try:
                if reading := self._read_message(address, numbers):
                    self._clock.add(reading)
            except GestemeError as error:
                self._report(f"skipped {shown(address)}: {error}")

    def _read_message(self, address: str, numbers: list[Any]) -> Reading | None:
        if len(numbers) > _POINT_NUMBERS or address.endswith(_FRAME_ADDRESSES) or list in map(type, numbers):
            reading = self._decoder.bare(numbers)
            self._claim("", address)
            return reading
        name = self._name_of(address)
        self._claim(name, address)
        # A frame is whole when all its parts are in, or, if one went missing, when another comes a second time.
        repeats = name in self._gathered and (name in self._parts or not self._parts)
        try:
            early = self._gather() if repeats else None
        finally:
            self._gathered[name] = numbers
        return early or (self._gather() if self._parts and self._parts <= self._gathered.keys() else None)

    def _gather(self) -> Reading | None:
        gathered = self._gathered
        # Until there has been a frame, a repeat may only mean that one address is sent more often than the rest.
        if self._parts:
            self._gathered = {}
        reading, parts = self._decoder.named(gathered)
        self._parts |= parts
        self._gathered = {}
        return reading

    def _name_of(self, address: str) -> str:
        """The longest end of the address that the model knows, such as `left_wrist` in `/body/left/wrist`."""
        words = address.strip("/").split("/")[-4:]
        known = self._decoder.intake.names if self._decoder.intake else ()
        endings = ("_".join(words[first:]) for first in range(len(words)))
        plain = "_".join(words[-2:]) if words[-1] in ("x", "y", "z") else words[-1]
        return next((end for end in endings if end in known or f"{end}_x" in known), plain) or "/"

    def _claim(self, name: str, address: str) -> None:
        """Two people or devices that send the same names must not be mixed into one."""
        if name not in self._addresses and len(self._addresses) >= MAX_ADDRESSES:
            raise GestemeError(f"over the limit of {MAX_ADDRESSES:,} addresses; send only one person's points")
        if self._addresses.setdefault(name, address) != address:
            raise GestemeError(f"{shown(self._addresses[name])} is followed instead; give each sender its own port")


def _messages(packet: bytes) -> list[tuple[str, list[Any]]]:
    """The address and arguments of each message, in order. python-osc's own walk of bundles can loop for ever."""
    messages, waiting = [], [packet]
    try:
        while waiting:
            part = waiting.pop()
            if part.startswith(_BUNDLE):
                waiting += reversed(_elements(part))
                continue
            address, at = osc_types.get_string(part, 0)
            tags, at = osc_types.get_string(part, at) if part[at:] else ("", at)
            if not address.startswith("/") or tags[1:].strip("ihfdsbTFN[]"):
                raise ValueError("no address, or an unknown type")
            message = osc_message.OscMessage(part)
            # python-osc pads a float that is cut short, which would turn it into another number.
            if len(part) < at + sum(4 * (tag in "if") + 8 * (tag in "hd") for tag in tags):
                raise ValueError("it is cut short")
            messages.append((address, [value for value in message.params if not isinstance(value, str | bytes)]))
    except (ValueError, osc_types.ParseError, osc_message.ParseError) as error:
        raise GestemeError("not an OSC message of numbers, or a bundle of them; check what sends it") from error
    return messages


def _elements(bundle: bytes) -> list[bytes]:
    elements, at = [], _BUNDLE_HEAD_BYTES
    while at < len(bundle):
        size, at = osc_types.get_int(bundle, at)
        if not 0 < size <= len(bundle) - at:
            raise ValueError("an element's size is wrong")
        elements.append(bundle[at : at + size])
        at += size
    return elements
