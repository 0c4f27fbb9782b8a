"""How long `load_dataset` takes on msrc12, against polars reading the same files and doing nothing with them."""

from pathlib import Path

import numpy as np
import polars as pl
from common import rounds, run_parts, show

from gesteme import load_dataset


def tables(arguments):
    folder = arguments.data / "msrc12"
    files = list(dict.fromkeys(Path(clip.source) for clip in load_dataset(folder)))  # This also warms the disk cache.
    times = rounds(lambda: [pl.read_csv(file) for file in files], lambda: load_dataset(folder), repeats=5)
    bare, ours = np.median(times, axis=0)
    title = f"{len(files)} files, {sum(file.stat().st_size for file in files) / 1e6:.0f} MB, median of five rounds"
    show(title, ["polars, s", "load_dataset, s", "ratio"], [[f"{value:.2f}" for value in (bare, ours, ours / bare)]])


if __name__ == "__main__":
    run_parts(__doc__, tables)
