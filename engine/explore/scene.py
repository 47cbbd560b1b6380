"""The rows as they lie on the plot, and the choice of axes that shows the most."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from engine.arrays import Array, Floats, Ints, spread_sample
from engine.dataset import Part
from engine.distance import Metric, Points
from engine.explore.plane import ComponentPlane, FeaturePlane, Plane
from engine.jobs import UNWATCHED, Job
from engine.model import Recipe
from engine.search import Index
from engine.votes import Rule, estimate, tally

SHORTLIST = 7
JUDGED_ROWS = 600


@dataclass(frozen=True, eq=False)
class Scene:
    plane: Plane
    train: Floats  # [rows, 2]
    test: Floats
    low: Floats  # [2], the corners of all that is shown
    high: Floats

    @property
    def recipe(self) -> Recipe:
        return self.plane.recipe

    def places(self, part: Part) -> Floats:
        return self.train if part is self.recipe.dataset.train else self.test


def lay_out(
    recipe: Recipe,
    x: str | None,
    y: str | None,
    components: bool = False,
    scaled: bool = False,
    job: Job = UNWATCHED,
    earlier: Scene | None = None,
) -> Scene:
    """An axis that is not among the features gives way to the best that is.

    With no axes given, those of an `earlier` scene stay while the question is the same.
    """
    dataset, names = recipe.dataset, recipe.dataset.features.names
    if earlier and x is None and isinstance(earlier.plane, FeaturePlane):
        before = earlier.recipe.dataset.choice
        if (before.target, before.features) == (dataset.choice.target, dataset.choice.features):
            x, y = (axis.feature for axis in earlier.plane.axes)
    plane: Plane
    if components and ComponentPlane.possible(recipe):
        plane = ComponentPlane(recipe)
    else:
        if x not in names or y not in names or x == y:
            best = best_axes(recipe, job)
            x = x if x in names else next((name for name in best if name != y), best[0])
            y = y if y in names and y != x else next((name for name in best if name != x), None)
        plane = FeaturePlane(recipe, str(x), y, scaled)
    train, test = (plane.place(part.raw, part.truth) for part in (dataset.train, dataset.test))
    shown = [places for places in (train, test) if len(places)] or [np.array([[0.0, 0], [10, 10]])]
    low = np.min([places.min(axis=0) for places in shown], axis=0)
    high = np.max([places.max(axis=0) for places in shown], axis=0)
    return Scene(plane, train, test, low, high)


def best_axes(recipe: Recipe, job: Job = UNWATCHED) -> tuple[str, ...]:
    """The pair on which training rows are best told apart by their neighbors."""
    dataset, features = recipe.dataset, recipe.dataset.features
    pool = features.numeric if len(features.numeric) >= 2 else dataset.choice.features
    if len(pool) <= 2 or len(dataset.train) < 8 or dataset.choice.task == "similar":
        return tuple(pool[:2])
    rows = spread_sample(len(dataset.train), JUDGED_ROWS)
    raw, outcomes = recipe.scaling.filled(dataset.train.raw[rows]), dataset.outcomes[rows]
    truth = dataset.train.truth[rows]
    answers = np.eye(outcomes.width)[truth] if dataset.classes else truth[:, None]
    columns = {name: features.column(raw, name) for name in pool}
    shortlist = sorted(pool, key=lambda name: -_explained(columns[name], answers))[:SHORTLIST]
    # A feature with a handful of values stacks the rows in stripes, which shows little.
    coarse = {name: len(np.unique(columns[name])) < 6 for name in shortlist}

    def loss(pair: tuple[str, str]) -> float:
        job.check()
        numbers = [_standardized(columns[name]) for name in pair if name not in features.levels]
        codes = [columns[name] for name in pair if name in features.levels]
        across = [np.reshape(part, (len(part), len(rows))).T for part in (numbers, codes)]
        points = Points(across[0], across[1].astype(np.int32))
        found = Index(points, Metric(), outcomes).search(points, 8, job.inner())
        found, rule = found.without(np.arange(len(rows)), outcomes), Rule(7)
        guesses: Floats
        if dataset.classes:
            guesses = tally(found, outcomes, rule) / rule.k
        else:
            guesses = estimate(found, outcomes, rule)[:, None]
        return float(((guesses - answers) ** 2).sum()) * (
            1 + 0.25 * sum(map(coarse.__getitem__, pair))
        )

    return min(combinations(shortlist, 2), key=loss)


def _standardized(values: Array) -> Floats:
    scores: Floats = (values - values.mean()) / (values.std() or 1.0)
    return scores


def _explained(values: Array, answers: Floats) -> float:
    """How much of the answers' variance goes with eighths of the values."""
    edges = np.unique(np.quantile(values, np.arange(1, 8) / 8))
    bins: Ints = np.searchsorted(edges, values) + np.searchsorted(edges, values, "right")
    members = np.eye(bins.max() + 1)[bins]
    sums = members.T @ (answers - answers.mean(axis=0))
    return float(((sums**2).sum(axis=1) / np.maximum(members.sum(axis=0), 1)).sum())
