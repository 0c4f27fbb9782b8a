import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest
from fastapi.testclient import TestClient

from gesteme.formats import write_dataset
from gesteme.studio.app import make_app
from gesteme.synthetic import make_continuous_dataset


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def open_studio(folder):
    """Each call is a server that has just started on the folder."""
    return lambda: TestClient(make_app(folder), base_url="http://127.0.0.1:8765")


@pytest.fixture
def studio(open_studio):
    return open_studio()


@pytest.fixture
def signals(folder):
    """Three people, each with one recording of three takes of two signals."""
    write_dataset(folder, make_continuous_dataset(3, 3, ["stop", "slew_left"]))


@pytest.fixture
def serve():
    """Runs the real command on a folder, and gives its process and address."""

    @contextmanager
    def running(folder, port):
        command = [sys.executable, "-m", "gesteme", "studio", str(folder), "--port", str(port), "--no-browser"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                lines = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in process.stderr)
                yield process, next(filter(None, lines))[0]
            finally:
                process.kill()
            assert "Traceback" not in process.stderr.read()

    with ExitStack() as stack:
        yield lambda folder, port=0: stack.enter_context(running(folder, port))


@pytest.fixture
def camera(tmp_path):
    """The file that the browser's camera plays in a loop. It is opened each time that the camera starts."""
    return tmp_path / "camera.y4m"


@pytest.fixture
def page(camera):
    """A page in Chromium. A script's error, or a request to any other host, fails the test."""
    names = os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, or its path in CHROMIUM")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    flags = [
        "--disable-background-networking",
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={camera}",
    ]
    faults = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=flags) as browser:
        page = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert not faults
