"""Lower bounds on Euclidean length from one matrix product.

A vector z, centered, is sketched as s = (its parts along m orthonormal axes, the length of the
remainder), or as itself when there are no axes. Then |s| = |z|, and two sketches are never
farther apart than their vectors. The squared distance of sketches is |a|² + |b|² − 2a·b.

Rounding. Let u be the unit roundoff of the product's type, v that of float64, d the width.

- The sketch is worked out in float64. Its squared remainder is a difference of sums, off by at
  most δ|z|² with δ = (2√m + 2)(d + 4)v + ω, where ω is the measured defect of the axes. So the
  remainder is off by at most √δ|z|, and the m parts together by less than that.
- With centering and storing, a sketch is off by at most η|z|, η = 2√δ + u + v. A squared
  distance then grows by at most (2η + η²)(|a| + |b|)² ≤ (4η + 2η²)(|a|² + |b|²).
- A product of n terms, in any order, is off by at most γ = nu / (1 − nu) times the sum of its
  terms' sizes, and that sum is at most 2(|a|² + |b|²).
- The stored squared lengths add (u + (d + 4)v)(|a|² + |b|²).

Taking the sum σ of these factors off each squared length makes the computed value a true lower
bound. The slack belongs to each pair, so one outlier does not loosen the bounds of the others.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Array, Floats, spread_sample
from engine.distance import Points
from engine.jobs import Job, hold_blas_to_one_thread, map_blocks
from engine.search.embedding import Embedding

MOST_AXES = 224
# The cost of a query, in units of what one axis costs, is the axes plus the rows left to measure.
# Those grow with the share of a typical squared step to a neighbor that the axes miss.
MEASURING_COST, MEASURING_GROWTH = 12.0, 4.0
MOST_MISSED = 0.6
# In units of the typical squared length. Beyond it a float32 product could overflow.
FARTHEST = 1e30


class ProductScreen:
    order, most_slabs, never = 2.0, 32, np.inf

    def __init__(
        self, points: Points, embed: Embedding, dtype: type, project: bool, job: Job
    ) -> None:
        hold_blas_to_one_thread()
        self.embed, self.dtype = embed, np.dtype[Any](dtype)
        sample = embed(points.take(spread_sample(len(points), 2048 if project else 256)))
        self.center = np.median(sample[:: -(-len(sample) // 256)], axis=0).astype(np.float64)
        sample = sample - self.center
        typical = np.median(np.abs(sample).max(axis=1))
        # A power of two changes no digits.
        self.zoom = 2.0 ** -int(np.clip(np.frexp(typical)[1], -400, 400))
        self.axes = principal_axes(sample * self.zoom) if project else None
        self.loose = self.axes is not None
        self.width = (embed.width if self.axes is None else self.axes.shape[1] + 1) + 1
        self.slack = self._slack()

        self.columns = np.empty((self.width, len(points)), dtype)

        def store(part: slice) -> None:
            sketches, squares = self._sketch(points[part])
            self.columns[:-1, part] = sketches.T
            # A row too far out to bound gets a bound below every limit, so it is always measured.
            self.columns[-1, part] = np.where(np.isinf(squares), -4 * FARTHEST, squares)

        map_blocks(store, len(points), max(256, 2**17 // embed.width), job)

    def _slack(self) -> float:
        u, v = float(np.finfo(self.dtype).eps) / 2, 2.0**-53
        sums = (self.embed.width + 4) * v
        delta = 0.0
        if self.axes is not None:
            count = self.axes.shape[1]
            defect = float(np.linalg.norm(self.axes.T @ self.axes - np.eye(count)))
            delta = (2 * count**0.5 + 2) * sums + defect
        eta = 2 * delta**0.5 + u + v
        gamma = self.width * u / (1 - self.width * u)
        return float(4 * eta + 2 * eta**2 + 2 * gamma * (1 + eta) ** 2 + u + sums)

    def _sketch(self, points: Points) -> tuple[Floats, Floats]:
        """Sketches, and squared lengths less the slack: zeros and infinity if too far out."""
        vectors = np.subtract(self.embed(points), self.center, dtype=np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            vectors *= self.zoom
            squares = np.einsum("ij,ij->i", vectors, vectors)
            if self.axes is not None:
                parts = vectors @ self.axes
                rest = np.sqrt(np.maximum(squares - np.einsum("ij,ij->i", parts, parts), 0))
                vectors = np.column_stack([parts, rest])
        far = squares > FARTHEST
        vectors[far], squares[far] = 0, np.inf
        return vectors, squares * (1 - self.slack)

    def bounds(self, queries: Points) -> "ProductBounds":
        sketches, squares = self._sketch(queries)
        factors = np.ones((len(queries), self.width), self.dtype)
        factors[:, :-1] = -2 * sketches
        return ProductBounds(self, factors, squares)

    def fill(self, terms: Array, columns: Array, out: Array) -> None:
        np.matmul(terms, columns, out=out)


@dataclass(frozen=True)
class ProductBounds:
    """The query's own squared length is left out of the product and taken off the limit."""

    screen: ProductScreen
    terms: Floats
    squares: Floats

    def limit(self, lengths: Floats) -> Array:
        kind = np.finfo(self.screen.dtype)
        with np.errstate(over="ignore", invalid="ignore"):
            # Underflow loses at most the smallest normal number a term: here, and when measuring.
            measured = (lengths**2 + self.screen.embed.width * 2.0**-1022) * self.screen.zoom**2
            limit = measured - self.squares + 4 * self.screen.width * float(kind.tiny)
            limit = np.where(np.isinf(self.squares), np.inf, limit).astype(kind.dtype)
            rounded_up: Array = np.minimum(np.nextafter(limit, np.inf), kind.max)
        return rounded_up


def principal_axes(sample: Floats) -> Floats | None:
    """Enough leading axes [width, m] to tell neighbors from the rest, or None if too many.

    They need not be accurate, only orthonormal: a poor choice costs time, never a neighbor.
    """
    most = min(MOST_AXES, sample.shape[1] // 2, len(sample) // 4)
    if most < 8:
        return None
    rows = np.clip(sample, -1e3, 1e3).astype(np.float32)
    squares = np.einsum("ij,ij->i", rows, rows, dtype=np.float64)
    apart = squares[:64, None] + squares - 2 * (rows[:64] @ rows.T)
    neighbor_step = np.median(np.partition(apart, 1, axis=1)[:, 1])

    start = rows.T @ (rows @ rows[:: len(rows) // most][:most].T)
    basis = np.linalg.qr(start.astype(np.float64)).Q
    parts = (rows @ basis.astype(np.float32)).astype(np.float64)
    energies, turns = np.linalg.eigh(parts.T @ parts)
    missed = 2 * (squares.sum() - np.cumsum(energies[::-1])) / len(rows)
    shares = np.clip(missed / max(neighbor_step, 1e-4 * missed[0], 1e-30), 0, 10)
    if shares[-1] > MOST_MISSED:
        return None
    costs = np.arange(len(shares)) + MEASURING_COST * np.exp(MEASURING_GROWTH * shares)
    count = max(14, int(costs.argmin()) + 1)
    axes: Floats = basis @ turns[:, ::-1][:, :count]
    return axes
