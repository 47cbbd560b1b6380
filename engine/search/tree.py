"""A KD-tree, for few features."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.distance import SAME_DIRECTION, Metric, Points
from engine.jobs import Job
from engine.search.candidates import Candidates, widen
from engine.search.embedding import Embedding
from engine.search.locality import RUN, curve_order, share_runs, shared_width

# From this many rows on, they outgrow the processor's cache unless they are put in order.
MANY_ROWS = 30_000


class Tree:
    def __init__(self, points: Points, metric: Metric, embed: Embedding) -> None:
        from scipy.spatial import cKDTree  # slow to import, and small jobs never need it

        self.points, self.metric, self.embed = points, metric, embed
        # Other powers can overflow in the tree. A higher norm is never longer, so it bounds them.
        self.order = next(order for order in (1, 2, np.inf) if order >= metric.order)
        self.exact = self.order == metric.order and not (metric.cosine or embed.axes)
        vectors = np.ascontiguousarray(embed(points), np.float64)
        self.rows = curve_order(vectors) if len(points) > MANY_ROWS else None
        self.vectors = vectors if self.rows is None else vectors.take(self.rows, 0)
        self.tree = cKDTree(self.vectors, leafsize=24, balanced_tree=False, compact_nodes=False)

    def block_size(self, depth: int) -> int:
        return min(2**14, 2**17 // depth) >> max(0, self.embed.width - 2) // 2

    def candidates(self, queries: Points, depth: int, job: Job) -> Iterator[Candidates]:
        vectors, pending = self.embed(queries), np.ones(len(queries), bool)
        if self._can_share(vectors, depth):
            settled = self._share(vectors[: len(vectors) // RUN * RUN], depth)
            pending[settled.queries] = False
            yield settled._replace(points=self._in_file(settled.points))

        def fetch(chosen: Ints, width: int) -> tuple[Candidates, Floats]:
            lengths, points = self._nearest(vectors.take(chosen, 0), width)
            floor, points = lengths[:, -1], self._in_file(points)
            if self.exact:
                return Candidates(chosen, points, lengths), floor
            distances = self.metric.to_rows(queries.take(chosen), self.points, points)
            if self.metric.cosine:
                floor = (floor**2 - SAME_DIRECTION) / 2
            return Candidates.sorted(chosen, points, distances), floor

        width = depth + 1 if self.order == self.metric.order else 2 * depth + 2
        yield from widen(fetch, np.flatnonzero(pending), depth, width, len(self.points), job)

    def _nearest(self, vectors: Floats, width: int) -> tuple[Floats, Ints]:
        lengths, points = self.tree.query(vectors, width, p=self.order)
        return np.reshape(lengths, (-1, width)), np.reshape(points, (-1, width))

    def _in_file(self, points: Ints) -> Ints:
        return points if self.rows is None else self.rows.take(points)

    def _share(self, vectors: Floats, depth: int) -> Candidates:
        return share_runs(
            vectors.astype(np.float64), self.vectors, self._nearest, self.metric, depth
        )

    def _can_share(self, vectors: Floats, depth: int) -> bool:
        """Whether the queries lie so densely that it works for most, in a few runs tried."""
        few_features = self.exact and self.embed.width <= 4
        if not few_features or len(vectors) < 32 * RUN or shared_width(depth) > len(self.points):
            return False
        tried = (
            np.linspace(0, len(vectors) - RUN, 6, dtype=np.intp)[:, None] + np.arange(RUN)
        ).ravel()
        return len(self._share(vectors[tried], depth).queries) > 0.4 * len(tried)
