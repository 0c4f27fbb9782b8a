from itertools import pairwise

import numpy as np
import pytest
from scipy.fft import dctn

from gesteme import GestemeError
from gesteme.features import Pipeline
from gesteme.features.block_dct import BlockDCT
from gesteme.features.crops import Crop
from gesteme.features.finders import Finder, MovementFinder, SilhouetteFinder
from gesteme.features.motion_moments import MotionMoments
from gesteme.features.orientations import Orientations
from gesteme.features.piecewise import PiecewisePipeline
from gesteme.features.step import Feed
from gesteme.model.pixel_intake import PixelIntake
from gesteme.motion.video import Video


def sliding_block(top=20, left=10, side=20, backdrop=0, shade=200, frames=12):
    """A square that moves right by a tenth of its side each frame."""
    pictures = np.full((frames, 96, 128), backdrop, np.uint8)
    for number, picture in enumerate(pictures):
        picture[top : top + side, left + number * side // 10 :][:, :side] = shade
    return pictures


def test_blocks_hold_the_triangle_of_scipys_dct():
    crops = np.random.default_rng(0).uniform(0, 255, (2, 2, 14, 17)).astype(np.float32)
    blocks = BlockDCT(8, 3)(crops)
    assert blocks.shape == (2, 4, 3, 30)
    for frame, column, row in np.ndindex(blocks.shape[:3]):
        now, before = crops[frame, :, 3 * row : 3 * row + 8, 3 * column : 3 * column + 8]
        streams = [dctn(block, norm="ortho") for block in (now, now - before)]
        expected = [stream[u, v] for stream in streams for u in range(5) for v in range(5 - u)]
        np.testing.assert_allclose(blocks[frame, column, row], expected, atol=2e-3)


@pytest.mark.parametrize("side", [10, 20, 60])
def test_a_crop_of_a_ramp_is_the_ramp_at_its_samples(side):
    y, x = np.mgrid[:70, :80]
    frames = np.stack([2 * y + x + 9, 2 * y + x]).astype(np.uint8)
    crops = Crop(Finder(), 10, 20).cut(frames, np.array([[30, 30, 5, 5], [35.25, 40, side, side]]))
    ys, xs = (centre - 0.5 + ((np.arange(n) + 0.5) / n - 0.5) * side for centre, n in ((35.25, 10), (40, 20)))
    np.testing.assert_allclose(crops[1], 2 * ys[:, None] + xs + np.array([0, 9])[:, None, None], atol=0.01)


@pytest.mark.parametrize("finder", [SilhouetteFinder(None), SilhouetteFinder(5), MovementFinder(None)])
def test_boxes_follow_place_and_size_but_not_shade(finder):
    small, large = finder(sliding_block()), finder(sliding_block(40, 20, 40, backdrop=180, shade=30))
    np.testing.assert_allclose(large, 2 * small, rtol=0.02)
    assert (np.abs(small[:, 0] - 30) < 3).all()


def test_noise_and_flicker_are_not_movement():
    rng = np.random.default_rng(0)
    room = rng.integers(30, 200, (96, 128))
    frames = room + rng.normal(0, 5, (30, 96, 128)) + rng.normal(0, 6, (30, 1, 1))
    np.testing.assert_allclose(MovementFinder(None)(frames)[0], [48, 64, 96, 128])
    block = sliding_block(frames=30, shade=255)
    found = MovementFinder(None)(np.maximum(frames, block))[0]
    np.testing.assert_allclose(found, MovementFinder(None)(block)[0], rtol=0.1)


def test_an_empty_frame_gives_the_whole_picture():
    frames = sliding_block()
    frames[3] = 0
    boxes = SilhouetteFinder(4)(frames)
    np.testing.assert_allclose(boxes[3], [48, 64, 96, 128])
    np.testing.assert_allclose(boxes[4], SilhouetteFinder(4)(sliding_block())[4])


@pytest.mark.parametrize(("turns", "direction"), [(0, 0), (-1, 2), (2, 4), (1, 6)])
@pytest.mark.parametrize(("backdrop", "shade"), [(0, 200), (200, 0)])
def test_edges_move_the_way_that_the_block_does(turns, direction, backdrop, shade):
    frames = np.rot90(sliding_block(backdrop=backdrop, shade=shade), turns, axes=(1, 2))
    histograms = Orientations(4, 1.0)(Crop(Finder(), 48, 48)(frames)).reshape(-1, 2, 4, 8, 4)
    assert (histograms[1:, 0].sum(axis=(1, 3)).argmax(axis=1) == direction).all()
    assert np.ptp(histograms[0, 0]) == 0 < np.ptp(histograms[0, 1])


def test_moments_of_a_patch_that_lights_up():
    crops = np.zeros((2, 2, 40, 40), np.float32)
    crops[0, 0, :10, :20] = crops[1, 0, :10, 20:] = 255
    spreads = np.sqrt((np.array([20, 10]) ** 2 - 1) / 12) / 40
    expected = [0.25, -0.375, *spreads, 0.5, 0, np.sqrt(251 / 8)]
    np.testing.assert_allclose(MotionMoments()(crops)[1], expected, atol=1e-3)


@pytest.mark.parametrize("finder", [Finder(), SilhouetteFinder(6), MovementFinder(1), MovementFinder(7)])
@pytest.mark.parametrize("step", [Orientations(4, 0.5), MotionMoments()])
def test_pieces_give_what_the_whole_gives(finder, step):
    frames = np.concatenate([sliding_block(), sliding_block(50, 40, 30)[::-1], sliding_block()[[0] * 9] * 0])
    pipeline = Pipeline((Crop(finder, 24, 24), step))
    feed = Feed(pipeline)
    pieces = [feed.push(frames[first:stop]) for first, stop in pairwise([0, 1, 2, 9, *range(10, len(frames) + 1)])]
    np.testing.assert_allclose(np.concatenate(pieces), pipeline(frames), atol=1e-5)
    long = np.concatenate([frames] * 9)
    np.testing.assert_allclose(PiecewisePipeline(pipeline.steps)(long), pipeline(long), atol=1e-5)


def test_the_intake_keeps_frames_sharp_and_bridges_slow_ones():
    intake, levels = PixelIntake(10, 6, 8, 30), np.arange(0, 240, 10, dtype=np.uint8)
    pictures = np.broadcast_to(levels[:, None, None], (24, 12, 16))
    jitter = np.random.default_rng(0).uniform(0, 0.008, 24)
    assert intake.frames(Video.from_array(pictures, np.arange(24) / 30 + jitter))[:, 0, 0].tolist() == [*levels[::3]]
    assert intake.frames(Video.from_array(pictures[:3], rate=5))[:, 0, 0].tolist() == [0, 5, 10, 15, 20]
    with pytest.raises(GestemeError, match="spot"):
        intake.frames(Video.from_array(pictures, rate=0.01))


def test_live_frames_at_uneven_times_are_picked_as_a_files_are():
    rng, intake = np.random.default_rng(0), PixelIntake(15, 6, 8, 30)
    pictures, times = rng.integers(256, size=(300, 12, 16, 3), dtype=np.uint8), rng.exponential(0.05, 300).cumsum()
    door, picker = intake.door(None), intake.resampler()
    live = [picker.push(door(picture), np.array([time + 1000])) for picture, time in zip(pictures, times, strict=True)]
    np.testing.assert_array_equal(
        np.concatenate(live).reshape(-1, 6, 8), intake.frames(Video.from_array(pictures, times))
    )


def test_other_proportions_are_not_stretched():
    frames = PixelIntake(15, 48, 64, 15).frames(sliding_block()[:1, :, :48])
    assert (frames[0] > 100).any(axis=0).sum() == (frames[0] > 100).any(axis=1).sum() == 10
