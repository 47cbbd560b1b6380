"""Cross-validation folds of the training rows, each with a scaling and an index of its own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.dataset import Dataset
from engine.distance import Metric, Points
from engine.errors import Problem
from engine.jobs import Job, map_blocks
from engine.neighbors import Outcomes
from engine.scaling import Scaling
from engine.scores import macro, rate, regression_scores
from engine.search import Index
from engine.split import assign_folds

T = TypeVar("T")

OBJECTIVES = {
    "classify": {
        "accuracy": "Accuracy",
        "balanced_accuracy": "Balanced accuracy",
        "f1": "Macro F1",
    },
    "regress": {"rmse": "RMSE", "mae": "MAE", "r2": "R²"},
}
LOWER_IS_BETTER = {"rmse", "mae"}
# Below this many cells a fold is too small to share among threads, so each takes whole folds.
SMALL_TABLE = 2**18


@dataclass(frozen=True, eq=False)
class Fold:
    index: Index
    outcomes: Outcomes
    held_out: Points  # scaled
    truth: Array


def check_objective(dataset: Dataset, objective: str | None) -> str:
    """The objective, or the task's first if there is none."""
    if dataset.choice.task == "similar":
        raise Problem("There is no target, so there is nothing to tune.")
    if len(dataset.train) < 3:
        raise Problem("Tuning needs at least 3 training rows.")
    choices = OBJECTIVES[dataset.choice.task]
    if objective is not None and objective not in choices:
        raise Problem(f"For this target the score must be one of {', '.join(choices)}.")
    return objective or next(iter(choices))


def fold_of_rows(dataset: Dataset, folds: int) -> Ints:
    """Fewer rows than folds make one fold each."""
    train = dataset.train
    groups = train.truth if dataset.classes else np.zeros(len(train), np.intp)
    # Another stream than the split's, and by position, so that test rows have no say in it.
    return assign_folds(np.arange(len(train)), groups, folds, dataset.choice.seed ^ 0x5EED)


def map_folds(
    work: Callable[[Fold, Job], T],
    dataset: Dataset,
    folds: int,
    scaling: str,
    metric: Metric,
    job: Job,
) -> list[T]:
    raw, fold_of_row = dataset.train.raw, fold_of_rows(dataset, folds)
    count = min(folds, len(raw))

    def run(number: int, own: Job) -> T:
        inside, outside = fold_of_row != number, fold_of_row == number
        learned_from, outcomes = _rows(raw, inside), dataset.outcomes[inside]
        learned = Scaling.learn(learned_from, scaling, own.part(0, 0))
        index = Index(learned.apply(learned_from, own), metric, outcomes)
        held_out = learned.apply(_rows(raw, outside), own)
        return work(Fold(index, outcomes, held_out, dataset.train.truth[outside]), own)

    if len(raw) * raw.width < SMALL_TABLE:
        return map_blocks(lambda part: run(part.start, job.inner()), count, 1, job)
    return [run(number, job.step(number, count)) for number in range(count)]


def _rows(raw: Points, chosen: Array) -> Points:
    return Points(raw.numbers.T.compress(chosen, axis=1).T, raw.codes[chosen])


def score_each(objective: str, predicted: Array, truth: Array, classes: int) -> Floats:
    """The score of each row of `predicted` [tries, rows]."""
    if objective in OBJECTIVES["regress"]:
        return regression_scores(predicted, truth)[objective]
    right = predicted == truth
    if objective == "accuracy":
        accuracy: Floats = right.mean(axis=1)
        return accuracy
    cells = predicted + np.arange(len(predicted))[:, None] * classes
    hits, said = (
        np.bincount(chosen, minlength=len(predicted) * classes).reshape(-1, classes)
        for chosen in (cells[right], cells.ravel())
    )
    actual = np.bincount(truth, minlength=classes)
    return macro(rate("f1" if objective == "f1" else "sensitivity", hits, said, actual))


def mean_and_error(scores: Floats) -> tuple[Floats, Floats]:
    """Over the folds [folds, ...]: the mean and its standard error."""
    by_fold = np.moveaxis(scores, 0, -1)
    mean = macro(by_fold)
    known = np.count_nonzero(by_fold == by_fold, axis=-1)
    return mean, np.sqrt(macro((by_fold - mean[..., None]) ** 2) / np.maximum(known - 1, 1))
