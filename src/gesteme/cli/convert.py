"""`gesteme convert`."""

from pathlib import Path
from typing import Annotated

import typer

from gesteme.cli.options import Overwrite, Read, check_output, read_dataset
from gesteme.cli.output import say
from gesteme.endings import EVENTS
from gesteme.errors import GestemeError


def convert(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording, a label track or a data set.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .csv to write; for a data set, a new folder.")
    ],
    read: Read = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a recording in any format as plain CSV, or a data set as a folder of them with a labels.csv."""
    from gesteme import formats

    options = formats.parse_options(read)
    if output.is_dir() or not output.suffix:
        data = read_dataset(file, read)
        formats.write_dataset(output, data)
        say(f"wrote {len(data)} examples to {output}")
        return
    if formats.is_track(file):
        recording = formats.recording_beside(file) or file.with_suffix(".csv")
        check_output(output, [file, recording], EVENTS, overwrite=overwrite)
        events = formats.load_events(file, **options)
        formats.write_events(output, {recording: events})
        say(f"wrote {len(events)} labels for {recording.name} to {output}")
    elif formats.is_dataset(file, **options):
        raise GestemeError(f"{file}: is a data set of many recordings; give -o a new folder, with no ending")
    else:
        check_output(output, [file], [".csv"], overwrite=overwrite)
        loaded = formats.load_recording(file, **options)
        formats.write_recording(output, loaded)
        parts = "points" if loaded.has_points else "channels"
        say(f"wrote {len(loaded)} frames of {len(loaded.names)} {parts} to {output}")
        if formats.has_label_column(file):
            say("note: the label column was left out; to keep the labels, give -o a new folder")
