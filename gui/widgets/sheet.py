"""A table that asks for a cell only when it is in sight, so that its length costs nothing."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from gui.theme import color
from gui.widgets.controls import tip
from gui.widgets.drawing import LEFT, RIGHT, frame, painting, pen, write
from gui.widgets.styles import Styles

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
PADDING = 6
WIDEST = 220


class Heading(NamedTuple):
    title: str
    numeric: bool = False
    teaching: str = ""
    width: int = 0  # 0 fits the contents
    least: int = 0  # the narrowest that fitting may make it


class Cell(NamedTuple):
    text: str
    ink: str = "text"
    marker: tuple[Styles, int] | None = None
    teaching: str = ""
    paint: Callable[[QPainter, QRectF], None] | None = None  # in place of the text


class Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.headings: Sequence[Heading] = ()
        self.count = 0
        self.cell: Callable[[int, int], Cell] = lambda row, column: Cell("")

    def rowCount(self, parent: Index = _TOP) -> int:
        return self.count

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.headings)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.cell(index.row(), index.column()).text
        if role == _TOOLTIP:
            cell = self.cell(index.row(), index.column())
            return tip(cell.teaching or (cell.text[:1000] if len(cell.text) > 16 else ""))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.headings):
            return None
        heading = self.headings[section]
        if role == _DISPLAY:
            return heading.title
        if role == _ALIGNMENT:
            return RIGHT if heading.numeric else LEFT
        return tip(heading.teaching or heading.title) if role == _TOOLTIP else None


def _paint_cell(painter: QPainter, box: QRectF, cell: Cell, align: Qt.AlignmentFlag) -> None:
    if cell.marker:
        styles, slot = cell.marker
        styles.paint(painter, slot, QPointF(box.left() + 4, box.center().y()), 8)
        box.adjust(14, 0, 0, 0)
    if cell.paint:
        cell.paint(painter, box)
    else:
        write(painter, box, cell.text[:200], cell.ink, align)


def _sections(header: QHeaderView, first: int, last: int) -> list[tuple[int, int, int]]:
    """The rows or columns between two pixels, each with its start and size."""
    start, end = header.logicalIndexAt(first), header.logicalIndexAt(last)
    # Qt gives −1 for a pixel past the last section.
    if start < 0:
        return []
    return [
        (section, header.sectionViewportPosition(section), header.sectionSize(section))
        for section in range(start, header.count() if end < 0 else end + 1)
    ]


class Sheet(QTableView):
    pointed = Signal(int, int)  # the cell under the mouse or the keyboard's cursor, or −1, −1
    picked = Signal(int)  # a row, by a click or by Enter
    entered_by_key = Signal(int)
    title_room = 1.0  # for headings in wider type

    def __init__(self, name: str, rows: Rows | None = None) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setMouseTracking(True)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.rows = rows or Rows()
        self.lit: int | None = None
        self.chosen: int | None = None
        self.setModel(self.rows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.horizontalHeader()
        header.setFixedHeight(self.fontMetrics().height() + 8)
        header.setHighlightSections(False)
        header.setSectionsClickable(False)
        header.setMinimumSectionSize(20)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.entered_by_key.connect(self.picked)
        self.clicked.connect(lambda index: self.picked.emit(index.row()))

    def fill(
        self, headings: Sequence[Heading], count: int, cell: Callable[[int, int], Cell]
    ) -> None:
        """Keeps the scroll position and the columns' widths while the headings stay the same."""
        rows = self.rows
        if headings != rows.headings:
            rows.beginResetModel()
            rows.headings, rows.count, rows.cell = headings, count, cell
            rows.endResetModel()
            self.fit_columns()
            return
        before = rows.count
        if count > before:
            rows.beginInsertRows(_TOP, before, count - 1)
            rows.count, rows.cell = count, cell
            rows.endInsertRows()
        elif count < before:
            rows.beginRemoveRows(_TOP, count, before - 1)
            rows.count, rows.cell = count, cell
            rows.endRemoveRows()
        rows.cell = cell
        if not before:
            self.fit_columns()
        self.viewport().update()

    def clear(self) -> None:
        self.fill((), 0, lambda row, column: Cell(""))

    def fit_columns(self) -> None:
        rows, measure = self.rows, self.fontMetrics().horizontalAdvance
        sample = {*range(min(rows.count, 8)), rows.count - 1} - {-1}
        for column, heading in enumerate(rows.headings[:60]):
            cells = () if heading.width else (rows.cell(row, column) for row in sample)
            widths = [measure(cell.text[:80]) + 14 * bool(cell.marker) for cell in cells]
            fitted = min(
                WIDEST,
                max([round(measure(heading.title) * self.title_room), *widths]) + 2 * PADDING + 4,
            )
            self.setColumnWidth(column, max(heading.width, heading.least, fitted))

    def stretch(self, column: int) -> None:
        header, mode = self.horizontalHeader(), QHeaderView.ResizeMode.Stretch
        # Setting the same mode again would cost a second repaint.
        if column < len(self.rows.headings) and header.sectionResizeMode(column) != mode:
            header.setSectionResizeMode(column, mode)

    def height_for(self, count: int) -> int:
        header = self.horizontalHeader()
        top = 0 if header.isHidden() else self.fontMetrics().height() + 8
        return top + count * self.verticalHeader().defaultSectionSize()

    def mark(self, lit: int | None, chosen: int | None = None) -> None:
        self.lit, self.chosen = lit, chosen
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """One call into Python, where Qt's own painting would make several for each cell."""
        area, rows, width = event.rect(), self.rows, self.horizontalHeader().length()
        columns = _sections(self.horizontalHeader(), area.left(), area.right())
        with painting(self.viewport()) as painter:
            for row, top, height in _sections(self.verticalHeader(), area.top(), area.bottom()):
                if row in (self.lit, self.chosen):
                    ink = color("tint" if row == self.chosen else "hover")
                    painter.fillRect(0, top, width, height, ink)
                for column, left, size in columns:
                    box = QRectF(left + PADDING, top, size - 2 * PADDING, height)
                    align = RIGHT if rows.headings[column].numeric else LEFT
                    _paint_cell(painter, box, rows.cell(row, column), align)
            if self.hasFocus() and self.currentIndex().isValid():
                box = QRectF(self.visualRect(self.currentIndex()))
                frame(painter, box.adjusted(0.5, 0.5, -0.5, -0.5), pen("accent"), 0)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        self.pointed.emit(index.row(), index.column())
        super().mouseMoveEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(-1, -1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editable = bool(self.currentIndex().flags() & Qt.ItemFlag.ItemIsEditable)
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and not editable:
            if self.currentIndex().isValid():
                self.entered_by_key.emit(self.currentIndex().row())
            return
        # Qt would search every row for a typed letter.
        if editable or not event.text().strip():
            super().keyPressEvent(event)
        self.pointed.emit(self.currentIndex().row(), self.currentIndex().column())
