"""An answer in large type, with the reason for it alongside."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetrics, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.widgets.drawing import painting, sized, write
from gui.widgets.styles import Styles


class Verdict(QWidget):
    def __init__(self, size: float = 1.7) -> None:
        super().__init__()
        self.setAccessibleName("Prediction")
        self.answer = self.reason = ""
        self._marker: tuple[Styles, int] | None = None
        self._size = size
        self.setFixedHeight(QFontMetrics(sized(self.font(), size)).height() + 2)

    def say(self, answer: str, reason: str, marker: tuple[Styles, int] | None = None) -> None:
        self.answer, self.reason, self._marker = answer, reason, marker
        self.setAccessibleDescription(f"{answer}, {reason}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(self.rect())
        with painting(self) as painter:
            if self._marker:
                self._marker[0].paint(painter, self._marker[1], QPointF(9, box.center().y()), 14)
                box.setLeft(25)
            if self.answer:
                room = box.width() - self.fontMetrics().horizontalAdvance(self.reason) - 12
                painter.setFont(sized(self.font(), self._size, True))
                if painter.fontMetrics().horizontalAdvance(self.answer) > room:
                    painter.setFont(sized(self.font(), 1.2, True))
                width = min(
                    painter.fontMetrics().horizontalAdvance(self.answer), max(room, box.width() / 2)
                )
                write(painter, QRectF(box.left(), 0, width, box.height()), self.answer)
                box.adjust(width + 12, 4, 0, 0)
            painter.setFont(self.font())
            write(painter, box, self.reason, "muted")
