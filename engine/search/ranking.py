"""Turns candidates into neighbors: finds ties, unpacks piles, and tallies what does not fit."""

from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints, along, ranges
from engine.neighbors import Neighbors, Outcomes
from engine.search.candidates import TIE, Candidates
from engine.search.piles import Piles


class Ranking:
    def __init__(self, outcomes: Outcomes, piles: Piles | None) -> None:
        self.outcomes, self.piles = outcomes, piles

    def write(self, found: Candidates, into: Neighbors) -> None:
        queries, points, distances = found
        ahead = distances if self.piles else distances[:, : into.depth + 1]
        close = ahead[:, 1:] <= ahead[:, :-1] * (1 + TIE)
        tied = np.unique(np.flatnonzero(close) // max(1, close.shape[1]))
        if self.piles:
            points, distances = points.copy(), distances.copy()
            points[tied], distances[tied] = _level(points[tied], distances[tied])
            self._write_ties(queries, points, distances, into)
            return
        into.rows[queries] = points[:, : into.depth]
        into.distances[queries] = distances[:, : into.depth]
        if len(tied):
            self._write_ties(queries[tied], *_level(points[tied], distances[tied]), into)

    def _write_ties(self, queries: Ints, points: Ints, distances: Floats, into: Neighbors) -> None:
        depth = into.depth
        if self.piles is None:
            sizes: Ints = np.ones(points.shape, np.intp)
            rows, listed = points[:, :depth], distances[:, :depth]
        else:
            sizes = self.piles.sizes.take(points)
            taken = np.clip(depth - (sizes.cumsum(axis=1) - sizes), 0, sizes).ravel()
            places = ranges(self.piles.starts.take(points).ravel(), taken)
            rows = self.piles.members.take(places).reshape(-1, depth)
            listed = np.repeat(distances.ravel(), taken).reshape(-1, depth)
        into.rows[queries], into.distances[queries] = rows, listed

        unlisted = np.einsum("ij,ij->i", sizes, distances <= listed[:, -1:]) - depth
        over = np.flatnonzero(unlisted)
        if len(over):
            last = listed[over, -1:]
            owners, columns = np.nonzero(distances[over] == last)
            everyone = self._tally(owners, points[over[owners], columns], len(over))
            shown = self.outcomes.tally(rows[over], (listed[over] == last).astype(np.float64))
            into.unlisted[queries[over]] = unlisted[over]
            into.unlisted_votes[queries[over]] = everyone - shown

    def _tally(self, owners: Ints, points: Ints, count: int) -> Floats:
        """The votes of all rows at `points`, summed for each owner."""
        if self.piles is None:
            codes, values = self.outcomes.codes.take(points), self.outcomes.values
            amounts = None if values is None else values.take(points)
        else:
            bounds, all_codes, all_amounts = self._pile_votes
            lengths = bounds[points + 1] - bounds[points]
            entries = ranges(bounds[points], lengths)
            owners, codes, amounts = (
                owners.repeat(lengths),
                all_codes[entries],
                all_amounts[entries],
            )
        width = self.outcomes.width
        totals = np.bincount(owners * width + codes, amounts, count * width)
        return totals.reshape(count, width).astype(np.float64)

    @cached_property
    def _pile_votes(self) -> tuple[Ints, Ints, Floats]:
        """For each pile, the classes in it and their totals, as a sparse table."""
        assert self.piles is not None
        width = self.outcomes.width
        cells, inverse = np.unique(
            self.piles.of_row * width + self.outcomes.codes, return_inverse=True
        )
        bounds = np.searchsorted(cells, np.arange(len(self.piles.sizes) + 1) * width)
        return bounds, cells % width, np.bincount(inverse, self.outcomes.values).astype(np.float64)


def _level(points: Ints, distances: Floats) -> tuple[Ints, Floats]:
    """Makes tied distances equal, and puts tied points in the order of the file.

    A tie starts at its nearest member and takes in all within TIE of it. That does not depend on
    how deep the search went, so cached neighbors agree with a fresh search.
    """
    starts = np.ones(distances.shape, bool)
    starts[:, 1:] = distances[:, 1:] > distances[:, :-1] * (1 + TIE)
    while True:
        level = np.maximum.accumulate(np.where(starts, distances, 0.0), axis=1)
        beyond = distances > level * (1 + TIE)
        if not beyond.any():
            break
        starts[:, 1:] |= beyond[:, 1:] & ~beyond[:, :-1]
    order = ((starts.cumsum(axis=1) << 32) + points).argsort(axis=1)
    return along(points, order), level
