"""Points, and the exact float64 distance between them. Every search answers to this file."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.jobs import slices

# The order of each metric's norm. Minkowski takes the user's p; cosine is worked out from the
# straight line between the two directions.
ORDERS = {"euclidean": 2.0, "manhattan": 1.0, "chebyshev": np.inf, "minkowski": None, "cosine": 2.0}
# Directions that differ only by the rounding of their lengths are the same direction.
SAME_DIRECTION = 1e-26
# Values in one temporary array, so that it stays in the processor's cache.
CHUNK = 2**16


@dataclass(frozen=True, eq=False)
class Points:
    """Rows as the distance sees them. Leading axes index and broadcast like an array's."""

    numbers: Array  # [..., numeric features], of any real type
    codes: Ints  # [..., category features]; only equality matters
    shrink: Floats | None = None  # [...], cosine only: 1 / length, or 0 for the zero vector

    @classmethod
    def of(cls, numbers: Array) -> "Points":
        return cls(numbers, np.empty((*numbers.shape[:-1], 0), np.int32))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, index: Any) -> "Points":
        shrink = None if self.shrink is None else self.shrink[index]
        return Points(self.numbers[index], self.codes[index], shrink)

    def take(self, rows: Ints) -> "Points":
        shrink = None if self.shrink is None else self.shrink.take(rows)
        has_codes = self.codes.shape[1]
        codes = self.codes.take(rows, 0) if has_codes else np.empty((*rows.shape, 0), np.int32)
        return Points(self.numbers.take(rows, 0), codes, shrink)

    @property
    def width(self) -> int:
        return int(self.numbers.shape[-1] + self.codes.shape[-1])

    def coordinates(self) -> Array:
        """The numbers, at unit length under cosine."""
        return self.numbers if self.shrink is None else self.numbers * self.shrink[..., None]


@dataclass(frozen=True)
class Metric:
    order: float = 2.0
    cosine: bool = False

    @classmethod
    def named(cls, name: str, p: float = 2.0) -> "Metric":
        return cls(ORDERS[name] or float(p), name == "cosine")

    def prepare(self, points: Points) -> Points:
        """Adds what `between` needs to know of each point."""
        if not self.cosine or points.shrink is not None:
            return points
        # A category is a unit step of 1/√2 along an axis of its own, so two differ by 1.
        squares = np.einsum("...i,...i->...", points.numbers, points.numbers, dtype=np.float64)
        length = np.sqrt(squares + points.codes.shape[-1] / 2)
        return replace(points, shrink=1 / np.where(length > 0, length, np.inf))

    def between(self, a: Points, b: Points) -> Floats:
        """Distances between prepared points, by subtracting their coordinates."""
        steps = _steps(a, b)
        if not self.cosine:
            mismatches = np.count_nonzero(a.codes != b.codes, axis=-1) if a.codes.size else None
            return self.norm(steps, mismatches)
        assert a.shrink is not None
        assert b.shrink is not None
        squares = _sum_of_squares(steps)
        if a.codes.size:
            squares += _category_squares(a, b).sum(axis=-1)
        halves = np.where(squares > SAME_DIRECTION, squares / 2, 0.0)
        return np.where((a.shrink > 0) & (b.shrink > 0), halves, 1.0)

    def norm(self, steps: Floats, mismatches: Ints | None = None) -> Floats:
        """The length of `steps` [..., features], which it overwrites, plus some steps of 1."""
        ones = 0 if mismatches is None else mismatches
        if self.order == 2:
            return np.asarray(np.sqrt(_sum_of_squares(steps) + ones))
        sizes = np.abs(steps, out=steps)
        if self.order == 1:
            return np.asarray(np.einsum("...i->...", sizes) + ones)
        largest: Floats = np.maximum(sizes.max(axis=-1, initial=0.0), np.minimum(ones, 1))
        if self.order == np.inf:
            return largest
        # Powers of ratios to the largest step cannot overflow, whatever p is.
        unit = np.where(largest > 0, largest, 1.0)
        sizes /= unit[..., None]
        powers = np.einsum("...i->...", np.power(sizes, self.order, out=sizes))
        if mismatches is not None:
            powers += mismatches * np.maximum(unit, 1.0) ** -self.order
        return np.asarray(largest * powers ** (1 / self.order))

    def to_rows(self, queries: Points, points: Points, rows: Ints) -> Floats:
        """The distance from query i to each of `points[rows[i]]`: [queries, width]."""
        distances = np.empty(rows.shape)
        pairs = CHUNK // max(1, points.width)
        for down in slices(len(rows), pairs // rows.shape[1]):
            for across in slices(rows.shape[1], pairs):
                others = points.take(rows[down, across])
                distances[down, across] = self.between(queries[down, None], others)
        return distances

    def to_all(self, queries: Points, points: Points) -> Floats:
        """Every distance: [queries, points]."""
        distances = np.empty((len(queries), len(points)))
        pairs = CHUNK // max(1, points.width)
        if points.width < 12:
            # Stored by column, the long axis runs innermost, where numpy is quick.
            queries, points = (
                replace(p, numbers=np.asfortranarray(p.numbers)) for p in (queries, points)
            )
        for across in slices(len(points), pairs):
            others = points[None, across]
            for down in slices(len(queries), pairs // len(points)):
                distances[down, across] = self.between(queries[down, None], others)
        return distances

    def shares(self, a: Points, b: Points) -> Floats:
        """Splits each distance among the features, numbers first. The parts add up to it."""
        categories = _category_squares(a, b) ** 0.5 if self.cosine else a.codes != b.codes
        sizes = np.concatenate([np.abs(_steps(a, b)), categories], axis=-1)
        largest = sizes.max(axis=-1, keepdims=True)
        parts = np.divide(sizes, largest, out=np.ones_like(sizes), where=largest > 0) ** self.order
        split: Floats = parts / parts.sum(axis=-1, keepdims=True) * self.between(a, b)[..., None]
        return split

    def length(self, distance: Floats) -> Floats:
        """The norm of the step between two points that are `distance` apart, at most."""
        return np.sqrt(2 * distance + SAME_DIRECTION) if self.cosine else distance


def _steps(a: Points, b: Points) -> Floats:
    here, there = a.coordinates(), b.coordinates()
    if here.dtype == there.dtype == np.uint8:
        # Exact all the same, and quicker than widening both sides first.
        here = np.subtract(there, here, dtype=np.int16)
        return here.astype(np.float64)
    steps: Floats = np.subtract(there, here, dtype=np.float64)
    return steps


def _sum_of_squares(steps: Floats) -> Floats:
    long = steps.shape[-1] > 32
    squares: Floats = np.vecdot(steps, steps) if long else np.einsum("...i,...i->...", steps, steps)
    return squares


def _category_squares(a: Points, b: Points) -> Floats:
    """Under cosine, each category's squared step between the two unit vectors."""
    assert a.shrink is not None
    assert b.shrink is not None
    here, there = a.shrink[..., None], b.shrink[..., None]
    return np.where(a.codes == b.codes, (here - there) ** 2, here**2 + there**2) / 2
