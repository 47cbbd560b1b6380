"""A bar for each class, as long as its share of the vote."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from gui.widgets.drawing import RIGHT, fill, painting, write
from gui.widgets.styles import Styles


class Bar(NamedTuple):
    code: int
    share: float
    figure: str


class VoteBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Votes")
        self.bars: Sequence[Bar] = ()
        self._styles: Styles | None = None
        self.setFixedHeight(0)

    def show_bars(self, styles: Styles, bars: Sequence[Bar], lines: int) -> None:
        self._styles, self.bars = styles, bars
        self.setFixedHeight(lines * self._line)
        self.setAccessibleDescription(
            ", ".join(f"{styles.classes[b.code]} {b.figure}" for b in bars)
        )
        self.update()

    @property
    def _line(self) -> int:
        return self.fontMetrics().height() + 3

    def paintEvent(self, event: QPaintEvent) -> None:
        if (styles := self._styles) is None or not self.bars:
            return
        measure, line = self.fontMetrics().horizontalAdvance, self._line
        names = min(
            self.width() * 0.35, max(measure(name[:30]) for name in styles.classes[:50]) + 26
        )
        figures = max(measure("100%"), *(measure(bar.figure) for bar in self.bars)) + 10
        with painting(self) as painter:
            for place, bar in enumerate(self.bars):
                top = place * line
                styles.paint(painter, bar.code, QPointF(5, top + line / 2), 8)
                write(painter, QRectF(16, top, names - 22, line), styles.classes[bar.code])
                track = QRectF(names, top + line / 2 - 4, self.width() - names - figures, 8)
                fill(painter, track, "line", 4)
                track.setWidth(track.width() * bar.share)
                fill(painter, track, styles.colors[bar.code], 4)
                ink = "text" if bar.share else "muted"
                write(
                    painter,
                    QRectF(self.width() - figures, top, figures, line),
                    bar.figure,
                    ink,
                    RIGHT,
                )
