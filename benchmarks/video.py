"""Accuracy on video: utd-depth, weizmann, office-video, orl-faces, and the synthetic signaller."""

from functools import cache
from pathlib import Path

import numpy as np
from common import load, minirocket, percent, run_parts, show
from scipy import ndimage

import gesteme
from gesteme import synthetic
from gesteme.evaluation.spotting import match_events
from gesteme.features.crops import Crop
from gesteme.motion import Dataset, Event, Excerpt, Recording
from gesteme.motion.video import Video
from gesteme.recipes import Lesson
from gesteme.recipes.pixels import choose_finder, pixel_intake
from gesteme.recipes.pseudo3d import Pseudo3D

RECIPES = {"auto": "auto", "pseudo3d": "pseudo3d", "moments": "moments"}
WHOLE_FRAME = {"pseudo3d, whole frame": Pseudo3D(framing="none")}
CHANGES = {"as filmed": (0, 0, 1), "12% right": (0, 0.12, 1), "12% left": (0, -0.12, 1), "12% up": (-0.12, 0, 1)}
CHANGES |= {"15% larger": (0, 0, 1.15), "15% smaller": (0, 0, 0.85)}
HELD = ("stop", "emergency_stop", "hoist", "jib_up", "slew_left", "lower")
MOVING = ("hoist", "slew_right", "travel_to_me", "extend_jib", "jib_down", "lower")


def show_shares(title, columns, rows):
    """`rows` are pairs of a name and its shares."""
    show(title, ["%", *columns], ([name, *map(percent, shares)] for name, shares in rows))


@cache
def protocols(folder):
    """Each protocol's data and (training rows, test rows) folds."""
    utd = load(folder / "utd-depth")
    utd = utd[np.array([int(name[1:3]) <= 12 for name in utd.columns["file"]])]
    early = np.array([Path(name).stem[-1] in "12" for name in utd.columns["file"]])
    training = utd.columns["split"] == "train"
    found = {
        "utd-depth, per person": (utd, [(mine & early, mine & ~early) for mine in people(utd)]),
        "utd-depth, new people": (utd, [(training, ~training)]),
    }
    for name in ("weizmann", "office-video"):
        data = load(folder / name)
        found[name] = data, [(~mine, mine) for mine in people(data)]
    return found


def people(data):
    return [data.subjects == person for person in np.unique(data.subjects)]


def fitted(recipe, data, folds, **options):
    return [(gesteme.Recognizer(recipe, **options).fit(data[train]), data[test]) for train, test in folds]


def rate(models, change=lambda clip: clip):
    return np.concatenate([model.predict(map(change, test)) == test.labels for model, test in models]).mean()


def accuracy(arguments):
    cases = protocols(arguments.data)
    rows = ((name, [rate(fitted(recipe, *case)) for case in cases.values()]) for name, recipe in RECIPES.items())
    show_shares("Accuracy", cases, rows)


def rivals(arguments):
    cases = protocols(arguments.data)
    rows = [("pseudo3d, 4 superstates", [rate(fitted(Pseudo3D(4), *case)) for case in cases.values()])]
    if arguments.minirocket:
        rows.append(("MiniRocket", [minirocket_rate(arguments.minirocket, *case) for case in cases.values()]))
    show_shares("Accuracy of rivals", cases, rows)


def minirocket_rate(python, data, folds):
    """On 12x12 versions of our own crops and of their differences, each clip stretched to 32 frames."""
    lesson = Lesson.of(data, data.labels.tolist(), pixel_intake(data, 30))
    crop, series = Crop(choose_finder(lesson), 12, 12), []
    for frames in lesson.examples:
        now, before = crop(frames).reshape(len(frames), 2, -1).swapaxes(0, 1)
        series.append(ndimage.zoom(np.hstack([now, now - before]).T, (1, 32 / len(frames)), order=1))
    return minirocket(python, series, lesson.targets, folds)["accuracy"]


def faces(arguments):
    data = load(arguments.data / "orl-faces")
    rows = (
        (name, [gesteme.evaluate(gesteme.Recognizer(name), data, "split").accuracy]) for name in ("pseudo3d", "auto")
    )
    show_shares("Still images", ["orl-faces"], rows)


@cache
def shrunk(video):
    return np.stack([frame for frame, _ in video.iter_frames(180, grey=True)])


def moved(video, down, right, zoom):
    """The whole picture shifted by shares of its size, and scaled about its middle. Black fills the gap."""
    frames = shrunk(video)
    lines = []
    for size, shift in zip(frames.shape[1:], (down, right), strict=True):
        sources = (np.arange(size) - (size - 1) / 2 - shift * size) / zoom + (size - 1) / 2
        lines.append((1 - np.abs(sources[:, None] - np.arange(size))).clip(0).astype(np.float32))
    return Video.from_array((lines[0] @ frames @ lines[1].T).round().astype(np.uint8), video.times)


