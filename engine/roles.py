"""Guesses which column to predict, which to measure with, and which to leave out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import spread_sample
from engine.errors import MAX_CLASSES, Problem
from engine.jobs import UNWATCHED, Job
from engine.settings import Settings, Task
from engine.table import Column, Table
from engine.words import quoted, words_of

PIXELS = 28 * 28
# Words that name an outcome, and how surely.
_OUTCOME_WORDS = {
    8: "target label labels class classes outcome response klasse classe clase",
    6: "species diagnosis survived churn variety default result exited attrition fraud purchased "
    "approved income_class especie espèce art",
    2: "y type category quality status grade disease group decision price charges medv salary "
    "sales mpg",
}
OUTCOME_WORDS = {word: score for score, line in _OUTCOME_WORDS.items() for word in line.split()}
ID_WORDS = {"id", "uuid", "guid", "ssn", "isbn"}
SERIAL_WORDS = {"no", "nr", "num", "number", "code", "key", "index", "idx", "row", "serial", "obs"}
NAME_WORDS = {"name", "surname", "firstname", "lastname", "username", "email", "phone", "url"}


@dataclass(frozen=True)
class Roles:
    target: str | None
    reasons: dict[str, str]  # why a column makes a poor feature
    images: bool


def guess_roles(table: Table, job: Job = UNWATCHED) -> Roles:
    pixels = pixel_columns(table)
    reasons = {}
    for position, column in enumerate(table.columns):
        job.check()
        if column.name not in pixels and (reason := _reason(table, position)):
            reasons[column.name] = reason
    usable = [c for c in table.columns if c.name not in reasons and c.name not in pixels]
    if pixels:
        return Roles(usable[0].name if usable else None, reasons, True)
    # A small table's labels can look like names, or be all alike, and still be what to predict.
    named = [c for c in table.columns if _name_score(c) >= 6 and c.gap_count < table.rows]
    choices = [c for c in table.columns if c in usable or (c in named and _few_labels(c))]
    if len(choices) < 2 and len(table.columns) > 1 and table.columns[-1].kind == "category":
        choices = [*choices, table.columns[-1]]
    target = max(choices[::-1], key=lambda c: _merit(c, choices)) if len(choices) > 1 else None
    return Roles(None if target is None else target.name, reasons, False)


def guess_task(column: Column | None) -> Task:
    if column is None:
        return "similar"
    return "regress" if column.kind == "number" and not _holds_classes(column) else "classify"


def choose_settings(
    table: Table,
    roles: Roles,
    target: str | None = None,
    features: Sequence[str] | None = None,
    **given: Any,
) -> Settings:
    """The settings for a table: what the user has given, and guesses for the rest."""
    chosen = None if features is None else tuple(dict.fromkeys(table[f].name for f in features))
    if given.get("task") == "similar":
        target = None
    elif target is not None:
        target = table[target].name
    elif chosen and roles.target in chosen:
        rest = [column for column in table.columns if column.name not in chosen]
        target = max(rest, key=lambda column: _merit(column, rest)).name if rest else None
    else:
        target = roles.target
    if chosen is None:
        chosen = tuple(n for n in table.names if n != target and n not in roles.reasons)
    elif target in chosen:
        raise Problem(f"{quoted(str(target))} cannot be both the target and a feature.")
    guesses: dict[str, Any] = {"task": guess_task(table[target] if target else None)}
    if roles.images:
        guesses["scaling"] = "none"
    return Settings(target, chosen, **guesses | given)


def retarget(table: Table, settings: Settings, target: str | None) -> Settings:
    """The old target does not become a feature by itself: it often gives the new one away."""
    features = tuple(name for name in settings.features if name != target)
    if not features and settings.target and settings.target != target:
        features = (settings.target,)
    task = guess_task(table[target] if target else None)
    return replace(
        settings, target=target, features=features, task=task, positive=None, threshold=None
    )


def pixel_columns(table: Table) -> set[str]:
    """784 columns in a row, all within 0 to 255, beside at most a label and an ID."""
    extra = len(table.columns) - PIXELS
    if not 0 <= extra <= 2:
        return set()
    label_last = extra and _name_score(table.columns[-1]) > _name_score(table.columns[0])
    for start in (extra - 1, extra) if label_last else (extra, max(extra - 1, 0)):
        block = table.columns[start : start + PIXELS]
        first = table.columns[0].numbers
        if start == extra == 1 and first is not None and np.ptp(first) == 0 and table.rows > 20:
            continue  # A blank corner pixel, so the label is at the other end.
        if all(
            c.numbers is not None and not ((c.numbers < 0) | (c.numbers > 255)).any() for c in block
        ):
            return {column.name for column in block}
    return set()


def _sample(column: Column) -> Any:
    """Some of the column's numbers or codes, without gaps."""
    part = column.take(spread_sample(len(column), 5000))
    return (part.typed.codes if part.numbers is None else part.numbers)[~part.gaps]


