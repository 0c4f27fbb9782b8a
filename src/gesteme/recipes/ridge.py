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
    regression = KernelRidge(summaries, wanted, penalty / weights, len(targets))
    scores = regression.held_out(np.arange(len(targets)))
    # An example that all the others put firmly in another class is most likely mislabelled.
    doubted = scores.max(axis=1) - scores[np.arange(len(targets)), targets] > _CONTRADICTED
    doubted &= (np.bincount(targets, ~doubted) >= 2)[targets]
    if doubted.any():
        regression = KernelRidge(summaries, wanted, penalty / np.where(doubted, _DOUBTED_WEIGHT, weights), len(targets))
    return regression.map


class KernelRidge:
    """Ridge regression for fewer rows than columns. Penalties are shares of the variance of the first `usual` rows."""

    def __init__(self, rows: Floats, wanted: Floats, penalties: Floats, usual: int) -> None:
        centre = rows.mean(axis=0)
        centred = rows - centre
        kernel = (centred @ centred.T).astype(float)
        scale = kernel.diagonal()[:usual].mean() or 1.0
        self._inverse = inv(kernel / scale + 1 + np.diag(penalties), check_finite=False)
        self._wanted, self._duals = wanted, self._inverse @ wanted
        matrix = centred.T @ (self._duals / scale).astype(np.float32)
        self.map = Affine(matrix, self._duals.sum(axis=0) - centre @ matrix)

    def held_out(self, groups: Integers) -> Floats:
        """Exactly what it would say of each row had it not seen that row's group."""
        errors: Floats = self._duals / self._inverse.diagonal()[:, None]
        names, sizes = np.unique(groups, return_counts=True)
        for group in names[sizes > 1]:
            members = np.flatnonzero(groups == group)
            errors[members] = np.linalg.solve(self._inverse[np.ix_(members, members)], self._duals[members])
        return self._wanted - errors
