"""Which examples teach and which test."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from gesteme.arrays import Integers
from gesteme.errors import GestemeError
from gesteme.motion import Clip, Dataset, Event

MAX_GROUP_FOLDS = 12
DEFAULT_FOLDS = 5


class Fold(NamedTuple):
    train: Integers
    test: Integers


class Folds(NamedTuple):
    protocol: str
    """The protocol in words."""
    folds: list[Fold]


def natural_protocol(data: Dataset) -> str | None:
    """The protocol that the data set's own columns call for, if any."""
    if data.subjects is not None and len(set(data.subjects)) > 1:
        return "subject"
    return "split" if "split" in data.columns else None


def make_folds(data: Dataset, cv: Any = None, seed: int = 0) -> Folds:
    """Divide a data set.

    `cv` is "subject", "recording", "split", a number of shuffled folds, or a scikit-learn splitter. By default it is
    "subject" where there are several, else "split" where the labels file has one, else five folds.
    """
    if not isinstance(data, Dataset):
        raise GestemeError(f"expected a Dataset, not a {type(data).__name__}; make one with Dataset(clips, labels)")
    if cv is None:
        cv = natural_protocol(data) or min(DEFAULT_FOLDS, max(len(data), 2))
    if cv == "subject":
        return _by_group(_filled_column(data, "subject"), "subject")
    if cv == "recording":
        return _by_group(_filled_column(data, "file"), "recording")
    if cv == "split":
        return _by_split(np.char.lower(_filled_column(data, "split")))
    if hasattr(cv, "get_n_splits"):
        return Folds(type(cv).__name__, [Fold(*fold) for fold in cv.split(data, data.labels, data.subjects)])
    if not str(cv).isdecimal() or not 2 <= int(cv) <= len(data):
        raise GestemeError(f"cv must be subject, recording, split or from 2 to {len(data)} folds, not {cv!r}")
    return _stratified(data, int(cv), seed)


def _whole(clip: Clip) -> Clip:
    return clip.excerpt.whole if clip.excerpt else clip


def whole_recording_folds(data: Dataset, cv: Any, seed: int) -> Folds:
    """Like `make_folds`, but no recording is on both sides. A number divides recordings, and is the default."""
    numbers: dict[Clip, int] = {}
    recording_of = np.array([numbers.setdefault(_whole(clip), len(numbers)) for clip in data])
    if len(numbers) < 2:
        raise GestemeError("there is only one recording, so none can be held out; add another")
    if cv is None or str(cv).isdecimal():
        count = min(DEFAULT_FOLDS, len(numbers)) if cv is None else int(cv)
        first_rows = np.unique(recording_of, return_index=True)[1]
        parts = [np.isin(recording_of, fold.test) for fold in make_folds(data[first_rows], count, seed).folds]
        folds = [Fold(np.flatnonzero(~tested), np.flatnonzero(tested)) for tested in parts]
        return Folds(f"{count} folds of unseen recordings", folds)
    made = make_folds(data, cv, seed)
    for train, test in made.folds:
        shared = test[np.isin(recording_of[test], recording_of[train])]
        if len(shared):
            place = data[shared[0]].source or "a recording"
            raise GestemeError(f"{place}: has rows for both training and testing; use cv=recording")
    return made


def rows_by_recording(data: Dataset) -> dict[Clip, list[Event]]:
    """The whole recordings that these clips were cut from, and where in them the clips lie."""
    rows: dict[Clip, list[Event]] = {}
    for clip, label in zip(data, data.labels.tolist(), strict=True):
        start, end = (clip.excerpt.start, clip.excerpt.end) if clip.excerpt else (0.0, clip.duration)
        rows.setdefault(_whole(clip), []).append(Event(label, start, end))
    return rows


def rows_in_split(data: Dataset, name: str) -> Integers:
    """The rows whose `split` is `name`."""
    splits = np.char.lower(data.columns.get("split", np.array([])).astype(str))
    if name.lower() not in splits:
        raise GestemeError(f"no row's split is {name!r}; the data set has {', '.join(sorted(set(splits))) or 'none'}")
    return np.flatnonzero(splits == name.lower())


def _filled_column(data: Dataset, name: str) -> NDArray[np.str_]:
    if name not in data.columns:
        raise GestemeError(f"the data set has no {name} column; add one to labels.csv, or use cv=5")
    cells = data.columns[name]
    empty = [row for row, cell in enumerate(cells) if cell is None or cell == ""]
    if empty:
        raise GestemeError(f"example {empty[0] + 1} has no {name}; fill it in, or use cv=5")
    return cells.astype(str)


def _by_group(groups: NDArray[np.str_], unit: str) -> Folds:
    count = len(set(groups))
    if count < 2:
        raise GestemeError(f"there is only one {unit}, so none can be held out; add another, or use cv=5")
    splits = min(count, MAX_GROUP_FOLDS)
    protocol = f"leave one {unit} out" if splits == count else f"{splits} folds of unseen {unit}s"
    return Folds(protocol, [Fold(*fold) for fold in GroupKFold(splits).split(groups, groups=groups)])


def _by_split(split: NDArray[np.str_]) -> Folds:
    fold = Fold(np.flatnonzero(split == "train"), np.flatnonzero(split == "test"))
    other = set(split.tolist()) - {"train", "test", "val", "valid", "validation", "dev"}
    if other or not len(fold.train) or not len(fold.test):
        raise GestemeError(f"split must mark rows as train or test, but holds {', '.join(sorted(set(split)))}")
    return Folds("the data set's split", [fold])


def _stratified(data: Dataset, count: int, seed: int) -> Folds:
    firsts, unit_of = np.unique(_overlapping(data), return_inverse=True)
    if len(firsts) < count:
        raise GestemeError(f"the rows overlap in only {len(firsts)} separate stretches, too few for {count} folds")
    # Dealing each class out in turn also serves classes with fewer examples than folds, which StratifiedKFold refuses.
    shuffled = np.random.default_rng(seed).permutation(len(firsts))
    dealt = np.empty(len(firsts), dtype=int)
    dealt[shuffled[np.argsort(data.labels[firsts][shuffled].astype(str), kind="stable")]] = (
        np.arange(len(firsts)) % count
    )
    folds = [
        Fold(np.flatnonzero(dealt[unit_of] != fold), np.flatnonzero(dealt[unit_of] == fold)) for fold in range(count)
    ]
    return Folds(f"{count} shuffled folds", folds)


def _overlapping(data: Dataset) -> Integers:
    """For each row, a row that stands for all those that it shares frames with, and so must share a fold with."""
    leaders = np.arange(len(data))
    reached: dict[Clip, tuple[float, int]] = {}
    places = [(clip.excerpt.start, row, clip.excerpt) for row, clip in enumerate(data) if clip.excerpt]
    for start, row, place in sorted(places, key=lambda item: item[:2]):
        end, leader = reached.get(place.whole, (-np.inf, row))
        leaders[row] = leader if start < end - 1e-6 else row
        reached[place.whole] = max(end, place.end), int(leaders[row])
    return leaders
