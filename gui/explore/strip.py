"""The test point's answer for every k."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QToolTip

from engine.explore.probe import Explanation
from gui.state.store import State
from gui.theme import color
from gui.widgets.controls import tip
from gui.widgets.drawing import CENTER, NO_PEN, exportable, frame, painting, pen, sized, write
from gui.widgets.panel import Panel
from gui.widgets.styles import styles_of

TITLE = "Answer for each k"


class Strip(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        exportable(self, TITLE)
        self.explained: Explanation | None = None
        self.setFixedHeight(self.fontMetrics().height() + 26)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        explanation = self.results.explanation
        self.bind(lambda: (explanation.value,), self._show)
        self.bind(self._looks, lambda *_: self.update())
        self.needs(lambda: () if explanation.problem else (explanation,))

    def _show(self, explained: Explanation | None) -> None:
        self.explained = explained if explained and len(explained.each_k) else None

    def _looks(self) -> tuple[object, ...]:
        """Most moves of the test point change none of this."""
        if (shown := self.explained) is None:
            return (None, None, None)
        return shown.model.dataset, shown.k, (shown.each_k.tolist(), shown.each_k_tied.tolist())

    def cell_box(self, k: int) -> QRectF:
        left = self.fontMetrics().horizontalAdvance(TITLE) + 24
        width = (self.width() - left - 14) / (len(self.explained.each_k) if self.explained else 1)
        return QRectF(left + (k - 1) * width, 5, width, 17)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (explained := self.explained) is None:
            return
        styles, count = styles_of(explained.model.dataset), len(explained.each_k)
        first, line = self.cell_box(1), self.fontMetrics().height()
        width = first.width()
        with painting(self) as painter:
            write(
                painter,
                QRectF(12, 5, first.left(), 17),
                TITLE,
                "link" if self.hasFocus() else "muted",
            )
            left, filled = first.left(), width - (1 if width > 5 else -0.5)
            for place, slot in enumerate(styles.slots(explained.each_k).tolist()):
                painter.fillRect(QRectF(left + place * width, 5, filled, 17), styles.colors[slot])
            painter.setPen(NO_PEN)
            painter.setBrush(color("surface"))
            for place in np.flatnonzero(explained.each_k_tied).tolist():
                radius = min(2.2, width / 2)
                painter.drawEllipse(
                    first.center() + QPointF(place * width - 0.5, 0), radius, radius
                )
            chosen = self.cell_box(explained.k)
            frame(painter, chosen.adjusted(-1, -2, 0, 2), pen("text", 2), 2)
            step = 5 if count <= 50 else 10 if count <= 100 else 50 if count <= 500 else 100
            for k in {1, *range(step, count + 1, step), explained.k}:
                middle = first.center().x() + (k - 1) * width
                if k == explained.k or abs(middle - chosen.center().x()) > 18:
                    painter.setFont(sized(self.font(), 0.85, k == explained.k))
                    ink = "text" if k == explained.k else "muted"
                    write(painter, QRectF(middle - 20, 25, 40, line), str(k), ink, CENTER)

    def _k_at(self, event: QMouseEvent) -> int | None:
        first = self.cell_box(1)
        k = int((event.position().x() - first.left()) // first.width()) + 1
        return k if self.explained and 1 <= k <= len(self.explained.each_k) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (k := self._k_at(event)) and event.buttons() & Qt.MouseButton.LeftButton:
            self.state.set_k(k)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        text = ""
        if (k := self._k_at(event)) and (explained := self.explained):
            answer = explained.model.dataset.label(explained.each_k[k - 1])
            text = f"k = {k}: {answer}" + (
                ", after a tied vote" if explained.each_k_tied[k - 1] else ""
            )
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.explained:
            self.state.set_k(self.explained.k + step)
        else:
            super().keyPressEvent(event)
