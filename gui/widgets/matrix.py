"""A confusion matrix: predictions in rows, truth in columns, and both axes named."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from engine.scores import Matrix, Working
from engine.words import counted, percent, quoted
from gui.theme import color
from gui.widgets.controls import tip
from gui.widgets.drawing import (
    CENTER,
    RIGHT,
    exportable,
    frame,
    image_of,
    packed,
    painting,
    pen,
    rgb_of,
    sized,
    write,
    write_turned,
)
from gui.widgets.styles import class_styles

ARROWS = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


@dataclass(frozen=True)
class _Layout:
    cells: QRectF  # the part of the widget that shows cells
    width: float  # of one cell
    height: float
    names: float  # room for the names at the left
    tops: float  # and at the top
    turned: bool  # whether the names at the top stand upright


class MatrixView(QAbstractScrollArea):
    """A `detailed` one has totals, and scrolls rather than shrink its cells past reading."""

    picked = Signal(object)  # (predicted, truth), or None to unmark

    def __init__(self, name: str, detailed: bool = False) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setMouseTracking(True)
        exportable(self, name)
        self.detailed = detailed
        self.matrix: Matrix | None = None
        self.as_shares = False
        self.chosen: tuple[int, int] | None = None
        self._working: Working | None = None
        self._cursor = 0, 0
        self._shades = QImage()
        self._layout = _Layout(QRectF(), 1, 1, 0, 0, False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 90)

    def show_matrix(
        self, matrix: Matrix | None, chosen: tuple[int, int] | None = None, as_shares: bool = False
    ) -> None:
        self.matrix, self.chosen, self.as_shares, self._working = matrix, chosen, as_shares, None
        if matrix is not None:
            self._cursor = self._cursor if max(self._cursor) < len(matrix.classes) else (0, 0)
            self._shade(matrix)
            self._lay_out(matrix)
            self.setAccessibleDescription(f"{matrix.right:,} of {matrix.total:,} right")
        self.viewport().update()

    def light(self, working: Working | None) -> None:
        """Shows the cells that a score comes from."""
        self._working = working
        if self.matrix is not None:
            self._shade(self.matrix)
        self.viewport().update()

    def cell_box(self, predicted: int, truth: int) -> QRectF:
        at = self._layout
        x = at.cells.left() + truth * at.width - self.horizontalScrollBar().value()
        y = at.cells.top() + predicted * at.height - self.verticalScrollBar().value()
        return QRectF(x, y, at.width, at.height)

    def _shade(self, matrix: Matrix) -> None:
        # The root keeps a few errors visible beside many right answers.
        strength = np.sqrt(np.nan_to_num(matrix.shares, nan=0.0), dtype=np.float32)
        levels = np.where(matrix.counts > 0, 4 + 28 * strength, 0).astype(np.intp)
        inks = np.array([rgb_of("wrong"), rgb_of("right"), rgb_of("accent")])
        kinds = np.eye(len(levels), dtype=np.intp)
        if (working := self._working) is not None:
            kinds, levels = kinds * 0 + 2, np.where(working.above, 32, working.below * 11)
        paper = rgb_of("window")
        table = packed(paper + (inks[:, None] - paper) * np.linspace(0, 0.55, 33)[:, None])
        self._shades = image_of(table[kinds, levels])

    def _lay_out(self, matrix: Matrix) -> None:
        metrics, count = self.fontMetrics(), max(1, len(matrix.classes))
        line, size = metrics.height(), self.viewport().size()
        longest = max(
            (metrics.horizontalAdvance(name[:30]) for name in matrix.classes[:100]), default=0
        )
        digits = metrics.horizontalAdvance(
            "100%" if self.as_shares else f"{matrix.counts.max(initial=0):,}"
        )
        totals = (max(metrics.horizontalAdvance(f"{matrix.total:,}"), 2.2 * line) + 10, line + 4)
        right, bottom = totals if self.detailed else (0, 0)
        names = min(longest + 24, size.width() * 0.36)
        least = (digits + 8, line + 4) if self.detailed else (0.0, 0.0)
        room = size.width() - line - 4 - names - right
        width = float(np.clip(room / count, least[0], 8 * line))
        turned = width < min(longest, 4 * line) + 2
        tops = min(longest + 8, size.height() * 0.22) if turned else line + 4
        height = float(
            np.clip((size.height() - line - tops - bottom - 1) / count, least[1], 4.5 * line)
        )
        if height < line - 3:
            names, tops = 0, 0
            width, height = (size.width() - line - 4) / count, (size.height() - line - 4) / count
        across = min(width * count, size.width() - line - 4 - names - right)
        down = min(height * count, size.height() - line - tops - bottom)
        spare = (size.width() - line - 4 - names - across - right) / 2
        cells = QRectF(line + 4 + names + spare * self.detailed, line + tops, across, down)
        self._layout = _Layout(cells, width, height, names, tops, turned)
        for bar, hidden, step in (
            (self.horizontalScrollBar(), width * count - across, width),
            (self.verticalScrollBar(), height * count - down, height),
        ):
            bar.setRange(0, round(hidden) if self.detailed else 0)
            bar.setSingleStep(round(step))
            bar.setPageStep(round(across))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self.viewport().update()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.matrix is not None:
            self._lay_out(self.matrix)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (matrix := self.matrix) is None or not matrix.classes:
            return
        at, line, last = self._layout, self.fontMetrics().height(), len(matrix.classes) - 1
        cells = at.cells
        first, end = (
            self._nearest_cell(corner) for corner in (cells.topLeft(), cells.bottomRight())
        )
        rows, columns = range(first[0], end[0] + 1), range(first[1], end[1] + 1)
        with painting(self.viewport()) as painter:
            above = QRectF(cells.left(), 0, cells.width(), line)
            write(painter, above, "Truth", "muted", CENTER)
            origin = QPointF(cells.left() - at.names - line - 4, cells.center().y())
            write_turned(
                painter, origin, -90, QRectF(-60, 0, 120, line), "Predicted", "muted", CENTER
            )
            if at.names:
                self._paint_margins(painter, matrix, rows, columns)
            painter.setClipRect(cells)
            painter.drawImage(self.cell_box(0, 0).united(self.cell_box(last, last)), self._shades)
            if min(at.width, at.height) >= line - 3:
                for predicted in rows:
                    for truth in columns:
                        self._paint_cell(painter, matrix, predicted, truth)
            marks = (
                (self.chosen, False),
                (self._cursor if self.hasFocus() and self._cursor != self.chosen else None, True),
            )
            for cell, dashed in marks:
                if cell and max(cell) <= last:
                    box = self.cell_box(*cell).adjusted(1.5, 1.5, -1.5, -1.5)
                    frame(painter, box, pen("accent" if dashed else "text", 2, dashed))

    def _paint_margins(
        self, painter: QPainter, matrix: Matrix, rows: range, columns: range
    ) -> None:
        at, styles, line = self._layout, class_styles(matrix.classes), self.fontMetrics().height()
        cells, (_, said, actual) = at.cells, matrix.margins
        side = self.viewport().width() - cells.right() - 6
        if self.detailed:
            write(
                painter,
                QRectF(cells.right() + 6, cells.top() - line - 2, side, line),
                "Total",
                "muted",
            )
            write(
                painter,
                QRectF(0, cells.bottom() + 2, cells.left() - 8, line),
                "Total",
                "muted",
                RIGHT,
            )
            write(
                painter,
                QRectF(cells.right() + 6, cells.bottom() + 2, side, line),
                f"{matrix.total:,}",
                "muted",
            )
        painter.setClipRect(QRectF(0, cells.top(), self.width(), cells.height()))
        for code in rows:
            box = self.cell_box(code, 0)
            name = QRectF(cells.left() - at.names, box.top(), at.names - 20, at.height)
            write(painter, name, matrix.classes[code], "text", RIGHT)
            styles.paint(painter, code, QPointF(cells.left() - 10, box.center().y()), 8)
            if self.detailed:
                write(
                    painter,
                    QRectF(cells.right() + 6, box.top(), side, at.height),
                    f"{said[code]:,}",
                    "muted",
                )
        painter.setClipRect(QRectF(cells.left(), 0, cells.width(), self.height()))
        for code in columns:
            box, text = self.cell_box(0, code), matrix.classes[code]
            if at.turned:
                origin = QPointF(box.left(), cells.top() - 4)
                write_turned(painter, origin, -90, QRectF(0, 0, at.tops - 4, at.width), text)
            else:
                write(
                    painter,
                    QRectF(box.left() + 1, line, at.width - 2, at.tops),
                    text,
                    "text",
                    CENTER,
                )
            if self.detailed:
                below = QRectF(box.left() - 3, cells.bottom() + 2, at.width + 6, line)
                write(painter, below, f"{actual[code]:,}", "muted", CENTER)

    def _paint_cell(self, painter: QPainter, matrix: Matrix, predicted: int, truth: int) -> None:
        box, count = self.cell_box(predicted, truth), int(matrix.counts[predicted, truth])
        frame(painter, box, pen("surface", 2), 0)
        if not count and len(matrix.classes) > 5:
            return
        text = percent(matrix.shares[predicted, truth]) if self.as_shares else f"{count:,}"
        if self.as_shares and box.width() < 3.5 * self.fontMetrics().height():
            text = f"{matrix.shares[predicted, truth]:.0%}" if count else ""
        roomy = box.height() > 2.2 * self.fontMetrics().height() and box.width() > 70
        wide = self.fontMetrics().horizontalAdvance(text)
        painter.setFont(
            sized(self.font(), 1.3 if roomy else min(1, (box.width() - 3) / max(1, wide)))
        )
        write(painter, box, text, "text" if count else "muted", CENTER)
        if len(matrix.classes) == 2 and matrix.positive is not None and box.width() > wide + 44:
            painter.setFont(sized(self.font(), 0.8))
            kind = matrix.cell_kind(predicted, truth, matrix.positive)
            write(painter, QRectF(box.left() + 5, box.top() + 2, 24, 14), kind, color("text", 0.7))

    def _nearest_cell(self, at: QPointF) -> tuple[int, int]:
        origin, last = self.cell_box(0, 0), len(self.matrix.classes) - 1 if self.matrix else 0
        steps = (at.y() - origin.top()) / origin.height(), (at.x() - origin.left()) / origin.width()
        predicted, truth = (int(np.clip(step, 0, last)) for step in steps)
        return predicted, truth

    def _pick(self, cell: tuple[int, int]) -> None:
        self._cursor = cell
        self.picked.emit(None if cell == self.chosen else cell)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        inside = self.matrix and self._layout.cells.contains(event.position())
        if inside and event.button() == Qt.MouseButton.LeftButton:
            self._pick(self._nearest_cell(event.position()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = ""
        if (
            (matrix := self.matrix)
            and matrix.classes
            and self._layout.cells.contains(event.position())
        ):
            cell = self._nearest_cell(event.position())
            said, true = (quoted(matrix.classes[code]) for code in cell)
            text = f"{counted(int(matrix.counts[cell]), 'row')} predicted {said}, truly {true}"
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.matrix and self.matrix.classes and event.key() in ARROWS:
            moved = np.add(self._cursor, ARROWS[Qt.Key(event.key())]).clip(
                0, len(self.matrix.classes) - 1
            )
            self._cursor = int(moved[0]), int(moved[1])
            box, cells = self.cell_box(*self._cursor), self._layout.cells
            if not cells.adjusted(-1, -1, 1, 1).contains(box):
                shift = box.center() - cells.center()
                for bar, step in (
                    (self.horizontalScrollBar(), shift.x()),
                    (self.verticalScrollBar(), shift.y()),
                ):
                    bar.setValue(bar.value() + round(step))
            self.viewport().update()
        elif self.matrix and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._pick(self._cursor)
        else:
            super().keyPressEvent(event)
