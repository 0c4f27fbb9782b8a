"""Following one person through frames that show several."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.formats.files import assume, check_size
from gesteme.formats.options import ReadOptions

MAX_PEOPLE = 100
# Distances are in body sizes: the root mean square distance of a person's points from their centre.
_SAME_DETECTION, _FARTHEST_MOVE = 0.25, 1.5


@dataclass(eq=False)
class _Track:
    latest: Floats
    bodies: list[int] = field(default_factory=list)


def follow(
    path: Path, options: ReadOptions, bodies: Floats, frames: Integers, length: int, ids: Integers | None = None
) -> Floats:
    """The `(length, points, axes)` of one person, from `(bodies, points, axes)` and the frame in which each was seen.

    Bodies are linked by their `ids` if those are steady, else by where they are. People rank by how long, how whole
    and how large they appear.
    """
    check_size(path, length * bodies[0].size if len(bodies) else 0)
    followed = np.full((length, *bodies.shape[1:]), np.nan)
    seen = np.flatnonzero(np.isfinite(bodies.sum(axis=2)).any(axis=1))
    bodies, frames = bodies[seen], frames[seen]
    crowd = np.bincount(frames).max(initial=0)
    if crowd > MAX_PEOPLE:
        raise GestemeError(f"{path}: {crowd} bodies share a frame, over the limit of {MAX_PEOPLE}; check frame numbers")
    people: list[Integers] = [np.arange(len(bodies))]
    if crowd > 1:
        sizes = np.sqrt(np.nanvar(bodies, axis=1).sum(axis=1))
        tracks = [] if ids is None else _grouped(ids[seen])
        if not tracks or not all(_is_steady(bodies[track], frames[track], sizes[track]) for track in tracks):
            tracks = _link(bodies, frames, sizes)
        if 3 * sum(map(len, tracks)) < 2 * len(bodies) - 6:
            raise GestemeError(f"{path}: the same body comes again and again in one frame; check its frame numbers")
        people = _ranked(tracks, bodies, frames, sizes, max(2, options.person or 1))
    chosen = people[chosen_person(path, options, len(people))]
    followed[frames[chosen[::-1]]] = bodies[chosen[::-1]]
    return followed


def chosen_person(path: Path, options: ReadOptions, count: int) -> int:
    """The index of the person to follow, of `count` in order of rank."""
    if (options.person or 1) > count:
        raise GestemeError(f"{path}: has no person {options.person}, only {count}; lower --read person=")
    if count > 1 and options.person is None:
        assume(path, "shows more than one person, and the main one was followed; --read person=2 follows the next")
    return (options.person or 1) - 1


def _grouped(keys: Integers) -> list[Integers]:
    """The indices that share each key, in the order of the keys."""
    order = np.argsort(keys, kind="stable")
    return list(np.split(order, np.flatnonzero(np.diff(keys[order])) + 1))


def _is_steady(bodies: Floats, frames: Integers, sizes: Floats) -> bool:
    """Whether these can be one person. Some scripts number people afresh in each frame."""
    order = np.argsort(frames)
    steps, moves = np.diff(frames[order]), np.linalg.norm(np.diff(bodies[order], axis=0), axis=2)
    jumps = (moves > sizes.max()).mean(axis=1) > 0.5
    return not ((steps == 0) | ((steps == 1) & jumps)).any()


def _distances(these: Floats, those: Floats) -> Floats:
    """The mean distance between the points that two bodies share, for each pair; infinite if they share none."""
    gaps = np.linalg.norm(these[:, None] - those[None], axis=3)
    shared = np.isfinite(gaps).sum(axis=2)
    means: Floats = np.where(shared > 0, np.nansum(gaps, axis=2) / np.maximum(shared, 1), np.inf)
    return means


def _link(bodies: Floats, frames: Integers, sizes: Floats) -> list[Integers]:
    tracks: list[_Track] = []
    recent: list[_Track] = []
    for present in _grouped(frames):
        twins = _distances(bodies[present], bodies[present]) <= _SAME_DETECTION * sizes[present]
        present = present[~np.triu(twins, 1).any(axis=0)]
        matched: dict[int, _Track] = {}
        if recent:
            costs = _distances(bodies[present], np.array([track.latest for track in recent]))
            for row, column in zip(*np.unravel_index(np.argsort(costs, axis=None), costs.shape), strict=True):
                if costs[row, column] > _FARTHEST_MOVE * sizes[present].max():
                    break
                if present[row] not in matched and recent[column] not in matched.values():
                    matched[present[row]] = recent[column]
        for body in present:
            if body not in matched:
                matched[body] = _Track(bodies[body])
                tracks.append(matched[body])
            track = matched[body]
            track.latest = np.where(np.isnan(bodies[body]), track.latest, bodies[body])
            track.bodies.append(body)
        recent = list(dict.fromkeys([*matched.values(), *recent]))[:MAX_PEOPLE]
    return [np.array(track.bodies) for track in tracks]


def _ranked(tracks: list[Integers], bodies: Floats, frames: Integers, sizes: Floats, count: int) -> list[Integers]:
    """The bodies of the first `count` people."""
    weights = np.isfinite(bodies).mean(axis=(1, 2)) * sizes
    centres = np.nanmean(bodies, axis=1)
    tracks = sorted(tracks, key=lambda track: -weights[track].sum())
    people: list[Integers] = []
    while tracks and len(people) <= count:
        person, *tracks = tracks
        taken, size, centre = set(frames[person].tolist()), sizes[person].mean(), centres[person].mean(axis=0)
        # Someone as large who is never seen beside them is the same person, lost and found again.
        joined = set()
        for at in np.argsort([np.linalg.norm(centres[track].mean(axis=0) - centre) for track in tracks]):
            if sizes[tracks[at]].mean() >= 0.7 * size and taken.isdisjoint(frames[tracks[at]].tolist()):
                joined.add(at)
                taken.update(frames[tracks[at]].tolist())
        people.append(np.concatenate([person, *(tracks[at] for at in joined)]))
        tracks = [track for at, track in enumerate(tracks) if at not in joined]
    people.sort(key=lambda person: -weights[person].sum())
    # Between equals, the one who moves comes first: a depth camera can see a person in a chair.
    equals = sum(weights[person].sum() >= 0.9 * weights[people[0]].sum() for person in people)
    return sorted(people[:equals], key=lambda person: -_movement(bodies[person])) + people[equals:]


def _movement(poses: Floats) -> float:
    shapes = poses - np.nanmean(poses, axis=1, keepdims=True)
    return float(np.nansum(np.abs(shapes - shapes[len(shapes) // 2])) / len(shapes))
