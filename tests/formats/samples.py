"""Small synthetic files in every format, written by hand from the formats' descriptions."""

import json
import warnings

import numpy as np

from gesteme.formats import trackers
from gesteme.motion import layout_of
from gesteme.motion.roles import BODY_ROLES, HAND_ROLES

_TRUNK = [[0, 1, 0], [0, 1.2, 0], [0, 1.45, 0], [0, 1.65, 0]]
_ARM = np.array([[0.2, 1.4, 0], [0.3, 1.15, 0], [0.35, 0.9, 0.1], [0.36, 0.82, 0.12]])
_LEG = np.array([[0.1, 0.95, 0], [0.12, 0.5, 0.03], [0.13, 0.1, 0], [0.14, 0.02, 0.12]])
_MIRROR = [-1, 1, 1]
STANDING = np.vstack([_TRUNK, _ARM, _ARM * _MIRROR, _LEG, _LEG * _MIRROR]) + np.array([1, 0, 3])


def body(names=BODY_ROLES, frames=6):
    """A person who raises the left wrist, as a tracker with these points would see them."""
    nearby = {"ear": "head", "eye": "head", "nose": "head", "mouth": "head", "thumb": "hand", "tip": "hand"}
    nearby |= {"pinky": "hand", "index": "hand", "heel": "ankle", "toe": "foot", "spine": "spine"}
    points = []
    for name, role in zip(names, layout_of(tuple(names)).roles, strict=True):
        if role not in BODY_ROLES:
            joint = next(joint for word, joint in nearby.items() if word in name)
            role = joint if joint in BODY_ROLES else f"{name.partition('_')[0]}_{joint}"
        points.append(STANDING[BODY_ROLES.index(role)])
    values = np.tile(points, (frames, 1, 1))
    values[:, list(names).index("left_wrist"), 1] += 0.02 * np.arange(frames)
    return values.round(3)


def hand(frames=4):
    fingers = [
        [0.5 + (finger - 2) * 0.03 * (1 + joint / 4), 0.6 - 0.03 * joint, -0.01]
        for finger in range(5)
        for joint in range(4)
    ]
    return (np.array([[0.5, 0.68, 0], *fingers]) + 0.01 * np.arange(frames)[:, None, None]).round(4)


