"""Results that recompute themselves, each only when its own inputs change."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

from gui.state.runner import STOPPED, Runner

T = TypeVar("T")

# Seconds that an old result may stay undimmed. Most are replaced sooner, and would flicker.
GRACE = 0.08


@dataclass
class Call(Generic[T]):
    """An engine function and its inputs. It is also given `job` and the `hints`."""

    function: Callable[..., T]
    inputs: tuple[Any, ...]
    wanted: bool = field(default=True, compare=False)  # if not, it does not start
    hints: dict[str, Any] = field(default_factory=dict, compare=False)


def call(function: Callable[..., T], *inputs: Any, wanted: bool = True, **hints: Any) -> Call[T]:
    return Call(function, inputs, wanted, hints)


class Waiting(Exception):
    """An input is not ready, or has the `problem` that is given."""

    def __init__(self, problem: str = "") -> None:
        self.problem = problem


class Stage(Generic[T]):
    """`plan` says what to compute from the present state, or gives None if there is nothing.

    A stage that `follows` the mouse finishes its job even if the last input has moved on, since
    otherwise a quick hand would never see a result.
    """

    def __init__(
        self,
        graph: "Graph",
        plan: Callable[[], Call[T] | None],
        label: str = "",
        follows: bool = False,
    ) -> None:
        self.value: T | None = None  # the last result, which may be out of date
        self.problem = ""
        self.current = True
        self._graph, self._plan, self.label, self._follows = graph, plan, label, follows
        self._purpose = f"stage {len(graph.stages)}"
        self._done: Call[T] | None = None
        self._running: Call[T] | None = None
        self._failure = ""
        self._drafted = False
        self._stale_since = 0.0
        graph.stages.append(self)

    @property
    def late(self) -> bool:
        """Whether the value has been out of date for long enough to dim."""
        waiting = not self.current and not self._drafted
        return waiting and time.monotonic() - self._stale_since >= GRACE

    @property
    def running(self) -> bool:
        return self._running is not None

    @property
    def fresh(self) -> T | None:
        """The value, if it is a result or a draft for the present inputs."""
        return self.value if self.current or self._drafted else None

    def need(self) -> T:
        """For the plans of later stages."""
        if self.problem or not self.current or self._done is None:
            raise Waiting(self.problem)
        return cast(T, self.value)

    def update(self) -> None:
        try:
            planned = self._plan()
        except Waiting as waiting:
            self._halt()
            if waiting.problem:
                self._settle(None, None, waiting.problem)
            else:
                self._go_stale()
            return
        if planned is None:
            self._halt()
            self._settle(None, None, "")
        elif planned == self._done:
            self._halt()
            self._settle(planned, self.value, self._failure)
        elif not self._awaits(planned):
            self._halt()
            self._go_stale()
            if planned.wanted:
                self._start(planned)

    def stop(self) -> None:
        self._graph.runner.stop(self._purpose)

    def forget(self) -> None:
        self._halt()
        self._settle(None, None, "")

    def _awaits(self, planned: Call[T]) -> bool:
        running = self._running
        if running is None or running.function != planned.function:
            return False
        end = -1 if self._follows else None
        return running.inputs[:end] == planned.inputs[:end]

    def _start(self, planned: Call[T]) -> None:
        # Hints hold earlier results, which would otherwise stay alive in a chain.
        self._running = request = Call(planned.function, planned.inputs)

        def finish(value: T | None, problem: str = "") -> None:
            self._running, self._drafted = None, False
            self._settle(request, value, problem)
            self._graph.refresh()

        def draft(value: T) -> None:
            self.value, self._done, self._drafted = value, None, True
            self._graph.refresh()

        self._graph.runner.start(
            self._purpose,
            lambda job: planned.function(*planned.inputs, job=job, **planned.hints),
            finish,
            lambda problem: finish(self.fresh if problem == STOPPED else None, problem),
            self.label,
            draft,
            urgent=self._follows,
        )

    def _halt(self) -> None:
        if self._running is not None:
            self._graph.runner.cancel(self._purpose)
        if self._drafted:
            self._stale_since = time.monotonic()
        self._running, self._drafted = None, False

    def _settle(self, done: Call[T] | None, value: T | None, problem: str) -> None:
        self._done, self.value, self.current = done, value, True
        self.problem = self._failure = problem

    def _go_stale(self) -> None:
        if self.current:
            self._stale_since = time.monotonic()
        self.current, self.problem = False, ""
        self._graph.look_again_soon()


class Graph(QObject):
    """Stages update in the order in which they were made, so each may need the earlier ones."""

    changed = Signal()

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self.runner = runner
        self.stages: list[Stage[Any]] = []
        self._refreshing = self._again = False
        self._dimmer = QTimer(self, singleShot=True, interval=int(GRACE * 1000) + 15)
        self._dimmer.timeout.connect(self._dim)

    def refresh(self) -> None:
        """A view may ask for a change while it redraws, so this never nests."""
        self._again = True
        if self._refreshing:
            return
        self._refreshing = True
        try:
            while self._again:
                self._again = False
                for stage in self.stages:
                    stage.update()
                self.changed.emit()
        finally:
            self._refreshing = False

    def resume(self) -> None:
        for stage in self.stages:
            if stage.problem == STOPPED:
                stage.forget()
        self.refresh()

    def look_again_soon(self) -> None:
        if not self._dimmer.isActive():
            self._dimmer.start()

    def _dim(self) -> None:
        self.changed.emit()
        if any(
            not stage.current and not stage.late and stage.fresh is None for stage in self.stages
        ):
            self._dimmer.start()
