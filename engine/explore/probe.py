"""One test point: its neighbors, their vote, and the words that explain both."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Array, Bools, Floats, Ints, spread_sample
from engine.dataset import Dataset, Part
from engine.distance import Points
from engine.document import TestPoint
from engine.features import Value
from engine.jobs import UNWATCHED, Job
from engine.model import Model, Recipe
from engine.neighbors import Neighbors
from engine.scaling import Scaling
from engine.sweep import estimate_each_k, vote_each_k
from engine.votes import Rule, Votes, ballots, class_weights, estimate, leaders, vote
from engine.words import counted, quoted, short_number

# The slider and the strip of answers reach this k before anything is searched again.
USUAL_K = 50
_far_distances: WeakKeyDictionary[Model, float] = WeakKeyDictionary()


def reach_for(k: int) -> int:
    """The largest k to prepare for. It grows in steps, so that most changes of k stay within it."""
    return next(reach for reach in (USUAL_K, 100, 250, 500, 1000) if reach >= k)


@dataclass(frozen=True, eq=False)
class Probe:
    model: Model
    point: TestPoint
    raw: Points  # one point
    scaling: Scaling
    found: Neighbors
    is_far: bool
    reach: int
    origin: str  # which row the point is, if it is one

    def value(self, name: str) -> Value:
        return self.model.dataset.features.value(self.raw, 0, name)

    @cached_property
    def scaled(self) -> Points:
        return self.scaling.scale(self.raw)

    def distances_to(self, raw: Points) -> Floats:
        metric = self.model.metric
        return metric.between(metric.prepare(self.scaled), metric.prepare(self.scaling.scale(raw)))


def raw_point(recipe: Recipe, point: TestPoint) -> Points:
    dataset = recipe.dataset
    place = None if point.row is None else dataset.locate(point.row, point.in_test_file)
    if place is None:
        return dataset.features.point(point.values, recipe.typical)
    return place[0].raw[place[1] : place[1] + 1]


def point_at_row(dataset: Dataset, part: Part, position: int) -> TestPoint:
    values = part.values(position, dataset.features)
    return TestPoint(values, int(part.rows[position]), part.table is not dataset.train.table)


def probe(model: Model, point: TestPoint, reach: int = USUAL_K, job: Job = UNWATCHED) -> Probe:
    dataset, raw, origin = model.dataset, raw_point(model.recipe, point), ""
    place = None if point.row is None else dataset.locate(point.row, point.in_test_file)
    # The spare depth lets the table list a tie that straddles the last place.
    if place and place[0] is dataset.train and model.size > 1:
        scaling = model.scaling_without(place[1], job)
        found = model.search_without_self(np.array([place[1]]), reach + 25, job)
    else:
        scaling, found = model.scaling, model.search(raw, reach + 25, job)
    if place:
        part, position = place
        label = dataset.label(part.truth[position]) if part is not dataset.unlabeled else ""
        kind = "test row" if part is dataset.test else "row"
        origin = f"This is {kind} {part.rows[position] + 1:,}"
        origin += f", which is really {quoted(label)}." if label else "."
    is_far = bool(found.distances[0, 0] > _far_distance(model, job))
    return Probe(model, point, raw, scaling, found, is_far, reach, origin)


def _far_distance(model: Model, job: Job) -> float:
    """Well past the gap around nearly any training row, and not small beside their spread."""
    if model not in _far_distances:
        raw = model.dataset.train.raw[spread_sample(model.size, 64)]
        gaps = model.search(raw, 2, job.inner()).distances[:, -1]
        sample = model.metric.prepare(model.scaling.scale(raw))
        across = np.median(model.metric.between(sample, sample[::-1]))
        _far_distances[model] = max(2 * float(np.quantile(gaps, 0.97)), 0.75 * float(across))
    return _far_distances[model] if model.size >= 5 else np.inf


@dataclass(frozen=True, eq=False)
class Explanation:
    """The neighbors with a say, nearest first, and what they say."""

    probe: Probe
    rule: Rule
    positions: Ints  # among the training rows
    distances: Floats
    places: Floats
    weights: Floats
    unlisted: int  # more rows that share the last places
    raw: Points
    scaled: Points
    parts: Floats  # [neighbors, features]: each feature's part of the distance
    votes: Votes | None
    estimate: float | None
    each_k: Array  # the answer for k = 1, 2, …
    each_k_tied: Bools

    @property
    def model(self) -> Model:
        return self.probe.model

    @property
    def k(self) -> int:
        return min(self.rule.k, self.probe.found.depth)

    @cached_property
    def rows(self) -> Ints:
        return self.model.dataset.train.rows[self.positions]

    @cached_property
    def truth(self) -> Array:
        return self.model.dataset.train.truth[self.positions]

    @cached_property
    def ranks(self) -> Ints:
        """Tied neighbors have the same rank."""
        return np.searchsorted(self.distances, self.distances) + 1

    @property
    def answer(self) -> str:
        if self.votes is not None:
            return self.model.dataset.classes[int(self.votes.winner[0])]
        return "Most similar rows" if self.estimate is None else short_number(self.estimate, 4)

    @property
    def reason(self) -> str:
        neighbors = counted(self.k, "neighbor")
        if self.votes is None:
            mean = "mean" if self.rule.weights == "uniform" else "weighted mean"
            return f"the {self.k} nearest" if self.estimate is None else f"{mean} of {neighbors}"
        winner = self.votes.winner[0]
        if self.rule.weights == "uniform" and not self.rule.balance:
            return f"{short_number(self.votes.totals[0, winner])} of {counted(self.k, 'vote')}"
        return f"{self.votes.probabilities[0, winner]:.0%} of the weight of {neighbors}"

    @cached_property
    def remarks(self) -> list[str]:
        remarks = [self.probe.origin] if self.probe.origin else []
        sharing = self.places < 1
        if sharing.any():
            left = self.k - int(np.count_nonzero(~sharing))
            places = "the last place" if left == 1 else f"the last {left} places"
            remarks.append(f"{int(sharing.sum()) + self.unlisted:,} rows share {places}.")
        if self.votes is not None and self.votes.tied[0]:
            remarks.append(self._tie_remark(self.votes))
        if self.rule.threshold:
            positive = quoted(self.model.dataset.classes[self.rule.threshold[0]])
            remarks.append(f"{positive} wins from {self.rule.threshold[1]:.0%} of the vote.")
        if self.k < self.rule.k:
            remarks.append(f"Only {counted(self.k, 'row')} can vote.")
        if self.probe.is_far:
            remarks.append("This point is far from every training row, so the answer is a stretch.")
        return remarks

    def _tie_remark(self, votes: Votes) -> str:
        model, winner = self.model, int(votes.winner[0])
        running = leaders(votes.totals)[0]
        opening = f"{np.count_nonzero(running)} classes tie for the vote."
        earlier = vote_each_k(self.probe.found, model.outcomes, self.rule).totals[:, 0]
        for k in range(self.k - 1, 0, -1):
            running = leaders(np.where(running, earlier[k - 1], -1.0))
            if running.sum() == 1:
                return f"{opening} {quoted(self.answer)} leads at k = {k}."
        sizes = model.outcomes.sizes
        larger = np.count_nonzero(sizes[running] == sizes[winner]) == 1
        return (
            f"{opening} {quoted(self.answer)} {'is the larger class' if larger else 'comes first'}."
        )


def explain_point(
    model: Model,
    rule: Rule,
    point: TestPoint,
    job: Job = UNWATCHED,
    earlier: Explanation | None = None,
) -> Explanation:
    """Searches only if the `earlier` explanation's neighbors will not do."""
    known = earlier.probe if earlier else None
    if not (known and known.model is model and known.point == point and known.reach >= rule.k):
        known = probe(model, point, reach_for(rule.k), job)
    return explain(known, rule)


