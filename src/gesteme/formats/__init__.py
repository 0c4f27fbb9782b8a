"""Users' files: recordings in many formats, labelled data sets, and exports."""

from gesteme.formats.datasets import load_dataset
from gesteme.formats.options import ReadOptions, parse_options
from gesteme.formats.registry import load, load_recording

__all__ = ["ReadOptions", "load", "load_dataset", "load_recording", "parse_options"]
