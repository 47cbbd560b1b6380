"""Cuts the rows into boxes of equal count, and tells how far a query is from each box."""

import numpy as np

from engine.arrays import Array, Floats, Ints, unbuffered
from engine.distance import Points
from engine.jobs import Job, map_blocks, slices
from engine.search.screen import Screen


class Partition:
    def __init__(self, points: Points, screen: Screen, job: Job) -> None:
        self.embed, self.order, width = screen.embed, screen.order, screen.embed.width
        self.size = box_size(len(points))
        self.count = -(-len(points) // self.size)
        # The last box is filled up with repeats of its last row.
        self.in_last = len(points) - (self.count - 1) * self.size
        places = np.arange(self.count * self.size).reshape(self.count, self.size)
        self.rows = _compact_runs(screen.columns[:width], self.size, job).take(places, mode="clip")
        self.low, self.high = np.empty((2, width, self.count, 1))

        def enclose(part: slice) -> None:
            inside = self.embed(points.take(self.rows[part].T.ravel())).reshape(
                self.size, -1, width
            )
            self.low[:, part, 0], self.high[:, part, 0] = inside.min(0).T, inside.max(0).T

        map_blocks(enclose, self.count, 2**17 // (self.size * width), job)

    def gaps(self, queries: Points, job: Job) -> Floats:
        """The length from each box to each query, in the screen's norm: [boxes, queries].

        Rounding keeps order, so no step to a box comes out longer than the step to a row in it.
        """
        vectors = np.ascontiguousarray(self.embed(queries).T, np.float64)
        gaps = np.zeros((self.count, len(queries)))
        with unbuffered(), np.errstate(over="ignore"):
            for part in slices(self.count, 2**15 // len(queries)):
                job.check()
                total = gaps[part]
                steps, above, zeros = np.zeros((3, *total.shape))
                for feature, here in enumerate(vectors):
                    np.subtract(self.low[feature, part], here, out=steps)
                    np.subtract(here, self.high[feature, part], out=above)
                    np.maximum(steps, above, out=steps)
                    if self.order == np.inf:
                        np.maximum(total, steps, out=total)
                    else:
                        np.maximum(steps, zeros, out=steps)
                        total += np.square(steps, out=steps) if self.order == 2 else steps
        if self.order == 2:
            # Squares that are too large or too small for float64 prove nothing.
            gaps[(gaps < 2.0**-900) | np.isinf(gaps)] = 0
            np.sqrt(gaps, out=gaps)
        return gaps


def box_size(rows: int) -> int:
    """Larger boxes are fewer to test, and hold more rows that are out of reach."""
    return int(2 ** round(np.log2(2 * rows**0.5)))


def _compact_runs(columns: Array, size: int, job: Job) -> Ints:
    """An order of the rows in which each run of `size` lies close together.

    Cuts each group across its widest feature, at a whole number of runs near the mean, which
    falls between two clusters more often than the median does.
    """
    rows, pending = np.arange(columns.shape[1]), [(0, columns.shape[1])]
    while pending:
        job.check()
        start, stop = pending.pop()
        group, runs = rows[start:stop], -(-(stop - start) // size)
        if runs > 1:
            sample = columns.take(group[:: len(group) // 64 or 1], 1).astype(np.float64)
            sample -= sample.mean(axis=1, keepdims=True)
            widest = np.abs(sample).sum(axis=1).argmax()
            below = np.count_nonzero(sample[widest] < 0) / sample.shape[1]
            cut = size * min(max(round(min(max(below, 0.25), 0.75) * runs), 1), runs - 1)
            group[:] = group[columns[widest].take(group).astype(np.float32).argpartition(cut)]
            pending += [(start, start + cut), (start + cut, stop)]
    return rows
