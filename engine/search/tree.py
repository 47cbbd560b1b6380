"""A KD-tree, for few features."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.distance import SAME_DIRECTION, Metric, Points
from engine.jobs import Job
from engine.search.candidates import Candidates, widen
from engine.search.embedding import Embedding


class Tree:
    def __init__(self, points: Points, metric: Metric, embed: Embedding) -> None:
        from scipy.spatial import cKDTree  # slow to import, and small jobs never need it

        self.points, self.metric, self.embed = points, metric, embed
        # Other powers can overflow in the tree. A higher norm is never longer, so it bounds them.
        self.order = next(order for order in (1, 2, np.inf) if order >= metric.order)
        self.exact = self.order == metric.order and not (metric.cosine or embed.axes)
        vectors = np.ascontiguousarray(embed(points), np.float64)
        self.tree = cKDTree(vectors, leafsize=24, balanced_tree=False, compact_nodes=False)

    def block_size(self, depth: int) -> int:
        return min(8192, 2**16 // depth) >> max(0, self.embed.width - 4) // 2

    def candidates(self, queries: Points, depth: int, job: Job) -> Iterator[Candidates]:
        vectors = self.embed(queries)

        def fetch(chosen: Ints, width: int) -> tuple[Candidates, Floats]:
            found = self.tree.query(vectors.take(chosen, 0), width, p=self.order)
            lengths, points = (np.reshape(part, (-1, width)) for part in found)
            floor = lengths[:, -1]
            if self.exact:
                return Candidates(chosen, points, lengths), floor
            distances = self.metric.to_rows(queries.take(chosen), self.points, points)
            if self.metric.cosine:
                floor = (floor**2 - SAME_DIRECTION) / 2
            return Candidates.sorted(chosen, points, distances), floor

        width = depth + 1 if self.order == self.metric.order else 2 * depth + 2
        return widen(fetch, len(queries), depth, width, len(self.points), job)
