"""What gesteme raises and warns about when the cause lies in the user's input."""

import os
import re
import shlex
import sys


class GestemeError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy."""


class GestemeWarning(UserWarning):
    """Something was assumed or left out, and the user should know."""


def missing_extra(job: str, extra: str) -> GestemeError:
    """Names the extra's own packages and this Python, so that the command works however gesteme was installed."""
    from importlib.metadata import requires

    needs = [need for need in requires("gesteme") or () if re.search(f"extra == .{extra}.", need)]
    packages = " ".join(f'"{need.partition(";")[0].strip()}"' for need in needs)
    python = shell_word(sys.executable)
    return GestemeError(f"{job} needs the {extra} extra; to add it, run {python} -m pip install {packages}")


def shell_word(text: str) -> str:
    """A path as it must be typed in a suggested command. Windows' shell knows only double quotes."""
    if os.name == "nt":
        return text if re.fullmatch(r"[\w:./\\-]+", text) else f'"{text}"'
    return shlex.quote(text)
