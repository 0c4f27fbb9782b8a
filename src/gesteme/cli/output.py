"""Results go to standard output; progress and messages go to standard error. Users' text is never markup."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    """Text that cannot move the cursor or start another line."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], str(value))


def say(message: str) -> None:
    """A message for the person, apart from the results."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=2))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never cut short or wrapped, so that they can be searched and pasted."""
    from rich.cells import cell_len

    lines = [[printable(cell) for cell in row] for row in (header, *rows) if row]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)).rstrip()
        )


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of `(done, total)`. The bar shows only on a terminal, and vanishes when the work ends."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
