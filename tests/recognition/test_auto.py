import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from gesteme import Dataset, GestemeError, Recognizer, Recording, synthetic
from gesteme.recipes.skeleton import opposite_points

RNG = np.random.default_rng(0)


def changed(clip, values=None, times=None, names=None):
    return Recording(
        clip.values if values is None else values, clip.times if times is None else times, names or clip.names
    )


def without(clip, frames, points):
    values = clip.values.copy()
    values[frames, points] = np.nan
    return changed(clip, values)


def mirrored(clip):
    return changed(clip, clip.values[:, opposite_points(clip.names)] * [-1, 1, 1])


@pytest.mark.parametrize(
    "change",
    [
        lambda clip: changed(clip, 1000 * clip.values + [900, 0, -40]),
        lambda clip: changed(clip, clip.values[:, ::-1], names=clip.names[::-1]),
        lambda clip: changed(clip, clip.values @ Rotation.from_euler("y", 45, degrees=True).as_matrix()),
        lambda clip: changed(
            clip, clip.values[..., [0, 2, 1]] * [1, -1, 1], names=[name.upper() for name in clip.names]
        ),
        lambda clip: clip.values.reshape(len(clip), -1),
    ],
    ids=["millimetres elsewhere", "reordered", "turned", "another tracker with z up", "a flat array"],
)
def test_changes_that_cost_nothing(from_trimmed, strangers, change):
    assert_allclose(from_trimmed.scores(map(change, strangers)), from_trimmed.scores(strangers), atol=1e-2)


@pytest.mark.parametrize(
    "change",
    [
        lambda clip: changed(clip, times=clip.times * 1.5),
        lambda clip: changed(clip, times=clip.times / 1.5),
        lambda clip: changed(clip, clip.values[::3], clip.times[::3]),
        lambda clip: without(clip, RNG.random(len(clip)) < 0.1, slice(None)),
        lambda clip: without(clip, slice(30, 40), [10, 11]),
        lambda clip: without(clip, slice(None), slice(12, 20)),
        lambda clip: Recording(np.pad(clip.values, [(30, 30), (0, 0), (0, 0)], "edge"), names=clip.names),
    ],
    ids=["slower", "faster", "10 Hz", "lost frames", "lost wrist", "no legs", "stillness around"],
)
def test_changes_that_keep_the_label(from_trimmed, strangers, change):
    assert_array_equal(from_trimmed.predict(map(change, strangers)), strangers.labels)


@pytest.mark.parametrize(
    "view",
    [
        lambda clip: changed(clip, clip.values[..., :2] * [200, -200]),
        lambda clip: clip.values,
        lambda clip: clip.values[:, [7, 11]],
        lambda clip: np.diff(clip.values[:, [7, 11]], axis=0).reshape(-1, 6),
    ],
    ids=["pixels", "unnamed points", "two points", "channels"],
)
def test_other_kinds_of_input_are_learned(trimmed, strangers, view):
    model = Recognizer().fit([view(clip) for clip in trimmed], trimmed.labels)
    assert model.score([view(clip) for clip in strangers], strangers.labels) >= 0.9


@pytest.mark.parametrize("points", [1, 21])
def test_a_hand_moving_left_differs_from_one_moving_right(points):
    from gesteme.motion.roles import HAND_ROLES

    shape = RNG.normal(size=(points, 3))

    def swipe(way):
        path = np.linspace(0, way * RNG.uniform(3, 6), 25)[:, None, None] * [1, 0, 0] + RNG.normal(size=3)
        return Recording(shape + path + RNG.normal(0, 0.02, (25, points, 3)), names=HAND_ROLES[:points])

    ways = [-1, 1] * 4
    assert Recognizer().fit(map(swipe, ways), ways).predict(map(swipe, ways)).tolist() == ways


def test_one_example_of_each_class_is_enough():
    person = synthetic.Person(3)
    model = Recognizer().fit([synthetic.perform(signal, person) for signal in synthetic.SIGNALS], synthetic.SIGNALS)
    again = [synthetic.perform(signal, person, seed=1) for signal in synthetic.SIGNALS]
    assert [label for label, _ in model.recognize(again)] == list(synthetic.SIGNALS)
    assert "few" in [advice.kind for advice in model.advice_]


def test_either_side_counts_only_on_request(trimmed, strangers, from_trimmed):
    either = Recognizer(mirror=True).fit(trimmed)
    other_arm = [mirrored(clip) for clip in strangers[strangers.labels == "stop"]]
    assert {label for label, _ in from_trimmed.recognize(other_arm)} == {None}
    assert {label for label, _ in either.recognize(other_arm)} == {"stop"}
    assert_array_equal(either.predict(strangers), strangers.labels)
    routine, _ = synthetic.make_routine(["hoist", "stop", "hoist"], fidget=False)
    assert [event.label for event in either.spot(mirrored(routine))] == ["hoist", "stop", "hoist"]


def test_mirror_images_stay_two_classes(trimmed):
    hoists = list(trimmed[trimmed.labels == "hoist"])
    clips, labels = hoists + [mirrored(clip) for clip in hoists], ["one"] * len(hoists) + ["other"] * len(hoists)
    stranger = synthetic.perform("hoist")
    assert Recognizer(mirror=True).fit(clips, labels).predict([stranger, mirrored(stranger)]).tolist() == [
        "one",
        "other",
    ]


def test_channels_cannot_be_mirrored():
    with pytest.raises(GestemeError, match="needs a skeleton"):
        Recognizer(mirror=True).fit([RNG.normal(size=(9, 3))], ["a"])


