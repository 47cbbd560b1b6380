"""Finds what silently ruins k-NN, and the change of settings that mends it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from engine.arrays import Array, spread_sample
from engine.dataset import Dataset
from engine.distance import Points
from engine.jobs import UNWATCHED, Job
from engine.model import Recipe
from engine.search.piles import pile_up
from engine.words import counted, listed, quoted, rows_named

SAMPLE = 5000


@dataclass(frozen=True)
class Finding:
    text: str
    remedy: str = ""
    changes: dict[str, Any] = field(default_factory=dict)  # to the settings


def check_data(recipe: Recipe, balanced: bool = False, job: Job = UNWATCHED) -> list[Finding]:
    dataset, findings = recipe.dataset, []
    if not len(dataset.train):
        return []
    for check in (
        _copies_of_target(dataset),
        _dominance(recipe),
        _class_sizes(dataset, balanced),
        _twins(dataset),
        _gaps(dataset),
    ):
        job.check()
        findings += list(check)
    return findings


def _without(dataset: Dataset, name: str) -> tuple[str, dict[str, Any]]:
    rest = tuple(feature for feature in dataset.choice.features if feature != name)
    return ("Leave it out", {"features": rest}) if rest else ("", {})


def _collision(values: Array) -> float:
    """The chance that two rows have the same value."""
    counts = np.unique(values, return_counts=True)[1]
    return float(counts @ (counts - 1) / max(1, len(values) * (len(values) - 1)))


def _copies_of_target(dataset: Dataset) -> Iterator[Finding]:
    rows = spread_sample(len(dataset.train), SAMPLE)
    raw, truth = dataset.train.raw[rows], dataset.train.truth[rows]
    if len(rows) < 12 or truth.min() == truth.max():
        return
    for name in dataset.features.names:
        values = dataset.features.column(raw, name)
        levels, codes = np.unique(values, return_inverse=True)
        if dataset.classes:
            width = len(dataset.classes)
            if len(levels) > min(max(12, 2 * width), len(rows) / 4):
                continue
            together = np.bincount(codes * width + truth, minlength=len(levels) * width)
            misses = len(rows) - together.reshape(-1, width).max(axis=1).sum()
            copies = misses <= 0.02 * (len(rows) - np.bincount(truth).max())
        else:
            plain = (
                name not in dataset.features.levels and len(levels) > 1 and levels[-1] == levels[-1]
            )
            with np.errstate(all="ignore"):
                copies = plain and abs(np.corrcoef(values, truth)[0, 1]) > 0.9995
        if copies:
            yield Finding(
                f"{quoted(name)} copies the target {quoted(str(dataset.choice.target))}, so the "
                "scores will be too good to be true.",
                *_without(dataset, name),
            )


def _dominance(recipe: Recipe) -> Iterator[Finding]:
    dataset = recipe.dataset
    scaled = recipe.scaling.scale(dataset.train.raw[spread_sample(len(dataset.train), SAMPLE)])
    # Each feature's mean squared step between two rows.
    steps = np.r_[2 * scaled.numbers.var(axis=0), [1 - _collision(c) for c in scaled.codes.T]]
    if recipe.method == "zscore" or np.count_nonzero(steps) < 2:
        return
    share, name = steps.max() / steps.sum(), dataset.features.names[steps.argmax()]
    if share > (0.9 if len(steps) < 5 else 0.6):
        yield Finding(
            f"{quoted(name)} dominates the distance, with {np.floor(100 * share):.0f}% of it, so "
            "the other features hardly count.",
            "Scale by z-score",
            {"scaling": "zscore"},
        )


def _class_sizes(dataset: Dataset, balanced: bool) -> Iterator[Finding]:
    classes = dataset.classes
    if not classes:
        return
    sizes = dataset.outcomes.sizes + np.bincount(dataset.test.truth, minlength=len(classes))
    if len(classes) == 1:
        yield Finding(f"Every row is {quoted(classes[0])}, so there is nothing to tell apart.")
    elif sizes.max() >= 6 * sizes.min() and not balanced:
        small, large = sizes.argmin(), sizes.argmax()
        yield Finding(
            f"The classes are unbalanced: {quoted(classes[large])} has {sizes[large]:,} rows and "
            f"{quoted(classes[small])} has {sizes[small]:,}, so the small class gets outvoted.",
            "Balance the votes",
            {"balance": True},
        )
    if len(tiny := np.flatnonzero(sizes < 4)):
        names = (f"{quoted(classes[c])} ({counted(int(sizes[c]), 'row')})" for c in tiny[:5])
        text = f"Too small to split into training and test rows: {listed(names, len(tiny))}."
        can_mend = dataset.test.table is dataset.train.table and not dataset.leaves_one_out
        mend = {"test_size": 0.0, "last_rows": 0}
        if can_mend:
            yield Finding(text, "Leave one out instead", mend)
        elif sizes.min() < 2:
            yield Finding(text)
    if len(unseen := np.flatnonzero(dataset.outcomes.sizes == 0)):
        names = (quoted(classes[code]) for code in unseen)
        yield Finding(f"No training row is {listed(names)}, so that is never predicted.")


def _twins(dataset: Dataset) -> Iterator[Finding]:
    train, test = dataset.train, dataset.test
    numbers = np.concatenate([train.raw.numbers, test.raw.numbers])
    everyone = Points(np.ascontiguousarray(numbers), np.vstack([train.raw.codes, test.raw.codes]))
    piles, truth = pile_up(everyone), np.concatenate([train.truth, test.truth])
    if len(piles.sizes) == len(everyone):
        return
    # With a few coarse features, rows are bound to coincide, and that is no fault of the data.
    sample = everyone[spread_sample(len(everyone), SAMPLE)]
    chances = [_collision(dataset.features.column(sample, n)) for n in dataset.features.names]
    expected = len(train) * float(np.prod(chances))
    if expected > 0.03:
        natural = True
    else:
        natural = False
        in_training = np.bincount(piles.of_row[: len(train)], minlength=len(piles.sizes)) > 0
        twins = int(in_training[piles.of_row[len(train) :]].sum())
        if twins >= max(3, (0.02 + 3 * expected) * len(test)) and not dataset.choice.unique_rows:
            text = (
                f"{twins:,} of {len(test):,} test rows have a duplicate among the training rows, "
                "which flatters a small k."
            )
            mend = ("Leave out duplicates", {"unique_rows": True})
            yield Finding(text, *mend) if test.table is train.table else Finding(text)
    differs = truth != truth[piles.firsts[piles.of_row]]
    if dataset.classes and differs.any():
        clashing = np.isin(piles.of_row, piles.of_row[differs])
        if not natural or clashing.mean() > 0.25:
            first = np.flatnonzero(piles.of_row == piles.of_row[differs.argmax()])
            same_file = first if test.table is train.table else first[first < len(train)]
            rows = np.sort(np.concatenate([train.rows, test.rows])[same_file]).tolist()
            example = f", such as {rows_named(rows)}" if rows else ""
            yield Finding(
                f"{clashing.sum():,} rows have equal features but different labels{example}. "
                "No model can get all of those right."
            )


def _gaps(dataset: Dataset) -> Iterator[Finding]:
    table = dataset.train.table
    shares = {name: table[name].gap_count / table.rows for name in dataset.choice.features}
    for name in sorted(shares, key=lambda name: -shares[name])[:5]:
        if shares[name] >= 0.2:
            text = f"{quoted(name)} has many gaps: {shares[name]:.0%} of its cells are missing."
            yield Finding(text, *_without(dataset, name))
