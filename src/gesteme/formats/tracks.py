"""Label tracks of ELAN and Audacity."""

import math
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gesteme.errors import GestemeError
from gesteme.formats.files import Problems, assume, first_bytes, library_reading, listed, read_bytes, read_lines, shown
from gesteme.formats.options import ReadOptions
from gesteme.motion import Event
from gesteme.storage import PathLike

TRACK_ENDINGS = (".eaf", ".txt", ".labels.txt", "_labels.txt")
_AUDACITY = re.compile(r"(\d+(?:[.,]\d+)?)\t(\d+(?:[.,]\d+)?)(?:\t([^\t]*))?\t*", re.ASCII)
_Mark = tuple[int | None, Event]


def is_track(path: Path) -> bool:
    """Whether a file is ELAN's, or has Audacity's three columns with words in the last and no end before its start."""
    if path.suffix.lower() != ".txt":
        return path.suffix.lower() == ".eaf"
    lines = first_bytes(path).decode(errors="replace").splitlines()[:20]
    rows = [_AUDACITY.fullmatch(line) for line in lines if line.strip() and not line.startswith("\\")]
    spans = [row for row in rows if row and _seconds(row[1]) <= _seconds(row[2])]
    return 0 < len(rows) == len(spans) and any(re.search(r"[^-+.,\de]", row[3] or "") for row in spans)


def track_beside(recording: Path) -> Path | None:
    """The track that is named after a recording, if there is one."""
    named = (recording.with_name(recording.stem + ending) for ending in TRACK_ENDINGS)
    return next((path for path in named if path != recording and path.is_file() and _may_be_track(path)), None)


def load_events(path: PathLike, **options: Any) -> list[Event]:
    """The labels of an ELAN or Audacity track, in order of time."""
    return [event for _, event in read_track(Path(path), ReadOptions.of(options))]


def read_track(path: Path, options: ReadOptions) -> list[_Mark]:
    """The labelled stretches in order of time, each after its line if the format has lines."""
    marks = _read_elan(path, options) if path.suffix.lower() == ".eaf" else _read_audacity(path, options)
    kept = [(line, event) for line, event in marks if event.label and event.end != event.start]
    if len(kept) < len(marks):
        assume(path, "left out marks that have no text or no length")
    return sorted(kept, key=lambda mark: mark[1].start)


def audacity_text(events: Sequence[Event]) -> str:
    """Events as an Audacity label track."""
    return "".join(f"{e.start:.7f}\t{e.end:.7f}\t{' '.join(str(e.label).split())}\n" for e in events)


def elan_text(events: Sequence[Event], media: str | None) -> str:
    """Events as an ELAN document, linked to the video at this relative path if there is one."""
    from pympi import Elan

    document = Elan.Eaf(author="gesteme")
    document.remove_tier("default")
    if media:
        document.add_linked_file(media, relpath=media, mimetype="video/*")
    ends: list[int] = []
    for event in sorted(events, key=lambda event: event.start):
        # Rounding down keeps each frame on its side of a boundary.
        start, end = (max(0, math.floor(seconds * 1000 + 1e-6)) for seconds in (event.start, event.end))
        # ELAN allows no overlap within a tier.
        lane = next((lane for lane, latest in enumerate(ends) if latest <= start), len(ends))
        tier = f"gestures {lane + 1}" if lane else "gestures"
        if lane == len(ends):
            document.add_tier(tier)
        ends[lane : lane + 1] = [max(end, start + 1)]
        document.add_annotation(tier, start, ends[lane], re.sub(r"[\x00-\x1f]", " ", str(event.label)))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{Elan.to_string(document)}'


def _may_be_track(path: Path) -> bool:
    first_line = first_bytes(path).decode(errors="replace").strip("\r\n").splitlines()[:1]
    return path.suffix == ".eaf" or any(map(_AUDACITY.fullmatch, first_line))


def _seconds(text: str) -> float:
    return float(text.replace(",", "."))


def _label(text: str | None) -> str:
    return unicodedata.normalize("NFC", text or "").strip()


def _read_audacity(path: Path, options: ReadOptions) -> list[_Mark]:
    marks: list[_Mark] = []
    problems = Problems()
    for number, line in read_lines(path, options):
        if row := _AUDACITY.fullmatch(line):
            marks.append((number, Event(_label(row[3]), _seconds(row[1]), _seconds(row[2]))))
        elif not line.startswith("\\"):  # Such a line holds the frequencies of the label above it.
            problems.add(path, number, f"{shown(line)} is not a start, an end and a label between tabs; correct it")
    problems.raise_any()
    return marks


def _read_elan(path: Path, options: ReadOptions) -> list[_Mark]:
    from pympi import Elan

    read_bytes(path)  # The same limits as for any file.
    with library_reading(path, "an ELAN file"):
        document = Elan.Eaf(str(path.absolute()))
        filled = [name for name, (aligned, referring, *_) in document.tiers.items() if aligned or referring]
        tiers = [name for name in filled if not document.get_parameters_for_tier(name).get("PARENT_REF")]
        if options.tier is not None:
            tiers = [name for name in filled if name.casefold() == options.tier.casefold()]
            if not tiers:
                raise GestemeError(f"{path}: has no tier {shown(options.tier)}; choose from {listed(filled)}")
        elif len(filled) > 1:
            assume(path, f"labels were taken from {listed(tiers)}; to choose one tier, use --read tier=NAME")
        found = [annotation[:3] for tier in tiers for annotation in document.get_annotation_data_for_tier(tier)]
    # A subdivision that was never aligned with the media has no times.
    return [
        (None, Event(_label(text), *((0, 0) if None in span else (span[0] / 1000, span[1] / 1000))))
        for *span, text in found
    ]
