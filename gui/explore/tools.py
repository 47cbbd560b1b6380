"""What the left mouse button does on the plot."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import Qt

from engine.arrays import Floats
from engine.document import Document
from engine.edits import Edits
from engine.explore.cloud import Markers, Raster, rows_within
from engine.explore.plane import Plane
from engine.explore.probe import raw_point
from engine.features import Value
from engine.own_rule import OwnRule, Region, Threshold, likely_threshold
from gui.state.store import State

# In pixels.
GRIP = 10
BRUSH = 16
PAINT_STEP = 9


@dataclass(frozen=True, eq=False)
class Spot:
    """Where the mouse is, and what is shown there."""

    document: Document
    sight: Markers | Raster
    place: Floats  # [2]
    pixel: Floats  # [2], the size of one

    @property
    def plane(self) -> Plane:
        return self.sight.cloud.scene.plane

    def values(self) -> dict[str, Value]:
        point = raw_point(self.plane.recipe, self.document.point)
        return self.plane.values_at(point, self.place, self.pixel)

    def pixels_from(self, place: Floats) -> float:
        return float(np.hypot(*((self.place - place) / self.pixel)))

    def position(self) -> int | None:
        """Of the row here, in the part that is shown."""
        return self.sight.pick(self.place, GRIP * self.pixel)


class Tool:
    title = ""
    teaching = ""
    cursor = Qt.CursorShape.CrossCursor
    reach = 0  # the radius of its brush

    def __init__(self, state: State) -> None:
        self.state = state
        self.trail: list[Floats] = []  # painted while the button is down

    def grab(self, spot: Spot) -> bool:
        """Whether the press is for this tool. If not, a drag pans and a release is a `click`."""
        return False

    def click(self, spot: Spot) -> None:
        pass

    def drag(self, spot: Spot) -> None:
        pass

    def release(self, spot: Spot) -> None:
        pass


class PlacePoint(Tool):
    def grab(self, spot: Spot) -> bool:
        point = raw_point(spot.plane.recipe, spot.document.point)
        return spot.pixels_from(spot.plane.place(point)[0]) <= GRIP + 4

    def click(self, spot: Spot) -> None:
        self.state.move_point(spot.values())

    def drag(self, spot: Spot) -> None:
        self.state.move_point(spot.values())


class _Editing(Tool):
    def edit(self, edits: Edits) -> None:
        self.state.change(f"{self.title} Points", edits=edits)

    def label(self, spot: Spot) -> dict[str, Value]:
        target = spot.document.settings.target
        return {} if target is None else {target: self.state.brush}

    def new_row(self, spot: Spot) -> dict[str, Value]:
        """Features that the plot does not show get the test point's values."""
        recipe = spot.plane.recipe
        point, features = raw_point(recipe, spot.document.point), recipe.dataset.features
        hidden = {name: features.value(point, 0, name) for name in features.names}
        return hidden | spot.values() | self.label(spot)


class AddPoint(_Editing):
    title, teaching = "Add", "Click to add a training point."

    def click(self, spot: Spot) -> None:
        self.edit(spot.document.edits.add(spot.document.table, [self.new_row(spot)]))


class PaintPoints(_Editing):
    title, teaching, reach = "Paint", "Drag to spray training points.", BRUSH

    def grab(self, spot: Spot) -> bool:
        self._spray(spot)
        return True

    def drag(self, spot: Spot) -> None:
        if spot.pixels_from(self._last) >= PAINT_STEP:
            self._spray(spot)

    def _spray(self, spot: Spot) -> None:
        self._last: Floats = spot.place
        edits = spot.document.edits
        scatter = np.random.default_rng(edits.added).normal(0, BRUSH / 2, 2) * spot.pixel
        row = self.new_row(replace(spot, place=spot.place + scatter))
        self.edit(edits.add(spot.document.table, [row]))


