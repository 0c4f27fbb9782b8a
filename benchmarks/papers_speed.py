"""Time the skeleton recipes against the same pipelines assembled from scikit-learn and hmmlearn.

Both sides start from loaded recordings, share gesteme's resampling, and have the same sizes and limits on iterations.
The assembled side has its features in plain numpy and scipy, and counts its best time with either one BLAS thread or
all of them.
"""

import logging
import warnings

import numpy as np
from common import halves, load, run_parts, seconds, show
from hmmlearn.hmm import GaussianHMM
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import pairwise_distances_argmin
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import gesteme
from gesteme.features import Pipeline
from gesteme.features.context import StackPoses
from gesteme.features.geometry import body_height
from gesteme.features.laban import LABAN_NEEDS
from gesteme.motion.roles import BODY_ROLES
from gesteme.recipes.angles import Angles
from gesteme.recipes.bodies import RATE
from gesteme.recipes.gestemes import MIXTURE_FLOOR, MIXTURE_ITERATIONS, Gestemes
from gesteme.recipes.key_poses import Clusters, merge_clusters
from gesteme.recipes.laban import Laban

PAPER_CORPUS_FRAMES = 88_000
HEADER = ["ours, theirs", "train", "predict", "accuracy"]


class Assembled:
    """A recipe's pipeline, with everything that is learned left to the libraries."""

    def __init__(self, recipe, step):
        self.recipe, self.step = recipe, step

    def fit(self, data):
        self.intake = self.recipe.intake(data, RATE)
        self.classes, targets = np.unique(data.labels, return_inverse=True)
        self.learn(self.measure(data), targets)
        return self

    def predict(self, data):
        return self.classes[[np.argmax(self.score(clip)) for clip in self.measure(data)]]

    def measure(self, data):
        return [self.step(self.intake.frames(clip)) for clip in data]


