"""Where the table is in the text: its separator, its header, and the lines above it."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from engine.errors import Problem
from engine.reading.cells import Gaps, is_date, is_number
from engine.table import ReadOptions
from engine.words import fold, words_of

# In order of preference, where two fit equally well.
SEPARATORS = ("\t", ";", "|", ",", " ")
# Enough columns to judge a row by.
JUDGED = 64
_UNIT = re.compile(
    r"[(\[].*[)\]]|[kcmµμnd]?(m|g|l|s|Pa|Hz|W|V|A|J|N|mol)[²³23]?(/\w+[²³]?)?|[%$€£°-].?"
    r"|years?|yrs?|days?|hours?|h|min|sec|in|inch(es)?|ft|lbs?|mph|bpm|mmHg|ppm|USD|EUR|units?",
    re.I,
)
_looks_numeric = lru_cache(2**14)(is_number)


class Record(NamedTuple):
    start: int  # lines before it
    end: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def reach(self) -> int:
        """Cells up to the last filled one."""
        return next((i + 1 for i in reversed(range(len(self.cells))) if self.cells[i]), 0)


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str] | None
    header_line: int  # from 1, or 0
    skip: int  # lines before the first row of data
    width: int
    quote: str = '"'
    comment: str | None = None
    nominal: frozenset[int] = frozenset()  # columns that the file declares to be categories
    above: tuple[str, ...] = ()  # titles and remarks that were passed over
    unsure_of_header: int = 0  # the line that may or may not be the header


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text))


def split_lines(lines: Sequence[str], separator: str, quote: str = '"') -> list[Record]:
    """The records that hold anything."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    delimiter = separator or "\x1f"
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    records, start = [], 0
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                records.append(Record(start, reader.line_num, stripped))
            start = reader.line_num
    except csv.Error:
        pass  # An overlong cell ends the sample; the parser has no such limit.
    return records


def find_layout(lines: list[str], options: ReadOptions, expected: Sequence[str]) -> Layout:
    """`expected` are names that the header is likely to hold, as in a second file."""
    separator = options.separator
    if hint := re.match(r'"?sep=(.)"?[,;\t]*$', lines[0], re.I):
        lines = ["\n", *lines[1:]]
        separator = hint[1] if separator is None else separator
    known = {_key(name) for name in expected}
    if separator is None:
        body = [line for line in lines if not line.startswith(("#", "```"))] or lines
        present = set("".join(body))
        present |= {" "} if "\t" in present else set()
        # A mark that never occurs splits as no mark does.
        fit = cache(lambda mark: _fit(split_lines(body, mark), known))
        fits = {mark: fit(mark if mark in present else "") for mark in (*SEPARATORS, "")}
        separator = max(fits, key=lambda mark: fits[mark] - 0.01 * list(fits).index(mark))
    records = split_lines(lines, separator)
    if not records:
        raise Problem("It is empty.")
    width = _usual_width(records)
    gaps = Gaps(options.gap_markers)

    if options.header_line:
        head = next((r for r in records if r.start >= options.header_line - 1), None)
        if head is None:
            raise Problem(f"There is no header on line {options.header_line}.")
        is_header, sure = True, True
    else:
        head = _top_of_table(records, width, gaps, known)
        below = [record for record in records if record.start > head.start]
        is_header, sure = _is_header(head, below, gaps, known)
        if options.header_line == 0:
            is_header, sure = False, True
    rows = [record for record in records if record.start >= head.start + is_header]
    header = _names(head, rows, width) if is_header else None
    return Layout(
        separator=separator,
        header=header,
        header_line=head.start + 1 if is_header else 0,
        skip=head.end if is_header else head.start,
        width=max(width, len(header or ())),
        above=tuple(" ".join(r.cells).strip() for r in records if r.start < head.start),
        unsure_of_header=0 if sure else head.start + 1,
    )


def _key(name: str) -> str:
    return fold("".join(words_of(name.casefold())) or name)


def _usual_width(records: list[Record]) -> int:
    """Later rows count for more, since titles come first."""
    votes: Counter[int] = Counter()
    for position, record in enumerate(records):
        votes[len(record.cells)] += (position + 1) * (3 if len(record.cells) > 1 else 1)
    return votes.most_common(1)[0][0]