class MovePoint(_Editing):
    title, teaching, cursor = "Move", "Drag a training point.", Qt.CursorShape.SizeAllCursor

    def grab(self, spot: Spot) -> bool:
        position = spot.position()
        self._rows = [] if position is None else [int(spot.sight.cloud.part.rows[position])]
        return position is not None

    def drag(self, spot: Spot) -> None:
        self.edit(spot.document.edits.set(self._rows, spot.values()))


class _Brushing(_Editing):
    reach = BRUSH

    def grab(self, spot: Spot) -> bool:
        self.drag(spot)
        return True

    def rows(self, spot: Spot) -> list[int]:
        rows: list[int] = rows_within(spot.sight.cloud, spot.place, BRUSH * spot.pixel).tolist()
        return rows


class RelabelPoints(_Brushing):
    title, teaching = "Relabel", "Brush over points to give them the chosen label."

    def drag(self, spot: Spot) -> None:
        self.edit(spot.document.edits.set(self.rows(spot), self.label(spot)))


class DeletePoints(_Brushing):
    title, teaching = "Delete", "Brush over points to delete them."

    def drag(self, spot: Spot) -> None:
        self.edit(spot.document.edits.delete(self.rows(spot)))


class _Ruling(Tool):
    def write(self, rule: OwnRule, clause: Threshold | Region, at: int) -> None:
        self.state.change("Draw Rule", own_rule=rule.with_clause(at, clause))


class UprightLine(_Ruling):
    title, teaching = (
        "Vertical line",
        "Click to split the plot into left and right. Drag a line to move it.",
    )
    axis = 0

    def grab(self, spot: Spot) -> bool:
        rule = spot.document.own_rule
        for at, clause in enumerate(rule.clauses):
            for number, axis in enumerate(spot.plane.axes):
                if isinstance(clause, Threshold) and axis.feature == clause.feature:
                    gap = abs(axis.position(clause.value) - spot.place[number]) / spot.pixel[number]
                    if gap <= GRIP / 2:
                        self._held = at, clause
                        return True
        axis = spot.plane.axes[self.axis]
        if axis.feature is None or axis.levels is not None:
            return False
        value = axis.value(spot.place[self.axis])
        new = likely_threshold(spot.plane.recipe, self.state.brush, axis.feature, value)
        self._held = len(rule.clauses), new
        self.drag(spot)
        return True

    def drag(self, spot: Spot) -> None:
        at, clause = self._held
        if isinstance(value := spot.values().get(clause.feature), float):
            self.write(spot.document.own_rule, replace(clause, value=value), at)


class LevelLine(UprightLine):
    title, teaching = (
        "Horizontal line",
        "Click to split the plot into top and bottom. Drag a line to move it.",
    )
    axis = 1


class FreehandRegion(_Ruling):
    title, teaching = "Region", "Draw around the points that should get the chosen class."

    def grab(self, spot: Spot) -> bool:
        self.trail = [spot.place]
        return all(axis.feature for axis in spot.plane.axes)

    def drag(self, spot: Spot) -> None:
        if spot.pixels_from(self.trail[-1]) >= 6:
            self.trail.append(spot.place)

    def release(self, spot: Spot) -> None:
        (across, up), rule = spot.plane.axes, spot.document.own_rule
        corners = tuple((across.value(x), up.value(y)) for x, y in np.array(self.trail).tolist())
        if len(corners) >= 3:
            region = Region(self.state.brush, (str(across.feature), str(up.feature)), corners)
            self.write(rule, region, len(rule.clauses))


EDIT_TOOLS: dict[str, type[Tool]] = {
    "paint": PaintPoints,
    "add": AddPoint,
    "move": MovePoint,
    "relabel": RelabelPoints,
    "delete": DeletePoints,
}
RULE_TOOLS: dict[str, type[Tool]] = {
    "upright": UprightLine,
    "level": LevelLine,
    "region": FreehandRegion,
}
TOOLS: dict[str, type[Tool]] = {"point": PlacePoint, **EDIT_TOOLS, **RULE_TOOLS}
