"""Training a skeleton recipe from video."""

from collections.abc import Iterable

from gesteme.model import ClipLike
from gesteme.model.tracked_intake import TrackedIntake
from gesteme.motion import Recording
from gesteme.motion.recording import DEFAULT_RATE
from gesteme.motion.video import Video, as_video, is_video
from gesteme.recipes.lesson import Progress
from gesteme.tracking import tracked
from gesteme.tracking.tracker import check_tracker

__all__ = ["TrackedIntake", "track_clips"]


def track_clips(
    clips: Iterable[ClipLike], tracker: str, array_rate: float = DEFAULT_RATE, progress: Progress | None = None
) -> list[ClipLike]:
    """Each video as landmarks, in its place among the rows of its recording. Ready landmarks stay as they are."""
    check_tracker(tracker)
    result = list(clips)
    wholes: dict[Video, Recording] = {}
    for row, clip in enumerate(result):
        if is_video(clip):
            result[row] = tracked(as_video(clip, array_rate), tracker, wholes)
        if progress:
            progress(row + 1, len(result))
    return result
