"""Filling and scaling, learned from training rows alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Array, Bools, Floats, along
from engine.distance import CHUNK, Points
from engine.errors import MAX_MAGNITUDE
from engine.jobs import UNWATCHED, Job, map_blocks, slices


class Summary:
    """Statistics of some columns' known values, each of shape [columns, 1].

    They are worked out from the sorted values, so the order of rows cannot change one bit.
    """

    def __init__(self, columns: Array) -> None:
        padded = columns if columns.shape[1] else np.full((len(columns), 1), np.nan)
        self.sorted = np.sort(padded, kind="stable" if padded.dtype == np.uint8 else None)
        self.count: Array = np.count_nonzero(self.sorted == self.sorted, axis=1, keepdims=True)

    def ranked(self, rank: Array) -> Floats:
        return along(self.sorted, rank).astype(np.float64)

    def quantile(self, share: float) -> Floats:
        position = np.maximum(self.count - 1, 0) * share
        low, high = (self.ranked(cut(position).astype(np.intp)) for cut in (np.floor, np.ceil))
        value: Floats = low + (high - low) * (position % 1)
        return value

    def moments(self) -> tuple[Floats, Floats]:
        """The mean, and the standard deviation with n − 1."""
        return _moments(self.sorted)


class SummaryWithoutEach(Summary):
    """The same statistics with each row left out in turn: [columns, rows]."""

    def __init__(self, columns: Array) -> None:
        super().__init__(columns)
        self.columns, self.known = columns, columns == columns
        self.rank = np.empty(columns.shape, np.intp)
        np.put_along_axis(self.rank, columns.argsort(), np.arange(columns.shape[1])[None], 1)
        self.all_count, self.count = self.count, self.count - self.known

    def ranked(self, rank: Array) -> Floats:
        return super().ranked(np.minimum(rank + (rank >= self.rank), self.sorted.shape[1] - 1))

    def moments(self) -> tuple[Floats, Floats]:
        mean, deviation = super().moments()
        offset = np.where(self.known, self.columns - mean, 0.0)
        rest = np.maximum(self.count, 1)
        score = offset / np.where(deviation > 0, deviation, 1.0)
        squares = np.maximum(self.all_count - 1 - score**2 * self.all_count / rest, 0)
        means = mean - offset / rest
        deviations = deviation * np.sqrt(squares / np.maximum(rest - 1, 1))
        # An extreme row can hold nearly all the variance, and subtracting it would leave noise.
        columns = np.arange(len(mean))[:, None]
        for end in (np.zeros_like(self.all_count), np.maximum(self.all_count - 1, 0)):
            others = np.where(np.arange(self.sorted.shape[1]) == end, np.nan, self.sorted)
            row = (self.rank == end).argmax(axis=1, keepdims=True)
            means[columns, row], deviations[columns, row] = _moments(others)
        return means, deviations


def _moments(values: Array) -> tuple[Floats, Floats]:
    known = values == values
    count = np.count_nonzero(known, axis=1, keepdims=True)
    mean = np.where(known, values, 0.0).sum(axis=1, keepdims=True) / np.maximum(count, 1)
    offsets = np.where(known, values - mean, 0.0)
    # In units of the largest offset, tiny values do not vanish when squared.
    unit = np.maximum(np.abs(offsets).max(axis=1, keepdims=True), np.finfo(float).tiny)
    offsets /= unit
    squares = np.vecdot(offsets, offsets)[:, None]
    return mean, unit * np.sqrt(squares / np.maximum(count - 1, 1))


def _robust(summary: Summary) -> tuple[Floats, Floats]:
    """Where the middle half of the values are equal, the standard deviation stands in."""
    middle = summary.quantile(0.75) - summary.quantile(0.25)
    spread = middle if (middle > 0).all() else np.where(middle > 0, middle, summary.moments()[1])
    return summary.quantile(0.5), spread


# Each gives a center and a spread.
SCALERS: dict[str, Callable[[Summary], tuple[Floats, Floats]]] = {
    "zscore": lambda summary: summary.moments(),
    "minmax": lambda summary: (summary.quantile(0), summary.quantile(1) - summary.quantile(0)),
    "robust": _robust,
    "none": lambda summary: (np.zeros(summary.count.shape), np.ones(summary.count.shape)),
}


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = (value or fill − center) / spread. A column that must add nothing has an
    infinite spread, or is not `varied`."""

    fill: Floats  # [numeric features]
    center: Floats
    spread: Floats
    varied: Bools  # [category features]

    @classmethod
    def learn(cls, raw: Points, method: str, job: Job = UNWATCHED) -> "Scaling":
        return cls._learn(raw, method, False, job)[0]

    @classmethod
    def learn_without_each(cls, raw: Points, method: str, job: Job = UNWATCHED) -> "Scaling":
        """One scaling for each row, learned from all the others: a leading axis of rows."""
        return cls._learn(raw, method, True, job)

    @classmethod
    def _learn(cls, raw: Points, method: str, each: bool, job: Job) -> "Scaling":
        summarize = SummaryWithoutEach if each else Summary
        shape = (raw.numbers.shape[1], len(raw) if each else 1)
        fill, center, spread = np.empty(shape), np.empty(shape), np.empty(shape)

        def learn_columns(part: slice) -> None:
            summary = summarize(np.ascontiguousarray(raw.numbers[:, part].T))
            middle, width = SCALERS[method](summary)
            differ = method == "none" or summary.quantile(1) > summary.quantile(0)
            useful = (summary.count > 0) & differ & (width > 0)
            fill[part] = np.where(summary.count > 0, summary.quantile(0.5), 0.0)
            center[part] = np.where(summary.count > 0, middle, 0.0)
            spread[part] = np.where(useful, width, np.inf)

        map_blocks(learn_columns, shape[0], 4 * CHUNK // max(1, len(raw)), job)
        varied = np.ones((raw.codes.shape[1], shape[1]), bool)
        if method != "none":
            for position, codes in enumerate(raw.codes.T):
                counts = np.bincount(codes)
                varied[position] = np.count_nonzero(counts) - (each and counts[codes] == 1) > 1
        return cls(fill.T, center.T, spread.T, varied.T)

    def __getitem__(self, rows: Any) -> "Scaling":
        return Scaling(self.fill[rows], self.center[rows], self.spread[rows], self.varied[rows])

    def filled(self, raw: Points) -> Points:
        gaps = np.isnan(raw.numbers)
        return Points(np.where(gaps, self.fill, raw.numbers), raw.codes) if gaps.any() else raw

    def scale(self, raw: Points) -> Points:
        """Broadcasts; `apply` is the same for a long list of points, in less memory."""
        with np.errstate(over="ignore"):
            numbers = (self.filled(raw).numbers - self.center) / self.spread
        return Points(numbers.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE), raw.codes * self.varied)

    def apply(self, raw: Points, job: Job = UNWATCHED) -> Points:
        untouched = raw.numbers.dtype == np.uint8 and (self.spread == 1).all()
        keep_bytes = untouched and not self.center.any()
        numbers = np.empty(raw.numbers.shape, np.uint8 if keep_bytes else np.float64)
        for part in slices(len(raw), max(256, CHUNK // raw.width)):
            job.check()
            numbers[part] = (raw[part] if keep_bytes else self.scale(raw[part])).numbers
        return Points(numbers, raw.codes * self.varied)
