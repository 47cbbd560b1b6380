"""A dataset with its scaling, and then with its index: all that a search needs."""

import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Ints
from engine.dataset import Dataset
from engine.distance import Metric, Points
from engine.errors import Problem
from engine.jobs import UNWATCHED, Job
from engine.leave_one_out import LeaveOneOut
from engine.neighbors import Neighbors
from engine.scaling import Scaling
from engine.search import Index


@dataclass(frozen=True, eq=False)
class Recipe:
    dataset: Dataset
    method: str
    scaling: Scaling

    @classmethod
    def learn(cls, dataset: Dataset, method: str, job: Job = UNWATCHED) -> "Recipe":
        return cls(dataset, method, Scaling.learn(dataset.train.raw, method, job))

    @cached_property
    def typical(self) -> Points:
        """One raw point: each number's training median, and each category's most frequent."""
        codes = [
            np.bincount(column, minlength=1).argmax() for column in self.dataset.train.raw.codes.T
        ]
        return Points(self.scaling.fill[None], np.array([codes], np.int32))


class Model:
    def __init__(
        self, recipe: Recipe, metric: Metric, reuse: int = 0, job: Job = UNWATCHED
    ) -> None:
        self.recipe, self.metric = recipe, metric
        self.dataset, self.scaling = recipe.dataset, recipe.scaling
        self.outcomes, self.size = self.dataset.outcomes, len(self.dataset.train)
        if not self.size:
            reasons = (f"{count:,} {why}" for why, count in self.dataset.left_out.items())
            because = f" Left out: {', '.join(reasons)}." if self.dataset.left_out else ""
            raise Problem(f"There are no rows to train on.{because}")
        scaled = self.scaling.apply(self.dataset.train.raw, job)
        self.index = Index(scaled, metric, self.outcomes, reuse)
        self._leave_one_out: LeaveOneOut | None = None
        self._building = threading.Lock()

    def search(self, raw: Points, depth: int, job: Job = UNWATCHED) -> Neighbors:
        return self.index.search(self.scaling.apply(raw, job), depth, job)

    def search_without_self(self, rows: Ints, depth: int, job: Job = UNWATCHED) -> Neighbors:
        """The neighbors that each of these training rows would have, had it never been seen."""
        if self.size < 2:
            raise Problem("One row has no neighbors. Add more rows, or a test file.")
        refitted = self._refitted(job)
        if refitted:
            return refitted.search(rows, depth, job)
        found = self.search(self.dataset.train.raw[_as_slice(rows)], depth + 1, job)
        return found.without(rows, self.outcomes)

    def search_scored(self, part: slice, depth: int, job: Job = UNWATCHED) -> Neighbors:
        """Neighbors for some of the rows that the matrix counts."""
        if self.dataset.leaves_one_out:
            return self.search_without_self(np.arange(self.size)[part], depth, job)
        return self.search(self.dataset.test.raw[part], depth, job)

    def scaling_without(self, row: int, job: Job = UNWATCHED) -> Scaling:
        refitted = self._refitted(job)
        return refitted.own[row] if refitted else self.scaling

    def _refitted(self, job: Job) -> LeaveOneOut | None:
        """None where nothing is learned, so that no row can leak into its own answer."""
        if not self._learns:
            return None
        with self._building:
            if self._leave_one_out is None:
                raw, method = self.dataset.train.raw, self.recipe.method
                self._leave_one_out = LeaveOneOut(
                    raw, self.scaling, method, self.metric, self.outcomes, job
                )
        return self._leave_one_out

    @cached_property
    def _learns(self) -> bool:
        numbers = self.dataset.train.raw.numbers
        has_gaps = numbers.dtype.kind == "f" and bool(np.isnan(numbers).any())
        return self.recipe.method != "none" or has_gaps


def _as_slice(rows: Ints) -> Ints | slice:
    """Rows in one run need no copy."""
    in_a_run = len(rows) > 0 and bool((np.diff(rows) == 1).all())
    return slice(int(rows[0]), int(rows[-1]) + 1) if in_a_run else rows
