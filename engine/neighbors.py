"""What a search finds, in a form that serves every k up to its depth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Outcomes:
    """What each training row votes with: 1 for its class, or its value in a single column."""

    codes: Ints  # [rows], the column that the row votes in
    width: int
    values: Floats | None = None  # [rows], in regression

    @classmethod
    def of_values(cls, values: Floats) -> "Outcomes":
        return cls(np.zeros(len(values), np.int32), 1, values)

    def __getitem__(self, rows: Any) -> "Outcomes":
        values = None if self.values is None else self.values[rows]
        return Outcomes(self.codes[rows], self.width, values)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=self.width)

    def tally(self, rows: Ints, weights: Floats) -> Floats:
        """Sums the weighted votes of `rows` [queries, neighbors] into [queries, width]."""
        if self.values is not None:
            weights = weights * self.values.take(rows)
        cells = self.codes.take(rows) + np.arange(len(rows))[:, None] * self.width
        totals = np.bincount(cells.ravel(), weights.ravel(), len(rows) * self.width)
        return totals.reshape(len(rows), self.width).astype(np.float64, copy=False)


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Each query's nearest training rows, nearest first. Tied distances are exactly equal.

    Rows that tie with the last listed one but did not fit are only counted and tallied, so that
    thousands of them cost nothing.
    """

    rows: Ints  # [queries, depth]
    distances: Floats  # [queries, depth]
    unlisted: Ints  # [queries]
    unlisted_votes: Floats  # [queries, outcome width]

    @classmethod
    def empty(cls, queries: int, depth: int, width: int) -> "Neighbors":
        return cls(
            np.empty((queries, depth), np.int32),
            np.empty((queries, depth)),
            np.zeros(queries, np.int32),
            np.zeros((queries, width)),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, queries: Any) -> "Neighbors":
        return Neighbors(
            self.rows[queries],
            self.distances[queries],
            self.unlisted[queries],
            self.unlisted_votes[queries],
        )

    @property
    def depth(self) -> int:
        return int(self.rows.shape[1])

    def without(self, own: Ints, outcomes: Outcomes) -> "Neighbors":
        """Takes row `own[i]` from query i's list, by its position: its twins stay."""
        drop = self.rows == own[:, None]
        hidden = np.flatnonzero(~drop.any(axis=1))
        # Where the row is among the unlisted, the last listed row takes its place there.
        drop[hidden, -1] = True
        swapped = np.column_stack([self.rows[hidden, -1], own[hidden]])
        votes = self.unlisted_votes.copy()
        votes[hidden] += outcomes.tally(swapped, np.tile([1.0, -1.0], (len(hidden), 1)))
        shape = (len(self), self.depth - 1)
        rows, distances = self.rows[~drop].reshape(shape), self.distances[~drop].reshape(shape)
        return Neighbors(rows, distances, self.unlisted, votes)
