"""What movement is made of: recordings, labelled examples, events, and the roles of joints."""

from gesteme.motion.dataset import Dataset
from gesteme.motion.event import BACKGROUND, Event, Label, Prediction
from gesteme.motion.excerpt import Clip, Excerpt
from gesteme.motion.layout import Layout, layout_of
from gesteme.motion.recording import Recording

__all__ = [
    "BACKGROUND",
    "Clip",
    "Dataset",
    "Event",
    "Excerpt",
    "Label",
    "Layout",
    "Prediction",
    "Recording",
    "layout_of",
]
