"""The methods that a Recognizer can use. Each fits and composes the parts of a model."""

from gesteme.errors import GestemeError
from gesteme.recipes.angles import Angles
from gesteme.recipes.auto import Auto
from gesteme.recipes.gestemes import Gestemes
from gesteme.recipes.laban import Laban
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.moments import Moments
from gesteme.recipes.pseudo3d import Pseudo3D
from gesteme.recipes.recipe import Recipe

__all__ = ["Angles", "Auto", "Gestemes", "Laban", "Lesson", "Moments", "Pseudo3D", "Recipe", "recipe_named"]

_RECIPES: dict[str, type[Recipe]] = {
    recipe.__name__.lower(): recipe for recipe in (Auto, Laban, Gestemes, Angles, Pseudo3D, Moments)
}


def recipe_named(name: str) -> Recipe:
    """The recipe of this name, with its default parameters."""
    if not isinstance(name, str) or name not in _RECIPES:
        raise GestemeError(f"there is no recipe {name!r}; choose from {', '.join(_RECIPES)}")
    return _RECIPES[name]()
