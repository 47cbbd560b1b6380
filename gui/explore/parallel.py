"""Parallel coordinates: the test point and its neighbors across all the features at once."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QToolTip

from engine.arrays import Array, Floats
from engine.explore.probe import Explanation, raw_point
from engine.explore.profiles import Profiles
from engine.features import value_text
from gui.explore.overlay import paint_legend, paint_test_point
from gui.state.store import State
from gui.theme import color, faded
from gui.widgets.controls import tip
from gui.widgets.drawing import (
    CENTER,
    RIGHT,
    exportable,
    painting,
    pen,
    polygon,
    sized,
    write,
    write_turned,
)
from gui.widgets.panel import Panel
from gui.widgets.styles import styles_of

MOST_LINES = 60
SLANT = 55


class Parallel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        exportable(self, "Parallel coordinates")
        self.setAccessibleDescription(
            "Left and right choose a feature. Up and down change its value."
        )
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.profiles: Profiles | None = None
        self._explained: Explanation | None = None
        self._backdrop = QPixmap()
        self._axis = 0
        results = self.results
        self.bind(lambda: (results.profiles.value,), lambda _: self._forget_backdrop())
        self.bind(
            lambda: (results.profiles.value, results.explanation.value, state.focus.hovered),
            self._show,
        )
        self.needs(lambda: (results.profiles, results.explanation))

    def _forget_backdrop(self) -> None:
        self._backdrop = QPixmap()

    def _show(self, profiles: Profiles | None, explained: Explanation | None, _: object) -> None:
        fits = profiles and explained and explained.model.recipe is profiles.recipe
        self.profiles, self._explained = profiles, explained if fits else None
        self._axis = min(self._axis, len(profiles.names) - 1) if profiles else 0
        self.update()

    def _slanted(self, profiles: Profiles) -> bool:
        widest = max(map(self.fontMetrics().horizontalAdvance, profiles.names))
        return widest > self.width() / len(profiles.names) - 8

    def _box(self, profiles: Profiles) -> QRectF:
        widest = min(130, max(map(self.fontMetrics().horizontalAdvance, profiles.names)))
        if self._slanted(profiles):
            return QRectF(self.rect()).adjusted(50, 44, -18, -widest * 0.82 - 24)
        side = self.width() / len(profiles.names) / 2
        return QRectF(self.rect()).adjusted(side, 44, -side, -40)

    def pixels(self, profiles: Profiles, heights: Floats) -> Floats:
        """[lines, axes, 2]."""
        box = self._box(profiles)
        across = np.linspace(box.left(), box.right(), len(profiles.names))
        down = box.bottom() - heights.clip(-0.03, 1.03) * box.height()
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def _paint_lines(
        self,
        painter: QPainter,
        profiles: Profiles,
        heights: Floats,
        truth: Array,
        alpha: float,
        width: float,
    ) -> None:
        styles = styles_of(profiles.recipe.dataset)
        for line, slot in zip(
            self.pixels(profiles, heights), styles.slots(truth).tolist(), strict=True
        ):
            painter.setPen(pen(faded(styles.colors[slot], alpha), width))
            if len(line) == 1:
                line = line + np.array([[-20, 0], [20, 0]])
            painter.drawPolyline(polygon(line))

    def _paint_backdrop(self, painter: QPainter, profiles: Profiles) -> None:
        train, box, line = (
            profiles.recipe.dataset.train,
            self._box(profiles),
            self.fontMetrics().height(),
        )
        faint = train.raw[profiles.sample]
        self._paint_lines(
            painter, profiles, profiles.heights(faint), train.truth[profiles.sample], 0.11, 1
        )
        slanted, room = self._slanted(profiles), self.width() / len(profiles.names)
        painter.setFont(sized(self.font(), 0.9))
        for axis, x in enumerate(
            np.linspace(box.left(), box.right(), len(profiles.names)).tolist()
        ):
            painter.setPen(pen(color("muted", 0.45)))
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))
            name = profiles.names[axis]
            if slanted:
                length = min(130, (x - 4) / np.cos(np.radians(SLANT)))
                write_turned(
                    painter,
                    QPointF(x, box.bottom() + 10),
                    -SLANT,
                    QRectF(-length, -line / 2, length, line),
                    name,
                    "text",
                    RIGHT,
                )
                continue
            for text, top, ink in (
                (value_text(profiles.value_at(axis, 1), 3), box.top() - line - 2, "muted"),
                (value_text(profiles.value_at(axis, 0), 3), box.bottom() + 3, "muted"),
                (name, box.bottom() + line + 4, "text"),
            ):
                write(painter, QRectF(x - room / 2, top, room, line), text, ink, CENTER)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (profiles := self.profiles) is None:
            return
        ratio, dataset = self.devicePixelRatioF(), profiles.recipe.dataset
        if self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(color("surface"))
            with QPainter(self._backdrop) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint_backdrop(painter, profiles)
        with painting(self) as painter:
            if self.property("exporting"):
                painter.save()
                self._paint_backdrop(painter, profiles)
                painter.restore()
            else:
                painter.drawPixmap(0, 0, self._backdrop)
            shown, total = len(profiles.names), len(dataset.features.names)
            note = (
                f"The {shown} of {total:,} features that vary most"
                if shown < total
                else "Drag the test point on any axis"
            )
            paint_legend(painter, QRectF(14, 0, self.width() - 28, 26), styles_of(dataset), note)
            if self._explained:
                self._paint_neighbors(painter, profiles, self._explained)

    def _paint_neighbors(
        self, painter: QPainter, profiles: Profiles, explained: Explanation
    ) -> None:
        heights, truth = profiles.heights(explained.raw[:MOST_LINES]), explained.truth[:MOST_LINES]
        self._paint_lines(painter, profiles, heights, truth, 0.9, 1.6 if len(truth) <= 10 else 1)
        if (hovered := self.state.focus.hovered) is not None:
            one = slice(hovered, hovered + 1)
            self._paint_lines(
                painter, profiles, profiles.heights(explained.raw[one]), explained.truth[one], 1, 4
            )
        point = self.pixels(profiles, profiles.heights(explained.probe.raw))[0]
        painter.setPen(pen("text", 2.2))
        painter.drawPolyline(polygon(point))
        for axis, (x, y) in enumerate(point.tolist()):
            chosen = axis == self._axis and self.hasFocus()
            paint_test_point(painter, QPointF(x, y), 1.0 if chosen else 0.65)

    def _axis_at(self, profiles: Profiles, event: QMouseEvent) -> int:
        across = self.pixels(profiles, np.zeros((1, len(profiles.names))))[0, :, 0]
        return int(np.abs(across - event.position().x()).argmin())

    def _set(self, profiles: Profiles, height: float) -> None:
        value = profiles.value_at(self._axis, min(max(height, 0.0), 1.0))
        self.state.move_point({profiles.names[self._axis]: value})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.profiles and event.button() == Qt.MouseButton.LeftButton:
            self.state.gesture(True)
            self._axis = self._axis_at(self.profiles, event)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (profiles := self.profiles) is None or self._explained is None:
            return
        axis, box = self._axis_at(profiles, event), self._box(profiles)
        value = self._explained.probe.value(profiles.names[axis])
        if event.buttons() & Qt.MouseButton.LeftButton:
            axis, height = self._axis, (box.bottom() - event.position().y()) / box.height()
            self._set(profiles, height)
            value = profiles.value_at(axis, min(max(height, 0.0), 1.0))
        QToolTip.showText(
            event.globalPosition().toPoint(),
            tip(f"{profiles.names[axis]}: {value_text(value)}"),
            self,
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.state.gesture(False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, profiles, document = Qt.Key(event.key()), self.profiles, self.state.document
        if profiles and (step := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(key)):
            self._axis = (self._axis + step) % len(profiles.names)
            self.update()
        elif profiles and document and (step := {Qt.Key.Key_Down: -1, Qt.Key.Key_Up: 1}.get(key)):
            height = profiles.heights(raw_point(profiles.recipe, document.point))[0, self._axis]
            self._set(profiles, height + step * profiles.step(self._axis))
        else:
            super().keyPressEvent(event)
