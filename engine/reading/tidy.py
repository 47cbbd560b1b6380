"""Finds the rows that are not data: blank rows, units, totals, remarks and overlong rows."""

import re

import numpy as np

from engine.arrays import Bools
from engine.reading.columns import Draft
from engine.reading.layout import Layout, is_unit
from engine.table import Note
from engine.words import counted, listed, quoted

_TOTAL = re.compile(
    r"(grand |sub-?)?totals?( .*)?|sum|summe|gesamt|totale|totaal|average|avg|mean|median"
    r"|mittelwert|moyenne|promedio|std\.? ?dev\.?|合计|合計|итого",
    re.I,
)
_REMARK = re.compile(r"#|```|//|\*|\(?\d+ rows?\b|(sources?|notes?)\b|.*: |(\S+ ){3}", re.I)
# Totals stand among this many rows at the foot of a table.
FOOT = 6


def rows_of_data(drafts: list[Draft], layout: Layout) -> tuple[Bools, list[Note]]:
    """Marks the rows to keep, with a note for each kind of row that is left out."""
    own = drafts[: layout.width]
    filled = np.zeros(len(drafts[0]), np.int16)
    for draft in own:
        filled += draft.filled()
    overlong = np.zeros(len(filled), bool)
    for draft in drafts[layout.width :]:
        overlong |= draft.filled()
    keep: Bools = (filled > 0) | overlong
    in_file = keep.copy()
    numeric = [draft for draft in own[:64] if draft.mostly_numbers()]
    notes = []

    def leave_out(rows: list[int], reason: str) -> None:
        if rows:
            keep[rows] = False
            starts = (", ".join(filter(None, (d.text(row) for d in own[:8]))) for row in rows[:5])
            numbers = (np.count_nonzero(in_file[: row + 1]) for row in rows)
            named = (f"row {n} ({quoted(s)})" for s, n in zip(starts, numbers, strict=False))
            notes.append(Note(f"Left out {listed(named, len(rows))}: {reason}."))

    if layout.width > 1:
        lone = np.flatnonzero(((filled == 1) | overlong) & own[0].filled())[:10_000].tolist()
        leave_out([row for row in lone if _is_remark(own, numeric, row, overlong[row])], "a remark")
    cells = counted(layout.width, "cell")
    leave_out(np.flatnonzero(overlong & keep).tolist(), f"more than the {cells} of other rows")
    if layout.header:
        leave_out(_repeated_headers(own, layout.header, keep), "the header again")
        leave_out([r for r in np.flatnonzero(keep)[:1] if _is_units(numeric, r)], "units, not data")
    leave_out(_totals(own, numeric, keep), "totals, not data")
    return keep, notes


def _is_remark(drafts: list[Draft], numeric: list[Draft], row: int, overlong: bool) -> bool:
    first, text = drafts[0], drafts[0].text(row)
    if not first.is_word()[first.cells.codes[row]]:
        return False
    if overlong:
        return text.startswith("#")
    return bool(_REMARK.match(text)) or (first in numeric and len(drafts) > 2)


def _repeated_headers(drafts: list[Draft], header: list[str], keep: Bools) -> list[int]:
    """As files have that were joined end to end."""
    if len(header) < 2:
        return []
    same = keep.copy()
    for draft, name in zip(drafts[:8], header, strict=False):
        if draft.all_parsed or not same.any():
            return []
        same &= (draft.cells.texts == name)[draft.cells.codes]
    rows: list[int] = np.flatnonzero(same).tolist()
    return rows if any(draft.mostly_numbers() for draft in drafts[:8]) or len(header) > 3 else []


def _is_units(numeric: list[Draft], row: int) -> bool:
    if any(not np.isnan(draft.numbers(np.array([row]))[0]) for draft in numeric):
        return False
    words = [d.text(row) for d in numeric if d.is_word()[d.cells.codes[row]]]
    return len(words) >= max(2, len(numeric) / 2) or any(map(is_unit, set(words) - {"-"}))


def _totals(drafts: list[Draft], numeric: list[Draft], keep: Bools) -> list[int]:
    rows = np.flatnonzero(keep)
    if len(rows) < 3 or not numeric:
        return []
    found = []
    for row in rows[:0:-1][:FOOT].tolist():
        named = any(
            _TOTAL.fullmatch(draft.text(row).rstrip(":"))
            and np.count_nonzero(draft.cells.codes == draft.cells.codes[row]) == 1
            for draft in drafts[:64]
        )
        if not named and not _sums_the_rest(numeric, drafts, row, rows):
            break
        found.append(row)
    return found[::-1]


def _sums_the_rest(numeric: list[Draft], drafts: list[Draft], row: int, rows: np.ndarray) -> bool:
    """A row with a blank in it, whose every number is the sum of those above."""
    if all(draft.text(row) for draft in drafts[:64]) or len(rows) < 5:
        return False
    above = rows[rows < row]
    pairs = [(draft.numbers(np.array([row]))[0], draft) for draft in numeric]
    sums = [(total, draft) for total, draft in pairs if total == total and total != 0]
    return len(sums) >= min(2, len(numeric)) and all(
        np.isclose(total, np.nansum(draft.numbers(above), dtype=np.float64), 1e-6, 0)
        for total, draft in sums
    )
