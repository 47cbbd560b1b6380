"""The model's answer at every pixel of the plot: the same search and vote as a click there."""

import time
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array, Floats
from engine.explore.plane import Plane
from engine.explore.probe import USUAL_K
from engine.explore.section import Slice, is_flattened, searcher
from engine.jobs import UNWATCHED, Job, map_blocks
from engine.model import Model
from engine.own_rule import OwnRule
from engine.sweep import estimate_each_k, queries_per_block, vote_each_k
from engine.votes import Rule, Votes, estimate, vote

# Cell sizes in pixels, from the first sketch to the finished map.
COARSENESS = (12, 4, 1)
# Seconds that a finer map may be expected to take.
PATIENCE = 6.0
MOST_BYTES_AHEAD = 150_000_000


@dataclass(frozen=True)
class Grid:
    left: float
    right: float
    bottom: float
    top: float
    columns: int
    rows: int

    def centers(self, cells: slice) -> Floats:
        row, column = np.divmod(np.arange(cells.start, cells.stop), self.columns)
        x = self.left + (column + 0.5) * ((self.right - self.left) / self.columns)
        return np.column_stack(
            [x, self.bottom + (row + 0.5) * ((self.top - self.bottom) / self.rows)]
        )

    def coarser(self, factor: float) -> "Grid":
        columns, rows = (max(1, round(count / factor)) for count in (self.columns, self.rows))
        return replace(self, columns=columns, rows=rows)


@dataclass(frozen=True, eq=False)
class DecisionMap:
    """One layer for a single k, or a layer for each k from 1."""

    plane: Plane
    grid: Grid
    answers: Array  # [layers, rows, columns]: class codes, or values
    shares: Array  # the winner's share of the vote, in 255ths
    seconds: float

    def layer(self, k: int) -> "DecisionMap":
        at = slice(min(k, len(self.answers)) - 1, k)
        return replace(self, answers=self.answers[at], shares=self.shares[at])


def refine_map(
    model: Model,
    rule: Rule,
    cut: Slice,
    grid: Grid,
    job: Job = UNWATCHED,
    every_k: DecisionMap | None = None,
) -> DecisionMap:
    """Drafts coarse maps on the way to the finest one that can be had in a few seconds.

    With `every_k` from `draw_every_k`, nothing is searched.
    """
    if every_k is not None and rule.k <= USUAL_K:
        return every_k.layer(rule.k)
    cells = model.size * cut.point.width * (not is_flattened(model, cut))
    size = float(COARSENESS[0] * (1 + cells / 2e6) ** 0.3)
    drawn = draw_map(model, rule, cut, grid.coarser(size), job=job.part(0, 0))
    for wanted in COARSENESS[1:]:
        finer = max(wanted, size * (drawn.seconds / PATIENCE) ** 0.5)
        if finer > size / 1.5:
            break
        job.draft(drawn)
        size = finer
        drawn = draw_map(model, rule, cut, grid.coarser(size), job=job)
    return drawn


def draw_every_k(
    model: Model, rule: Rule, cut: Slice, grid: Grid, job: Job = UNWATCHED
) -> DecisionMap | None:
    """Works ahead of the user, so it leaves a core free. None if it would not fit in memory."""
    cell_bytes = 2 if model.outcomes.values is None else 9
    if grid.rows * grid.columns * rule.k * cell_bytes > MOST_BYTES_AHEAD:
        return None
    return draw_map(model, rule, cut, grid, True, replace(job, threads=max(1, job.threads - 1)))


def draw_map(
    model: Model, rule: Rule, cut: Slice, grid: Grid, every_k: bool = False, job: Job = UNWATCHED
) -> DecisionMap:
    search = searcher(model, cut, job.part(0, 0))
    started, outcomes = time.perf_counter(), model.outcomes
    regress, cells = outcomes.values is not None, grid.rows * grid.columns
    layers = min(rule.k, model.size) if every_k else 1
    answers = np.empty(
        (layers, cells), np.float64 if regress else np.min_scalar_type(outcomes.width)
    )
    shares = np.zeros((layers, cells), np.uint8)

    def draw(part: slice) -> None:
        found = search(grid.centers(part), rule.depth, job.inner())
        if regress:
            answers[:, part] = (estimate_each_k if every_k else estimate)(found, outcomes, rule)
        else:
            votes = (vote_each_k if every_k else vote)(found, outcomes, rule)
            answers[:, part], shares[:, part] = votes.winner, _winning_share(votes) * 255

    block = queries_per_block(rule if every_k else replace(rule, k=1), outcomes)
    map_blocks(
        draw,
        cells,
        min(block, 2**15, 2**19 // (3 if is_flattened(model, cut) else cut.point.width)),
        job,
    )
    shape, seconds = (layers, grid.rows, grid.columns), time.perf_counter() - started
    return DecisionMap(cut.plane, grid, answers.reshape(shape), shares.reshape(shape), seconds)


def draw_own_rule(rule: OwnRule, cut: Slice, grid: Grid, job: Job = UNWATCHED) -> DecisionMap:
    def draw(at: Grid) -> DecisionMap:
        def predict(part: slice) -> Array:
            return rule.predict(cut.plane.recipe, cut.points(at.centers(part)))

        blocks = map_blocks(predict, at.rows * at.columns, 2**18 // cut.point.width, job)
        answers = np.concatenate(blocks).reshape(1, at.rows, at.columns)
        return DecisionMap(cut.plane, at, answers, np.full(answers.shape, 255, np.uint8), 0.0)

    job.draft(draw(grid.coarser(COARSENESS[1])))
    return draw(grid)


def _winning_share(votes: Votes) -> Floats:
    width = votes.totals.shape[-1]
    cells = np.arange(0, votes.totals.size, width).reshape(votes.winner.shape) + votes.winner
    share: Floats = votes.totals.reshape(-1).take(cells) / np.einsum("...i->...", votes.totals)
    return share
