"""Which live source goes with a folder's recordings, or with a model."""

from importlib.util import find_spec

from gesteme.errors import GestemeError
from gesteme.formats.trackers import MEDIAPIPE_POSE, hand
from gesteme.model import Model
from gesteme.motion import Clip, Recording
from gesteme.motion.axes import up_axis
from gesteme.motion.video import Video
from gesteme.studio.folder import Folder
from gesteme.tracking.mediapipe_trackers import no_mediapipe

_TRACKED = {tuple(MEDIAPIPE_POSE): "body", (*hand("left"), *hand("right")): "hands"}


def tracker_remedy() -> str | None:
    """How to get the trackers, if they are missing."""
    return None if find_spec("mediapipe") else str(no_mediapipe())


def first_clip(folder: Folder) -> Recording | Video | None:
    """The first labelled recording, if it can be read."""
    segments = folder.sheet().segments
    try:
        return folder.clip(segments[0].file) if segments else None
    except GestemeError:
        return None


def source_of(clip: Clip) -> str:
    """The source that records clips like this one: "body", "hands", "pixels" or "osc"."""
    if not isinstance(clip, Recording):
        return "pixels"
    # MediaPipe's points as other programs write them have the same names, but y runs down.
    ours = clip.names in _TRACKED and clip.values.shape[2:] == (3,) and up_axis(clip) != "-y"
    return _TRACKED[clip.names] if ours else "osc"


def sources_for(model: Model) -> list[str]:
    """The sources that a model can follow, the likeliest first."""
    facts = model.intake.describe()
    if "tracker" in facts:
        return [facts["tracker"], "osc"]
    if facts["kind"] == "video":
        return ["pixels"]
    return ["osc", "body"] if facts["kind"] == "body" and facts["axes"] == 3 else ["osc"]
