"""The roles that points can play, how they connect, and what trackers call them."""

import re
from collections.abc import Sequence

SIDES = ("left", "right")
_ARM = ("shoulder", "elbow", "wrist", "hand")
_LEG = ("hip", "knee", "ankle", "foot")
_TRUNK = ("hip_center", "spine", "shoulder_center", "head")

BODY_ROLES = _TRUNK + tuple(f"{side}_{joint}" for limb in (_ARM, _LEG) for side in SIDES for joint in limb)
"""The twenty joints of a body, in Kinect order."""

BODY_CHAINS = (
    _TRUNK,
    *(("shoulder_center", *(f"{side}_{joint}" for joint in _ARM)) for side in SIDES),
    *(("hip_center", *(f"{side}_{joint}" for joint in _LEG)) for side in SIDES),
)

FINGERS = ("thumb", "index", "middle", "ring", "little")
_FINGER_CHAINS = tuple(
    tuple(f"{finger}_{joint}" for joint in (("cmc", "mcp", "ip") if finger == "thumb" else ("mcp", "pip", "dip")))
    + (f"{finger}_tip",)
    for finger in FINGERS
)
HAND_ROLES = ("wrist", *(role for chain in _FINGER_CHAINS for role in chain))
"""The 21 joints of a hand, in MediaPipe order. Where there are two hands, roles start with `left_` or `right_`."""

HAND_CHAINS = tuple(
    tuple(prefix + role for role in ("wrist", *chain)) for prefix in ("", "left_", "right_") for chain in _FINGER_CHAINS
)

STAND_INS: dict[str, tuple[tuple[str, ...], ...]] = {
    "hip_center": (("left_hip", "right_hip"),),
    "shoulder_center": (("left_shoulder", "right_shoulder"),),
    "spine": (("hip_center", "shoulder_center"),),
    "head": (("left_ear", "right_ear"), ("nose",)),
    **{f"{side}_hand": ((f"{side}_wrist",),) for side in SIDES},
    **{f"{side}_wrist": ((f"{side}_hand",),) for side in SIDES},
    **{f"{side}_foot": ((f"{side}_ankle",),) for side in SIDES},
}
"""For a role that no point plays: groups of roles whose mean can take its place, best first."""

_KNOWN = {*BODY_ROLES, *(role for chain in HAND_CHAINS for role in chain), "nose", "left_ear", "right_ear"}
_ANIMATION = {"upper_arm": "shoulder", "forearm": "elbow", "hand": "wrist", "upper_leg": "hip", "lower_leg": "knee"}
_ANIMATION |= {"foot": "ankle", "toes": "foot"}
_SYNONYMS = {"waist": "hip_center", "neck": "shoulder_center", "palm": "wrist", "thumb_a": "thumb_mcp"}
_SYNONYMS |= {"thumb_b": "thumb_ip"}
_SYNONYMS |= {f"{f}_{a}": f"{f}_{b}" for f in FINGERS[1:] for a, b in zip("abc", ("mcp", "pip", "dip"), strict=True)}


def plain_name(name: str) -> str:
    """`LeftWrist`, `left wrist` and `LEFT_WRIST` are all `left_wrist`."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def roles_of(names: Sequence[str]) -> tuple[str | None, ...]:
    """The role of each named point, or None. No role is given twice."""
    plain = [plain_name(name) for name in names]
    if "left_forearm" in plain:
        renamed = {f"{side}_{old}": f"{side}_{new}" for side in SIDES for old, new in _ANIMATION.items()}
        plain = [renamed.get(name, name) for name in plain]
    plain = [name if _SYNONYMS.get(name, name) in plain else _SYNONYMS[name] for name in plain]
    return tuple(name if name in _KNOWN and name not in plain[:at] else None for at, name in enumerate(plain))
