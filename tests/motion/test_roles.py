import numpy as np
import pytest

from gesteme.errors import GestemeError
from gesteme.formats import trackers
from gesteme.motion import layout_of
from gesteme.motion.roles import BODY_ROLES, HAND_ROLES, plain_name, roles_of

LIMB = ["shoulder", "elbow", "wrist", "hip", "knee", "ankle"]


def rig(middle, pattern, parts, sides=("Left", "Right")):
    return (*middle.split(), *(pattern.format(side=side, part=part) for side in sides for part in parts.split()))


# The first six parts of each are the shoulder, elbow, wrist, hip, knee and ankle; the rest are there to mislead.
RIGS = {
    "kinect v1": ("HipCenter Spine Head", "{part}{side}", "Shoulder Elbow Wrist Hip Knee Ankle Hand Foot"),
    "kinect v2": ("SpineBase SpineMid Neck Head", "{part}{side}", "Shoulder Elbow Wrist Hip Knee Ankle HandTip Thumb"),
    "snake": ("nose", "{part}_{side}", "shoulder elbow wrist hip knee ankle", ("left", "right")),
    "openpose": ("Nose Neck MidHip", "{side}{part}", "Shoulder Elbow Wrist Hip Knee Ankle Ear BigToe", "LR"),
    "glued": ("nose", "{side}{part}", "shoulder elbow wrist hip knee ankle", ("left", "right")),
    "mediapipe": ("NOSE", "{side}_{part}", "SHOULDER ELBOW WRIST HIP KNEE ANKLE INDEX THUMB", ("LEFT", "RIGHT")),
    "cmu": ("Hips Spine Neck Head LHipJoint", "{side}{part}", "Arm ForeArm Hand UpLeg Leg Foot Shoulder ToeBase"),
    "mixamo": ("mixamorig:Hips mixamorig:Head", "mixamorig:{side}{part}", "Arm ForeArm Hand UpLeg Leg Foot Shoulder"),
    "prefixed": ("Actor1_Hips Actor1_Head", "Actor1_{side}{part}", "Arm ForeArm Hand UpLeg Leg Foot Shoulder"),
    "xsens": ("Pelvis L5 T8 Neck Head", "{side}{part}", "UpperArm ForeArm Hand UpperLeg LowerLeg Foot Shoulder Toe"),
    "xsens bvh": ("Hips Chest Neck Head", "{side}{part}", "Shoulder Elbow Wrist Hip Knee Ankle Collar Toe"),
    "blender": ("spine spine.004 spine.006", "{part}.{side}", "upper_arm forearm hand thigh shin foot shoulder", "LR"),
    "unreal": ("pelvis neck_01 head", "{part}_{side}", "upperarm lowerarm hand thigh calf foot clavicle ball", "lr"),
    "daz": ("hip abdomen neck head", "{side}{part}", "Shldr ForeArm Hand Thigh Shin Foot Collar", "lr"),
    "ui-prmd": ("Waist Spine Neck Head", "{side}{part}", "UpperArm Forearm Hand UpperLeg LowerLeg Foot Collar Toes"),
    "markers": ("HeadTop", "{side}.{part}", "Acromion Elbow Wrist Trochanter Knee.Lat Ankle.Lat Thigh Forearm", "LR"),
}


@pytest.mark.parametrize("name", RIGS)
def test_limbs_are_found_whatever_they_are_called(name):
    middle, pattern, parts, *sides = RIGS[name]
    names = rig(middle, pattern, parts, *sides)
    layout = layout_of(names)
    for side, spelled in zip(("left", "right"), sides[0] if sides else ("Left", "Right"), strict=True):
        for joint, part in zip(LIMB, parts.split(), strict=False):
            assert layout.sources(f"{side}_{joint}") == {names.index(pattern.format(side=spelled, part=part)): 1}
    assert layout.kind == "body"
    assert layout.has(*BODY_ROLES)


