"""MediaPipe's body and hand models, behind the Tracker interface."""

import os
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gesteme.arrays import Floats
from gesteme.errors import GestemeError, missing_extra
from gesteme.formats.trackers import MEDIAPIPE_POSE, hand
from gesteme.motion.pictures import as_pixels
from gesteme.tracking.hand_identity import HandIdentity
from gesteme.tracking.tracker import Tracker

NEWEST_PYTHON = (3, 12)
"""The last for which MediaPipe has a wheel that holds its own models and works with numpy 2."""
# The only size of body model in the wheel. Asking for another would make MediaPipe download it.
_BUNDLED_MODEL = 1
_LEAST_VISIBILITY = 0.5
# The body model overstates depth. Arms keep their length best, as they turn, with this much of it.
_BODY_DEPTH = 0.25
_starting = threading.Lock()


class _MediaPipeTracker(Tracker):
    def __init__(self, module: str, solution: str, **options: Any) -> None:
        warnings.filterwarnings("ignore", "SymbolDatabase", module="google.protobuf")
        with _starting, _without_native_log():
            self._solution = getattr(getattr(_solutions(), module), solution)(
                model_complexity=_BUNDLED_MODEL, **options
            )
            self._process(np.zeros((64, 64, 3), np.uint8))  # The models load, and chatter, on the first picture.
        self._closer = weakref.finalize(self, self._solution.close)

    def close(self) -> None:
        self._closer()

    def _process(self, picture: ArrayLike) -> tuple[Any, float]:
        """MediaPipe's result, and the picture's width in heights."""
        pixels = as_pixels(picture)
        rgb = np.dstack([pixels] * 3) if pixels.ndim == 2 else np.ascontiguousarray(pixels)
        return self._solution.process(rgb), pixels.shape[1] / pixels.shape[0]


class BodyTracker(_MediaPipeTracker):
    """The 33 points of the most prominent person."""

    names = MEDIAPIPE_POSE

    def __init__(self) -> None:
        super().__init__("pose", "Pose")

    def __call__(self, picture: ArrayLike) -> Floats:
        result, aspect = self._process(picture)
        if result.pose_landmarks is None:
            return np.full((len(self.names), 3), np.nan)
        landmarks = result.pose_landmarks.landmark
        seen = np.array([[landmark.visibility >= _LEAST_VISIBILITY] for landmark in landmarks])
        return np.where(seen, to_points(landmarks, aspect) * [1, 1, _BODY_DEPTH], np.nan)


class HandsTracker(_MediaPipeTracker):
    """The 21 points of the left hand, then those of the right."""

    names = hand("left") + hand("right")

    def __init__(self) -> None:
        super().__init__("hands", "Hands", max_num_hands=2)
        self._identity = HandIdentity()

    def __call__(self, picture: ArrayLike) -> Floats:
        result, aspect = self._process(picture)
        hands = [to_points(found.landmark, aspect) for found in result.multi_hand_landmarks or ()][:2]
        guesses = [found.classification[0] for found in result.multi_handedness or ()][:2]
        # MediaPipe names the hands for a mirrored picture.
        rightness = [guess.score if guess.label == "Left" else 1 - guess.score for guess in guesses]
        return self._identity(hands, rightness).reshape(-1, 3)


def to_points(landmarks: Any, aspect: float) -> Floats:
    """MediaPipe gives x and z in widths of the picture, and y down in heights."""
    return np.array([(mark.x * aspect, 1 - mark.y, -mark.z * aspect) for mark in landmarks])


def no_mediapipe() -> GestemeError:
    """How to get the trackers on this Python."""
    if sys.version_info[:2] <= NEWEST_PYTHON:
        return missing_extra("tracking", "pose")
    ours, newest = ("{}.{}".format(*version) for version in (sys.version_info, NEWEST_PYTHON))
    return GestemeError(f"tracking needs the pose extra, which does not exist for Python {ours}; use Python {newest}")


def _solutions() -> Any:
    try:
        from mediapipe.python import solutions
    except ImportError as error:
        if (error.name or "").startswith("mediapipe"):
            raise no_mediapipe() from error
        raise GestemeError(f"MediaPipe is installed but does not load ({error}); install what it lacks") from error
    return solutions


@contextmanager
def _without_native_log() -> Iterator[None]:
    """MediaPipe's C++ writes notes for its own developers straight to standard error, and has no switch for that."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