def _reason(table: Table, position: int) -> str | None:
    column = table.columns[position]
    words = words_of(column.name)
    if column.gap_count == table.rows:
        return "empty"
    if column.kind == "date" or words[-1:] in (["timestamp"], ["date"], ["datetime"]):
        return "dates"
    if _is_constant(column):
        return "the same in every row" if table.rows > 1 else None
    values = _sample(column)
    distinct = len(np.unique(values)) / max(1, len(values))
    whole = column.numbers is None or bool((values == np.round(values)).all())
    unnamed = re.fullmatch(r"column_\d+|Unnamed: ?\d+|X|\.\.\.\d+|#", column.name)
    if whole and words and (words[-1] in ID_WORDS or words[0] == "id") and _name_score(column) < 8:
        return "an ID"
    if column.kind == "text":
        return "names" if NAME_WORDS & set(words) else _text_reason(column)
    if NAME_WORDS & set(words[-1:]) and whole and distinct > (0.5 if table.rows < 100 else 0.1):
        return "names"
    if whole and distinct > 0.95 and table.rows >= 8 and SERIAL_WORDS & set(words[-1:]):
        return "an ID"
    if column.numbers is None or not whole or len(table.columns) < 3:
        return None
    if distinct == 1 and table.rows >= (4 if unnamed and table.has_header else 10):
        counts_up = np.nanmax(column.numbers) - np.nanmin(column.numbers) == table.rows - 1
        if counts_up and (unnamed or (position == 0 and np.nanmin(column.numbers) <= 1)):
            return "row numbers"
    if position == 0 and table.has_header and unnamed and column.name != "X" and distinct > 0.95:
        return "row numbers"
    if position == 0 and table.rows >= 20 and distinct > 0.8 and np.median(values) >= 1e5:
        # Nothing but its place and its size tells an unnamed ID from a large measurement.
        return "an ID" if unnamed or (words[-1:] and words[-1].endswith("id")) else None
    return None


def _text_reason(column: Column) -> str:
    texts = [column.text(row) for row in spread_sample(len(column), 50)]
    coded = sum(" " not in text and any(map(str.isdigit, text)) for text in texts)
    return "an ID" if coded > len(texts) / 2 else "free text"


def _is_constant(column: Column) -> bool:
    if column.numbers is not None:
        varies = np.ptp(column.numbers[:64]) > 0
        return not varies and bool(np.nanmin(column.numbers) == np.nanmax(column.numbers))
    return column.kind == "category" and len(column.categories.names) + bool(column.gap_count) == 1


def _few_labels(column: Column) -> bool:
    return len(np.unique(_sample(column))) <= MAX_CLASSES


def _holds_classes(column: Column) -> bool:
    values = _sample(column)
    distinct = len(np.unique(values))
    if column.numbers is None or distinct <= 2:
        return distinct <= MAX_CLASSES
    if not (values == np.round(values)).all():
        return distinct <= 5 and 4 * distinct <= len(values)
    if _name_score(column) >= 8 and "target" not in words_of(column.name):
        return distinct <= MAX_CLASSES
    dense = np.ptp(values) < 2 * distinct and values.min() <= 1 and 10 * distinct <= len(values)
    return bool(
        (distinct <= 12 and 2 * distinct <= max(len(values), 8)) or (dense and distinct <= 30)
    )


def _name_score(column: Column) -> int:
    words = words_of(column.name)
    score = max((OUTCOME_WORDS.get(word, 0) for word in words[:1] + words[-1:]), default=0)
    # "Class" surely names the outcome; "passenger class" may not.
    return score if len(words) == 1 else score // 2


def _merit(column: Column, among: list[Column]) -> float:
    """How much a column looks like the thing to predict."""
    place = 2.5 if column is among[-1] else 1.5 if column is among[0] else 0.0
    named = _name_score(column)
    if not _holds_classes(column):
        # x and y are coordinates more often than not.
        return place + (0 if words_of(column.name) == ["y"] and column is not among[-1] else named)
    only_labels = column.numbers is None and sum(c.numbers is None for c in among) == 1
    calendar = words_of(column.name)[-1:] in (["year"], ["month"], ["day"], ["sex"], ["gender"])
    flag = column is among[-1] and len(np.unique(_sample(column))) == 2
    values = 3 + (column.numbers is None) * 0.75 - calendar * 2
    values += 2.5 if flag or (only_labels and place) else only_labels
    return place + named + values - 3 * column.gap_count / len(column)
