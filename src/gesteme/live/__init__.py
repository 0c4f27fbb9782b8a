"""Live input and output: sources of `(frame, time)`, sinks of events, and the relay that joins them by a model."""

from gesteme.live.decoder import Decoder
from gesteme.live.lines import Lines
from gesteme.live.osc import OscInput
from gesteme.live.relay import relay
from gesteme.live.replay import Camera, Replay
from gesteme.live.sinks import JsonSink, OscSink, Sink
from gesteme.live.source import Complaints, Source

__all__ = [
    "Camera",
    "Complaints",
    "Decoder",
    "JsonSink",
    "Lines",
    "OscInput",
    "OscSink",
    "Replay",
    "Sink",
    "Source",
    "relay",
]
