"""Column headings with the type, the role, the gaps and a small histogram."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView

from engine.arrays import Floats
from gui.theme import color
from gui.widgets.drawing import RIGHT, fill, sized, write

HISTOGRAM = 22


class Profile(NamedTuple):
    name: str
    facts: str
    role: str
    histogram: Floats
    arrow: str  # how it is sorted


class ProfileHeader(QHeaderView):
    role_clicked = Signal(int)
    name_clicked = Signal(int)

    def __init__(self, profile: Callable[[int], Profile | None]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName("Columns")
        self._profile = profile
        self._pressed = -1
        self.setSectionsClickable(True)
        self.sectionClicked.connect(self._clicked)

    def sizeHint(self) -> QSize:
        return QSize(0, 3 * self.fontMetrics().height() + HISTOGRAM + 22)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = round(event.position().y())
        super().mousePressEvent(event)

    def _clicked(self, section: int) -> None:
        line = self.fontMetrics().height()
        on_role = 2 * line + 4 <= self._pressed <= 3 * line + 12 and self._profile(section)
        (self.role_clicked if on_role else self.name_clicked).emit(section)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        line, box = self.fontMetrics().height(), QRectF(rect).adjusted(6, 4, -6, -4)
        painter.fillRect(rect, color("window"))
        painter.fillRect(QRect(rect.right(), rect.top(), 1, rect.height()), color("line"))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        top = QRectF(box.left(), box.top(), box.width(), line)
        if (profile := self._profile(section)) is None:
            write(painter, top, str(self.model().headerData(section, self.orientation())), "muted")
            return
        write(painter, top, profile.arrow, "link", RIGHT)
        write(painter, top.translated(0, line), profile.facts, "muted")
        used, role = not profile.role.startswith("ignored"), f"{profile.role} ▾"
        width = min(box.width(), self.fontMetrics().horizontalAdvance(role) + 10)
        pill = QRectF(box.left(), box.top() + 2 * line + 3, width, line + 2)
        fill(painter, pill, {"target": "accent", "feature": "tint"}.get(profile.role, "line"), 5)
        write(
            painter,
            pill.adjusted(5, 0, -3, 0),
            role,
            color("surface") if profile.role == "target" else "text" if used else "muted",
        )
        step = min(14.0, box.width() / max(1, len(profile.histogram)))
        for place, height in enumerate(profile.histogram.tolist()):
            tall = max(1.0, height * HISTOGRAM) if height else 0.0
            bar = QRectF(box.left() + place * step, box.bottom() - tall, step - 1, tall)
            painter.fillRect(bar, color("accent" if used else "muted", 0.6))
        painter.setFont(sized(self.font(), bold=True))
        write(
            painter,
            top.adjusted(0, 0, -12 * bool(profile.arrow), 0),
            profile.name,
            "text" if used else "muted",
        )
