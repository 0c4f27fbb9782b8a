"""`gesteme spot`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.cli.options import Files, Json, ModelPath, Overwrite, Read, Sensitivity, check_output, read_clips
from gesteme.cli.output import print_json, print_table, say
from gesteme.endings import EVENTS, PICTURES

if TYPE_CHECKING:
    from gesteme.motion import Clip, Event

_ANGLES_SHOWN = 3


def spot(
    model: ModelPath,
    files: Files,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Events to write: labels .csv, ELAN .eaf, Audacity .txt."),
    ] = None,
    overwrite: Overwrite = False,
    plot: Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="A timeline to draw.")] = None,
    measure: Annotated[bool, typer.Option("--measure", help="Add each event's duration and joint angles.")] = False,
    sensitivity: Sensitivity = 0.5,
    read: Read = None,
    as_json: Json = False,
) -> None:
    """Find and count the gestures in continuous recordings."""
    from gesteme.model import load_model

    check_output(output, [model, *files], EVENTS, overwrite=overwrite)
    check_output(plot, [model, *files], PICTURES)
    spotter = load_model(model)
    events, durations, results = {}, {}, []
    for file, clip in zip(map(str, files), read_clips(files, read), strict=True):
        events[file], durations[file] = spotter.spot(clip, sensitivity=sensitivity), clip.duration
        extras = _measures(clip, events[file]) if measure else [{}] * len(events[file])
        found = [event._asdict() | extra for event, extra in zip(events[file], extras, strict=True)]
        results.append({"file": file, "events": found, "counts": Counter(event.label for event in events[file])})
    print_json(results) if as_json else _print_tables(results, measure)
    if output:
        from gesteme.formats import write_events

        write_events(output, events)
        say(f"wrote {output}")
    if plot:
        from gesteme.figures.files import save_figure
        from gesteme.figures.timeline import timeline_figure

        save_figure(timeline_figure(events, durations), plot)
        say(f"wrote {plot}")


def _measures(clip: "Clip", events: list["Event"]) -> list[dict[str, Any]]:
    from gesteme.features.repetitions import angle_ranges
    from gesteme.motion import Recording

    if not isinstance(clip, Recording) or clip.kind != "body":
        say(f"note: {clip.source} holds no body's joints, so only durations are measured")
        return [{"duration": event.end - event.start, "angles": {}} for event in events]
    return [{"duration": event.end - event.start, "angles": angle_ranges(clip, event)} for event in events]


def _print_tables(results: list[dict[str, Any]], measure: bool) -> None:
    rows = []
    for result in results:
        for event in result["events"]:
            rows.append(
                [result["file"], event["label"], *(f"{event[key]:.2f}" for key in ("start", "end", "confidence"))]
            )
            if measure:
                widest = sorted(event["angles"].items(), key=lambda item: item[1][0] - item[1][1])[:_ANGLES_SHOWN]
                ranges = ", ".join(f"{name} {low:.0f}-{high:.0f}" for name, (low, high) in widest)
                rows[-1] += [f"{event['duration']:.2f}", ranges]
    if not rows:
        say("no gesture was found")
        return
    print_table(
        ["file", "label", "start", "end", "confidence", *["duration", "widest angles, degrees"] * measure], rows
    )
    print()
    counts = [(result["file"], *count) for result in results for count in sorted(result["counts"].items())]
    print_table(("file", "label", "count"), counts)
