"""The roles that points can play, how they connect, and what trackers call them."""

import re
import unicodedata
from collections import Counter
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
    tuple(f"{finger}_{joint}" for joint in ("cmc mcp ip tip" if finger == "thumb" else "mcp pip dip tip").split())
    for finger in FINGERS
)
HAND_ROLES = ("wrist", *(role for chain in _FINGER_CHAINS for role in chain))
"""The 21 joints of a hand, in MediaPipe order. With two hands or a body, roles start with `left_` or `right_`."""

HAND_CHAINS = tuple(
    tuple(prefix + role for role in ("wrist", *chain)) for prefix in ("", "left_", "right_") for chain in _FINGER_CHAINS
)

_SIDED_STAND_INS = {
    "hand": (("wrist",),),
    "wrist": (("radius", "ulna"), ("radius",), ("ulna",), ("hand",)),
    "hip": (("asis", "psis"), ("asis",)),
    "ankle": (("heel",), ("foot",)),
    "foot": (("ankle",),),
    "thumb_cmc": (("wrist", "thumb_mcp"),),
}
STAND_INS: dict[str, tuple[tuple[str, ...], ...]] = {
    "hip_center": (("left_hip", "right_hip"),),
    "shoulder_center": (("left_shoulder", "right_shoulder"),),
    "spine": (("hip_center", "shoulder_center"),),
    "head": (
        ("left_head_front", "right_head_front", "left_head_back", "right_head_back"),
        ("left_head_front", "right_head_front"),
        ("nose",),  # Before the ears, one of which is hidden in profile.
        ("left_ear", "right_ear"),
        ("head_top",),
    ),
    "thumb_cmc": _SIDED_STAND_INS["thumb_cmc"],
    **{
        f"{side}_{role}": tuple(tuple(f"{side}_{member}" for member in group) for group in groups)
        for side in SIDES
        for role, groups in _SIDED_STAND_INS.items()
    },
}
"""For a role that no point plays: groups of roles whose mean can take its place, best first."""

# Each role's spellings, without side, case or punctuation, best first.
_MIDDLE = {
    "hip_center": "hipcenter hipcentre centerhip hipscenter midhip hipmid spinebase basespine hips pelvis hip waist",
    "spine": "spinemid midspine spinenavel spine1 spine02 spine002 spine chest2 t12 abdomen torso chest",
    "shoulder_center": "shouldercenter shouldercentre centershoulder midshoulder neck neck01 neck1 spine004 "
    "spineshoulder thorax",
    "head": "head spine006",
    "head_top": "headtop tophead",
    "nose": "nose",
}
_SIDED = {
    "ear": "ear",
    "heel": "heel hee fcc cal",
    # Markers on the skin: Plug-in Gait, Helen Hayes, the anatomical names of Qualisys and OpenSim, and OptiTrack.
    "asis": "asis asi ias fwt frontwaist waistfront",
    "psis": "psis psi ips bwt backwaist waistback",
    "radius": "wra rsp wristthumb wristin wristmed wristmedial radialstyloid iwr",
    "ulna": "wrb usp uhe wristpinky wristout wristlat wristlateral ulnarstyloid owr",
    "head_front": "fhd hdf fronthead headfront",
    "head_back": "bhd hdb backhead headback",
}
_ARM_JOINTS = {
    "shoulder": "shoulder sho shldr acromion acromium sae saj sat cac shouldertop",
    "elbow": "elbow elb hle outerelbow elbowout elbowlat elbowlateral",
    "wrist": "wrist wri wr handwrist",
    "hand": "hand fin hm2 handout palm",
}
_LEG_JOINTS = {
    "hip": "hip hjc ftc trochanter gtr",
    "knee": "knee kne kjc fle outerknee kneeout kneelat kneelateral",
    "ankle": "ankle ank ajc fal ankleout anklelat anklelateral",
    "foot": "foot footindex bigtoe toe toes toebase toetip fm2 fm1 toein",
}
# Animation names a joint after the bone that starts at it, and calls the collarbone "shoulder".
_ARM_BONES = {
    "shoulder": "upperarm uparm armupper arm humerus shldr shldrbend shoulder",
    "elbow": "forearm lowerarm lowarm armlower forearmbend radius",
    "wrist": "wrist hand",
}
_LEG_BONES = {
    "hip": "upperleg upleg legupper thigh thighbend femur hip",
    "knee": "lowerleg lowleg leglower shin calf tibia leg",
    "ankle": "ankle foot",
    "foot": "toebase toes toe ball toe0",
}


def _finger_spellings() -> dict[str, str]:
    spellings = {}
    for finger, chain in zip(FINGERS, _FINGER_CHAINS, strict=True):
        names = (finger, "pinky", "pinkie") if finger == "little" else (finger,)
        stems = [form.format(name) for name in names for form in ("{}", "{}finger", "f{}")]
        bones = ("proximal a", "intermediate b", "distal c", "end")
        if finger == "thumb":
            bones = ("metacarpal", "proximal a", "distal b", "end")
        for number, (role, bone) in enumerate(zip(chain, bones, strict=True), 1):
            joints = (role.partition("_")[2], str(number), f"0{number}", *bone.split())
            spellings[role] = " ".join(hand + stem + end for hand in ("", "hand") for stem in stems for end in joints)
    return spellings


