"""Exact Euclidean distances between rows of bytes, such as pixels, from float32 dot products.

With 128 taken off each value, a product is a whole number of at most 2¹⁴. Fewer than 1,024 of them
stay below 2²⁴ in any order of adding, so float32 rounds nothing.
"""

import numpy as np

from engine.arrays import Array, Floats, Ints, tiled
from engine.distance import CHUNK, Metric, Points
from engine.jobs import Job, map_blocks, slices

# Rows that share one copy of their query.
TILE = 16


class ByteRuler:
    def __init__(self, points: Points, job: Job) -> None:
        self.rows = points.numbers

        def square(part: slice) -> Array:
            page = _centered(self.rows[part].copy())
            return np.asarray(np.vecdot(page, page), np.float64)

        self.squares = np.concatenate(map_blocks(square, len(points), 512, job))

    @staticmethod
    def fits(points: Points, metric: Metric) -> bool:
        plain = metric == Metric() and not points.codes.shape[1]
        return plain and points.numbers.dtype == np.uint8 and 32 <= points.width < 1024

    def measure(self, queries: Points, owners: Ints, rows: Ints) -> Floats:
        """From `queries[owners[i]]` to row `rows[i]`. The owners ascend."""
        owner_of_tile, padded, places = tiled(owners, rows, TILE, 0)
        here = _centered(queries.numbers.copy())
        products = np.empty((len(padded), TILE, 1), np.float32)
        for part in slices(len(padded), 6 * CHUNK // (TILE * queries.width)):
            there = _centered(self.rows.take(padded[part], 0))
            np.matmul(there, here[owner_of_tile[part], :, None], out=products[part])
        squares = (
            self.squares[rows] + np.vecdot(here, here)[owners] - 2 * products.reshape(-1)[places]
        )
        distances: Floats = np.sqrt(squares)
        return distances


def _centered(values: Array) -> Array:
    """Overwrites `values`."""
    values ^= 128
    return values.view(np.int8).astype(np.float32)
