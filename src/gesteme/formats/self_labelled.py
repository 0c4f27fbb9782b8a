"""Recordings that bring their own labels: in a column, or in a track beside them."""

from pathlib import Path

from gesteme.formats.examples import Example, Reading
from gesteme.formats.options import ReadOptions
from gesteme.formats.registry import finished, format_of, read_clip
from gesteme.formats.table import Take, read_takes
from gesteme.formats.tracks import read_track, track_beside


def own_examples(file: Path, reading: Reading, columns: dict[str, str], track: Path | None = None) -> list[Example]:
    """The examples in one file, each with these columns; none if it has no labels."""
    if track := track or track_beside(file):
        whole, marks = reading.attempt(read_clip, file), reading.attempt(read_track, track)
        if whole is None or marks is None:
            return []
        return [
            Example(whole, str(e.label), (track, line), columns | _span(e.start, e.end), e.start, e.end)
            for line, e in marks
        ]
    found = format_of(file)
    if found is None or not found.reader.startswith("table."):
        return []
    return [
        Example(take.recording, str(label), (file, None), _subject(take) | columns | _span(start, end), start, end)
        for take in reading.attempt(_takes, file) or ()
        for label, start, end, _ in take.events
    ]


def _takes(file: Path, options: ReadOptions) -> list[Take]:
    takes = read_takes(file, options, split_stills=True)
    return [Take(finished(file, take.recording, options), take.events, take.subject) for take in takes]


def _subject(take: Take) -> dict[str, str]:
    return {"subject": take.subject} if take.subject else {}


def _span(start: float, end: float) -> dict[str, str]:
    return {"start": str(round(start, 6)), "end": str(round(end, 6))}
