"""One page's live source. The page asks and the session answers, one for one, so no queue can build up."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from gesteme.errors import GestemeError
from gesteme.live import Complaints, Decoder, OscInput
from gesteme.live.inbox import Inbox
from gesteme.live.source import TimedFrame
from gesteme.model import Model, SignalIntake, Stream
from gesteme.model.stream import BREAK_SECONDS
from gesteme.motion import Recording
from gesteme.studio.drawing import Figure
from gesteme.studio.folder import Folder
from gesteme.studio.pictures import from_jpeg
from gesteme.studio.sources import first_clip
from gesteme.studio.takes import Conductor, Plan, Take, save_take
from gesteme.tracking import open_tracker

_GATHER_SECONDS = 1 / 30
_MOST_DRAWN = 4


class Setup(BaseModel):
    """The first message. With `recognize`, frames go through the current model."""

    source: Literal["body", "hands", "pixels", "osc"]
    port: int = Field(9000, ge=0, le=65535)
    recognize: bool = False


class Ask(BaseModel):
    """Any later message. For OSC, each one also fetches the frames that have come."""

    picture: str | None = None
    time: FiniteFloat = 0.0
    record: Plan | None = None
    stop: bool = False
    sensitivity: float | None = Field(None, ge=0, le=1)


class Session:
    """Use it from one thread at a time, and close it."""

    def __init__(self, folder: Folder, setup: Setup, model: Model | None) -> None:
        self._folder, self._model = folder, model
        self._resources = ExitStack()
        self._notes: list[str] = []
        self._tracker = self._osc = None
        if setup.source == "osc":
            source = _listen(setup.port, Decoder(_columns(folder, model)), Complaints(self._notes.append))
            self._osc = self._resources.enter_context(source)
            self._inbox: Inbox[TimedFrame] = Inbox(source, source.backlog, lossy=True)
        elif setup.source != "pixels":
            self._tracker = self._resources.enter_context(open_tracker(setup.source))
        # Encoding a video takes longer than a frame lasts.
        self._writer = self._resources.enter_context(ThreadPoolExecutor(1))
        self._saving: list[Future[str]] = []
        self._conductor: Conductor | None = None
        self._figure: Figure | None = None
        self._stream: Stream | None = None
        self._sensitivity = 0.5
        self._latest: float | None = None
        self._heard = time.monotonic()
        self._reply: dict[str, Any] = {}

    @property
    def port(self) -> int | None:
        return self._osc.port if self._osc else None

    @property
    def _names(self) -> tuple[str, ...] | None:
        return self._tracker.names if self._tracker else self._osc.names if self._osc else None

    def answer(self, ask: Ask) -> dict[str, Any]:
        self._reply = reply = {"count": 0, "times": [], "frames": [], "events": []}
        if ask.sensitivity is not None:
            self._sensitivity = ask.sensitivity
            self._end_stream()
        if ask.stop or ask.record:
            self._stop_recording()
            self._conductor = Conductor(ask.record) if ask.record else None
        if self._osc:
            self._gather()
        elif ask.picture is not None:
            self._take_picture(ask.picture, ask.time)
        reply["saved"] = self._saved()
        reply["cue"] = self._conductor.cue() if self._conductor else None
        reply["saving"] = bool(self._saving)
        reply["notes"] = [self._notes.pop(0) for _ in range(len(self._notes))]
        return reply

    def close(self) -> None:
        """Keep what has been recorded, and free the port or the tracker."""
        self._stop_recording()
        self._resources.close()

    def _take_picture(self, jpeg: str, seconds: float) -> None:
        picture = from_jpeg(jpeg)
        if self._tracker:
            points = self._tracker(picture)
            self._push(points, points, seconds)
            self._draw([(points, seconds)])
        else:
            self._push(picture, jpeg, seconds)

    def _gather(self) -> None:
        time.sleep(_GATHER_SECONDS)
        frames: list[TimedFrame] = []
        while len(frames) < OscInput.backlog and (timed := self._inbox.take(0)):
            frames.append(timed)
            self._push(timed[0], *timed)
        if frames:
            self._heard = time.monotonic()
            self._draw(frames[:: -1 - len(frames) // _MOST_DRAWN][::-1])
        elif self._latest is not None and time.monotonic() - self._heard > BREAK_SECONDS:
            self._break_off()
        if self._inbox.dropped:
            self._notes.append(f"{self._inbox.dropped} frames came too fast to be used; send fewer")
            self._inbox.dropped = 0

    def _push(self, frame: Any, kept: Any, seconds: float) -> None:
        """`frame` is for the model, and `kept` is the same in the form that is recorded."""
        if self._latest is not None and abs(seconds - self._latest) > BREAK_SECONDS:
            self._break_off()
        if self._latest is not None and seconds <= self._latest:
            return
        self._latest = seconds
        self._reply["count"] += 1
        if self._conductor:
            self._save(self._conductor.push(kept, seconds))
            self._conductor = None if self._conductor.finished else self._conductor
        if self._model:
            self._stream = self._stream or self._model.stream(self._names, sensitivity=self._sensitivity)
            update = self._stream.push(frame, seconds)
            self._reply["events"] += [event._asdict() for event in update.events]
            self._reply["under_way"] = {"label": update.label, "progress": float(update.progress)}

    def _draw(self, frames: list[TimedFrame]) -> None:
        values = np.array([frame for frame, _ in frames])
        if self._figure is None and not np.isnan(values).all():
            # A tracker's points lie over the picture, so they are not turned upright.
            self._figure = Figure(Recording(values * np.nan if self._tracker else values, names=self._names))
            self._reply["figure"] = self._figure.describe()
        if self._figure:
            self._reply |= {"times": [seconds for _, seconds in frames], "frames": self._figure.frames(values)}

    def _break_off(self) -> None:
        if self._conductor and self._conductor.started:
            self._notes.append(
                "frames stopped coming, so recording stopped; keep the source running and this tab in view"
            )
            self._stop_recording()
        self._end_stream()
        self._latest = None

    def _end_stream(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            self._reply["events"] += [event._asdict() for event in stream.close()]
            self._reply["under_way"] = {"label": None, "progress": 0.0}

    def _stop_recording(self) -> None:
        conductor, self._conductor = self._conductor, None
        self._save(conductor.stop() if conductor else None)

    def _save(self, take: Take | None) -> None:
        if take:
            self._saving.append(self._writer.submit(save_take, self._folder, take, self._names))

    def _saved(self) -> list[str]:
        names = []
        while self._saving and self._saving[0].done():
            try:
                names.append(self._saving.pop(0).result())
            except (GestemeError, OSError) as error:
                self._notes.append(str(error))
        return names


def _listen(port: int, decoder: Decoder, report: Complaints) -> OscInput:
    """The step that the user has just left may hold the port for a moment longer."""
    for _ in range(10):
        with suppress(GestemeError):
            return OscInput(port, decoder, report)
        time.sleep(0.1)
    return OscInput(port, decoder, report)


def _columns(folder: Folder, model: Model | None) -> SignalIntake | None:
    """What numbers without names stand for: the model's columns, or else those of the recordings so far."""
    if model:
        if model.intake.signals is None:
            raise GestemeError("this model reads pictures, not OSC; choose the camera")
        return model.intake.signals
    clip = first_clip(folder)
    if not isinstance(clip, Recording):
        return None
    axes = clip.values.shape[2] if clip.has_points else 0
    return SignalIntake(clip.rate, clip.names, axes, clip.names, (), "y", clip.rate)
