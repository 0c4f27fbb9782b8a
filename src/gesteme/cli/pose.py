"""`gesteme pose`."""

from pathlib import Path
from typing import Annotated

import typer

from gesteme.cli.options import Jobs, Overwrite, Read, Scheduler, check_output, read_dataset
from gesteme.cli.output import progress_bar, say
from gesteme.cluster import on_cluster
from gesteme.errors import GestemeError


def pose(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A video, an image, or a data set of them.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A .csv to write; for a data set, a folder.")
    ],
    overwrite: Overwrite = False,
    track: Annotated[str, typer.Option("--track", metavar="body|hands", help="What to follow.")] = "body",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    read: Read = None,
) -> None:
    """Turn video into landmarks, which every skeleton recipe reads. A data set carries on where it was stopped."""
    from gesteme import formats, tracking
    from gesteme.motion.recording import DEFAULT_RATE
    from gesteme.motion.video import as_video
    from gesteme.tracking.clips import nobody_in

    options = formats.parse_options(read)
    if formats.is_dataset(video, **options):
        if output.is_file() or output.suffix.lower() == ".csv":
            raise GestemeError(f"{video}: is a data set of many videos; give -o a folder")
        data = read_dataset(video, read)
        with on_cluster(scheduler), progress_bar("Tracking") as progress:
            count = tracking.track_dataset(data, output, track, jobs=jobs, progress=progress)
        say(f"tracked {count} new videos; the data set is in {output}")
        return
    check_output(output, [video], [".csv"], overwrite=overwrite)
    with progress_bar("Tracking") as progress:
        recording = tracking.track(as_video(formats.load(video, **options), DEFAULT_RATE), track, progress)
    if recording.missing_share == 1:
        raise nobody_in(str(video), track)
    formats.write_recording(output, recording)
    say(f"wrote {len(recording)} frames to {output}; {recording.missing_share:.0%} of the points were not seen")
