"""Videos, still images and folders of numbered images."""

from pathlib import Path

from gesteme.errors import GestemeError
from gesteme.formats.options import ReadOptions
from gesteme.motion import Clip


def read_video(path: Path, options: ReadOptions) -> Clip:
    """Refuse pictures, for which there is no decoder."""
    raise GestemeError(f"{path}: video and images cannot be read; track the joints with a pose estimator first")
