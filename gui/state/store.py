"""The one object that owns what is open, and through which every change goes."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from PySide6.QtCore import QObject, QTimer, Signal

from engine.dataset import Part
from engine.digits.values import Options
from engine.document import Document, TestPoint
from engine.errors import MAX_K
from engine.explore.plane import FeaturePlane
from engine.explore.probe import point_at_row
from engine.explore.scene import best_axes
from engine.features import Value
from engine.jobs import Job
from engine.roles import retarget
from engine.samples import CLASS_NAMES, Pattern, generate
from engine.words import quoted
from gui.state.digits import MOST_K, Desk, Digits
from gui.state.results import Results
from gui.state.runner import STOPPED, Runner
from gui.state.session import Focus, Mode, Notice, Playing, Session
from gui.state.stages import Graph

T = TypeVar("T")

# Seconds within which repeats of one change, as from a slider, are a single undo step.
SAME_STEP = 0.8
REST_MS = 250
NOTHING_OPEN = "Drop a CSV or Excel file here, use File › Open, or pick one of the Samples."


class State(QObject):
    zoom_requested = Signal(str)  # reset, neighbors, in or out

    def __init__(self) -> None:
        super().__init__()
        self.session: Session | None = None
        self.focus = Focus()
        self.notice: Notice | None = None
        self.runner = Runner()
        self.graph = Graph(self.runner)
        self.changed = self.graph.changed
        self.results = Results(self.graph, lambda: self.document, lambda: self.focus)
        self.digits = Digits(self.graph, lambda: self.focus.tab == "digits", self.notify)
        self.playing: Playing | None = None
        self._put_aside: tuple[Session | None, Focus, Desk] | None = None
        self._step: tuple[str, float] | None = None
        self.in_gesture = False
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(lambda: self.look(resting=True))

    @property
    def document(self) -> Document | None:
        return self.session.document if self.session else None

    @property
    def own_session(self) -> Session | None:
        """The user's, even while a lesson has the window."""
        return self._put_aside[0] if self._put_aside else self.session

    @property
    def idle(self) -> bool:
        return not self.runner.tasks

    @property
    def brush(self) -> str:
        """The label that the plot's tools give: the user's choice, or else one that fits."""
        dataset, chosen = self.results.dataset.value, self.focus.brush
        if dataset is None:
            return chosen
        if dataset.choice.task == "regress":
            return chosen or f"{sum(dataset.value_range) / 2:.3g}"
        if chosen and (self.focus.mode != "rule" or chosen in dataset.classes):
            return chosen
        return dataset.classes[0] if dataset.classes else CLASS_NAMES[0]

    def why_empty(self) -> str:
        if self.session:
            return ""
        return "Reading…" if "open" in self.runner.tasks else NOTHING_OPEN

    def close(self, patience: float) -> None:
        self._rest.stop()
        self.graph.blockSignals(True)
        self.runner.close(patience)

    # Opening

    def begin(self, session: Session | None) -> None:
        self.results.forget()
        self.session, self._step = session, None
        self.focus = Focus(tab=self.focus.tab, page=self.focus.page)
        self._stir()

    def mark_saved(self, **changes: Any) -> None:
        if self.session:
            self.session = replace(self.session, **changes)
            self.graph.refresh()

    def run(
        self, purpose: str, work: Callable[[Job], T], done: Callable[[T], object], label: str
    ) -> None:
        """A job of its own, whose problem becomes a notice."""

        def failed(problem: str) -> None:
            self.notify(None if problem == STOPPED else Notice(problem, "error"))

        self.runner.start(purpose, work, done, failed, label)
        self.graph.refresh()

    def notify(self, notice: Notice | None) -> None:
        self.notice = notice
        self.graph.refresh()

    def when_settled(self, then: Callable[[], object]) -> None:
        """Runs `then` once no job that the user can see is running."""
        if any(task.label for task in self.runner.tasks.values()) or not self.focus.resting:
            QTimer.singleShot(30, self, lambda: self.when_settled(then))
        else:
            then()

    # Lessons

    def play(self, playing: Playing, document: Document | None, options: Options) -> None:
        self.runner.cancel("open")
        if self._put_aside is None:
            own, seen = self.session, self.document_as_seen()
            own = replace(own, document=seen) if own and seen else None
            self._put_aside = own, self.focus, self.digits.desk
        self.focus = replace(self.focus, worked=None)
        self.playing, self.notice, step = playing, None, playing.lesson.steps[playing.step]
        if document and self.document and document.table is self.document.table:
            self._move_to(Session(document, document))
        else:
            self.begin(Session(document, document) if document else None)
        self.digits.set(options=options, own=None, test_image=None, centering=True)
        if step.show in ("explore", "edit", "rule"):
            self.enter(cast(Mode, step.show))
            self.look(rule_on_training=step.on_training)
        elif step.show in ("judge", "tune"):
            self.look(tab="evaluate", page=step.show)
        else:
            self.look(tab=step.show)

    def end_lesson(self) -> None:
        self.runner.cancel("lesson")
        if self._put_aside:
            session, focus, desk = self._put_aside
            self.playing = self._put_aside = None
            self.digits.desk = desk
            self.begin(session)
            self.look(tab=focus.tab, page=focus.page)

    # Changes that can be undone

    def change(self, name: str, **parts: Any) -> None:
        """`name` is what the Undo entry will say."""
        session = self.session
        if session is None or (document := replace(session.document, **parts)) == session.document:
            return
        now, last = time.monotonic(), self._step
        same = (
            last is not None and last[0] == name and (self.in_gesture or now - last[1] < SAME_STEP)
        )
        self._step = name, now
        self._move_to(session.after(name, document, same))

    def gesture(self, active: bool) -> None:
        """All that one press of the mouse does is one undo step."""
        self.in_gesture, self._step = active, None

    def undo(self) -> None:
        if self.focus.tab == "digits":
            self.digits.undo()
        elif self.session and self.session.past:
            self._step = None
            self._move_to(self.session.undone())

    def redo(self) -> None:
        if self.focus.tab == "digits":
            self.digits.redo()
        elif self.session and self.session.future:
            self._step = None
            self._move_to(self.session.redone())

    def configure(self, name: str, **settings: Any) -> None:
        if document := self.document:
            self.change(name, settings=replace(document.settings, **settings))

    def set_k(self, k: int) -> None:
        self.configure("Change k", k=min(max(k, 1), MAX_K))

    def step_k(self, by: int) -> None:
        if self.focus.tab == "digits":
            self.digits.set(k=min(max(self.digits.desk.k + by, 1), MOST_K))
        elif document := self.document:
            self.set_k(document.settings.k + by)

    def reshuffle(self) -> None:
        if document := self.document:
            self.gesture(False)
            self.configure("Reshuffle", seed=(document.settings.seed + 1) % 2**31)

    def show_best_axes(self) -> None:
        def show(names: tuple[str, ...]) -> None:
            self.show(x=names[0], y=names[-1], picture="features")

        if recipe := self.results.recipe.fresh:
            self.run("best axes", lambda job: best_axes(recipe, job), show, "Choosing axes")

    def regenerate(self, pattern: Pattern) -> None:
        self.change("Generate", table=generate(pattern), pattern=pattern)

    def show(self, **view: Any) -> None:
        document = self.document_as_seen()
        if document and (wanted := replace(document.view, **view)) != document.view:
            self.gesture(False)
            self.change("Change View", view=wanted)

    def choose_target(self, target: str | None) -> None:
        if document := self.document:
            settings = retarget(document.table, document.settings, target)
            view = replace(document.view, x=None, y=None)
            self.change("Choose Target", settings=settings, view=view)

    def use_feature(self, name: str, used: bool) -> None:
        if document := self.document:
            settings = document.settings
            if name == settings.target:
                settings = retarget(document.table, settings, None)
            chosen = {*settings.features, name} - (set() if used else {name})
            features = tuple(column for column in document.table.names if column in chosen)
            step = f"{'Use' if used else 'Leave Out'} {quoted(name, 24)}"
            self.change(step, settings=replace(settings, features=features))

    def move_point(self, values: dict[str, Value]) -> None:
        if document := self.document:
            self.change("Move Test Point", point=TestPoint(document.point.values | values))

    def inspect_row(self, part: Part, position: int) -> None:
        """Makes a row the test point, and goes to where its neighbors show."""
        if dataset := self.results.dataset.fresh:
            self.gesture(False)
            self.change("Pick Row", point=point_at_row(dataset, part, position))
            self.look(tab="explore", mode="explore", tool="point")

    def inspect_scored(self, position: int) -> None:
        if scored := self.results.evaluation.fresh:
            self.inspect_row(scored.dataset.scored, position)

    def document_as_seen(self) -> Document | None:
        """With the axes that were chosen for the user written into its view."""
        document, scene = self.document, self.results.scene.fresh
        if document is None or scene is None or not isinstance(scene.plane, FeaturePlane):
            return document
        x, y = (axis.feature for axis in scene.plane.axes)
        return replace(document, view=replace(document.view, x=x, y=y))

    # Attention

    def enter(self, mode: Mode) -> None:
        """Points are edited among the training rows, and rules are drawn on features."""
        if (document := self.document) and mode != "explore":
            view = document.view
            picture = view.picture if (mode, view.picture) == ("edit", "components") else "features"
            self.show(picture=picture, rows="train" if mode == "edit" else view.rows)
        tool = {"explore": "point", "edit": "paint", "rule": "upright"}[mode]
        self.look(tab="explore", mode=mode, tool=tool, cell=None)

    def look(self, **changes: Any) -> None:
        focus = replace(self.focus, **changes)
        if focus.tab != self.focus.tab and self.notice and self.notice.kind in ("hint", "done"):
            self.notice = None
        if focus != self.focus:
            self.focus = focus
            if "grid" in changes:
                self._stir()
            else:
                self.graph.refresh()

    def _move_to(self, session: Session) -> None:
        before, after = self.document, session.document
        self.session = session
        if before and before.table is not after.table:
            self.focus = replace(self.focus, sort=None)
        if before and (before.table, before.settings.target) != (
            after.table,
            after.settings.target,
        ):
            self.focus = replace(self.focus, cell=None, brush="")
        if after.view.picture == "parallel" or (
            self.focus.mode == "edit" and after.view.rows != "train"
        ):
            self.focus = replace(self.focus, mode="explore", tool="point")
        if self.notice and self.notice.fleeting:
            self.notice = None
        self._stir()

    def _stir(self) -> None:
        self.focus = replace(self.focus, resting=False, hovered=None)
        self._rest.start()
        self.graph.refresh()
