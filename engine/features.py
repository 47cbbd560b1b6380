"""Takes a table's feature columns as points, in the user's own units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.arrays import Array, Ints
from engine.distance import Points
from engine.errors import MAX_MAGNITUDE, Problem
from engine.reading.cells import decimal_evidence, to_number
from engine.table import Column, Table, match_labels
from engine.words import quoted, short_number

# A cell of one row: a number, a category's name, or None for a gap.
Value = float | str | None
GAP_NAME = "(gap)"


@dataclass(frozen=True, eq=False)
class Features:
    """Points hold the numbers first, then the categories.

    A category's code is its place in `levels`. The next code is a gap, and the one after that is
    any category that the levels do not have.
    """

    numeric: tuple[str, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, names: Sequence[str]) -> "Features":
        columns = [table[name] for name in names]
        numeric = tuple(column.name for column in columns if column.kind == "number")
        return cls(numeric, {c.name: c.categories.names for c in columns if c.kind != "number"})

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (*self.numeric, *self.levels)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def gather(self, table: Table, rows: Ints) -> Points:
        """Stored column by column, as the table is. A missing number is NaN."""
        columns = [numbers_of(table[name]) for name in self.numeric]
        all_bytes = bool(columns) and all(column.dtype == np.uint8 for column in columns)
        numbers = np.empty((len(columns), len(rows)), np.uint8 if all_bytes else np.float64)
        for position, column in enumerate(columns):
            numbers[position] = column.take(rows)
        codes = np.empty((len(rows), len(self.levels)), np.int32)
        for position, (name, levels) in enumerate(self.levels.items()):
            found = table[name].categories
            same = found.names is levels
            known = np.arange(len(levels)) if same else match_labels(found.names, levels)
            recode = np.append(np.where(known < 0, len(levels) + 1, known), len(levels))
            codes[:, position] = recode[found.codes[rows]]
        return Points(numbers.T, codes)

    def has_gap(self, raw: Points) -> Array:
        """[rows, features]."""
        gap_codes = np.array([len(levels) for levels in self.levels.values()], np.int32)
        return np.hstack([np.isnan(raw.numbers), raw.codes == gap_codes])

    def column(self, raw: Points, name: str) -> Array:
        position, count = self.positions[name], len(self.numeric)
        return raw.numbers[..., position] if position < count else raw.codes[..., position - count]

    def value(self, raw: Points, row: int, name: str) -> Value:
        cell = self.column(raw, name)[row]
        if name not in self.levels:
            return None if np.isnan(cell) else float(cell)
        levels = self.levels[name]
        return levels[cell] if cell < len(levels) else None if cell == len(levels) else "(new)"

    def point(self, values: Mapping[str, Value], others: Points) -> Points:
        """One point with these values, and those of `others` where none is given."""
        point = Points(others.numbers.astype(np.float64), others.codes.copy())
        for name, value in values.items():
            if name in self.levels:
                levels = self.levels[name]
                unknown = len(levels) + (value is not None)
                self.column(point, name)[0] = levels.index(value) if value in levels else unknown
            elif name in self.positions and not isinstance(value, str):
                self.column(point, name)[0] = np.nan if value is None else value
        return point


def value_text(value: Value, digits: int = 4) -> str:
    if value is None:
        return GAP_NAME
    return value if isinstance(value, str) else short_number(value, digits)


def typed_number(text: str) -> float | None:
    """A number as someone types it, with either decimal mark. Nothing at all is a gap."""
    text = text.strip()
    value = to_number(text, decimal_evidence([text])[0] or ".")
    if text and not abs(value) <= MAX_MAGNITUDE:
        raise Problem(f"{quoted(text)} is not a number.")
    return value if text else None


def numbers_of(column: Column) -> Array:
    """The column as numbers, even if it was read as text. Words become gaps."""
    if column.numbers is not None:
        return column.numbers
    cells = column.typed
    decimal = decimal_evidence(cells.texts[:512])[0] or "."
    values = np.array([to_number(text, decimal) for text in cells.texts])
    numbers: Array = np.where(cells.is_gap, np.nan, values)[cells.codes]
    return numbers
