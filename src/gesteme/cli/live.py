"""`gesteme live`."""

import errno
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.cli.options import ModelPath, Read, Sensitivity
from gesteme.cli.output import say
from gesteme.errors import GestemeError

if TYPE_CHECKING:
    from gesteme.live import Complaints, Source
    from gesteme.model import Model


def live(
    model: ModelPath,
    osc: Annotated[
        int | None, typer.Option(metavar="PORT", min=0, max=65535, help="Read OSC on this local UDP port; 0 picks one.")
    ] = None,
    replay: Annotated[Path | None, typer.Option(metavar="FILE", help="Play a recording or video in real time.")] = None,
    speed: Annotated[float | None, typer.Option(help="Replay this many times as fast; inf does not wait.")] = None,
    camera: Annotated[int | None, typer.Option(metavar="N", min=0, help="Watch this camera; 0 is the first.")] = None,
    osc_out: Annotated[
        int | None, typer.Option(metavar="PORT", min=1, max=65535, help="Send OSC to this local port, not JSON lines.")
    ] = None,
    progress: Annotated[bool, typer.Option("--progress", help="Also report the gesture under way.")] = False,
    rate: Annotated[float | None, typer.Option(help="Frames a second, for frames that have no times.")] = None,
    sensitivity: Sensitivity = 0.5,
    read: Read = None,
) -> None:
    """Recognise gestures as they happen.

    Frames come on standard input unless another source is given: one to a line, as CSV with or without a header, or as
    JSON. Without names they have the training data's columns, after an optional time. Each gesture is written as a
    line of JSON when it ends. Ctrl-C stops.
    """
    from gesteme.formats.options import parse_options
    from gesteme.live import Complaints, JsonSink, OscSink, relay
    from gesteme.model import load_model

    if sum(source is not None for source in (osc, replay, camera)) > 1:
        raise GestemeError("--osc, --replay and --camera are each a source of frames; give only one")
    if speed is not None and replay is None:
        raise GestemeError("--speed is the speed of a replay; give --replay FILE too")
    if osc_out is not None and osc == osc_out:
        raise GestemeError(f"events sent to port {osc} would come back as input; give --osc-out another port")
    options = parse_options(read) | ({} if rate is None else {"rate": rate})
    fitted = load_model(model)
    fitted.stream(sensitivity=sensitivity).close()  # A model that cannot stream says so before any frame is awaited.
    report = Complaints(lambda message: say(f"note: {message}"))
    sink = JsonSink(sys.stdout) if osc_out is None else OscSink(osc_out)
    with ExitStack() as stack:
        stack.callback(report.flush)
        stop = stack.enter_context(_stop_on_signal())
        if replay is not None:
            source = _replay(replay, 1.0 if speed is None else speed, fitted, options)
        elif camera is not None:
            source = _camera(camera, model, fitted)
        else:
            source = _numbers(osc, model, fitted, options, report, stack)
        try:
            relay(source, fitted, sink, report, sensitivity=sensitivity, progress=progress, stop=stop)
        except OSError as error:
            if not isinstance(error, BrokenPipeError) and (os.name, error.errno) != ("nt", errno.EINVAL):
                raise
            # The reader has had enough. Python would complain again on flushing standard output at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _replay(path: Path, speed: float, fitted: "Model", options: dict[str, Any]) -> "Source":
    from gesteme.formats import load
    from gesteme.live import Replay

    clip: Any = load(path, **options)
    next(fitted.intake.pieces(clip))  # Refuses a file of the wrong kind once, not frame by frame.
    return Replay(clip, speed)


def _camera(index: int, path: Path, fitted: "Model") -> "Source":
    from gesteme.live import Camera

    if fitted.intake.describe()["kind"] != "video":
        raise GestemeError(f"{path}: reads points or channels, not pictures; send it a tracker's output instead")
    return Camera(index)


def _numbers(
    port: int | None, path: Path, fitted: "Model", options: dict[str, Any], report: "Complaints", stack: ExitStack
) -> "Source":
    from gesteme.formats.options import ReadOptions
    from gesteme.live import Decoder, Lines, OscInput

    if fitted.intake.signals is None:
        raise GestemeError(f"{path}: reads pictures; give it --camera 0, or --replay and a video")
    decoder = Decoder(fitted.intake.signals, ReadOptions.of(options))
    if port is not None:
        listener = stack.enter_context(OscInput(port, decoder, report))
        say(f"Listening for OSC on UDP port {listener.port} of this computer. Ctrl-C stops.")
        return listener
    if sys.stdin is None:
        raise GestemeError("standard input is closed; pipe frames in, or give --osc or --replay")
    if sys.stdin.isatty():
        say("Waiting for frames on standard input, one to a line. Ctrl-C stops; --help lists other sources.")
    # Unbuffered: a thread that waits on a buffered file holds a lock that Python needs in order to exit.
    return Lines(os.fdopen(sys.stdin.fileno(), "rb", buffering=0, closefd=False), decoder, report)


@contextmanager
def _stop_on_signal() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM asks for a stop between two frames. A second one ends the program at once."""
    stop, signals = threading.Event(), (signal.SIGINT, signal.SIGTERM)

    def ask(*_: object) -> None:
        for number in signals:
            signal.signal(number, signal.SIG_DFL)
        stop.set()

    before = {number: signal.signal(number, ask) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
