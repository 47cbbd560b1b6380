"""How to read a file, for when a guess is wrong. The preview follows every change."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from engine.opening import Origin, preview_table
from engine.table import ReadOptions, Table
from engine.words import counted
from gui.data.table import cell_of
from gui.state.store import State
from gui.widgets.controls import Choice, Number, button, column, form, label, named, of_kind, row
from gui.widgets.sheet import Heading, Sheet

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Bar",
    " ": "Spaces",
    ":": "Colon",
    "": "None",
}
DECIMALS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "mac-roman": "Western (Mac)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "big5": "Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}


class ImportSettings(QDialog):
    def __init__(
        self, state: State, origin: Origin, apply: Callable[[Origin], object], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import settings")
        self._state, self._origin = state, origin
        self.separator = Choice(
            "Separator", lambda value: self._change(separator=value), letters=18
        )
        self.decimal = Choice("Decimal mark", lambda value: self._change(decimal=value))
        self.encoding = Choice("Encoding", lambda value: self._change(encoding=value))
        self.sheets = Choice("Sheet", lambda value: self._change(sheet=value))
        self.header = Number("Header line", lambda line: self._change(header_line=line), 0, 10_000)
        self.header.setSpecialValueText("no header")
        self.gaps = named(
            QLineEdit(), "Gap markers", "Cells that mean “missing”, with commas between"
        )
        self.gaps.textEdited.connect(
            lambda text: self._change(
                gap_markers=tuple(filter(None, map(str.strip, text.split(","))))
            )
        )
        self.preview, self.summary = Sheet("Preview"), label(wrap=True)
        self.read = button("Read the file this way", self.accept)
        self.accepted.connect(lambda: apply(self._origin))
        self.finished.connect(lambda: state.runner.cancel("preview"))
        self.finished.connect(self.deleteLater)
        fields = row(
            (
                form(
                    ("Separator", self.separator),
                    ("Decimal mark", self.decimal),
                    ("Encoding", self.encoding),
                ),
                1,
            ),
            (
                form(
                    ("Header line", self.header), ("Gap markers", self.gaps), ("Sheet", self.sheets)
                ),
                1,
            ),
            gap=20,
        )
        buttons = row((self.summary, 1), button("Cancel", self.reject), self.read)
        self.setLayout(column(fields, (self.preview, 1), buttons, margin=14, gap=10))
        of_kind(self, "page").resize(820, 500)
        self._show_options(origin.options, ())
        self._change()

    def _change(self, **changes: Any) -> None:
        self._origin = origin = replace(
            self._origin, options=replace(self._origin.options, **changes)
        )
        self._state.runner.start(
            "preview", lambda job: preview_table(origin, job), self._show_table, self._show_problem
        )

    def _show_options(self, options: ReadOptions, sheets: tuple[str, ...]) -> None:
        for choice, titles, value in (
            (self.separator, SEPARATORS, options.separator),
            (self.decimal, DECIMALS, options.decimal),
            (self.encoding, ENCODINGS, options.encoding),
        ):
            unlisted: dict[Any, str] = {} if value in titles else {value: value or "Guess"}
            choice.offer(unlisted | titles)
            choice.select(value)
        self.sheets.offer(sheets)
        self.sheets.select(options.sheet)
        self.sheets.setEnabled(len(sheets) > 1)
        self.separator.setEnabled(not sheets)
        self.encoding.setEnabled(not sheets and self._origin.pasted is None)
        self.header.select(options.header_line or 0)
        if not self.gaps.hasFocus():
            self.gaps.setText(", ".join(options.gap_markers or ()))
            self.gaps.setCursorPosition(0)

    def _show_table(self, table: Table) -> None:
        self._show_options(table.options, table.sheets)
        headings = [Heading(f"{c.name} ({c.kind})", c.kind == "number") for c in table.columns]
        self.preview.fill(
            headings, table.rows, lambda line, place: cell_of(table.columns[place], line)
        )
        of_kind(self.summary, "muted").setText(
            f"{counted(len(table.columns), 'column')}. These are the first rows."
        )
        self.read.setEnabled(True)

    def _show_problem(self, problem: str) -> None:
        self.preview.clear()
        of_kind(self.summary, "remark").setText(problem)
        self.read.setEnabled(False)
