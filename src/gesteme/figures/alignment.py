"""The alignment that a pseudo-3D model finds, drawn over the frames that it was found in."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features.block_dct import BlockDCT
from gesteme.figures.text import drawable
from gesteme.model import Chooser, ClipLike
from gesteme.model.class_models import lengthened
from gesteme.model.pseudo_models import PseudoModels
from gesteme.motion import Label

_ZOOMED_PIXELS = 256
_ACROSS, _DOWN = "#e69f00", "#56b4e9"


def alignment_figure(model: Chooser, clip: ClipLike, label: Label | None = None) -> Figure:
    """The middle frame of each superstate, cut up among the states of `label`'s model; by default the best class's.

    Orange lines part the states across the picture, and blue ones the states down each column of blocks.
    """
    classifier = model.classifier
    if not isinstance(classifier, PseudoModels):
        raise GestemeError("only a pseudo3d model aligns pictures; train one with that recipe")
    if label is not None and label not in model.classes:
        raise GestemeError(f"the model has no class {label!r}; choose from {', '.join(map(str, model.classes))}")
    frames = model.intake.frames(clip)
    target = int(classifier.scores([frames]).argmax()) if label is None else model.classes.index(label)
    states = classifier.align(frames, target)
    shown = lengthened(np.arange(len(frames), dtype=float), len(states)).astype(int)
    crop, superstates = classifier.crop, states[:, 0, 0, 0]
    zoom = max(1, _ZOOMED_PIXELS // max(crop.height, crop.width))
    zoomed, boxes = type(crop)(crop.finder, zoom * crop.height, zoom * crop.width), crop.finder(frames)
    figure = Figure(figsize=(2.6 * (superstates[-1] + 1), 3.2), layout="constrained")
    figure.suptitle(drawable(model.classes[target]), parse_math=False)
    for superstate, axes in enumerate(figure.subplots(1, superstates[-1] + 1, squeeze=False)[0]):
        owned = np.flatnonzero(superstates == superstate)
        middle = owned[len(owned) // 2]
        picture = zoomed.cut(frames[shown[[middle]]], boxes[shown[[middle]]])[0, 0]
        axes.imshow(picture, cmap="gray", vmin=0, vmax=255, extent=(0, crop.width, crop.height, 0))
        _draw_borders(axes, states[middle], classifier.transform)
        begin, end = (shown[owned[[0, -1]]] + [0, 1]) / model.intake.rate
        axes.set_title(f"superstate {superstate + 1}: {begin:.1f} to {end:.1f} s", fontsize=10)
        axes.set_axis_off()
    return figure


def _draw_borders(axes: Axes, states: Integers, transform: BlockDCT) -> None:
    """`states` are `(columns, blocks, 3)`. A block is drawn as the step-sized square at its centre."""
    xs, ys = (_edges(count, transform) for count in states.shape[:2])
    columns, blocks = np.nonzero(np.diff(states[..., 2], axis=1))
    axes.hlines(ys[blocks + 1], xs[columns], xs[columns + 1], colors=_DOWN, linewidth=1.2)
    axes.vlines(xs[np.flatnonzero(np.diff(states[:, 0, 1])) + 1], ys[0], ys[-1], colors=_ACROSS, linewidth=1.2)


def _edges(count: int, transform: BlockDCT) -> Floats:
    return np.asarray((transform.window - transform.step) / 2 + transform.step * np.arange(count + 1))
