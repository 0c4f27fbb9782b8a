"""Time one peer library on one workload, and print JSON. `engine.py` runs this with the peers' own interpreter."""

import json
import logging
import sys

import numpy as np
from engine_workloads import WORKLOADS, Problem, make, measure


def hmmlearn(problem: Problem, implementation: str) -> dict:
    from hmmlearn import hmm

    logging.disable(logging.WARNING)
    frames, lengths = np.concatenate(problem.sequences), [len(sequence) for sequence in problem.sequences]

    def build():
        options = {"n_iter": 1, "init_params": "", "implementation": implementation}
        options["covariance_type"] = "full" if problem.full else "diag"
        if problem.weights is None:
            model = hmm.GaussianHMM(len(problem.start), **options)
        else:
            model = hmm.GMMHMM(*problem.weights.shape, **options)
            model.weights_ = problem.weights.copy()
            # Its own start runs k-means even when told to initialise nothing, which is no part of an iteration.
            model._init = lambda *_: (model._init_covar_priors(), model._fix_priors_shape())
        model.n_features = frames.shape[1]
        model.startprob_, model.transmat_ = problem.start.copy(), problem.transitions.copy()
        model.means_, model.covars_ = problem.means.copy(), problem.covariances.copy()
        return model

    model = build()
    return measure(
        lambda: build().fit(frames, lengths),
        lambda: model.score(frames, lengths),
        lambda: model.decode(frames, lengths),
    )


def pomegranate(problem: Problem) -> dict:
    import torch
    from pomegranate.distributions import Normal
    from pomegranate.gmm import GeneralMixtureModel
    from pomegranate.hmm import DenseHMM

    def tensor(values):
        return torch.tensor(np.asarray(values), dtype=torch.float32)

    def normal(mean, covariance):
        return Normal(tensor(mean), tensor(covariance), covariance_type="full" if problem.full else "diag")

    def build():
        if problem.weights is None:
            states = list(map(normal, problem.means, problem.covariances))
        else:
            states = [
                GeneralMixtureModel(list(map(normal, means, covariances)), priors=tensor(weights))
                for weights, means, covariances in zip(problem.weights, problem.means, problem.covariances, strict=True)
            ]
        ends = tensor(np.full(len(states), 1 / len(states)))
        edges, starts = tensor(problem.transitions), tensor(problem.start)
        return DenseHMM(states, edges, starts, ends, check_data=False)

    def em():
        model = build()
        # It holds a states-by-states matrix for every frame, so large models go through in parts.
        for part in batch.split(max(2**27 // (batch.shape[1] * len(problem.start) ** 2), 1)):
            model.summarize(part)
        model.from_summaries()

    batch, model = tensor(problem.sequences), build()
    result = measure(em, lambda: model.log_probability(batch), lambda: model.viterbi(batch))
    result["log_likelihood"] += len(batch) * np.log(len(problem.start))  # It always has end probabilities.
    return result


def dynamax(problem: Problem) -> dict:
    import jax
    import jax.numpy as jnp
    from dynamax import hidden_markov_model as hmm

    batch = jnp.asarray(np.stack(problem.sequences))
    states, size = len(problem.start), batch.shape[2]
    means, covariances = jnp.asarray(problem.means), jnp.asarray(problem.covariances)
    given = {"initial_probs": jnp.asarray(problem.start), "transition_matrix": jnp.asarray(problem.transitions)}
    if problem.full:
        model, given["emission_covariances"] = hmm.GaussianHMM(states, size), covariances
    elif problem.weights is None:
        model, given["emission_scale_diags"] = hmm.DiagonalGaussianHMM(states, size), jnp.sqrt(covariances)
    else:
        model = hmm.DiagonalGaussianMixtureHMM(*problem.weights.shape, size)
        given |= {"emission_weights": jnp.asarray(problem.weights), "emission_scale_diags": jnp.sqrt(covariances)}
    parameters, properties = model.initialize(emission_means=means, **given)
    carried = model.initialize_m_step_state(parameters, properties)

    def iteration(parameters, batch):
        """The body of its `fit_em`, which would compile it again on every call."""
        statistics, _ = jax.vmap(lambda sequence: model.e_step(parameters, sequence))(batch)
        return model.m_step(parameters, properties, statistics, carried)[0]

    functions = iteration, jax.vmap(model.marginal_log_prob, (None, 0)), jax.vmap(model.most_likely_states, (None, 0))
    em, score, viterbi = (jax.jit(function).lower(parameters, batch).compile() for function in functions)
    return measure(
        lambda: jax.block_until_ready(em(parameters, batch)),
        lambda: score(parameters, batch).block_until_ready(),
        lambda: viterbi(parameters, batch).block_until_ready(),
    )


PEERS = {
    "hmmlearn-log": lambda problem: hmmlearn(problem, "log"),
    "hmmlearn-scaling": lambda problem: hmmlearn(problem, "scaling"),
    "pomegranate": pomegranate,
    "dynamax": dynamax,
}

if __name__ == "__main__":
    peer, workload = sys.argv[1:]
    print(json.dumps(PEERS[peer](make(WORKLOADS[workload]))))
