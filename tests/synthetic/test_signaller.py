import numpy as np
import pytest

from gesteme import GestemeError, synthetic
from gesteme.motion.roles import BODY_ROLES
from gesteme.synthetic import SIGNALS, Person, make_routine, perform


def exact(seed):
    person = Person(seed)
    person.noise, person.facing = 0.0, 0.0
    return person


def joint(recording, role):
    return recording.values[:, BODY_ROLES.index(role)]


def middle(recording):
    return recording.cut(0.3 * recording.duration, 0.7 * recording.duration)


def test_bones_keep_their_length_and_a_foot_stays_on_the_floor():
    routine, _ = make_routine(SIGNALS * 3, exact(1))
    parents, children = np.transpose(routine.layout.bones)
    lengths = np.linalg.norm(routine.values[:, parents] - routine.values[:, children], axis=-1)
    assert lengths.shape[1] == 19
    assert np.ptp(lengths, axis=0).max() < 1e-12
    assert np.ptp(np.minimum(joint(routine, "left_ankle")[:, 1], joint(routine, "right_ankle")[:, 1])) < 1e-12


def test_no_joint_jumps():
    routine, _ = make_routine(SIGNALS * 3, exact(2))
    assert np.linalg.norm(np.diff(routine.values, axis=0), axis=-1).max() < 0.35


def test_the_body_is_upright_right_handed_and_faces_the_sensor():
    still = synthetic.stand_still(2, exact(3))
    assert len(still) == 60
    assert still.kind == "body"
    assert (joint(still, "head") - joint(still, "left_foot"))[:, 1].mean() == pytest.approx(
        0.92 * Person(3).height, 0.03
    )
    assert (joint(still, "right_shoulder") - joint(still, "left_shoulder"))[:, 0].min() > 0.25
    assert (joint(still, "left_foot") - joint(still, "left_ankle"))[:, 2].max() < 0


@pytest.mark.parametrize("seed", range(4))
def test_only_the_two_stops_are_still_and_they_raise_one_hand_or_both(seed):
    held = {signal: middle(perform(signal, exact(seed))) for signal in SIGNALS}
    travel = {signal: np.linalg.norm(np.ptp(clip.values, axis=0), axis=-1).max() for signal, clip in held.items()}
    assert set(sorted(travel, key=travel.get)[:2]) == {"stop", "emergency_stop"}
    for signal, expected in (("stop", [False, True]), ("emergency_stop", [True, True])):
        clip = held[signal]
        above = [(joint(clip, hand) > joint(clip, "head"))[:, 1].all() for hand in ("left_hand", "right_hand")]
        assert above == expected


def test_a_take_is_fixed_by_its_person_and_seed():
    first, again, other_take, other_person = (
        perform("hoist", Person(person), seed).values[:30] for person, seed in ((1, 1), (1, 1), (1, 2), (2, 1))
    )
    assert np.array_equal(first, again)
    assert 0 < np.abs(first - other_take).mean() < np.abs(first - other_person).mean()


def test_a_routines_events_are_where_the_hands_go_up():
    routine, events = make_routine(["stop"] * 5, exact(1), fidget=False)
    raised = joint(routine, "right_hand")[:, 1] > joint(routine, "spine")[:, 1]
    inside = np.array([(event.start <= routine.times) & (routine.times < event.end) for event in events])
    assert not raised[~inside.any(axis=0)].any()
    assert all(raised[frames].mean() > 0.75 for frames in inside)


def test_a_routine_has_other_movement_between_its_signals():
    routine, events = make_routine(SIGNALS, exact(1))
    between = ~np.any([(event.start <= routine.times) & (routine.times < event.end) for event in events], axis=0)
    assert np.ptp(routine.values[between], axis=0).max() > 0.3


@pytest.mark.parametrize(("make", "rows"), [(synthetic.make_dataset, 1), (synthetic.make_continuous_dataset, 4)])
def test_clips_know_their_subject_and_their_place(make, rows):
    data = make(people=2, takes=2, signals=["hoist", "stop"])
    assert sorted(data.labels) == ["hoist"] * 4 + ["stop"] * 4
    assert data.subjects.tolist() == ["person01"] * 4 + ["person02"] * 4
    assert len({clip.values.tobytes() for clip in data}) == 8
    for clip, label, subject in zip(data, data.labels, data.subjects, strict=True):
        place = clip.excerpt
        assert (place.subject, len(place.rows)) == (subject, rows)
        assert (label, place.start, place.end, 1.0) in place.rows
        assert np.array_equal(clip.values, place.whole.values[round(place.start * 30) : round(place.end * 30)])
    assert not set(data.subjects) & set(make(people=2, takes=1, signals=["stop"], seed=1).subjects)


def test_an_unknown_signal_is_refused():
    with pytest.raises(GestemeError, match="no signal 'wave'; choose from hoist"):
        make_routine(["hoist", "wave"])