def explain(probed: Probe, rule: Rule) -> Explanation:
    model, found = probed.model, probed.found
    outcomes, task = model.outcomes, model.dataset.choice.task
    cast = ballots(found, rule)
    has_say = cast.places[0] > 0
    count = int(has_say.sum())
    positions = found.rows[0, :count]
    weights = cast.weights[0, has_say] * class_weights(outcomes, rule)[outcomes.codes[positions]]
    raw = model.dataset.train.raw[positions]
    scaled, metric = probed.scaling.scale(raw), model.metric
    every_k = Rule(reach_for(rule.k), rule.weights, rule.balance, rule.threshold)
    each_k: Array = np.empty(0)
    votes, mean, tied = None, None, np.empty(0, bool)
    if task == "classify":
        votes, swept = vote(found, outcomes, rule), vote_each_k(found, outcomes, every_k)
        each_k, tied = swept.winner[:, 0], swept.tied[:, 0]
    elif task == "regress":
        mean = float(estimate(found, outcomes, rule)[0])
        each_k = estimate_each_k(found, outcomes, every_k)[:, 0]
        tied = np.zeros(len(each_k), bool)
    return Explanation(
        probe=probed,
        rule=rule,
        positions=positions,
        distances=found.distances[0, :count],
        places=cast.places[0, :count],
        weights=weights,
        unlisted=int(found.unlisted[0]) if count == found.depth else 0,
        raw=raw,
        scaled=scaled,
        parts=metric.shares(metric.prepare(probed.scaled), metric.prepare(scaled)),
        votes=votes,
        estimate=mean,
        each_k=each_k,
        each_k_tied=tied,
    )
