"""A table as it was read: columns of numbers or of text, and notes on the reading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from engine.arrays import Array, Bools, Ints
from engine.errors import Problem
from engine.words import find_name, fold, listed, name_order, plain_number, quoted

Kind = Literal["number", "category", "text", "date"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves the choice to the reader."""

    separator: str | None = None  # " " stands for runs of white space, "" for a single column
    decimal: str | None = None
    encoding: str | None = None
    header_line: int | None = None  # from 1; 0 for no header
    sheet: str | None = None
    gap_markers: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        separator = self.separator or ","
        if len(separator) > 1 or not separator.isascii() or separator in '"\r\n\0':
            raise Problem("The separator must be one plain character, or tab, or space.")
        if (self.header_line or 0) < 0:
            raise Problem("The header line counts from 1, and 0 means that there is none.")

    @classmethod
    def from_words(cls, separator: str | None = None, **others: Any) -> "ReadOptions":
        named = {"tab": "\t", "\\t": "\t", "space": " "}
        return cls(separator and named.get(separator.lower(), separator), **others)


GUESS = ReadOptions()


@dataclass(frozen=True)
class Note:
    text: str
    remedy: str = ""  # what the other reading is called, where the file is ambiguous
    options: ReadOptions | None = None  # and how to get it


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's text as typed, less the spaces around it."""

    codes: Ints  # [rows], into `texts`
    texts: Array  # of str
    is_gap: Bools  # for each of `texts`

    @cached_property
    def counts(self) -> Ints:
        """How many rows have each of `texts`."""
        return np.bincount(self.codes, minlength=len(self.texts))


@dataclass(frozen=True, eq=False)
class Categories:
    codes: Ints  # [rows]; -1 is a gap
    names: tuple[str, ...]  # in name order
    merged: tuple[tuple[str, ...], ...] = ()  # spellings that became one name, that name first


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Kind
    numbers: Array | None = None  # NaN is a gap; whole numbers may have an integer type
    cells: Cells | None = None  # left out where the numbers alone tell what was typed

    def __len__(self) -> int:
        return len(self.typed.codes if self.numbers is None else self.numbers)

    def take(self, rows: Any) -> "Column":
        numbers = None if self.numbers is None else self.numbers[rows]
        cells = self.cells and replace(self.cells, codes=self.cells.codes[rows])
        return Column(self.name, self.kind, numbers, cells)

    @property
    def gaps(self) -> Bools:
        if self.numbers is not None:
            return np.isnan(self.numbers)
        assert self.cells is not None
        return self.cells.is_gap[self.cells.codes]

    @cached_property
    def gap_count(self) -> int:
        if self.numbers is None:
            return int(self.typed.counts[self.typed.is_gap].sum())
        return int(np.count_nonzero(self.gaps))

    def text(self, row: int) -> str:
        if self.cells:
            return str(self.cells.texts[self.cells.codes[row]])
        assert self.numbers is not None
        return _number_text(self.numbers[row])

    @cached_property
    def typed(self) -> Cells:
        if self.cells:
            return self.cells
        assert self.numbers is not None
        values, codes = np.unique(self.numbers, return_inverse=True)
        return Cells(codes, np.array([_number_text(v) for v in values], object), np.isnan(values))

    @cached_property
    def categories(self) -> Categories:
        """The column as labels. Spellings of one label take the name of the most frequent."""
        cells, counts = self.typed, self.typed.counts
        spellings: dict[str, list[int]] = {}
        for code in np.flatnonzero((counts > 0) & ~cells.is_gap).tolist():
            spellings.setdefault(fold(cells.texts[code]), []).append(code)
        groups = [
            sorted(group, key=lambda code: (-counts[code], cells.texts[code]))
            for group in spellings.values()
        ]
        groups.sort(key=lambda group: name_order(cells.texts[group[0]]))
        recode = np.full(len(cells.texts), -1, np.int32)
        for position, group in enumerate(groups):
            recode[group] = position
        variants = (tuple(dict.fromkeys(cells.texts[group])) for group in groups if len(group) > 1)
        return Categories(
            recode[cells.codes],
            tuple(cells.texts[group[0]] for group in groups),
            tuple(spelled for spelled in variants if len(spelled) > 1),
        )


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    notes: tuple[Note, ...] = ()
    has_header: bool = True
    path: Path | None = None
    options: ReadOptions = GUESS  # what the reader settled on
    sheets: tuple[str, ...] = ()

    @cached_property
    def rows(self) -> int:
        return len(self.columns[0])

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def find(self, name: str) -> Column | None:
        if name in self._by_name:
            return self._by_name[name]
        position = find_name(name, self.names)
        return None if position is None else self.columns[position]

    def __getitem__(self, name: str) -> Column:
        column = self.find(name)
        if column is None:
            known = listed(map(quoted, self.names), most=12)
            raise Problem(f"{self.name} has no column {quoted(name)}. It has {known}.")
        return column

    def take(self, rows: Any) -> "Table":
        return replace(self, columns=tuple(column.take(rows) for column in self.columns))

    def with_columns(self, changed: Sequence[Column]) -> "Table":
        new = {column.name: column for column in changed}
        return replace(self, columns=tuple(new.get(c.name, c) for c in self.columns))


def category_column(name: str, codes: Ints, names: Sequence[str]) -> Column:
    """A code of -1 is a gap."""
    texts = np.array([*names, ""], object)
    cells = Cells(np.where(codes < 0, len(names), codes).astype(np.int32), texts, texts == "")
    return Column(name, "category", None, cells)


def match_labels(names: Sequence[str], known: Sequence[str]) -> Ints:
    """The position of each name among `known`, or -1."""
    positions = {fold(name): position for position, name in enumerate(known)}
    return np.array([positions.get(fold(name), -1) for name in names], np.int32)


def _number_text(value: Any) -> str:
    if isinstance(value, np.integer):
        return str(value)
    return "" if np.isnan(value) else plain_number(value)
