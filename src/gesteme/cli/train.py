"""`gesteme train`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from gesteme.cli.options import (
    DatasetPath,
    Json,
    Param,
    Read,
    RecipeName,
    Track,
    check_output,
    is_model_file,
    make_recognizer,
    read_dataset,
)
from gesteme.cli.output import print_json, print_table, progress_bar, say
from gesteme.errors import GestemeError


def train(
    dataset: DatasetPath,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    recipe: RecipeName = "auto",
    param: Param = None,
    track: Track = None,
    split: Annotated[
        str | None, typer.Option("--split", metavar="NAME", help="Use only the rows with this split, such as train.")
    ] = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Learn the gestures in a data set."""
    from gesteme.evaluation.folds import rows_in_split

    check_output(output, [dataset])
    if output.is_file() and output.stat().st_size and not is_model_file(output):
        raise GestemeError(f"{output}: is not a model, and would be lost; choose another name")
    began = time.perf_counter()
    recognizer = make_recognizer(recipe, param, track)
    data = read_dataset(dataset, read, output)
    data = data if split is None else data[rows_in_split(data, split)]
    with progress_bar("Preparing") as progress:
        recognizer.fit(data, progress=progress)
    with progress_bar("Learning to spot"):
        recognizer.save(output)
    facts, seconds = recognizer.model_.describe(), time.perf_counter() - began
    if as_json:
        advice = [item._asdict() for item in recognizer.advice_]
        print_json({"model": str(output), **facts, "advice": advice, "seconds": seconds})
        return
    print_table(("label", "examples"), facts["examples"].items())
    for item in recognizer.advice_:
        say(f"note: {item.message}")
    say(f"wrote {output}, from {len(data)} examples in {seconds:.1f} s")
