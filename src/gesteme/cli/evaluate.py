"""`gesteme evaluate`."""

from collections.abc import Callable
from enum import StrEnum
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.cli.options import (
    DatasetPath,
    Jobs,
    Json,
    Param,
    Read,
    Scheduler,
    Track,
    check_output,
    make_recognizer,
    read_dataset,
)
from gesteme.cli.output import print_json, print_table, progress_bar, say
from gesteme.cluster import on_cluster
from gesteme.errors import GestemeError

if TYPE_CHECKING:
    from gesteme.recognizer import Recognizer

Cv = Annotated[
    str | None,
    typer.Option(
        "--cv",
        metavar="subject|recording|split|K",
        help="What to hold out. By default people, where there are several.",
    ),
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="Shuffles the folds of --cv K.")]


class Task(StrEnum):
    clips = "clips"
    spot = "spot"
    frames = "frames"


def evaluate(
    dataset: DatasetPath,
    cv: Cv = None,
    recipe: Annotated[
        list[str] | None,
        typer.Option(
            "--recipe", metavar="NAME", help="auto, laban, gestemes, angles, pseudo3d or moments. Repeatable."
        ),
    ] = None,
    param: Param = None,
    sweep: Annotated[
        list[str] | None,
        typer.Option("--sweep", metavar="NAME=A,B,C", help="Values to compare; part lists with slashes. Repeatable."),
    ] = None,
    task: Annotated[
        Task, typer.Option("--task", help="Name trimmed clips, spot events in recordings, or label every frame.")
    ] = Task.clips,
    track: Track = None,
    report: Annotated[Path | None, typer.Option("--report", metavar="FILE", help="An HTML page to write.")] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Measure recipes on examples that they were not taught."""
    from gesteme.evaluation.comparison import compare
    from gesteme.evaluation.tables import comparison_table, detail_tables

    check_output(report, [dataset], [".html", ".htm"])
    models = _contenders(recipe or ["laban" if task is Task.frames else "auto"], param or [], sweep or [])
    for model in models.values() if track else ():
        model.set_params(track=track)
    data = read_dataset(dataset, read, report)
    with on_cluster(scheduler), progress_bar("Testing") as progress:
        results = compare(models, data, cv, task=_function_of(task), seed=seed, jobs=jobs, progress=progress)
    if report:
        from gesteme.evaluation.report import write_report

        write_report(report, results, title=dataset.resolve().name, models=models, data=data)
        say(f"wrote {report}")
    first, *others = results.values()
    if as_json:
        summaries = [{"name": name, **result.summary()} for name, result in results.items()]
        print_json(summaries if others else summaries[0])
    else:
        print_table(*comparison_table(results))
        for table in () if others else detail_tables(first):
            print()
            print_table(*table)


def _function_of(task: Task) -> Callable[..., Any]:
    from gesteme import evaluation

    tasks: dict[Task, Callable[..., Any]] = {
        Task.clips: evaluation.evaluate,
        Task.spot: evaluation.evaluate_spotting,
        Task.frames: evaluation.evaluate_frames,
    }
    return tasks[task]


def _contenders(recipes: list[str], fixed: list[str], sweeps: list[str]) -> dict[str, "Recognizer"]:
    """A named recogniser for each recipe and swept value. A setting goes to those recipes that have it."""
    choices = [[setting] for setting in fixed] + [_swept_settings(sweep) for sweep in sweeps]
    keys = [settings[0].partition("=")[0].strip().replace("-", "_") for settings in choices]
    known = {
        recipe: {key.removeprefix("recipe__") for key in make_recognizer(recipe, None).get_params()}
        for recipe in recipes
    }
    anywhere = set().union(*known.values())
    models = {}
    for recipe in recipes:
        # What no recipe knows is passed on, to be refused with a list of what can be set.
        own = [each for key, each in zip(keys, choices, strict=True) if key in known[recipe] or key not in anywhere]
        for settings in product(*own):
            models[" ".join([recipe, *settings])] = make_recognizer(recipe, list(settings))
    return models


def _swept_settings(sweep: str) -> list[str]:
    name, _, text = sweep.partition("=")
    values = [value.strip() for value in text.split("/" if "/" in text else ",")]
    if not all(values):
        raise GestemeError(f"--sweep {sweep}: needs a name and values, such as states=1,2,3")
    return [f"{name}={value}" for value in values]
