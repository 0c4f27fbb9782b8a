"""Hidden Markov models on any sparse graph, exact and fast. Nothing here knows about gestures."""

from gesteme.hmm.best_path import viterbi_step
from gesteme.hmm.clustering import kmeans
from gesteme.hmm.compiled import kernel
from gesteme.hmm.emissions.base import Emission
from gesteme.hmm.emissions.categorical import Categorical
from gesteme.hmm.emissions.gaussian import Gaussian
from gesteme.hmm.emissions.mixture import GaussianMixture
from gesteme.hmm.emissions.streams import Streams
from gesteme.hmm.expectation_maximisation import Fit, baum_welch, viterbi_training
from gesteme.hmm.graph import Graph
from gesteme.hmm.model import HMM, Alignment, Belief, Sample
from gesteme.hmm.survey import data_variance
from gesteme.hmm.tables import final_scores, forward, log_backward, log_forward, posteriors, viterbi
from gesteme.hmm.threads import map_blocks, set_threads, single_threaded_blas, stream_blocks, thread_count
from gesteme.hmm.training import train
from gesteme.hmm.transitions import SparseTransitions, topology

__all__ = [
    "HMM",
    "Alignment",
    "Belief",
    "Categorical",
    "Emission",
    "Fit",
    "Gaussian",
    "GaussianMixture",
    "Graph",
    "Sample",
    "SparseTransitions",
    "Streams",
    "baum_welch",
    "data_variance",
    "final_scores",
    "forward",
    "kernel",
    "kmeans",
    "log_backward",
    "log_forward",
    "map_blocks",
    "posteriors",
    "set_threads",
    "single_threaded_blas",
    "stream_blocks",
    "thread_count",
    "topology",
    "train",
    "viterbi",
    "viterbi_step",
    "viterbi_training",
]
