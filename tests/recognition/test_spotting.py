import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import FEW_SIGNALS

from gesteme import Event, GestemeError, GestemeWarning, Recognizer, Recording, recipes, synthetic
from gesteme.evaluation.spotting import SpottingEvaluation, Timeline, match_events
from gesteme.features import Pipeline
from gesteme.hmm import viterbi
from gesteme.model.chains import chain, looped
from gesteme.model.spotter import Search, Spotter
from gesteme.motion import Excerpt
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.repertoire import Repertoire
from gesteme.recipes.sides import natural_mirror

ROUTINE, TRUTH = synthetic.make_routine([*FEW_SIGNALS, "hoist", "hoist", "stop"])
LABELS = [event.label for event in TRUTH]


@pytest.fixture(params=["from_trimmed", "from_continuous"])
def model(request):
    return request.getfixturevalue(request.param)


def labels_in(model, *parts):
    return [event.label for event in model.spot(Recording(np.concatenate(parts), names=ROUTINE.names))]


def streamed(model, values, times):
    stream = model.stream()
    updates = [stream.push(frame, time) for frame, time in zip(values, times, strict=True)]
    return [event for update in updates for event in update.events] + stream.close(), updates


def test_each_gesture_is_one_event(model):
    found = model.spot(ROUTINE)
    assert [event.label for event in found] == LABELS
    assert np.abs(np.array([event[1:3] for event in found]) - [event[1:3] for event in TRUTH]).max() < 0.8


def test_spot_and_predict_agree(model):
    found = model.spot(ROUTINE)
    assert model.predict([ROUTINE.cut(event.start, event.end) for event in found]).tolist() == LABELS


@pytest.mark.parametrize("signal", ["hoist", "slew_left"])
def test_repetitions_without_a_pause_are_counted(model, signal):
    assert labels_in(model, *(synthetic.perform(signal, seed=seed).values for seed in range(5))) == [signal] * 5


@pytest.mark.parametrize(("signal", "seconds"), [("stop", 15), ("stop", 90), ("hoist", 0.5), ("slew_left", 0.5)])
def test_a_hold_or_a_hesitation_does_not_split_a_gesture(model, signal, seconds):
    first, second = np.array_split(synthetic.perform(signal).values, 2)
    pause = first[-1] + np.random.default_rng(0).normal(0, 0.004, (int(30 * seconds), 20, 3))
    assert labels_in(model, first, pause, second) == [signal]


def test_ten_minutes_of_standing_give_no_event(model):
    assert model.spot(synthetic.stand_still(600)) == []


