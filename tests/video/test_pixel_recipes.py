import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import gesteme
from gesteme import GestemeError, Recognizer, synthetic
from gesteme.evaluation.spotting import match_events
from gesteme.features.finders import MovementFinder, SilhouetteFinder
from gesteme.figures.alignment import alignment_figure
from gesteme.motion import Recording
from gesteme.motion.video import Video
from gesteme.recipes import Lesson
from gesteme.recipes.moments import Moments
from gesteme.recipes.pixels import choose_finder, pixel_intake
from gesteme.recipes.pseudo3d import Pseudo3D


@pytest.fixture(scope="module", params=["auto", "pseudo3d", "moments"])
def model(request, studio):
    return Recognizer(request.param).fit(*studio[:2]).model_


def pictures(video):
    return np.stack([frame for frame, _ in video.iter_frames()])


def test_a_strangers_signals_are_named_wherever_they_stand(model, studio):
    routine, events = studio[2:]
    clips, labels = [routine.cut(event.start, event.end) for event in events], [event.label for event in events]
    assert model.predict(clips).tolist() == labels
    shifted = [np.roll(pictures(clip), 12, axis=2) for clip in clips]
    smaller = [np.pad(pictures(clip), [(0, 0), (12, 0), (0, 16), (0, 0)]) for clip in clips]
    for changed in (shifted, smaller):
        assert model.predict([Video.from_array(frames, rate=15) for frames in changed]).tolist() == labels


def test_a_routine_is_spotted_and_streamed_alike_after_saving(model, studio, tmp_path):
    routine, events = studio[2:]
    found = model.spot(routine)
    assert len(match_events(events, found)) >= max(len(events), len(found)) - 1
    model.save(tmp_path / "video.gesteme")
    stream = gesteme.load_model(tmp_path / "video.gesteme").stream()
    live = [event for frame, time in routine.iter_frames() for event in stream.push(frame, time).events]
    assert [event[:2] for event in live + stream.close()] == [event[:2] for event in found]


def test_one_frame_and_darkness_get_finite_scores_and_no_label(model):
    clips = [np.zeros((1, 72, 96)), np.zeros((40, 72, 96)), np.full((40, 30, 20, 3), 255)]
    assert np.isfinite(model.scores(clips)).all()
    assert [prediction.label for prediction in model.recognize(clips)] == [None] * 3


def test_the_backdrop_decides_how_the_person_is_found(studio):
    clips, labels, routine, _ = studio
    black = not next(routine.iter_frames())[0][0].any()
    lesson = Lesson.of(clips, labels.tolist(), pixel_intake(clips, 30))
    assert type(choose_finder(lesson)) is (SilhouetteFinder if black else MovementFinder)


@pytest.fixture(scope="module")
def stills(film):
    """Two takes of three poses, to learn from and to test."""
    signals, person = ["stop", "emergency_stop", "jib_down"], synthetic.Person(1)
    performed = [synthetic.perform(signal, person, take) for take in range(3) for signal in signals]
    return [Recording(clip.values[[len(clip) // 2]], names=clip.names) for clip in performed], signals


@pytest.mark.parametrize("recipe", ["auto", "pseudo3d"])
@pytest.mark.parametrize("clutter", [False, True])
@pytest.mark.parametrize("frames", [1, 10])
def test_still_images_and_poses_that_never_move(stills, film, recipe, clutter, frames):
    poses, signals = stills
    clips = [pictures(film(pose, clutter)).repeat(frames, axis=0) for pose in poses]
    fitted = Recognizer(recipe, rate=10).fit(clips[:6], signals * 2)
    assert fitted.predict(clips[6:]).tolist() == signals
    if recipe == "pseudo3d":
        assert fitted.classifier_.hmms[0].shape == ((1, 7, 7) if frames == 1 else (6, 5, 5))
        assert len(alignment_figure(fitted._chooser, clips[6]).axes) == fitted.classifier_.hmms[0].shape[0]


def test_a_stream_without_weight_has_no_say(stills, film):
    poses, signals = stills
    clips = [pictures(film(pose)).repeat(4, axis=0) for pose in poses[:3]]
    recipe = Pseudo3D(static_weight=0, components=2, iterations=1, baum_welch=1)
    scores = Recognizer(recipe, rate=10).fit(clips, signals).scores(clips)
    np.testing.assert_allclose(scores, scores[[0] * 3], rtol=1e-6)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        (Pseudo3D(across=20), "too few for 20 by 5"),
        (Pseudo3D(size=256, step=1), "too many"),
        (Pseudo3D(superstates=0), "superstates"),
        (Pseudo3D(framing="face"), "framing"),
        (Pseudo3D(static_weight=0, dynamic_weight=0), "both zero"),
        (Moments(covariance="round"), "covariance"),
    ],
)
def test_unusable_parameters_are_named(recipe, message):
    with pytest.raises(GestemeError, match=message):
        Recognizer(recipe).fit(np.zeros((2, 9, 20, 20)), ["a", "b"])


def test_the_wrong_kind_of_input_is_explained():
    with pytest.raises(GestemeError, match="pictures are needed"):
        Recognizer("pseudo3d").fit(synthetic.make_dataset(1, 1))
    with pytest.raises(GestemeError, match="still images"):
        Recognizer("moments").fit(np.zeros((2, 1, 20, 20)), ["a", "b"])


def test_a_long_video_takes_no_more_memory_than_a_short_one(film, tmp_path):
    taught = synthetic.make_dataset(1, 2, ["hoist", "slew_left"])
    model, peaks = Recognizer().fit([film(clip) for clip in taught], taught.labels).model_, []
    frame = next(film(taught[0]).iter_frames(grey=True))[0]
    for frames in (50, 1200, 2400):
        video = Video.from_array(np.broadcast_to(frame, (frames, *frame.shape)), rate=15)
        tracemalloc.start()
        model.spot(video)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]

    model.save(tmp_path / "video.gesteme")
    using = "import gesteme, numpy, sys; gesteme.load_model(sys.argv[1]).predict([numpy.zeros((9, 72, 96))])"
    check = "; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", using + check, tmp_path / "video.gesteme"], check=True)
