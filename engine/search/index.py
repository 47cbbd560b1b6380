"""The one way in: an index that picks its method from the data and the number of queries."""

import threading
from functools import partial

import numpy as np

from engine.arrays import compact, spread_sample
from engine.distance import Metric, Points
from engine.jobs import UNWATCHED, Job, even_size, map_blocks
from engine.neighbors import Neighbors, Outcomes
from engine.search.boxes import Boxes
from engine.search.candidates import Method, Plain
from engine.search.embedding import Embedding
from engine.search.grid_screen import GridScreen
from engine.search.locality import visiting_order
from engine.search.partition import box_size
from engine.search.piles import often_repeated, pile_up
from engine.search.product_screen import ProductScreen
from engine.search.ranking import Ranking
from engine.search.screen import Screen
from engine.search.screening import Screening
from engine.search.tree import Tree

# Where a method hands over a block that it cannot thin out.
FALLBACKS = {"projection": "product", "product": "precise", "precise": "plain", "grid": "plain"}
# Below this many rows, looking for repeats costs more than it can save.
FEW_ROWS = 256
# A trial on this many rows shows whether boxes would pay.
TRIAL_ROWS = 4096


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
        self._screen = "product" if 1.4 < metric.order <= 6 else "grid"
        self._trial_share: float | None = None
        self._asked = 0
        self._building = threading.RLock()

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
        # Many small searches justify a build as much as one large one does.
        self._asked += len(queries)
        chosen = self._method(method or self._cheapest(self._asked, depth, job), job)

        in_order = isinstance(chosen, Tree | Boxes) and len(queries) > FEW_ROWS
        order = visiting_order(queries) if in_order else None

        def search_block(part: slice) -> None:
            places = np.arange(part.start, part.stop) if order is None else order[part]
            prepared = self.metric.prepare(_compacted(queries.take(places)))
            for candidates in chosen.candidates(prepared, depth, job):
                self._ranking.write(candidates._replace(queries=places[candidates.queries]), found)

        size = block or even_size(len(queries), chosen.block_size(depth), job.threads)
        map_blocks(search_block, len(queries), size, job)
        return found

    def methods(self) -> list[str]:
        """The methods that are valid for this metric."""
        finer = ["precise", "projection"] if self._screen == "product" else []
        return ["plain", "tree", self._screen, "boxes", *finer]

    def _cheapest(self, queries: int, depth: int, job: Job) -> str:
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
        if width < 64 and rows >= 2 * TRIAL_ROWS:
            build, each = costs[self._screen]
            boxes = rows / box_size(rows)
            share = (self._trial_share or 0) ** (np.log2(boxes) / 5) ** 1.5 + 4 / boxes
            # The fewer boxes a query needs, the fewer queries share the cost of copying each.
            screening = (each - sift) * (share + 0.05) * (1.5 if self._screen == "product" else 2)
            seeding = boxes * width + 6 * box_size(rows)
            costs["boxes"] = (build + 6e6 + rows * 300, sift + seeding + screening)
        cheapest = min(
            (name for name in self.methods() if name in costs),
            key=lambda name: (
                costs[name][0] * (name not in self._methods) + costs[name][1] * queries
            ),
        )
        if cheapest == "boxes" and self._trial_share is None:
            self._trial_share = self._try_boxes(depth, job.inner())
            return self._cheapest(queries, depth, job)
        return cheapest

    def _try_boxes(self, depth: int, job: Job) -> float:
        """The share of a sample's 32 boxes that a query needs. More boxes make it smaller."""
        sample = self._points.take(spread_sample(len(self._points), TRIAL_ROWS))
        trial, queries = Index(sample, self.metric), sample[:: TRIAL_ROWS // 32]
        depth = 2 + depth * TRIAL_ROWS // len(self._points)
        reach = trial.search(queries, depth, job, method=self._screen).distances[:, -1]
        boxes = trial._method("boxes", job)
        assert isinstance(boxes, Boxes)
        return boxes.share(queries, reach, job)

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
        if name == "boxes":
            whole = self._method(self._screen, job)
            assert isinstance(whole, Screening)
            return Boxes(points, whole, job)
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
