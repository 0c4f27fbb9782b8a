"""Training one hidden Markov model for each class."""

from collections.abc import Sequence
from typing import Any

from gesteme.arrays import Floats
from gesteme.features import Pipeline
from gesteme.hmm import HMM, data_variance, map_blocks, train
from gesteme.model.class_models import ClassModels, lengthened
from gesteme.recipes.lesson import Lesson


def fit_class_models(
    lesson: Lesson,
    features: Pipeline,
    vectors: Sequence[Floats],
    *,
    states: int,
    floor: float,
    end: bool = False,
    **options: Any,
) -> ClassModels:
    """`vectors` are the `features` of the lesson's examples, and `options` go to `gesteme.hmm.train`.

    `floor` is a share of the variance of all classes together, so a class that holds still is not made sharper for it.
    """
    variances = floor * data_variance(vectors)

    def fit(target: int) -> HMM:
        sequences = [lengthened(vectors[number], states if end else 1) for number in lesson.of_class(target)]
        return train(sequences, states, floor=variances, end=end, seed=lesson.seed, **options).model

    return ClassModels(features, tuple(map_blocks(fit, range(len(lesson.classes)))))
