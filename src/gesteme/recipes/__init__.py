"""The methods that a Recognizer can use. Each fits and composes the parts of a model."""

from gesteme.recipes.auto import Auto
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.recipe import Recipe, recipe_named

__all__ = ["Auto", "Lesson", "Recipe", "recipe_named"]
