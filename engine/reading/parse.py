"""Runs pandas' parser over the text, in portions that threads share."""

import codecs
import io
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from engine.arrays import Array
from engine.errors import MAX_COLUMNS, MAX_MAGNITUDE, MAX_ROWS, Problem, check_limit
from engine.jobs import Job, map_blocks
from engine.reading.cells import Gaps, to_number
from engine.reading.layout import Layout, Record
from engine.reading.source import rewound
from engine.words import plain_number

# Characters in a portion: pandas holds the interpreter while it makes a portion's strings.
PORTION = 2**22
# Each column costs the same to set up, however few rows a portion has.
PORTION_PER_COLUMN = 2**14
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


@dataclass(frozen=True)
class _OpenQuote:
    row: int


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
        except pd.errors.ParserError as error:
            if wider := re.search(r"Expected \d+ fields in line \d+, saw (\d+)", str(error)):
                check_limit(int(wider[1]), MAX_COLUMNS, "columns")
                width = max(int(wider[1]) + 1, 2 * width - layout.width)
            else:
                raise Problem(f"It is not a table ({str(error).strip()}).") from error


def _parse_at_width(
    text: io.TextIOWrapper, size: int, layout: Layout, plan: Plan, gaps: Gaps, width: int, job: Job
) -> list[list[Piece]]:
    stream: Any = text.buffer
    text.seek(0)
    text.reconfigure(newline="")
    above = "".join(text.readline() for _ in range(layout.skip))
    if is_utf8 := text.encoding == "utf-8-sig":
        marked = rewound(stream).read(3) == codecs.BOM_UTF8
        stream.seek(3 * marked + len(above.encode()))
    portion_size = max(PORTION, PORTION_PER_COLUMN * width)
    parsed: list[list[Piece]] = []
    waiting: list[bytes] = []
    rows = 0

    def parse_portion(one: slice) -> list[Piece] | _OpenQuote | pd.errors.ParserError:
        return _parse_portion(waiting[one.start], layout, plan, gaps, width, job)

    def read_portion(length: int) -> bytes:
        """As UTF-8 with plain line ends, which most files are already."""
        portion: bytes = (
            stream.read(length) + stream.readline()
            if is_utf8
            else (text.read(length) + text.readline()).encode()
        )
        return (
            portion.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in portion else portion
        )

    while True:
        while len(waiting) < 4 * job.threads and (portion := read_portion(portion_size)):
            waiting.append(portion)
        if not waiting:
            return [list(column) for column in zip(*parsed, strict=True)] if rows else []
        for result in map_blocks(parse_portion, len(waiting), 1, replace(job, on_progress=None)):
            if isinstance(result, _OpenQuote):
                # The cut fell inside a quoted cell, so what follows it was misread too.
                rest = b"".join(waiting[1:]) + read_portion(len(waiting[0]))
                if not rest:
                    line = layout.skip + rows + result.row
                    raise Problem(f"A quotation mark near line {line:,} is never closed.")
                waiting[:] = [waiting[0] + rest]
                break
            if isinstance(result, pd.errors.ParserError):
                raise result
            waiting.pop(0)
            parsed.append(result)
            rows += len(result[0].codes if isinstance(result[0], TextPiece) else result[0])
            check_limit(rows, MAX_ROWS, "rows")
        job.report(stream.tell() / size)


def _parse_portion(
    portion: bytes, layout: Layout, plan: Plan, gaps: Gaps, width: int, job: Job
) -> list[Piece] | _OpenQuote | pd.errors.ParserError:
    """An error is returned, since it means nothing if an earlier portion ended in a quote."""
    separator = layout.separator or "\x1f"
    # pandas would cut an overlong first row short, so a row of the full width goes first.
    lead = separator.join("0" if at in plan.numeric else layout.quote * 2 for at in range(width))
    texts = (column for column in range(width) if column not in plan.numeric)
    types: Any = {column: object if column in plan.distinct else "category" for column in texts}
    markers: Any = {column: ["", *gaps.markers] for column in plan.numeric}
    try:
        frame = pd.read_csv(
            io.BytesIO(f"{lead}\n".encode() + portion),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            names=range(width),
            index_col=False,
            dtype=types,
            decimal=plan.decimal,
            quotechar=layout.quote,
            comment=layout.comment,
            escapechar="\\" if layout.comment else None,
            skipinitialspace=_has_padding(portion, separator),
            keep_default_na=False,
            na_values=markers,
            low_memory=False,
            engine="c",
        )
    except pd.errors.ParserError as error:
        quote = re.search(r"EOF inside string starting at row (\d+)", str(error))
        return _OpenQuote(int(quote[1])) if quote else error
    job.check()
    return [_piece(values, at in plan.distinct) for at, (_, values) in enumerate(frame.items())]


def _has_padding(portion: bytes, separator: str) -> bool:
    """Whether a cell starts with a space. Skipping those keeps pandas off its quickest path."""
    starts = (f"{separator} ".encode(), b"\n ")
    return b" " in portion and (portion.startswith(b" ") or any(s in portion for s in starts))


def _piece(values: "pd.Series[Any]", distinct: bool) -> Piece:
    """Less the leading row."""
    if isinstance(values.array, pd.Categorical):
        codes, uniques = values.array.codes[1:], values.array.categories.to_numpy()
    elif distinct:
        texts = values.to_numpy(object, na_value="")[1:]
        return TextPiece(np.arange(len(texts), dtype=np.int32), texts)
    else:
        numbers = values.to_numpy()[1:]
        if numbers.dtype.kind == "i":
            small = 0 <= numbers.min(initial=0) <= numbers.max(initial=0) < 256
            return numbers.astype(np.uint8) if small else numbers
        if numbers.dtype.kind == "f" and not (np.abs(numbers) > MAX_MAGNITUDE).any():
            return numbers
        codes, uniques = pd.factorize(numbers)
    names = [str(unique) for unique in uniques.tolist()]
    if (codes < 0).any():
        codes = np.where(codes < 0, len(names), codes.astype(np.int32))
        names.append("")
    return TextPiece(codes.astype(np.int32), np.array(names, object))