def text(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def tidy(values, names=BODY_ROLES, rate=25):
    header = ["time", *(f"{name}_{axis}" for name in names for axis in "xyz"[: values.shape[2]])]
    return text([header, *([at / rate, *frame.ravel()] for at, frame in enumerate(values))])


def quietly(read, *arguments, **options):
    with warnings.catch_warnings(action="ignore"):
        return read(*arguments, **options)


def with_last(points, value):
    return np.concatenate([points, np.full((*points.shape[:-1], 1), value)], axis=-1)


def bvh(order="ZXY", frame_time=0.04, motion=((0, 0, 0, 0, 0, 0, 0, 0, 0), (1, 2, 3, 90, 0, 0, 0, 90, 0))):
    turns = " ".join(f"{axis}rotation" for axis in order)
    return (
        f"HIERARCHY\nROOT Hips\n{{\n OFFSET 0 0 0\n CHANNELS 6 Xposition Yposition Zposition {turns}\n"
        f" JOINT Chest\n {{\n  OFFSET 0 10 0\n  CHANNELS 3 {turns}\n  End Site\n  {{\n   OFFSET 0 5 0\n  }}\n }}\n}}\n"
        f"MOTION\nFrames: {len(motion)}\nFrame Time: {frame_time}\n{text(motion, ' ')}"
    )


TRC = (
    "PathFileType\t4\t(X/Y/Z)\twalk.trc\nDataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n60\t60\t3\t2\tmm\n"
    "Frame#\tTime\tLeft Wrist\t\t\tRKNE\t\t\n\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n\n"
    "7\t0.100\t1\t2\t3\t4\t5\t6\n8\t0.117\t\t\t\t7\t8\t9\t70\t80\t90\n9\t0.133\t10\t11\t12\n"
)


def skl_line(version, frame, milliseconds, points):
    fields = ["0"] * (255 if version == 1 else 212)
    first = 161 if version == 1 else 112
    fields[0], fields[247 if version == 1 else 1] = str(frame), str(milliseconds)
    fields[first : first + 4 * len(points)] = [*map(str, points.ravel()), *["2"] * len(points)]
    return " ".join(fields) + " \n"


def ntu(frames):
    """`frames` holds a dictionary of bodies by id for each frame."""
    rows = [[len(frames)]]
    for bodies in frames:
        rows.append([len(bodies)])
        for key, points in bodies.items():
            rows += [[key, 0, 1, 1, 1, 1, 0, 0.1, 0.1, 2], [25], *([*point, *[0.5] * 8, 2] for point in points)]
    return text(rows, " ")


def openpose(*people):
    return json.dumps({"version": 1.3, "people": [{"pose_keypoints_2d": list(person.ravel())} for person in people]})


def grt(series):
    head = "GRT_LABELLED_TIME_SERIES_CLASSIFICATION_DATA_FILE_V1.0\nDatasetName: x\nInfoText: \nNumDimensions: 2\n"
    head += f"TotalNumTrainingExamples: {len(series)}\nUseExternalRanges: 0\nLabelledTimeSeriesTrainingData:\n"
    return head + "".join(
        f"************TIME_SERIES************\nClassID: {label}\nTimeSeriesLength: {len(rows)}\nTimeSeriesData: \n"
        + text(rows, "\t")
        for label, rows in series
    )


def kinect2_csv(values):
    return text([89810293609 + 333333 * at, *frame.ravel(), ""] for at, frame in enumerate(with_last(values, 2)))


def long_hands(frames, hands=("Left", "Right")):
    rows = [
        [frame, side, number, *point + np.array([0.3 * (side == "Right"), 0, 0])]
        for frame in frames
        for side in hands
        for number, point in enumerate(hand(10)[frame])
    ]
    return text([["Frame", "Hand", "Landmark", "X", "Y", "Z"], *rows])


def deeplabcut():
    return text(
        [
            ["scorer", *["net"] * 6],
            ["bodyparts", *["snout"] * 3, *["tail"] * 3],
            ["coords", *["x", "y", "likelihood"] * 2],
            [0, 1.5, 2, 0.99, 3, 4, 0.9],
            [1, 5.5, 6, 0.01, 7, 8, 0.9],
        ]
    )


KINECT_2 = body(trackers.KINECT_2)
PIXELS = with_last((body(trackers.OPENPOSE[25])[..., :2] * [200, -200] + [0, 500]).round(1), 0.8)
TEXT_FILES = {
    "tidy.csv": tidy(hand(), HAND_ROLES),
    "typed.csv": 'Session 4;;\n\nTime;Acc X;"Acc Y";label\n0:00,1;1,5;2;up\n0:00,2;2,5;;up\n0:00,3;3,5;4;down\n',
    "long.csv": long_hands([0, 1, 3]),
    "paw.csv": deeplabcut(),
    "kinect.csv": kinect2_csv(KINECT_2),
    "bare.txt": "0.0 1 2\n0.1 3 4\n0.2 5 6\n0.3 7 8\n",
    "arm.bvh": bvh(),
    "walk.trc": TRC,
    "gym.skl": "".join(skl_line(1, at // 2, 33, frame + at % 2) for at, frame in enumerate(body())),
    "a.skeleton": ntu([{7: KINECT_2[0], 8: KINECT_2[0] + 1}, {}, {7: KINECT_2[2]}]),
    "a01_s01_e01_skeleton3D.txt": text(with_last(body(frames=2), 1).reshape(-1, 4), " "),
    "frame.json": openpose(PIXELS[0], PIXELS[1] * [0.5, 0.5, 1]),
}
