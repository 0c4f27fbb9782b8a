"""How long `load_dataset` takes, against polars reading the same files and doing nothing with them.

python benchmarks/loading.py DATASET [ROUNDS]
"""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

from gesteme.formats import load_dataset


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main(folder: Path, rounds: int) -> None:
    files = list(dict.fromkeys(Path(clip.source) for clip in load_dataset(folder)))  # This also warms the disk cache.
    pairs = [
        (seconds(lambda: [pl.read_csv(file) for file in files]), seconds(lambda: load_dataset(folder)))
        for _ in range(rounds)
    ]
    bare, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    print(f"{len(files)} files, {megabytes:.0f} MB, median of {rounds} rounds")
    print(f"polars {bare:.2f} s, load_dataset {ours:.2f} s, ratio {ours / bare:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 5)
