"""Options that several commands share."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.errors import GestemeError

if TYPE_CHECKING:
    from gesteme.motion import Clip, Dataset
    from gesteme.recognizer import Recognizer

PICTURES = (".png", ".svg", ".pdf")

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
Jobs = Annotated[int | None, typer.Option("--jobs", min=1, help="Processes to work in.")]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="A Dask cluster to work on.")]
Sensitivity = Annotated[
    float, typer.Option("--sensitivity", min=0, max=1, help="Above 0.5 accepts more, below it refuses more.")
]


def refuse_overwrite(output: Path | None, *inputs: Path | str) -> None:
    """Stop before any work if `output` is one of the inputs, is a data set's labels, or cannot be written."""
    if output is None:
        return
    if output.is_dir() or not output.absolute().parent.is_dir():
        raise GestemeError(f"{output}: must be a file in a folder that exists; choose another place")
    if output.exists() and any(Path(given).exists() and output.samefile(given) for given in inputs):
        raise GestemeError(f"{output}: is also an input, which would be lost; choose another name")
    if output.exists() and output.name.lower() == "labels.csv":
        raise GestemeError(f"{output}: holds a data set's labels, which would be lost; choose another name")


def is_model_file(path: Path) -> bool:
    """Whether a file is meant to be a model, by its name or by what it holds."""
    if path.suffix.lower() == ".gesteme" or not zipfile.is_zipfile(path):
        return path.suffix.lower() == ".gesteme"
    return (zipfile.Path(path) / "contents.json").exists()


def require_ending(output: Path | None, *endings: str) -> None:
    """Stop before any work if `output` is not named as this kind of file, and so might replace another kind."""
    if output and output.suffix.lower() not in endings:
        raise GestemeError(f"{output}: cannot be written in this format; end the name with {' or '.join(endings)}")


def read_dataset(path: Path, read: list[str] | None, *outputs: Path | None) -> "Dataset":
    """Load a data set with a progress bar, and see that none of `outputs` would replace a part of it."""
    from gesteme.cli.output import progress_bar
    from gesteme.formats import load_dataset, parse_options

    for output in outputs:
        refuse_overwrite(output, path, path / "labels.csv")
    with progress_bar("Reading") as progress:
        data = load_dataset(path, progress=progress, **parse_options(read))
    for output in outputs:
        refuse_overwrite(output, *{clip.source for clip in data})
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
