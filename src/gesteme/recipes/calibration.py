"""What the gate's scores are worth, going by examples that it had not seen."""

from dataclasses import replace

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features import Affine
from gesteme.model.gate import Gate

_REFUSED_SHARE = 0.1
_LOWEST, HIGHEST_FOR_ANYONE = 0.45, 0.85
_WELL_BELOW = 0.78
_LOGISTIC = 7.0, -3.0


def calibrated_gate(ridge: Affine, shortest: Floats, scores: Floats, targets: Integers, strangers: bool) -> Gate:
    """From held-out `scores` of examples of these `targets`. Where there are few, usual values stand in.

    Unless the examples were held out as `strangers`, new people will score lower, and the threshold leaves room for it.
    """
    own = scores[np.arange(len(targets)), targets]
    overall = float(np.median([*own, 0.5]))
    usual = np.array([np.median([*own[targets == target], overall, overall]) for target in range(len(shortest))])
    gate = Gate(None, ridge, usual, shortest, _LOWEST, *_LOGISTIC)
    if len(targets) < 4:
        return gate
    labels = scores.argmax(axis=1)
    evidence = gate.evidence(scores, labels, shortest[labels])
    slope, intercept = _logistic(evidence, labels == targets)
    # Where even the poorest examples score well, there is no need to refuse a tenth of them.
    highest = max(HIGHEST_FOR_ANYONE, _WELL_BELOW * float(np.median(evidence)) * strangers)
    threshold = float(np.clip(np.quantile(evidence, _REFUSED_SHARE), _LOWEST, highest))
    return replace(gate, threshold=threshold, slope=slope, intercept=intercept)


def _logistic(evidence: Floats, right: Flags) -> tuple[float, float]:
    """Platt scaling, drawn towards the usual curve: data with no mistakes cannot show where mistakes begin."""
    inputs = np.stack([evidence, np.ones_like(evidence)], axis=1)
    pull = np.diag([0.3, 1.0])
    line = np.array(_LOGISTIC)
    for _ in range(30):
        chances = 0.5 + 0.5 * np.tanh(inputs @ line / 2)
        curvature = (inputs.T * (chances * (1 - chances))) @ inputs + pull
        line += 0.5 * np.linalg.solve(curvature, inputs.T @ (right - chances) - pull @ (line - _LOGISTIC))
    return max(float(line[0]), 1.0), float(line[1])
