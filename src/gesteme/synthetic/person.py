"""A synthetic person: a body, a manner of moving, and the tracker that watches them."""

import numpy as np

from gesteme.arrays import Floats
from gesteme.motion import Recording
from gesteme.motion.roles import BODY_ROLES
from gesteme.synthetic.moves import ARMS, LEFT_ARM, LEFT_LEG, RIGHT_ARM, RIGHT_LEG, SEGMENTS, TRUNK

RATE = 30.0
SENSOR_HEIGHT = 1.0

# As shares of a person's height.
_TRUNK_BONES = (0.09, 0.215, 0.105)
_ARM_BONES = (0.172, 0.148, 0.05)
_LEG_BONES = (0.24, 0.235)
_SHOULDER, _HIP, _FOOT = (0.108, -0.025, 0.0), (0.052, -0.035, 0.0), (0.015, -0.025, 0.065)
_ANKLE_HEIGHT = 0.045

_SWAY_DEGREES = np.full((SEGMENTS, 1), 0.8)
_SWAY_DEGREES[ARMS] = 2.5
# Trackers are least sure of hands and feet.
_JITTER = np.array([2.0 if role.endswith(("hand", "foot")) else 1.0 for role in BODY_ROLES])[:, None]


class Person:
    """Everything about a person follows from `seed`, and any attribute may be set afterwards. Lengths are metres."""

    def __init__(self, seed: int = 0) -> None:
        random = np.random.default_rng(seed)
        self.seed = seed
        self.name = f"person{seed:02d}"
        self.height = random.uniform(1.52, 1.95)
        self.arm_length = random.uniform(0.94, 1.06)  # these four are relative to the usual
        self.breadth = random.uniform(0.88, 1.15)
        self.speed = float(np.exp(random.uniform(-0.3, 0.3)))
        self.vigour = random.uniform(0.7, 1.15)
        self.position = np.array([random.uniform(-0.35, 0.35), -SENSOR_HEIGHT, random.uniform(2.6, 3.3)])
        self.facing = random.uniform(-25, 25)  # degrees from straight at the sensor
        self.noise = random.uniform(0.002, 0.009)  # the tracker's standard deviation

    def __repr__(self) -> str:
        return f"Person({self.seed})"

    def track(self, poses: Floats, nudges: Floats, random: np.random.Generator) -> Recording:
        """What a sensor sees of `(frames, SEGMENTS, 2)` poses: y is up, and z leads away from it.

        `nudges`, `(frames, SEGMENTS, 3)`, are added to the segments' directions (outward, up, forward).
        """
        frames = len(poses)
        swings = poses + _SWAY_DEGREES * _drift(frames, (SEGMENTS, 2), 2.5, random)
        directions = _turn(swings, np.array([0.0, -1.0, 0.0])) + nudges
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        right, up, forward = np.moveaxis(self._joints(swings[:, TRUNK], directions), -1, 0)
        facing = np.radians(self.facing + 3 * _drift(frames, (1,), 8.0, random))
        cos, sin = np.cos(facing), np.sin(facing)
        seen = np.stack([cos * right + sin * forward, up, sin * right - cos * forward], axis=-1) + self.position
        return Recording(seen + self.noise * _JITTER * random.standard_normal(seen.shape), names=BODY_ROLES, rate=RATE)

    def _joints(self, lean: Floats, directions: Floats) -> Floats:
        """`(frames, 20, 3)` positions to the right of, above and ahead of the spot on which the person stands."""
        trunk = np.cumsum([(0, bone, 0) for bone in (0, *_TRUNK_BONES)], axis=0)
        upper, lower = [np.broadcast_to(trunk, (len(lean), *trunk.shape))], []
        for side, arm, leg in ((-1, LEFT_ARM, LEFT_LEG), (1, RIGHT_ARM, RIGHT_LEG)):
            mirror, widen = np.array([side, 1, 1]), np.array([self.breadth, 1, 1])
            arm_bones = self.arm_length * np.array(_ARM_BONES)
            upper.append(mirror * _limb(trunk[2] + widen * _SHOULDER, arm_bones, directions[:, arm]))
            to_ankle = _limb(widen * _HIP, np.array(_LEG_BONES), directions[:, leg])
            lower += [mirror * to_ankle, mirror * (to_ankle[:, -1:] + _FOOT)]
        # What points up leans the opposite way from what hangs down.
        joints = np.concatenate([_turn(-lean[:, None], np.concatenate(upper, axis=1)), *lower], axis=1)
        ankles = joints[:, [BODY_ROLES.index("left_ankle"), BODY_ROLES.index("right_ankle")]]
        ground = ankles.mean(axis=1, keepdims=True)
        ground[:, 0, 1] = ankles[..., 1].min(axis=1) - _ANKLE_HEIGHT
        standing: Floats = self.height * (joints - ground)
        return standing


def _limb(root: Floats, lengths: Floats, directions: Floats) -> Floats:
    """The joints, from `root` on, of bones with these lengths and `(frames, bones, 3)` directions."""
    bones = np.pad(lengths[:, None] * directions, ((0, 0), (1, 0), (0, 0)))
    return root + np.cumsum(bones, axis=1)


def _turn(swings: Floats, vectors: Floats) -> Floats:
    """Rotate `vectors` as `(..., 2)` swings rotate a hanging segment (Rodrigues' formula)."""
    outward, forward = np.moveaxis(np.radians(swings), -1, 0)
    axis = np.stack([-forward, np.zeros_like(forward), outward], axis=-1)
    half_turns = np.hypot(outward, forward)[..., None] / np.pi
    across = np.cross(axis, vectors)
    turned: Floats = vectors + np.sinc(half_turns) * across + np.sinc(half_turns / 2) ** 2 / 2 * np.cross(axis, across)
    return turned


def _drift(frames: int, shape: tuple[int, ...], seconds: float, random: np.random.Generator) -> Floats:
    """Smooth `(frames, *shape)` noise of about unit size, which takes `seconds` to change its mind."""
    knot, share = np.divmod(np.arange(frames) / (RATE * seconds) + random.random(), 1)
    knots = random.standard_normal((int(knot[-1]) + 2, *shape))
    before, after = knots[knot.astype(int)], knots[knot.astype(int) + 1]
    drift: Floats = before + ease(share).reshape(-1, *[1] * len(shape)) * (after - before)
    return drift


def ease(share: Floats) -> Floats:
    """The minimum-jerk way from 0 to 1, which a reaching hand follows closely."""
    share = share.clip(0, 1)
    return share**3 * (10 - 15 * share + 6 * share**2)
