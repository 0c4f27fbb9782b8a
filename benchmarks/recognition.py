"""The default recipe on trimmed clips: accuracy, robustness, one example a class, rejection and speed."""

import numpy as np
from common import halves, load, minirocket, minirocket_series, percent, run_parts, seconds, show
from scipy.spatial.transform import Rotation
from sklearn.metrics import roc_auc_score

import gesteme
from gesteme import Recognizer, Recording
from gesteme.evaluation.folds import make_folds

PROTOCOLS = {"utkinect": "subject"} | dict.fromkeys(
    ("msr-action3d", "utd-skeleton", "utd-inertial", "ui-prmd", "msrc12"), "split"
)


def peer(arguments, data, folds):
    return minirocket(arguments.minirocket, minirocket_series(data), data.labels, folds)


def accuracy(arguments):
    rows = []
    for name, cv in PROTOCOLS.items():
        data = load(arguments.data / name)
        theirs = peer(arguments, data, make_folds(data, cv).folds)["accuracy"] if arguments.minirocket else np.nan
        rows.append([gesteme.evaluate(Recognizer(), data, cv).accuracy, theirs])
    rows.append(1 - np.mean(rows, axis=0))
    names = [*PROTOCOLS, "mean error"]
    show("Accuracy, %", ["", "auto", "MiniRocket"], [[n, *map(percent, r)] for n, r in zip(names, rows, strict=True)])


def robustness(arguments):
    train, test = halves(load(arguments.data / "utd-skeleton"))
    model, rng, names = Recognizer().fit(train), np.random.default_rng(0), test[0].names

    def moved(change):
        return lambda clip: Recording(change(clip.values), clip.times, names)

    def sampled(times_of):
        def resampled(clip):
            times = times_of(clip.times[-1])
            columns = [np.interp(times, clip.times, column) for column in clip.values.reshape(len(clip), -1).T]
            return Recording(np.transpose(columns).reshape(len(times), -1, 3), times, names)

        return resampled

    def losing(frames_of, *joints):
        def lose(values):
            values = values.copy()
            values[np.ix_(frames_of(len(values)), [names.index(joint) for joint in joints or names])] = np.nan
            return values

        return moved(lose)

    def waiting(values):
        padded = np.pad(values, [(30, 30), (0, 0), (0, 0)], "edge")
        padded[np.r_[:30, -30:0]] += rng.normal(0, 0.002, (60, len(names), 3))
        return Recording(padded, names=names)

    changes = {
        "none": lambda clip: clip,
        "millimetres": moved(lambda values: 1000 * values),
        "columns reordered": lambda clip: Recording(clip.values[:, ::-1], clip.times, names[::-1]),
        "standing elsewhere": moved(lambda values: values + np.array([1.5, 0.2, -1])),
        "camera turned 45 degrees": moved(lambda v: v @ Rotation.from_euler("y", 45, degrees=True).as_matrix()),
        "30% smaller": moved(lambda values: 0.7 * values),
        "1.5x faster": sampled_faster(sampled, 1.5),
        "1.5x slower": sampled_faster(sampled, 1 / 1.5),
        "10 Hz": sampled(lambda end: np.arange(0, end, 0.1)),
        "60 Hz": sampled(lambda end: np.arange(0, end, 1 / 60)),
        "jittered sampling": sampled(lambda end: np.sort(rng.uniform(0, end, int(30 * end)))),
        "10% of frames lost": losing(lambda count: np.flatnonzero(rng.random(count) < 0.1)),
        "a wrist lost for 1/3 s": losing(lambda n: np.arange(10) + rng.integers(n - 10), "right_wrist", "right_hand"),
        "both feet never seen": losing(np.arange, "left_foot", "right_foot"),
        "feet and ankles never seen": losing(np.arange, "left_foot", "right_foot", "left_ankle", "right_ankle"),
        "a second of stillness around": lambda clip: waiting(clip.values),
    }
    rows = ([name, percent(model.score(list(map(change, test)), test.labels))] for name, change in changes.items())
    show("utd-skeleton with changed test clips", ["Change", "Accuracy, %"], rows)


def sampled_faster(sampled, factor):
    resample = sampled(lambda end: np.arange(0, end, factor / 30))
    return lambda clip: Recording(resample(clip).values, names=clip.names)


