"""Checks of a recipe's parameters, which may come from a command line as any number, word or list."""

from numbers import Integral, Real

from gesteme.errors import GestemeError


def check_count(name: str, value: object, low: int, high: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise GestemeError(f"{name} must be a whole number from {low} to {high}, not {value!r}")


def check_number(name: str, value: object, low: float, high: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise GestemeError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")


def check_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise GestemeError(
            f"{name} must be one of {', '.join(str(choice).lower() for choice in choices)}, not {value!r}"
        )


def as_tuple(value: object) -> tuple[object, ...]:
    """A list given as one word or number is a list of one."""
    return tuple(value) if hasattr(value, "__iter__") and not isinstance(value, str) else (value,)
