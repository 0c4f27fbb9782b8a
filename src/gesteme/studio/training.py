"""Training in the background. The latest model and its report are kept on disk, and outlive the server."""

import hashlib
import json
import logging
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats import load_dataset
from gesteme.model import Model, load_model
from gesteme.motion import Dataset
from gesteme.recipes.lesson import Progress
from gesteme.storage import replacing
from gesteme.studio.folder import Folder
from gesteme.studio.sheet import ConflictError
from gesteme.studio.sources import source_of, sources_for


class _StoppedError(Exception):
    pass


@contextmanager
def _noting(notes: list[str]) -> Iterator[None]:
    """Keep what this thread assumes, for the page. Other threads' warnings go where they went before."""
    show, thread = warnings.showwarning, threading.current_thread()

    def note(message: Warning | str, *place: Any) -> None:
        if not (isinstance(message, GestemeWarning) and threading.current_thread() is thread):
            show(message, *place)
        elif str(message) not in notes:
            notes.append(str(message))

    with warnings.catch_warnings(action="always", category=GestemeWarning):
        warnings.showwarning = note  # type: ignore[assignment]
        yield


class Trainer:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._model_path, self._report_path = folder.private / "latest.gesteme", folder.private / "latest.json"
        self._model: Model | None = None
        self.report: dict[str, Any] | None = None
        self._progress: dict[str, Any] | None = None
        self._error: str | None = None
        self._notes: list[str] = []
        self._stop = threading.Event()
        with suppress(OSError, ValueError):  # A model that is absent or damaged is simply trained again.
            self._model, self.report = load_model(self._model_path), json.loads(self._report_path.read_bytes())

    @property
    def model(self) -> Model:
        if self._model is None:
            raise GestemeError("there is no model yet; train one first")
        return self._model

    def status(self) -> dict[str, Any]:
        return {"progress": self._progress, "error": self._error, "notes": self._notes}

    def summary(self) -> dict[str, Any] | None:
        """What every step needs to know of the model."""
        model, report = self._model, self.report
        if model is None or report is None:
            return None
        stale = report["labels"] != self._digest()
        return {"classes": model.classes, "sources": sources_for(model), "stale": stale, "trained": report["trained"]}

    def start(self, track: str | None) -> None:
        """`track` says what to follow in videos, unless the folder's landmarks have settled that."""
        with self._folder.lock:
            if self._progress:
                raise ConflictError("training is under way already; wait for it, or stop it")
            self._stop.clear()
            self._error, self._notes = None, []
            self._begin("Reading the recordings")
        threading.Thread(target=self._run, args=(track,), daemon=True).start()

    def stop(self) -> None:
        """Takes effect at the next report of progress."""
        self._stop.set()

    def _run(self, track: str | None) -> None:
        try:
            with _noting(self._notes):
                self._train(track)
        except _StoppedError:
            pass
        except (GestemeError, OSError) as error:
            self._error = str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("training failed")
            self._error = f"training failed ({error!r}); the terminal has the details"
        finally:
            self._progress = None

    def _train(self, track: str | None) -> None:
        from gesteme.recipes.tracked import track_clips
        from gesteme.recognizer import Recognizer
        from gesteme.studio.scoring import held_out

        began, digest = time.perf_counter(), self._digest()
        data = load_dataset(self._folder.path, self._begin("Reading the recordings"))
        sources = set(map(source_of, {clip.source: clip for clip in data}.values()))
        if {"body", "hands"} <= sources:
            raise GestemeError("some takes follow the body and some the hands; delete one kind, or use two folders")
        track = None if "osc" in sources else next(iter(sources - {"pixels"}), track)
        if track:
            clips: Any = track_clips(data, track, progress=self._begin("Finding landmarks in the videos"))
            data = Dataset(clips, data.labels, data.columns)
        self._begin("Learning the gestures")
        recognizer = Recognizer(track=track).fit(data, progress=lambda *_: self._check_stop())
        self._begin("Learning where gestures start and end")
        model, advice = recognizer.model_, [item._asdict() for item in recognizer.advice_]
        seconds = time.perf_counter() - began
        report = {"labels": digest, "trained": time.time(), "seconds": seconds, "advice": advice, "test": None}
        report["examples"] = sum(model.examples)
        progress = self._begin("Testing on held-out examples")
        self._folder.private.mkdir(exist_ok=True)
        self._report_path.unlink(missing_ok=True)  # So that a crash cannot pair this model with the last one's figures.
        model.save(self._model_path)
        self._publish(model, report)
        self._publish(model, report | {"test": held_out(data, self._folder.path, progress)})

    def _publish(self, model: Model, report: dict[str, Any]) -> None:
        with replacing(self._report_path) as file:
            file.write(json.dumps(report).encode())
        self._model, self.report = model, report

    def _begin(self, doing: str) -> Progress:
        def progress(done: int, total: int) -> None:
            self._check_stop()
            self._progress = {"doing": doing, "done": done, "total": total}

        progress(0, 0)
        return progress

    def _check_stop(self) -> None:
        if self._stop.is_set():
            raise _StoppedError

    def _digest(self) -> str:
        rows = sorted(repr((segment.key, segment.subject)) for segment in self._folder.sheet().segments)
        return hashlib.sha256("".join(rows).encode()).hexdigest()
