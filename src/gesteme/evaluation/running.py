"""Running folds, here or wherever joblib has been told to."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from sklearn.base import clone

from gesteme.cluster import parallel_map
from gesteme.errors import GestemeError
from gesteme.evaluation.folds import Fold
from gesteme.motion import Dataset
from gesteme.recipes.lesson import Progress
from gesteme.recognizer import Recognizer

Result = TypeVar("Result")
Test = Callable[[Recognizer, Dataset], Result]


def run_folds(
    test: Test[Result],
    model: Recognizer,
    data: Dataset,
    folds: Sequence[Fold],
    jobs: int | None,
    progress: Progress | None,
) -> list[Result]:
    """For each fold, `test` of a fresh copy of `model`, fitted on the training clips, and of the test clips."""
    if not isinstance(model, Recognizer):
        raise GestemeError(f"evaluation trains afresh, so it needs a Recognizer, not a {type(model).__name__}")
    work = ((clone(model), data[fold.train], data[fold.test]) for fold in folds)
    results = []
    for result in parallel_map(partial(_run, test), work, jobs):
        results.append(result)
        if progress:
            progress(len(results), len(folds))
    return results


def _run(test: Test[Result], work: tuple[Recognizer, Dataset, Dataset]) -> Result:
    model, taught, tested = work
    return test(model.fit(taught), tested)