_FINGER_JOINTS = _finger_spellings()
_FINGER_WORDS = {word for spellings in _FINGER_JOINTS.values() for word in spellings.split()}
_LONE_HAND = {"wrist": "wrist handwrist palm palmcenter hand", **_FINGER_JOINTS}
_LIMB_WORDS = {
    word
    for table in (_SIDED, _ARM_JOINTS, _LEG_JOINTS, _ARM_BONES, _LEG_BONES, _LONE_HAND)
    for spellings in table.values()
    for word in spellings.split()
}
_WORDS = _LIMB_WORDS | {word for spellings in _MIDDLE.values() for word in spellings.split()}
_SIDE_OF = {"left": "left", "right": "right", "l": "left", "r": "right", "lh": "left", "rh": "right"}
_FILLERS = {"pose", "landmark", "landmarks", "joint", "type", "def", "mixamorig", "pos", "position", "world", "body"}


def plain_name(name: str) -> str:
    """`LeftWrist`, `left wrist` and `LEFT_WRIST` are all `left_wrist`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", unicodedata.normalize("NFKC", name))
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def roles_of(names: Sequence[str]) -> tuple[str | None, ...]:
    """The role of each named point, or None. No role is given twice.

    A name is read in the light of the others: beside `LeftForeArm`, `LeftHand` is a wrist.
    """
    points: dict[tuple[str, str], int] = {}
    for index, words in enumerate(_without_rig_prefix(names)):
        points.setdefault(_side_and_part(words), index)
    roles: list[str | None] = [None] * len(names)
    for side, prefix, table in _vocabulary(set(points)):
        for role, spellings in table.items():
            found = (points[side, word] for word in spellings.split() if (side, word) in points)
            point = next((index for index in found if roles[index] is None), None)
            if point is not None and prefix + role not in roles:
                roles[point] = prefix + role
    return tuple(roles)


def _vocabulary(parts: set[tuple[str, str]]) -> list[tuple[str, str, dict[str, str]]]:
    """For a skeleton with these (side, part) names: which side to search, the prefix of its roles, and spellings."""
    words = {word for _, word in parts}

    def spoken(spellings: str) -> bool:
        return not words.isdisjoint(spellings.split())

    hands = {side for side, word in parts if word in _FINGER_WORDS}
    if len(hands) == 1 and not spoken(_ARM_JOINTS["shoulder"] + " " + _ARM_BONES["shoulder"]):
        return [(side, "", _LONE_HAND) for side in (*hands, "")]
    arm = _ARM_BONES if spoken(_ARM_BONES["elbow"]) and not spoken(_ARM_JOINTS["elbow"]) else _ARM_JOINTS
    leg = _LEG_BONES if spoken(_LEG_BONES["knee"]) and not spoken(_LEG_JOINTS["knee"]) else _LEG_JOINTS
    # Blender's Rigify has no pelvis in the middle: its first spine bone starts there.
    middle = _MIDDLE | {"hip_center": "spine"} if {"spine", "spine006"} <= words else _MIDDLE
    if {"lowerback", "neck1"} <= words:  # CMU's first neck bone starts in the chest.
        middle = _MIDDLE | {"shoulder_center": "neck1"}
    limbs = [(side, f"{side}_", table) for side in SIDES for table in (arm, leg, _SIDED, _FINGER_JOINTS)]
    return [("", "", middle), *limbs, *([("", "", _LONE_HAND)] if "" in hands else [])]


def _without_rig_prefix(names: Sequence[str]) -> list[list[str]]:
    """The words of each name, less what most names start with, such as `Bip01` or `Subject3:`."""
    split = [plain_name(name.rpartition(":")[2] or name).split("_") for name in names]
    while len(split) > 2:
        first, count = Counter(words[0] if len(words) > 1 else "" for words in split).most_common(1)[0]
        if not first or count <= 0.8 * len(split) or first in _SIDE_OF or first in _WORDS:
            break
        split = [words[1:] if words[0] == first and len(words) > 1 else words for words in split]
    return split


def _side_and_part(words: list[str]) -> tuple[str, str]:
    """`["wrist", "l"]` and `["lwrist"]` are both `("left", "wrist")`."""
    words = [word for word in words if word not in _FILLERS]
    for at, word in enumerate(words):
        if word in _SIDE_OF:
            return _SIDE_OF[word], "".join(words[:at] + words[at + 1 :])
    joined = "".join(words)
    if joined not in _WORDS:
        for mark, side in _SIDE_OF.items():
            for part in (joined.removeprefix(mark), joined.removesuffix(mark)):
                if part in _LIMB_WORDS:
                    return side, part
    return "", joined
