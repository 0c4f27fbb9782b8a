"""Users' files: recordings in many formats, labelled data sets, and exports. Each part is imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gesteme.formats.datasets import has_label_column as has_label_column
    from gesteme.formats.datasets import is_dataset as is_dataset
    from gesteme.formats.datasets import load_dataset as load_dataset
    from gesteme.formats.datasets import recording_beside as recording_beside
    from gesteme.formats.export import write_dataset as write_dataset
    from gesteme.formats.export import write_events as write_events
    from gesteme.formats.export import write_recording as write_recording
    from gesteme.formats.export import write_table as write_table
    from gesteme.formats.header import Columns as Columns
    from gesteme.formats.header import understand_header as understand_header
    from gesteme.formats.options import ReadOptions as ReadOptions
    from gesteme.formats.options import parse_options as parse_options
    from gesteme.formats.registry import load as load
    from gesteme.formats.registry import load_recording as load_recording
    from gesteme.formats.tracks import is_track as is_track
    from gesteme.formats.tracks import load_events as load_events

_MODULES = {
    "datasets": ("has_label_column", "is_dataset", "load_dataset", "recording_beside"),
    "export": ("write_dataset", "write_events", "write_recording", "write_table"),
    "header": ("Columns", "understand_header"),
    "options": ("ReadOptions", "parse_options"),
    "registry": ("load", "load_recording"),
    "tracks": ("is_track", "load_events"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
