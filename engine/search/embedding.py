"""Points as plain vectors, for the methods that know nothing of categories or cosines."""

import numpy as np

from engine.arrays import Array
from engine.distance import Metric, Points

# Axes for one column's most frequent categories. The rest share one more.
MOST_CATEGORY_AXES = 24


class Embedding:
    """Two vectors are never farther apart than `metric.length` of their points' distance.

    Letting rare categories share an axis only brings vectors closer, so a bound stays a bound,
    and memory does not grow with rows × categories.
    """

    def __init__(self, points: Points, metric: Metric) -> None:
        self.step = 0.5 ** (1 / metric.order)
        self.width = int(points.numbers.shape[1])
        self.axes = []  # for each category column: code → axis, with the shared axis last
        for codes in points.codes.T:
            counts = np.bincount(codes)
            common = np.argsort(-counts, kind="stable")[:MOST_CATEGORY_AXES]
            axes = np.full(len(counts) + 1, self.width + len(common))
            axes[common] = self.width + np.arange(len(common))
            self.axes.append(axes)
            self.width += len(common) + 1

    def __call__(self, points: Points) -> Array:
        if not self.axes:
            return points.coordinates()
        vectors = np.zeros((len(points), self.width))
        vectors[:, : points.numbers.shape[1]] = points.coordinates()
        step = self.step if points.shrink is None else self.step * points.shrink
        everyone = np.arange(len(points))
        for codes, axes in zip(points.codes.T, self.axes, strict=True):
            vectors[everyone, axes[np.minimum(codes, len(axes) - 1)]] = step
        return vectors
