"""The state's values: the open document with its history, and where the user's attention is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from engine.dataset import Dataset
from engine.document import Document
from engine.explore.decision_map import Grid
from engine.lessons import Lesson
from engine.opening import Origin

MOST_UNDO_STEPS = 200

Tab = Literal["explore", "evaluate", "data", "digits"]
Mode = Literal["explore", "edit", "rule"]
TABS: tuple[Tab, ...] = ("explore", "evaluate", "data", "digits")


class Step(NamedTuple):
    name: str
    document: Document


@dataclass(frozen=True, eq=False)
class Session:
    document: Document
    saved: Document | None  # as it was opened or last saved; None for recovered work
    origin: Origin | None = None  # if the table can be read again
    workspace: Path | None = None
    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def after(self, name: str, document: Document, same_step: bool) -> "Session":
        past = self.past if same_step else (*self.past, Step(name, self.document))
        return replace(self, document=document, past=past[-MOST_UNDO_STEPS:], future=())

    def undone(self) -> "Session":
        name, document = self.past[-1]
        future = (*self.future, Step(name, self.document))
        return replace(self, document=document, past=self.past[:-1], future=future)

    def redone(self) -> "Session":
        name, document = self.future[-1]
        past = (*self.past, Step(name, self.document))
        return replace(self, document=document, past=past, future=self.future[:-1])

    @property
    def changed(self) -> bool:
        """Whether more than the view and the test point differ from what was opened or saved."""
        saved = self.saved
        return saved is None or replace(self.document, view=saved.view, point=saved.point) != saved

    @property
    def needs_saving(self) -> bool:
        """Settings alone are worth a question only where there is a workspace to put them in."""
        now, saved = self.document, self.saved
        by_hand = saved is None or (now.edits, now.own_rule) != (saved.edits, saved.own_rule)
        return by_hand or (self.workspace is not None and self.changed)


@dataclass(frozen=True)
class Focus:
    """Neither saved nor undone."""

    tab: Tab = "explore"
    mode: Mode = "explore"
    tool: str = "point"
    brush: str = ""  # the label that tools give
    grid: Grid | None = None  # what the plot shows, a cell for each pixel
    resting: bool = False  # the user has paused, so work that only looks ahead may run
    hovered: int | None = None  # among the neighbors
    worked: int | None = None  # the neighbor whose arithmetic is shown
    cell: tuple[int, int] | None = None  # of the matrix: predicted, truth
    score: tuple[str, int | None] | None = None  # under the mouse: its name and class
    shares: bool = False
    rule_on_training: bool = True
    page: Literal["judge", "tune"] = "judge"
    listing: Literal["errors", "suspects"] = "errors"
    folds: int = 10
    objective: str | None = None
    max_k: int = 50
    comparing: Dataset | None = None  # slow jobs run when asked, and for that dataset only
    weighing: Dataset | None = None
    sort: tuple[str, bool] | None = None  # the Data tab's column, and whether it descends


class Playing(NamedTuple):
    lesson: Lesson
    step: int


@dataclass(frozen=True, eq=False)
class Notice:
    text: str
    kind: Literal["hint", "done", "warning", "error"] = "hint"
    offers: tuple[tuple[str, Callable[[], object]], ...] = ()
    fleeting: bool = False  # whether the next change clears it
