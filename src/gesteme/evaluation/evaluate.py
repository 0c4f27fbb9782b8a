"""Train and test a recogniser, fold by fold."""

import time
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import clone

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.evaluation.classification import Evaluation
from gesteme.evaluation.folds import Fold, make_folds
from gesteme.motion import BACKGROUND, Dataset, Label
from gesteme.recipes.lesson import Progress
from gesteme.recognizer import Recognizer


def evaluate(
    model: Recognizer, data: Dataset, cv: Any = None, *, seed: int = 0, jobs: int = 1, progress: Progress | None = None
) -> Evaluation:
    """Fit a fresh copy of `model` on each fold's training clips, and name its test clips.

    `cv` is "subject", "recording", "split", a number of folds shuffled by `seed`, or a scikit-learn splitter.
    """
    began = time.perf_counter()
    protocol, folds = make_folds(data, cv, seed)
    gestures = np.array([label != BACKGROUND for label in data.labels.tolist()])
    folds = [Fold(train, test[gestures[test]]) for train, test in folds if gestures[test].any()]
    if not folds:
        raise GestemeError("no gesture is left to test on; label some held-out clips")
    classes = tuple(sorted(set(data.labels[gestures].tolist())))
    jobs_to_run = (delayed(_test_fold)(clone(model), data[train], data[test], classes) for train, test in folds)
    scores = []
    for fold_scores in Parallel(jobs, return_as="generator")(jobs_to_run):
        scores.append(fold_scores)
        if progress:
            progress(len(scores), len(folds))
    rows = np.concatenate([fold.test for fold in folds])
    order = np.argsort(rows, kind="stable")
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    seconds = time.perf_counter() - began
    return Evaluation(protocol, data[rows[order]], classes, np.concatenate(scores)[order], fold_of[order], seconds)


def _test_fold(model: Recognizer, train: Dataset, test: Dataset, classes: tuple[Label, ...]) -> Floats:
    model.fit(train)
    scores = np.full((len(test), len(classes)), -np.inf)
    scores[:, [classes.index(label) for label in model.classes_.tolist()]] = model.scores(test)
    return scores
