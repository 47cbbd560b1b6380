"""The answer for every k at once, from one search."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.neighbors import Neighbors, Outcomes
from engine.votes import (
    Rule,
    Votes,
    break_ties,
    by_threshold,
    class_weights,
    count_marked,
    estimate,
    leaders,
    tally,
)


def queries_per_block(rule: Rule, outcomes: Outcomes) -> int:
    return max(1, 2**18 // (rule.k * max(2, outcomes.width)))


def vote_each_k(found: Neighbors, outcomes: Outcomes, rule: Rule) -> Votes:
    """As `vote` for k = 1 … `rule.k`. Each array gains a leading axis for k."""
    if rule.weights == "uniform":
        totals = _running_totals(found, outcomes, rule.k)
        if rule.balance:
            totals *= class_weights(outcomes, rule)
    else:
        totals = np.stack([tally(found, outcomes, each) for each in _rules(found, rule)])
    if rule.threshold:
        return by_threshold(totals, *rule.threshold)
    running = leaders(totals)
    tied = count_marked(running) > 1
    winner = running.argmax(axis=2)
    ks, queries = np.nonzero(tied)
    winner[tied] = break_ties(
        running[tied], lambda which, back: totals[ks[which] - back, queries[which]], ks, outcomes
    )
    return Votes(totals, winner, tied)


def estimate_each_k(found: Neighbors, outcomes: Outcomes, rule: Rule) -> Floats:
    """As `estimate` for k = 1 … `rule.k`: [k, queries]."""
    if rule.weights != "uniform":
        return np.stack([estimate(found, outcomes, each) for each in _rules(found, rule)])
    totals = _running_totals(found, outcomes, rule.k)[:, :, 0]
    return totals / np.arange(1, len(totals) + 1)[:, None]


def _rules(found: Neighbors, rule: Rule) -> list[Rule]:
    return [replace(rule, k=k) for k in range(1, min(rule.k, found.depth) + 1)]


def _running_totals(found: Neighbors, outcomes: Outcomes, most: int) -> Floats:
    """Equal votes only ever add up, so all k cost about as much as one: [k, queries, width]."""
    count, depth, width = len(found), found.depth, outcomes.width
    rows, distances = np.ascontiguousarray(found.rows.T), np.ascontiguousarray(found.distances.T)
    # sums[j] holds the votes of the j nearest, and sums[depth + 1] those of the unlisted too.
    sums = np.zeros((depth + 2, count, width))
    cells = np.arange(count, (depth + 1) * count).reshape(rows.shape) * width
    sums.reshape(-1)[cells + outcomes.codes.take(rows)] = (
        1.0 if outcomes.values is None else outcomes.values.take(rows)
    )
    sums[-1] = found.unlisted_votes
    np.cumsum(sums, axis=0, out=sums)
    most = min(most, depth)

    # A k that falls inside a tie takes its share of the way from the tie's start to its end.
    goes_on = np.vstack([distances[1:] == distances[:-1], found.unlisted > 0])
    ks, queries = np.nonzero(goes_on[:most])
    if len(ks):
        position = np.arange(1, depth + 1, dtype=np.int16)[:, None]
        start = np.maximum.accumulate(position * ~goes_on, axis=0)[ks, queries]
        ends = np.minimum.accumulate(np.where(goes_on, depth + 1, position)[::-1], axis=0)[::-1]
        end = ends[ks, queries]
        sharers = np.where(end > depth, depth + found.unlisted[queries], end) - start
        before, after = sums[start, queries], sums[end, queries]
        sums[ks + 1, queries] = before + (after - before) * ((ks + 1 - start) / sharers)[:, None]
    return sums[1 : most + 1]
