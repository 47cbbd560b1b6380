"""Painting idioms that the custom views share."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from pyqtgraph import functions
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from engine.arrays import Array, Floats
from gui.theme import color

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTER = Qt.AlignmentFlag.AlignCenter
NO_PEN = Qt.PenStyle.NoPen
NO_BRUSH = Qt.BrushStyle.NoBrush
# Looking up and combining Qt's flags takes as long as drawing a word.
_ONE_LINE = int(Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip)
_IN_THE_MIDDLE = Qt.TextElideMode.ElideMiddle


@contextmanager
def painting(widget: QWidget) -> Iterator[QPainter]:
    with QPainter(widget) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        yield painter


def pen(ink: QColor | str, width: float = 1.0, dashed: bool = False) -> QPen:
    """It is shared, so copy it before changing it."""
    return _pen((color(ink) if isinstance(ink, str) else ink).rgba(), width, dashed)


@lru_cache(256)
def _pen(rgba: int, width: float, dashed: bool) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    made = QPen(QColor.fromRgba(rgba), width, style)
    made.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return made


def sized(font: QFont, factor: float = 1.0, bold: bool = False) -> QFont:
    changed = QFont(font)
    changed.setPointSizeF(font.pointSizeF() * factor)
    changed.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return changed


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    ink: QColor | str = "text",
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    """One line, with … for its middle where it does not fit: names often differ at the end."""
    fitted = painter.fontMetrics().elidedText(text, _IN_THE_MIDDLE, round(box.width()) + 1)
    painter.setPen(color(ink) if isinstance(ink, str) else ink)
    painter.drawText(box, int(align) | _ONE_LINE, fitted)


def write_turned(
    painter: QPainter,
    origin: QPointF,
    degrees: float,
    box: QRectF,
    text: str,
    ink: str = "text",
    align: Qt.AlignmentFlag = LEFT,
) -> None:
    """`box` is relative to `origin`, before the turn."""
    painter.save()
    painter.translate(origin)
    painter.rotate(degrees)
    write(painter, box, text, ink, align)
    painter.restore()


def fill(painter: QPainter, box: QRectF, ink: QColor | str, radius: float = 3.0) -> None:
    painter.setPen(NO_PEN)
    painter.setBrush(color(ink) if isinstance(ink, str) else ink)
    painter.drawRoundedRect(box, radius, radius)


def frame(painter: QPainter, box: QRectF, edge: QPen, radius: float = 3.0) -> None:
    painter.setPen(edge)
    painter.setBrush(NO_BRUSH)
    painter.drawRoundedRect(box, radius, radius)


def polygon(pixels: Floats) -> QPolygonF:
    made: QPolygonF = functions.create_qpolygonf(len(pixels))
    if len(pixels):
        functions.ndarray_from_qpolygonf(made)[:] = pixels
    return made


def rgb_of(name: str) -> Array:
    return np.array([color(name).red(), color(name).green(), color(name).blue()], np.float32)


def packed(rgb: Array, alpha: Array | float = 1.0) -> Array:
    """Colors [..., 3] from 0 to 255, as an image's premultiplied pixels."""
    red, green, blue = (
        np.rint(rgb[..., channel] * alpha).astype(np.uint32) for channel in range(3)
    )
    opacity = np.rint(np.multiply(alpha, 255)).astype(np.uint32)
    pixels: Array = opacity << 24 | red << 16 | green << 8 | blue
    return pixels


def image_of(pixels: Array) -> QImage:
    """From `packed` pixels [rows, columns]."""
    pixels = np.ascontiguousarray(pixels, np.uint32)
    height, width = pixels.shape
    shared = QImage(
        pixels.data, width, height, 4 * width, QImage.Format.Format_ARGB32_Premultiplied
    )
    return shared.copy()


def exportable(widget: QWidget, name: str) -> None:
    """Lets the menus copy or save the widget as a picture."""
    widget.setAccessibleName(name)
    widget.setProperty("exportable", True)
