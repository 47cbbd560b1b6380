"""Puts the steps of reading together, and writes the notes on what was found."""

import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from engine.arrays import Array
from engine.errors import MAX_COLUMNS, MAX_ROWS, Problem, check_limit
from engine.jobs import UNWATCHED, Job, map_blocks
from engine.reading import source
from engine.reading.arff import arff_layout, is_arff
from engine.reading.cells import Gaps, decimal_evidence
from engine.reading.columns import Draft, join_pieces, settle
from engine.reading.layout import Layout, Record, find_layout, split_lines
from engine.reading.parse import Plan, parse, plan_from
from engine.reading.tidy import rows_of_data
from engine.table import GUESS, Column, Note, ReadOptions, Table
from engine.words import counted, listed, quoted, rows_named

# Up to this size every cell is read as text, which keeps it exactly as typed.
SMALL_FILE = 2**17
LONG_COLUMN = 2**20  # bytes
SAMPLE_LINES = 600
SAMPLE_CHARACTERS = 2**16
LONGEST_LINE = 2**24


def read_file(
    path: Path,
    options: ReadOptions = GUESS,
    job: Job = UNWATCHED,
    *,
    expected: Sequence[str] = (),
    preview: bool = False,
) -> Table:
    """Reads a table, or raises a `Problem` that names the file and the cause.

    `expected` are column names to look for. A `preview` reads only the first rows.
    """
    try:
        with source.opened(path, job) as file:
            data, notes = source.unpack(file, job)
            sheets: tuple[str, ...] = ()
            if source.is_workbook(data):
                from engine.reading.workbook import sheet_text

                book = source.rewound(data).read()
                cells, sheet, sheets = sheet_text(book, options.sheet, job.part(0, 0.5))
                if len(sheets) > 1 and options.sheet is None:
                    text = f"Read the sheet {quoted(sheet)}, the fullest of {len(sheets)}."
                    notes.append(Note(text))
                options = replace(options, separator="\t", encoding="utf-8", sheet=sheet)
                data, job = io.BytesIO(cells), job.part(0.5, 1)
            table = _read(data, options, expected, preview, job, exact_points=bool(sheets))
    except source.DAMAGE as error:
        raise Problem(f"Cannot open {path.name}. The archive is damaged ({error}).") from error
    except Problem as problem:
        raise Problem(f"Cannot open {path.name or path}. {problem}") from problem
    return replace(table, name=path.name, path=path, notes=(*notes, *table.notes), sheets=sheets)


def read_pasted(text: str, options: ReadOptions = GUESS, job: Job = UNWATCHED) -> Table:
    try:
        data = io.BytesIO(text.encode(errors="replace"))
        table = _read(data, replace(options, encoding="utf-8"), (), False, job)
    except Problem as problem:
        raise Problem(f"Cannot use the pasted text. {problem}") from problem
    return replace(table, name="Pasted cells")


def _read(
    data: BinaryIO,
    options: ReadOptions,
    expected: Sequence[str],
    preview: bool,
    job: Job,
    exact_points: bool = False,
) -> Table:
    size = source.size_of(data)
    if not size:
        raise Problem("It is empty.")
    text, encoding = source.open_text(data, options.encoding)
    try:
        lines = _first_lines(text)
        layout = arff_layout(lines) if is_arff(lines) else find_layout(lines, options, expected)
        check_limit(layout.width, MAX_COLUMNS, "columns")
        sample = split_lines(lines[layout.skip :], layout.separator, layout.quote)
        if preview:
            end = layout.skip + (sample[:100][-1].end if sample else 0)
            first = io.BytesIO("".join(lines[:end]).encode())
            size, text = source.size_of(first), source.open_text(first, "utf-8")[0]
        elif size / sum(map(len, lines)) * len(lines) > MAX_ROWS / 2:
            _refuse_too_many_rows(source.rewound(data), job)
        shown_mark = "." if exact_points else _decimal_mark(sample, layout)
        decimal = options.decimal or shown_mark or ("," if layout.separator == ";" else ".")
        if not (options.decimal or shown_mark or any("," in c for r in sample for c in r.cells)):
            decimal = "."
        gaps = Gaps(options.gap_markers)
        as_text = size <= SMALL_FILE or decimal == layout.separator
        plan = Plan() if as_text else plan_from(sample, layout.width, gaps, decimal)
        pieces = parse(text, size, layout, plan, gaps, job.part(0, 0.85))
    except UnicodeError:
        raise Problem(f"Part of it is not {encoding.upper()} text, as the rest is.") from None

    def join(one: slice) -> Draft:
        # Each column lets go of its pieces, so that the table is never held twice.
        own, pieces[one.start] = pieces[one.start], []
        distinct = one.start in plan.distinct
        return join_pieces(own, gaps, decimal, bool(options.decimal), distinct, job)

    # Threads pay only where a column is long.
    threads = job.threads if size > LONG_COLUMN * len(pieces) else 1
    drafts = map_blocks(join, len(pieces), 1, replace(job, on_progress=None, threads=threads))
    columns, notes = _columns(drafts, layout, job.part(0.85, 1))
    settled = ReadOptions(
        layout.separator, decimal, encoding, layout.header_line, options.sheet, gaps.markers
    )
    unsure = [
        draft.ambiguous
        for draft in drafts
        if draft.ambiguous and (shown_mark is None or decimal not in draft.ambiguous)
        if "," in draft.ambiguous or decimal == "," or layout.separator == ";"
    ]
    notes = [*_layout_notes(layout, options), *_decimal_notes(unsure, decimal, options), *notes]
    return Table("", tuple(columns), tuple(notes), layout.header is not None, options=settled)


