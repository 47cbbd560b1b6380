"""Lower bounds on Manhattan and Chebyshev length from small whole numbers.

Each coordinate is moved to a grid of equal steps, on which numpy subtracts 16 or 32 values at a
time. Clipping to the grid only brings points closer. Rounding moves each by at most half a step,
so a difference grows by at most one step a feature. Float64's own rounding adds far less than a
thousandth of a step to that.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Array, Floats, spread_sample, unbuffered
from engine.distance import Points
from engine.jobs import Job, map_blocks
from engine.search.embedding import Embedding


class GridScreen:
    most_slabs = 12  # it is quickest on long rows

    def __init__(self, points: Points, embed: Embedding, summed: bool, job: Job) -> None:
        self.embed, self.summed = embed, summed
        self.loose = not summed  # bytes leave many bounds equal
        self.order = 1.0 if summed else np.inf
        self.dtype = np.dtype[Any](np.int16 if summed else np.int8)
        self.never: float = 2**15 - 1 if summed else 2**7 - 1
        sample = embed(points.take(spread_sample(len(points), 1024))).astype(np.float64)
        self.low, high = sample.min(axis=0), sample.max(axis=0)
        widest = float((high - self.low).max()) or 1.0
        # Sums are held below the type's top by capping them after every `run` features.
        self.top = int(np.clip(2**16 // embed.width, 64, 2048)) if summed else 126
        self.run = 2**13 // self.top
        self.cap = 2**15 - 2 - 2**13
        self.step = max(widest / self.top, 2.0**-1000)
        self.columns = np.empty((embed.width, len(points)), self.dtype)

        def store(part: slice) -> None:
            self.columns[:, part] = self._on_grid(points[part]).T

        map_blocks(store, len(points), max(256, 2**17 // embed.width), job)

    def _on_grid(self, points: Points) -> Array:
        with np.errstate(over="ignore"):
            steps = (self.embed(points) - self.low) / self.step
        rounded: Array = np.rint(np.clip(steps, 0, self.top)).astype(self.dtype)
        return rounded

    def bounds(self, queries: Points) -> "GridBounds":
        return GridBounds(self, self._on_grid(queries))

    def fill(self, terms: Array, columns: Array, out: Array) -> None:
        combine = np.add if self.summed else np.maximum
        total = np.zeros(out.shape, self.dtype)
        steps, spread = np.empty((2, *out.shape), self.dtype)
        # Arithmetic takes five times as long as a copy to start on each row that it broadcasts.
        short = out.shape[-1] * out.itemsize <= 1024
        with unbuffered():
            for feature in range(self.embed.width):
                there, here = columns[..., feature, None, :], terms[..., feature, None]
                if short:
                    steps[:], spread[:] = there, here
                    there, here = steps, spread
                np.subtract(there, here, out=steps)
                combine(total, np.abs(steps, out=steps), out=total)
                if self.summed and (feature + 1) % self.run == 0:
                    np.clip(total, 0, self.cap, out=total)
        out[:] = total


@dataclass(frozen=True)
class GridBounds:
    screen: GridScreen
    terms: Array

    def limit(self, lengths: Floats) -> Array:
        screen = self.screen
        slack = (screen.embed.width if screen.summed else 1) + 0.001
        with np.errstate(over="ignore"):
            steps = np.minimum(lengths / screen.step + slack, screen.never - 1)
        whole: Array = steps.astype(screen.dtype)
        return whole