def one_example(arguments):
    rows = []
    for name in ("utd-skeleton", "utd-inertial"):
        data = load(arguments.data / name)
        first = np.char.endswith(data.columns["file"].astype(str), "_t1.csv")
        folds = [(mine & first, mine & ~first) for mine in (data.subjects == who for who in np.unique(data.subjects))]
        right = [Recognizer().fit(data[train]).predict(data[test]) == data.labels[test] for train, test in folds]
        theirs = peer(arguments, data, folds)["accuracy"] if arguments.minirocket else np.nan
        rows.append([name, percent(np.concatenate(right).mean()), percent(theirs)])
    show("One example a class, same person, %", ["", "auto", "MiniRocket"], rows)


def rejection(arguments):
    train, test = halves(load(arguments.data / "utd-skeleton"))
    classes, figures = list(dict.fromkeys(train.labels)), []
    for rotation in range(3):
        model = Recognizer().fit(train[~np.isin(train.labels, classes[rotation::3])])
        labels, confidences = zip(*model.recognize(test), strict=True)
        taught, accepted = np.isin(test.labels, model.classes_), np.array([label is not None for label in labels])
        figures.append([roc_auc_score(taught, confidences), accepted[taught].mean(), 1 - accepted[~taught].mean()])
    header = ["AUROC", "taught accepted", "untaught refused"]
    show("Untaught gestures in utd-skeleton, %", header, [map(percent, np.mean(figures, axis=0))])

    def row(name):
        train, test = halves(load(arguments.data / name))
        model = Recognizer().fit(train)
        labels, confidences = map(np.array, zip(*model.recognize(test, force=True), strict=True))
        error = np.abs(np.bincount(np.minimum(10 * confidences, 9).astype(int), confidences - (labels == test.labels)))
        rng = np.random.default_rng(0)
        spoilers = [
            lambda values: values,
            lambda values: values[: max(1, len(values) // 2)],
            lambda values: values[[0] * len(values)],
            lambda values: values[len(values) // 2][None],
            lambda values: rng.normal(np.nanmean(values), np.nanstd(values), values.shape),
        ]
        accepted = []
        for spoil in spoilers:
            clips = [Recording(part := spoil(clip.values), clip.times[: len(part)], clip.names) for clip in test]
            accepted.append(np.mean([label is not None for label, _ in model.recognize(clips)]))
        return [name, f"{error.sum() / len(test):.3f}", *map(percent, accepted)]

    header = ["", "calibration error", "whole gesture", "first half", "first pose held", "one frame", "noise"]
    show("Calibration on new people, and % given a label", header, map(row, PROTOCOLS))


def speed(arguments):
    from hmmlearn.hmm import GaussianHMM

    data = load(arguments.data / "utd-skeleton")
    train, test = halves(data)

    def hmmlearn_models():
        for label in set(train.labels):
            poses = [(c.values - c.values[:, :1]).reshape(len(c), -1) for c in train[train.labels == label]]
            GaussianHMM(8, n_iter=10, tol=-np.inf, random_state=0).fit(np.concatenate(poses), list(map(len, poses)))

    model = Recognizer().fit(train).model_
    rows = [
        ["hmmlearn, a model per class, s", seconds(hmmlearn_models, 2)],
        ["fit, s", seconds(lambda: Recognizer().fit(train))],
        ["fit with rejection and spotting, s", seconds(lambda: Recognizer().fit(train).model_, 2)],
        ["recognize one clip, ms", 1000 * seconds(lambda: [model.recognize([clip]) for clip in test]) / len(test)],
    ]
    if arguments.minirocket:
        theirs = peer(arguments, data, make_folds(data, "split").folds)["one_clip"]
        rows.append(["MiniRocket one clip, ms", 1000 * theirs])
    show("Speed on utd-skeleton", ["", "time"], [[name, f"{value:.2f}"] for name, value in rows])


def scaling(arguments):
    data, rng = load(arguments.data / "msrc12"), np.random.default_rng(0)

    def row(share):
        rows = rng.permutation(int(share * len(data))) % len(data)
        clips = [
            Recording(data[r].values + rng.normal(0, 0.005, data[r].values.shape), data[r].times, data[r].names)
            for r in rows
        ]
        took = seconds(lambda: Recognizer().fit(clips, data.labels[rows]).model_, 1)
        return [len(clips), f"{took:.1f}", f"{1000 * took / len(clips):.2f}"]

    show("Training on noisy copies of msrc12", ["clips", "s", "ms a clip"], map(row, (1, 3, 10)))


if __name__ == "__main__":
    run_parts(__doc__, accuracy, robustness, one_example, rejection, speed, scaling)
