"""The one way in: an index that picks its method from the data and the number of queries."""

import threading
from functools import partial

import numpy as np

from engine.arrays import compact
from engine.distance import Metric, Points
from engine.jobs import UNWATCHED, Job, map_blocks
from engine.neighbors import Neighbors, Outcomes
from engine.search.candidates import Method, Plain
from engine.search.embedding import Embedding
from engine.search.grid_screen import GridScreen
from engine.search.locality import curve_order
from engine.search.piles import often_repeated, pile_up
from engine.search.product_screen import ProductScreen
from engine.search.ranking import Ranking
from engine.search.screening import Screen, Screening
from engine.search.tree import Tree

# Where a method hands over a block that it cannot thin out.
FALLBACKS = {"projection": "product", "product": "precise", "precise": "plain", "grid": "plain"}
# Below this many rows, looking for repeats costs more than it can save.
FEW_ROWS = 256


class Index:
    """Safe to search from several threads. Each method is built when it is first needed."""

    def __init__(
        self, points: Points, metric: Metric, outcomes: Outcomes | None = None, reuse: int = 0
    ) -> None:
        """`reuse` is how many queries to expect over time, which justifies a costlier build."""
        self.size, self.metric, self.reuse = len(points), metric, reuse
        self.outcomes = outcomes or Outcomes(np.zeros(len(points), np.int32), 1)
        points = _compacted(points)
        piles = pile_up(points) if len(points) > FEW_ROWS and often_repeated(points) else None
        self._points = metric.prepare(points if piles is None else points.take(piles.firsts))
        self._ranking = Ranking(self.outcomes, piles)
        self._embed = Embedding(self._points, metric)
        self._methods: dict[str, Method] = {}
        self._building = threading.Lock()

    def search(
        self,
        queries: Points,
        depth: int,
        job: Job = UNWATCHED,
        *,
        method: str | None = None,
        block: int | None = None,
    ) -> Neighbors:
        """The `depth` nearest rows to each query. `method` and `block` never change the result."""
        if len(queries) > FEW_ROWS and self._ranking.piles and often_repeated(queries):
            repeats = pile_up(queries)
            distinct = queries.take(repeats.firsts)
            return self._search(distinct, depth, job, method, block)[repeats.of_row]
        return self._search(queries, depth, job, method, block)

    def _search(
        self, queries: Points, depth: int, job: Job, method: str | None, block: int | None
    ) -> Neighbors:
        found = Neighbors.empty(len(queries), min(depth, self.size), self.outcomes.width)
        depth = min(depth, len(self._points))
        chosen = self._method(method or self._cheapest(len(queries), depth), job)

        in_order = isinstance(chosen, Tree) and len(queries) > FEW_ROWS and not self._embed.axes
        order = curve_order(queries.numbers) if in_order else None

        def search_block(part: slice) -> None:
            places = np.arange(part.start, part.stop) if order is None else order[part]
            prepared = self.metric.prepare(_compacted(queries.take(places)))
            for candidates in chosen.candidates(prepared, depth, job):
                self._ranking.write(candidates._replace(queries=places[candidates.queries]), found)

        map_blocks(search_block, len(queries), block or chosen.block_size(depth), job)
        return found

    def methods(self) -> list[str]:
        """The methods that are valid for this metric."""
        by_grid = not 1.4 < self.metric.order <= 6
        return ["plain", "tree", *(["grid"] if by_grid else ["product", "precise", "projection"])]

    def _cheapest(self, queries: int, depth: int) -> str:
        """Compares rough costs in nanoseconds: (to build, for each query)."""
        rows, width, order = len(self._points), self._embed.width, self.metric.order
        queries = max(queries, self.reuse)
        measure = (8 + self._points.width) * (1 if order in (1, 2) else 4)
        sift = 2000 + depth * (150 + 2 * measure)
        # A column of categories spreads the rows over far fewer dimensions than it has axes.
        dimensions = self._points.numbers.shape[1] + sum(
            0.7 * min(len(a) - 1, 25) ** 0.5 for a in self._embed.axes
        )
        leaves = min(rows, (12 + 2 * depth) * 1.8 ** min(dimensions, 40))
        costs = {
            "plain": (0.0, rows * measure),
            "tree": (2e7 + rows * 200, 80 * depth + leaves * (3 + width)),
            "product": (4e5 + rows * width * 4, sift + rows * (0.25 + 0.022 * width)),
            "grid": (4e5 + rows * width * 6, sift + rows * (0.2 + 0.06 * width)),
        }
        if width >= 64 and rows >= 2048:
            costs["projection"] = (5e7 + rows * width * 6, 4 * sift + rows * 0.005 * width)
        return min(
            (name for name in self.methods() if name in costs),
            key=lambda name: (
                costs[name][0] * (name not in self._methods) + costs[name][1] * queries
            ),
        )

    def _method(self, name: str, job: Job) -> Method:
        if name not in self._methods:
            with self._building:
                if name not in self._methods:
                    self._methods[name] = self._build(name, job.part(0, 0))
        return self._methods[name]

    def _build(self, name: str, job: Job) -> Method:
        points, metric, embed = self._points, self.metric, self._embed
        if name == "plain":
            return Plain(points, metric)
        if name == "tree":
            return Tree(points, metric, embed)
        screen: Screen
        if name == "grid":
            screen = GridScreen(points, embed, metric.order < 2, job)
        else:
            dtype = np.float64 if name == "precise" else np.float32
            screen = ProductScreen(points, embed, dtype, name == "projection", job)
        return Screening(points, metric, screen, partial(self._method, FALLBACKS[name]), job)


def _compacted(points: Points) -> Points:
    wide = points.numbers.shape[1] >= 32
    return Points(compact(points.numbers), points.codes) if wide else points
