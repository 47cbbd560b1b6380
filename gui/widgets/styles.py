"""The color and marker shape of each class, or the color scale of a number."""

from functools import cached_property, lru_cache

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QTransform

from engine.arrays import Array, Ints
from engine.dataset import Dataset
from engine.samples import CLASS_NAMES
from gui.theme import LOOK, Theme
from gui.widgets.drawing import NO_PEN

# Seven shapes and ten colors repeat together only after seventy classes.
SHAPES = ("o", "s", "t1", "d", "t", "p", "+")
# Makes the shapes look equally large.
SHAPE_SIZES = {"o": 1.0, "s": 0.9, "t1": 1.1, "d": 1.3, "t": 1.1, "p": 1.1, "+": 1.15}
LEVELS = 48


class Styles:
    """A slot is a place in `colors` and `shapes`."""

    def __init__(
        self, classes: tuple[str, ...], value_range: tuple[float, float] | None, theme: Theme
    ) -> None:
        self.classes, self.value_range = classes, value_range
        palette = theme.classes.split()
        if value_range:
            scale = pg.colormap.get("viridis").map(np.linspace(0.08, 0.95, LEVELS), "byte")
            self.colors = [QColor(*rgb[:3]) for rgb in scale.tolist()]
            self.shapes = ["o"] * LEVELS
            return
        # Classes painted by hand keep their color whichever of them came first.
        lettered = set(classes) <= set(CLASS_NAMES)
        places = [CLASS_NAMES.index(c) for c in classes] if lettered else list(range(len(classes)))
        self.colors = [QColor(palette[place % len(palette)]) for place in places or [1]]
        self.shapes = [SHAPES[place % len(SHAPES)] for place in places or [0]]

    def slots(self, truth: Array) -> Ints:
        if self.value_range is None:
            return truth.astype(np.intp, copy=False)
        low, high = self.value_range
        levels: Ints = ((truth - low) / (high - low) * LEVELS).clip(0, LEVELS - 1).astype(np.intp)
        return levels

    def slot(self, truth: float) -> int:
        return int(self.slots(np.array([truth]))[0])

    @cached_property
    def rgb(self) -> Array:
        """[slots, 3]."""
        return np.array([(c.red(), c.green(), c.blue()) for c in self.colors], np.float32)

    def paint(
        self, painter: QPainter, slot: int, center: QPointF, size: float, edge: QPen | None = None
    ) -> None:
        shape = self.shapes[slot]
        size *= SHAPE_SIZES[shape]
        painter.setPen(edge or NO_PEN)
        painter.setBrush(self.colors[slot])
        painter.drawPath(QTransform(size, 0, 0, size, center.x(), center.y()).map(Symbols[shape]))

    def icon(self, slot: int) -> QIcon:
        picture = QPixmap(32, 32)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter, slot, QPointF(16, 16), 20)
        return QIcon(picture)


_styles = lru_cache(16)(Styles)


def styles_of(dataset: Dataset) -> Styles:
    regress = dataset.choice.task == "regress"
    return _styles(dataset.classes, dataset.value_range if regress else None, LOOK.theme)


def class_styles(classes: tuple[str, ...]) -> Styles:
    return _styles(classes, None, LOOK.theme)
