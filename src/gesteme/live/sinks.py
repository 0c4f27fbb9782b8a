"""Where events go."""

import json
import socket
from typing import Any, Protocol, TextIO

from pythonosc.osc_message_builder import OscMessageBuilder

from gesteme.live.source import LOOPBACK
from gesteme.motion import Event, Label

# Every OSC program reads 32-bit floats, but beyond this they no longer hold a time to the millisecond.
_SINGLE_PRECISION_SECONDS = 2**14


class Sink(Protocol):
    def event(self, event: Event) -> None:
        """A gesture has finished."""

    def progress(self, label: Label | None, progress: float, time: float) -> None:
        """How far the gesture under way has come, from 0 to 1; the label is None if there is none."""


class JsonSink:
    """One JSON object to a line, flushed at once."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def event(self, event: Event) -> None:
        self._write({"type": "event", **event._asdict()})

    def progress(self, label: Label | None, progress: float, time: float) -> None:
        self._write({"type": "progress", "label": label, "progress": progress, "time": time})

    def _write(self, fields: dict[str, Any]) -> None:
        tidy = {name: round(value, 6) if isinstance(value, float) else value for name, value in fields.items()}
        self._file.write(json.dumps(tidy) + "\n")
        self._file.flush()


class OscSink:
    """`/gesteme/event label start end confidence` and `/gesteme/progress label progress time`, to a local port."""

    def __init__(self, port: int) -> None:
        self._port = port

    def event(self, event: Event) -> None:
        self._send("/gesteme/event", *event)

    def progress(self, label: Label | None, progress: float, time: float) -> None:
        self._send("/gesteme/progress", label, progress, time)

    def _send(self, address: str, label: Label | None, *numbers: float) -> None:
        message = OscMessageBuilder(address)
        message.add_arg("" if label is None else str(label), "s")
        for number in numbers:
            message.add_arg(float(number), "f" if abs(number) < _SINGLE_PRECISION_SECONDS else "d")
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            sender.sendto(message.build().dgram, (LOOPBACK, self._port))
