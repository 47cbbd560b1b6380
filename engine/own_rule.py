"""A classifier that the user draws: threshold lines and freehand regions, each with a class."""

import operator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array, Bools, Ints, spread_sample
from engine.dataset import Part
from engine.distance import Points
from engine.jobs import UNWATCHED, Job, map_blocks
from engine.model import Recipe
from engine.scores import Matrix
from engine.words import short_number

COMPARISONS = {">": operator.gt, "≥": operator.ge, "<": operator.lt, "≤": operator.le}


@dataclass(frozen=True)
class Threshold:
    label: str
    feature: str
    comparison: str
    value: float

    def __post_init__(self) -> None:
        if self.comparison not in COMPARISONS:
            raise ValueError(f"a threshold needs one of {' '.join(COMPARISONS)}")

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,)

    def covers(self, values: Array) -> Bools:
        covered: Bools = COMPARISONS[self.comparison](values, self.value)
        return covered

    def __str__(self) -> str:
        return f"{self.feature} {self.comparison} {short_number(self.value, 6)}"


@dataclass(frozen=True)
class Region:
    label: str
    features: tuple[str, ...]  # the two axes that it was drawn on
    corners: tuple[tuple[float, float], ...]

    def covers(self, x: Array, y: Array) -> Bools:
        """A point is inside if a ray from it crosses the outline an odd number of times."""
        inside = np.zeros(len(x), bool)
        for (x0, y0), (x1, y1) in zip(
            self.corners, (*self.corners[1:], self.corners[0]), strict=True
        ):
            if y0 != y1:
                level = np.flatnonzero((y0 > y) != (y1 > y))
                inside[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
        return inside

    def __str__(self) -> str:
        return f"inside a region of {' and '.join(self.features)}"


@dataclass(frozen=True)
class OwnRule:
    """The first clause that covers a row decides it."""

    clauses: tuple[Threshold | Region, ...] = ()
    otherwise: str | None = None

    def with_clause(self, at: int, clause: Threshold | Region | None) -> "OwnRule":
        """Replaces the clause there, or adds one at the end. None removes it."""
        new = () if clause is None else (clause,)
        return replace(self, clauses=(*self.clauses[:at], *new, *self.clauses[at + 1 :]))

    def fallback(self, classes: tuple[str, ...]) -> str:
        """Unless chosen, the first class that no clause gives."""
        if self.otherwise in classes:
            return str(self.otherwise)
        given = {clause.label for clause in self.clauses}
        return next((name for name in classes if name not in given), classes[0])

    def predict(self, recipe: Recipe, points: Points) -> Ints:
        """Clauses about a feature or class that the model no longer has are passed over."""
        classes, features = recipe.dataset.classes, recipe.dataset.features
        raw = recipe.scaling.filled(points)
        predicted = np.full(len(points), classes.index(self.fallback(classes)))
        for clause in reversed(self.clauses):
            if clause.label in classes and set(clause.features) <= set(features.names):
                columns = (features.column(raw, name) for name in clause.features)
                predicted[clause.covers(*columns)] = classes.index(clause.label)
        return predicted


def likely_threshold(recipe: Recipe, label: str, feature: str, value: float) -> Threshold:
    """Gives the class the side on which it is more common than the others."""
    dataset = recipe.dataset
    rows = spread_sample(len(dataset.train), 5000)
    above = dataset.features.column(dataset.train.raw, feature)[rows] > value
    is_label = np.array([name == label for name in dataset.classes] or [False])[
        dataset.outcomes.codes[rows]
    ]
    leans_up = np.count_nonzero(above & is_label) * len(rows) >= above.sum() * is_label.sum()
    return Threshold(label, feature, ">" if leans_up else "≤", value)


def score_own_rule(
    recipe: Recipe, part: Part, positive: int | None, rule: OwnRule, job: Job = UNWATCHED
) -> Matrix:
    blocks = map_blocks(lambda rows: rule.predict(recipe, part.raw[rows]), len(part), 2**16, job)
    predicted = np.concatenate([np.empty(0, np.intp), *blocks])
    return Matrix.count(predicted, part.truth, recipe.dataset.classes, positive)
