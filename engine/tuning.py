"""Chooses k and the other settings from training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product, repeat

import numpy as np

from engine.arrays import Array, Floats, spread_sample
from engine.dataset import Dataset
from engine.distance import Metric, Points
from engine.errors import Problem
from engine.folds import (
    LOWER_IS_BETTER,
    Fold,
    check_objective,
    fold_of_rows,
    map_folds,
    mean_and_error,
    score_each,
)
from engine.jobs import UNWATCHED, Job, map_blocks, slices
from engine.model import Model, Recipe
from engine.neighbors import Neighbors, Outcomes
from engine.scaling import SCALERS
from engine.split import shuffle_keys
from engine.sweep import estimate_each_k, queries_per_block, vote_each_k
from engine.votes import KERNELS, Rule, estimate, vote

LEAVE_ONE_OUT = 0
COMPARED_METRICS = ("euclidean", "manhattan", "chebyshev", "cosine")
# The training score and the importances settle long before a large table runs out of rows.
ENOUGH_ROWS = 5000


@dataclass(frozen=True)
class Trial:
    """What to cross-validate. The rule's k is the largest to try."""

    scaling: str
    metric: Metric
    rule: Rule
    folds: int = 10
    objective: str | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """Position i is for k = i + 1."""

    objective: str
    mean: Floats
    error: Floats

    @property
    def merit(self) -> Floats:
        """Higher is better. Rounded, so that equal scores are equal and the smaller k wins."""
        signed = -self.mean if self.objective in LOWER_IS_BETTER else self.mean
        merit: Floats = np.nan_to_num(signed / (np.abs(signed).max() or 1.0), nan=-np.inf).round(12)
        return merit

    @property
    def best_k(self) -> int:
        return int(self.merit.argmax()) + 1

    @property
    def steady_k(self) -> int:
        """The largest k within one standard error of the best."""
        best = self.best_k - 1
        close = np.abs(self.mean - self.mean[best]) <= self.error[best] + 1e-12
        return int(max(np.flatnonzero(close), default=best)) + 1


def tune(dataset: Dataset, trial: Trial, job: Job = UNWATCHED) -> Curve:
    return _curves(dataset, trial, [trial.rule], job)[0]


