"""Two axes around a view, with hooks for painting under and over it in pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QToolTip

from engine.arrays import Floats
from engine.explore.decision_map import Grid
from gui.theme import LOOK, color
from gui.widgets.controls import tip
from gui.widgets.drawing import CENTER, exportable, frame, pen, polygon, write, write_turned

MOST_LEVEL_TICKS = 30
# Qt cannot paint far beyond this many pixels.
FARTHEST = 1e6


@dataclass(frozen=True, eq=False)
class Frame:
    """Converts between places on the axes and pixels."""

    box: QRectF
    low: Floats  # [2]
    high: Floats

    @property
    def pixel(self) -> Floats:
        """The size of one pixel along each axis."""
        return (self.high - self.low) / (max(1, self.box.width()), max(1, self.box.height()))

    def pixels(self, places: Floats) -> Floats:
        with np.errstate(over="ignore"):
            steps = (places - self.low) / self.pixel * (1, -1)
        pixels: Floats = steps.clip(-FARTHEST, FARTHEST) + np.array(
            [self.box.left(), self.box.bottom()]
        )
        return pixels

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(*self.pixels(np.array([x, y])))

    def place(self, at: QPointF) -> Floats:
        steps = np.array([at.x() - self.box.left(), self.box.bottom() - at.y()])
        place: Floats = self.low + steps * self.pixel
        return place

    def covered_by(self, grid: Grid) -> QRectF:
        return QRectF(self.point(grid.left, grid.top), self.point(grid.right, grid.bottom))

    def line(self, painter: QPainter, x: Any, y: Any) -> None:
        painter.drawPolyline(polygon(self.pixels(np.column_stack([x, y]))))


class _Axis(pg.AxisItem):
    percent = whole = False

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.whole:
            return [f"{value:.0f}" if value % 1 == 0 else "" for value in values]
        if self.percent:
            values, spacing = [100 * value for value in values], 100 * spacing
        places = max(0, int(np.ceil(-np.log10(spacing) - 1e-9)))
        places += abs(round(spacing, places) - spacing) > spacing / 100
        largest = max(map(abs, values), default=0)
        form = ".6g" if places > 7 or largest >= 1e9 else f"{',' * bool(largest >= 1e4)}.{places}f"
        texts = (format(round(value, places) + 0.0, form) for value in values)
        return [text.replace("-", "−") + "%" * self.percent for text in texts]


class Plot(pg.GraphicsView):
    """Titles are painted here, since pyqtgraph would take them for HTML."""

    def __init__(self, name: str, top: int = 8) -> None:
        super().__init__(background=None)
        exportable(self, name)
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setMinimumSize(160, 120)
        self.titles = "", ""
        self._tabbed_to = False
        self.view = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.view.disableAutoRange()
        self.axes = _Axis("bottom", maxTickLength=4), _Axis("left", maxTickLength=4)
        self._text_height = height = self.fontMetrics().height()
        self._grid = pg.GraphicsLayout()
        self._grid.setContentsMargins(height + 8, top, 14, height + 6)
        self._grid.setSpacing(0)
        self._grid.addItem(self.axes[1], 0, 0)
        self._grid.addItem(self.view, 0, 1)
        self._grid.addItem(self.axes[0], 1, 1)
        self.axes[0].setHeight(height + 8)
        self.axes[1].setWidth(3 * height)
        for axis in self.axes:
            axis.linkToView(self.view)
            axis.setStyle(maxTickLevel=0, tickTextOffset=3, hideOverlappingLabels=12)
            axis.setTickDensity(1.5)
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setCentralItem(self._grid)
        LOOK.changed.connect(self._take_theme)
        self._take_theme()

    def frame(self) -> Frame:
        low, high = np.array(self.view.viewRange()).T
        return Frame(self.view.mapRectToScene(self.view.rect()), low, high)

    def show_range(self, low: Any, high: Any, margin: Any = 0.04) -> None:
        low, high = np.array(low, float), np.array(high, float)
        flat = high - low <= np.abs(high) * 1e-12
        pad = np.where(flat, np.where(high == 0, 1, np.abs(high) / 10), (high - low) * margin)
        x, y = np.array([low - pad, high + pad]).T
        self.view.setRange(xRange=x, yRange=y, padding=0)

    def name_axes(
        self, x: str, y: str, levels: Sequence[Sequence[str] | None] = (None, None)
    ) -> None:
        self.titles, metrics = (x, y), self.fontMetrics()
        for axis, names in zip(self.axes, levels, strict=True):
            step = 1 + len(names or ()) // MOST_LEVEL_TICKS
            short = (
                metrics.elidedText(n, Qt.TextElideMode.ElideRight, 90)
                for n in (names or ())[::step]
            )
            axis.setTicks([[(at * step, name) for at, name in enumerate(short)]] if names else None)
        self.viewport().update()

    def fit_left_axis(self, texts: Sequence[str]) -> None:
        widest = max((self.fontMetrics().horizontalAdvance(text) for text in texts), default=0)
        self.axes[1].setWidth(min(90, max(widest, 2 * self._text_height)) + 12)

    def tell(self, event: QMouseEvent, text: str) -> None:
        QToolTip.showText(event.globalPosition().toPoint(), tip(text), self, QRect())

    def focusInEvent(self, event: QFocusEvent) -> None:
        reasons = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
        self._tabbed_to = event.reason() in reasons
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._tabbed_to = False
        self.viewport().update()

    def paint_under(self, painter: QPainter, at: Frame) -> None:
        """Clipped to the view."""

    def paint_over(self, painter: QPainter, at: Frame) -> None:
        """Clipped to the view."""

    def paint_caption(self, painter: QPainter, box: QRectF) -> None:
        """In the margin above the view."""

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        painter.fillRect(exposed, color("surface"))
        self._paint_inside(painter, self.paint_under)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        box, height = self.frame().box, self._text_height
        painter.setFont(self.font())
        frame(painter, box, pen("accent", 2) if self._tabbed_to else pen("edge"), 0)
        self._paint_inside(painter, self.paint_over)
        below = QRectF(box.left(), self.height() - height - 5, box.width(), height)
        write(painter, below, self.titles[0], "text", CENTER)
        beside = QRectF(0, 0, box.height(), height)
        write_turned(painter, QPointF(5, box.bottom()), -90, beside, self.titles[1], "text", CENTER)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_caption(painter, QRectF(box.left(), 0, box.width(), box.top()))

    def _paint_inside(self, painter: QPainter, paint: Any) -> None:
        at = self.frame()
        painter.save()
        painter.setClipRect(at.box)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        paint(painter, at)
        painter.restore()

    def _take_theme(self) -> None:
        for axis in self.axes:
            axis.setPen(QColor(Qt.GlobalColor.transparent))
            axis.setTickPen(color("edge"))
            axis.setTextPen(color("muted"))
        self.viewport().update()
