import subprocess
import sys

import pytest

import gesteme
from gesteme import synthetic

FEW_SIGNALS = ("hoist", "slew_left", "slew_right", "stop", "travel_to_me")


@pytest.fixture(scope="session")
def trimmed():
    """Trimmed clips of five signals by four people. `Person(0)` is a stranger to them."""
    return synthetic.make_dataset(4, 2, FEW_SIGNALS)


@pytest.fixture(scope="session")
def continuous():
    return synthetic.make_continuous_dataset(4, 3, FEW_SIGNALS)


@pytest.fixture(scope="session")
def from_trimmed(trimmed):
    return gesteme.Recognizer().fit(trimmed)


@pytest.fixture(scope="session")
def from_continuous(continuous):
    return gesteme.Recognizer().fit(continuous)


@pytest.fixture(scope="session")
def strangers():
    return synthetic.make_dataset(2, 2, FEW_SIGNALS, seed=5)


@pytest.fixture(scope="session")
def python():
    """Runs code in a fresh interpreter, and gives what it printed."""

    def run(code):
        return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout

    return run