def _curves(dataset: Dataset, trial: Trial, rules: Sequence[Rule], job: Job) -> list[Curve]:
    """One search in each fold serves every k of every rule."""
    objective, classes = check_objective(dataset, trial.objective), len(dataset.classes)
    count = len(dataset.train)
    if trial.folds != LEAVE_ONE_OUT and trial.folds < 2:
        raise Problem("Cross-validation needs at least 2 folds.")
    held_out = 1 if trial.folds == LEAVE_ONE_OUT else -(-count // trial.folds)
    rules = [replace(rule, k=min(rule.k, count - held_out)) for rule in rules]

    def score_fold(fold: Fold, own: Job) -> Floats:
        answers = _answers(
            lambda part, depth, step: fold.index.search(fold.held_out[part], depth, step),
            len(fold.truth),
            fold.outcomes,
            rules,
            own,
        )
        return np.stack([score_each(objective, each, fold.truth, classes) for each in answers])

    if trial.folds != LEAVE_ONE_OUT:
        scores = map_folds(score_fold, dataset, trial.folds, trial.scaling, trial.metric, job)
        return [
            Curve(objective, *pair) for pair in zip(*mean_and_error(np.stack(scores)), strict=True)
        ]

    recipe = Recipe.learn(dataset, trial.scaling, job.part(0, 0))
    model, truth = Model(recipe, trial.metric, count, job), dataset.train.truth
    answers = _answers(
        lambda part, depth, step: model.search_without_self(np.arange(count)[part], depth, step),
        count,
        model.outcomes,
        rules,
        job,
    )
    # One row has no score of its own, so the band comes from tenths of the rows.
    tenth = fold_of_rows(dataset, 10)
    tenths = [tenth == number for number in range(min(10, count))]
    curves = []
    for each in answers:
        parts = np.stack([score_each(objective, each[:, r], truth[r], classes) for r in tenths])
        whole = score_each(objective, each, truth, classes)
        curves.append(Curve(objective, whole, mean_and_error(parts)[1]))
    return curves


def _answers(
    search: Callable[[slice, int, Job], Neighbors],
    count: int,
    outcomes: Outcomes,
    rules: Sequence[Rule],
    job: Job,
) -> list[Array]:
    """For each rule, every query's prediction at every k: [k, queries]."""
    regress = outcomes.values is not None
    answers = [np.empty((rule.k, count), np.float64 if regress else np.int16) for rule in rules]
    depth = max(rule.depth for rule in rules)
    parts = slices(count, 2**20 // (depth + outcomes.width))

    def answer(found: Neighbors, start: int, voting: Job) -> None:
        def answer_block(block: slice) -> None:
            for rule, into in zip(rules, answers, strict=True):
                job.check()
                into[:, start + block.start : start + block.stop] = (
                    estimate_each_k(found[block], outcomes, rule)
                    if regress
                    else vote_each_k(found[block], outcomes, rule).winner
                )

        map_blocks(answer_block, len(found), queries_per_block(rules[0], outcomes), voting)

    for number, part in enumerate(parts):
        step = job.step(number, len(parts))
        answer(search(part, depth, step), part.start, step.part(1, 1))
    return answers


def training_scores(model: Model, rule: Rule, objective: str, job: Job = UNWATCHED) -> Floats:
    """For each k, the score on rows that the model has seen: too good to be true."""
    train = model.dataset.train
    rows = spread_sample(len(train), ENOUGH_ROWS)
    (answers,) = _answers(
        lambda part, depth, step: model.search(train.raw[rows[part]], depth, step),
        len(rows),
        model.outcomes,
        [replace(rule, k=min(rule.k, len(train)))],
        job,
    )
    return score_each(objective, answers, train.truth[rows], len(model.dataset.classes))


@dataclass(frozen=True)
class Contender:
    scaling: str
    metric: str
    weights: str
    k: int
    objective: str
    score: float
    error: float


def compare_settings(dataset: Dataset, trial: Trial, job: Job = UNWATCHED) -> list[Contender]:
    """Every scaling, distance and weighting at its best k, the best first. Drafts as it goes."""
    rules = [replace(trial.rule, weights=weights) for weights in KERNELS]
    pairs = list(product(SCALERS, COMPARED_METRICS))
    ranked: list[Contender] = []
    for number, (scaling, metric) in enumerate(pairs):
        each = replace(trial, scaling=scaling, metric=Metric.named(metric))
        curves = _curves(dataset, each, rules, job.step(number, len(pairs)))
        for rule, curve in zip(rules, curves, strict=True):
            score, error = float(curve.mean[curve.best_k - 1]), float(curve.error[curve.best_k - 1])
            ranked.append(
                Contender(
                    scaling, metric, rule.weights, curve.best_k, curve.objective, score, error
                )
            )
        sign = 1 if curves[0].objective in LOWER_IS_BETTER else -1
        ranked = sorted(ranked, key=lambda contender: sign * contender.score)
        job.draft(list(ranked))
    return ranked


@dataclass(frozen=True)
class Importance:
    feature: str
    objective: str
    loss: float  # how much worse the score gets when the feature is shuffled
    error: float


def importances(dataset: Dataset, trial: Trial, job: Job = UNWATCHED) -> list[Importance]:
    """By permutation, on the held-out rows of each fold, the most important first."""
    objective, rule = check_objective(dataset, trial.objective), trial.rule
    features, folds = dataset.features, trial.folds or 10

    def losses(fold: Fold, own: Job) -> Floats:
        rows = spread_sample(len(fold.truth), ENOUGH_ROWS // folds + 1)
        intact = fold.held_out.take(rows)
        order = shuffle_keys(rows, dataset.choice.seed).argsort()
        fold.index.reuse = len(rows) * len(features.names)

        def answer(points: Points) -> Array:
            found = fold.index.search(points, rule.depth, own.part(0, 0))
            if fold.outcomes.values is not None:
                return estimate(found, fold.outcomes, rule)
            return vote(found, fold.outcomes, rule).winner

        answers = [answer(intact)]
        for name in features.names:
            shuffled = Points(intact.numbers.copy(), intact.codes.copy())
            column = features.column(shuffled, name)
            column[:] = column[order]
            answers.append(answers[0] if (column == column[0]).all() else answer(shuffled))
        scores = score_each(objective, np.stack(answers), fold.truth[rows], len(dataset.classes))
        worse: Floats = (scores[0] - scores[1:]) * (-1 if objective in LOWER_IS_BETTER else 1)
        return worse

    by_fold = map_folds(losses, dataset, folds, trial.scaling, trial.metric, job)
    mean, error = mean_and_error(np.stack(by_fold))
    found = map(Importance, features.names, repeat(objective), mean.tolist(), error.tolist())
    return sorted(found, key=lambda importance: -importance.loss)
