"""Each training row's neighbors among the others, under a scaling learned without it.

Refitting an index for every row would cost rows². But leaving out one row barely moves the
scaling, so one search under the shared scaling proposes candidates, each row measures them under
its own, and a bound on how far the two scalings can disagree shows when there are enough.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.distance import CHUNK, SAME_DIRECTION, Metric, Points
from engine.jobs import Job, map_blocks, slices
from engine.neighbors import Neighbors, Outcomes
from engine.scaling import Scaling
from engine.search import Index
from engine.search.candidates import Candidates, widen
from engine.search.piles import pile_up
from engine.search.ranking import Ranking


class LeaveOneOut:
    def __init__(
        self,
        raw: Points,
        shared: Scaling,
        method: str,
        metric: Metric,
        outcomes: Outcomes,
        job: Job,
    ) -> None:
        self.shared, self.metric, self.outcomes = shared, metric, outcomes
        self.own = Scaling.learn_without_each(raw, method, job.part(0, 0))
        piles = pile_up(raw)
        self.pile_of_row, self.ranking = piles.of_row, Ranking(outcomes, piles)
        self.firsts = piles.firsts
        self.distinct = raw.take(piles.firsts)
        self.has_gaps = np.isnan(self.distinct.numbers).any(axis=0)
        self.scaled = shared.apply(self.distinct, job)
        self.index = Index(self.scaled, metric, reuse=len(self.scaled))
        lengths = np.linalg.norm(self.scaled.numbers, axis=1)
        self.shortest = float(np.hypot(lengths.min(), (raw.codes.shape[1] / 2) ** 0.5))

    def search(self, rows: Ints, depth: int, job: Job) -> Neighbors:
        # Identical rows have the same scaling, and the same neighbors but for themselves.
        piles, pile_of_query = np.unique(self.pile_of_row[rows], return_inverse=True)
        depth = min(depth + 1, len(self.pile_of_row))
        found = Neighbors.empty(len(piles), depth, self.outcomes.width)
        points = len(self.distinct)
        depth = min(depth, points)

        def search_block(part: slice) -> None:
            def fetch(chosen: Ints, width: int) -> tuple[Candidates, Floats]:
                return self._fetch(piles[part][chosen], chosen, width, job.inner())

            everyone, width = np.arange(part.stop - part.start), depth + 4 + depth // 4
            for candidates in widen(fetch, everyone, depth, width, points, job):
                self.ranking.write(candidates, found[part])

        map_blocks(search_block, len(piles), 512, job)
        return found[pile_of_query].without(rows, self.outcomes)

    def _fetch(self, piles: Ints, chosen: Ints, width: int, job: Job) -> tuple[Candidates, Floats]:
        near = self.index.search(self.scaled.take(piles), width, job)
        own, metric = self.own[self.firsts[piles]], self.metric
        distances = np.empty(near.rows.shape)
        for part in slices(len(piles), CHUNK // (width * self.distinct.width)):
            job.check()
            scaling = own[part, None]
            here = metric.prepare(scaling.scale(self.distinct.take(piles[part, None])))
            there = metric.prepare(scaling.scale(self.distinct.take(near.rows[part])))
            distances[part] = metric.between(here, there)
        floor = self._floor(own, near.distances[:, -1])
        return Candidates.sorted(chosen, near.rows.astype(np.intp), distances), floor

    def _floor(self, own: Scaling, beyond: Floats) -> Floats:
        """The least distance, in each row's own scaling, of what the shared one puts `beyond`."""
        shared, used = self.shared, np.isfinite(self.shared.spread)
        stretch = shared.spread[used] / own.spread[:, used]
        if shared.varied.any() or not used.any():
            stretch = np.column_stack([stretch, np.ones(len(stretch))])
        least, most = stretch.min(axis=1), stretch.max(axis=1)
        least = least * (own.varied == shared.varied).all(axis=1)
        shift = np.abs(own.fill - shared.fill) * self.has_gaps / own.spread
        if not self.metric.cosine:
            floor: Floats = least * beyond - self.metric.norm(shift)
            return floor
        # A vector that changes by a share s of its length turns by a chord of at most 2s.
        shift = np.linalg.norm(shift + np.abs(own.center - shared.center) / own.spread, axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            change = np.nan_to_num(most / least - 1 + shift / least / self.shortest, nan=np.inf)
        floor = np.maximum(np.sqrt(2 * beyond) - 4 * np.minimum(change, 1), 0) ** 2 / 2
        return np.asarray(floor - SAME_DIRECTION)
