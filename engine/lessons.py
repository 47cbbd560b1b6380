"""Guided tours: TOML files of steps, each of which sets up the window. See docs/lessons.md."""

import math
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from engine.dataset import prepare
from engine.digits.values import METHODS, REFERENCE_COUNTS, Options
from engine.document import Document, TestPoint
from engine.errors import Problem
from engine.explore.probe import USUAL_K
from engine.exports.summaries import score_text
from engine.jobs import UNWATCHED, Job
from engine.opening import generate_document, open_document
from engine.own_rule import OwnRule, Threshold
from engine.plain_data import from_plain
from engine.roles import retarget
from engine.samples import PREFIX, Pattern
from engine.tuning import Trial, tune
from engine.words import listed, percent, quoted, short_number
from resources import FOLDER

T = TypeVar("T")

PLACES = ("explore", "edit", "rule", "judge", "tune", "data", "digits")
_BLANK = re.compile(r"\{(\w+)\}")

# What a step's text may quote in braces: the result that it comes from, and how to word it.
FACTS: dict[str, tuple[str, Callable[[Any], object]]] = {
    "k": ("explanation", lambda e: e.k),
    "answer": ("explanation", lambda e: quoted(e.answer)),
    "reason": ("explanation", lambda e: e.reason),
    "nearest_row": ("explanation", lambda e: f"{e.rows[0] + 1:,}"),
    "nearest_distance": ("explanation", lambda e: short_number(e.distances[0])),
    "tied_ks": (
        "explanation",
        lambda e: listed(map(str, e.each_k_tied.nonzero()[0] + 1)) or "none",
    ),
    "features": ("dataset", lambda d: len(d.features.names)),
    "training_rows": ("dataset", lambda d: f"{len(d.train):,}"),
    "test_rows": ("dataset", lambda d: f"{len(d.test):,}"),
    "root_n": ("dataset", lambda d: round(math.sqrt(len(d.train)))),
    "accuracy": ("evaluation", lambda e: e.matrix.score_text("accuracy")),
    "sensitivity": ("evaluation", lambda e: e.matrix.score_text("sensitivity")),
    "specificity": ("evaluation", lambda e: e.matrix.score_text("specificity")),
    "right": ("evaluation", lambda e: f"{e.matrix.right:,}"),
    "wrong": ("evaluation", lambda e: f"{e.matrix.total - e.matrix.right:,}"),
    "baseline": ("evaluation", lambda e: percent(e.baseline[1])),
    "rarest_class_rows": ("dataset", lambda d: f"{d.outcomes.sizes.min():,}"),
    "training_accuracy": ("rival", lambda e: e.matrix.score_text("accuracy")),
    "own_accuracy": ("own_matrix", lambda m: m.score_text("accuracy")),
    "best_k": ("curve", lambda c: c.best_k),
    "steady_k": ("curve", lambda c: c.steady_k),
    "best_score": ("curve", lambda c: score_text(c.objective, c.mean[c.best_k - 1])),
    "references": ("verdicts", lambda v: f"{len(v.scores.recognizer.outcomes.codes):,}"),
    "digit_error": (
        "verdicts",
        lambda v: f"{v.errors / len(v.scores):.2%}" + " so far" * (len(v.scores) < v.scores.total),
    ),
}


@dataclass(frozen=True)
class Step:
    """What a step does not set stays as the step before left it, until `data` starts afresh."""

    text: str
    action: str = ""
    show: str = "explore"
    data: str | Pattern | None = None  # a sample, a file beside the lesson, or a pattern
    settings: dict[str, Any] = field(default_factory=dict)
    point: dict[str, float | str] = field(default_factory=dict)
    view: dict[str, Any] = field(default_factory=dict)
    rule: tuple[Threshold, ...] | None = None
    on_training: bool = True
    zoom: bool = False
    use_best_k: bool = False
    digits: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    steps: tuple[Step, ...]
    folder: Path
    opened: dict[int, Document] = field(default_factory=dict)  # by the step that names the data


def shipped_lessons() -> list[Path]:
    return sorted((FOLDER / "lessons").glob("*.toml"))


def load_lesson(path: Path) -> Lesson:
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        lesson = Lesson(
            str(content["title"]),
            tuple(from_plain(Step, step) for step in content["step"]),
            path.parent,
        )
        for number, step in enumerate(lesson.steps, 1):
            if unknown := set(_BLANK.findall(step.text + step.action)) - set(FACTS):
                raise ValueError(
                    f"step {number} quotes {{{min(unknown)}}}, which is not a known figure"
                )
            if step.show not in PLACES:
                raise ValueError(f"step {number} must show one of {', '.join(PLACES)}")
        if not lesson.steps:
            raise KeyError("step")
    except KeyError as error:
        raise Problem(f"{path.name} is not a lesson: it has no {error}.") from error
    except (OSError, ValueError, TypeError) as error:
        raise Problem(f"{path.name} is not a lesson: {error}.") from error
    return lesson


def set_up(lesson: Lesson, index: int, job: Job = UNWATCHED) -> tuple[Document | None, Options]:
    """The document and the digit options at a step, whichever way the user came to it."""
    document, options = None, Options()
    for at, step in enumerate(lesson.steps[: index + 1]):
        try:
            if step.data is not None:
                if at not in lesson.opened:
                    lesson.opened[at] = _open(step.data, lesson.folder, job)
                document = lesson.opened[at]
            document = document and _changed(document, step, job)
            options = _with(options, step.digits)
            if options.method not in METHODS or options.references not in REFERENCE_COUNTS:
                raise ValueError("there is no such method or number of references")
        except (Problem, TypeError, ValueError) as error:
            raise Problem(f"Step {at + 1} of the lesson cannot be set up: {error}") from error
    return document, options


def _open(data: str | Pattern, folder: Path, job: Job) -> Document:
    if isinstance(data, str):
        return open_document(data if data.startswith(PREFIX) else str(folder / data), job=job)
    return generate_document(data)


def _changed(document: Document, step: Step, job: Job) -> Document:
    table, settings, given = document.table, document.settings, dict(step.settings)
    if "target" in given:
        settings = retarget(table, settings, table[given.pop("target")].name)
    if "features" in given:
        given["features"] = tuple(table[name].name for name in given["features"])
    values = {table[name].name: value for name, value in step.point.items()}
    rule = document.own_rule if step.rule is None else OwnRule(step.rule)
    settings = _with(settings, given)
    if step.use_best_k:
        trial = Trial(settings.scaling, settings.distance, replace(settings.rule, k=USUAL_K))
        dataset = prepare(table, settings.rows, job=job)
        settings = replace(settings, k=tune(dataset, trial, job).best_k)
    return replace(
        document,
        settings=settings,
        point=TestPoint(document.point.values | values),
        view=_with(document.view, step.view),
        own_rule=rule,
    )


def _with(value: T, changes: dict[str, Any]) -> T:
    return from_plain(type(value), vars(value) | changes)


def filled_in(text: str, results: Mapping[str, object]) -> str:
    """A figure that is not ready, or that the user's changes have left without meaning, is …."""

    def figure(blank: re.Match[str]) -> str:
        source, word = FACTS[blank[1]]
        result = results.get(source)
        dataset = getattr(result, "dataset", None)
        without_classes = source in ("evaluation", "rival") and dataset and not dataset.classes
        return "…" if result is None or without_classes else str(word(result))

    return _BLANK.sub(figure, text)
