"""The web application: the page, the routes that it calls, and how their failures reach it."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from gesteme.errors import GestemeError
from gesteme.studio.folder import Folder
from gesteme.studio.guard import Guard
from gesteme.studio.routes import data_routes, in_words, live_routes, model_routes
from gesteme.studio.sheet import ConflictError
from gesteme.studio.training import Trainer


def make_app(path: Path) -> FastAPI:
    """The studio for a folder, which is made if need be. Labels that cannot be read are refused now."""
    folder = Folder(path)
    folder.sheet()
    trainer = Trainer(folder)
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard)
    for routes in (data_routes, model_routes, live_routes):
        app.include_router(routes(folder, trainer))
    for kind in (GestemeError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    # Windows's registry may call scripts plain text, which browsers will not run as modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("page"), html=True))
    return app


def _refuse(_: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"error": in_words(error)}, 409 if isinstance(error, ConflictError) else 400)