class AssembledClassModels(Assembled):
    def learn(self, clips, targets):
        self.projection = self.fit_projection(np.concatenate(clips))
        vectors = np.split(self.projection.transform(np.concatenate(clips)), np.cumsum([len(c) for c in clips])[:-1])
        floor = np.diag(self.recipe.floor * np.concatenate(vectors).var(axis=0))
        self.hmms = [
            self.fit_hmm([vectors[row] for row in np.flatnonzero(targets == target)], floor)
            for target in range(len(self.classes))
        ]

    def fit_hmm(self, sequences, floor):
        states, frames = self.recipe.states, np.concatenate(sequences)
        stretch = np.concatenate([np.arange(len(sequence)) * states // len(sequence) for sequence in sequences])
        # hmmlearn has no variance floor in training; a prior on the covariances does the same job.
        hmm = GaussianHMM(states, "full", covars_prior=floor * len(frames) / states, init_params="", params="tmc")
        hmm.set_params(n_iter=self.recipe.iterations, tol=1e-4 * len(frames))
        # Without these, an unused state becomes NaN.
        hmm.set_params(means_weight=1e-6, transmat_prior=1 + 1e-6, covars_weight=len(floor) + 1)
        forward = np.triu(np.ones((states, states)))
        hmm.startprob_, hmm.transmat_ = np.eye(states)[0], forward / forward.sum(axis=1, keepdims=True)
        hmm.means_ = np.array([frames[stretch == state].mean(axis=0) for state in range(states)])
        hmm.covars_ = np.array([np.cov(frames[stretch == state].T) + floor for state in range(states)])
        return hmm.fit(frames, [len(sequence) for sequence in sequences])

    def score(self, clip):
        vectors = self.projection.transform(clip)
        return [hmm.score(vectors) for hmm in self.hmms]


class AssembledAngles(AssembledClassModels):
    def fit_projection(self, frames):
        return StandardScaler().fit(frames)


class AssembledGestemes(AssembledClassModels):
    def fit_projection(self, frames):
        floor = MIXTURE_FLOOR * frames.var(axis=0).mean()
        mixture = GaussianMixture(self.recipe.gestemes, reg_covar=floor, max_iter=MIXTURE_ITERATIONS, random_state=0)
        lda = LinearDiscriminantAnalysis(solver="eigen", n_components=self.recipe.outputs)
        return lda.fit(frames, mixture.fit_predict(frames))


class AssembledLaban(Assembled):
    def learn(self, clips, targets):
        recipe, count, lengths = self.recipe, len(self.classes), [len(clip) for clip in clips]
        self.scaler = StandardScaler().fit(np.concatenate(clips))
        frames, states = self.scaler.transform(np.concatenate(clips)), np.repeat(targets, lengths)
        centres, sizes = [], []
        for rows in (np.flatnonzero(states == state) for state in range(count)):
            # scikit-learn has no k-medians; k-means is the nearest thing, and cheaper.
            means = KMeans(recipe.clusters, init="random", n_init=1, max_iter=20, random_state=0).fit(frames[rows])
            centres += list(rows[pairwise_distances_argmin(means.cluster_centers_, frames[rows])])
            sizes += list(np.bincount(means.labels_))
        self.poses = frames[merge_clusters(frames, Clusters(np.array(centres), np.array(sizes)), size=recipe.size)[0]]
        soft = self.assign(frames)
        ridge = recipe.ridge * soft.var(axis=0).mean() * np.eye(soft.shape[1])
        hmm = GaussianHMM(count, "full", n_iter=recipe.iterations, tol=1e-4 * len(soft), init_params="", params="t")
        hmm.startprob_ = np.full(count, 1 / count)
        hmm.transmat_ = np.where(np.eye(count), recipe.stay, (1 - recipe.stay) / (count - 1))
        hmm.means_ = np.array([soft[states == state].mean(axis=0) for state in range(count)])
        hmm.covars_ = np.array([np.cov(soft[states == state].T) + ridge for state in range(count)])
        self.hmm = hmm.fit(soft, lengths)

    def assign(self, frames):
        distances = cdist(frames, self.poses)
        return distances / distances.sum(axis=1, keepdims=True)

    def score(self, clip):
        return np.bincount(self.hmm.predict(self.assign(self.scaler.transform(clip))))


def numpy_laban(frames):
    frames = gaussian_filter1d(frames, Laban().smoothing * RATE, axis=0, mode="nearest", truncate=3)
    hip, neck, head, *limbs = map(BODY_ROLES.index, LABAN_NEEDS)
    shoulders, hands = limbs[:2], limbs[2:]
    centred = frames - frames[:, [hip]]
    body = centred.T.copy()
    for start, end, off, onto in ((*shoulders, 0, 2), (hip, neck, 0, 1), (*shoulders, 1, 2)):
        angle = np.arctan2(body[off, end] - body[off, start], body[onto, end] - body[onto, start])
        sine, cosine = np.sin(angle), np.cos(angle)
        body[off], body[onto] = cosine * body[off] - sine * body[onto], sine * body[off] + cosine * body[onto]
    velocity = np.gradient(frames[:, [hip, *hands]], 1 / RATE, axis=0)
    acceleration = np.gradient(velocity, 1 / RATE, axis=0)
    lengths = [
        body[0, head],
        np.linalg.norm(np.gradient(acceleration[:, 1:], 1 / RATE, axis=0), axis=2),
        velocity[..., 1],
        acceleration[..., 1],
        np.linalg.norm(centred[:, hands], axis=2).mean(axis=1),
        np.ptp(body, axis=1).T,
        np.linalg.norm(centred[:, hands] - centred[:, shoulders], axis=2),
    ]
    off_trunk = np.linalg.norm(np.cross(centred[:, hands], centred[:, [neck]]), axis=2)
    tilt = np.arccos(centred[:, head, 1] / np.linalg.norm(centred[:, head], axis=1))
    relative = np.column_stack(lengths) / body_height(frames, BODY_ROLES)[:, None]
    return np.column_stack([relative, tilt, off_trunk[:, 0] / off_trunk.sum(axis=1)])


def best_times(model, train, test):
    """The least seconds to train and to predict, and the accuracy."""
    fitting, predicting = seconds(lambda: model.fit(train)), seconds(lambda: model.predict(test))
    return fitting, predicting, np.mean(model.predict(test) == test.labels)


def race(folder, assembled):
    train, test = halves(load(folder))
    ours = gesteme.Recognizer(assembled.recipe)
    ours.fit(train[::7]).predict(test[:2])  # Loads the compiled loops.
    fit, predict, accuracy = best_times(ours, train, test)
    with threadpool_limits(1):
        single = best_times(assembled, train, test)
    theirs = np.minimum(single, best_times(assembled, train, test))
    return [
        folder.name,
        f"{fit:.3f} s, {theirs[0]:.2f} s: {theirs[0] / fit:.1f}x",
        f"{predict:.3f} s, {theirs[1]:.2f} s: {theirs[1] / predict:.1f}x",
        f"{accuracy:.1%}, {theirs[2]:.1%}",
    ]


def paper_sized_corpus(data):
    """Whole recordings of msrc12, taken at random until their gestures come to the paper's number of frames."""
    files = data.columns["file"]
    shuffled = np.random.default_rng(0).permutation(np.unique(files))
    rows = np.concatenate([np.flatnonzero(files == file) for file in shuffled])
    frames = np.cumsum([data[row].duration * RATE for row in rows])
    return data[rows[: np.searchsorted(frames, PAPER_CORPUS_FRAMES) + 1]]


def laban(arguments):
    assembled = AssembledLaban(Laban(ranking="frames", background=False), numpy_laban)
    show("laban", HEADER, (race(arguments.data / name, assembled) for name in ("msrc12", "utkinect")))
    corpus = paper_sized_corpus(load(arguments.data / "msrc12"))
    took = seconds(lambda: gesteme.Recognizer("laban").fit(corpus))
    print(f"\nlaban trains on {PAPER_CORPUS_FRAMES} frames of gestures, and their background, in {took:.2f} s")


def gestemes(arguments):
    recipe = Gestemes()
    assembled = AssembledGestemes(recipe, Pipeline((recipe.pose(), StackPoses(recipe.stack))))
    show("gestemes", HEADER, [race(arguments.data / "utd-skeleton", assembled)])


def angles(arguments):
    show("angles", HEADER, [race(arguments.data / "ui-prmd", AssembledAngles(Angles(), Angles().measure()))])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    run_parts(__doc__, laban, gestemes, angles)
