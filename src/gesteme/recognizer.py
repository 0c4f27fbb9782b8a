"""The scikit-learn estimator."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from gesteme.arrays import Floats
from gesteme.model import ClipLike, Model
from gesteme.recipes import Lesson, Recipe, recipe_named
from gesteme.storage import PathLike


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, recipe: str | Recipe = "auto", *, rate: float = 30.0, mirror: bool = False, seed: int = 0):
        self.recipe = recipe
        self.rate = rate
        self.mirror = mirror
        self.seed = seed

    def set_params(self, **parameters: Any) -> Self:
        recipe = parameters.get("recipe", self.recipe)
        if isinstance(recipe, str) and any(name.startswith("recipe__") for name in parameters):
            parameters["recipe"] = recipe_named(recipe)
        super().set_params(**parameters)
        return self

    def fit(self, X: Any, y: Any = None) -> Self:
        recipe = recipe_named(self.recipe) if isinstance(self.recipe, str) else clone(self.recipe)
        labels = np.asarray(X.labels if y is None else y).tolist()
        lesson = Lesson.of(X, labels, recipe.intake(X, self.rate), self.seed)
        classifier = recipe.fit_classifier(lesson)
        self.model_ = Model(recipe.name, recipe.get_params(), lesson.classes, lesson.intake, classifier)
        self.classes_ = self.model_.classes_
        return self

    def predict(self, X: Iterable[ClipLike]) -> NDArray[Any]:
        return self.model_.predict(X)

    def predict_proba(self, X: Iterable[ClipLike]) -> Floats:
        return self.model_.predict_proba(X)

    def scores(self, X: Iterable[ClipLike]) -> Floats:
        return self.model_.scores(X)

    def save(self, path: PathLike) -> None:
        self.model_.save(path)
