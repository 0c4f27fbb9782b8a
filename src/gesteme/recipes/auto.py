"""The default recipe."""

from gesteme.recipes.recipe import Recipe


class Auto(Recipe):
    pass
