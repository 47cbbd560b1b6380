"""Images of 28×28 cells: one at a time, or as a gallery."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem, QWidget

from engine.arrays import Floats
from engine.digits.values import SIDE, Images
from gui.widgets.controls import tip
from gui.widgets.drawing import frame, image_of, packed, pen, rgb_of, sized

THUMB = 2 * SIDE
BLANK: Images = np.zeros((SIDE, SIDE), np.uint8)


def ink_image(image: Images, paper: str = "window") -> QImage:
    shades = np.linspace(rgb_of(paper), rgb_of("text"), 256)
    return image_of(packed(shades)[image])


def difference_image(signed: Floats) -> QImage:
    """The accent color where only the drawing has ink, and red where only the neighbor has."""
    paper, inks = (
        rgb_of("window"),
        np.where(signed[..., None] > 0, rgb_of("accent"), rgb_of("wrong")),
    )
    return image_of(packed(paper + (inks - paper) * np.abs(signed)[..., None]))


class CellView(QWidget):
    pointed = Signal(str)  # what the cell under the mouse holds

    def __init__(self, name: str) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName(name)
        self.image, self._picture = BLANK, ink_image(BLANK)

    def show_image(self, image: Images | None, picture: QImage | None = None) -> None:
        self.image = BLANK if image is None else image
        self._picture = picture or ink_image(self.image)
        self.update()

    def box(self) -> QRectF:
        """Whole pixels for each cell."""
        side = max(1, (min(self.width(), self.height()) - 1) // SIDE) * SIDE
        return QRectF((self.width() - side) // 2, 0, side, side)

    def paint_cells(self, painter: QPainter) -> None:
        painter.drawImage(self.box(), self._picture)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_cells(painter)
            frame(painter, self.box(), pen("edge"), 0)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        box, text = self.box(), ""
        steps = (event.position() - box.topLeft()) * (SIDE / box.width())
        if 0 <= steps.x() < SIDE and 0 <= steps.y() < SIDE:
            down, across = int(steps.y()), int(steps.x())
            place = f"pixel {down * SIDE + across + 1} of {SIDE * SIDE}"
            text = f"Row {down + 1}, column {across + 1} is {place}: {self.image[down, across]}"
        self.pointed.emit(text)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit("")


class Thumb(NamedTuple):
    image: Images
    caption: str
    teaching: str = ""


class Gallery(QListWidget):
    picked = Signal(int)

    def __init__(self, name: str, lines: int, side: int = THUMB) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setFont(sized(self.font(), 0.88))
        self.setIconSize(QSize(side, side))
        self.setGridSize(QSize(side + 6, side + lines * self.fontMetrics().height() + 8))
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setMinimumHeight(self.gridSize().height() + 8)
        self.currentRowChanged.connect(lambda line: self.picked.emit(line) if line >= 0 else None)

    def show_thumbs(self, thumbs: Sequence[Thumb]) -> None:
        self.blockSignals(True)
        while self.count() > len(thumbs):
            self.takeItem(self.count() - 1)
        side = round(self.iconSize().width() * self.devicePixelRatioF())
        shades = packed(np.linspace(rgb_of("window"), rgb_of("text"), 256))
        for place, thumb in enumerate(thumbs):
            item = self.item(place) or QListWidgetItem(self)
            picture, icon = (
                QPixmap.fromImage(image_of(shades[thumb.image]).scaled(side, side)),
                QIcon(),
            )
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
                icon.addPixmap(picture, mode)
            item.setIcon(icon)
            item.setText(thumb.caption)
            item.setToolTip(tip(thumb.teaching))
        self.blockSignals(False)

    def select(self, place: int | None) -> None:
        self.blockSignals(True)
        self.setCurrentRow(-1 if place is None else place)
        self.blockSignals(False)
