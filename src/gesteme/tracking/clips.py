"""Tracking a video, whole or piece by piece."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from gesteme.errors import GestemeError
from gesteme.motion import Recording
from gesteme.motion.recording import DEFAULT_RATE
from gesteme.motion.video import Video, as_video
from gesteme.motion.video_cache import VideoCache
from gesteme.tracking.mediapipe_trackers import BodyTracker, HandsTracker
from gesteme.tracking.tracker import Tracker, check_tracker

# The models look at 256 pixels round the person, so larger pictures only cost time.
_LONGEST_SIDE = 1280
_PIECE_FRAMES = 32
_TRACKED: VideoCache[Recording] = VideoCache(2**29, lambda recording: recording.values.nbytes)


def open_tracker(name: str) -> Tracker:
    """A fresh tracker of a "body" or of "hands". Close it, or use it in a `with` statement."""
    check_tracker(name)
    return BodyTracker() if name == "body" else HandsTracker()


def track_in_pieces(video: Video, name: str) -> Iterator[Recording]:
    """The landmarks of a few frames at a time, on the video's clock."""
    frames = video.iter_frames(_LONGEST_SIDE)
    with open_tracker(name) as tracker:
        while piece := [(tracker(picture), time) for picture, time in islice(frames, _PIECE_FRAMES)]:
            points, times = zip(*piece, strict=True)
            yield Recording(np.stack(points), times, tracker.names, source=video.source)


def track(video: Video, tracker: str = "body", progress: Callable[[int, int], None] | None = None) -> Recording:
    """The landmarks in every frame, as `Tracker` describes them. `progress` gets the frames done, and their total."""
    video, pieces, done = as_video(video, DEFAULT_RATE), [], 0
    for piece in track_in_pieces(video, tracker):
        pieces.append(piece)
        done += len(piece)
        if progress:
            progress(done, len(video))
    values, times = np.concatenate([p.values for p in pieces]), np.concatenate([p.times for p in pieces])
    return Recording(values, times, pieces[0].names, source=video.source)


def tracked(video: Video, tracker: str, wholes: dict[Video, Recording] | None = None) -> Recording:
    """Like `track`, but a row of a data set stays a row: its whole video is tracked, once, and then cut.

    Rows that share a video share a recording, for as long as `wholes` is the same dictionary.
    """
    wholes = {} if wholes is None else wholes
    excerpt = video.excerpt
    whole = as_video(excerpt.whole, DEFAULT_RATE) if excerpt else video
    if whole not in wholes:
        wholes[whole] = _TRACKED.get(whole, tracker, lambda: track(whole, tracker))
    if excerpt is None:
        return wholes[whole]
    return wholes[whole].cut(excerpt.start, excerpt.end, replace(excerpt, whole=wholes[whole]))


def nobody_in(source: str, tracker: str) -> GestemeError:
    return GestemeError(f"{source}: the {tracker} tracker sees nobody; film the person upright, larger and well lit")
