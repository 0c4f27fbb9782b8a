"""Any site that the user visits can send requests to a local port. Only the studio's own page is answered."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 2**23
MAX_UPLOAD_BYTES = 2**30
UPLOAD_PATH = "/api/upload"

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_HEADERS = {
    "content-security-policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class Guard:
    """Refuses other sites and oversized bodies, and forbids the page to load anything from elsewhere."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else _refusal(scope["path"], Headers(scope=scope))
        if refusal is None:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send_with_headers)


def _refusal(path: str, headers: Headers) -> tuple[int, str] | None:
    host = headers.get("host", "")
    # A link from elsewhere may open the page, which holds no data.
    same_site = path == "/" or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    if not (_LOCAL_HOST.fullmatch(host) and same_site and headers.get("origin") in (None, f"http://{host}")):
        return 403, "the studio answers only its own page; open the address that gesteme studio printed"
    if "transfer-encoding" in headers:
        return 411, "the request does not say how long it is; send Content-Length"
    limit = MAX_UPLOAD_BYTES if path == UPLOAD_PATH else MAX_REQUEST_BYTES
    if int(headers.get("content-length", 0)) > limit:
        return 413, f"it is over the limit of {limit >> 20} MiB; copy large files into the folder instead"
    return None