def _first_lines(text: io.TextIOWrapper) -> list[str]:
    lines: list[str] = []
    size = rows = 0
    while rows < 24 or (rows < SAMPLE_LINES and size < SAMPLE_CHARACTERS):
        line = text.readline(LONGEST_LINE)
        if not line or size > 2 * LONGEST_LINE:
            break
        lines.append(line)
        if line.strip() and not line.startswith(("%", "@", "#")):
            size, rows = size + len(line), rows + 1
    head = "".join(lines)[:4096]
    if sum(character < " " and character not in "\t\n\f" for character in head) > len(head) / 25:
        raise Problem("It is a binary file, not a table of text.")
    if not head.strip():
        raise Problem("It is empty.")
    start = head.lstrip().lower()
    for kind, signs in {
        "a web page or XML": ("<!doctype", "<html", "<?xml"),
        "a PDF": ("%pdf-",),
        "JSON": ('{"', '[{"', "[\n", "{\n"),
    }.items():
        if start.startswith(signs):
            raise Problem(f"It is {kind}, not a table. Save the data as CSV.")
    return lines


def _refuse_too_many_rows(data: BinaryIO, job: Job) -> None:
    """Counting line ends is far quicker than parsing, where each line is plainly one row."""
    lines = 0
    while (piece := data.read(source.PIECE)) and b'"' not in piece:
        job.check()
        ends = np.frombuffer(piece, np.uint8) == ord("\n")
        # A line of one or two bytes may be blank.
        lines += int(np.count_nonzero(ends[2:] & ~ends[1:-1] & ~ends[:-2]))
        check_limit(lines - SAMPLE_LINES, MAX_ROWS, "rows")


def _decimal_mark(sample: list[Record], layout: Layout) -> str | None:
    mark = decimal_evidence(cell for record in sample[:100] for cell in record.cells[:64])[0]
    return "." if layout.comment else mark


def _columns(drafts: list[Draft], layout: Layout, job: Job) -> tuple[list[Column], list[Note]]:
    keep, notes = rows_of_data(drafts, layout) if drafts else (np.zeros(0, bool), [])
    if not keep.any():
        raise Problem("It has a header but no rows." if layout.header else "It has no rows.")
    header = [" ".join(name.split()) for name in layout.header or ()]
    header += [""] * (layout.width - len(header))
    columns: list[Column] = []
    taken: set[str] = set()
    for position, (given, draft) in enumerate(zip(header, drafts, strict=False)):
        job.report(position / layout.width)
        draft = draft if keep.all() else draft.take(keep)
        if not given and not draft.filled().any():
            continue
        name = wanted = given or f"column_{len(columns) + 1}"
        repeat = 1
        while name in taken:
            repeat += 1
            name = f"{wanted}_{repeat}"
        if name != wanted:
            notes.append(Note(f"Another column is named {quoted(wanted)}; this is {quoted(name)}."))
        taken.add(name)
        column, strays = settle(name, draft, position in layout.nominal)
        columns.append(column)
        notes += _cell_notes(column, draft, strays, layout)
    return columns, notes


def _cell_notes(column: Column, draft: Draft, strays: Array, layout: Layout) -> list[Note]:
    notes = []
    name = quoted(column.name)
    if len(strays):
        cells = listed((f"{quoted(draft.text(r))} in row {r + 1}" for r in strays[:5]), len(strays))
        notes.append(Note(f"{name} holds numbers, so these count as gaps: {cells}."))
    if column.kind == "category":
        for spellings in column.categories.merged[:5]:
            same = listed(map(quoted, spellings))
            notes.append(Note(f"In {name}, {same} are one label, {quoted(spellings[0])}."))
    if column.cells and len(column.cells.texts) < 2**16 and layout.width > 1:
        swallowed = [
            "\n" in text and text.count(layout.separator) >= layout.width - 1
            for text in column.cells.texts
        ]
        if any(swallowed) and column.kind != "text":
            rows = rows_named(np.flatnonzero(np.array(swallowed)[column.cells.codes]).tolist())
            notes.append(Note(f"In {rows}, {name} runs over several lines. Is a quote left open?"))
    return notes


def _layout_notes(layout: Layout, options: ReadOptions) -> list[Note]:
    notes = []
    if layout.above:
        lines = counted(len(layout.above), "line")
        notes.append(
            Note(f"Passed over {lines} above the table: {listed(map(quoted, layout.above))}.")
        )
    if line := layout.unsure_of_header:
        taken, other = ("column names", "data") if layout.header else ("data", "column names")
        changed = replace(options, header_line=0 if layout.header else line)
        notes.append(Note(f"Took line {line} to be {taken}.", f"Read it as {other}", changed))
    return notes


def _decimal_notes(unsure: list[str], decimal: str, options: ReadOptions) -> list[Note]:
    if not unsure:
        return []
    roles = ["a decimal mark", "a thousands mark"]
    taken, other = roles if decimal in unsure[0] else roles[::-1]
    sign = "comma" if "," in unsure[0] else "point"
    changed = replace(options, decimal="," if decimal == "." else ".")
    text = f"Took the {sign} in {quoted(unsure[0])} to be {taken}."
    return [Note(text, f"Read it as {other}", changed)]
