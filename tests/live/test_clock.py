import numpy as np
import pytest

from gesteme.formats.options import ReadOptions
from gesteme.live.clock import Clock
from gesteme.live.decoder import Reading

pytestmark = pytest.mark.filterwarnings("ignore:frames have no times")


def times_of(batches):
    """For batches of (frames, seconds waited, seconds busy), the times that a 30 Hz model's clock gives."""
    now, times = 100.0, []
    clock = Clock(ReadOptions(), 30.0, lambda: now)
    for count, waited, busy in batches:
        now += waited + busy
        for _ in range(count):
            clock.add(Reading(np.zeros(1)))
        times += [time for _, time in clock.take(waited)]
    return np.array(times)


@pytest.mark.parametrize("rate", [10, 30, 120])
@pytest.mark.parametrize("together", [1, 20])
def test_a_live_sender_keeps_its_own_pace_even_in_bursts(rate, together):
    steps = np.diff(times_of([(60, 0, 0)] + [(together, together / rate, 0)] * 50))
    assert steps[:59] == pytest.approx(1 / 30)
    assert steps[-30:] == pytest.approx(1 / rate)


def test_a_pause_is_kept():
    assert np.diff(times_of([(1, 0.02, 0)] * 20 + [(1, 5.0, 0)]))[-2:] == pytest.approx([0.02, 5.0])


@pytest.mark.parametrize("batch", [(150, 0.001, 0.0), (150, 0.0, 20.0), (1, 0.0002, 0.0)])
def test_a_piped_file_has_the_usual_rate_however_slowly_it_is_read(batch):
    assert np.diff(times_of([batch] * 30)) == pytest.approx(1 / 30)
