"""Options that several commands share."""

import json
import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.endings import checked_ending
from gesteme.errors import GestemeError

if TYPE_CHECKING:
    from gesteme.motion import Clip, Dataset
    from gesteme.recognizer import Recognizer

DatasetPath = Annotated[Path, typer.Argument(metavar="DATASET", help="A data-set folder, or its labels file.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A file written by gesteme train.")]
Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings or videos.")]
Track = Annotated[
    str | None, typer.Option("--track", metavar="body|hands", help="Learn from the landmarks in video, not its pixels.")
]
RecipeName = Annotated[str, typer.Option("--recipe", help="auto, laban, gestemes, angles, pseudo3d or moments.")]
Param = Annotated[
    list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="A parameter of the recipe. Repeatable.")
]
Read = Annotated[
    list[str] | None,
    typer.Option("--read", metavar="NAME=VALUE", help="What a file does not say about itself, such as rate=50."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Let -o replace a file that exists.")]
Jobs = Annotated[int | None, typer.Option("--jobs", min=1, help="Processes to work in.")]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="A Dask cluster to work on.")]
Sensitivity = Annotated[
    float, typer.Option("--sensitivity", min=0, max=1, help="Above 0.5 accepts more, below it refuses more.")
]


def check_output(
    output: Path | None, inputs: Iterable[Path | str], endings: Sequence[str] = (), *, overwrite: bool = True
) -> None:
    """Stop before any work if `output` cannot be written, or would spoil an input or a data set's labels.

    Where it may be a recording or corrected labels, pass on the user's choice of `overwrite`.
    """
    if output is None:
        return
    if output.is_dir() or not output.absolute().parent.is_dir():
        raise GestemeError(f"{output}: must be a file in a folder that exists; choose another place")
    if not os.access(output.resolve().parent, os.W_OK):
        raise GestemeError(f"{output}: its folder cannot be written to; choose another place")
    if endings:
        checked_ending(output, *endings)
    exists = output.exists()
    for given in map(Path, inputs):
        if exists and given.exists() and output.samefile(given):
            raise GestemeError(f"{output}: is also an input, which would be lost; choose another name")
        if output.suffix.lower() == ".png" and _is_among_frames(output, given):
            raise GestemeError(f"{output}: would be taken for one of the frames in {given}; choose another folder")
    if exists and output.name.lower() == "labels.csv":
        raise GestemeError(f"{output}: holds a data set's labels, which would be lost; choose another name")
    if exists and not overwrite:
        raise GestemeError(f"{output}: exists, and what it holds would be lost; choose another name, or --overwrite")


def _is_among_frames(picture: Path, given: Path) -> bool:
    from gesteme.formats.registry import format_of

    found = format_of(given) if given.is_dir() and given.samefile(picture.resolve().parent) else None
    return found is not None and picture.suffix.lower() in found.suffixes


def is_model_file(path: Path) -> bool:
    """Whether a file is meant to be a model, by its name or by what it holds."""
    if path.suffix.lower() == ".gesteme" or not zipfile.is_zipfile(path):
        return path.suffix.lower() == ".gesteme"
    return (zipfile.Path(path) / "contents.json").exists()


def read_dataset(path: Path, read: list[str] | None, output: Path | None = None) -> "Dataset":
    """Load a data set with a progress bar, and see that `output` would not replace one of its recordings."""
    from gesteme.cli.output import progress_bar
    from gesteme.formats import load_dataset, parse_options

    with progress_bar("Reading") as progress:
        data = load_dataset(path, progress=progress, **parse_options(read))
    check_output(output, {clip.source for clip in data})
    return data


def read_clips(files: list[Path], read: list[str] | None) -> Iterator["Clip"]:
    """Load files one at a time, with a progress bar."""
    from gesteme.cli.output import progress_bar
    from gesteme.formats import load, parse_options

    options = parse_options(read)
    with progress_bar("Reading") as progress:
        for done, file in enumerate(files):
            progress(done, len(files))
            yield load(file, **options)


def parse_value(text: str) -> Any:
    """A number, true, false, none, a word, or a comma-separated list of these."""
    if "," in text:
        return tuple(parse_value(item) for item in text.strip("[]() ").split(",") if item.strip())
    try:
        return json.loads(text.strip().lower().replace("none", "null"))
    except ValueError:
        return text.strip()


def make_recognizer(recipe: str, settings: list[str] | None, track: str | None = None) -> "Recognizer":
    """From `--recipe` and `--param`. A name is the recipe's parameter, or failing that the recogniser's."""
    from gesteme.recipes import recipe_named
    from gesteme.recognizer import Recognizer

    recognizer = Recognizer(recipe_named(recipe), track=track)
    known = {key.removeprefix("recipe__"): key for key in sorted(recognizer.get_params(), key=len) if key != "recipe"}
    for setting in settings or ():
        name, equals, text = setting.partition("=")
        key = known.get(name.strip().replace("-", "_"))
        if not equals or key is None:
            raise GestemeError(f"--param {setting}: {recipe} takes name=value, for one of {', '.join(sorted(known))}")
        recognizer.set_params(**{key: parse_value(text)})
    return recognizer
