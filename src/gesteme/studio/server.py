"""Putting the studio on a port of this computer."""

import socket
from pathlib import Path

import uvicorn

from gesteme.errors import GestemeError
from gesteme.live.source import LOOPBACK
from gesteme.studio.app import make_app

# A browser remembers leave to use the camera by port, so the same one is worth having each time.
USUAL_PORT = 8765
MAX_MESSAGE_BYTES = 2**22


def listen(port: int | None = None) -> socket.socket:
    """A socket that only this computer can reach. Without a `port`, the usual one or else any that is free."""
    try:
        return socket.create_server((LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise GestemeError(f"port {port}: is taken or not allowed; choose another with --port") from error


def make_server(folder: Path) -> uvicorn.Server:
    """Start it with `.run([listen()])`."""
    config = uvicorn.Config(
        make_app(folder),
        log_level="warning",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