def test_a_mislabelled_example_does_no_harm_and_is_pointed_out(trimmed, strangers, from_trimmed):
    labels = trimmed.labels.copy()
    labels[0] = "stop"
    model = Recognizer().fit(Dataset(trimmed, labels))
    assert_array_equal(model.predict(strangers), strangers.labels)
    assert [advice.message for advice in model.advice_ if advice.kind == "mislabelled"] == [
        "example 1 is labelled 'stop' but looks like 'hoist'"
    ]
    assert [advice.kind for advice in from_trimmed.advice_] == ["background"]


def test_classes_that_cannot_be_told_apart_are_pointed_out(trimmed):
    labels = ["twin" if label == "hoist" and row % 2 else label for row, label in enumerate(trimmed.labels)]
    (advice,) = (advice for advice in Recognizer().fit(trimmed, labels).advice_ if advice.kind == "confused")
    assert "'hoist' and 'twin'" in advice.message


@pytest.mark.parametrize("frames", [1, 2, 40])
@pytest.mark.parametrize("shape", [(1,), (3,), (4, 3)])
def test_degenerate_examples_still_give_a_model(frames, shape):
    clips = [np.zeros((frames, *shape)), RNG.normal(size=(frames, *shape))]
    model = Recognizer().fit(clips, ["flat", "noise"])
    assert np.isfinite(model.predict_proba(clips)).all()
    assert all(0 <= confidence <= 1 for _, confidence in model.recognize(clips))


@pytest.mark.parametrize("frames", [1, 20])
@pytest.mark.parametrize("shape", [(21, 2), (3,)])
def test_held_poses_are_recognised_and_spotted_through_more_jitter_than_was_taught(frames, shape):
    rng = np.random.default_rng(0)
    poses = rng.normal(size=(3, *shape))

    def held(number, count, jitter):
        return poses[number] + rng.normal(0, 0.05, shape) + rng.normal(0, jitter, (count, *shape))

    labels = [0, 1, 2] * 10
    model = Recognizer().fit([held(label, frames, 0.005) for label in labels], labels)
    assert [label for label, _ in model.recognize([held(label, 30, 0.03) for label in (0, 1, 2)])] == [0, 1, 2]
    shown = np.concatenate([held(label, 60, 0.02) for label in (2, 0, 1, 0)])
    assert [event.label for event in model.spot(shown)] == [2, 0, 1, 0]


def test_other_axes_under_the_same_names_are_turned_upright(from_trimmed, strangers):
    for turn in (lambda v: v[..., [0, 2, 1]] * [1, -1, 1], lambda v: v * [1, -1, -1]):
        turned = [changed(clip, turn(clip.values)) for clip in strangers]
        assert_allclose(from_trimmed.scores(turned), from_trimmed.scores(strangers), atol=1e-2)
        stream = from_trimmed.stream()
        pushed = [
            event for frame in zip(turned[0].values, turned[0].times, strict=True) for event in stream.push(*frame)[0]
        ]
        assert [event.label for event in pushed + stream.close()] == [strangers.labels[0]]


def test_lying_down_is_kept_where_it_was_taught(trimmed):
    standing = list(trimmed[trimmed.labels == "hoist"])
    lying = [changed(clip, clip.values[..., [0, 2, 1]] * [1, -1, 1]) for clip in standing[:4]]
    model = Recognizer().fit(standing + lying[:3], ["standing"] * len(standing) + ["lying"] * 3)
    assert model.predict([standing[3], lying[3]]).tolist() == ["standing", "lying"]


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_no_channel_is_dropped_for_a_clip_that_lacks_it(order):
    clips = [Recording(RNG.normal(size=(9, 1)), names=["a"]), Recording(RNG.normal(size=(9, 2)), names=["a", "b"])]
    with pytest.raises(GestemeError, match="lacks the channels b"):
        Recognizer().fit(clips[order], ["x", "y"])


def test_data_frames_are_read_by_their_columns_names(from_trimmed, strangers):
    def table(clip):
        names = [f"{point}_{axis}" for point in clip.names for axis in "xyz"]
        columns = {"time": clip.times, **dict(zip(names, clip.values.reshape(len(clip), -1).T, strict=True))}
        return pl.DataFrame(dict(reversed(columns.items())))

    assert_allclose(from_trimmed.scores(map(table, strangers)), from_trimmed.scores(strangers), atol=1e-2)


def test_a_dead_sensor_gives_a_model():
    assert Recognizer().fit([np.ones((30, 3))] * 2, ["a", "b"]).spot(np.zeros((90, 3))) == []


def test_small_movements_on_large_offsets_are_not_taken_for_held_poses():
    def tap(way):
        return RNG.normal(0, 10, 2) + way * np.sin(np.linspace(0, np.pi, 30))[:, None] + RNG.normal(0, 0.02, (30, 2))

    ways = [-1, 1] * 8
    assert Recognizer().fit(map(tap, ways), ways).predict(map(tap, ways)).tolist() == ways


def test_hundreds_of_noisy_channels_are_learned(trimmed, strangers):
    random = np.random.default_rng(0)
    mixing = random.normal(size=(trimmed[0].values[0].size, 500))

    def spread(clip):
        channels = (clip.values - clip.values[0]).reshape(len(clip), -1) @ mixing
        return channels + 0.3 * random.normal(size=channels.shape)

    model = Recognizer().fit([*map(spread, trimmed)], trimmed.labels)
    assert model.score([*map(spread, strangers)], strangers.labels) >= 0.9
