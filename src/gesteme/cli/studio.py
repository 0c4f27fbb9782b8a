"""`gesteme studio`."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from gesteme.cli.output import say
from gesteme.errors import missing_extra


def studio(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A data-set folder; it is made if it is new.")],
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="By default 8765, or a free one if that is taken.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the web browser.")] = True,
) -> None:
    """Record, label, train and try gestures in a web page that stays on this computer."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "websockets"))):
        raise missing_extra("the studio", "studio")
    import threading
    import webbrowser

    from gesteme.studio.server import listen, make_server

    with listen(port) as listener:
        server = make_server(folder)
        address = "http://{}:{}/".format(*listener.getsockname())
        say(f"The studio for {folder} is at {address} and Ctrl-C stops it.")
        if browser:  # A browser that runs in the terminal would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with suppress(KeyboardInterrupt):  # uvicorn raises it again once it has shut down.
            server.run([listener])
