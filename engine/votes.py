"""How neighbors vote: shared places, weights, and tied votes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.neighbors import Neighbors, Outcomes

TIED_VOTE = 1e-9
# Keeps every weight finite and above zero, as R's kknn does.
MARGIN = 1e-6


def _gaussian(u: Floats, k: int) -> Floats:
    edge = NormalDist().inv_cdf(1 / (2 * (k + 1)))
    density: Floats = np.exp(-((u * edge) ** 2) / 2) / np.sqrt(2 * np.pi)
    return density


# u is a neighbor's distance as a share of the distance of neighbor k + 1.
KERNELS: dict[str, Callable[[Floats, int], Floats]] = {
    "uniform": lambda u, k: np.ones_like(u),
    "inverse": lambda u, k: 1 / u,
    "triangular": lambda u, k: 1 - u,
    "epanechnikov": lambda u, k: 1 - u**2,
    "gaussian": _gaussian,
}


@dataclass(frozen=True)
class Rule:
    """The settings that can change without a new search."""

    k: int = 5
    weights: str = "uniform"
    balance: bool = False
    # With two classes: (positive class, the share of votes from which it wins).
    threshold: tuple[int, float] | None = None

    @property
    def depth(self) -> int:
        """How many neighbors the vote needs to see."""
        return self.k + (self.weights != "uniform")


class Ballots(NamedTuple):
    places: Floats  # [queries, width]: 1, or a share of the places left for a tie
    weights: Floats  # [queries, width]: places × kernel
    unlisted: Floats  # [queries]: the weight of each unlisted row


@dataclass(frozen=True, eq=False)
class Votes:
    totals: Floats  # [queries, classes]
    winner: Ints  # [queries]
    tied: Bools  # [queries]

    @property
    def probabilities(self) -> Floats:
        shares: Floats = self.totals / np.einsum("...i->...", self.totals)[..., None]
        return shares


def ballots(found: Neighbors, rule: Rule) -> Ballots:
    """Each neighbor's say. A k above the number of training rows means all of them."""
    k = min(rule.k, found.depth)
    edge = found.distances[:, k - 1 : k]
    width = k
    while width < found.depth and (found.distances[:, width] == edge[:, 0]).any():
        width = min(2 * width - k + 1, found.depth)
    distances = found.distances[:, :width]
    reaches_unlisted = (found.unlisted > 0) & (found.distances[:, -1] == edge[:, 0])
    places = np.ones(distances.shape)
    if width > k or reaches_unlisted.any():
        inside, sharing = distances < edge, distances == edge
        sharers = count_marked(sharing) + found.unlisted * reaches_unlisted
        places = inside + sharing * ((k - count_marked(inside)) / sharers)[:, None]
    weights = places
    if rule.weights != "uniform":
        beyond = found.distances[:, min(k, found.depth - 1), None]
        u = np.divide(distances, beyond, out=np.zeros(distances.shape), where=beyond > 0)
        weights = places * KERNELS[rule.weights](np.clip(u, MARGIN, 1 - MARGIN), k)
        if rule.weights == "inverse":
            weights = np.where(distances[:, :1] == 0, places * (distances == 0), weights)
    return Ballots(places, weights, weights[:, k - 1] * reaches_unlisted)


def class_weights(outcomes: Outcomes, rule: Rule) -> Floats:
    """Under balanced voting every class has the same total weight."""
    sizes = outcomes.sizes
    if not rule.balance or outcomes.values is not None:
        return np.ones(len(sizes))
    weights: Floats = sizes.sum() / np.count_nonzero(sizes) / np.maximum(sizes, 1)
    return weights


def _sum(found: Neighbors, outcomes: Outcomes, cast: Ballots) -> Floats:
    totals = outcomes.tally(found.rows[:, : cast.weights.shape[1]], cast.weights)
    if cast.unlisted.any():
        totals += found.unlisted_votes * cast.unlisted[:, None]
    return totals


def tally(found: Neighbors, outcomes: Outcomes, rule: Rule) -> Floats:
    """Each class's votes: [queries, classes]."""
    totals = _sum(found, outcomes, ballots(found, rule))
    return totals * class_weights(outcomes, rule) if rule.balance else totals


def estimate(found: Neighbors, outcomes: Outcomes, rule: Rule) -> Floats:
    """The weighted mean of the neighbors' values, for regression."""
    cast = ballots(found, rule)
    weight = cast.weights.sum(axis=1) + cast.unlisted * found.unlisted
    mean: Floats = _sum(found, outcomes, cast)[:, 0] / weight
    return mean


def leaders(totals: Floats) -> Bools:
    """Marks the classes [..., classes] that have the most votes."""
    # numpy is slow to reduce along a short last axis.
    few = totals.shape[-1] <= 8
    most = reduce(np.maximum, np.moveaxis(totals, -1, 0)) if few else totals.max(axis=-1)
    leading: Bools = totals >= most[..., None] * (1 - TIED_VOTE)
    return leading


def vote(found: Neighbors, outcomes: Outcomes, rule: Rule) -> Votes:
    k = min(rule.k, found.depth)
    totals = tally(found, outcomes, rule)
    if rule.threshold:
        return by_threshold(totals, *rule.threshold)
    running = leaders(totals)
    tied = count_marked(running) > 1
    winner = running.argmax(axis=1)
    if tied.any():
        undecided = found[tied]
        # Once all who are left share their places, a smaller k only scales the same votes.
        nearest = np.count_nonzero(undecided.distances == undecided.distances[:, :1], axis=1)
        winner[tied] = break_ties(
            running[tied],
            lambda which, back: tally(undecided[which], outcomes, replace(rule, k=k - back)),
            k - nearest,
            outcomes,
        )
    return Votes(totals, winner, tied)


def by_threshold(totals: Floats, positive: int, share: float) -> Votes:
    enough = totals[..., positive] >= (share - 1e-12) * (totals[..., 0] + totals[..., 1])
    return Votes(totals, np.where(enough, positive, 1 - positive), np.zeros(enough.shape, bool))


def count_marked(marks: Bools) -> Ints:
    counts: Ints = np.einsum("...i->...", marks, dtype=np.int16)
    return counts


def break_ties(
    running: Bools, earlier: Callable[[Ints, int], Floats], steps: Ints, outcomes: Outcomes
) -> Ints:
    """A tie goes to the leader at k − 1, k − 2, …; then the larger class; then the first name.

    `earlier(which, back)` gives those ties' totals at k − back, for up to `steps` steps back.
    """
    still_open, back = np.flatnonzero(steps > 0), 1
    while len(still_open):
        left = leaders(np.where(running[still_open], earlier(still_open, back), -1.0))
        running[still_open] = left
        still_open = still_open[(count_marked(left) > 1) & (steps[still_open] > back)]
        back += 1
    winner: Ints = (running * (outcomes.sizes + 1)).argmax(axis=1)
    return winner
