"""What the page can ask for."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Request, WebSocket, WebSocketDisconnect
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from gesteme import formats
from gesteme.errors import GestemeError, shell_word
from gesteme.studio import drawing
from gesteme.studio.folder import Folder, safe_name
from gesteme.studio.guard import MAX_UPLOAD_BYTES, UPLOAD_PATH
from gesteme.studio.session import Ask, Session, Setup
from gesteme.studio.sheet import Change, ConflictError, Name, Segment, Sheet
from gesteme.studio.sources import first_clip, source_of, sources_for, tracker_remedy
from gesteme.studio.training import Trainer
from gesteme.studio.trash import Trash

MAX_CHUNK_SECONDS = 10.0
Field = Body(embed=True)


def in_words(error: Exception) -> str:
    if not isinstance(error, ValidationError | RequestValidationError):
        return str(error)
    fault = error.errors()[0]
    return str(fault.get("ctx", {}).get("error") or f"{(fault['loc'] or ['message'])[-1]}: {fault['msg']}")


def data_routes(folder: Folder, trainer: Trainer) -> APIRouter:
    routes, trash = APIRouter(), Trash(folder)

    @routes.get("/api/state")
    def state() -> JSONResponse:
        segments, clip = folder.sheet().segments, first_clip(folder)
        labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for segment in segments:
            labels[segment.file][segment.label] += 1
        facts = {
            "folder": str(folder.path),
            "name": folder.path.name,
            "gestures": list(Counter(segment.label for segment in segments).items()),
            "people": sorted({segment.subject for segment in segments} - {""}),
            "recordings": [{"file": name, "labels": list(labels[name].items())} for name in folder.recordings()],
            "trash": [{"id": deleted.id, "file": deleted.file} for deleted in trash.contents()],
            "source": None if clip is None else source_of(clip),
            "tracker_remedy": tracker_remedy(),
            "upload_limit": MAX_UPLOAD_BYTES,
            "model": trainer.summary(),
        }
        return JSONResponse(facts)

    @routes.get("/api/clip")
    def clip(file: str) -> JSONResponse:
        return JSONResponse(drawing.describe(folder.clip(file)))

    @routes.get("/api/frames")
    def frames(file: str, start: float, seconds: Annotated[float, Query(gt=0, le=MAX_CHUNK_SECONDS)]) -> JSONResponse:
        return JSONResponse(drawing.frames_between(folder.clip(file), start, start + seconds))

    @routes.get("/api/activity")
    def activity(file: str) -> JSONResponse:
        return JSONResponse(drawing.activity(folder.clip(file)))

    @routes.get("/api/segments")
    def segments(file: str) -> list[Segment]:
        return folder.segments(file)

    @routes.post("/api/edit")
    def edit(changes: Annotated[list[Change], Field]) -> None:
        folder.edit(changes)

    @routes.post("/api/rename")
    def rename(old: Annotated[str, Field], new: Annotated[Name, Field]) -> None:
        with folder.lock:
            rows = folder.sheet().segments
            if not new or any(row.label == new for row in rows):
                raise GestemeError(f"{new!r} is empty or names another gesture; choose a new name")
            renamed = (row for row in rows if row.label == old)
            folder.write([Change(before=row, after=row.model_copy(update={"label": new})) for row in renamed])

    @routes.post("/api/delete")
    def delete(file: Annotated[str, Field]) -> str:
        return trash.delete(file)

    @routes.post("/api/restore")
    def restore(id: Annotated[str, Field]) -> str:
        return trash.restore(id)

    @routes.post(UPLOAD_PATH)
    async def upload(request: Request, name: str, label: Name = "", subject: Name = "") -> str:
        with folder.draft(name) as draft:
            try:
                with draft.open("xb") as file:
                    async for piece in request.stream():
                        file.write(piece)
            except ClientDisconnect as error:
                raise GestemeError(f"{name}: did not arrive whole; add it again") from error
            return await asyncio.to_thread(_take_in, folder, draft, Segment(file=name, label=label, subject=subject))

    return routes


def _take_in(folder: Folder, draft: Path, whole: Segment) -> str:
    """Only what can be read is let in. A label column in the file outranks the label of the `whole`."""
    try:
        formats.load(draft)
        own = Sheet.of(formats.load_dataset(draft), draft.parent).segments if formats.has_label_column(draft) else []
    except GestemeError as error:
        raise GestemeError(str(error).replace(str(draft), whole.file)) from None
    own = [row.model_copy(update={"subject": row.subject or whole.subject}) for row in own]
    return folder.adopt(draft, own or ([whole] if whole.label else []))


def model_routes(folder: Folder, trainer: Trainer) -> APIRouter:
    routes = APIRouter()

    @routes.post("/api/train")
    def train(track: Annotated[Literal["body", "hands"] | None, Field] = None) -> None:
        trainer.start(track)

    routes.post("/api/stop")(trainer.stop)

    @routes.get("/api/training")
    def training() -> JSONResponse:
        return JSONResponse(trainer.status())

    @routes.get("/api/report")
    def report() -> JSONResponse:
        return JSONResponse(trainer.report)

    @routes.post("/api/propose")
    def propose(file: Annotated[str, Field]) -> list[dict[str, Any]]:
        return [event._asdict() for event in trainer.model.spot(folder.clip(file))]

    @routes.post("/api/save")
    def save(name: Annotated[str, Field], replace: Annotated[bool, Field] = False) -> dict[str, str]:
        model = trainer.model
        path = folder.inside(safe_name(f"{name.removesuffix('.gesteme')}.gesteme"))
        if path.exists() and not replace:
            raise ConflictError(f"{path.name} exists already; replace it, or choose another name")
        model.save(path)
        # Relative to where the studio was started, which is where the user's terminal is.
        place = (path.relative_to(Path.cwd()) if Path.cwd() in path.parents else path).as_posix()
        source = "--osc 9000" if sources_for(model)[0] == "osc" else "--camera 0"
        return {"path": place, "command": f"gesteme live {shell_word(place)} {source}"}

    return routes


def live_routes(folder: Folder, trainer: Trainer) -> APIRouter:
    routes = APIRouter()

    async def converse(socket: WebSocket) -> None:
        setup = Setup.model_validate_json(await socket.receive_text())
        session = await asyncio.to_thread(Session, folder, setup, trainer.model if setup.recognize else None)
        try:
            await socket.send_json({"ready": True, "port": session.port})
            while True:
                ask = Ask.model_validate_json(await socket.receive_text())
                await socket.send_json(await asyncio.to_thread(session.answer, ask))
        finally:
            await asyncio.to_thread(session.close)

    @routes.websocket("/api/live")
    async def live(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect):
            try:
                await converse(socket)
            except (GestemeError, ValidationError) as error:
                await socket.send_json({"error": in_words(error)})
                await socket.close()

    return routes
