"""Labelled examples."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesteme.errors import GestemeError
from gesteme.motion.excerpt import Clip


class Dataset(Sequence[Clip]):
    """Clips in row order, with a label each. Indexing by a slice, indices or a mask gives a Dataset.

    `columns` holds the other columns of the labels file, such as `file`, `subject` and `split`, as text.
    Rows labelled `_background` are clips too: training learns to ignore them, and accuracy leaves them out.
    """

    def __init__(self, clips: Sequence[Clip], labels: ArrayLike, columns: Mapping[str, ArrayLike] | None = None):
        self.clips = list(clips)
        self.labels: NDArray[Any] = np.asarray(labels)
        given = np.asarray(labels, dtype=object)
        if self.labels.dtype.kind == "U" and not all(isinstance(label, str) for label in given.flat):
            self.labels = given  # Integers beside `_background` must not become text.
        self.columns: dict[str, NDArray[Any]] = {name: np.asarray(cells) for name, cells in (columns or {}).items()}
        for name, cells in {**self.columns, "labels": self.labels}.items():
            if cells.shape != (len(self.clips),):
                raise GestemeError(f"{len(self.clips)} clips need one each of {name!r}, not an array of {cells.shape}")

    @property
    def subjects(self) -> NDArray[Any] | None:
        """Who performed each clip, or None if that is not known."""
        return self.columns.get("subject")

    def __len__(self) -> int:
        return len(self.clips)

    def __iter__(self) -> Iterator[Clip]:
        return iter(self.clips)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} clips, {len(set(self.labels.tolist()))} labels>"

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Clip: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> "Dataset": ...
    def __getitem__(self, index: Any) -> "Clip | Dataset":
        if isinstance(index, int | np.integer):
            return self.clips[index]
        rows = np.arange(len(self))[index]
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return Dataset([self.clips[row] for row in rows], self.labels[rows], columns)
