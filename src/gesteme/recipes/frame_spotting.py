"""A spotter for a classifier whose states are the classes: a run of frames with one label is an event."""

import numpy as np

from gesteme.arrays import Floats
from gesteme.features import Pipeline
from gesteme.features.network import EmissionScores
from gesteme.hmm import Gaussian, Graph
from gesteme.model.class_states import ClassStates
from gesteme.model.spotter import Spotter
from gesteme.recipes.class_states import state_gaussians
from gesteme.recipes.repertoire import Repertoire

_STAY = 0.99
_RIDGE = 0.03
_DELAY_SECONDS = 0.4


def frame_label_spotter(classifier: ClassStates, background: Floats, repertoire: Repertoire) -> Spotter:
    """`background` frames give the background state, if the classifier learned none."""
    emission, count = classifier.hmm.emission, classifier.classes
    assert isinstance(emission, Gaussian)
    if emission.states == count:
        rest = state_gaussians(background, np.zeros(len(background), int), 1, _RIDGE)
        emission = Gaussian(
            np.concatenate([emission.means, rest.means]), np.concatenate([emission.covariances, rest.covariances])
        )
    # Not the learned transitions, which would hold the order in which the examples happened to be recorded.
    sources, targets = np.divmod(np.arange((count + 1) ** 2), count + 1)
    weights = np.log(np.where(sources == targets, _STAY, (1 - _STAY) / count))
    graph = Graph(np.where(np.arange(count + 1), weights[1], 0.0), sources, targets, weights)
    owners = np.arange(-1, count)
    scoring = Pipeline((EmissionScores(emission, classifier.weight),))
    # With no states in between, nothing is known of progress, and repetitions run together.
    open_ended = np.ones(count, bool)
    return Spotter(
        scoring,
        graph,
        owners % (count + 1),
        owners,
        np.zeros(count + 1),
        repertoire.durations,
        open_ended,
        round(_DELAY_SECONDS * repertoire.rate),
    )