def test_what_is_no_gesture_gets_no_label(model):
    clip, rng = synthetic.perform("slew_left").values, np.random.default_rng(0)
    junk = {
        "noise": rng.normal(size=clip.shape),
        "shaking": clip[0] + rng.normal(0, 0.2, clip.shape),
        "one frame": clip[len(clip) // 2][None],
        "still": clip[[0] * 60],
        "nobody": np.full_like(clip, np.nan),
        "half": synthetic.perform("stop").values[:45],
        "untaught": synthetic.perform("extend_jib").values,
    }
    assert {name: label for name, (label, _) in zip(junk, model.recognize(junk.values()), strict=True) if label} == {}
    assert all(label for label, _ in model.recognize(junk.values(), force=True))


def test_sensitivity_trades_refusals_for_acceptance(model, strangers):
    accepted = [sum(bool(label) for label, _ in model.recognize(strangers, sensitivity=level)) for level in (0, 0.5)]
    assert accepted[0] < accepted[1] >= 0.8 * len(strangers)
    with pytest.raises(GestemeError, match="sensitivity"):
        model.spot(ROUTINE, sensitivity=2)


def test_a_single_class_can_be_spotted(trimmed):
    model = Recognizer().fit(trimmed[trimmed.labels == "hoist"])
    routine, truth = synthetic.make_routine(["hoist", "slew_left", "hoist", "travel_to_me", "emergency_stop", "hoist"])
    assert len(match_events(truth, found := model.spot(routine))) == len(found) == 3


def test_repetitions_that_nobody_labelled_are_not_learned_as_background():
    clips, labels = [], []
    for seed in range(1, 5):
        whole, events = synthetic.make_routine(["hoist", "stop"] * 6, synthetic.Person(seed))
        for row in events[:2]:
            clips.append(
                whole.cut(row.start, row.end, Excerpt(whole, row.start, row.end, tuple(events[:2]), str(seed)))
            )
            labels.append(row.label)
    routine, _ = synthetic.make_routine(["hoist", "stop"] * 3)
    assert [event.label for event in Recognizer().fit(clips, labels).spot(routine)] == ["hoist", "stop"] * 3


@pytest.mark.parametrize("recipe", ["angles", "gestemes", "laban"])
def test_the_papers_recipes_spot_and_stream(continuous, recipe):
    model = Recognizer(recipe).fit(continuous)
    found = model.spot(ROUTINE)
    assert SpottingEvaluation("", [Timeline("", 0, TRUTH, found)]).f1 > 0.7
    assert [event[:2] for event in streamed(model, ROUTINE.values, ROUTINE.times)[0]] == [event[:2] for event in found]


def test_a_setting_that_needs_whole_clips_refuses(trimmed):
    with pytest.raises(GestemeError, match="zscores=clip needs a whole clip"):
        Recognizer(recipes.Angles(zscores="clip")).fit(trimmed).stream()


def test_a_stream_agrees_with_the_file_on_the_callers_clock(model):
    events, updates = streamed(model, ROUTINE.values, 1.7e9 + ROUTINE.times)
    assert [event.label for event in events] == LABELS
    assert [event.start - 1.7e9 for event in events] == pytest.approx([e.start for e in model.spot(ROUTINE)], abs=0.07)
    first = TRUTH[0]
    during = [update for update in updates[int(first.start * 30) : int(first.end * 30)] if update.label == first.label]
    assert len(during) > 15 * (first.end - first.start)
    assert 0 < during[0].progress < 0.5 < during[-1].progress <= 1
    arrivals = [ROUTINE.times[row] for row, update in enumerate(updates) if update.events]
    assert np.median([arrival - event.end for arrival, event in zip(arrivals, TRUTH, strict=False)]) < 0.5


def test_a_stream_survives_uneven_frames_lost_tracking_and_jumps(model):
    rng = np.random.default_rng(0)
    kept = rng.random(len(ROUTINE)) < 0.6
    values, times = ROUTINE.values[kept], ROUTINE.times[kept] + rng.uniform(0, 0.02, kept.sum())
    values[rng.random(len(values)) < 0.1] = np.nan
    values[rng.random(values.shape[:2]) < 0.02] = np.nan
    late, back = (np.searchsorted(times, TRUTH[row].end + 0.3) for row in (1, 4))
    times[late:] += 1e7
    times[back:] -= 2e7
    assert [event.label for event in streamed(model, values, times)[0]] == LABELS


def test_a_bad_frame_is_refused_and_the_stream_goes_on(from_trimmed):
    stream, events = from_trimmed.stream(names=ROUTINE.names[::-1]), []
    for row, (frame, time) in enumerate(zip(ROUTINE.values, ROUTINE.times, strict=True)):
        for bad in (
            [(frame[1:], time), (frame.T, time), ("words", time), (frame, np.nan), (frame, None)]
            if row % 100 == 0
            else []
        ):
            with pytest.raises(GestemeError):
                stream.push(*bad)
        events += stream.push(frame[::-1].ravel().tolist(), time).events
    assert [event.label for event in events + stream.close()] == LABELS


def test_a_streams_memory_stays_flat(from_trimmed):
    stream, sizes = from_trimmed.stream(), []
    tracemalloc.start()
    for frame in range(4500):
        stream.push(ROUTINE.values[frame % len(ROUTINE)], frame / 15)
        if frame in (1500, 4499):
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 100_000


def test_threads_may_share_a_model(from_trimmed):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(from_trimmed.spot, [ROUTINE] * 8)) == [from_trimmed.spot(ROUTINE)] * 8


@pytest.mark.parametrize("seed", range(5))
def test_the_search_ends_on_the_gesture_of_the_best_path(seed):
    graph = looped([chain(3, 6), chain(3, 6)], penalty=1.0)
    columns, owners = np.array([0, 1, 2, 3, 3, 4, 5, 6, 6]), np.array([-1, 0, 0, 0, 0, 1, 1, 1, 1])
    unhurried = np.full((2, 2), 10.0)  # so that no duration is charged for
    spotter = Spotter(Pipeline(), graph, columns, owners, np.zeros(9), unhurried, np.zeros(2, bool), delay=1000)
    table = 3 * np.random.default_rng(seed).normal(size=(60, 7))
    path = owners[viterbi(graph, table[:, columns])[0]]
    stop = np.flatnonzero(path >= 0)[-1] + 1
    first = np.flatnonzero(np.r_[True, path[:stop] < 0])[-1]
    search = Search(spotter)
    assert search.advance(table[:25]) + search.advance(table[25:]) == []
    assert search.finish()[-1][:3] == (path[first], first, stop)


