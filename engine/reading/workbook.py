"""One sheet of a workbook, as tab-separated text."""

import csv
import datetime
import io
import re
import zipfile

from python_calamine import CalamineError, CalamineWorkbook

from engine.errors import MAX_COLUMNS, Problem, check_limit, check_size
from engine.jobs import Job
from engine.words import find_name, listed, plain_number, quoted

_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]*\d*:([A-Z]+)(\d+)"')
# The reader holds a sheet's whole rectangle in memory, at this many bytes a cell.
CELL_BYTES = 32


def sheet_text(data: bytes, wanted: str | None, job: Job) -> tuple[bytes, str, tuple[str, ...]]:
    """The text of the wanted sheet, or else of the fullest; its name; all the sheets' names."""
    _check_extent(data)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = tuple(book.sheet_names)
        position = None if wanted is None else find_name(wanted, names)
        if wanted is not None and position is None:
            raise Problem(f"It has no sheet {quoted(wanted)}, only {listed(map(quoted, names))}.")
        choices = names if position is None else [names[position]]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in choices)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    except CalamineError as error:
        raise Problem(f"It is not a workbook that can be read ({error}).") from error
    if sheet is None or not sheet.height:
        raise Problem("The sheet is empty.")
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for number, row in enumerate(sheet.iter_rows()):
        if number % 256 == 0:
            job.report(min(number / sheet.height, 1.0))
        writer.writerow(map(_cell_text, row))
    return text.getvalue().encode(), sheet.name, names


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return plain_number(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def _check_extent(data: bytes) -> None:
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if "worksheets/" in name and (extent := _EXTENT.search(archive.open(name).read(4096))):
                letters = reversed(extent[1])
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(letters))
                check_limit(columns, MAX_COLUMNS, "columns")
                check_size(columns * int(extent[2]) * CELL_BYTES // 4)
