"""The signaller's repertoire: twelve crane signals, and the other things that people do between them.

The signals' names are those of Müller, Eickeler and Rigoll, "Crane Gesture Recognition Using Pseudo 3-D Hidden
Markov Models". The motions are our own rendering, and no guide to directing a real crane.

A pose is a `(SEGMENTS, 2)` array of swings: the degrees by which each segment is turned outward and forward from
hanging down. So (90, 0) points to the side, (0, 90) ahead, (180, 0) up and (-90, 0) across the body.
"""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats

Swings = tuple[tuple[int, int], ...]

# Rows of a pose. The trunk's swing is from upright, and outward for it is to the right.
TRUNK = 0
LEFT_ARM, RIGHT_ARM = slice(1, 4), slice(4, 7)  # upper arm, forearm, hand
LEFT_LEG, RIGHT_LEG = slice(7, 9), slice(9, 11)  # thigh, shin
ARMS = slice(1, 7)
RIGHT_FOREARM_AND_HAND = slice(5, 7)
SEGMENTS = 11

_HANGING = ((9, 0), (5, 14), (0, 18))
_STANDING = ((3, 2), (2, -2))


def pose(
    left: Swings = _HANGING,
    right: Swings = _HANGING,
    *,
    trunk: tuple[int, int] = (0, 0),
    legs: tuple[Swings, Swings] = (_STANDING, _STANDING),
) -> Floats:
    return np.array([trunk, *left, *right, *legs[0], *legs[1]], dtype=np.float64)


def _both(arm: Swings) -> Floats:
    return pose(arm, arm)


@dataclass(frozen=True, eq=False)
class Move:
    """Take up the pose `ready`; make strokes to `reach` and back, or circles of the right forearm, or hold; relax."""

    ready: Floats
    reach: Floats | None = None
    circle: float = 0.0  # radius, as a share of the forearm's length


REST = pose()

_ON_HEAD = ((138, 25), (244, 20), (275, 20))
_RAISED = ((145, 20), (168, 15), (175, 10))
_SWEEP = ((55, 25), (-15, 95), (-35, 90)), ((82, 8), (90, 8), (95, -10))
_ON_HIP = ((42, -18), (-42, 22), (-45, 40))

SIGNAL_MOVES = {
    "hoist": Move(pose(right=((95, 15), (176, 20), (178, 20))), circle=0.45),
    "lower": Move(pose(right=((62, 12), (10, 10), (3, 6))), circle=0.45),
    "slew_left": Move(pose(left=_SWEEP[0]), pose(left=_SWEEP[1])),
    "slew_right": Move(pose(right=_SWEEP[0]), pose(right=_SWEEP[1])),
    "travel_to_me": Move(_both(((25, 45), (25, 90), (25, 90))), _both(((28, 52), (25, 178), (25, 205)))),
    "travel_from_me": Move(_both(((28, 12), (15, 135), (15, 170))), _both(((18, 78), (15, 92), (20, 155)))),
    "extend_jib": Move(_both(((14, 8), (5, 88), (15, 88))), _both(((28, 2), (88, 22), (100, 5)))),
    "retract_jib": Move(_both(((58, 22), (10, 95), (-10, 95))), _both(((48, 30), (-72, 62), (-88, 40)))),
    "jib_up": Move(pose(_ON_HEAD, ((80, 10), (92, 10), (105, 10))), pose(_ON_HEAD, ((100, 10), (142, 14), (168, 14)))),
    "jib_down": Move(pose(_ON_HEAD, ((84, 10), (84, 10), (72, 10))), pose(_ON_HEAD, ((58, 10), (36, 12), (12, 12)))),
    "stop": Move(pose(right=_RAISED)),
    "emergency_stop": Move(_both(_RAISED)),
}

SIGNALS = tuple(SIGNAL_MOVES)
"""The twelve labels. Stop and emergency stop are held still."""

_KNEE_UP, _CROUCH = ((5, 38), (2, -22)), ((8, 42), (0, -24))

OTHER_MOVES = {
    "scratch_neck": Move(pose(left=((20, 50), (-135, 55), (-150, 20))), pose(left=((22, 54), (-145, 45), (-185, 10)))),
    "check_watch": Move(pose(left=((22, 28), (-68, 78), (-72, 72)), trunk=(0, 7))),
    "hands_on_hips": Move(_both(_ON_HIP)),
    "hand_on_hip": Move(pose(right=_ON_HIP, trunk=(-5, 0))),
    "fold_arms": Move(_both(((4, 26), (-84, 48), (-98, 12)))),
    "brush_trousers": Move(
        pose(right=((8, 2), (-8, 48), (-12, 42)), trunk=(4, 14)), pose(right=((8, -4), (0, 4), (0, 0)), trunk=(7, 22))
    ),
    "pick_up": Move(pose(right=((8, 62), (2, 68), (0, 70)), trunk=(0, 52), legs=(_CROUCH, _CROUCH))),
    "stamp": Move(pose(trunk=(4, 2), legs=(_KNEE_UP, _STANDING)), pose(trunk=(-4, 2), legs=(_STANDING, _KNEE_UP))),
    "stretch_sideways": Move(pose(trunk=(-13, 0)), pose(trunk=(13, 0))),
}
