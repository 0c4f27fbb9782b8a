"""`gesteme demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gesteme.cli.options import Json
from gesteme.cli.output import print_json, print_table, printable, progress_bar, say
from gesteme.errors import shell_word

if TYPE_CHECKING:
    from gesteme.motion import Event, Recording
    from gesteme.synthetic.folder import DemoFolder

_PEOPLE, _UNSEEN_PEOPLE, _TAKES = 8, 3, 2
_SHIFT = ("hoist", "slew_left", "travel_to_me", "stop", "jib_down", "lower", "lower", "emergency_stop")
_VIDEO_SIZE, _VIDEO_STRIDE = (128, 96), 2


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to write: a new folder, or an earlier demo's.")] = Path(
        "gesteme-demo"
    ),
    video: Annotated[bool, typer.Option("--video", help="Film the signals, and learn from the pixels.")] = False,
    as_json: Json = False,
) -> None:
    """Train, evaluate and spot on synthetic crane signals. Needs no download."""
    from gesteme.evaluation import evaluate
    from gesteme.formats import load, load_dataset
    from gesteme.model import load_model
    from gesteme.recognizer import Recognizer
    from gesteme.synthetic import Person, make_routine
    from gesteme.synthetic.folder import DemoFolder

    kind, suffix, recipe = ("videos", ".mp4", "pseudo3d") if video else ("skeletons", ".csv", "auto")
    files = {Person(number + 1).name: f"{kind}/{Person(number + 1).name}{suffix}" for number in range(_PEOPLE)}
    labels, model, shift = f"{kind}/labels.csv", f"{kind}.gesteme", f"new-person{suffix}"
    own = DemoFolder(folder, [*files.values(), labels, model, shift])

    say(f"Animating twelve crane signals on {_PEOPLE} synthetic people, as a data set in {folder / kind}")
    _write_dataset(own, files, labels)
    data = load_dataset(folder / kind)
    say(f"Training on {_PEOPLE - _UNSEEN_PEOPLE} of them, and testing on the other {_UNSEEN_PEOPLE}")
    result = evaluate(Recognizer(recipe), data, cv="split")
    say(f"Training on all {_PEOPLE}, and saving {folder / model}")
    with own.writing(model) as path:
        Recognizer(recipe).fit(data).save(path)
    say(f"Spotting in {folder / shift}, where a new person signals, rests and fidgets")
    routine, performed = make_routine(_SHIFT, Person(_PEOPLE + 1))
    _write_clip(own, shift, routine, seed=0)
    found = load_model(folder / model).spot(load(folder / shift))

    paths = {"dataset": str(folder / kind), "model": str(folder / model), "recording": str(folder / shift)}
    if as_json:
        events = {"performed": [e._asdict() for e in performed], "found": [e._asdict() for e in found]}
        print_json({"synthetic": True, "recipe": recipe, **paths, "evaluation": result.summary(), **events})
        return
    right = f"{result.correct.sum()} of {len(result.data)}"
    print(f"\nUnseen people: {right} signals named correctly ({result.accuracy:.0%}).\n")
    print_table(("performed", "from", "to", "found", "from", "to", "confidence"), _side_by_side(performed, found))
    _print_next_steps(paths, recipe, suffix)


def _write_dataset(own: "DemoFolder", files: dict[str, str], labels: str) -> None:
    """One recording for each person, and a labels file that says where in them the signals are."""
    from gesteme.formats import write_table
    from gesteme.synthetic import make_continuous_dataset

    data = make_continuous_dataset(_PEOPLE, _TAKES)
    places = [clip.excerpt for clip in data if clip.excerpt]
    routines: dict[Any, Any] = {place.subject: place.whole for place in places}
    with progress_bar("Writing") as progress:
        for done, (subject, routine) in enumerate(routines.items(), 1):
            _write_clip(own, files[subject], routine, seed=done)
            progress(done, len(routines))
    unseen = list(routines)[-_UNSEEN_PEOPLE:]
    columns = {
        "file": [Path(files[str(place.subject)]).name for place in places],
        "label": data.labels,
        "subject": data.subjects,
        "start": [round(place.start, 3) for place in places],
        "end": [round(place.end, 3) for place in places],
        "split": ["test" if place.subject in unseen else "train" for place in places],
    }
    with own.writing(labels) as path:
        write_table(path, columns)


def _write_clip(own: "DemoFolder", name: str, clip: "Recording", seed: int) -> None:
    from gesteme.formats import write_recording
    from gesteme.motion import Recording
    from gesteme.synthetic import write_video

    with own.writing(name) as path:
        if path.suffix == ".csv":
            write_recording(path, Recording(clip.values.round(4), clip.times.round(4), clip.names))
        else:
            filmed = Recording(clip.values[::_VIDEO_STRIDE], clip.times[::_VIDEO_STRIDE], clip.names)
            write_video(path, filmed, _VIDEO_SIZE, seed=seed)


def _side_by_side(performed: list["Event"], found: list["Event"]) -> list[list[str]]:
    """Each signal beside the first detection whose middle lies in it. Misses and extras get rows of their own."""
    extras = list(found)
    pairs: list[tuple[float, Event | None, Event | None]] = []
    for truth in performed:
        match = next((event for event in extras if truth.start <= (event.start + event.end) / 2 < truth.end), None)
        extras = [event for event in extras if event is not match]
        pairs.append((truth.start, truth, match))
    pairs += [(event.start, None, event) for event in extras]

    def cells(event: "Event | None") -> list[str]:
        return [str(event.label), f"{event.start:.1f} s", f"{event.end:.1f} s"] if event else ["-", "", ""]

    pairs.sort(key=lambda pair: pair[0])
    return [[*cells(truth), *cells(match), f"{match.confidence:.2f}" if match else ""] for _, truth, match in pairs]


def _print_next_steps(paths: dict[str, str], recipe: str, suffix: str) -> None:
    dataset, model, recording = (printable(shell_word(Path(path).as_posix())) for path in paths.values())
    option = "" if recipe == "auto" else f" --recipe {recipe}"
    print(f"""
This data is synthetic, and easier than real movement: these figures say nothing about accuracy on real people.

To watch the same recording being recognised live:
  gesteme live {model} --replay {recording}

For your own gestures, make a folder like {dataset}, or one with a subfolder of recordings for each label:
  gesteme inspect my-data
  gesteme evaluate my-data{option}
  gesteme train my-data{option} -o my.gesteme
  gesteme predict my.gesteme clip{suffix}
  gesteme spot my.gesteme long-recording{suffix}""")
