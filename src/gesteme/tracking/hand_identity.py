"""Which hand is which. A tracker judges each frame afresh, and often errs when a hand turns or the two cross."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from gesteme.arrays import Floats
from gesteme.motion.roles import HAND_ROLES

_MEMORY_FRAMES = 15
_FAR = 0.25  # in heights of the picture
# The tracker's opinion counts this much against a jump of `_FAR`, and more with each frame that it is overruled.
_OPINION, _OPINION_GAIN = 0.1, 0.05


class HandIdentity:
    """Keeps each hand on its side by where it was heading, unless the tracker disagrees for long."""

    def __init__(self) -> None:
        self._last = np.zeros((2, len(HAND_ROLES), 3))
        self._expected = self._last.copy()
        self._unseen = np.full(2, _MEMORY_FRAMES)
        self._overruled = 0

    def __call__(self, hands: Sequence[Floats], rightness: Sequence[float]) -> Floats:
        """`(2, 21, 3)`, left then right, from up to two hands and the probability that each is a right one."""
        doubts = np.abs(np.array(rightness).reshape(-1, 1) - [0, 1])
        jumps = np.array([np.linalg.norm((hand - self._expected)[..., :2], axis=2).mean(axis=1) for hand in hands])
        # A hand that comes into view is more likely than one that has jumped far, and less than one that has stayed.
        jumps = np.where(self._unseen < _MEMORY_FRAMES, (jumps.reshape(-1, 2) / _FAR).clip(0, 1), 0.8)
        costs = jumps + (_OPINION + _OPINION_GAIN * self._overruled) * doubts
        choices = [(list(range(len(hands))), list(sides)) for sides in permutations(range(2), len(hands))]
        chosen = min(choices, key=lambda choice: costs[choice].sum())
        disputed = doubts[chosen].sum() > min(doubts[choice].sum() for choice in choices) + 0.5
        self._overruled = self._overruled + 1 if disputed else 0
        placed = np.full(self._last.shape, np.nan)
        self._unseen += 1
        if len(hands) == 1 and jumps[0].argmin() != chosen[1][0]:
            self._unseen[:] = _MEMORY_FRAMES  # A hand that has changed sides must not be drawn back by its own trace.
        for hand, side in zip(hands, chosen[1], strict=True):
            self._expected[side] = 2 * hand - self._last[side] if self._unseen[side] == 1 else hand
            placed[side] = self._last[side] = hand
            self._unseen[side] = 0
        return placed