def test_plug_in_gait_joints_lie_between_markers():
    names = rig("C7 CLAV", "{side}{part}", "FHD BHD SHO UPA ELB FRM WRA WRB FIN ASI PSI THI KNE TIB ANK HEE TOE", "LR")
    layout = layout_of(names)

    def markers(role):
        return {names[point]: weight for point, weight in layout.sources(role).items()}

    assert markers("left_wrist") == {"LWRA": 0.5, "LWRB": 0.5}
    assert markers("hip_center") == dict.fromkeys(["LASI", "LPSI", "RASI", "RPSI"], 0.25)
    assert markers("head") == dict.fromkeys(["LFHD", "LBHD", "RFHD", "RBHD"], 0.25)
    assert markers("right_foot") == {"RTOE": 1}


def test_cmu_neck_is_its_second_neck_bone():
    assert roles_of(["LowerBack", "Neck", "Neck1"]) == (None, None, "shoulder_center")


def test_rigify_pelvis_is_its_first_spine_bone():
    assert roles_of(["spine", "spine.002", "spine.004", "spine.006"]) == BODY_ROLES[:4]


@pytest.mark.parametrize(
    "names", [trackers.KINECT_2, trackers.MEDIAPIPE_POSE, trackers.COCO, *trackers.OPENPOSE.values()]
)
def test_every_body_tracker_supplies_the_twenty_joints(names):
    assert layout_of(names).has(*BODY_ROLES)


def test_hand_spellings():
    fingers = ["INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY"]
    mediapipe = ["WRIST", "THUMB_CMC", "THUMB_MCP", "THUMB_IP", "THUMB_TIP"]
    mediapipe += [f"{finger}_{joint}" for finger in fingers for joint in ("MCP", "PIP", "DIP", "TIP")]
    assert roles_of(mediapipe) == HAND_ROLES
    lettered = ["palm", "thumbA", "thumbB", "thumbEnd", "pinkyA", "pinkyB", "pinkyC", "pinkyEnd"]
    assert roles_of(lettered) == ("wrist", *HAND_ROLES[2:5], *HAND_ROLES[-4:])


def test_a_lone_hand_has_no_side_and_two_have():
    assert roles_of(trackers.hand("right")) == HAND_ROLES
    both = layout_of(trackers.hand("left") + trackers.hand("right"))
    assert both.roles == tuple(f"{side}_{role}" for side in ("left", "right") for role in HAND_ROLES)
    assert both.kind == "hand"
    assert not both.has("index_tip")


def test_the_body_keeps_its_wrist_beside_tracked_hands():
    layout = layout_of(trackers.HOLISTIC[258])
    assert layout.kind == "body"
    assert layout.sources("left_wrist") == {15: 1}
    assert layout.sources("right_index_tip") == {33 + 21 + 8: 1}


def test_unknown_points_are_found_by_name_in_any_spelling():
    layout = layout_of(("paw_l", "TailBase", "a-1", "a1"))
    assert layout.kind == "points"
    assert [layout.sources(name) for name in ("PAW L", "tailbase", "a-1", "a1")] == [{0: 1}, {1: 1}, {2: 1}, {3: 1}]
    with pytest.raises(GestemeError, match="left_knee, snout"):
        layout.pick(np.zeros((1, 4, 3)), ["paw_l", "left_knee", "snout"])


def test_no_role_is_given_twice():
    assert roles_of(["LeftWrist", "wrist_left", "LWrist"]) == ("left_wrist", None, None)


def test_limbs_pass_through_derived_joints():
    limbs = layout_of(trackers.COCO).limbs
    assert {("hip_center", "spine"), ("shoulder_center", "left_shoulder")} <= set(limbs)
    assert ("left_wrist", "left_hand") not in limbs


def test_plain_name():
    assert {plain_name(name) for name in ("LeftWrist", "left wrist", "LEFT_WRIST", "left.wrist")} == {"left_wrist"}
