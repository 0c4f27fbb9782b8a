"""What a file may not say about itself."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from numbers import Integral, Real
from typing import Any

from gesteme.errors import GestemeError

MIN_RATE, MAX_RATE = 1e-3, 1e6
SECONDS_PER = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9, "min": 60.0}
_CHOICES = {"time_unit": (*SECONDS_PER, "frames"), "decimal": (".", ","), "kind": ("points", "channels")}


@dataclass(frozen=True)
class ReadOptions:
    """The keywords of `load` and `load_dataset`; on the command line, `--read name=value`."""

    rate: float | None = None
    """Frames a second, for files that hold no times."""
    time_unit: str | None = None
    """The unit of a table's time column: s, ms, us, ticks (of 100 ns), ns, min or frames."""
    person: int | None = None
    """Whom to follow where there are several: 1 is the main person, 2 the next, and so on."""
    decimal: str | None = None
    """The decimal mark of a table, "." or ","."""
    ignore: tuple[str, ...] = ()
    """Columns or points to leave out. `*` stands for any text."""
    kind: str | None = None
    """Whether x, y, z columns are "points" in space or a sensor's "channels". Either stops all guessing at it."""

    min_confidence: float | None = None
    """The visibility or confidence below which a point is missing."""
    tier: str | None = None
    """The tier of an ELAN file that holds the labels."""
    encoding: str | None = None
    """The encoding of text files, if it is not UTF-8."""

    def __post_init__(self) -> None:
        if self.min_confidence is not None and not (isinstance(self.min_confidence, Real) and self.min_confidence >= 0):
            raise GestemeError(f"min_confidence must be a number from 0 up, not {self.min_confidence!r}")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, TypeError, ValueError):
            raise GestemeError(f"{self.encoding!r} is not an encoding; try cp1252 or utf-16") from None
        if self.rate is not None and not (isinstance(self.rate, Real) and MIN_RATE <= self.rate <= MAX_RATE):
            raise GestemeError(f"rate must be from {MIN_RATE:g} to {MAX_RATE:,.0f} frames a second, not {self.rate!r}")
        if self.person is not None and not (isinstance(self.person, Integral) and self.person >= 1):
            raise GestemeError(f"person counts from 1, the main person, and cannot be {self.person!r}")
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise GestemeError(f"{name} must be one of {' '.join(choices)}, not {getattr(self, name)!r}")
        names = self.ignore.split(",") if isinstance(self.ignore, str) else self.ignore
        object.__setattr__(self, "ignore", tuple(str(name).strip() for name in names))

    def ignores(self, name: str) -> bool:
        """Whether a column or point is to be left out."""
        name = name.lower()
        return any(name == pattern.lower() or fnmatchcase(name, pattern.lower()) for pattern in self.ignore)

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> "ReadOptions":
        """The options with these names and values."""
        known = [field.name for field in fields(cls)]
        for name in keywords.keys() - known:
            raise GestemeError(f"{name!r} is not a reading option; choose from {', '.join(known)}")
        return cls(**keywords)


def parse_options(settings: Iterable[str] | None) -> dict[str, Any]:
    """From the `name=value` texts of `--read`, the keywords of `load`."""
    keywords: dict[str, Any] = {}
    for setting in settings or ():
        name, equals, text = (part.strip() for part in setting.partition("="))
        name = name.replace("-", "_")
        if not equals:
            raise GestemeError(f"--read takes name=value, such as rate=50, not {setting!r}")
        if name == "ignore":
            keywords[name] = (*keywords.get(name, ()), *text.split(","))
            continue
        try:
            keywords[name] = {"rate": float, "person": int, "min_confidence": float}.get(name, str)(text)
        except ValueError:
            raise GestemeError(f"--read {name} takes a number, such as {name}=2, not {text!r}") from None
    ReadOptions.of(keywords)
    return keywords