def _fit(records: list[Record], known: set[str]) -> float:
    """How much the records look like a table: rows of one width, holding whole values."""
    if not records:
        return 0.0
    width = _usual_width(records)
    named = max(sum(_key(cell) in known for cell in r.cells[:JUDGED]) for r in records[:20])
    judged = records[:: -(-len(records) // 40)]
    cells = [cell for record in judged for cell in record.cells[:JUDGED] if cell] or [""]
    numeric = sum(map(_looks_numeric, cells)) / len(cells)
    torn = sum(bool(re.search(r'[\t;|"]|,$|\d,\S', c)) and not _looks_numeric(c) for c in cells)
    # Titles and footers have a single cell under any separator.
    wide = [position for position, record in enumerate(records) if len(record.cells) > 1]
    if width == 1:
        regular = 0.7
    else:
        table = records[wide[0] : wide[-1] + 1]
        regular = sum(r.reach <= width <= len(r.cells) + (r is table[0]) for r in table) / len(
            table
        )
        regular = (0.4 + 0.6 * regular) * min(1.0, 0.55 + len(wide) / len(records) / 2)
        if wide[0] == 1 and width == 2 and len(words_of(records[0].cells[0])) <= 2:
            regular -= 0.35  # one name above values that happen to hold the separator
    return 4 * regular + numeric - 2 * torn / len(cells) + 2 * min(named, 2)


def _numeric_columns(records: list[Record], gaps: Gaps) -> list[int]:
    numbers: Counter[int] = Counter()
    for record in records[-40:]:
        for column, cell in enumerate(record.cells[:JUDGED]):
            if cell not in gaps:
                numbers[column] += 1 if _looks_numeric(cell) or is_date(cell) else -1
    return [column for column, lead in numbers.items() if lead > 0]


def _top_of_table(records: list[Record], width: int, gaps: Gaps, known: set[str]) -> Record:
    """The header, or the first row where there is none."""
    numeric = _numeric_columns(records[len(records) // 2 :], gaps)
    full = max(record.filled for record in records if record.reach <= width)
    leading: list[Record] = []
    for record in records:
        cells = record.cells
        remark = cells[0].startswith(("#", "```", "//"))
        if (remark and record.reach != width) or record.filled < min(2, full):
            continue
        values = [cells[c] for c in numeric if c < len(cells) and cells[c] not in gaps]
        numbers = sum(_looks_numeric(value) or is_date(value) for value in values)
        is_data = numbers > 0 and 2 * numbers >= len(values) and len(cells) >= width - 1
        if is_data and (leading or 2 * record.filled > full) and not cells[0].endswith(":"):
            return _best_header(leading, known) or record
        if 2 * record.filled > full or (known and record.reach >= width - 1):
            leading.append(record)
            if not numeric and (record.filled >= full - 1 or len(leading) > 1):
                break
    if not numeric and leading:
        return max(leading, key=lambda record: record.filled)
    return _best_header(leading, known) or records[0]


def _best_header(leading: list[Record], known: set[str]) -> Record | None:
    """Of the wordy rows above the data: the one with the most names, and not units."""

    def merit(record: Record) -> tuple[int, bool, int, int]:
        cells = [cell for cell in record.cells if cell]
        units = record is not leading[0] and 2 * sum(map(is_unit, cells)) >= len(cells)
        names = {cell for cell in cells if not _looks_numeric(cell) and cell not in Gaps(None)}
        return sum(_key(cell) in known for cell in cells), not units, len(names), record.start

    return max(leading, key=merit, default=None)


def _is_header(head: Record, below: list[Record], gaps: Gaps, known: set[str]) -> tuple[bool, bool]:
    """Whether the top row holds names, and whether the evidence is clear."""
    cells = head.cells[:JUDGED]
    if any(_key(cell) in known for cell in cells if cell):
        return True, True
    if not below:
        return not any(map(_looks_numeric, cells)), True
    numeric = _numeric_columns(below, gaps)
    tops = [cells[column] for column in numeric if column < len(cells)]
    numbers = [top for top in tops if _looks_numeric(top) or is_date(top)]
    words = [top for top in tops if top not in gaps and top not in numbers]
    strangers = regulars = 0
    for column, cell in enumerate(cells):
        if column not in numeric and cell not in gaps:
            values = [fold(r.cells[column]) for r in below if column < len(r.cells)]
            regulars += fold(cell) in values
            strangers += fold(cell) not in values and 2 * len(set(values)) <= len(values)
    if not tops:
        return 2 * regulars < len(cells), regulars == 0 or strangers == 0
    if len(words) > len(numbers):
        return True, True
    # Years, wavelengths and pandas' 0, 1, 2 go up in equal steps, which data seldom does.
    steps = {int(b) - int(a) for a, b in pairwise(numbers) if _whole(a, b)}
    series = (
        len(numbers) + strangers >= 3 and _whole(*numbers) and len(steps) == 1 and min(steps) > 0
    )
    if regulars == 0 and (series or len(words) == len(numbers) or (words and strangers)):
        counting = numbers[:1] == ["0"] and not all(r.cells[0] == "0" for r in below[:3])
        return bool(words or strangers or counting), False
    return False, True


def _whole(*texts: str) -> bool:
    return all(text.isascii() and text.isdigit() and len(text) < 10 for text in texts)


def _names(head: Record, rows: list[Record], width: int) -> list[str]:
    names = head.cells
    if names[0] == "#" and len(names) == width + 1:
        names = names[1:]
    elif re.match(r"#\s+\S", names[0]) and not names[0].lower().startswith("# of "):
        names = [names[0][1:].strip(), *names[1:]]
    # R's write.table leaves out the name of the row names.
    firsts = [row.cells[0] for row in rows]
    if len(names) == width - 1 and len(set(firsts)) == len(firsts):
        return ["", *names] if any(row.reach == width for row in rows) else names
    return names
