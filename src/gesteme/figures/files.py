"""Writing a figure."""

import warnings

from matplotlib.figure import Figure

from gesteme.endings import PICTURES, checked_ending
from gesteme.storage import PathLike, replacing


def save_figure(figure: Figure, path: PathLike) -> None:
    """As PNG, SVG or PDF, by the name's ending."""
    suffix = checked_ending(path, *PICTURES)
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=suffix[1:], dpi=110)
