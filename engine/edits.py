"""Changes made by hand, kept apart from the table so that the file and the split stay put."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.features import Value
from engine.table import Cells, Column, Table
from engine.words import plain_number

Change = tuple[int, str, Value]  # row, column, new value


@dataclass(frozen=True)
class Edits:
    """Added rows follow the table's own. Deleted rows keep their place, so numbers stay valid."""

    changes: tuple[Change, ...] = ()
    added: int = 0
    deleted: frozenset[int] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.changes or self.added or self.deleted)

    def set(self, rows: Sequence[int], values: Mapping[str, Value]) -> "Edits":
        touched = set(rows)
        kept = (c for c in self.changes if c[0] not in touched or c[1] not in values)
        new = ((row, name, value) for row in rows for name, value in values.items())
        return replace(self, changes=(*kept, *new))

    def add(self, table: Table, rows: Sequence[Mapping[str, Value]]) -> "Edits":
        numbered = enumerate(rows, table.rows + self.added)
        new = ((row, name, value) for row, values in numbered for name, value in values.items())
        return replace(self, changes=(*self.changes, *new), added=self.added + len(rows))

    def delete(self, rows: Sequence[int]) -> "Edits":
        return replace(self, deleted=self.deleted.union(rows))

    def apply(self, table: Table) -> Table:
        if not self.changes and not self.added:
            return table
        by_column: dict[str, dict[int, Value]] = {name: {} for name in table.names}
        for row, name, value in self.changes:
            by_column[name][row] = value
        columns = (_edited(column, self.added, by_column[column.name]) for column in table.columns)
        return replace(table, columns=tuple(columns))


def _edited(column: Column, added: int, changes: dict[int, Value]) -> Column:
    if not added and not changes:
        return column
    rows, values = list(changes), list(changes.values())
    numbers, cells = column.numbers, column.cells
    # A label that is a number arrives as text, and has to stay as it was typed.
    if cells is None and any(isinstance(value, str) for value in values):
        cells = column.typed
    if numbers is not None:
        numbers = np.concatenate([numbers, np.full(added, np.nan)])
        numbers[rows] = [_as_number(value) for value in values]
    if cells is not None:
        typed = [v if isinstance(v, str) else "" if v is None else plain_number(v) for v in values]
        texts = np.array(["", *typed], object)
        codes = np.concatenate([cells.codes, np.full(added, len(cells.texts))])
        codes[rows] = len(cells.texts) + 1 + np.arange(len(rows))
        cells = Cells(codes, np.append(cells.texts, texts), np.append(cells.is_gap, texts == ""))
    return Column(column.name, column.kind, numbers, cells)


def _as_number(value: Value) -> float:
    try:
        return np.nan if value is None else float(value)
    except ValueError:
        return np.nan
