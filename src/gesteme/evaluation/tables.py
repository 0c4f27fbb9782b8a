"""Results as tables of text, for the terminal and the report alike. Each kind of result registers its own."""

from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import Any, NamedTuple

import numpy as np

from gesteme.arrays import Integers
from gesteme.evaluation.classification import Evaluation
from gesteme.evaluation.frames import FrameEvaluation
from gesteme.evaluation.spotting import SpottingEvaluation
from gesteme.motion import Label


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[object]]


def percent(share: float) -> str:
    return f"{share:.1%}"


def comparison_table(results: Mapping[str, Any]) -> Table:
    """One row of headline figures for each named result."""
    rows = [
        {"recipe": name, **headline(result), "seconds": f"{result.seconds:.1f}", "protocol": result.protocol}
        for name, result in results.items()
    ]
    return Table(list(rows[0]), [list(row.values()) for row in rows])


@singledispatch
def headline(result: object) -> dict[str, str]:
    """A result's main figures, by column."""
    raise TypeError(f"a {type(result).__name__} is not the result of an evaluation")


@singledispatch
def detail_tables(result: object) -> list[Table]:
    """A result's figures for each class, and for each person where it has them."""
    raise TypeError(f"a {type(result).__name__} is not the result of an evaluation")


@headline.register
def _clip_headline(result: Evaluation) -> dict[str, str]:
    return {
        "accuracy": percent(result.accuracy),
        "95% interval": " to ".join(map(percent, result.interval)),
        "top 2": percent(result.top(2)),
        "top 3": percent(result.top(3)),
        "clips": str(len(result.data)),
    }


@headline.register
def _frame_headline(result: FrameEvaluation) -> dict[str, str]:
    return {
        "all frames": percent(result.accuracy),
        "gesture frames": percent(result.gesture_accuracy),
        "RR(1)": percent(result.top(1)),
        "top 2": percent(result.top(2)),
        "top 3": percent(result.top(3)),
        "gestures": str(len(result.ranks)),
    }


@detail_tables.register
def _clip_details(result: Evaluation) -> list[Table]:
    data, mistaken = result.data, _mistaken_for(result.confusion, result.classes)
    classes = [
        [label, percent(rate), np.sum(data.labels == label), mistaken[label]]
        for label, rate in result.per_class.items()
    ]
    people = [
        ["(not given)" if subject is None else subject, percent(rate), np.sum(data.subjects == subject)]
        for subject, rate in result.per_subject.items()
    ]
    tables = [
        Table(["class", "right", "clips", "most often taken for"], classes),
        Table(["person", "right", "clips"], people),
    ]
    return [table for table in tables if table.rows]


@detail_tables.register
def _frame_details(result: FrameEvaluation) -> list[Table]:
    confusion = result.confusion
    places = {label: list(map(percent, rates)) for label, rates in result.per_class.items()}
    mistaken = _mistaken_for(confusion, result.classes)
    rows = [
        [label, percent(counts[number] / counts.sum()), *places.get(label, [""] * 3), mistaken[label]]
        for number, (label, counts) in enumerate(zip(result.classes, confusion, strict=True))
        if counts.any()
    ]
    return [Table(["class", "frames right", "RR(1)", "RR(2)", "RR(3)", "most often taken for"], rows)]


@headline.register
def _spotting_headline(result: SpottingEvaluation) -> dict[str, str]:
    facts = result.summary()
    return {
        "F1": f"{result.f1:.3f}",
        "precision": percent(result.precision),
        "recall": percent(result.recall),
        "counted exactly": percent(facts["counted_exactly"]),
        "within one": percent(facts["counted_within_one"]),
        "start, end error": "{start_error:.2f}, {end_error:.2f} s".format(**facts) if result.matches else "",
    }


@detail_tables.register
def _spotting_details(result: SpottingEvaluation) -> list[Table]:
    rows = [
        [label, percent(facts["f1"]), facts["true"], facts["found"], facts["matched"]]
        for label, facts in result.per_class.items()
    ]
    return [Table(["class", "F1", "true", "found", "matched"], rows)]


def _mistaken_for(confusion: Integers, classes: Sequence[Label]) -> dict[Label, str]:
    errors = confusion - np.diag(confusion.diagonal())
    return {
        label: f"{classes[counts.argmax()]} ({counts.max()})" if counts.any() else ""
        for label, counts in zip(classes, errors, strict=True)
    }
