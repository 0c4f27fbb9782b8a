"""The form that every feature takes, and how it runs on frames that arrive in pieces."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.storage import Storable


class Step(Storable, ABC):
    """Turns `(frames, ...)` into as many frames of something else. Subclasses are frozen dataclasses."""

    @property
    def reach(self) -> tuple[int, int]:
        """How many frames back and ahead an output frame depends on."""
        return 0, 0

    @property
    def needs_whole_clip(self) -> str | None:
        """If no reach is enough, the setting that makes it so. Such a step cannot spot or stream."""
        return None

    @abstractmethod
    def __call__(self, frames: Floats) -> Floats: ...

    def tail(self, frames: Floats, first: int) -> Floats:
        """The output from frame `first` on. A step overrides this if it can skip the work for those before."""
        return self(frames)[first:]


@dataclass(frozen=True, eq=False)
class Pipeline(Step):
    """Steps in turn."""

    steps: tuple[Step, ...] = ()

    @property
    def reach(self) -> tuple[int, int]:
        return sum(step.reach[0] for step in self.steps), sum(step.reach[1] for step in self.steps)

    @property
    def needs_whole_clip(self) -> str | None:
        return next((step.needs_whole_clip for step in self.steps if step.needs_whole_clip), None)

    def __call__(self, frames: Floats) -> Floats:
        for step in self.steps:
            frames = step(frames)
        return frames

    def then(self, *steps: Step) -> "Pipeline":
        return Pipeline((*self.steps, *steps))


class Feed:
    """Runs a step on consecutive pieces of a recording, with the same result as on the whole."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._behind, self._ahead = step.reach
        # Each step keeps its own history, so a costly one is not rerun on frames that only another looks back at.
        self._inner = [Feed(inner) for inner in step.steps] if isinstance(step, Pipeline) else None
        self._kept: Floats = np.empty(0)
        self._answered = 0  # how many of the kept frames have had their output

    def push(self, frames: Floats, *, last: bool = False) -> Floats:
        """The output frames that are now certain; there may be none. `last` says that no more will come."""
        if self._inner is not None:
            for feed in self._inner:
                frames = feed.push(frames, last=last)
            return frames
        if len(self._kept):
            frames = np.concatenate([self._kept, frames]) if len(frames) else self._kept
        first = self._answered
        stop = max(first, len(frames) - (0 if last else self._ahead))
        forget = max(0, stop - self._behind)
        self._kept, self._answered = frames[forget:], stop - forget
        return self._step.tail(frames, first)[: stop - first] if stop > first else np.empty(0)