def test_a_gesture_that_drags_on_is_closed_without_waiting_for_background():
    graph, columns, owners = looped([chain(2, 10)], penalty=1.0), np.array([0, 1, 2, 2]), np.array([-1, 0, 0, 0])
    durations, progress = np.array([[np.log(10), 0.3]]), np.array([0, 0.25, 0.75, 1])
    spotter = Spotter(Pipeline(), graph, columns, owners, progress, durations, np.zeros(1, bool), delay=1)
    # Ten frames of gesture, then a rest that looks a little more like its end than like background.
    table = np.repeat([[-8, 0, -8], [-8, -8, 0], [-0.5, -8, 0.0]], [5, 5, 90], axis=0)
    [found] = Search(spotter).advance(table)
    assert (found.first, found.stop) == (0, pytest.approx(11, abs=1))


def test_only_gestures_without_a_side_are_learned_in_a_mirror_too():
    data = synthetic.make_dataset(3, 2, ["emergency_stop", "hoist", "slew_left", "slew_right", "travel_to_me"])
    classifier = (model := Recognizer().fit(data).model_).classifier
    lesson = Lesson.of(data, data.labels, model.intake)
    mirror = natural_mirror(lesson, [classifier.features(clip) for clip in lesson.examples], classifier.summarizer)
    assert mirror.either_side.tolist() == [True, False, False, False, True]


def test_the_other_arm_stays_background():
    def routine(seed):
        whole, events = synthetic.make_routine(["slew_left", "slew_right", "travel_to_me"] * 3, synthetic.Person(seed))
        return whole, tuple(event for event in events if event.label != "slew_right")

    clips, labels = [], []
    for seed, (whole, rows) in enumerate(map(routine, range(1, 4))):
        clips += [whole.cut(row.start, row.end, Excerpt(whole, row.start, row.end, rows, str(seed))) for row in rows]
        labels += [row.label for row in rows]
    found = Recognizer().fit(clips, labels).spot(routine(9)[0])
    assert [event.label for event in found] == ["slew_left", "travel_to_me"] * 3


def test_events_are_matched_one_to_one():
    truth = [Event("a", 0, 4), Event("a", 4, 8), Event("b", 10, 12)]
    found = [Event("a", 0, 1.5), Event("a", 1, 4), Event("a", 7.5, 9), Event("a", 10, 12)]
    result = SpottingEvaluation("", [Timeline("", 12, truth, found)])
    assert result.matches == [(truth[0], found[1])]
    assert (result.precision, result.recall, result.f1) == pytest.approx((1 / 4, 1 / 3, 2 / 7))
    assert [result.counted_within(slack) for slack in (1, 2)] == [0, 1]


def test_gestures_that_take_minutes_are_spotted():
    rng = np.random.default_rng(0)
    shapes = rng.normal(size=(3, 6, 4))

    def slowly(number):
        path = [np.interp(np.linspace(0, 5, 3000), range(6), column) for column in shapes[number].T]
        return np.transpose(path) + rng.normal(0, 0.1, (3000, 4))

    model = Recognizer().fit(map(slowly, [0, 1, 2] * 3), [0, 1, 2] * 3)
    assert [event.label for event in model.spot(np.concatenate([slowly(2), slowly(0)]))] == [2, 0]


def test_only_movement_that_goes_on_at_will_is_open_ended():
    rng = np.random.default_rng(0)
    lengths = rng.integers(30, 120, 10)
    waves = [np.sin(np.arange(count) / 3)[:, None] for count in lengths]
    lifts = [count / 60 * np.sin(np.linspace(0, np.pi, count))[:, None] for count in lengths]  # slower is also higher
    poses = [rng.normal(1, 0.01, (count, 1)) for count in lengths]
    targets = np.repeat([0, 1, 2], 10)
    assert Repertoire(waves + lifts + poses, targets, targets, False, 30, None).open_ended.tolist() == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize("step", [0, 1, 33])
def test_a_clock_that_is_not_in_seconds_is_pointed_out(from_trimmed, step):
    with pytest.warns(GestemeWarning, match="times must be seconds"):
        streamed(from_trimmed, ROUTINE.values[:30], step * np.arange(30))
    with pytest.warns(GestemeWarning, match="times must be seconds"):
        from_trimmed.spot(Recording(ROUTINE.values[:30], step * np.arange(30), ROUTINE.names))
