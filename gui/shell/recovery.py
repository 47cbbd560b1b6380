"""Keeps a copy of unsaved work, and offers one that a crashed window left behind."""

import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine import recovery
from engine.document import Document
from gui.shell.files import Files
from gui.state.session import Notice, Session
from gui.state.store import State

DELAY_MS = 1500


def _lock_of(folder: Path) -> QLockFile:
    """Held for as long as its window lives, however long that is."""
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)
    return lock


class Recovery(QObject):
    def __init__(self, state: State, files: Files) -> None:
        super().__init__(state)
        self._state, self._files = state, files
        self._folder = recovery.recovery_folder() / uuid.uuid4().hex
        self._lock = _lock_of(self._folder)
        self._copy: recovery.Copy | None = None
        self._seen: Session | None = None
        self._warned = False
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.keep)
        state.changed.connect(self._watch)

    def _watch(self) -> None:
        if self._state.own_session is not self._seen and not self._timer.isActive():
            self._timer.start()

    def keep(self) -> None:
        """Also removes the copy once there is nothing unsaved."""
        runner, folder, earlier = self._state.runner, self._folder, self._copy
        if "recovery" in runner.tasks:
            self._timer.start()
            return
        self._seen = session = self._state.own_session
        if session and session.changed:
            if not self._lock.isLocked():
                with suppress(OSError):
                    folder.parent.mkdir(parents=True, exist_ok=True)
                self._lock.tryLock(0)
            runner.start(
                "recovery",
                lambda job: recovery.keep_copy(folder, session.document, earlier, job),
                self._kept,
                self._failed,
            )
        elif earlier:
            runner.start(
                "recovery", lambda job: recovery.discard_copy(folder), self._kept, self._failed
            )

    def _kept(self, copy: recovery.Copy | None) -> None:
        self._copy = copy

    def _failed(self, problem: str) -> None:
        if not self._warned:
            self._warned = True
            self._state.notify(
                Notice(f"Your work could not be recovered after a crash. {problem}", "warning")
            )

    def close(self) -> None:
        self._timer.stop()
        recovery.discard_copy(self._folder)
        self._lock.unlock()

    def offer(self) -> None:
        """The newest first. A copy stays until the user recovers or discards it."""
        copies = recovery.recovery_folder().glob(f"*/{recovery.LATEST}")
        for latest in sorted(copies, key=lambda path: -path.stat().st_mtime):
            folder, lock = latest.parent, _lock_of(latest.parent)
            if (name := recovery.name_of_copy(folder)) is not None and lock.tryLock(0):
                lock.unlock()
                offers = (
                    ("Recover it", partial(self._recover, folder)),
                    ("Discard it", partial(self._discard, folder)),
                )
                self._state.notify(
                    Notice(f"kNN Explorer closed with unsaved work on {name}.", "warning", offers)
                )
                return

    def _discard(self, folder: Path) -> None:
        recovery.discard_copy(folder)
        self._state.notify(None)
        self.offer()

    def _recover(self, folder: Path) -> None:
        def adopt(document: Document) -> None:
            # The old copy becomes this window's own, so that there is never a moment without one.
            self._state.runner.cancel("recovery")
            self.close()
            self._folder, self._lock, self._copy = folder, _lock_of(folder), None
            self._lock.tryLock(0)
            self._state.notice = None
            self._state.begin(Session(document, None))

        self._state.run(
            "open",
            lambda job: recovery.recover(folder, job),
            lambda document: self._files.when_free(lambda: adopt(document)),
            "Recovering",
        )
