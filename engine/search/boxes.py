"""Search by boxes: screens only the boxes of rows that are within a query's reach.

It is a KD-tree turned inside out. A few hundred large leaves replace the descent, and the queries
that need a leaf are screened against it together, a tile of them at a time.
"""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Array, Floats, Ints, at_most, smallest, tiled
from engine.distance import Points
from engine.jobs import Job, map_blocks
from engine.search.candidates import BUDGET, REACH, Candidates
from engine.search.partition import Partition
from engine.search.screen import Defeated, Pairs, by_owner, screened
from engine.search.screening import Screening

# Queries that share one copy of a box, at most.
TILE = 32
# Bounds worked out in one call.
AT_ONCE = 2**18


class Boxes:
    def __init__(self, points: Points, whole: Screening, job: Job) -> None:
        """`whole` screens every row. It lends its screen, and takes over what defeats the boxes."""
        self.whole, self.screen, self.ruler = whole, whole.screen, whole.ruler
        self.boxes = boxes = Partition(points, self.screen, job)
        columns = self.screen.columns
        self.columns = np.empty((boxes.count, len(columns), boxes.size), columns.dtype)

        def store(part: slice) -> None:
            self.columns[part] = columns.take(boxes.rows[part], 1).swapaxes(0, 1)

        map_blocks(store, boxes.count, AT_ONCE // self.columns[0].size, job)

    def block_size(self, depth: int) -> int:
        return min(1024, 2**22 // (self._first(depth) * self.boxes.size))

    def candidates(self, queries: Points, depth: int, job: Job) -> Iterator[Candidates]:
        size = self.block_size(depth)
        return screened(self._within_reach, lambda _: self.whole, queries, size, depth, job)

    def share(self, queries: Points, distances: Floats, job: Job) -> float:
        """The share of the boxes that lie within these distances of the queries."""
        return float(np.mean(self.boxes.gaps(queries, job) <= self.ruler.length(distances)))

    def _first(self, depth: int) -> int:
        """Enough boxes to hold most of a query's neighbors."""
        return min(self.boxes.count, 4 + 12 * depth // self.boxes.size)

    def _within_reach(self, queries: Points, depth: int, job: Job) -> Pairs:
        bounds, gaps = self.screen.bounds(queries), self.boxes.gaps(queries, job)
        everyone, size, never = np.arange(len(queries)), self.boxes.size, self.screen.never
        with np.errstate(over="ignore"):
            nearest = smallest(gaps.T.astype(np.float32, order="C"), self._first(depth))
        table = self._screen_each(bounds.terms, nearest, job)

        def in_table(cells: Ints) -> tuple[Ints, Ints]:
            return cells // table.shape[1], self._rows(nearest.take(cells // size), cells % size)

        # The best rows of the nearest boxes give a radius that the neighbors cannot lie beyond.
        cells = (smallest(table, depth) + everyone[:, None] * table.shape[1]).ravel()
        table.put(cells, never)
        owners, rows = in_table(cells)
        seeds = owners, rows, self.ruler.measure(queries, owners, rows, job)
        radius = seeds[2].reshape(-1, depth).max(axis=1) * REACH
        lengths = self.ruler.length(radius)
        # One more limit, which nothing passes, for the empty slots of a tile.
        limit = np.append(bounds.limit(lengths), -never).astype(table.dtype)

        found = [in_table(at_most(table, limit[:-1]))]
        near = gaps <= lengths
        near[nearest, everyone[:, None]] = False
        boxes, owners = np.divmod(np.flatnonzero(near), len(queries))
        held = 0
        for of_tile, slots, tiles in self._screen(bounds.terms, boxes, owners, job):
            slot, place = np.divmod(at_most(tiles, limit[slots]), size)
            found.append((slots.take(slot), self._rows(of_tile[slot // slots.shape[1]], place)))
            if (held := held + len(slot)) > 4 * BUDGET:
                raise Defeated
        owners, rows = by_owner(found)
        distances = self.ruler.measure(queries, owners, rows, job)
        keep = distances <= radius[owners]
        owners, rows, distances = by_owner([seeds, (owners[keep], rows[keep], distances[keep])])
        return owners, rows, distances

    def _screen_each(self, terms: Array, boxes: Ints, job: Job) -> Array:
        """The bounds from query i to the rows of `boxes[i]`: [queries, boxes × rows in a box]."""
        ascending, pairs = by_owner([(boxes.ravel(), np.arange(boxes.size))])
        table = np.empty((len(pairs) + 1, self.boxes.size), self.screen.dtype)
        for _, slots, tiles in self._screen(terms.repeat(boxes.shape[1], 0), ascending, pairs, job):
            table[slots] = tiles
        return table[:-1].reshape(len(boxes), -1)

    def _screen(
        self, terms: Array, boxes: Ints, owners: Ints, job: Job
    ) -> Iterator[tuple[Ints, Ints, Array]]:
        """Screens `boxes[i]`, which ascend, for query `owners[i]`.

        Yields each tile's box, its queries (−1 in an empty slot), and bounds [tiles, slots, rows].
        """
        count, size = self.boxes.count, self.boxes.size
        needed = 1 + np.count_nonzero(np.diff(boxes))
        width = min(max(len(boxes) // int(needed) // 3, 1), TILE)
        of_tile, slots, _ = tiled(boxes, owners, width, -1)
        at_once = max(1, AT_ONCE // (width * size))
        space = np.empty((min(at_once, len(slots)), width, size), self.screen.dtype)
        for start in range(0, len(slots), at_once):
            job.check()
            these, asking = of_tile[start : start + at_once], slots[start : start + at_once]
            tiles = space[: len(these)]
            self.screen.fill(terms.take(asking, 0), self.columns.take(these, 0), tiles)
            tiles[these.searchsorted(count - 1) :, :, self.boxes.in_last :] = self.screen.never
            yield these, asking, tiles

    def _rows(self, boxes: Ints, places: Ints) -> Ints:
        return self.boxes.rows.take(boxes * self.boxes.size + places)
