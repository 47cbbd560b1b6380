"""The Digits tab's part of the state: the drawing, the references, and what they give."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from engine.digits import desk
from engine.digits.taught import Taught
from engine.digits.values import Drawing, LabeledImages, Options, Reading
from engine.jobs import Job
from engine.votes import Rule
from gui.state.runner import STOPPED
from gui.state.session import MOST_UNDO_STEPS, Notice
from gui.state.stages import Call, Graph, Stage, call

if TYPE_CHECKING:
    from engine.digits.recognizer import Recognizer
    from engine.digits.scoring import Scores, Verdicts

T = TypeVar("T")

MOST_K = 25


@dataclass(frozen=True, eq=False)
class Ink:
    """Holds a drawing, whose arrays cannot be compared, so that it counts by identity."""

    drawing: Drawing = ()


@dataclass(frozen=True)
class Desk:
    ink: Ink = field(default_factory=Ink)
    options: Options = field(default_factory=Options)
    k: int = 5
    centering: bool = True
    own: LabeledImages | None = None  # the user's references
    own_path: Path | None = None
    cell: tuple[int, int] | None = None  # of the matrix: predicted, truth
    test_image: int | None = None  # shown in place of the drawing
    neighbor: int | None = None  # compared with what the model sees


class Digits:
    def __init__(
        self, graph: Graph, in_sight: Callable[[], bool], notify: Callable[[Notice], None]
    ) -> None:
        self.desk = Desk()
        self.past: list[Ink] = []
        self.future: list[Ink] = []
        self._graph, self._in_sight, self._notify = graph, in_sight, notify
        self._shelf_version = 0
        self.taught = Stage(graph, self._plan_taught)
        self.references = Stage(graph, self._plan_references, "Preparing the references")
        self.recognizer = Stage(graph, self._plan_recognizer)
        self.reading = Stage(graph, self._plan_reading, follows=True)
        self.scores = Stage(graph, self._plan_scores, "Scoring MNIST's test images")
        self.verdicts = Stage(graph, self._plan_verdicts, follows=True)

    def set(self, **changes: Any) -> None:
        self.desk = replace(self.desk, **changes)
        self._graph.refresh()

    def choose(self, **options: Any) -> None:
        own = None if "references" in options else self.desk.own
        chosen = replace(self.desk.options, **options)
        self.set(options=chosen, own=own, test_image=None, neighbor=None)

    def choose_method(self, method: str) -> None:
        self.choose(method=method, deskew=Options.of_method(method).deskew)

    def draw(self, drawing: Drawing, same_step: bool = False) -> None:
        if not same_step:
            self.past = [*self.past[-MOST_UNDO_STEPS:], self.desk.ink]
        self.future = []
        self._show(Ink(drawing))

    def clear(self) -> None:
        if self.desk.ink.drawing:
            self.draw(())
        else:
            self._show(self.desk.ink)

    def undo(self) -> None:
        if self.past:
            self.future.append(self.desk.ink)
            self._show(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.desk.ink)
            self._show(self.future.pop())

    def open_picture(self, read: Callable[[], bytes]) -> None:
        self._run("picture", lambda job: desk.open_picture(read()), self.draw)

    def open_references(self, source: str) -> None:
        def opened(own: LabeledImages) -> None:
            self.set(own=own, own_path=Path(source), test_image=None, neighbor=None, cell=None)

        self._run("references", lambda job: desk.open_references(source, job), opened, "Reading")

    def teach(self, label: str) -> None:
        ink = self.desk.ink
        self._run(
            f"teach {id(ink)}", lambda job: desk.teach(ink.drawing, label), self.reload_taught
        )

    def unteach(self, key: str) -> None:
        self._run(f"unteach {key}", lambda job: desk.unteach(key), self.reload_taught)

    def reload_taught(self, _: object = None) -> None:
        self._shelf_version += 1
        self._graph.refresh()

    def _show(self, ink: Ink) -> None:
        self.set(ink=ink, test_image=None, neighbor=None)

    def _run(
        self, purpose: str, work: Callable[[Job], T], done: Callable[[T], object], label: str = ""
    ) -> None:
        def failed(problem: str) -> None:
            if problem != STOPPED:
                self._notify(Notice(problem, "error"))

        self._graph.runner.start(purpose, work, done, failed, label)

    def _plan_taught(self) -> Call[Taught]:
        return call(_load_taught, self._shelf_version, wanted=self._in_sight())

    def _plan_references(self) -> "Call[Recognizer]":
        return call(desk.prepare, self.desk.options, self.desk.own, wanted=self._in_sight())

    def _plan_recognizer(self) -> "Call[Recognizer]":
        return call(desk.with_taught, self.references.need(), self.taught.need())

    def _plan_reading(self) -> Call[Reading | None] | None:
        now = self.desk
        if now.test_image is not None and (scores := self.scores.value) is not None:
            return call(desk.read_test_image, Rule(now.k), now.test_image, scores)
        if not now.ink.drawing:
            return None
        return call(_read, self.recognizer.need(), Rule(now.k), now.centering, now.ink)

    def _plan_scores(self) -> "Call[Scores]":
        """Without the taught examples, so that teaching does not start it all again."""
        return call(desk.score_references, self.references.need(), wanted=self._in_sight())

    def _plan_verdicts(self) -> "Call[Verdicts] | None":
        scores = self.scores.fresh
        return None if scores is None else call(desk.judge, Rule(self.desk.k), scores)


def _load_taught(version: int, job: Job) -> Taught:
    """`version` only tells the stage that the folder has changed."""
    return desk.load_taught()


def _read(
    recognizer: "Recognizer", rule: Rule, centering: bool, ink: Ink, job: Job
) -> Reading | None:
    return desk.read(recognizer, ink.drawing, rule, centering)
