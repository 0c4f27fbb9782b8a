import io

import numpy as np
import pytest

from gesteme.formats.options import ReadOptions
from gesteme.live import Decoder, Lines
from gesteme.model import SignalIntake


@pytest.fixture
def decoder_for():
    def make(names=("head", "left_wrist"), axes=3, **options):
        return Decoder(SignalIntake(15.0, names, axes, names, (), "y", 30.0), ReadOptions(**options))

    return make


@pytest.fixture
def read(decoder_for):
    """From text, the flat frames, their times, the names and the complaints."""

    def run(text, **expected):
        complaints = []
        file = io.BytesIO(text if isinstance(text, bytes) else text.encode())
        source = Lines(file, decoder_for(**expected), complaints.append)
        frames = list(source)
        return np.array([frame.ravel() for frame, _ in frames]), [time for _, time in frames], source.names, complaints

    return run
