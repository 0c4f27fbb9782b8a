"""Writing a figure."""

import warnings
from pathlib import Path

from matplotlib.figure import Figure

from gesteme.errors import GestemeError
from gesteme.storage import PathLike, replacing

PICTURES = (".png", ".svg", ".pdf")


def save_figure(figure: Figure, path: PathLike) -> None:
    """As PNG, SVG or PDF, by the name's ending."""
    suffix = Path(path).suffix.lower()
    if suffix not in PICTURES:
        raise GestemeError(f"{path}: cannot be drawn in this format; end the name with {' or '.join(PICTURES)}")
    with replacing(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure.savefig(file, format=suffix[1:], dpi=110)
