"""Search by lower bounds: rule out nearly every row cheaply, then measure the rest exactly.

A page of rows is cut into slabs of equal length, and the rows at one position in all its slabs
form a group. The smallest bound of each group costs one `minimum` per slab, and is all that has
to be sorted or compared for most rows.
"""

import threading
from collections.abc import Callable, Iterator

import numpy as np

from engine.arrays import Array, at_most, smallest
from engine.distance import CHUNK, Metric, Points
from engine.jobs import CORES, Job, slices
from engine.search.candidates import BUDGET, REACH, Candidates, Method
from engine.search.screen import Defeated, Pairs, Ruler, Screen, by_owner, screened

PAGE = 2**16
# Larger slabs are a little quicker, but every thread holds a page of them.
SLAB_BYTES = 2**22 // min(max(CORES, 2), 4)


class Screening:
    def __init__(
        self,
        points: Points,
        metric: Metric,
        screen: Screen,
        fallback: Callable[[Job], Method],
        job: Job,
    ) -> None:
        self.screen, self.fallback = screen, fallback
        self.ruler = Ruler(points, metric, screen, job)
        pages = -(-len(points) // PAGE)
        self.pages = slices(len(points), -(-len(points) // pages))
        self.local = threading.local()

    def _seeds(self, depth: int) -> int:
        return 2 * depth + 4 if self.screen.loose else depth

    def _layout(self, depth: int) -> tuple[int, int]:
        """Slabs in a page, and groups. More slabs mean less to sort, but more to look through."""
        rows = self.pages[0].stop
        slabs = int(np.clip(np.sqrt(rows / self._seeds(depth) / 4), 1, self.screen.most_slabs))
        return slabs, -(-rows // slabs)

    def block_size(self, depth: int) -> int:
        groups = self._layout(depth)[1]
        return min(1024, SLAB_BYTES // self.screen.dtype.itemsize // groups)

    def candidates(self, queries: Points, depth: int, job: Job) -> Iterator[Candidates]:
        size = self.block_size(depth)
        return screened(self._within_reach, self.fallback, queries, size, depth, job)

    def _within_reach(self, queries: Points, depth: int, job: Job) -> Pairs:
        bounds = self.screen.bounds(queries)
        slabs, groups = self._layout(depth)
        table = self._work_space((slabs, len(queries), groups))
        cells = table.reshape(slabs, -1)
        found: list[Pairs] = []
        nearest = np.full((len(queries), depth), np.inf)
        for page in self.pages:
            least = self._fill(bounds.terms, page, table, job)
            # The most promising rows give a radius that the neighbors cannot lie beyond.
            count = min(self._seeds(depth), groups)
            best = smallest(least, count)
            owners = np.arange(len(queries)).repeat(count)
            chosen = owners * groups + best.ravel()
            slab = cells.take(chosen, axis=1).argmin(axis=0)
            rows = (page.start + slab * groups + best.ravel()).reshape(best.shape)
            distances = self.ruler.measure(queries, owners, rows.ravel(), job).reshape(rows.shape)
            nearest = np.partition(np.hstack([nearest, distances]), depth - 1)[:, :depth]
            cells[slab, chosen] = self.screen.never
            found.append((owners, rows.ravel(), distances.ravel()))
            radius = nearest[:, -1] * REACH
            limit = bounds.limit(self.ruler.length(radius))
            passed = at_most(least, limit)
            if slabs > 4 and len(passed) > least.size * 0.75 and len(queries) > 4:
                raise Defeated
            for part in slices(len(passed), CHUNK):
                owners, group = np.divmod(passed[part], groups)
                near = np.flatnonzero(limit[owners, None] >= cells.take(passed[part], axis=1).T)
                which, slab = np.divmod(near, slabs)
                owners, rows = owners[which], page.start + slab * groups + group[which]
                distances = self.ruler.measure(queries, owners, rows, job)
                keep = distances <= radius[owners]
                found.append((owners[keep], rows[keep], distances[keep]))
            if sum(len(owners) for owners, _, _ in found) > 4 * BUDGET:
                raise Defeated
        owners, rows, distances = by_owner(found)
        return owners, rows, distances

    def _fill(self, terms: Array, page: slice, table: Array, job: Job) -> Array:
        """Writes a page's bounds into `table`, and returns the smallest of each group."""
        groups = table.shape[2]
        least = np.full(table.shape[1:], self.screen.never, table.dtype)
        for slab, start in zip(table, range(page.start, 2**62, groups), strict=False):
            job.check()
            count = max(0, min(groups, page.stop - start))
            self.screen.fill(terms, self.screen.columns[:, start : start + count], slab[:, :count])
            slab[:, count:] = self.screen.never
            np.minimum(least, slab, out=least)
        return least

    def _work_space(self, shape: tuple[int, int, int]) -> Array:
        """Reused from block to block: fresh pages from the system cost as much as filling them."""
        size = shape[0] * shape[1] * shape[2]
        if len(getattr(self.local, "space", ())) < size:
            self.local.space = np.empty(size, self.screen.dtype)
        space: Array = self.local.space
        return space[:size].reshape(shape)
