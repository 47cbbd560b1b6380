"""All background work. The latest request wins for each purpose, and no job waits for another."""

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from engine.errors import Problem
from engine.jobs import Cancelled, Job

T = TypeVar("T")

STOPPED = "Stopped."
# More than there are purposes, so that nothing ever queues.
WORKERS = 64


@dataclass(eq=False)
class Task:
    purpose: str
    label: str  # for the status bar, which offers to cancel a task that has one
    failed: Callable[[str], object]
    job: Job = field(default_factory=Job)
    progress: float = 0.0
    started: float = field(default_factory=time.monotonic)


def _give_way() -> None:
    """Lets the window and urgent jobs have a core first. Only Linux sets this for one thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(5)


class Runner(QObject):
    started = Signal()
    crashed = Signal(object)  # an exception that no one expected
    _arrived = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.tasks: dict[str, Task] = {}
        self._urgent_pool = ThreadPoolExecutor(WORKERS, "knn-job")
        self._pool = ThreadPoolExecutor(WORKERS, "knn-job", _give_way)
        self._futures: list[Future[None]] = []
        self._closed = False
        self._arrived.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def threads_at_work(self) -> int:
        """More than there are `tasks` while a cancelled one winds down."""
        return sum(not future.done() for future in self._futures)

    def start(
        self,
        purpose: str,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[str], object],
        label: str = "",
        drafted: Callable[[Any], object] | None = None,
        urgent: bool = False,
    ) -> None:
        """The callbacks run on the window's thread, and only while this is the latest request."""
        self.cancel(purpose)
        if self._closed:
            return
        task = self.tasks[purpose] = Task(purpose, label, failed)

        def send(callback: Callable[[Any], object], value: object, last: bool = True) -> None:
            self._arrived.emit((task, callback, value, last))

        def run() -> None:
            on_draft = None if drafted is None else lambda draft: send(drafted, draft, False)
            job = Job(
                lambda share: setattr(task, "progress", share),
                on_draft,
                cancelled=task.job.cancelled,
            )
            try:
                job.check()
                send(done, work(job))
            except Cancelled:
                pass
            except Problem as problem:
                send(failed, str(problem))
            except MemoryError:
                send(failed, "There is not enough memory for this.")
            except Exception as error:
                send(self.crashed.emit, error, False)
                send(failed, "Something went wrong here. Your work is unharmed.")

        self._futures = [future for future in self._futures if not future.done()]
        self._futures.append((self._urgent_pool if urgent else self._pool).submit(run))
        self.started.emit()

    def cancel(self, purpose: str) -> None:
        if task := self.tasks.pop(purpose, None):
            task.job.cancelled.set()

    def stop(self, purpose: str) -> None:
        """At the user's wish, so whoever asked is told."""
        if task := self.tasks.get(purpose):
            self.cancel(purpose)
            task.failed(STOPPED)

    def stop_all(self) -> None:
        for purpose in [purpose for purpose, task in self.tasks.items() if task.label]:
            self.stop(purpose)

    def close(self, patience: float) -> None:
        """Waits up to `patience` seconds for the threads to end."""
        self._closed = True
        for purpose in list(self.tasks):
            self.cancel(purpose)
        ended = not wait(self._futures, patience).not_done
        for pool in (self._pool, self._urgent_pool):
            pool.shutdown(wait=ended)

    def _deliver(self, message: tuple[Task, Callable[[Any], object], object, bool]) -> None:
        task, callback, value, last = message
        if self.tasks.get(task.purpose) is task:
            if last:
                del self.tasks[task.purpose]
            callback(value)
