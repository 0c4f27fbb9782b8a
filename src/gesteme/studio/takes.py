"""Recording on cue. The frames' own clock runs the countdown, so the labels match what was recorded."""

from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from gesteme.errors import GestemeError
from gesteme.formats import write_recording
from gesteme.motion import BACKGROUND, Recording
from gesteme.studio.folder import Folder, safe_name
from gesteme.studio.pictures import write_video
from gesteme.studio.sheet import Name, Segment

MARGIN_SECONDS = 1.0
"""Kept on each side of a gesture: it teaches what rest looks like, and leaves room to move the label."""
_LEAST_FRAMES = 4
_LEAST_SEEN = 0.5


class Plan(BaseModel):
    label: Name = Field(min_length=1)
    subject: Name = ""
    takes: int = Field(ge=1, le=50)
    seconds: float = Field(ge=0.5, le=120)
    countdown: float = Field(3.0, ge=MARGIN_SECONDS, le=30)


class Take(NamedTuple):
    """`start` and `end` are the cue, on the clock of `times`. Frames are arrays, or JPEG text."""

    plan: Plan
    frames: list[Any]
    times: list[float]
    start: float
    end: float


class Conductor:
    """Counts down, then cues each take in turn with a rest between."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._margin = 0.0 if plan.label == BACKGROUND else MARGIN_SECONDS
        self._done = 0
        self._start: float | None = None
        self._now = 0.0
        self._frames: list[Any] = []
        self._times: list[float] = []

    @property
    def started(self) -> bool:
        return self._start is not None

    @property
    def finished(self) -> bool:
        return self._done == self._plan.takes

    def push(self, frame: Any, time: float) -> Take | None:
        """The take that this frame completes, if any."""
        self._now = time
        if self._start is None:
            self._start = time + self._plan.countdown
        take = None
        if time >= self._start + self._plan.seconds + self._margin:
            take = Take(self._plan, self._frames, self._times, self._start, self._start + self._plan.seconds)
            self._frames, self._times = [], []
            self._done += 1
            self._start += self._plan.seconds + 2 * MARGIN_SECONDS
        if time >= self._start - self._margin and not self.finished:
            self._frames.append(frame)
            self._times.append(time)
        return take

    def stop(self) -> Take | None:
        """What is worth keeping of the take under way: any background, but no half of a gesture."""
        if self._start is None or not self._times:
            return None
        end = min(self._now, self._start + self._plan.seconds)
        enough = MARGIN_SECONDS if self._plan.label == BACKGROUND else self._plan.seconds
        return (
            Take(self._plan, self._frames, self._times, self._start, end) if self._now >= self._start + enough else None
        )

    def cue(self) -> dict[str, Any]:
        """What to tell the performer: "ready", "go" or "rest", and the seconds left of that."""
        since = -self._plan.countdown if self._start is None else self._now - self._start
        seconds, take = self._plan.seconds, self._done + 1
        phase = "ready" if since < 0 else "go" if since < seconds else "rest"
        left = {"ready": -since, "go": seconds - since, "rest": seconds + 2 * MARGIN_SECONDS - since}[phase]
        return {"phase": phase, "left": left, "take": take, "takes": self._plan.takes, "seconds": seconds}


def save_take(folder: Folder, take: Take, names: Sequence[str] | None) -> str:
    """Store a take as its own file, with its row. Gives the file's name."""
    times = np.array(take.times)
    cued = np.flatnonzero((times >= take.start) & (times < take.end))
    if len(cued) < _LEAST_FRAMES:
        raise GestemeError("too few frames came, so the take was not kept; make it longer, or close other programs")
    segment = Segment(file="", label=take.plan.label, subject=take.plan.subject)
    if take.plan.label != BACKGROUND:
        segment.start, segment.end = (round(max(0.0, time - take.times[0]), 3) for time in (take.start, take.end))
        segment.end = min(segment.end, round(take.times[-1] - take.times[0], 3))
    stem = safe_name(f"{take.plan.label}.").rstrip(".")
    numbered = (f"{stem}-{number:02}" for number in count(1))
    name = next(name for name in numbered if not any(folder.path.glob(f"{name}.*")))
    with folder.draft(f"{name}.{'csv' if names else 'mp4'}") as draft:
        if names:
            values = np.array(take.frames)
            if np.isnan(values[cued]).reshape(len(cued), -1).all(axis=1).mean() > _LEAST_SEEN:
                raise GestemeError("nobody was seen for most of the take, so it was not kept; move into view")
            write_recording(draft, Recording(values, (times - times[0]).round(6), names))
        else:
            write_video(draft, take.frames, take.times)
        return folder.adopt(draft, [segment])
