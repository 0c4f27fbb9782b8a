"""Users' text in a figure."""


def drawable(text: object) -> str:
    """Without control characters, which break an SVG, or the undecodable bytes of a file's name."""
    return "".join(character if character.isprintable() else " " for character in str(text))
