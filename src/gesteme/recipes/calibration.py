"""What the gate's scores are worth, going by examples that it had not seen."""

from dataclasses import replace

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.model.gate import Gate

# Held-out classes are a little easier to refuse than new ones by new people, so this aims high.
_UNTAUGHT_REFUSED = 0.87
_TAUGHT_REFUSED = 0.07, 0.16
_LOWEST, HIGHEST_FOR_ANYONE = 0.45, 0.85
_WELL_BELOW = 0.78
# The model is right more often than the held-out gate was, having seen everyone and having a better classifier.
_SURER = 0.4
_LOGISTIC = 7.0, -3.0


def calibrated(gate: Gate, taught: Floats, targets: Integers, untaught: Floats, strangers: bool) -> Gate:
    """From the scores of examples of `targets` when their group, and when their class, was held out.

    Where there are few, usual values stand in. Unless the groups are `strangers`, new people will score lower than
    these, and the threshold leaves room for it.
    """
    own = taught[np.arange(len(targets)), targets]
    overall = float(np.median([*own, 0.5]))
    usual = np.array([np.median([*own[targets == target], overall, overall]) for target in range(len(gate.usual))])
    gate = replace(gate, usual=usual, threshold=_LOWEST, slope=_LOGISTIC[0], intercept=_LOGISTIC[1])
    if len(targets) < 4:
        return gate
    (labels, evidence), (_, misplaced) = gate.best(taught), gate.best(untaught)
    slope, intercept = _logistic(evidence, labels == targets)
    wanted = np.clip(np.quantile(misplaced, _UNTAUGHT_REFUSED), *np.quantile(evidence, _TAUGHT_REFUSED))
    # Where even the poorest examples score well, there is no need to refuse so many of them.
    highest = max(HIGHEST_FOR_ANYONE, _WELL_BELOW * float(np.median(evidence)) * strangers)
    return replace(gate, threshold=float(np.clip(wanted, _LOWEST, highest)), slope=slope, intercept=intercept + _SURER)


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
