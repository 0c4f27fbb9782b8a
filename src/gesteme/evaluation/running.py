"""Running folds, here or wherever joblib has been told to."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, delayed
from sklearn.base import clone

from gesteme.evaluation.folds import Fold
from gesteme.motion import Dataset
from gesteme.recipes.lesson import Progress
from gesteme.recognizer import Recognizer

Result = TypeVar("Result")
Test = Callable[[Recognizer, Dataset], Result]


def run_folds(
    test: Test[Result], model: Recognizer, data: Dataset, folds: Sequence[Fold], jobs: int, progress: Progress | None
) -> list[Result]:
    """For each fold, `test` of a fresh copy of `model`, fitted on the training clips, and of the test clips."""
    work = (delayed(_run)(test, clone(model), data[fold.train], data[fold.test]) for fold in folds)
    results = []
    for result in Parallel(jobs, return_as="generator")(work):
        results.append(result)
        if progress:
            progress(len(results), len(folds))
    return results


def _run(test: Test[Result], model: Recognizer, taught: Dataset, tested: Dataset) -> Result:
    return test(model.fit(taught), tested)
