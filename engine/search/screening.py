"""Search by lower bounds: rule out nearly every row cheaply, then measure the rest exactly.

A page of rows is cut into slabs of equal length, and the rows at one position in all its slabs
form a group. The smallest bound of each group costs one `minimum` per slab, and is all that has
to be sorted or compared for most rows.
"""

import threading
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.distance import CHUNK, Metric, Points
from engine.jobs import CORES, Job, slices
from engine.search.byte_ruler import ByteRuler
from engine.search.candidates import BUDGET, REACH, Candidates, Method, in_rows
from engine.search.embedding import Embedding

PAGE = 2**16
# Larger slabs are a little quicker, but every thread holds a page of them.
SLAB_BYTES = 2**22 // min(max(CORES, 2), 4)


class Bounds(Protocol):
    """Lower bounds for one block of queries, on a scale of the screen's own."""

    def fill(self, rows: slice, out: Array) -> None:
        """Writes the bounds for these training rows into `out` [queries, rows]."""

    def limit(self, lengths: Floats) -> Array:
        """For each query, a value that no row within that length of it can exceed."""


class Screen(Protocol):
    order: float  # of the norm that it bounds
    embed: Embedding
    most_slabs: int
    dtype: np.dtype[Any]
    loose: bool  # whether the order of its bounds says little about the order of distances

    def bounds(self, queries: Points) -> Bounds: ...


class Defeated(Exception):
    """The bounds rule out too little for this block to be worth going on."""


class Screening:
    def __init__(
        self,
        points: Points,
        metric: Metric,
        screen: Screen,
        fallback: Callable[[Job], Method],
        job: Job,
    ) -> None:
        self.points, self.metric, self.screen, self.fallback = points, metric, screen, fallback
        # A lower norm is at most this much longer. A higher one is never longer.
        self.stretch = REACH * screen.embed.width ** max(0.0, 1 / screen.order - 1 / metric.order)
        self.ruler = ByteRuler(points, job) if ByteRuler.fits(points, metric) else None
        pages = -(-len(points) // PAGE)
        self.pages = slices(len(points), -(-len(points) // pages))
        kind = screen.dtype
        self.never = np.inf if kind.kind == "f" else np.iinfo(kind).max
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
        for part in slices(len(queries), self.block_size(depth)):
            try:
                batches = in_rows(*self._within_reach(queries[part], depth, job))
            except Defeated:
                batches = self.fallback(job.inner()).candidates(queries[part], depth, job)
            for found in batches:
                yield found._replace(queries=found.queries + part.start)

    def _within_reach(self, queries: Points, depth: int, job: Job) -> tuple[Ints, Ints, Floats]:
        bounds = self.screen.bounds(queries)
        slabs, groups = self._layout(depth)
        table = self._work_space((slabs, len(queries), groups))
        cells = table.reshape(slabs, -1)
        found: list[tuple[Ints, Ints, Floats]] = []
        nearest = np.full((len(queries), depth), np.inf)
        for page in self.pages:
            least = self._fill(bounds, page, table, job)
            # The most promising rows give a radius that the neighbors cannot lie beyond.
            count = min(self._seeds(depth), groups)
            # numpy's quickest selection needs four bytes a value.
            keys = least if least.itemsize >= 4 else least.astype(np.int32)
            best = np.argpartition(keys, count - 1, axis=1)[:, :count]
            owners = np.arange(len(queries)).repeat(count)
            chosen = owners * groups + best.ravel()
            slab = cells.take(chosen, axis=1).argmin(axis=0)
            rows = (page.start + slab * groups + best.ravel()).reshape(best.shape)
            distances = self._measure(queries, owners, rows.ravel(), job).reshape(rows.shape)
            nearest = np.partition(np.hstack([nearest, distances]), depth - 1)[:, :depth]
            cells[slab, chosen] = self.never
            found.append((owners, rows.ravel(), distances.ravel()))
            radius = nearest[:, -1] * REACH
            limit = bounds.limit(self.metric.length(radius) * self.stretch)
            chosen = np.flatnonzero(least <= limit[:, None])
            if slabs > 4 and len(chosen) > least.size * 0.75 and len(queries) > 4:
                raise Defeated
            for part in slices(len(chosen), CHUNK):
                owners, group = np.divmod(chosen[part], groups)
                near = np.flatnonzero(limit[owners, None] >= cells.take(chosen[part], axis=1).T)
                which, slab = np.divmod(near, slabs)
                owners, rows = owners[which], page.start + slab * groups + group[which]
                distances = self._measure(queries, owners, rows, job)
                keep = distances <= radius[owners]
                found.append((owners[keep], rows[keep], distances[keep]))
            if sum(len(owners) for owners, _, _ in found) > 4 * BUDGET:
                raise Defeated
        owners, rows, distances = (np.concatenate(column) for column in zip(*found, strict=True))
        order = owners.astype(np.int16).argsort(kind="stable")
        return owners[order], rows[order], distances[order]

    def _fill(self, bounds: Bounds, page: slice, table: Array, job: Job) -> Array:
        """Writes a page's bounds into `table`, and returns the smallest of each group."""
        groups = table.shape[2]
        least = np.full(table.shape[1:], self.never, table.dtype)
        for slab, start in zip(table, range(page.start, 2**62, groups), strict=False):
            job.check()
            count = max(0, min(groups, page.stop - start))
            bounds.fill(slice(start, start + count), slab[:, :count])
            slab[:, count:] = self.never
            np.minimum(least, slab, out=least)
        return least

    def _measure(self, queries: Points, owners: Ints, rows: Ints, job: Job) -> Floats:
        if self.ruler and queries.numbers.dtype == np.uint8:
            job.check()
            return self.ruler.measure(queries, owners, rows)
        distances = np.empty(len(rows))
        for part in slices(len(rows), 2 * CHUNK // self.points.width):
            job.check()
            pairs = queries.take(owners[part]), self.points.take(rows[part])
            distances[part] = self.metric.between(*pairs)
        return distances

    def _work_space(self, shape: tuple[int, int, int]) -> Array:
        """Reused from block to block: fresh pages from the system cost as much as filling them."""
        size = shape[0] * shape[1] * shape[2]
        if len(getattr(self.local, "space", ())) < size:
            self.local.space = np.empty(size, self.screen.dtype)
        space: Array = self.local.space
        return space[:size].reshape(shape)
