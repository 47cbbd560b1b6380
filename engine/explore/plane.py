"""The two axes of the plot: where a point appears, and which point a click means."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.arrays import Array, Floats, spread_sample
from engine.distance import Points
from engine.features import GAP_NAME, Value
from engine.model import Recipe


@dataclass(frozen=True)
class Axis:
    label: str
    feature: str | None = None
    levels: tuple[str, ...] | None = None  # for a category, the names at 0, 1, 2, …
    origin: float = 0.0  # position = (raw value − origin) / size
    size: float = 1.0
    unit: float = np.nan  # the length on the axis of one scaled unit, if it has such a thing

    def position(self, value: float) -> float:
        return (value - self.origin) / self.size

    def value(self, position: float) -> float:
        return position * self.size + self.origin

    def code(self, positions: Floats) -> Floats:
        """On an axis of categories, the nearest one."""
        return np.rint(positions).clip(0, max(0, len(self.levels or ()) - 1))


class Plane(ABC):
    axes: tuple[Axis, Axis]
    moves: tuple[str, ...]  # the features that a click changes
    hidden: int  # how many more features the distances use

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.features = recipe, recipe.dataset.features

    @abstractmethod
    def place(self, raw: Points, truth: Array | None = None) -> Floats:
        """[points, 2]. A gap appears at the value that fills it."""

    @abstractmethod
    def _shift(self, points: Points, places: Floats) -> None:
        """Changes `points` so that they appear at `places`."""

    @property
    def true_to_scale(self) -> bool:
        return self.axes[0].unit == self.axes[1].unit == 1

    def move(self, point: Points, places: Floats) -> Points:
        """The raw points at `places` that are otherwise like `point`."""
        count = len(places)
        points = Points(
            point.numbers.astype(np.float64).repeat(count, 0), point.codes.repeat(count, 0)
        )
        self._shift(points, places)
        return points

    def values_at(self, point: Points, place: Floats, pixel: Floats) -> dict[str, Value]:
        """What a click means, without the digits that are far finer than a `pixel` [2]."""
        moved = self.move(point, place[None])
        values = {name: self.features.value(moved, 0, name) for name in self.moves}
        for axis, step in zip(self.axes, pixel, strict=True):
            if axis.feature and isinstance(value := values[axis.feature], float):
                values[axis.feature] = rounded(value, step * axis.size / 4)
        return values


def rounded(value: float, step: float) -> float:
    """To the power of ten at or below `step`."""
    return round(value, -math.floor(math.log10(step))) if 0 < step < math.inf else value


class FeaturePlane(Plane):
    """With a single feature, the second axis sets the rows apart by their answer."""

    def __init__(self, recipe: Recipe, x: str, y: str | None, scaled: bool) -> None:
        super().__init__(recipe)
        dataset = recipe.dataset
        lanes = Axis(dataset.choice.target or "", levels=dataset.classes or None)
        self.axes = self._axis(x, scaled), self._axis(y, scaled) if y else lanes
        self.moves = (x, y) if y else (x,)
        self.hidden = len(self.features.names) - len(self.moves)
        truth = dataset.train.truth
        self.middle = (float(truth.min()) + float(truth.max())) / 2 if len(truth) and not y else 0.0

    def _axis(self, name: str, scaled: bool) -> Axis:
        if name in self.features.levels:
            has_gaps = self.recipe.dataset.train.table[name].gap_count > 0
            return Axis(name, name, (*self.features.levels[name], *[GAP_NAME] * has_gaps))
        position, scaling = self.features.positions[name], self.recipe.scaling
        center, spread = float(scaling.center[position]), float(scaling.spread[position])
        if scaled and np.isfinite(spread) and self.recipe.method != "none":
            return Axis(f"{name} (scaled)", name, None, center, spread, 1.0)
        return Axis(name, name, unit=spread)

    def place(self, raw: Points, truth: Array | None = None) -> Floats:
        places = np.empty((2, len(raw)))
        for row, axis in zip(places, self.axes, strict=True):
            if axis.feature is None:
                row[:] = self.middle if truth is None else truth
                continue
            row[:] = self.features.column(raw, axis.feature)
            if axis.levels is None:
                row[np.isnan(row)] = self.recipe.scaling.fill[self.features.positions[axis.feature]]
                row[:] = (row - axis.origin) / axis.size
        return places.T

    def _shift(self, points: Points, places: Floats) -> None:
        for positions, axis in zip(places.T, self.axes, strict=True):
            if axis.feature is not None:
                self.features.column(points, axis.feature)[:] = (
                    positions * axis.size + axis.origin
                    if axis.levels is None
                    else axis.code(positions)
                )


class ComponentPlane(Plane):
    """The two directions in which the scaled training numbers vary most."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__(recipe)
        self.used = np.isfinite(recipe.scaling.spread)
        train = recipe.dataset.train.raw
        sample = recipe.scaling.scale(
            train[spread_sample(len(train), 2**21 // train.width)]
        ).numbers
        self.mean = sample.mean(axis=0)
        centered = sample - self.mean
        if len(centered) < centered.shape[1]:
            _, sizes, directions = np.linalg.svd(centered, full_matrices=False)
            energies = sizes**2
        else:
            energies, turns = np.linalg.eigh(centered.T @ centered)
            energies, directions = energies[::-1], turns.T[::-1]
        leading = directions[:2]
        self.directions = (
            leading * np.sign(leading[[0, 1], np.abs(leading).argmax(axis=1)])[:, None]
        )
        first, second = (
            Axis(
                f"Component {number} ({max(0, energy) / energies.sum():.0%} of the variance)",
                unit=1.0,
            )
            for number, energy in enumerate(energies[:2], 1)
        )
        self.axes = first, second
        self.moves = tuple(np.array(self.features.numeric, object)[self.used])
        self.hidden = len(self.features.names) - 2

    @staticmethod
    def possible(recipe: Recipe) -> bool:
        numbers = recipe.dataset.train.raw[:2000].numbers
        varied = np.isfinite(recipe.scaling.spread)
        return len(numbers) > 2 and varied.sum() >= 2 and bool((numbers[1:] > numbers[:-1]).any())

    def place(self, raw: Points, truth: Array | None = None) -> Floats:
        places: Floats = self.recipe.scaling.apply(raw).numbers @ self.directions.T
        return np.asarray(places - self.mean @ self.directions.T)

    def _shift(self, points: Points, places: Floats) -> None:
        scaling = self.recipe.scaling
        steps = (places - self.place(points[:1])) @ self.directions
        filled = scaling.filled(points[:1]).numbers
        points.numbers[:] = filled + steps * np.where(self.used, scaling.spread, 0.0)
