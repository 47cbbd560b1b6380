"""The picture: the map, the rows on it, and the neighborhood over them."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QBrush, QImage, QPainter
from PySide6.QtWidgets import QGraphicsItem

from engine.arrays import Array, Floats
from engine.explore.cloud import Markers, Raster
from engine.explore.decision_map import DecisionMap, Grid
from engine.explore.plane import Plane
from engine.own_rule import OwnRule, Threshold
from gui.explore.images import map_image, raster_image
from gui.explore.overlay import Neighborhood, paint_legend, paint_neighborhood, paint_pile_counts
from gui.theme import color, faded
from gui.widgets.drawing import NO_BRUSH, pen, polygon
from gui.widgets.plot import Frame, Plot
from gui.widgets.styles import SHAPE_SIZES, Styles, styles_of


class Scatter(Plot):
    """It only shows what it is given."""

    def __init__(self) -> None:
        super().__init__("Plot", top=26)
        self.plane: Plane | None = None
        self.sight: Markers | Raster | None = None
        self.near: Neighborhood | None = None
        self.hovered: int | None = None
        self.own_rule: OwnRule | None = None
        self.map_is_late = False
        self.note = ""
        self._map: tuple[QImage, Grid] | None = None
        self._crowd: tuple[QImage, Grid] | None = None
        self._rows, self._marked = pg.ScatterPlotItem(), pg.ScatterPlotItem()
        for item in (self._rows, self._marked):
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            self.view.addItem(item, ignoreBounds=True)

    def grid(self) -> Grid:
        at, ratio = self.frame(), min(2.0, self.devicePixelRatioF())
        (left, bottom), (right, top) = at.low.tolist(), at.high.tolist()
        columns, rows = (max(1, round(side * ratio)) for side in (at.box.width(), at.box.height()))
        return Grid(left, right, bottom, top, columns, rows)

    def set(self, **parts: Any) -> None:
        for name, value in parts.items():
            setattr(self, name, value)
        self.viewport().update()

    def show_map(self, drawn: DecisionMap | None) -> None:
        fine = drawn is not None and drawn.grid.columns > self.frame().box.width() / 2.5
        self.set(_map=drawn and (map_image(drawn, fine), drawn.grid))

    def show_rows(self, sight: Markers | Raster | None, faint: bool = False) -> None:
        crowd = (raster_image(sight), sight.grid) if isinstance(sight, Raster) else None
        self.set(sight=sight, _crowd=crowd)
        if not isinstance(sight, Markers):
            self._rows.clear()
            return
        styles, count = styles_of(sight.cloud.scene.recipe.dataset), len(sight.counts)
        size = 9.0 if count <= 250 else 7.5 if count <= 1000 else 5.5
        sizes = size * (1 + 0.15 * np.minimum(np.log2(sight.counts).round(), 6))
        alpha = 0.25 if faint else 0.9 if count <= 1000 else 0.5
        _fill(self._rows, styles, sight.places, sight.truth, sizes, alpha, None)

    def mark(self, marked: tuple[Styles, Floats, Array] | None) -> None:
        """Rings some rows: their styles, places and truth."""
        if marked is None:
            self._marked.clear()
        else:
            _fill(self._marked, *marked, 10.0, 1.0, pg.mkPen(color("text"), width=1.5))

    def paint_under(self, painter: QPainter, at: Frame) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for layer, opacity in ((self._map, 0.35 if self.map_is_late else 1.0), (self._crowd, 1.0)):
            if layer:
                painter.setOpacity(opacity)
                painter.drawImage(at.covered_by(layer[1]), layer[0])

    def paint_over(self, painter: QPainter, at: Frame) -> None:
        if isinstance(self.sight, Markers):
            paint_pile_counts(painter, at, self.sight)
        if self.own_rule is not None and self.plane:
            _paint_rule(painter, at, self.plane, self.own_rule)
        elif self.near:
            paint_neighborhood(painter, at, self.near, self.hovered)

    def paint_caption(self, painter: QPainter, box: QRectF) -> None:
        if self.plane:
            paint_legend(painter, box, styles_of(self.plane.recipe.dataset), self.note)


def _fill(
    item: pg.ScatterPlotItem,
    styles: Styles,
    places: Floats,
    truth: Array,
    sizes: Floats | float,
    alpha: float,
    edge: object,
) -> None:
    slots = styles.slots(truth)
    # Shared brushes let pyqtgraph draw each kind of marker once.
    brushes = np.array([QBrush(faded(ink, alpha)) for ink in styles.colors], object)
    shapes = np.array(styles.shapes, object)
    sizes = sizes * np.array([SHAPE_SIZES[shape] for shape in styles.shapes])[slots]
    item.setData(pos=places, brush=brushes[slots], symbol=shapes[slots], size=sizes, pen=edge)


def _paint_rule(painter: QPainter, at: Frame, plane: Plane, rule: OwnRule) -> None:
    names, box = tuple(axis.feature for axis in plane.axes), at.box
    painter.setPen(pen(color("text", 0.8), 1.8))
    painter.setBrush(NO_BRUSH)
    for clause in rule.clauses:
        if isinstance(clause, Threshold):
            point = at.point(*(axis.position(clause.value) for axis in plane.axes))
            if clause.feature == names[0]:
                painter.drawLine(QPointF(point.x(), box.top()), QPointF(point.x(), box.bottom()))
            elif clause.feature == names[1]:
                painter.drawLine(QPointF(box.left(), point.y()), QPointF(box.right(), point.y()))
        elif set(clause.features) == set(names):
            corners = (
                clause.corners if clause.features == names else [c[::-1] for c in clause.corners]
            )
            places = [(plane.axes[0].position(x), plane.axes[1].position(y)) for x, y in corners]
            painter.drawPolygon(polygon(at.pixels(np.array(places))))
