"""Text that stays text in a spreadsheet, which would run a cell such as `=cmd()` as a formula."""

import re

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def escape(text: str) -> str:
    """The text, after an apostrophe if it starts like a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    """The text that `escape` was given."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
