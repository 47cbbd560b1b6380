"""Opening and saving. Nothing that is open gives way until its successor has been read."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from engine.digits.desk import picture_bytes
from engine.document import Document, TestPoint
from engine.jobs import Job
from engine.opening import Origin, generate_document, open_origin, with_test_file
from engine.samples import PREFIX, Pattern
from engine.storage import refuse_overwriting
from engine.table import ReadOptions
from engine.words import counted
from engine.workspace import SUFFIX, is_workspace, save_workspace
from gui.shell import dialogs, preferences
from gui.shell.pictures import png_bytes
from gui.state.runner import STOPPED
from gui.state.session import Notice, Session
from gui.state.store import State

PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp"}
WELCOME = (
    "Click the plot to move the test point, then slide k and watch the vote change. "
    "Drop a CSV here to use your own data."
)


class Files:
    def __init__(self, state: State, window: QWidget) -> None:
        self._state, self._window = state, window

    # Opening

    def open(self, source: str) -> None:
        """Whatever it is: a table, a workspace, a sample or a picture of a digit."""
        if Path(source).suffix.lower() in PICTURE_SUFFIXES:
            self._open_picture(lambda: picture_bytes(Path(source)))
        else:
            self.read(Origin(source if source.startswith(PREFIX) else str(Path(source).absolute())))

    def welcome(self) -> None:
        def read(job: Job) -> Document:
            document = open_origin(origin, job)
            point = TestPoint({"credit_score": 605.0, "income": 41_000.0})
            return replace(
                document, settings=replace(document.settings, test_size=0.0), point=point
            )

        def opened(document: Document) -> None:
            self._state.notice = self._state.notice or Notice(WELCOME)
            self._state.begin(Session(document, document, origin))

        origin = Origin(f"{PREFIX}borrowers")
        self._state.run("open", read, opened, "Reading")

    def read(self, origin: Origin) -> None:
        def failed(problem: str) -> None:
            readable = origin.source is None or (
                Path(origin.source).is_file() and not is_workspace(Path(origin.source))
            )
            offers = (("Import settings…", lambda: self.adjust_import(origin)),) * readable
            self._state.notify(None if problem == STOPPED else Notice(problem, "error", offers))

        def opened(document: Document) -> None:
            self.when_free(lambda: self._begin(document, origin))

        self._state.runner.start(
            "open", lambda job: open_origin(origin, job), opened, failed, "Reading"
        )
        self._state.graph.refresh()

    def _begin(self, document: Document, origin: Origin | None) -> None:
        state = self._state
        path = (
            Path(origin.source)
            if origin and origin.source and not origin.source.startswith(PREFIX)
            else None
        )
        workspace = path if path and is_workspace(path) else None
        state.notice = self._notice_of(document)
        state.begin(Session(document, document, None if workspace else origin, workspace))
        if state.focus.tab == "digits":
            state.look(tab="explore")
        if path:
            state.run(
                "recent", lambda job: preferences.add_recent_file(str(path)), lambda _: None, ""
            )

    def _notice_of(self, document: Document) -> Notice | None:
        """An assumption that the reader had to make comes first, with the way to change it."""
        notes = sorted(document.table.notes, key=lambda note: note.options is None)
        if not notes:
            return None
        first = notes[0]
        offers: list[tuple[str, Callable[[], object]]] = []
        if options := first.options:
            offers.append((first.remedy, lambda: self.read_again(options)))
        if len(notes) > 1:
            offers.append(
                (counted(len(notes) - 1, "more note"), lambda: self._state.look(tab="data"))
            )
        return Notice(first.text, "warning" if first.options else "hint", tuple(offers))

    def choose_table(self) -> None:
        if source := dialogs.file_to_open(self._window, "Open"):
            self.open(source)

    def choose_test_file(self) -> None:
        state = self._state
        if (document := state.document) is None or not (
            source := dialogs.file_to_open(self._window, "Test on a separate file")
        ):
            return

        def opened(tested: Document) -> None:
            if state.document and state.document.table is document.table:
                state.change("Test on a File", test_table=tested.test_table)

        state.run("open", lambda job: with_test_file(document, source, job), opened, "Reading")

    def generate(self, pattern: Pattern) -> None:
        def begin() -> None:
            self._state.runner.cancel("open")
            self._begin(generate_document(pattern), None)
            self._state.enter("explore" if pattern.rows else "edit")

        self.when_free(begin)

    def can_read_again(self) -> bool:
        return self._state.session is not None and self._state.session.origin is not None

    def read_again(self, options: ReadOptions) -> None:
        if (session := self._state.session) and session.origin:
            self.read(replace(session.origin, options=options))

    def adjust_import(self, origin: Origin | None = None) -> None:
        from gui.data.import_settings import ImportSettings  # seldom needed, so not at start-up

        if origin := origin or (self._state.session.origin if self._state.session else None):
            ImportSettings(self._state, origin, self.read, self._window).open()

    def take(self, offered: QMimeData) -> None:
        """From a drop or the clipboard. A spreadsheet offers its cells as a picture too."""
        paths = [url.toLocalFile() for url in offered.urls() if url.isLocalFile()]
        on_digits = self._state.focus.tab == "digits"
        if paths:
            self.open(paths[0])
        elif offered.hasImage() and (on_digits or not offered.text().strip()):
            image = QImage(offered.imageData())
            self._open_picture(lambda: png_bytes(image))
        elif offered.text().strip() and not on_digits:
            self.read(Origin(pasted=offered.text()))
        else:
            wanted = "picture" if on_digits else "cells and no picture"
            self._state.notify(
                Notice(f"The clipboard holds no {wanted}.", "warning", fleeting=True)
            )

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def choose_picture(self) -> None:
        if source := dialogs.file_to_open(
            self._window, "Open a picture of a digit", dialogs.PICTURES
        ):
            self._open_picture(lambda: picture_bytes(Path(source)))

    def choose_references(self) -> None:
        if source := dialogs.file_to_open(self._window, "Open a table of 28×28 images"):
            self._state.look(tab="digits")
            self._state.digits.open_references(source)

    def _open_picture(self, read: Callable[[], bytes]) -> None:
        self._state.look(tab="digits")
        self._state.digits.open_picture(read)

    # Saving

    def when_free(self, then: Callable[[], object]) -> None:
        """Runs `then` once the open work may be dropped, which is never if the user cancels."""
        self._state.end_lesson()
        session = self._state.session
        if session is None or not session.needs_saving:
            then()
        elif (answer := dialogs.ask_to_save(self._window, session.document.table.name)) == "save":
            # Changes made while the file is written get their own question.
            self.save(lambda: self.when_free(then))
        elif answer == "discard":
            then()

    def save(self, then: Callable[[], object] | None = None, rename: bool = False) -> None:
        state = self._state
        if (session := state.session) is None or (document := state.document_as_seen()) is None:
            return
        path = None if rename else session.workspace
        path = path or dialogs.file_to_write(
            self._window, "Save workspace", Path(document.table.name).stem, SUFFIX
        )
        if path is None:
            return

        def write(job: Job) -> None:
            refuse_overwriting(path, document.inputs)
            save_workspace(document, path, job)
            preferences.add_recent_file(str(path))

        def saved(_: None) -> None:
            if state.document and state.document.table is document.table:
                state.mark_saved(saved=document, workspace=path)
            state.notify(Notice(f"Saved {path.name}.", "done", fleeting=True))
            if then:
                then()

        state.run(f"write {path}", write, saved, "Saving")
