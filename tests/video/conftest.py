import numpy as np
import pytest

from gesteme import synthetic
from gesteme.motion import Recording
from gesteme.motion.video import Video

SIGNALS = ("hoist", "slew_left", "slew_right", "emergency_stop")


def _film(recording, clutter=False, size=(96, 72)):
    slower = Recording(recording.values[::2], names=recording.names)
    return Video.from_array(np.stack(list(synthetic.render(slower, size, clutter=clutter, seed=3))), rate=15)


@pytest.fixture(scope="session")
def film():
    """Synthetic video of a recording, at 15 frames a second."""
    return _film


@pytest.fixture(scope="session", params=[False, True], ids=["black", "room"])
def studio(request):
    """Clips of three people to learn from, and a stranger's routine with its true events."""
    taught = synthetic.make_dataset(3, 2, SIGNALS)
    routine, events = synthetic.make_routine(SIGNALS, synthetic.Person(0), fidget=False)
    return [_film(clip, request.param) for clip in taught], taught.labels, _film(routine, request.param), events
