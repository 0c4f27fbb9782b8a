"""Events along the time of their recordings."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from matplotlib.figure import Figure

from gesteme.figures.text import drawable
from gesteme.motion import Event

MAX_RECORDINGS = 24


def timeline_figure(events: Mapping[str, Sequence[Event]], durations: Mapping[str, float]) -> Figure:
    """A panel for each of the first `MAX_RECORDINGS` recordings, with a lane and a count for each label."""
    counts = {source: Counter(event.label for event in events[source]) for source in list(events)[:MAX_RECORDINGS]}
    labels = sorted({label for found in counts.values() for label in found}, key=str)
    heights = [0.9 + 0.28 * max(1, len(found)) for found in counts.values()]
    figure = Figure(figsize=(11, sum(heights)), layout="constrained")
    panels = figure.subplots(len(counts), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (source, found) in zip(panels, counts.items(), strict=True):
        lanes = sorted(found, key=str)
        for lane, label in enumerate(lanes):
            spans = [(event.start, event.end - event.start) for event in events[source] if event.label == label]
            axes.broken_barh(spans, (lane - 0.35, 0.7), facecolor=f"C{labels.index(label)}", edgecolor="white")
        axes.set_yticks(range(len(lanes)), [f"{drawable(label)} ({found[label]})" for label in lanes], parse_math=False)
        axes.set(xlim=(0, durations[source]), ylim=(max(1, len(lanes)) - 0.5, -0.5), xlabel="seconds")
        axes.set_title(
            drawable(PurePath(source).name) + ("" if lanes else ": nothing found"), loc="left", parse_math=False
        )
        axes.spines[["top", "right"]].set_visible(False)
    return figure
