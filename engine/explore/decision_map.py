"""The model's answer at every pixel of the plot: the same search and vote as a click there."""

import time
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array, Floats
from engine.distance import Points
from engine.explore.plane import Plane
from engine.jobs import UNWATCHED, Job, map_blocks
from engine.model import Model
from engine.sweep import estimate_each_k, queries_per_block, vote_each_k
from engine.votes import Rule, Votes, estimate, vote

# Cell sizes in pixels, from the first sketch to the finished map.
COARSENESS = (12, 4, 1)
# Seconds that a finer map may be expected to take.
PATIENCE = 6.0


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

    grid: Grid
    answers: Array  # [layers, rows, columns]: class codes, or values
    shares: Array  # the winner's share of the vote, in 255ths
    seconds: float

    def layer(self, k: int) -> "DecisionMap":
        at = slice(min(k, len(self.answers)) - 1, k)
        return replace(self, answers=self.answers[at], shares=self.shares[at])


def refine_map(
    model: Model, plane: Plane, point: Points, grid: Grid, rule: Rule, job: Job = UNWATCHED
) -> DecisionMap:
    """Drafts coarse maps on the way to the finest one that can be had in a few seconds."""
    size = float(COARSENESS[0] * (1 + model.size * point.width / 2e6) ** 0.3)
    drawn = draw_map(model, plane, point, grid.coarser(size), rule, job=job.part(0, 0))
    for wanted in COARSENESS[1:]:
        finer = max(wanted, size * (drawn.seconds / PATIENCE) ** 0.5)
        if finer > size / 1.5:
            break
        job.draft(drawn)
        size = finer
        drawn = draw_map(model, plane, point, grid.coarser(size), rule, job=job)
    return drawn


def draw_map(
    model: Model,
    plane: Plane,
    point: Points,
    grid: Grid,
    rule: Rule,
    every_k: bool = False,
    job: Job = UNWATCHED,
) -> DecisionMap:
    """Features that the plane does not show keep the values of `point`."""
    started, outcomes = time.perf_counter(), model.outcomes
    regress, cells = outcomes.values is not None, grid.rows * grid.columns
    layers = min(rule.k, model.size) if every_k else 1
    answers = np.empty(
        (layers, cells), np.float32 if regress else np.min_scalar_type(outcomes.width)
    )
    shares = np.zeros((layers, cells), np.uint8)

    def draw(part: slice) -> None:
        found = model.search(plane.move(point, grid.centers(part)), rule.depth, job.inner())
        if regress:
            answers[:, part] = (estimate_each_k if every_k else estimate)(found, outcomes, rule)
        else:
            votes = (vote_each_k if every_k else vote)(found, outcomes, rule)
            answers[:, part], shares[:, part] = votes.winner, _winning_share(votes) * 255

    block = queries_per_block(rule, outcomes)
    map_blocks(draw, cells, min(block, 8192, 2**19 // point.width), job)
    shape = (layers, grid.rows, grid.columns)
    return DecisionMap(
        grid, answers.reshape(shape), shares.reshape(shape), time.perf_counter() - started
    )


def _winning_share(votes: Votes) -> Floats:
    width = votes.totals.shape[-1]
    cells = np.arange(0, votes.totals.size, width).reshape(votes.winner.shape) + votes.winner
    share: Floats = votes.totals.reshape(-1).take(cells) / np.einsum("...i->...", votes.totals)
    return share
