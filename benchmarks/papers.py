"""Each skeleton paper's table beside ours, on utkinect, msrc12, utd-skeleton and ui-prmd."""

from functools import partial
from itertools import groupby

import numpy as np
from common import load, percent, run_parts, show

import gesteme
from gesteme.cli.options import make_recognizer
from gesteme.evaluation.frames import evaluate_frames
from gesteme.evaluation.studies import Rate, angles_grid, subset_study

SHUFFLES = 5
LABAN_LITERAL = "ranking=frames update=all iterations=20 threshold=3.5 ridge=1e-3 relative=false background=false"


def runs(recipe, settings, data, cv, *, jobs, seeds=1, task=gesteme.evaluate):
    """One result for each seed, which shuffles the folds and starts the clustering."""
    models = [make_recognizer(recipe, [*settings.split(), f"seed={seed}"]) for seed in range(seeds)]
    return [task(model, data, cv, seed=seed, jobs=jobs) for seed, model in enumerate(models)]


def mean(shares):
    return percent(np.mean(list(shares)))


def cumulative(results):
    return " / ".join(mean(result.top(count) for result in results) for count in (1, 2, 3))


def named(settings):
    return f"`{settings}`" if settings else "defaults"


def laban(arguments):
    run = partial(runs, "laban", jobs=arguments.jobs)
    utkinect, msrc12 = load(arguments.data / "utkinect"), load(arguments.data / "msrc12")
    sets = [(utkinect, SHUFFLES), *((msrc12[msrc12.columns["kind"] == kind], 1) for kind in ("iconic", "metaphoric"))]
    rows = [["Paper, 5 folds", "86.5 / 97.5 / 99.5", "88.6 / 97.4 / 99.3", "75.2 / 92.5 / 96.6"]]
    for name, settings, cv in [
        ("Defaults, 5 folds", "", 5),
        ("`ranking=frames`, as in the paper", "ranking=frames", 5),
        ("Defaults, new people", "background=false", "subject"),  # Quicker, and the scores of clips are the same.
    ]:
        rows.append([name, *(cumulative(run(settings, data, cv, seeds=seeds)) for data, seeds in sets)])
    show("laban: cumulative RR(1) / RR(2) / RR(3)", ["%", "UTKinect", "MSRC-12 iconic", "MSRC-12 metaphoric"], rows)

    rows = [["Paper, on its own unpublished data", "", "", "67.3 / 89.5 / 95.2"]]
    for settings in ("", "weight=1", "weight=1 background=false"):
        results = run(settings, utkinect, 5, seeds=SHUFFLES, task=evaluate_frames)
        frames = mean(result.accuracy for result in results), mean(result.gesture_accuracy for result in results)
        rows.append([named(settings), *frames, cumulative(results)])
    show("laban: whole UTKinect takes", ["%", "All frames", "Frames of gestures", "Cumulative RR(1..3)"], rows)

    readings = ["threshold=3.5", "assignment=hard", "standardize=false", "relative=false", "aligned=true"]
    readings += ["smoothing=0", "ridge=1e-3", "ridge=1e-8", "update=all iterations=20 background=false", LABAN_LITERAL]
    rows = [[named(settings), cumulative(run(settings, utkinect, 5, seeds=SHUFFLES))] for settings in readings]
    show("laban: other readings", ["%", "UTKinect, 5 folds"], rows)


def gestemes(arguments):
    data, jobs = load(arguments.data / "utd-skeleton"), arguments.jobs
    eleven = data[np.array([file < "a12" for file in data.columns["file"]])]
    rows = [
        [named(settings)]
        + [
            mean(run.accuracy for run in runs("gestemes", settings, part, "split", jobs=jobs, seeds=seeds))
            for part in (data, eleven)
        ]
        for settings, seeds in [
            ("", SHUFFLES),
            ("features=poses", 1),
            ("features=pca", 1),
            ("features=velocity", 1),
            ("facing=false", SHUFFLES),
            ("floor=1e-6", 1),
        ]
    ]
    show("gestemes: UTD-MHAD skeletons, split", ["%", "27 actions", "First 11 actions"], rows)


def angles(arguments):
    data, jobs = load(arguments.data / "ui-prmd"), arguments.jobs
    lines = groupby(angles_grid(data, "subject", jobs=jobs), key=lambda cell: (cell.features, cell.pca or "all"))
    rows = [["Paper: angles", "all", "96 ± 17", "", "", "97 ± 14"]]
    rows += [[*key, *(cell.rate for cell in line)] for key, line in lines]
    show("angles: UI-PRMD, leave one subject out", ["%", "PCA", "1 state", "2", "3", "4"], rows)

    readings = ["mirror=true", "components=2", "mirror=true components=2"]
    readings += ["zscores=clip", "floor=1e-6", "features=distances relative=false"]
    rows = [[named(settings), Rate.of(*runs("angles", settings, data, "subject", jobs=jobs))] for settings in readings]
    show("angles: other readings", ["%", "4 states"], rows)

    rows = [
        [row.name, ", ".join(map(str, row.angles)), len(row.joints), row.rate]
        for row in subset_study(data, "subject", jobs=jobs)
    ]
    show("angles: subsets", ["Subset", "Angles", "Joints", "4 states"], rows)


if __name__ == "__main__":
    run_parts(__doc__, laban, gestemes, angles)
