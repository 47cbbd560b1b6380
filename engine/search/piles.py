"""Identical rows, gathered so that each distinct point is measured once."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Ints, spread_sample
from engine.distance import CHUNK, Points
from engine.jobs import slices


@dataclass(frozen=True, eq=False)
class Piles:
    """Piles are numbered in the order of their first rows."""

    of_row: Ints  # [rows]
    members: Ints  # [rows], pile after pile, ascending within each
    starts: Ints  # [piles], into `members`
    sizes: Ints  # [piles]

    @property
    def firsts(self) -> Ints:
        return self.members[self.starts]


def pile_up(points: Points) -> Piles:
    fingerprints = _fingerprints(points)
    order = fingerprints.argsort()
    ordered = fingerprints[order]
    starts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]])
    first = np.empty(len(points), np.intp)
    first[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(order)))
    # Equal fingerprints only suggest equal rows; one that differs gets a pile of its own.
    later = np.flatnonzero(first != np.arange(len(first)))
    for part in slices(len(later), CHUNK // points.width):
        rows = later[part]
        differs = (_bits(points.take(rows)) != _bits(points.take(first[rows]))).any(axis=1)
        first[rows[differs]] = rows[differs]
    of_row = (np.cumsum(first == np.arange(len(first))) - 1)[first]
    sizes = np.bincount(of_row)
    members = np.sort(of_row * len(first) + np.arange(len(first))) % len(first)
    return Piles(of_row, members, np.cumsum(sizes) - sizes, sizes)


def often_repeated(points: Points) -> bool:
    """Whether a sample shows enough repeats to pay for piling them up."""
    sample = np.sort(_fingerprints(points.take(spread_sample(len(points), 1024))))
    return bool(np.count_nonzero(sample[1:] == sample[:-1]) > len(sample) / 16)


def _bits(points: Points) -> Array:
    """Each value's bits, so that a gap equals a gap. Adding 0 turns -0.0 into 0.0."""
    values: Array = np.concatenate([points.numbers, points.codes], axis=1, dtype=np.float64) + 0.0
    return values.view(np.uint64)


def _fingerprints(points: Points) -> Array:
    odd = np.random.default_rng(0).integers(0, 2**63, points.width, np.uint64) * 2 + 1
    prints = np.empty(len(points), np.uint64)
    for part in slices(len(points), CHUNK // points.width):
        bits = _bits(points[part])
        # Round numbers differ only in their top bits, which a product would push out.
        prints[part] = (bits ^ (bits >> 37)) @ odd
    return prints
