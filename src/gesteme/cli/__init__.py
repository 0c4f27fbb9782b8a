"""The command line: parse, call, show. Commands import what they need when they run, so that help is instant."""

import sys
import warnings
from importlib import import_module
from importlib.util import find_spec

import typer

from gesteme.cli.output import say
from gesteme.errors import GestemeError

_COMMANDS = "demo inspect train predict spot live evaluate study features convert pose studio"


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Teach a computer gestures from a few examples, then recognise them in files or live.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)
    for name in _COMMANDS.split():
        if find_spec(f"gesteme.cli.{name}"):
            app.command(name)(getattr(import_module(f"gesteme.cli.{name}"), name))
    return app


def main() -> None:
    """Run a command. Bad input ends in one line and a status of 1."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_: say(f"note: {message}")  # type: ignore[assignment]
        try:
            make_app()(prog_name="gesteme")
        except (GestemeError, OSError) as error:
            say(f"error: {error}")
            sys.exit(1)
