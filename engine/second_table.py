"""Lines a test file or a file of new rows up with the table that trains."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.errors import Problem
from engine.features import numbers_of
from engine.table import Column, Note, Table, match_labels
from engine.words import listed, quoted, rows_named


def line_up(second: Table, first: Table, target: str | None, features: Sequence[str]) -> Table:
    """`second`, with the names and kinds that its columns have in `first`.

    Columns match by name. Where either file has no header they match by position, and then the
    second may lack the target, or hold the features alone.
    """
    if second.has_header and (first.has_header or all(map(second.find, features))):
        exact = set(second.names)
        pairs = [(second.find(name), name) for name in first.names]
        # A column that has one name exactly is not also another's near match.
        matched = {
            name: c for c, name in pairs if c and (name in exact or c.name not in first.names)
        }
    else:
        layouts = [first.names, [n for n in first.names if n != target], list(features)]
        names = next((names for names in layouts if len(names) == len(second.columns)), None)
        if names is None:
            raise Problem(
                f"Without a header in both files, columns match by position, but {second.name} "
                f"has {len(second.columns):,} and {first.name} has {len(first.columns):,}."
            )
        matched = dict(zip(names, second.columns, strict=True))
    columns, notes = [], list(second.notes)
    for name, column in matched.items():
        kind, numbers = first[name].kind, None
        if kind == "number":
            numbers = numbers_of(column)
            words = np.flatnonzero(np.isnan(numbers) & ~column.gaps).tolist()
            if words and name in features:
                where = f"{quoted(column.text(words[0]))} in {rows_named(words)}"
                if len(words) == len(column):
                    raise Problem(f"{quoted(name)} needs numbers, but {second.name} has {where}.")
                notes.append(Note(f"{quoted(name)} needs numbers, so {where} counts as a gap."))
        elif name in features:
            notes += _unseen_notes(column, first[name])
        columns.append(
            Column(name, kind, numbers, column.cells if kind == "number" else column.typed)
        )
    if not columns:
        raise Problem(f"{second.name} has none of the columns {listed(map(quoted, features))}.")
    return replace(second, columns=tuple(columns), notes=tuple(notes))


def _unseen_notes(column: Column, known: Column) -> list[Note]:
    labels = column.categories
    unseen = np.append(match_labels(labels.names, known.categories.names) < 0, False)
    if not len(rows := np.flatnonzero(unseen[labels.codes])):
        return []
    names = listed((quoted(labels.names[c]) for c in np.flatnonzero(unseen)[:5]), int(unseen.sum()))
    text = f"{quoted(known.name)} has {names} in {rows_named(rows)}, which no training row has."
    return [Note(f"{text} That counts as equally far from all.")]


def require_columns(table: Table, names: Sequence[str]) -> None:
    present = set(table.names)
    if lacking := [name for name in names if name not in present]:
        noun = "column" if len(lacking) == 1 else "columns"
        raise Problem(f"{table.name} lacks the {noun} {listed(map(quoted, lacking))}.")
