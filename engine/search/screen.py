"""What the methods that search by lower bounds share: the bounds' contract, and measuring."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.distance import CHUNK, Metric, Points
from engine.jobs import Job, slices
from engine.search.byte_ruler import ByteRuler
from engine.search.candidates import REACH, Candidates, Method, in_rows
from engine.search.embedding import Embedding

# Queries, training rows, and the distance of each such pair.
Pairs = tuple[Ints, Ints, Floats]


class Bounds(Protocol):
    """One block of queries, as a screen sees them."""

    @property
    def terms(self) -> Array:
        """[queries, terms]"""

    def limit(self, lengths: Floats) -> Array:
        """For each query, a bound that no row within that length of it can exceed."""


class Screen(Protocol):
    """Gives cheap lower bounds, on a scale of its own."""

    order: float  # of the norm that it bounds
    embed: Embedding
    columns: Array  # [terms, training rows]
    dtype: np.dtype[Any]
    never: float  # above every limit
    loose: bool  # whether the order of its bounds says little about the order of distances
    most_slabs: int

    def bounds(self, queries: Points) -> Bounds: ...

    def fill(self, terms: Array, columns: Array, out: Array) -> None:
        """The bounds from [..., queries, terms] to [..., terms, rows]: [..., queries, rows]."""


class Defeated(Exception):
    """The bounds rule out too little for this block to be worth going on."""


class Ruler:
    """Measures exactly the pairs that a screen lets through."""

    def __init__(self, points: Points, metric: Metric, screen: Screen, job: Job) -> None:
        self.points, self.metric = points, metric
        # A lower norm is at most this much longer. A higher one is never longer.
        self.stretch = REACH * screen.embed.width ** max(0.0, 1 / screen.order - 1 / metric.order)
        self.bytes = ByteRuler(points, job) if ByteRuler.fits(points, metric) else None

    def length(self, distances: Floats) -> Floats:
        """In the screen's norm, the longest that a step of each distance can be."""
        lengths: Floats = self.metric.length(distances) * self.stretch
        return lengths

    def measure(self, queries: Points, owners: Ints, rows: Ints, job: Job) -> Floats:
        """From `queries[owners[i]]` to row `rows[i]`. The owners ascend."""
        if self.bytes and queries.numbers.dtype == np.uint8:
            job.check()
            return self.bytes.measure(queries, owners, rows)
        distances = np.empty(len(rows))
        for part in slices(len(rows), 2 * CHUNK // self.points.width):
            job.check()
            pairs = queries.take(owners[part]), self.points.take(rows[part])
            distances[part] = self.metric.between(*pairs)
        return distances


def by_owner(batches: Sequence[tuple[Array, ...]]) -> list[Array]:
    """Joins batches of columns, sorted by the first: small whole numbers, which sort quickest."""
    columns = [np.concatenate(column) for column in zip(*batches, strict=True)]
    order = columns[0].astype(np.int16).argsort(kind="stable")
    return [column.take(order) for column in columns]


def screened(
    within_reach: Callable[[Points, int, Job], Pairs],
    fallback: Callable[[Job], Method],
    queries: Points,
    block: int,
    depth: int,
    job: Job,
) -> Iterator[Candidates]:
    """Hands any block that defeats `within_reach` to the fallback."""
    for part in slices(len(queries), block):
        try:
            batches = in_rows(*within_reach(queries[part], depth, job))
        except Defeated:
            batches = fallback(job.inner()).candidates(queries[part], depth, job)
        for found in batches:
            yield found._replace(queries=found.queries + part.start)
