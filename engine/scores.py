"""The confusion matrix and what follows from it, and the scores of a regression."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, Bools, Floats, Ints
from engine.words import percent

Z_95 = 1.959963984540054
# Each rate of one class against the rest, as (numerator, denominator) in cell kinds.
RATES = {
    "sensitivity": (("TP",), ("TP", "FN")),
    "specificity": (("TN",), ("TN", "FP")),
    "precision": (("TP",), ("TP", "FP")),
    "f1": (("TP", "TP"), ("TP", "TP", "FP", "FN")),
}
LABELS = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "balanced_accuracy": "Balanced accuracy",
    "kappa": "Kappa",
}


def divide(top: Array | float, bottom: Array | float) -> Floats:
    """NaN where it is undefined."""
    quotient: Floats = np.asarray(top) / np.where(np.asarray(bottom) > 0, bottom, np.nan)
    return quotient


def macro(rates: Floats) -> Floats:
    """The mean over the last axis, less what is undefined."""
    return divide(np.nansum(rates, axis=-1), np.count_nonzero(rates == rates, axis=-1))


def rate(name: str, hits: Array, predicted: Array, actual: Array) -> Floats:
    """From each class's right, predicted and actual counts [..., classes]."""
    cells = _cell_kinds(hits, predicted, actual)
    top, bottom = (sum(cells[kind] for kind in kinds) for kinds in RATES[name])
    return divide(top, bottom)


def _cell_kinds(hits: Array, predicted: Array, actual: Array) -> dict[str, Array]:
    rest = actual.sum(axis=-1, keepdims=True) - predicted - actual + hits
    return {"TP": hits, "FP": predicted - hits, "FN": actual - hits, "TN": rest}


class Working(NamedTuple):
    """Where a score comes from."""

    text: str
    above: Bools  # [predicted, truth]: the cells in its numerator
    below: Bools  # and in its denominator


