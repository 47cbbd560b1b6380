"""Runs pandas' parser over the text, a chunk at a time."""

import io
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Array
from engine.errors import MAX_COLUMNS, MAX_ROWS, Problem, check_limit
from engine.jobs import Job
from engine.reading.cells import Gaps, to_number
from engine.reading.layout import Layout, Record
from engine.words import plain_number

# Cells in a chunk: pandas holds the interpreter while it makes a chunk's strings.
CHUNK_CELLS = 2**19
CHUNK_ROWS = 2**16
_PADDED = re.compile(r"0\d")


@dataclass(frozen=True)
class Plan:
    """Columns that a sample shows to need no look at their text. All others are read as text."""

    numeric: frozenset[int] = frozenset()  # plain numbers, which pandas converts much faster
    distinct: frozenset[int] = frozenset()  # text that seldom repeats
    decimal: str = "."


@dataclass(frozen=True)
class TextPiece:
    codes: Array
    texts: Array


Piece = TextPiece | Array


def plan_from(sample: list[Record], width: int, gaps: Gaps, decimal: str) -> Plan:
    numeric, distinct = set(), set()
    for column in range(width):
        cells = [row.cells[column] for row in sample if column < len(row.cells)]
        texts = {cell for cell in set(cells) if cell not in gaps}
        values = [to_number(text, decimal) for text in texts]
        if texts and all(value == value for value in values):
            # Few values may be labels, and then "1.0" and "01" have to stay as typed.
            many = 4 * len(texts) > len(cells) and not any(map(_PADDED.match, texts))
            if many or texts == set(map(plain_number, values)):
                numeric.add(column)
        elif len(texts) > 0.95 * len(cells) and not any(value == value for value in values):
            distinct.add(column)
    return Plan(frozenset(numeric), frozenset(distinct), decimal)


def parse(
    text: io.TextIOWrapper, size: int, layout: Layout, plan: Plan, gaps: Gaps, job: Job
) -> list[list[Piece]]:
    """Each column's pieces. Columns past the layout's width catch the cells of overlong rows."""
    width = layout.width + 1
    while True:
        try:
            return _parse_at_width(text, size, layout, plan, gaps, width, job)
        except pd.errors.EmptyDataError:
            return []
        except pd.errors.ParserError as error:
            if wider := re.search(r"Expected \d+ fields in line \d+, saw (\d+)", str(error)):
                check_limit(int(wider[1]), MAX_COLUMNS, "columns")
                width = max(int(wider[1]) + 1, 2 * width - layout.width)
            elif quote := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                line = int(quote[1]) + layout.skip + 1
                raise Problem(f"A quotation mark near line {line:,} is never closed.") from None
            else:
                raise Problem(f"It is not a table ({str(error).strip()}).") from error


def _parse_at_width(
    text: io.TextIOWrapper, size: int, layout: Layout, plan: Plan, gaps: Gaps, width: int, job: Job
) -> list[list[Piece]]:
    text.seek(0)
    for _ in range(layout.skip):
        text.readline()
    types: Any = {column: object for column in range(width) if column not in plan.numeric}
    markers: Any = {column: ["", *gaps.markers] for column in plan.numeric}
    stream: Any = text
    chunks = pd.read_csv(
        stream,
        sep={" ": r"\s+", "": "\x1f"}.get(layout.separator, layout.separator),
        header=None,
        names=range(width),
        index_col=False,
        dtype=types,
        decimal=plan.decimal,
        quotechar=layout.quote,
        comment=layout.comment,
        escapechar="\\" if layout.comment else None,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=markers,
        low_memory=False,
        chunksize=int(np.clip(CHUNK_CELLS // width, 2048, CHUNK_ROWS)),
        engine="c",
    )
    pieces: list[list[Piece]] = [[] for _ in range(width)]
    rows = 0
    for chunk in chunks:
        rows += len(chunk)
        check_limit(rows, MAX_ROWS, "rows")
        for column, (_, values) in enumerate(chunk.items()):
            job.check()
            pieces[column].append(_piece(values, column in plan.distinct))
        job.report(stream.buffer.tell() / size)
    return pieces if rows else []


def _piece(values: "pd.Series[Any]", distinct: bool) -> Piece:
    if values.dtype.kind in "if":
        numbers = values.to_numpy()
        small = (
            numbers.dtype.kind == "i" and len(numbers) and 0 <= numbers.min() <= numbers.max() < 256
        )
        return numbers.astype(np.uint8) if small else numbers
    if distinct:
        return TextPiece(
            np.arange(len(values), dtype=np.int32), values.to_numpy(object, na_value="")
        )
    codes, uniques = pd.factorize(values.to_numpy())
    texts = [str(unique) for unique in uniques.tolist()]
    if (codes < 0).any():
        codes = np.where(codes < 0, len(texts), codes.astype(np.int32))
        texts.append("")
    return TextPiece(codes.astype(np.int32), np.array(texts, object))
