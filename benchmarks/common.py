"""What the benchmarks share: arguments, Markdown tables, timing, and MiniRocket as a peer."""

import argparse
import json
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

import gesteme

load = cache(gesteme.load_dataset)


def run_parts(description, *parts):
    """Run the parts named on the command line, or all. Each takes the parsed arguments."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data-set folders")
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(by_name))
    parser.add_argument("--minirocket", metavar="PYTHON", help="a Python that has aeon")
    parser.add_argument("--jobs", type=int, help="processes for folds, where nothing is timed")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(by_name):
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(by_name)}")
    for name in arguments.parts or by_name:
        by_name[name](arguments)


def show(title, header, rows):
    print(f"\n{title}\n")
    for part in ([header, ["---"] * len(header)], rows):
        for row in part:
            print("| " + " | ".join(map(str, row)) + " |", flush=True)


def percent(share):
    return f"{100 * share:.1f}"


def rounds(*works, repeats=3):
    """`(repeats, works)` seconds. The works take turns, so that a busy moment does not fall on one alone."""
    times = np.empty((repeats, len(works)))
    for repeat, number in np.ndindex(times.shape):
        began = time.perf_counter()
        works[number]()
        times[repeat, number] = time.perf_counter() - began
    return times


def seconds(work, repeats=3):
    """The best of a few runs."""
    return float(rounds(work, repeats=repeats).min())


def halves(data):
    return data[data.columns["split"] == "train"], data[data.columns["split"] == "test"]


def minirocket(python, series, labels, folds):
    """Its accuracy on `(clips, channels, frames)` over folds of (training, test) rows, and its seconds for one clip."""
    masks = np.zeros((len(folds), 2, len(labels)), bool)
    for number, (train, test) in enumerate(folds):
        masks[number, 0, train] = masks[number, 1, test] = True
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "job.npz"), series=series, labels=labels, folds=masks)
        command = [python, Path(__file__).with_name("minirocket_peer.py"), Path(folder, "job.npz")]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def minirocket_series(data):
    """Root-centred, size-normalised clips of 48 frames."""
    from gesteme.motion.resampling import bridge_gaps

    series = []
    for clip in data:
        values = np.nan_to_num(bridge_gaps(clip.values))
        if clip.has_points:
            values = values - values[:, :1]
            values = values / (np.linalg.norm(values, axis=2).mean() or 1)
        times = np.linspace(0, clip.times[-1], 48)
        series.append([np.interp(times, clip.times, column) for column in values.reshape(len(values), -1).T])
    return np.array(series)
