"""The engine on synthetic data three times a memory cap, and what `--jobs` gains. The cap needs Linux."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from common import run_parts, seconds, show

from gesteme.hmm import train

CAP_BYTES = 2**29
FRAMES, DIMENSIONS, STATES = 4096, 32, 4


class Files:
    """Sequences that are read each time they are asked for."""

    def __init__(self, paths):
        self.paths = paths

    def __len__(self):
        return len(self.paths)

    def __getitem__(self, number):
        return np.load(self.paths[number])


def train_under_cap(paths):
    """The means found, the seconds taken, the most MiB held, and whether the cap stops a list of the same data."""
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES))
    began = time.perf_counter()
    means = train(Files(paths), STATES, topology="chain", iterations=5, tolerance=0).model.emission.means
    took, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    try:
        list(Files(paths))
    except MemoryError:
        return means, took, peak, "MemoryError"
    return means, took, peak, "fits"


def memory(_):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(STATES, DIMENSIONS))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.npy") for number in range(3 * CAP_BYTES // (8 * FRAMES * DIMENSIONS))]
        for path in paths:
            states = np.searchsorted(np.sort(rng.integers(1, FRAMES, STATES - 1)), np.arange(FRAMES), side="right")
            np.save(path, truth[states] + rng.normal(size=(FRAMES, DIMENSIONS)))
        with ProcessPoolExecutor(1, get_context("spawn")) as capped:
            means, took, peak, whole = capped.submit(train_under_cap, paths).result()
    header = ["cap, MiB", "data, MiB", "peak, MiB", "five iterations, s", "worst error of a mean", "as a list"]
    row = [CAP_BYTES >> 20, 3 * CAP_BYTES >> 20, f"{peak:.0f}", f"{took:.1f}", f"{abs(means - truth).max():.4f}", whole]
    show("Training from files", header, [row])


def processes(arguments):
    def took(command, name, options, jobs):
        with tempfile.TemporaryDirectory() as folder:
            words = [sys.executable, "-m", "gesteme", command, arguments.data / name, *options.split(), "--jobs", jobs]
            words += ["-o", folder] if command == "pose" else []
            return f"{seconds(lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL), 1):.1f}"

    cases = [("evaluate", "ui-prmd", "--cv subject"), ("evaluate", "office-video", ""), ("pose", "office-video", "")]
    rows = ([" ".join(case).strip(), took(*case, "1"), took(*case, "2")] for case in cases)
    show("Whole commands, s", ["", "--jobs 1", "--jobs 2"], rows)


if __name__ == "__main__":
    run_parts(__doc__, memory, processes)
