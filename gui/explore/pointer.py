"""The plot under the user's hand: tools, panning, zooming, hovering and the arrow keys."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QWheelEvent

from engine.explore.cloud import Markers
from engine.explore.probe import raw_point
from engine.features import value_text
from engine.words import short_number
from gui.explore.scatter import Scatter
from gui.explore.tools import GRIP, TOOLS, Spot, Tool
from gui.state.store import State
from gui.theme import color
from gui.widgets.drawing import NO_BRUSH, pen
from gui.widgets.plot import Frame

ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
# In pixels.
NUDGE = 3
SLIP = 4


class LivePlot(Scatter):
    def __init__(self, state: State) -> None:
        # pyqtgraph looks at the mouse while it sets up.
        self.state = state
        self._held: Tool | None = None
        self._pressed: QPointF | None = None
        self._panned = False
        self._mouse: QPointF | None = None
        super().__init__()
        self.setAccessibleDescription("Arrow keys move the test point. With Alt they pan.")

    def zoom(self, factor: float, around: QPointF | None = None) -> None:
        at = self.frame()
        spans = (at.high - at.low) * factor
        # Past these, float64 has no digits left for the pixels.
        if (spans > np.abs(at.high) * 1e-10 + 1e-300).all() and (spans < 1e200).all():
            center = at.place(around or at.box.center())
            self.view.scaleBy((factor, factor), center=tuple(center))

    def _spot(self, position: QPointF) -> Spot | None:
        if (document := self.state.document) is None or self.sight is None:
            return None
        at = self.frame()
        # The map holds the answer at the middle of each pixel.
        return Spot(document, self.sight, at.place(position + QPointF(0.5, 0.5)), at.pixel)

    def _tool(self) -> Tool:
        return TOOLS[self.state.focus.tool](self.state)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot, button = self._spot(event.position()), event.button()
        if (
            not spot
            or button == Qt.MouseButton.RightButton
            or not self.frame().box.contains(event.position())
        ):
            return
        self.state.gesture(True)
        self._pressed = event.position()
        self._panned = button != Qt.MouseButton.LeftButton or bool(
            event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        )
        tool = self._tool()
        self._held = tool if not self._panned and tool.grab(spot) else None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        if not (spot := self._spot(event.position())):
            return
        if self._pressed is None:
            self._hover(spot, event)
        elif self._held:
            self._held.drag(spot)
        elif self._panned or (event.position() - self._pressed).manhattanLength() > SLIP:
            step = self._pressed - event.position()
            self._pressed, self._panned = event.position(), True
            self.view.translateBy(tuple(spot.pixel * (step.x(), -step.y())))
        if self.state.focus.mode != "explore":
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            return
        if spot := self._spot(event.position()):
            if self._held:
                self._held.release(spot)
            elif not self._panned:
                self._tool().click(spot)
        self._held = self._pressed = None
        self.state.gesture(False)
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        spot = self._spot(event.position())
        if spot and self.state.focus.tool == "point" and (position := spot.position()) is not None:
            self.state.inspect_row(spot.sight.cloud.part, position)
        else:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(0.9985 ** event.angleDelta().y(), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse = None
        self.state.look(hovered=None)
        self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        spot = self._spot(self.frame().box.center())
        if not spot or event.key() not in ARROWS:
            event.ignore()
            return
        direction = np.array(ARROWS[Qt.Key(event.key())])
        if event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.view.translateBy(tuple(direction * spot.pixel * 40))
            return
        plane, far = spot.plane, event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        steps = np.where(
            [axis.levels is None for axis in plane.axes],
            spot.pixel * NUDGE * (8 if far else 1),
            1.0,
        )
        place = plane.place(raw_point(plane.recipe, spot.document.point))[0]
        values = replace(spot, place=place + direction * steps).values()
        # The other value stays exactly as it was typed.
        values.pop(str(plane.axes[int(direction[0] != 0)].feature), None)
        self.state.move_point(values)

    def _hover(self, spot: Spot, event: QMouseEvent) -> None:
        hovered, text, near = None, "", self.near
        dataset, part = spot.plane.recipe.dataset, spot.sight.cloud.part
        inside = self.frame().box.contains(event.position())
        if inside and near and self.own_rule is None:
            gaps = np.hypot(*((near.places - spot.place) / spot.pixel).T)
            hovered = int(gaps.argmin()) if gaps.min() <= GRIP * 0.8 else None
        if near and hovered is not None:
            found = near.explained
            text = f"Row {found.rows[hovered] + 1:,}  {dataset.label(found.truth[hovered])}"
            distance = short_number(found.distances[hovered])
            text += f"\nNeighbor {found.ranks[hovered]}, at distance {distance}"
        elif (
            inside
            and self.state.focus.tool == "point"
            and (position := spot.position()) is not None
        ):
            lines = [f"Row {part.rows[position] + 1:,}  {dataset.label(part.truth[position])}"]
            for name in filter(None, (axis.feature for axis in spot.plane.axes)):
                lines.append(
                    f"{name}: {value_text(dataset.features.value(part.raw, position, name))}"
                )
            if isinstance(spot.sight, Markers):
                count = int(spot.sight.counts[spot.sight.positions == position][0])
                lines += [f"{count:,} rows are in this place"] * (count > 1)
            text = "\n".join([*lines, "Double-click to make it the test point"])
        self.tell(event, text)
        on_point = (
            near and self.state.focus.tool == "point" and spot.pixels_from(near.center) <= GRIP
        )
        self.viewport().setCursor(
            Qt.CursorShape.OpenHandCursor if on_point else self._tool().cursor
        )
        self.state.look(hovered=hovered)

    def paint_over(self, painter: QPainter, at: Frame) -> None:
        super().paint_over(painter, at)
        painter.setPen(pen(color("text", 0.7), 1.5))
        painter.setBrush(NO_BRUSH)
        if self._held and self._held.trail:
            at.line(painter, *np.array(self._held.trail).T)
        if self._mouse is not None and (reach := TOOLS[self.state.focus.tool].reach):
            painter.drawEllipse(self._mouse, reach, reach)
