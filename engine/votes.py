"""How neighbors vote: shared places, weights, and tied votes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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
        shares: Floats = self.totals / self.totals.sum(axis=1, keepdims=True)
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
        sharers = sharing.sum(axis=1) + found.unlisted * reaches_unlisted
        places = inside + sharing * ((k - inside.sum(axis=1)) / sharers)[:, None]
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
    leading: Bools = totals >= totals.max(axis=-1, keepdims=True) * (1 - TIED_VOTE)
    return leading


def vote(found: Neighbors, outcomes: Outcomes, rule: Rule) -> Votes:
    """A tie goes to the leader at k − 1, k − 2, …; then the larger class; then the first name."""
    totals = tally(found, outcomes, rule)
    running = leaders(totals)
    tied = np.count_nonzero(running, axis=1) > 1
    open_ties = np.flatnonzero(tied)
    for k in range(min(rule.k, found.depth) - 1, 0, -1):
        # Where all k + 1 nearest share their places, a smaller k only scales the same votes.
        open_ties = open_ties[found.distances[open_ties, k] > found.distances[open_ties, 0]]
        if not len(open_ties):
            break
        nearer = tally(found[open_ties], outcomes, replace(rule, k=k))
        running[open_ties] = leaders(np.where(running[open_ties], nearer, -1.0))
        open_ties = open_ties[np.count_nonzero(running[open_ties], axis=1) > 1]
    return Votes(totals, (running * (outcomes.sizes + 1)).argmax(axis=1), tied)
