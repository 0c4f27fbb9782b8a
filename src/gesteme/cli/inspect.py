"""`gesteme inspect`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.cli.options import Json, Read, check_output, is_model_file, read_dataset
from gesteme.cli.output import print_json, print_table, say
from gesteme.endings import PICTURES
from gesteme.errors import GestemeError

if TYPE_CHECKING:
    from gesteme.motion import Clip, Dataset

_NAMES_SHOWN = 40


def inspect(
    path: Annotated[Path, typer.Argument(metavar="FILE|DATASET|MODEL", help="What to look into.")],
    plot: Annotated[
        Path | None, typer.Option("--plot", metavar="FILE", help="Draw the recording, or a data set's first example.")
    ] = None,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Show what was understood of a recording, a data set or a model."""
    from gesteme import formats

    check_output(plot, [path], PICTURES)
    clip = None
    if is_model_file(path):
        from gesteme.model import load_model

        facts = load_model(path).describe()
    elif formats.is_track(path) and not formats.recording_beside(path):
        labels = [event.label for event in formats.load_events(path, **formats.parse_options(read))]
        facts = {"kind": "label track", "examples": dict(sorted(Counter(labels).items()))}
    elif formats.is_dataset(path, **formats.parse_options(read)):
        data = read_dataset(path, read, plot)
        clip, facts = data[0], _dataset_facts(data)
    else:
        clip = formats.load(path, **formats.parse_options(read))
        facts = _clip_facts(clip)
    print_json(facts) if as_json else _print_facts(facts)
    if plot:
        _draw(path, clip, plot)


def _clip_facts(clip: "Clip") -> dict[str, Any]:
    from gesteme.motion import Recording
    from gesteme.motion.axes import up_axis
    from gesteme.motion.video import Video

    assert isinstance(clip, Recording | Video)
    facts: dict[str, Any] = {"frames": len(clip), "seconds": clip.duration, "rate": clip.rate}
    if isinstance(clip, Video):
        return {"kind": "video", **facts, "height": clip.size[0], "width": clip.size[1]}
    facts = {"kind": clip.kind, **facts, "missing_share": clip.missing_share, "names": list(clip.names)}
    if clip.has_points:
        roles = {name: role for name, role in zip(clip.names, clip.layout.roles, strict=True) if role}
        facts |= {"axes": clip.values.shape[2], "up": up_axis(clip), "roles": roles}
    return facts


def _dataset_facts(data: "Dataset") -> dict[str, Any]:
    import numpy as np

    from gesteme.motion import Recording

    wholes = list(dict.fromkeys(clip.excerpt.whole if clip.excerpt else clip for clip in data))
    facts = _clip_facts(wholes[0]) | {"seconds": sum(whole.duration for whole in wholes), "recordings": len(wholes)}
    del facts["frames"]
    recordings = [whole for whole in wholes if isinstance(whole, Recording)]
    if recordings:
        shares = [recording.missing_share for recording in recordings]
        facts["rate"] = float(np.median([recording.rate for recording in recordings]))
        facts["missing_share"] = float(np.average(shares, weights=[len(recording) for recording in recordings]))
    if data.subjects is not None:
        facts["subjects"] = len(set(data.subjects.tolist()) - {None, ""})
    return facts | {"clips": len(data), "examples": dict(sorted(Counter(data.labels.tolist()).items()))}


def _print_facts(facts: dict[str, Any]) -> None:
    flat = {**facts, **facts.get("input", {}), **facts.get("settings", {})}
    roles = flat.get("roles", {})
    if roles:
        flat["names"] = [f"{name}={roles[name]}" if roles.get(name, name) != name else name for name in flat["names"]]
    print_table(
        (), [(key.replace("_", " "), _text(key, fact)) for key, fact in flat.items() if not isinstance(fact, dict)]
    )
    if "examples" in facts:
        print()
        print_table(("label", "examples"), facts["examples"].items())


def _text(key: str, fact: Any) -> str:
    if isinstance(fact, list):
        return f"{len(fact)}: " + ", ".join(map(str, fact[:_NAMES_SHOWN])) + ", ..." * (len(fact) > _NAMES_SHOWN)
    return format(fact, ".1%" if key == "missing_share" else ".6g") if isinstance(fact, float) else str(fact)


def _draw(path: Path, clip: "Clip | None", plot: Path) -> None:
    from gesteme.figures.files import save_figure
    from gesteme.figures.recording import recording_figure
    from gesteme.motion import Recording

    if not isinstance(clip, Recording):
        raise GestemeError(f"{path}: only skeletons and sensors can be drawn; leave out --plot")
    save_figure(recording_figure(clip), plot)
    say(f"wrote {plot}")
