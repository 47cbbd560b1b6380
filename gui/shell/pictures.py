"""Any plot as a PNG or an SVG, exactly as it stands in the window."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QBuffer, QIODevice, QPoint, QRect
from PySide6.QtGui import QImage, QImageWriter, QPaintDevice, QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsView, QWidget

from gui.theme import color

SHARPNESS = 2


def plots_in_sight(window: QWidget) -> list[QWidget]:
    return [w for w in window.findChildren(QWidget) if w.property("exportable") and w.isVisible()]


def picture_of(widget: QWidget) -> QImage:
    image = QImage(widget.size() * SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SHARPNESS)
    _render(widget, image)
    return image


def png_bytes(image: QImage) -> bytes:
    """Safe on any thread."""
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def svg_bytes(widget: QWidget) -> bytes:
    from PySide6.QtSvg import QSvgGenerator

    buffer, drawing = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    drawing.setOutputDevice(buffer)
    drawing.setSize(widget.size())
    drawing.setViewBox(QRect(QPoint(), widget.size()))
    drawing.setResolution(widget.logicalDpiX())
    drawing.setTitle(widget.accessibleName())
    _render(widget, drawing)
    return bytes(buffer.data().data())


def _render(widget: QWidget, device: QPaintDevice) -> None:
    with _uncached(widget), QPainter(device) as painter:
        painter.fillRect(widget.rect(), color("surface"))
        QWidget.render(widget, painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)


@contextmanager
def _uncached(widget: QWidget) -> Iterator[None]:
    """Cached pixels would come out blurred, and as pictures inside an SVG."""
    items = widget.scene().items() if isinstance(widget, QGraphicsView) else []
    modes = [item.cacheMode() for item in items]
    widget.setProperty("exporting", True)
    for item in items:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        if hasattr(item, "setExportMode"):
            item.setExportMode(True, {"antialias": True})
    try:
        yield
    finally:
        widget.setProperty("exporting", False)
        for item, mode in zip(items, modes, strict=True):
            item.setCacheMode(mode)
            if hasattr(item, "setExportMode"):
                item.setExportMode(False)
