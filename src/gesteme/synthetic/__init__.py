"""A synthetic crane signaller, for the demo and for tests: 20 joints in Kinect order, in metres, at 30 Hz."""

from gesteme.synthetic.acting import make_routine, perform, stand_still
from gesteme.synthetic.datasets import make_continuous_dataset, make_dataset
from gesteme.synthetic.moves import SIGNALS
from gesteme.synthetic.person import Person
from gesteme.synthetic.rendering import render, write_video

__all__ = [
    "SIGNALS",
    "Person",
    "make_continuous_dataset",
    "make_dataset",
    "make_routine",
    "perform",
    "render",
    "stand_still",
    "write_video",
]
