"""Which point of a skeleton is which."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.motion.roles import BODY_CHAINS, HAND_CHAINS, STAND_INS, plain_name, roles_of


class Layout:
    """The roles of named points, such as `left_wrist`. Get one from `layout_of`."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.roles = roles_of(names)
        self._by_role = {role: index for index, role in enumerate(self.roles) if role}
        self._by_name = {_letters(name): index for index, name in enumerate(names)}
        self._by_name |= {name: index for index, name in enumerate(names)}

    @cached_property
    def kind(self) -> str:
        """One of "body", "hand" (one or two) and "points"."""
        if self.has("left_shoulder", "right_shoulder"):
            return "body"
        return "hand" if sum(chain[-1] in self._by_role for chain in HAND_CHAINS) >= 3 else "points"

    @cached_property
    def bones(self) -> tuple[tuple[int, int], ...]:
        """Pairs of point indices, parent first. A bone spans joints that the skeleton lacks."""
        chains = [[self._by_role[r] for r in chain if r in self._by_role] for chain in BODY_CHAINS + HAND_CHAINS]
        return tuple(dict.fromkeys(bone for chain in chains for bone in pairwise(chain)))

    @cached_property
    def limbs(self) -> tuple[tuple[str, str], ...]:
        """Like `bones`, but pairs of roles, and through derived joints too: COCO has no spine, yet gets a trunk."""
        chains = [[role for role in chain if self.has(role)] for chain in BODY_CHAINS + HAND_CHAINS]
        pairs = dict.fromkeys(pair for chain in chains for pair in pairwise(chain))
        return tuple(pair for pair in pairs if self.sources(pair[0]) != self.sources(pair[1]))

    def has(self, *wanted: str) -> bool:
        """Whether all these roles or names are present or can be derived."""
        return all(self.sources(name) for name in wanted)

    def sources(self, wanted: str, _asked: tuple[str, ...] = ()) -> dict[int, float]:
        """The points, with their weights, that make up a role or a name; empty if there are none."""
        index = self._by_role.get(wanted, self._by_name.get(wanted, self._by_name.get(_letters(wanted))))
        if index is not None and (wanted in self._by_role or wanted not in STAND_INS or not self.roles[index]):
            return {index: 1.0}
        for group in () if wanted in _asked else STAND_INS.get(wanted, ()):
            members = [self.sources(role, (*_asked, wanted)) for role in group]
            if all(members):
                points = sorted({point for member in members for point in member})
                return {point: sum(member.get(point, 0) for member in members) / len(members) for point in points}
        return {}

    def pick(self, values: Floats, wanted: Sequence[str]) -> Floats:
        """From `(frames, points, axes)`, the `(frames, len(wanted), axes)` positions of these roles or names."""
        found = [self.sources(name) for name in wanted]
        lacking = [name for name, sources in zip(wanted, found, strict=True) if not sources]
        if lacking:
            raise GestemeError(f"no point is {', '.join(lacking)}; track these joints, or name their columns so")
        if all(len(sources) == 1 for sources in found):
            return values.take([point for sources in found for point in sources], axis=1)
        joints = [sum(weight * values[:, point] for point, weight in sources.items()) for sources in found]
        return np.stack(joints, axis=1)


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    """What is left of a name without case, spacing and punctuation."""
    return plain_name(name).replace("_", "") or name


@lru_cache(maxsize=256)
def layout_of(names: tuple[str, ...]) -> Layout:
    """The layout of points with these names."""
    return Layout(names)
