"""Video in, landmarks out. Everything runs on this computer, with the models that come in the `pose` extra."""

from gesteme.tracking.clips import open_tracker, track, tracked
from gesteme.tracking.folders import track_dataset
from gesteme.tracking.tracker import TRACKERS, Tracker

__all__ = ["TRACKERS", "Tracker", "open_tracker", "track", "track_dataset", "tracked"]