@dataclass(frozen=True, eq=False)
class Matrix:
    counts: Ints  # [predicted, truth]
    classes: tuple[str, ...]
    positive: int | None = None  # the class that the headline rates are for; else macro averages

    @classmethod
    def count(
        cls, predicted: Ints, truth: Ints, classes: tuple[str, ...], positive: int | None = None
    ) -> "Matrix":
        size = len(classes)
        cells = np.bincount(predicted.astype(np.intp) * size + truth, minlength=size * size)
        return cls(cells.reshape(size, size), classes, positive)

    @cached_property
    def margins(self) -> tuple[Ints, Ints, Ints]:
        """For each class: right, predicted, actual."""
        return self.counts.diagonal(), self.counts.sum(axis=1), self.counts.sum(axis=0)

    @property
    def total(self) -> int:
        return int(self.margins[2].sum())

    @property
    def right(self) -> int:
        return int(self.margins[0].sum())

    @cached_property
    def shares(self) -> Floats:
        """Each cell as a share of its true class."""
        return divide(self.counts, self.margins[2])

    def per_class(self, name: str) -> Floats:
        return rate(name, *self.margins)

    def rate_of(self, name: str, of_class: int | None) -> float:
        rates = self.per_class(name)
        return float(macro(rates) if of_class is None else rates[of_class])

    def score(self, name: str) -> float:
        if name in RATES:
            return self.rate_of(name, self.positive)
        if name == "balanced_accuracy":
            return self.rate_of("sensitivity", None)
        accuracy = float(divide(self.right, self.total))
        return (
            accuracy
            if name == "accuracy"
            else float(divide(accuracy - self.chance, 1 - self.chance))
        )

    def score_text(self, name: str) -> str:
        value = self.score(name)
        return (
            f"{value:.3f}".replace("-", "−")
            if name == "kappa" and value == value
            else percent(value)
        )

    @property
    def chance(self) -> float:
        """The accuracy expected if predictions and truth had nothing to do with each other."""
        return float(divide(self.margins[1] @ self.margins[2], float(self.total) ** 2))

    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        middle = (self.right + Z_95**2 / 2) / (self.total + Z_95**2)
        spread = self.right * (self.total - self.right) / max(1, self.total) + Z_95**2 / 4
        half = Z_95 * spread**0.5 / (self.total + Z_95**2)
        return max(0.0, middle - half), min(1.0, middle + half)

    def cell_kind(self, predicted: int, truth: int, of_class: int) -> str:
        said_yes = predicted == of_class
        return ("T" if said_yes == (truth == of_class) else "F") + ("P" if said_yes else "N")

    def working_text(self, name: str) -> str:
        return self.working(name, self.positive).text

    def working(self, name: str, of_class: int | None) -> Working:
        diagonal = np.eye(len(self.classes), dtype=bool)
        everything = np.ones_like(diagonal)
        if name == "accuracy":
            text = f"right ÷ all = {self.right:,} ÷ {self.total:,} = {self.score_text(name)}"
            return Working(text, diagonal, everything)
        if name == "kappa":
            seen, chance = f"{self.score('accuracy'):.3f}", f"{self.chance:.3f}"
            text = f"(accuracy − chance) ÷ (1 − chance) = ({seen} − {chance}) ÷ (1 − {chance})"
            return Working(f"{text} = {self.score_text(name)}", diagonal, everything)
        if name == "balanced_accuracy":
            name, of_class = "sensitivity", None
        result = percent(self.rate_of(name, of_class))
        if of_class is None:
            rates = [percent(value) for value in self.per_class(name) if value == value]
            terms = " + ".join(rates if len(rates) <= 6 else [*rates[:5], "…"])
            text = (
                f"mean {LABELS[name].lower()} of the classes = ({terms}) ÷ {len(rates)} = {result}"
            )
            return Working(text, diagonal, everything)
        said, true = np.indices(diagonal.shape) == of_class
        masks = {"TP": said & true, "FP": said & ~true, "FN": ~said & true, "TN": ~said & ~true}
        cells = {kind: f"{int(self.counts[mask].sum()):,}" for kind, mask in masks.items()}
        top, bottom = RATES[name]
        formula = f"{_sum_text(top)} ÷ {_sum_text(bottom)}"
        numbers = " ÷ ".join(
            _sum_text(tuple(cells[kind] for kind in side)) for side in (top, bottom)
        )
        above, below = (np.any([masks[kind] for kind in side], axis=0) for side in (top, bottom))
        return Working(f"{formula} = {numbers} = {result}", above, below)


def _sum_text(terms: tuple[str, ...]) -> str:
    return terms[0] if len(terms) == 1 else f"({' + '.join(terms)})"


@dataclass(frozen=True, eq=False)
class Curves:
    """One point for each threshold, from calling nothing positive to calling everything so."""

    thresholds: Floats
    false_positive_rate: Floats
    recall: Floats
    precision: Floats

    @classmethod
    def trace(cls, shares: Floats, is_positive: Bools) -> "Curves":
        # Equal shares can differ in their last bit.
        levels, level_of_row = np.unique(-np.round(shares, 12), return_inverse=True)
        hits = np.r_[0, np.bincount(level_of_row, is_positive).cumsum()]
        alarms = np.r_[0, np.bincount(level_of_row, ~is_positive).cumsum()]
        precision = np.r_[1.0, hits[1:] / (hits + alarms)[1:]]
        rates = divide(alarms, alarms[-1]), divide(hits, hits[-1])
        return cls(np.r_[np.inf, -levels], *rates, precision)

    @property
    def roc_area(self) -> float:
        return float(np.trapezoid(self.recall, self.false_positive_rate))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])


def regression_scores(predicted: Floats, truth: Floats) -> dict[str, Floats]:
    """Over the last axis."""
    misses = predicted - truth
    squares = (misses**2).mean(axis=-1)
    return {
        "rmse": np.sqrt(squares),
        "mae": np.abs(misses).mean(axis=-1),
        "r2": 1 - divide(squares, truth.var()),
    }
