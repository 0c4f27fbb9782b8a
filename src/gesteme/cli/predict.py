"""`gesteme predict`."""

from typing import Annotated

import typer

from gesteme.cli.options import Files, Json, ModelPath, Read, Sensitivity, read_clips
from gesteme.cli.output import print_json, print_table


def predict(
    model: ModelPath,
    files: Files,
    force: Annotated[bool, typer.Option("--force", help="Always name the best class, however poor.")] = False,
    sensitivity: Sensitivity = 0.5,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Name the one gesture in each file, or say none."""
    from gesteme.model import load_model

    predictions = load_model(model).recognize(read_clips(files, read), sensitivity=sensitivity, force=force)
    rows = [(str(file), *prediction) for file, prediction in zip(files, predictions, strict=True)]
    header = "file", "label", "confidence"
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_table(
            header,
            [
                (file, "none" if label is None else "'none'" if label == "none" else label, f"{sure:.2f}")
                for file, label, sure in rows
            ],
        )
