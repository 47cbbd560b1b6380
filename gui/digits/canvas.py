"""Where the user draws. Strokes stay vectors; the cells only show them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent

from engine.arrays import Floats
from engine.digits.strokes import ink
from engine.digits.taught import Taught
from engine.digits.values import DIGITS, SIDE, LabeledImages, Picture
from gui.digits.examples import ExamplesWindow
from gui.digits.images import CellView
from gui.state.digits import Digits, Ink
from gui.state.session import Notice
from gui.state.store import State
from gui.theme import color
from gui.widgets.controls import STRETCH, Choice, Line, button, column, holder, label, row
from gui.widgets.drawing import CENTER, exportable, pen, sized, write
from gui.widgets.panel import Panel


class Canvas(CellView):
    def __init__(self, digits: Digits) -> None:
        super().__init__("Canvas")
        exportable(self, "Canvas")
        self._digits = digits
        self._earlier: tuple[Floats, ...] = ()
        self._stroke: list[tuple[float, float]] = []
        self.setMinimumSize(7 * SIDE + 1, 7 * SIDE + 1)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def paint_cells(self, painter: QPainter) -> None:
        super().paint_cells(painter)
        box = self.box()
        painter.setPen(pen(color("muted", 0.16)))
        for step in np.arange(1, SIDE) * box.width() / SIDE:
            painter.drawLine(QLineF(box.left() + step, box.top(), box.left() + step, box.bottom()))
            painter.drawLine(QLineF(box.left(), box.top() + step, box.right(), box.top() + step))
        if not self.image.any():
            painter.setFont(sized(self.font(), 1.3))
            write(painter, box, "Draw a digit here", "muted", CENTER)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.box().contains(event.position()):
            drawing, shown = self._digits.desk.ink.drawing, self._digits.desk.test_image
            self._earlier = (
                () if isinstance(drawing, Picture) or shown is not None else tuple(drawing)
            )
            self._extend(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._stroke:
            self._extend(event)
        super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._stroke = []

    def _extend(self, event: QMouseEvent) -> None:
        box = self.box()
        place = (event.position() - box.topLeft()) * (SIDE / box.width())
        self._stroke.append((min(max(place.x(), 0), SIDE), min(max(place.y(), 0), SIDE)))
        self._digits.draw((*self._earlier, np.array(self._stroke)), same_step=len(self._stroke) > 1)


class DrawingPanel(Panel):
    def __init__(self, state: State, choose_picture: Callable[[], None]) -> None:
        super().__init__(state)
        self._digits = digits = state.digits
        self.canvas, self.cell = Canvas(digits), Line(kind="muted")
        self.canvas.pointed.connect(self.cell.setText)
        self.undo, self.clear = (
            button("Undo", digits.undo),
            button("Clear", digits.clear, "Or press Delete"),
        )
        picture = button(
            "Open a picture…",
            choose_picture,
            "A photo or scan of one digit. You can also paste or drop one.",
        )
        self.keys = {
            digit: button(
                digit,
                partial(self._teach, digit),
                f"Keep this drawing as an example of a {digit}",
                "key",
            )
            for digit in DIGITS
        }
        self.other = Choice("That was", self._teach)
        self._keys = holder(row(*self.keys.values(), gap=3))
        self.examples = button("Your examples", self._review, kind="link")
        teach = column(
            row(label("That was a…", "heading"), STRETCH, self.examples),
            self._keys,
            self.other,
            gap=4,
        )
        self._teaching = holder(teach)
        self.setLayout(
            column(
                row(self.clear, self.undo, STRETCH, picture),
                self.canvas,
                self.cell,
                self._teaching,
                STRETCH,
            )
        )
        self.bind(lambda: (digits.desk.ink, digits.desk.test_image), self._show_ink)
        self.bind(lambda: (digits.taught.value,), self._show_taught)
        self.bind(lambda: (digits.desk.own,), self._show_labels)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        side = min(self.width(), self.height() - 130)
        self.canvas.setFixedHeight(max(7, (side - 1) // SIDE) * SIDE + 1)

    def _teach(self, name: str) -> None:
        self._digits.teach(name)
        self.other.select(None)

    def _review(self) -> None:
        ExamplesWindow(self.state, self).show()

    def _show_ink(self, drawn: Ink, test_image: int | None) -> None:
        scores, drawing = self._digits.scores.value, drawn.drawing
        if test_image is not None and scores and test_image < len(scores):
            self.canvas.show_image(scores.images[test_image])
        else:
            self.canvas.show_image(drawing.whole if isinstance(drawing, Picture) else ink(drawing))
        self.undo.setEnabled(bool(self._digits.past))
        for control in (self._keys, self.other):
            control.setEnabled(bool(drawing) and test_image is None)

    def _show_taught(self, taught: Taught | None) -> None:
        self.examples.setText(f"Your examples ({len(taught.examples) if taught else 0})")
        if taught and taught.problems:
            self.state.notify(Notice(" ".join(taught.problems[:3]), "warning"))

    def _show_labels(self, own: LabeledImages | None) -> None:
        lettered = own is not None and own.names != DIGITS
        self._keys.setVisible(not lettered)
        self.other.setVisible(lettered)
        self.other.offer(own.names if own else ())
        self.other.select(None)
