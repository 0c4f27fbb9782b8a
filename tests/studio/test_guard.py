"""Whom the studio answers, and what it gives them. The requests go straight to the application, over no network."""

import pytest
from starlette.websockets import WebSocketDisconnect

from gesteme.errors import GestemeError
from gesteme.studio import guard, server

FOREIGN = [
    {"host": "rebound.example:8765"},
    {"host": "127.0.0.1.rebound.example"},
    {"origin": "http://elsewhere.example"},
    {"origin": "http://127.0.0.1:1"},
    {"origin": "null"},
    {"sec-fetch-site": "cross-site"},
    {"sec-fetch-site": "same-site"},
]
SOCKET = "ws://127.0.0.1:8765/api/live"


@pytest.mark.parametrize("headers", FOREIGN)
def test_other_sites_are_refused(studio, headers):
    assert studio.get("/api/state", headers=headers).status_code == 403
    assert studio.post("/api/stop", headers=headers).status_code == 403
    with pytest.raises(WebSocketDisconnect), studio.websocket_connect(SOCKET, headers=dict(headers)):
        pass


def test_its_own_page_is_answered_and_may_load_nothing_from_elsewhere(studio):
    headers = {"origin": "http://127.0.0.1:8765", "sec-fetch-site": "same-origin"}
    assert studio.get("/api/state", headers=headers).status_code == 200
    assert studio.get("/").headers["content-security-policy"].startswith("default-src 'self';")
    with studio.websocket_connect(SOCKET, headers=headers) as socket:
        socket.send_json({"source": "pixels"})
        assert socket.receive_json()["ready"]


def test_nothing_outside_the_folder_is_served_or_deleted(folder, studio):
    outside = folder.parent / "private.csv"
    outside.write_text("time,pitch\n0,1\n0.1,2\n")
    (folder / "link.csv").symlink_to(outside)
    for name in ("../private.csv", str(outside), "link.csv", ".studio/latest.json", "", "a\0.csv"):
        assert "not in the studio's folder" in studio.get("/api/clip", params={"file": name}).json()["error"]
        assert studio.post("/api/delete", json={"file": name}).status_code == 400
    assert studio.get("/%2e%2e/app.py").status_code == 404
    assert outside.exists()


def test_large_uploads_are_refused_unread(folder, studio, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD_BYTES", 10)
    assert studio.post("/api/upload?name=a.csv", content=b"1" * 11).status_code == 413
    assert studio.post("/api/upload?name=a.csv", content=iter([b"1" * 11])).status_code == 411
    assert not list(folder.iterdir())


def test_it_listens_on_loopback_and_steps_aside_only_from_the_usual_port(monkeypatch):
    with server.listen(0) as taken:
        host, port = taken.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(GestemeError, match="choose another with --port"):
            server.listen(port)
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen() as other:
            assert other.getsockname()[1] != port


def test_a_missing_extra_says_how_to_get_it(folder, monkeypatch):
    from gesteme.cli import studio as command

    monkeypatch.setattr(command, "find_spec", lambda name: None)
    with pytest.raises(GestemeError, match=r'studio extra.* -m pip install "fastapi.*"uvicorn'):
        command.studio(folder)