def invariance(arguments):
    def shares(recipe, protocol):
        models = fitted(recipe, *protocols(arguments.data)[protocol])
        return [rate(models, lambda clip, how=how: moved(clip, *how)) for how in CHANGES.values()]

    for protocol in ("utd-depth, new people", "office-video"):
        rows = [(name, shares(recipe, protocol)) for name, recipe in (RECIPES | WHOLE_FRAME).items()]
        show_shares(f"Position and size: {protocol}", CHANGES, rows)


def filmed(recording, clutter, rng):
    """Synthetic video at 15 frames a second, with a camera's noise. All people share one room."""
    slower = Recording(recording.values[::2], names=recording.names)
    grey = np.stack([frame[..., 1] for frame in synthetic.render(slower, clutter=clutter, seed=3)])
    return Video.from_array((grey + rng.integers(4, size=grey.shape)).clip(0, 255), rate=15)


def held_pose(signal, person, take):
    """The middle of a signal, held from the first frame to the last by someone who sways a little."""
    performed, sway = synthetic.perform(signal, person, take), synthetic.stand_still(1.5, person, take).values
    return Recording(performed.values[len(performed) // 2] + sway - sway[0], names=performed.names)


def poses(_):
    """Six held poses and six moving signals in one vocabulary: two takes of a person teach, and two test."""
    rng, results = np.random.default_rng(0), {name: [] for name in RECIPES}
    for clutter in (False, True):
        clips, labels, subjects, takes = [], [], [], []
        for person in map(synthetic.Person, range(11, 15)):
            person.noise = 0.0005
            for take in range(4):
                performed = [held_pose(signal, person, take) for signal in HELD]
                performed += [synthetic.perform(signal, person, take) for signal in MOVING]
                clips += [filmed(recording, clutter, rng) for recording in performed]
                labels += [f"held {signal}" for signal in HELD] + list(MOVING)
                subjects += [person.name] * len(performed)
                takes += [take] * len(performed)
        data, early = Dataset(clips, labels, {"subject": subjects}), np.array(takes) < 2
        for name, recipe in RECIPES.items():
            models = fitted(recipe, data, [(mine & early, mine & ~early) for mine in people(data)])
            for held in (True, False):
                results[name].append(rate([(m, t[np.char.startswith(t.labels, "held") == held]) for m, t in models]))
    columns = ["held, on black", "moving, on black", "held, in a room", "moving, in a room"]
    show_shares("Still and moving synthetic gestures", columns, results.items())


def joined(clips, labels):
    """Clips end to end in a shuffled order, with their first and last frames held for 0.8 s."""
    parts, events, rest = [], [], round(0.8 * clips[0].rate)
    for number in np.random.default_rng(0).permutation(len(clips)):
        frames, first = shrunk(clips[number]), sum(map(len, parts)) + rest
        parts.append(np.pad(frames, [(rest, rest), (0, 0), (0, 0)], "edge"))
        events.append(Event(str(labels[number]), first / clips[0].rate, (first + len(frames)) / clips[0].rate))
    return Video.from_array(np.concatenate(parts), rate=clips[0].rate), events


def spotting(arguments):
    """F1 in recordings of new people, after training on trimmed clips alone."""
    rng, cases = np.random.default_rng(0), {}
    for name, clutter in (("synthetic, on black", False), ("synthetic, in a room", True)):
        taught = synthetic.make_dataset(4, 2, seed=1)
        videos = [filmed(clip, clutter, rng) for clip in taught]
        rows = zip(videos, taught.subjects, strict=True)
        clips = [video.cut(0, np.inf, Excerpt(video, 0, video.duration, (), person)) for video, person in rows]
        routines = [synthetic.make_routine(person=synthetic.Person(seed)) for seed in range(21, 25)]
        cases[name] = [(Dataset(clips, taught.labels), [(filmed(r, clutter, rng), events) for r, events in routines])]
    for name in ("utd-depth, new people", "office-video"):
        data, folds = protocols(arguments.data)[name]
        cases[f"{name}, joined"] = [
            (data[train], [joined(data[test][mine], data[test][mine].labels) for mine in people(data[test])])
            for train, test in folds
        ]
    rows = ((name, [f1(recipe, folds) for folds in cases.values()]) for name, recipe in RECIPES.items())
    show_shares("Spotting, F1", cases, rows)


def f1(recipe, folds):
    hits = total = 0
    for taught, recordings in folds:
        model = gesteme.Recognizer(recipe).fit(taught)
        for video, truth in recordings:
            found = model.spot(video)
            hits, total = hits + len(match_events(truth, found)), total + len(truth) + len(found)
    return 2 * hits / total


def tracking(arguments):
    office = protocols(arguments.data)["office-video"]
    pairs = [(name, "body") for name in ("auto", "laban", "gestemes", "angles")] + [("auto", "hands")]
    rows = ((f"{recipe}, {tracker}", [rate(fitted(recipe, *office, track=tracker))]) for recipe, tracker in pairs)
    show_shares("From landmarks", ["office-video"], rows)


if __name__ == "__main__":
    run_parts(__doc__, accuracy, faces, invariance, poses, spotting, tracking, rivals)
