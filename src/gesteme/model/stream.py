"""Events from frames as they arrive. A file goes through the same code, in larger pieces."""

import math
import warnings
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gesteme.arrays import Floats
from gesteme.errors import GestemeError, GestemeWarning
from gesteme.features.step import Feed
from gesteme.model.frame_memory import FrameMemory
from gesteme.model.gate import strictness
from gesteme.model.intake import ClipLike
from gesteme.model.spotter import CONTINUATION_SECONDS, Candidate, Search
from gesteme.motion import Event, Label

if TYPE_CHECKING:
    from gesteme.model.model import Model

BREAK_SECONDS = 2.0
"""A longer time with nobody seen, or a larger jump of the clock, ends whatever was under way."""
_LATE_SECONDS = 0.25
_SLICE_FRAMES = 8192
_CLOCK_FRAMES = 20
_SLOWEST = 10


class Update(NamedTuple):
    """The `events` just finished, and the `label` and `progress`, from 0 to 1, of the gesture under way."""

    events: list[Event]
    label: Label | None
    progress: float


class Stream:
    """Recognises one source of frames. Get one from `Model.stream`, and use it from one thread at a time."""

    def __init__(self, model: "Model", names: Sequence[str] | None = None, sensitivity: float = 0.5) -> None:
        if setting := model.classifier.features.needs_whole_clip:
            raise GestemeError(f"{setting} needs a whole clip, so this model cannot spot or stream; train without it")
        self._model = model
        self._strictness = strictness(sensitivity)
        self._conform = model.intake.door(names)
        self._break = max(BREAK_SECONDS, 4 / model.intake.rate)
        self._stretch: _Stretch | None = None
        self._latest = -math.inf  # when anything was last seen
        self._first_times: list[float] = []

    def push(self, frame: ArrayLike, time: float) -> Update:
        """Take a frame, with NaN for what was not seen, and its time in seconds on any clock."""
        try:
            time = float(time)
        except (TypeError, ValueError):
            time = math.nan
        if not math.isfinite(time):
            raise GestemeError("a frame's time must be a finite number of seconds")
        values = self._conform(frame).reshape(1, -1)
        self._check_clock([time])
        events = self.close() if not -_LATE_SECONDS <= time - self._latest <= self._break else []
        if time >= self._latest and not np.isnan(values).all():
            events += self._take(values, np.array([time]), revising=False)
        state = self._stretch.under_way() if self._stretch else None
        return Update(events, None, 0.0) if state is None else Update(events, self._model.classes[state[0]], state[1])

    def close(self) -> list[Event]:
        """The events still pending. Frames pushed afterwards start afresh."""
        stretch, self._stretch, self._latest = self._stretch, None, -math.inf
        return stretch.finish() if stretch else []

    def play(self, clip: ClipLike) -> list[Event]:
        """All the events in a clip, in seconds from its first frame."""
        events, origin = self.close(), None
        for values, times in self._model.intake.pieces(clip):
            origin = times[0] if origin is None else origin
            self._check_clock(times[:_CLOCK_FRAMES].tolist())
            values = values.reshape(len(values), -1)
            seen = ~np.isnan(values).all(axis=1)
            values, times = values[seen], times[seen] - origin
            breaks = np.diff(times, prepend=self._latest) > self._break
            # Slow input is cut up too, since it swells when resampled.
            slices = np.diff(times * self._model.intake.rate // _SLICE_FRAMES, prepend=-1) > 0
            bounds = [*np.flatnonzero(breaks | slices), len(times)]
            for first, stop in pairwise(bounds):
                events += self.close() if breaks[first] else []
                events += self._take(values[first:stop], times[first:stop], revising=True)
        return list({event.start: event for event in events + self.close()}.values())

    def _check_clock(self, times: list[float]) -> None:
        """Times in another unit would otherwise give nothing but silence."""
        if len(self._first_times) >= _CLOCK_FRAMES:
            return
        self._first_times += times
        if len(self._first_times) >= _CLOCK_FRAMES:
            step = float(np.median(np.diff(self._first_times)))
            if not np.ptp(self._first_times) or step > _SLOWEST / self._model.intake.rate:
                message = (
                    f"frames come {step:g} s apart, so gestures will be missed; times must be seconds, and advance"
                )
                warnings.warn(message, GestemeWarning, stacklevel=3)

    def _take(self, values: Floats, times: Floats, *, revising: bool) -> list[Event]:
        self._stretch = self._stretch or _Stretch(self._model, self._strictness, revising)
        self._latest = float(times[-1])
        return self._stretch.push(values, times)


class _Found(NamedTuple):
    target: int
    first: int
    stop: int
    confidence: float


class _Stretch:
    """Input without a break."""

    def __init__(self, model: "Model", strictness: float, revising: bool) -> None:
        """If `revising`, an event that turns out to go on is given again, with the same start and a later end."""
        assert model.spotter is not None
        self._model, self._spotter, self._revising = model, model.spotter, revising
        self._threshold = model.spotter.threshold * strictness
        self._resampler = model.intake.resampler()
        self._feed = Feed(model.classifier.features.then(model.spotter.scoring))
        self._search = Search(model.spotter, bias=strictness - 1)
        self._memory = FrameMemory(np.exp(model.spotter.durations[:, 0].max()))
        self._last = _Found(-1, 0, 0, 0.0)

    def push(self, values: Floats, times: Floats) -> list[Event]:
        frames = self._resampler.push(values, times)
        return self._advance(frames, last=False) if len(frames) else []

    def finish(self) -> list[Event]:
        return self._advance(self._resampler.finish(), last=True)

    def under_way(self) -> tuple[int, float] | None:
        found = self._search.under_way()
        return None if found is None or self._is_old(*found[:2]) else (found[0], found[2])

    def _is_old(self, target: int, first: int) -> bool:
        return not self._spotter.open_ended[target] and self._continues(target, first, self._search.frames)

    def _advance(self, frames: Floats, *, last: bool) -> list[Event]:
        frames = frames.reshape(-1, *self._model.intake.shape)
        self._memory.extend(frames)
        candidates = self._search.advance(self._feed.push(frames, last=last)) + (self._search.finish() if last else [])
        events = self._judged(candidates) if candidates else []
        under_way = self._search.under_way()
        self._memory.forget(self._search.frames, under_way[1] if under_way else self._search.frames)
        return events

    def _judged(self, candidates: list[Candidate]) -> list[Event]:
        model, events = self._model, []
        clips = [self._memory.clip(candidate.first, candidate.stop) for candidate in candidates]
        labels, evidence = model.judge.verdicts(clips, model.gate)
        for candidate, label, strength in zip(candidates, labels.tolist(), evidence, strict=True):
            last = self._last
            if strength + self._spotter.support(candidate, label) <= self._threshold:
                continue
            if not self._continues(label, candidate.first, candidate.stop):
                confidence = float(model.gate.confidence(strength))
                self._last = _Found(label, max(candidate.first, last.stop), candidate.stop, confidence)
                events.append(self._event(self._last))
            elif label == last.target:
                self._last = last._replace(stop=candidate.stop)
                events += [self._event(self._last)] if self._revising else []
        return events

    def _event(self, found: _Found) -> Event:
        start, end = (round(self._resampler.origin + frame / self._model.intake.rate, 6) for frame in found[1:3])
        return Event(self._model.classes[found.target], start, end, found.confidence)

    def _continues(self, target: int, first: int, stop: int) -> bool:
        """Whether these frames are the last event again, as when it paused and the best path took that for its end."""
        last = self._last
        if target == last.target and self._spotter.open_ended[target]:
            return first - last.stop <= CONTINUATION_SECONDS * self._model.intake.rate
        return last.stop - first > 0.3 * min(stop - first, last.stop - last.first)
