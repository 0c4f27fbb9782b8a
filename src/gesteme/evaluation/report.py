"""Results as one self-contained HTML page.

Each kind of result registers a `section`, which names a template in `templates/` and gives it its values.
"""

from collections.abc import Mapping, Sequence
from functools import singledispatch
from pathlib import PurePath
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from gesteme.arrays import Integers
from gesteme.errors import GestemeError
from gesteme.evaluation.classification import Evaluation
from gesteme.evaluation.frames import FrameEvaluation
from gesteme.evaluation.mistakes import worst_mistakes
from gesteme.evaluation.pictures import ClipPainter, recipe_insight
from gesteme.evaluation.spotting import SpottingEvaluation, Timeline, match_events
from gesteme.evaluation.tables import comparison_table, detail_tables, headline, percent
from gesteme.motion import BACKGROUND, Dataset, Event, Label
from gesteme.recognizer import Recognizer
from gesteme.storage import PathLike, replacing

MAX_MATRIX_CLASSES = 80
MAX_TIMELINES = 40


def write_report(
    path: PathLike,
    results: Mapping[str, Any] | Evaluation | FrameEvaluation | SpottingEvaluation,
    *,
    title: str = "Evaluation",
    models: Mapping[str, Recognizer] | None = None,
    data: Dataset | None = None,
) -> None:
    """Write one result, or the named results of `compare`, as a page that needs no other file and runs no script.

    Given the `models` and `data` that were compared, it also shows laban's key poses and the components of angles.
    """
    named = dict(results) if isinstance(results, Mapping) else {"model": results}
    if not named:
        raise GestemeError(f"{path}: there are no results to report; evaluate a model first")
    painter = ClipPainter(data or getattr(next(iter(named.values())), "data", Dataset([], [])))
    runs = [
        {
            "name": name,
            "protocol": result.protocol,
            "headline": headline(result),
            "tables": detail_tables(result),
            **section(result, painter),
            **(recipe_insight(models[name], data) if models and data else {}),
        }
        for name, result in named.items()
    ]
    templates = Environment(
        loader=PackageLoader("gesteme.evaluation"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters |= {"percent": percent, "file_name": lambda source: PurePath(source).name}
    page = templates.get_template("report.html").render(
        title=title, comparison=comparison_table(named), runs=runs, painter=painter, largest=MAX_MATRIX_CLASSES
    )
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))


@singledispatch
def section(result: object, painter: ClipPainter) -> dict[str, Any]:
    """The name of a result's `template`, and the values that it reads from `run`."""
    raise TypeError(f"a {type(result).__name__} is not the result of an evaluation")


@section.register
def _clip_section(result: Evaluation, painter: ClipPainter) -> dict[str, Any]:
    data, predicted = result.data, result.predicted

    def shown(row: int | None) -> dict[str, Any] | None:
        if row is None:
            return None
        clip = data[row]
        subject = None if data.subjects is None else data.subjects[row]
        name = data.columns["file"][row] if "file" in data.columns else PurePath(clip.source).name
        return {"name": name, "excerpt": clip.excerpt, "subject": subject, "picture": painter(clip)}

    mistakes = [
        {
            "truth": data.labels[mistake.row],
            "found": predicted[mistake.row],
            "place": mistake.place,
            "clips": [shown(row) for row in (mistake.row, mistake.like_found, mistake.like_truth)],
        }
        for mistake in worst_mistakes(result)
    ]
    return {"template": "clips.html", "classes": result.classes, "confusion": result.confusion, "mistakes": mistakes}


@section.register
def _frame_section(result: FrameEvaluation, painter: ClipPainter) -> dict[str, Any]:
    worst = sorted(result.recordings, key=lambda take: np.mean(take.truth == take.found))[:MAX_TIMELINES]
    timelines = [
        Timeline(
            take.source,
            len(take.found) / take.rate,
            _stretches(take.truth, result.classes, take.rate),
            _stretches(take.found, result.classes, take.rate),
        )
        for take in worst
    ]
    return {"template": "frames.html", "classes": result.classes, "confusion": result.confusion, "timelines": timelines}


@section.register
def _spotting_section(result: SpottingEvaluation, painter: ClipPainter) -> dict[str, Any]:
    def faults(line: Timeline) -> int:
        return len(line.truth) + len(line.found) - 2 * len(match_events(line.truth, line.found))

    worst = sorted(result.timelines, key=faults, reverse=True)[:MAX_TIMELINES]
    return {"template": "spotting.html", "classes": list(result.per_class), "timelines": worst}


def _stretches(targets: Integers, classes: Sequence[Label], rate: float) -> list[Event]:
    firsts = np.flatnonzero(np.diff(targets, prepend=-1))
    stops = [*firsts[1:], len(targets)]
    events = (
        Event(classes[targets[first]], first / rate, stop / rate) for first, stop in zip(firsts, stops, strict=True)
    )
    return [event for event in events if event.label != BACKGROUND]
