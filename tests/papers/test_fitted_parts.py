import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score

from gesteme.features import Pipeline
from gesteme.hmm import HMM, Gaussian
from gesteme.model.class_models import ClassModels
from gesteme.model.class_states import ClassStates
from gesteme.recipes.class_states import Stretch, supervised_start
from gesteme.recipes.gestemes import gesteme_labels
from gesteme.recipes.key_poses import Clusters, k_medians, key_poses, merge_clusters, validity
from gesteme.recipes.projections import linear_discriminants, principal_components


def column(*values):
    return np.array(values, float)[:, None]


def blobs(count=3, size=80, dimensions=5):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(count), size)
    noise = random.normal(size=(count * size, dimensions)) @ random.normal(size=(dimensions, dimensions))
    return 20 * random.normal(size=(count, dimensions))[groups] + noise, groups


def test_validity_by_hand():
    assert validity(np.array([0.0, 4, 0, 9]), column(0, 10)) == pytest.approx((4 + 9) / 4 / 100)


def test_a_centre_is_the_frame_at_the_median_not_the_mean():
    found = k_medians(column(0, 1, 2, 30, 100), 1, np.random.default_rng(0))
    assert (found.centres.tolist(), found.sizes.tolist()) == ([2], [5])


@pytest.mark.parametrize("seed", range(5))
def test_k_medians_finds_two_groups_from_any_start(seed):
    found = k_medians(column(0, 1, 2, 50, 51, 52, 53, 54), 2, np.random.default_rng(seed))
    assert sorted(zip(found.centres, found.sizes, strict=True)) == [(1, 3), (5, 5)]


def test_identical_frames_make_one_cluster():
    assert k_medians(np.ones((30, 2)), 10, np.random.default_rng(0)).sizes.tolist() == [30]


@pytest.mark.parametrize(
    ("rule", "centres", "sizes"),
    [
        ({"threshold": 1}, [0, 1, 2, 3], [1, 5, 4, 3]),
        ({"threshold": 1.5}, [1, 2, 3], [6, 4, 3]),
        ({"size": 2}, [1, 2], [6, 7]),
        ({"size": 1}, [2], [13]),
        ({"size": 9}, [0, 1, 2, 3], [1, 5, 4, 3]),
    ],
)
def test_merging_keeps_the_larger_clusters_frame(rule, centres, sizes):
    merged = merge_clusters(column(0, 1, 10, 12), Clusters(np.arange(4), np.array([1, 5, 4, 3])), **rule)
    assert (merged.centres.tolist(), merged.sizes.tolist()) == (centres, sizes)


def test_each_class_is_clustered_apart():
    found = key_poses(column(0, 5, 1, 6, 2, 7), np.array([0, 1] * 3), per_class=1, size=2)
    assert found.centres.tolist() == [2, 3]


def test_principal_components_agree_with_scikit_learn_and_with_correlation():
    frames, _ = blobs()
    found, peer = principal_components(frames), PCA().fit(frames)
    projected = found.projection(3)(frames)
    assert_allclose(found.shares, peer.explained_variance_ratio_)
    assert_allclose(np.abs(projected), np.abs(peer.transform(frames)[:, :3]), atol=1e-8)
    assert_allclose(found.correlations[:, :3], np.corrcoef(frames.T, projected.T)[:5, 5:], atol=1e-9)


def test_discriminants_agree_with_scikit_learn_and_number_one_fewer_than_groups():
    frames, groups = blobs()
    found = linear_discriminants(frames, groups, 24)(frames)
    peer = LinearDiscriminantAnalysis().fit_transform(frames, groups)
    assert found.shape == (len(frames), 2)
    assert_allclose(np.abs(np.corrcoef(found.T, peer.T)[:2, 2:]), np.eye(2), atol=5e-3)


def test_gestemes_are_the_components_of_a_mixture():
    frames, groups = blobs()
    assert adjusted_rand_score(groups, gesteme_labels(frames, 3)) == 1


def test_supervised_start_counts_moves():
    stretch = Stretch(np.zeros((6, 1)), np.array([0, 0, 2, 0, 2, 1]))
    hmm = supervised_start(Gaussian(column(0, 1, 2), np.ones((3, 1))), [stretch], 0.9)
    assert_allclose(hmm.transitions, [[0.9, 0.025, 0.075], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]])


def class_states(by_frames):
    """Classes at 0, 10 and -20, and background at 100."""
    hmm = HMM(np.full(4, 0.25), np.full((4, 4), 0.25), Gaussian(column(0, 10, -20, 100), np.ones((4, 1))))
    return ClassStates(Pipeline(), hmm, 3, by_frames, 1.0, np.empty((0, 20, 3)), np.empty(0, int))


def test_the_two_rankings_differ_where_a_few_frames_are_very_sure():
    clip = column(4, 4, 4, 100, 100)
    assert np.argsort(-class_states(by_frames=True).scores([clip])[0]).tolist() == [0, 1, 2]
    assert np.argsort(-class_states(by_frames=False).scores([clip])[0]).tolist() == [1, 0, 2]


def test_frame_labels_put_background_and_absence_after_the_classes():
    assert class_states(by_frames=False).frame_labels(column(0, 10, 100, np.nan, -20)).tolist() == [0, 1, 3, 3, 2]


def test_a_clip_too_short_for_a_chain_is_slowed_down():
    chain = HMM([1, 0], [[0.5, 0.5], [0, 1]], Gaussian(column(0, 0), np.ones((2, 1))), end=[0, 1])
    assert ClassModels(Pipeline(), (chain,)).scores([column(0)]) == pytest.approx(np.log(0.5 / (2 * np.pi)) / 2)
