"""Several recognisers, tested on the same folds."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any, TypeVar

from sklearn.base import clone

from gesteme.errors import GestemeError
from gesteme.evaluation.classification import evaluate
from gesteme.motion import Dataset
from gesteme.recipes.lesson import Progress
from gesteme.recognizer import Recognizer

Result = TypeVar("Result")


def compare(
    models: Mapping[str, Recognizer],
    data: Dataset,
    cv: Any = None,
    *,
    task: Callable[..., Result] = evaluate,  # type: ignore[assignment]
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> dict[str, Result]:
    """Each named model's result. `task` is `evaluate`, or another function with its arguments."""
    results: dict[str, Result] = {}

    def report(done: int, total: int) -> None:
        if progress:
            progress(len(results) * total + done, len(models) * total)

    for name, model in models.items():
        try:
            results[name] = task(model, data, cv, seed=seed, jobs=jobs, progress=report)
        except GestemeError as error:
            if len(models) == 1:
                raise
            raise GestemeError(f"{name}: {error}") from error
    return results


def sweep(model: Recognizer, **values: Iterable[Any]) -> dict[str, Recognizer]:
    """Copies of `model` with every combination of these values of its recipe's parameters, named for `compare`."""
    models = {}
    for combination in product(*values.values()):
        settings = dict(zip(values, combination, strict=True))
        name = " ".join(f"{key}={value}" for key, value in settings.items())
        models[name] = clone(model).set_params(**{f"recipe__{key}": value for key, value in settings.items()})
    return models
