"""From a source, through a model, to a sink."""

import threading
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from gesteme.errors import GestemeError
from gesteme.live.inbox import Inbox
from gesteme.live.sinks import Sink
from gesteme.live.source import Report, Source
from gesteme.model import Model
from gesteme.motion import Event, Label

if TYPE_CHECKING:
    from gesteme.model.stream import Stream

SILENCE_SECONDS = 2.0
_POLL_SECONDS = 0.1


def relay(
    source: Source,
    model: Model,
    sink: Sink,
    report: Report,
    *,
    sensitivity: float = 0.5,
    progress: bool = False,
    stop: threading.Event | None = None,
) -> None:
    """Send `sink` the events in `source` until it ends, fails or `stop` is set; then send those still pending.

    With `progress`, the sink also hears whenever the gesture under way, or its progress, changes.
    """
    listener = _Listener(source, model, sink, sensitivity, progress)
    inbox = Inbox(source, source.backlog, lossy=source.lossy)
    dropped, heard = 0, time.monotonic()
    try:
        while True:
            if stop and stop.is_set():
                inbox.close()
            if timed_frame := inbox.take(_POLL_SECONDS):
                listener.push(*timed_frame, report)
                heard = time.monotonic()
            # Many trackers send nothing once the person has left, and their last gesture should not wait.
            elif source.lossy and time.monotonic() - heard > SILENCE_SECONDS:
                listener.flush()
            if inbox.dropped > dropped:
                dropped = inbox.dropped
                report(f"frames come faster than they can be used, and {dropped} have been skipped; send fewer")
    except EOFError:
        pass
    finally:
        inbox.close()
        listener.flush()


class _Listener:
    """A stream, opened when a frame has shown what the source's columns are, and the sink that it speaks to."""

    def __init__(self, source: Source, model: Model, sink: Sink, sensitivity: float, progress: bool) -> None:
        self._source, self._model, self._sink = source, model, sink
        self._sensitivity, self._progress = sensitivity, progress
        self._stream: Stream | None = None
        self._under_way: tuple[Label | None, float] = (None, 0.0)
        self._time = 0.0

    def push(self, frame: NDArray[Any], seconds: float, report: Report) -> None:
        if self._stream is None:
            self._stream = self._model.stream(names=self._source.names, sensitivity=self._sensitivity)
        try:
            update = self._stream.push(frame, seconds)
        except GestemeError as error:
            report(f"skipped the frame at {seconds:g} s: {error}")
        else:
            self._time = seconds
            self._tell(update.events, update.label, update.progress)

    def flush(self) -> None:
        stream, self._stream = self._stream, None
        if stream is not None:
            self._tell(stream.close(), None, 0.0)

    def _tell(self, events: Iterable[Event], label: Label | None, progress: float) -> None:
        for event in events:
            self._sink.event(event)
        under_way = (label, 0.0 if label is None else round(float(progress), 2))
        if self._progress and under_way != self._under_way:
            self._under_way = under_way
            self._sink.progress(*under_way, self._time)
