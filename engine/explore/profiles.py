"""Parallel coordinates: each row as a line that crosses one upright axis for each feature."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, spread_sample
from engine.distance import Points
from engine.explore.plane import rounded
from engine.features import Value
from engine.jobs import UNWATCHED, Job
from engine.model import Recipe

MOST_AXES = 40
FAINT_ROWS = 200


@dataclass(frozen=True, eq=False)
class Profiles:
    recipe: Recipe
    names: tuple[str, ...]
    low: Floats  # [axes]: the raw value, or category code, at the bottom
    high: Floats
    sample: Ints  # the training rows to draw faintly

    def heights(self, raw: Points) -> Floats:
        """[points, axes], from 0 to 1 for training rows."""
        values = _columns(self.recipe, raw, self.names)
        heights: Floats = (values - self.low) / (self.high - self.low)
        return heights

    def step(self, axis: int) -> float:
        """The height of one nudge."""
        is_category = self.names[axis] in self.recipe.dataset.features.levels
        return 1 / float(self.high[axis] - self.low[axis]) if is_category else 0.02

    def value_at(self, axis: int, height: float) -> Value:
        span = float(self.high[axis] - self.low[axis])
        value = float(self.low[axis]) + height * span
        levels = self.recipe.dataset.features.levels.get(self.names[axis])
        if levels is None:
            return rounded(value, span / 500)
        return levels[max(0, round(value))] if levels and round(value) < len(levels) else None


def trace_profiles(recipe: Recipe, job: Job = UNWATCHED) -> Profiles:
    """Of too many features, it keeps those that vary most once scaled."""
    dataset = recipe.dataset
    train, names = dataset.train.raw, dataset.choice.features
    sample = spread_sample(len(train), FAINT_ROWS)
    if len(names) > MOST_AXES and len(sample):
        scaled = recipe.scaling.scale(train[sample])
        spreads = {name: round(dataset.features.column(scaled, name).std(), 9) for name in names}
        kept = set(sorted(names, key=lambda name: -spreads[name])[:MOST_AXES])
        names = tuple(name for name in names if name in kept)
    names = names[:MOST_AXES]
    job.check()
    rows = train[spread_sample(len(train), 2**22 // train.width)] if len(train) else recipe.typical
    values = _columns(recipe, rows, names)
    low, high = values.min(axis=0), values.max(axis=0)
    pad = np.where(high > low, 0.0, np.maximum(np.abs(low), 1) / 2)
    return Profiles(recipe, names, low - pad, high + pad, sample)


def _columns(recipe: Recipe, raw: Points, names: tuple[str, ...]) -> Floats:
    filled, features = recipe.scaling.filled(raw), recipe.dataset.features
    return np.column_stack([features.column(filled, name) for name in names]).astype(np.float64)
