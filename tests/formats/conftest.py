import pytest


@pytest.fixture
def write(tmp_path):
    """Gives a function that writes text or bytes under a name, and returns the path."""

    def write(name, contents):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    return write
