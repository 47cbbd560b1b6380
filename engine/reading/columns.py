"""From parsed pieces to columns: which hold numbers, categories, dates or free text."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array, Bools, spread_sample
from engine.jobs import Job, slices
from engine.reading.cells import NOT_A_NUMBER, Gaps, decimal_evidence, is_date, to_number
from engine.reading.parse import Piece, TextPiece
from engine.table import Cells, Column, Kind
from engine.words import plain_number


@dataclass(frozen=True, eq=False)
class Draft:
    """A column whose kind is still open, since rows that are not data may yet be taken out."""

    cells: Cells  # blank wherever pandas has already made a number
    values: Array  # the number in each of the cells' texts, or NaN
    parsed: Array | None  # the numbers that pandas made, NaN elsewhere
    ambiguous: str | None = None  # a cell whose value hangs on an assumed decimal mark

    def __len__(self) -> int:
        return len(self.cells.codes)

    def take(self, rows: Bools) -> "Draft":
        parsed = None if self.parsed is None else self.parsed[rows]
        return replace(self, cells=replace(self.cells, codes=self.cells.codes[rows]), parsed=parsed)

    @property
    def all_parsed(self) -> bool:
        return self.parsed is not None and len(self.cells.texts) == 1

    def numbers(self, rows: Array | slice = slice(None)) -> Array:
        if self.parsed is not None and self.all_parsed:
            return self.parsed[rows]
        numbers: Array = self.values[self.cells.codes[rows]]
        return numbers if self.parsed is None else np.fmax(numbers, self.parsed[rows])

    def count_numbers(self) -> int:
        as_text = self.cells.counts[~np.isnan(self.values)].sum()
        parsed = 0 if self.parsed is None else np.count_nonzero(~np.isnan(self.parsed))
        return int(as_text + parsed)

    def filled(self) -> Bools:
        if self.all_parsed:
            return ~np.isnan(self.numbers())
        filled: Bools = (self.cells.texts != "").take(self.cells.codes)
        return filled if self.parsed is None else filled | ~np.isnan(self.parsed)

    def is_word(self) -> Bools:
        """For each of the cells' texts: neither a number nor a gap."""
        return np.isnan(self.values) & ~self.cells.is_gap

    def text(self, row: int) -> str:
        if self.parsed is not None and not np.isnan(self.parsed[row]):
            return plain_number(self.parsed[row])
        return str(self.cells.texts[self.cells.codes[row]])

    def mostly_numbers(self) -> bool:
        rows = spread_sample(len(self), 256)
        words = np.count_nonzero(self.is_word()[self.cells.codes[rows]])
        return bool(np.count_nonzero(~np.isnan(self.numbers(rows))) > words)


def join_pieces(
    pieces: list[Piece], gaps: Gaps, decimal: str, forced: bool, distinct: bool, job: Job
) -> Draft:
    """Unless it is `forced`, the file's decimal mark yields to a column's own evidence."""
    if not any(isinstance(piece, TextPiece) for piece in pieces):
        parsed = np.concatenate([piece for piece in pieces if not isinstance(piece, TextPiece)])
        blank = Cells(
            np.broadcast_to(np.int32(0), len(parsed)), np.array([""], object), np.ones(1, bool)
        )
        return Draft(blank, np.full(1, np.nan), parsed)
    cells = _join_distinct(pieces, gaps, job) if distinct else _join_text(pieces, gaps, job)
    mixed = not all(isinstance(piece, TextPiece) for piece in pieces)
    values = np.full(len(cells.texts), np.nan)
    if distinct:
        return Draft(cells, values, None)
    own_mark, ambiguous = decimal_evidence(cells.texts[spread_sample(len(cells.texts), 512)])
    mark = decimal if forced or mixed else own_mark or decimal
    for part in slices(len(values), 2**13):
        job.check()
        values[part] = [to_number(text, mark) for text in cells.texts[part]]
    values[cells.is_gap] = np.nan
    parts = (np.full(len(p.codes), np.nan) if isinstance(p, TextPiece) else p for p in pieces)
    numbers = np.concatenate(list(parts)) if mixed else None
    return Draft(cells, values, numbers, None if own_mark or forced else ambiguous)


