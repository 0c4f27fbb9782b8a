"""The command line: parse, call, show. Commands import what they need when they run, so that help is instant."""

import atexit
import gc
import io
import logging
import sys
import warnings

import typer

from gesteme.cli import convert, demo, evaluate, features, inspect, live, pose, predict, spot, studio, study, train
from gesteme.cli.output import say
from gesteme.errors import GestemeError

_COMMANDS = (
    demo.demo,
    inspect.inspect,
    train.train,
    predict.predict,
    spot.spot,
    live.live,
    evaluate.evaluate,
    study.study,
    features.features,
    convert.convert,
    pose.pose,
    studio.studio,
)


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Teach a computer gestures from a few examples, then recognise them in files or live.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in _COMMANDS:
        app.command()(command)
    return app


def main() -> None:
    """Run a command. Bad input ends in one line and a status of 1."""
    # Importing numba makes so many objects that collecting among them takes a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it cannot hold every label.
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("gesteme")
    logger.handlers, logger.propagate = [logging.StreamHandler()], False
    logger.setLevel(logging.INFO)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: say(f"note: {message}")
        try:
            make_app()(prog_name="gesteme")
        except (GestemeError, OSError) as error:
            say(f"error: {error}")
            sys.exit(1)
        except MemoryError:
            say("error: there is not enough memory for this input; split it, or use a larger computer")
            sys.exit(1)
