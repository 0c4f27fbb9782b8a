"""The default recipe on continuous recordings, trained on split=train: events, counts, delay and speed."""

import tracemalloc
from functools import cache

import numpy as np
from common import halves, load, minirocket, minirocket_series, percent, run_parts, seconds, show

from gesteme import Recognizer, Recording
from gesteme.evaluation.spotting import SpottingEvaluation, Timeline, match_events

SETS = ("shrec21", "utkinect", "msrc12")


@cache
def trained(folder, trimmed=False):
    train = halves(load(folder))[0]
    clips = [Recording(clip.values, clip.times, clip.names) for clip in train] if trimmed else train
    return Recognizer().fit(clips, train.labels).model_


def takes(folder):
    """Each test recording, with its true events and its person."""
    places = {clip.excerpt.whole: clip.excerpt for clip in halves(load(folder))[1]}
    return [(whole, list(place.rows), place.subject) for whole, place in places.items()]


def spotted(model, recordings):
    return SpottingEvaluation("", [Timeline("", 0, truth, model.spot(whole)) for whole, truth, _ in recordings])


def joined_by_person(recordings):
    rng, joined = np.random.default_rng(0), []
    for person in sorted({subject for *_, subject in recordings}):
        own = [take for take in recordings if take[2] == person]
        own = [own[number] for number in rng.permutation(len(own))]
        starts = np.cumsum([0] + [whole.duration for whole, *_ in own])
        placed = list(zip(own, starts, strict=False))
        times = np.concatenate([whole.times + start for (whole, *_), start in placed])
        truth = [e._replace(start=e.start + at, end=e.end + at) for (_, events, _), at in placed for e in events]
        joined.append((Recording(np.concatenate([w.values for w, *_ in own]), times, own[0][0].names), truth, person))
    return joined


def events(arguments):
    def row(name, result):
        facts = result.summary()
        scores = [f"{facts[key]:.3f}" for key in ("f1", "precision", "recall")]
        counts = f"{percent(facts['counted_exactly'])} / {percent(facts['counted_within_one'])}"
        counts += f" / {percent(facts['counted_exactly_without_strays'])}"
        return [name, *scores, counts, f"{facts['start_error']:.2f} / {facts['end_error']:.2f}"]

    def rows():
        for name in SETS:
            yield row(name, spotted(trained(arguments.data / name), takes(arguments.data / name)))
        folder = arguments.data / "msrc12"
        yield row("msrc12, each person's files joined", spotted(trained(folder), joined_by_person(takes(folder))))
        for name in SETS:
            folder = arguments.data / name
            yield row(f"{name}, taught by trimmed clips", spotted(trained(folder, True), takes(folder)))

    header = [
        "",
        "F1",
        "precision",
        "recall",
        "counted exactly / within one / with no stray event, %",
        "start / end error, s",
    ]
    show("Spotting in files", header, rows())


def live(arguments):
    def row(name):
        model, timelines, delays = trained(arguments.data / name), [], []
        for whole, truth, _ in takes(arguments.data / name):
            stream = model.stream()
            pushed = zip(whole.values, whole.times, strict=True)
            arrivals = {event: time for frame, time in pushed for event in stream.push(frame, time).events}
            arrivals |= dict.fromkeys(stream.close(), whole.duration)
            timelines.append(Timeline("", 0, truth, list(arrivals)))
            delays += [arrivals[found] - true.end for true, found in match_events(truth, list(arrivals))]
        return [name, f"{SpottingEvaluation('', timelines).f1:.3f}", f"{np.median(delays):.2f}"]

    show("Frame by frame", ["", "F1", "median arrival after the true end, s"], map(row, SETS))


def stillness(arguments):
    def row(name, trimmed):
        model, rng, counts = trained(arguments.data / name, trimmed), np.random.default_rng(0), []
        for whole, *_ in takes(arguments.data / name)[::7][:6]:
            pose = whole.values[np.isfinite(whole.values).all(axis=(1, 2))][0]
            jitter = rng.normal(0, 0.005 * pose.std(axis=0).max(), (18_000, *pose.shape))
            counts.append(len(model.spot(Recording(pose + jitter, names=whole.names))))
        return [name, "trimmed clips" if trimmed else "whole recordings", " ".join(map(str, counts))]

    rows = (row(name, trimmed) for name in SETS for trimmed in (False, True))
    show("Ten minutes in the opening pose of some test recordings", ["", "taught by", "events"], rows)


def speed(arguments):
    folder = arguments.data / "msrc12"
    model, values = trained(folder), np.concatenate([whole.values for whole, *_ in takes(folder)])
    hour = Recording(values[:108_000], names=takes(folder)[0][0].names)
    stream = model.stream()

    def push(first, count=100_000):
        for frame in range(first, first + count):
            stream.push(values[frame % 100_000], frame / 30)

    tenths = [seconds(lambda first=first: push(first), 1) * 10 for first in range(0, 1_000_000, 100_000)]
    tracemalloc.start()
    push(1_000_000, 10_000)
    before = tracemalloc.get_traced_memory()[0]
    push(1_010_000, 20_000)
    growth = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    rows = [
        ["spot an hour at 30 Hz, s", f"{seconds(lambda: model.spot(hour)):.2f}"],
        ["push, first / last tenth of a million frames, µs", f"{tenths[0]:.0f} / {tenths[-1]:.0f}"],
        ["memory gained in 20,000 more frames, kB", f"{growth / 1000:.0f}"],
    ]
    if arguments.minirocket:
        some = load(folder)[::20]
        everything = np.arange(len(some))
        theirs = minirocket(arguments.minirocket, minirocket_series(some), some.labels, [(everything, everything)])
        rows.append(["MiniRocket, one window, µs", f"{1e6 * theirs['one_clip']:.0f}"])
    show("Speed on msrc12", ["", ""], rows)


if __name__ == "__main__":
    run_parts(__doc__, events, live, stillness, speed)
