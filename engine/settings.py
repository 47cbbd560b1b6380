"""One frozen value that says what to compute."""

from dataclasses import dataclass
from typing import Literal

from engine.distance import ORDERS, Metric
from engine.errors import MAX_K, Problem
from engine.votes import KERNELS, Rule

Task = Literal["classify", "regress", "similar"]

CHOICES = {
    "task": ("classify", "regress", "similar"),
    "scaling": ("zscore", "minmax", "robust", "none"),
    "metric": tuple(ORDERS),
    "weights": tuple(KERNELS),
    "missing": ("fill", "drop"),
}
TITLES = {
    "scaling": {"zscore": "Z-score", "minmax": "Min-max", "robust": "Robust", "none": "None"},
    "metric": {name: name.capitalize() for name in ORDERS},
    "weights": {name: name.capitalize() for name in KERNELS}
    | {"uniform": "Equal", "inverse": "Inverse distance"},
}
RANGES = {
    "k": ("k", 1, MAX_K),
    "p": ("Minkowski's p", 1, 100),
    "test_size": ("The test size", 0, 0.95),
    "seed": ("The seed", 0, 2**32 - 1),
    "last_rows": ("The number of test rows", 0, 2**31),
}


@dataclass(frozen=True)
class RowChoice:
    """The settings that decide which rows train and which test."""

    target: str | None
    task: Task
    features: tuple[str, ...]
    missing: str
    test_size: float
    seed: int
    last_rows: int
    unique_rows: bool


@dataclass(frozen=True)
class Settings:
    target: str | None = None
    features: tuple[str, ...] = ()
    task: Task = "classify"
    missing: str = "fill"
    test_size: float = 0.3  # with 0, each training row is scored with itself left out
    seed: int = 0
    last_rows: int = 0  # if above 0, test on that many rows at the end instead
    unique_rows: bool = False  # leave out rows that repeat an earlier one
    scaling: str = "zscore"
    metric: str = "euclidean"
    p: float = 3.0
    k: int = 5
    weights: str = "uniform"
    balance: bool = False
    positive: str | None = None
    threshold: float | None = None  # with two classes: the share of votes that makes a positive

    def __post_init__(self) -> None:
        for field, choices in CHOICES.items():
            if getattr(self, field) not in choices:
                raise Problem(f"The {field} must be one of {', '.join(choices)}.")
        for field, (label, low, high) in RANGES.items():
            if not low <= getattr(self, field) <= high:
                raise Problem(f"{label} must be from {low:,} to {high:,}.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise Problem("The threshold must be from 0 to 1.")

    @property
    def rows(self) -> RowChoice:
        return RowChoice(
            self.target,
            self.task,
            self.features,
            self.missing,
            self.test_size,
            self.seed,
            self.last_rows,
            self.unique_rows,
        )

    @property
    def distance(self) -> Metric:
        return Metric.named(self.metric, self.p)

    @property
    def rule(self) -> Rule:
        return Rule(self.k, self.weights, self.balance)
