"""From labelled stretches of files to a data set. Every kind of data set is built here."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from gesteme.errors import GestemeError
from gesteme.formats.files import Problems, assume, folded, listed, shown
from gesteme.formats.options import ReadOptions
from gesteme.motion import Clip, Dataset, Event, Excerpt

Progress = Callable[[int, int], None]
Item = TypeVar("Item")

# People round the end of the last gesture up. Beyond this many seconds, the label belongs to something else.
_OVERRUN = 0.5


@dataclass
class Example:
    """A labelled stretch of `whole`, which runs to its end if `end` is None. `place` is where the label is written."""

    whole: Clip
    label: str
    place: tuple[Path, int | None]
    columns: dict[str, str]
    start: float = 0.0
    end: float | None = None


@dataclass
class Reading:
    """One pass over a data set."""

    options: ReadOptions
    progress: Progress | None = None
    problems: Problems = field(default_factory=Problems)

    def each(self, items: Sequence[Item]) -> Iterator[Item]:
        """The items, with progress reported after each."""
        for done, item in enumerate(items, 1):
            yield item
            if self.progress:
                self.progress(done, len(items))

    def attempt(self, read: Callable[[Path, ReadOptions], Item], path: Path) -> Item | None:
        """What `read` gives; or None, with its error kept to be reported among the others."""
        try:
            return read(path, self.options)
        except GestemeError as error:
            for message in str(error).splitlines():
                self.problems.add_message(message)
            return None


def assemble(path: Path, examples: list[Example], problems: Problems) -> Dataset:
    """Cut out the examples, or report every fault."""
    by_whole: dict[int, list[int]] = {}
    people: dict[str, str] = {}
    for at, example in enumerate(examples):
        if subject := example.columns.get("subject"):  # Spelt two ways, a person could be trained and tested on.
            example.columns["subject"] = people.setdefault(folded(subject), subject)
        by_whole.setdefault(id(example.whole), []).append(at)
    clips: dict[int, Clip] = {}
    for members in by_whole.values():
        whole = examples[members[0]].whole
        duration = whole.duration
        rows = tuple(
            Event(example.label, example.start, duration if example.end is None else example.end)
            for example in map(examples.__getitem__, members)
        )
        if len({row[1:3] for row in rows}) < len(rows):
            assume(path, "some stretches are listed more than once; if they are different ones, give start and end")
        for at, row in zip(members, rows, strict=True):
            try:
                excerpt = Excerpt(whole, row.start, row.end, rows, examples[at].columns.get("subject") or None)
                clips[at] = _cut(excerpt, row, duration, examples[at].columns["file"])
            except GestemeError as error:
                problems.add(*examples[at].place, str(error))
    problems.raise_any()
    if not examples:
        raise GestemeError(f"{path}: holds no labelled examples; add some, or check the path")
    labels = [example.label for example in examples]
    _check_spellings(path, labels)
    names = dict.fromkeys(name for example in examples for name in example.columns)
    columns = {name: [example.columns.get(name, "") for example in examples] for name in names}
    if "" in columns.get("subject", ()):
        assume(path, "some examples have no subject, and count as one more person; fill in who performed them")
    return Dataset([clips[at] for at in range(len(examples))], labels, columns)


def _cut(excerpt: Excerpt, row: Event, duration: float, file: str) -> Clip:
    if row.start < 0 or row.start >= duration or row.end > duration + _OVERRUN:
        raise GestemeError(
            f"{shown(str(row.label))} from {row.start:g} s to {row.end:g} s lies outside {shown(file)}, which lasts "
            f"{duration:.4g} s; give seconds from its first frame, or name the columns like start_ms or start_frame"
        )
    if row.end <= row.start:
        fault = f"ends at {row.end:g} s, not after its start at {row.start:g} s; correct the times"
        raise GestemeError(f"{shown(str(row.label))} {fault}")
    return excerpt.whole.cut(row.start, row.end, excerpt)


def _check_spellings(path: Path, labels: list[str]) -> None:
    spellings: dict[str, list[str]] = {}
    for label in dict.fromkeys(labels):
        spellings.setdefault(folded(label).replace(" ", "_"), []).append(label)
    for alike in spellings.values():
        if len(alike) > 1:
            assume(path, f"{listed(alike)} were taken to be different labels; if they are one, spell them alike")
