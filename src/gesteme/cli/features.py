"""`gesteme features`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gesteme.cli.options import Overwrite, Read, check_output
from gesteme.endings import PICTURES

if TYPE_CHECKING:
    from gesteme.motion import Recording

_OWN_DIMENSION = ("tilt", "velocity", "acceleration", "dissymmetry")


class Kind(StrEnum):
    laban = "laban"
    angles = "angles"
    distances = "distances"


def features(
    kind: Annotated[Kind, typer.Argument(metavar="laban|angles|distances")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording of a skeleton.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="CSV", help="Write here instead of to standard output.")
    ] = None,
    overwrite: Overwrite = False,
    plot: Annotated[Path | None, typer.Option("--plot", metavar="PICTURE", help="A PNG, SVG or PDF to draw.")] = None,
    relative: Annotated[bool, typer.Option("--relative", help="Lengths in body heights, not the file's unit.")] = False,
    degrees: Annotated[bool, typer.Option("--degrees", help="Angles in degrees, not radians.")] = False,
    read: Read = None,
) -> None:
    """Write a recording's Laban features, joint angles or distances from the spine as named columns."""
    import numpy as np

    from gesteme.features.measures import joint_angles, laban_features, spine_distances
    from gesteme.formats import load_recording, parse_options, write_table

    check_output(output, [file], [".csv"], overwrite=overwrite)
    check_output(plot, [file], PICTURES)
    recording = load_recording(file, **parse_options(read))
    if kind is Kind.angles:
        measured = joint_angles(recording)
    else:
        measured = (laban_features if kind is Kind.laban else spine_distances)(recording, relative=relative)
    if degrees:
        angular = [kind is Kind.angles or name == "tilt" for name in measured.names]
        measured.values[:, angular] = np.degrees(measured.values[:, angular])
    if plot:
        _plot(measured, kind, file.name, plot)
    write_table(
        output or sys.stdout, {"time": measured.times, **dict(zip(measured.names, measured.values.T, strict=True))}
    )


def _plot(measured: "Recording", kind: Kind, title: str, path: Path) -> None:
    from gesteme.features.laban import LABAN_QUALITIES
    from gesteme.figures.features import feature_panels
    from gesteme.figures.files import save_figure

    quality_of = {name: quality for quality, names in LABAN_QUALITIES.items() for name in names}
    groups: dict[str, list[str]] = {}
    for name in measured.names:
        # Only features of one dimension share a panel.
        quantity = name.split("_")[0 if name.startswith("between") else -1]
        if kind is Kind.laban:
            quantity = quality_of[name] + (f" ({quantity})" if quantity in _OWN_DIMENSION else "")
        groups.setdefault(quantity, []).append(name)
    save_figure(feature_panels(measured, groups, title), path)
