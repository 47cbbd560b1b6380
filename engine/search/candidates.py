"""The contract between a search method and the ranking, and two plain ways to fulfil it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np

from engine.arrays import Floats, Ints, along
from engine.distance import Metric, Points
from engine.jobs import Job, slices

TIE = 1e-9
# Reaches past a tie by far more than two float64 evaluations of one distance can differ:
# (10,000 features + a few) × 2⁻⁵³ is about 1e-12.
REACH = 1 + 2 * TIE
# Candidates that one thread holds at a time.
BUDGET = 2**19


class Candidates(NamedTuple):
    queries: Ints  # [q], positions in the block
    points: Ints  # [q, width]
    distances: Floats  # [q, width], ascending; infinite where a row is padded

    @classmethod
    def sorted(cls, queries: Ints, points: Ints, distances: Floats) -> "Candidates":
        order = distances.argsort(axis=1)
        return cls(queries, along(points, order), along(distances, order))


class Method(Protocol):
    def block_size(self, depth: int) -> int: ...

    def candidates(self, queries: Points, depth: int, job: Job) -> Iterator[Candidates]: ...


def widen(
    fetch: Callable[[Ints, int], tuple[Candidates, Floats]],
    pending: Ints,
    depth: int,
    width: int,
    points: int,
    job: Job,
) -> Iterator[Candidates]:
    """Asks for ever more candidates until nothing left out can be near enough.

    `fetch(queries, width)` gives candidates and, for each query, a floor under all other distances.
    """
    while len(pending):
        width = min(width, points)
        unsure = []
        for part in slices(len(pending), BUDGET // width):
            job.check()
            found, floor = fetch(pending[part], width)
            sure = (floor > found.distances[:, depth - 1] * REACH) | (width == points)
            unsure.append(found.queries[~sure])
            if sure.all():
                yield found
            elif sure.any():
                yield Candidates._make(field[sure] for field in found)
        pending = np.concatenate(unsure)
        width *= 3


class Plain:
    """Measures every distance. Best for small jobs, and the last resort for all others."""

    def __init__(self, points: Points, metric: Metric) -> None:
        self.points, self.metric = points, metric

    def block_size(self, depth: int) -> int:
        return BUDGET // 4 // len(self.points)

    def candidates(self, queries: Points, depth: int, job: Job) -> Iterator[Candidates]:
        for part in slices(len(queries), self.block_size(depth)):
            distances = np.empty((part.stop - part.start, len(self.points)))
            for page in slices(len(self.points), 2**23 // self.points.width):
                job.check()
                distances[:, page] = self.metric.to_all(queries[part], self.points[page])
            radius = np.partition(distances, depth - 1, axis=1)[:, depth - 1] * REACH
            within = np.flatnonzero(distances <= radius[:, None])
            owners, points = np.divmod(within, len(self.points))
            yield from in_rows(owners + part.start, points, distances.take(within))


def in_rows(owners: Ints, points: Ints, distances: Floats) -> Iterator[Candidates]:
    """Arranges (query, point, distance) triples, grouped by query, into padded rows."""
    first = int(owners[0])
    counts = np.bincount(owners - first)
    ends = np.cumsum(counts)
    for part in slices(len(counts), BUDGET // int(counts.max())):
        filled = np.arange(counts[part].max()) < counts[part, None]
        pairs = slice(ends[part.start] - counts[part.start], ends[part.stop - 1])
        padded_points = np.zeros(filled.shape, np.intp)
        padded_distances = np.full(filled.shape, np.inf)
        padded_points[filled], padded_distances[filled] = points[pairs], distances[pairs]
        queries = np.arange(part.start, part.stop) + first
        yield Candidates.sorted(queries, padded_points, padded_distances)
