"""Seconds for every frame, whether it comes with a time in some unit or with none."""

import math
import time
import warnings
from collections.abc import Callable

import numpy as np

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats.clock import guess_unit
from gesteme.formats.options import SECONDS_PER, ReadOptions
from gesteme.live.decoder import Reading
from gesteme.live.source import TimedFrame
from gesteme.motion.recording import DEFAULT_RATE

# Input that comes this many times faster than the usual rate is a file being piped, not a sensor.
_TOO_FAST = 8.0
_MEMORY = 0.8
_FRAMES_TO_TELL_UNIT = 6
_FRAMES_TO_CHANGE_FORM = 3


class Clock:
    """Takes readings as they arrive, and gives them back with times in seconds.

    Readings without a time are counted from zero: at the rate in `options` if there is one, else as they arrive. But
    those that come far faster than `usual_rate`, if that is given, are taken to have been recorded at that rate.
    """

    def __init__(
        self, options: ReadOptions, usual_rate: float | None = None, now: Callable[[], float] = time.perf_counter
    ) -> None:
        self._rate, self._usual_rate, self._now = options.rate, usual_rate, now
        self._unit = options.time_unit
        self._timed: list[Reading] = []
        self._untimed: list[Reading] = []
        self._votes_for_timed = 0
        self._latest: float | None = None
        self._arrival = self._waited = self._frames = 0.0

    def add(self, reading: Reading) -> None:
        """Take a reading. One that has gained or lost a number, and so a time, unlike its neighbours is refused."""
        vote = -1 if math.isnan(reading.time) else 1
        limit = _FRAMES_TO_CHANGE_FORM
        self._votes_for_timed = max(-limit, min(limit, self._votes_for_timed + vote))
        if vote * self._votes_for_timed < 0:
            has = "a time" if vote > 0 else "no time"
            raise GestemeError(f"has {has}, unlike the frames before it; give every frame a time, or none")
        (self._timed if vote > 0 else self._untimed).append(reading)

    def take(self, waited: float = 0.0, *, last: bool = False) -> list[TimedFrame]:
        """The frames added since the last call, which came together after `waited` seconds of waiting for input."""
        frames: list[TimedFrame] = []
        if self._untimed:
            frames += zip((r.frame for r in self._untimed), self._count(len(self._untimed), waited), strict=True)
            self._untimed = []
        if self._timed and (per_second := self._ticks_per_second(last)):
            frames += [(reading.frame, float(reading.time / per_second)) for reading in self._timed]
            self._timed = []
        return frames

    def _ticks_per_second(self, last: bool) -> float | None:
        """None until enough times have come to show their unit."""
        self._unit = self._unit or self._timed[0].time_unit
        if self._unit is None:
            if len(self._timed) < _FRAMES_TO_TELL_UNIT and not last:
                return None
            times = np.array([reading.time for reading in self._timed])
            counts_frames = self._rate and (np.diff(times) == 1).all()
            self._unit, doubtful = ("frames", False) if counts_frames else guess_unit(times)
            if self._unit is None:
                raise GestemeError("the unit of the frames' times is unclear; give it, such as --read time_unit=ns")
            if doubtful:
                _note(f"times were taken to be in {self._unit}; if they are not, give --read time_unit=")
        if self._unit == "frames" and not self._rate:
            self._rate = self._usual_rate or DEFAULT_RATE
            _note(f"times count frames, which were taken to be {self._rate:.4g} a second; if they are not, give --rate")
        return self._rate if self._unit == "frames" else 1 / SECONDS_PER[self._unit]

    def _count(self, count: int, waited: float) -> list[float]:
        before, self._arrival = self._arrival, self._now()
        if self._latest is None:
            # What piled up while the model was loading says nothing of its own pace.
            step = 1 / (self._rate or self._usual_rate or DEFAULT_RATE)
            self._latest, self._frames = -step, count
            if self._usual_rate and not self._rate:
                _note(
                    "frames have no times, so they are timed as they arrive, but any that come faster than real time "
                    f"are taken to be {self._usual_rate:.4g} a second; to fix the rate, give --rate"
                )
        else:
            step = 1 / self._rate if self._rate else self._step(count, waited, self._arrival - before)
        times = [self._latest + step * (frame + 1) for frame in range(count)]
        self._latest = times[-1]
        return times

    def _step(self, count: int, waited: float, elapsed: float) -> float:
        # Only time spent waiting shows the sender's pace: the rest may be the model's own slowness.
        self._waited, self._frames = _MEMORY * self._waited + waited, _MEMORY * self._frames + count
        if self._usual_rate and self._frames > _TOO_FAST * self._usual_rate * self._waited:
            return 1 / self._usual_rate
        return elapsed / count


def _note(assumption: str) -> None:
    warnings.warn(assumption, GestemeWarning, stacklevel=2)
