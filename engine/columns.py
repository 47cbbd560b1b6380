"""A table as the Data tab shows it: each column's shape, and the rows in any order."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints, spread_sample
from engine.document import Document
from engine.edits import Edits
from engine.errors import Problem
from engine.features import numbers_of
from engine.jobs import UNWATCHED, Job
from engine.roles import guess_task
from engine.second_table import line_up
from engine.table import Column, Kind, Note, Table
from engine.words import name_order, quoted, rows_named

BARS = 16


@dataclass(frozen=True, eq=False)
class Described:
    table: Table  # with its edits
    rows: Ints  # those that are not deleted
    gaps: tuple[int, ...]
    histograms: tuple[Floats, ...]  # bars from 0 to 1


def describe_columns(table: Table, edits: Edits, job: Job = UNWATCHED) -> Described:
    table = edits.apply(table)
    rows = np.delete(np.arange(table.rows), list(edits.deleted))
    sample = rows[spread_sample(len(rows), 20_000 if len(table.columns) < 200 else 2000)]
    gaps, histograms = [], []
    for position, column in enumerate(table.columns):
        job.report(position / len(table.columns))
        gaps.append(column.take(rows).gap_count if edits.deleted else column.gap_count)
        histograms.append(_histogram(column.take(sample)))
    return Described(table, rows, tuple(gaps), tuple(histograms))


def _histogram(column: Column) -> Floats:
    """Of categories, the most frequent first."""
    known = ~column.gaps
    if not known.any():
        return np.zeros(0)
    if column.numbers is None:
        counts = np.sort(np.unique(column.typed.codes[known], return_counts=True)[1])[::-1][:BARS]
    else:
        values = column.numbers[known].astype(np.float64)
        levels, counts = np.unique(values, return_counts=True)
        if len(levels) > BARS:
            bars = (values - levels[0]) / (levels[-1] - levels[0]) * BARS
            counts = np.bincount(np.minimum(bars.astype(np.intp), BARS - 1))
    heights: Floats = counts / counts.max()
    return heights


def retyped(document: Document, name: str, kind: Kind) -> Document:
    """With one column read as numbers, or as categories."""
    old, settings, tests = document.table[name], document.settings, document.test_table
    new = Column(name, kind, None, old.typed)
    if kind == "number":
        new = Column(name, kind, numbers_of(old), old.cells)
        if new.gap_count == len(new):
            raise Problem(f"{quoted(name)} holds no numbers.")
    table = document.table.with_columns([new])
    if lost := np.flatnonzero(new.gaps & ~old.gaps).tolist():
        note = Note(
            f"{quoted(name)} is read as numbers, so the words in {rows_named(lost)} count as gaps."
        )
        table = replace(table, notes=(*table.notes, note))
    if name == settings.target:
        settings = replace(settings, task=guess_task(new), positive=None, threshold=None)
    if tests:
        tests = line_up(replace(tests, has_header=True), table, settings.target, settings.features)
    return replace(document, table=table, test_table=tests, settings=settings)


def sort_order(described: Described, by: tuple[str, bool] | None, job: Job = UNWATCHED) -> Ints:
    """`by` is a column and whether it descends. Gaps come last either way."""
    rows = described.rows
    if by is None or (column := described.table.find(by[0])) is None:
        return rows
    if column.numbers is not None:
        keys = column.numbers[rows].astype(np.float64)
    else:
        cells = column.typed
        keys = np.where(cells.is_gap, np.nan, _ranks(cells.texts.tolist(), job))[cells.codes[rows]]
    job.check()
    return rows[np.argsort(-keys if by[1] else keys, kind="stable")]


def _ranks(texts: list[str], job: Job) -> Ints:
    if len(texts) <= 20_000:
        order = np.array(
            sorted(range(len(texts)), key=lambda code: name_order(texts[code])), np.intp
        )
    else:
        # Python's sort would hold up the window. Fixed-width bytes sort without its lock.
        keys = np.empty(len(texts), "S48")
        for start in range(0, len(texts), 10_000):
            job.check()
            part = texts[start : start + 10_000]
            keys[start : start + 10_000] = [
                t[:48].casefold().encode(errors="replace") for t in part
            ]
        order = np.lexsort(keys.view(">u8").reshape(len(texts), -1).T[::-1])
    ranks = np.empty(len(texts), np.intp)
    ranks[order] = np.arange(len(texts))
    return ranks
