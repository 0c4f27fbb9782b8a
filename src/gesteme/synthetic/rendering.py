"""Pictures and videos of a body, as a camera in the sensor's place would see it."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from gesteme.motion import Recording
from gesteme.motion.pictures import Pixels
from gesteme.motion.roles import SIDES
from gesteme.storage import PathLike, replacing

_FOCAL_LENGTH = 0.98  # in picture heights
_HORIZON = 0.56  # from the top, so that raised hands stay in the picture
_NEAREST = 0.3  # metres; what is closer is not drawn

# Each part is a rod with round ends: its two joints, its radius in metres, and what it wears.
_PARTS = (
    ("spine", "shoulder_center", 0.07, "vest"),
    ("left_shoulder", "right_shoulder", 0.06, "vest"),
    ("left_hip", "right_hip", 0.07, "vest"),
    ("hip_center", "spine", 0.08, "vest"),
    ("shoulder_center", "head", 0.045, "skin"),
    ("head", "head", 0.105, "skin"),
    *(
        (start.format(side), end.format(side), radius, wear)
        for side in SIDES
        for start, end, radius, wear in (
            ("{}_hip", "shoulder_center", 0.075, "vest"),
            ("{}_shoulder", "{}_hip", 0.06, "vest"),
            ("{}_shoulder", "spine", 0.07, "vest"),
            ("{}_hip", "{}_knee", 0.075, "trousers"),
            ("{}_knee", "{}_ankle", 0.058, "trousers"),
            ("{}_ankle", "{}_foot", 0.048, "boots"),
            ("{}_shoulder", "{}_elbow", 0.052, "sleeves"),
            ("{}_elbow", "{}_wrist", 0.043, "sleeves"),
            ("{}_wrist", "{}_hand", 0.045, "skin"),
        )
    ),
)
# Back to front: the signaller faces the camera, with the arms before the body.
_LAYERS = ("boots", "trousers", "vest", "sleeves", "skin")
_WARDROBE = {
    "boots": ((120, 100, 85), (110, 110, 120)),
    "trousers": ((70, 100, 150), (105, 115, 125), (85, 120, 105)),
    "vest": ((255, 135, 40), (225, 215, 50), (240, 90, 70)),
    "sleeves": ((120, 170, 220), (175, 185, 200), (110, 190, 175)),
    "skin": ((240, 200, 170), (205, 155, 115), (150, 105, 75)),
}


def render(
    recording: Recording, size: tuple[int, int] = (160, 120), *, clutter: bool = False, seed: int = 0
) -> Iterator[Pixels]:
    """One `(height, width, 3)` RGB picture for each frame of a body in the sensor's metres.

    `size` is (width, height). `seed` chooses the clothes and, with `clutter`, a backdrop in place of black.
    """
    from gesteme.synthetic.rods import paint_rods

    width, height = size
    random = np.random.default_rng(seed)
    colours = {wear: np.array(random.choice(choices), np.float32) for wear, choices in _WARDROBE.items()}
    backdrop = _clutter(size, random) if clutter else np.zeros((height, width, 3), np.uint8)
    parts = sorted(_PARTS, key=lambda part: _LAYERS.index(part[3]))
    if recording.values.shape[2:] != (3,):
        raise recording.error("only a body in three dimensions can be drawn; give one from gesteme.synthetic")
    ends = recording.layout.pick(recording.values, [joint for part in parts for joint in part[:2]])
    ends = ends.reshape(len(recording), len(parts), 2, 3)
    scales = _FOCAL_LENGTH * height / np.where(ends[..., 2] > _NEAREST, ends[..., 2], np.nan)
    pixels = np.array([width / 2, _HORIZON * height]) - scales[..., None] * ends[..., :2]
    radii = scales.mean(axis=-1) * [part[2] for part in parts]
    worn = np.array([colours[part[3]] for part in parts])
    for frame_pixels, frame_radii in zip(np.ascontiguousarray(pixels), np.ascontiguousarray(radii), strict=True):
        image = backdrop.copy()
        paint_rods(image, frame_pixels, frame_radii, worn)
        yield image


def write_video(
    path: PathLike, recording: Recording, size: tuple[int, int] = (160, 120), *, clutter: bool = False, seed: int = 0
) -> None:
    """Write what `render` draws as H.264, in the container that the suffix names: .mp4, .mov or .avi."""
    import av

    if size[0] % 2 or size[1] % 2:
        raise recording.error(f"H.264 cannot hold pictures of {size[0]} by {size[1]}; make both numbers even")
    if Path(path).suffix.lower() not in (".mp4", ".mov", ".avi"):
        raise recording.error(f"{path}: not a kind of video that can be written; end its name in .mp4, .mov or .avi")
    with replacing(path) as file, av.open(file, "w", format=Path(path).suffix[1:].lower()) as container:
        rate = Fraction(recording.rate).limit_denominator(1001)
        stream = container.add_stream("h264", rate, {"crf": "20", "preset": "veryfast"})
        stream.codec_context.width, stream.codec_context.height = size
        for image in render(recording, size, clutter=clutter, seed=seed):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        container.mux(stream.encode())


def _clutter(size: tuple[int, int], random: np.random.Generator) -> Pixels:
    """A wall with boxes and poles of any colour in front of it."""
    width, height = size
    image = np.full((height, width, 3), random.integers(40, 160, 3), np.uint8)
    for _ in range(25):
        left, top, across, down = (random.uniform([-0.1, -0.1, 0.02, 0.02], [1, 1, 0.3, 0.4]) * (size * 2)).astype(int)
        image[max(top, 0) : max(top + down, 0), max(left, 0) : max(left + across, 0)] = random.integers(20, 200, 3)
    return image
