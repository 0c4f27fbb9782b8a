"""Ridge regression from clips' summaries to their classes."""

import numpy as np
from scipy.linalg import inv
from sklearn.linear_model import Ridge

from gesteme.arrays import Floats, Integers
from gesteme.features import Affine

RIDGE = 0.1
"""The penalty, as a share of the summaries' whole variance."""
# Among more examples than this, checking each costs much and a wrong one does little.
_MOST_CHECKED = 2000
_CONTRADICTED = 0.5
_DOUBTED_WEIGHT = 0.01


def balancing_weights(targets: Integers) -> Floats:
    """Weights with a mean of one, under which a class with few examples is not drowned."""
    weights = np.bincount(targets)[targets] ** -0.5
    return np.asarray(weights / weights.mean())


def fit_class_ridge(summaries: Floats, targets: Integers, penalty: float = RIDGE) -> Affine:
    """Scores near 1 for a clip's class and 0 for others. It may overwrite `summaries`."""
    wanted, weights = np.eye(targets.max() + 1, dtype=np.float32)[targets], balancing_weights(targets)
    if len(targets) > _MOST_CHECKED:
        spread = float(summaries[:: len(summaries) // 1000].var(axis=0).sum()) or 1.0
        ridge = Ridge(penalty * spread, solver="cholesky", copy_X=False).fit(summaries, wanted, weights)
        return Affine(np.ascontiguousarray(np.atleast_2d(ridge.coef_).T), np.atleast_1d(ridge.intercept_))
    kernel = KernelRidge(summaries, len(summaries))
    regression, scores = kernel.fit(wanted, penalty / weights, np.arange(len(targets)))
    # An example that all the others put firmly in another class is most likely mislabelled.
    doubted = scores.max(axis=1) - scores[np.arange(len(targets)), targets] > _CONTRADICTED
    doubted &= (np.bincount(targets, ~doubted) >= 2)[targets]
    if not doubted.any():
        return regression
    return kernel.fit(wanted, penalty / np.where(doubted, _DOUBTED_WEIGHT, weights), np.arange(len(targets)))[0]


class KernelRidge:
    """Ridge regression for fewer rows than columns. Penalties are shares of the variance of the first `usual` rows."""

    def __init__(self, rows: Floats, usual: int) -> None:
        self._centre = rows.mean(axis=0)
        self._centred = rows - self._centre
        self._kernel = (self._centred @ self._centred.T).astype(float)
        self._scale = self._kernel.diagonal()[:usual].mean() or 1.0

    def fit(self, wanted: Floats, penalties: Floats, groups: Integers) -> tuple[Affine, Floats]:
        """One inverse gives the regression, and exactly what it would say of each row had it not seen its group."""
        inverse = inv(self._kernel / self._scale + 1 + np.diag(penalties), check_finite=False)
        duals = inverse @ wanted
        scores = wanted - duals / inverse.diagonal()[:, None]
        names, sizes = np.unique(groups, return_counts=True)
        for group in names[sizes > 1]:
            members = np.flatnonzero(groups == group)
            scores[members] = wanted[members] - np.linalg.solve(inverse[np.ix_(members, members)], duals[members])
        matrix = self._centred.T @ (duals / self._scale).astype(np.float32)
        return Affine(matrix, duals.sum(axis=0) - self._centre @ matrix), scores
