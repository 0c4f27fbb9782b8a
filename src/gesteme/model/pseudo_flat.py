"""The paper's own form of a pseudo-3D model: one ordinary HMM, with markers where lines and images start."""

import numpy as np

from gesteme.arrays import Floats
from gesteme.hmm import Graph
from gesteme.model.pseudo_hmm import PseudoHMM, flat_blocks


def flat_graph(hmm: PseudoHMM) -> Graph:
    """The emitting states, then a start-of-line state for each column's chain, then a start-of-image state each."""
    in_time, across, down = hmm.stays
    emitting = np.arange(down.size).reshape(down.shape)
    lines = down.size + np.arange(across.size).reshape(across.shape)
    images = down.size + across.size + np.arange(in_time.size)
    line_ends = 1 - down[..., -1]
    image_ends = line_ends[:, -1] * (1 - across[:, -1])
    arcs = [
        (images, lines[:, 0], np.ones(in_time.shape)),
        (lines, emitting[..., 0], np.ones(across.shape)),
        (emitting, emitting, down),
        (emitting[..., :-1], emitting[..., 1:], 1 - down[..., :-1]),
        (emitting[..., -1], lines, line_ends * across),
        (emitting[:, :-1, -1], lines[:, 1:], (line_ends * (1 - across))[:, :-1]),
        (emitting[:, -1, -1], images, image_ends * in_time),
        (emitting[:-1, -1, -1], images[1:], (image_ends * (1 - in_time))[:-1]),
    ]
    sources, targets, weights = (np.concatenate([part.ravel() for part in parts]) for parts in zip(*arcs, strict=True))
    log_start, log_end = np.full((2, images[-1] + 1), -np.inf)
    log_start[images[0]], log_end[down.size - 1] = 0, np.log(image_ends[-1] * (1 - in_time[-1]))
    return Graph(log_start, sources, targets, np.log(weights), log_end)


def flat_table(hmm: PseudoHMM, clip: Floats) -> Floats:
    """The scores of a `(frames, columns, blocks, d)` clip for `flat_graph`. Only a marker's states can emit it."""
    frames, columns, blocks = clip.shape[:3]
    emitting, lines = hmm.stays[2].size, hmm.stays[1].size
    table = np.full((frames, 1 + columns * (1 + blocks), emitting + lines + hmm.shape[0]), -np.inf)
    table[:, 0, emitting + lines :] = 0
    table[:, 1 :: 1 + blocks, emitting : emitting + lines] = 0
    rows = 2 + np.add.outer(np.arange(columns) * (1 + blocks), np.arange(blocks)).ravel()
    table[:, rows, :emitting] = hmm.emission.score(flat_blocks([clip])).reshape(frames, len(rows), emitting)
    return table.reshape(-1, table.shape[2])
