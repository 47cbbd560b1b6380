"""Predicts the scored rows and counts the results."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Array, Bools, Floats, Ints
from engine.dataset import Dataset
from engine.errors import Problem
from engine.jobs import UNWATCHED, Job, map_blocks, slices
from engine.model import Model
from engine.neighbors import Neighbors
from engine.scores import Curves, Matrix, regression_scores
from engine.settings import Settings
from engine.table import match_labels
from engine.votes import Rule, estimate, vote
from engine.words import fold, listed, quoted

# Neighbors and tallies held at a time: about 400 MB.
MOST_HELD = 2**25
POSITIVE_WORDS = {"1", "yes", "y", "true", "t", "positive", "pos", "+", "ja", "oui", "sí", "si"}


@dataclass(frozen=True, eq=False)
class Evaluation:
    dataset: Dataset
    rule: Rule
    predicted: Array  # for each scored row: a class code, or a value
    tied: Bools
    positive: int | None
    positive_share: Floats  # of the votes

    @property
    def truth(self) -> Array:
        return self.dataset.scored.truth

    @cached_property
    def matrix(self) -> Matrix:
        return Matrix.count(self.predicted, self.truth, self.dataset.classes, self.positive)

    @cached_property
    def curves(self) -> Curves | None:
        """None unless there is a positive class, and rows both in and out of it."""
        is_positive = self.truth == self.positive
        possible = self.positive is not None and is_positive.any() and not is_positive.all()
        return Curves.trace(self.positive_share, is_positive) if possible else None

    @cached_property
    def errors(self) -> dict[str, float]:
        """Regression only."""
        return {k: float(v) for k, v in regression_scores(self.predicted, self.truth).items()}

    @cached_property
    def baseline(self) -> tuple[str, float]:
        """The largest training class, and the accuracy of always guessing it."""
        largest = int(self.dataset.outcomes.sizes.argmax())
        return self.dataset.classes[largest], float(np.mean(self.truth == largest))

    @property
    def beats_baseline(self) -> bool:
        return self.matrix.score("accuracy") > self.baseline[1]

    @cached_property
    def mistakes(self) -> Ints:
        """The wrongly classified rows. In regression, those that miss by more than the RMSE."""
        if self.dataset.classes:
            return np.flatnonzero(self.predicted != self.truth)
        misses = np.abs(self.predicted - self.truth)
        large = np.flatnonzero(misses > self.errors["rmse"])
        return large[np.argsort(-misses[large], kind="stable")]

    def in_cell(self, predicted: int, truth: int) -> Ints:
        return np.flatnonzero((self.predicted == predicted) & (self.truth == truth))


def positive_class(dataset: Dataset, wanted: str | None) -> int | None:
    """Unless told: of two classes, the one that says yes, or else the rarer."""
    classes = dataset.classes
    if wanted is not None and classes:
        position = int(match_labels([wanted], classes)[0])
        if position < 0:
            raise Problem(
                f"There is no class {quoted(wanted)}, only {listed(map(quoted, classes))}."
            )
        return position
    if len(classes) != 2:
        return None
    says_yes = [fold(name) in POSITIVE_WORDS for name in classes]
    if sum(says_yes) == 1 and {fold(name) for name in classes} != {"1", "2"}:
        return says_yes.index(True)
    return int(dataset.outcomes.sizes.argmin())


def rule_for(dataset: Dataset, settings: Settings) -> Rule:
    if settings.threshold is None or len(dataset.classes) != 2:
        return settings.rule
    positive = positive_class(dataset, settings.positive) or 0
    return replace(settings.rule, threshold=(positive, settings.threshold))


def rows_held(model: Model, depth: int) -> int:
    return MOST_HELD // (min(depth, model.size) + model.outcomes.width)


def search_ahead(model: Model, depth: int, job: Job = UNWATCHED) -> Neighbors | None:
    """The scored rows' neighbors for every k up to `depth`, or None if too many to keep."""
    if len(model.dataset.scored) > rows_held(model, depth):
        return None
    return model.search_scored(slice(None), depth, job)


def evaluate(
    model: Model,
    rule: Rule,
    positive: str | None = None,
    found: Neighbors | None = None,
    job: Job = UNWATCHED,
) -> Evaluation:
    """With `found` from `search_ahead`, nothing is searched."""
    dataset, outcomes = model.dataset, model.outcomes
    if dataset.choice.task == "similar":
        raise Problem("There is no target, so there is nothing to score.")
    chosen = positive_class(dataset, positive)
    count = len(dataset.scored)
    predicted = np.empty(count, np.int32 if dataset.classes else np.float64)
    tied, shares = np.zeros(count, bool), np.zeros(count)

    def answer(near: Neighbors, start: int, voting: Job) -> None:
        def answer_block(block: slice) -> None:
            rows = slice(start + block.start, start + block.stop)
            if not dataset.classes:
                predicted[rows] = estimate(near[block], outcomes, rule)
                return
            votes = vote(near[block], outcomes, rule)
            predicted[rows], tied[rows] = votes.winner, votes.tied
            if chosen is not None:
                shares[rows] = votes.probabilities[:, chosen]

        map_blocks(answer_block, len(near), 2**18 // (rule.k + outcomes.width), voting)

    if found is not None:
        answer(found, 0, job)
    else:
        parts = slices(count, rows_held(model, rule.depth) // 4)
        for number, part in enumerate(parts):
            step = job.step(number, len(parts))
            answer(model.search_scored(part, rule.depth, step), part.start, step.part(1, 1))
    return Evaluation(dataset, rule, predicted, tied, chosen, shares)


def evaluate_on_training_rows(
    model: Model, rule: Rule, positive: str | None, job: Job = UNWATCHED
) -> Evaluation:
    """Each row is among its own neighbors, which flatters the model."""
    seen = copy(model)
    seen.dataset = replace(model.dataset, test=model.dataset.train)
    return evaluate(seen, rule, positive, job=job)


@dataclass(frozen=True, eq=False)
class Suspects:
    """Training rows whose neighbors all have another label, the most unanimous first."""

    dataset: Dataset
    rows: Ints  # positions among the training rows
    suggested: Ints
    agreement: Floats


def find_suspects(model: Model, k: int, job: Job = UNWATCHED) -> Suspects:
    truth, rule, columns = model.dataset.train.truth, Rule(k), []
    parts = slices(model.size, rows_held(model, k) // 4)
    for number, part in enumerate(parts):
        rows = np.arange(part.start, part.stop)
        found = model.search_without_self(rows, k, job.step(number, len(parts)))
        votes = vote(found, model.outcomes, rule)
        lonely = votes.totals[rows - part.start, truth[part]] < 1e-12
        columns.append(
            (rows[lonely], votes.winner[lonely], votes.probabilities[lonely].max(axis=1))
        )
    rows, suggested, agreement = map(np.concatenate, zip(*columns, strict=True))
    order = np.argsort(-agreement, kind="stable")
    return Suspects(model.dataset, rows[order], suggested[order], agreement[order])
