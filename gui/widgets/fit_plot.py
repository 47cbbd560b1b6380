"""Predicted against actual values, which stands in for the matrix in regression."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal
from PySide6.QtGui import QBrush, QMouseEvent, QPainter

from engine.arrays import spread_sample
from engine.evaluation import Evaluation
from engine.words import short_number
from gui.theme import color
from gui.widgets.drawing import pen
from gui.widgets.plot import Frame, Plot

MOST_POINTS = 2000


class FitPlot(Plot):
    picked = Signal(int)  # a position among the scored rows

    def __init__(self) -> None:
        super().__init__("Predicted against actual")
        self.name_axes("Actual", "Predicted")
        self._rows, self._places = np.empty(0, np.intp), np.empty((0, 2))
        self._points = pg.ScatterPlotItem()
        self.view.addItem(self._points, ignoreBounds=True)

    def show_fit(self, scored: Evaluation) -> None:
        self._rows = spread_sample(len(scored.truth), MOST_POINTS).astype(np.intp)
        self._places = np.column_stack([scored.truth[self._rows], scored.predicted[self._rows]])
        self._points.setData(
            pos=self._places, size=5, pen=None, brush=QBrush(color("accent", 0.55))
        )
        low, high = self._places.min(), self._places.max()
        self.fit_left_axis([short_number(low), short_number(high)])
        self.show_range((low, low), (high, high))

    def paint_under(self, painter: QPainter, at: Frame) -> None:
        painter.setPen(pen("muted", dashed=True))
        at.line(painter, *[(at.low[0], at.high[0])] * 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.frame()
        gaps = np.hypot(*((self._places - at.place(event.position())) / at.pixel).T)
        if len(gaps) and gaps.min() < 8:
            self.picked.emit(int(self._rows[gaps.argmin()]))