def _join_text(pieces: list[Piece], gaps: Gaps, job: Job) -> Cells:
    known = {"": 0}
    codes = []
    for piece in pieces:
        job.check()
        if isinstance(piece, TextPiece):
            recode = [known.setdefault(text.strip(), len(known)) for text in piece.texts]
            codes.append(np.array(recode, np.int32)[piece.codes])
        else:
            codes.append(np.zeros(len(piece), np.int32))
    is_gap = np.array([text in gaps for text in known])
    return Cells(np.concatenate(codes), np.fromiter(known, object, len(known)), is_gap)


def _join_distinct(pieces: list[Piece], gaps: Gaps, job: Job) -> Cells:
    """Looking for repeats among a million IDs would take longer than parsing them."""
    texts, is_gap = [], []
    for piece in pieces:
        assert isinstance(piece, TextPiece)
        job.check()
        stripped = list(map(str.strip, piece.texts[piece.codes]))
        texts.append(np.array(stripped, object))
        is_gap.append(np.fromiter(map(gaps.spellings.__contains__, stripped), bool, len(stripped)))
    joined = np.concatenate(texts)
    return Cells(np.arange(len(joined), dtype=np.int32), joined, np.concatenate(is_gap))


def settle(name: str, draft: Draft, nominal: bool) -> tuple[Column, Array]:
    """The finished column, and the rows in which a word stands among its numbers."""
    none = np.empty(0, np.intp)
    if draft.all_parsed and not nominal:
        return Column(name, "number", draft.parsed), none
    cells, counts = draft.cells, draft.cells.counts
    words = draft.is_word() & (counts > 0)
    found = draft.count_numbers()
    if found:
        words[words] = [text.casefold() not in NOT_A_NUMBER for text in cells.texts[words]]
    if not nominal and _holds_numbers(found, counts[words], draft):
        keep_text = draft.parsed is None
        column = Column(name, "number", draft.numbers(), cells if keep_text else None)
        return column, np.flatnonzero(words[cells.codes])
    if draft.parsed is not None:
        parsed = Column(name, "number", draft.parsed).typed
        codes = np.where(np.isnan(draft.parsed), cells.codes, parsed.codes + len(cells.texts))
        texts = np.concatenate([cells.texts, parsed.texts])
        cells = Cells(codes, texts, np.concatenate([cells.is_gap, parsed.is_gap]))
    return Column(name, "category" if nominal else _kind_of_text(cells), None, cells), none


def _holds_numbers(found: int, word_counts: Array, draft: Draft) -> bool:
    words = int(word_counts.sum())
    if words <= 1:
        return found >= words
    if len(np.unique(draft.numbers(spread_sample(len(draft), 2048)))) <= 12:
        # Beside a few codes, a word that recurs is one more code: 0, 1, 2, 3+.
        return words <= 0.05 * found or (word_counts.max() == 1 and words <= 0.25 * found)
    return words <= 0.25 * found or (len(word_counts) <= 3 and words <= found)


def _kind_of_text(cells: Cells) -> Kind:
    rows = cells.codes[spread_sample(len(cells.codes), 4096)]
    sample = cells.texts[rows[~cells.is_gap[rows]]].tolist()
    if sample and sum(map(is_date, sample[:200])) >= 0.8 * len(sample[:200]):
        return "date"
    distinct = len(set(sample))
    if len(sample) >= 12 and distinct > len(sample) * (0.5 if len(sample) >= 100 else 0.85):
        return "text"
    sentences = sum(text.count(" ") >= 5 for text in sample) > len(sample) / 2
    return "text" if sentences and distinct > min(20, len(sample) / 2) else "category"
