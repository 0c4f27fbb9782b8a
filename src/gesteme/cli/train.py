"""`gesteme train`."""

from pathlib import Path
from typing import Annotated

import typer

from gesteme.cli.options import DatasetPath, Param, Read, RecipeName, make_recognizer, read_dataset


def train(
    dataset: DatasetPath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    recipe: RecipeName = "auto",
    param: Param = None,
    read: Read = None,
) -> None:
    """Learn the gestures in a data set."""
    make_recognizer(recipe, param).fit(read_dataset(dataset, read, output)).save(output)
