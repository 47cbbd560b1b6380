"""Tables of results, and how they are written as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Ints
from engine.dataset import count_gaps
from engine.errors import Problem
from engine.exports.decimals import number_cells
from engine.features import value_text
from engine.jobs import UNWATCHED, Job, slices
from engine.model import Model
from engine.neighbors import Neighbors
from engine.reading.cells import is_number
from engine.scores import Matrix
from engine.storage import replacing
from engine.table import Column, Table
from engine.votes import Rule, estimate, vote
from engine.words import plain_number

if TYPE_CHECKING:
    from engine.explore.probe import Explanation

# A sheet comes in blocks of rows, the first of which is its header. Its cells are already safe.
Sheet = Iterable[Iterable[Sequence[str]]]
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠].*\w", re.S)
BLOCK_CELLS = 2**16


def defused(text: str) -> str:
    """A spreadsheet shows the result as text. Numbers and bare signs such as + need no help."""
    return f"'{text}" if _FORMULA.match(text) and not is_number(text.strip()) else text


def csv_blocks(sheet: Sheet) -> Iterator[bytes]:
    for rows in sheet:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        yield text.getvalue().encode(errors="replace")


def save_sheet(sheet: Sheet, path: Path) -> None:
    with replacing(path) as file:
        file.writelines(csv_blocks(sheet))


def cells_of(column: Column, rows: Ints) -> list[str]:
    if column.cells is None:
        assert column.numbers is not None
        return number_cells(column.numbers[rows])
    codes, inverse = np.unique(column.cells.codes[rows], return_inverse=True)
    texts = np.array([defused(text) for text in column.cells.texts[codes]], object)
    return list(texts[inverse])


def table_sheet(table: Table, rows: Ints, job: Job = UNWATCHED) -> Sheet:
    yield [[defused(name) for name in table.names]]
    for part in slices(len(rows), max(64, BLOCK_CELLS // len(table.columns))):
        job.report(part.start / len(rows))
        yield zip(*(cells_of(column, rows[part]) for column in table.columns), strict=True)


def prediction_sheet(
    model: Model, rule: Rule, shown: Table, lined_up: Table, neighbors: bool, job: Job = UNWATCHED
) -> Sheet:
    """Every row of a new table with its answer. A row that cannot have one gets blanks."""
    choice, features = model.dataset.choice, model.dataset.features
    gaps = count_gaps(lined_up, choice.features)
    answerable = gaps == 0 if choice.missing == "drop" else gaps < len(choice.features)
    names = _answer_names(model, rule, neighbors)
    yield [_header(shown.names, names)]
    model.index.reuse = max(model.index.reuse, shown.rows)
    for part in slices(shown.rows, 2**20 // (rule.depth + len(names) + len(features.names))):
        rows = np.arange(part.start, part.stop)
        step = job.part(part.start / shown.rows, part.stop / shown.rows)
        asked = answerable[part]
        found = model.search(features.gather(lined_up, rows[asked]), rule.depth, step)
        answers = np.full((len(names), len(rows)), "", object)
        for into, cells in zip(answers, _answer_cells(model, rule, found, neighbors), strict=True):
            into[asked] = cells
        for block in slices(len(rows), max(64, BLOCK_CELLS // (len(names) + len(shown.columns)))):
            job.check()
            own = (cells_of(column, rows[block]) for column in shown.columns)
            yield zip(*own, *answers[:, block].tolist(), strict=True)


def scored_sheet(model: Model, rule: Rule, job: Job = UNWATCHED) -> Sheet:
    """The rows that the matrix counts, each with its answer."""
    scored, names = model.dataset.scored, _answer_names(model, rule, False)
    yield [_header(scored.table.names, ["row", *names])]
    for part in slices(
        len(scored), max(256, BLOCK_CELLS // (len(names) + len(scored.table.columns)))
    ):
        found = model.search_scored(
            part, rule.depth, job.part(part.start / len(scored), part.stop / len(scored))
        )
        rows = scored.rows[part]
        own = (cells_of(column, rows) for column in scored.table.columns)
        yield zip(
            *own, number_cells(rows + 1), *_answer_cells(model, rule, found, False), strict=True
        )


def _header(own: Sequence[str], added: Sequence[str]) -> list[str]:
    """The added columns keep their names, since programs look for them."""
    taken, names = {*own, *added}, []
    for name in own:
        if name in added:
            while name in taken:
                name += "_input"
            taken.add(name)
        names.append(name)
    return [defused(name) for name in (*names, *added)]


def _answer_names(model: Model, rule: Rule, neighbors: bool) -> list[str]:
    dataset = model.dataset
    names = [] if dataset.choice.task == "similar" else ["prediction"]
    if dataset.classes:
        names += [*(f"p_{name}" for name in dataset.classes), "tie"]
    if neighbors or not names:
        places = range(1, min(rule.k, model.size) + 1)
        names += [f"{what}_{place}" for what in ("neighbor", "distance") for place in places]
    return names


def _answer_cells(
    model: Model, rule: Rule, found: Neighbors, neighbors: bool
) -> Iterator[list[str]]:
    dataset = model.dataset
    if dataset.classes:
        votes = vote(found, model.outcomes, rule)
        yield list(np.array([defused(name) for name in dataset.classes], object)[votes.winner])
        for shares in votes.probabilities.T:
            levels, inverse = np.unique(shares, return_inverse=True)
            yield list(np.array(number_cells(levels), object)[inverse])
        yield ["true" if tied else "false" for tied in votes.tied.tolist()]
    elif dataset.choice.task == "regress":
        yield number_cells(estimate(found, model.outcomes, rule))
    if neighbors or dataset.choice.task == "similar":
        yield from (number_cells(dataset.train.rows[rows] + 1) for rows in found.rows.T[: rule.k])
        yield from map(number_cells, found.distances.T[: rule.k])


def matrix_sheet(matrix: Matrix) -> Sheet:
    if not matrix.classes:
        raise Problem("A number is predicted, so there is no confusion matrix.")
    names = [defused(name) for name in matrix.classes]
    yield [["predicted \\ truth", *names]]
    yield ([name, *number_cells(counts)] for name, counts in zip(names, matrix.counts, strict=True))


def neighbor_sheet(explained: "Explanation") -> Sheet:
    dataset = explained.model.dataset
    table, features = dataset.train.table, dataset.features
    given = [*features.names, *filter(None, [dataset.choice.target])]
    scaled = [f"{name}_scaled" for name in features.numeric]
    yield [_header(given, ["rank", "row", "distance", "weight", *scaled])]
    point = [explained.probe.value(name) for name in features.names]
    cells = [plain_number(v) if isinstance(v, float) else defused(value_text(v)) for v in point]
    cells += [""] * (len(given) - len(point))
    yield [[*cells, "test point", "", "", "", *number_cells(explained.probe.scaled.numbers[0])]]
    numbers = explained.ranks, explained.rows + 1, explained.distances, explained.weights
    own = (cells_of(table[name], explained.rows) for name in given)
    yield zip(*own, *map(number_cells, (*numbers, *explained.scaled.numbers.T)), strict=True)
