"""Feeds the plot from the state, and decides which stretch of the axes it shows."""

from typing import Any

import numpy as np

from engine.arrays import spread_sample
from engine.evaluation import Evaluation
from engine.explore.cloud import MOST_MARKERS, Markers, Raster
from engine.explore.decision_map import DecisionMap
from engine.explore.plane import Plane
from engine.explore.probe import Explanation, raw_point
from engine.explore.scene import Scene
from engine.words import short_number
from gui.explore.overlay import Neighborhood
from gui.explore.pointer import LivePlot
from gui.state.store import State
from gui.widgets.controls import column
from gui.widgets.panel import Panel
from gui.widgets.styles import styles_of

ROWS_SHOWN = {"train": "", "test": "Test rows", "errors": "Errors"}


class PlotPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = plot = LivePlot(state)
        self.setLayout(column(plot))
        self._axes: tuple[Any, ...] | None = None
        results = self.results
        self.bind(lambda: (results.scene.value,), self._show_scene)
        self.bind(lambda: (results.sight.value, state.focus.cell is not None), self._show_rows)
        self.bind(lambda: (results.scene.value, results.explanation.value), self._show_neighbors)
        self.bind(
            lambda: (results.scene.value, results.evaluation.value, state.focus.cell), self._mark
        )
        self.bind(lambda: (results.map.value,), self._show_map)
        self.bind(lambda: (results.map.late, state.focus.hovered, self._note()), self._decorate)
        self.bind_document(
            lambda document: (document.own_rule if state.focus.mode == "rule" else None,),
            lambda rule: plot.set(own_rule=rule),
        )
        self.bind(lambda: (state.focus.grid is None,), lambda _: self._report_view())
        self.needs(self._stages)
        plot.view.sigRangeChanged.connect(self._report_view)
        plot.view.sigResized.connect(self._report_view)
        state.zoom_requested.connect(self._zoom)

    def _stages(self) -> tuple[Any, ...]:
        """A plot with no rows has no neighbors, but must stay open for painting."""
        results = self.results
        return (
            results.scene,
            results.cloud,
            *[results.explanation] * bool(results.explanation.value),
        )

    def _report_view(self, *_: object) -> None:
        if self.plot.plane and self.isVisible():
            self.state.look(grid=self.plot.grid())

    def _fits(self, plane: Plane) -> bool:
        """Whether what was laid out on `plane` is right for the axes on show."""
        return self._axes is not None and _identity(plane) == self._axes[1:]

    def _show_scene(self, scene: Scene | None) -> None:
        plot, document = self.plot, self.state.document
        plot.set(plane=scene and scene.plane)
        axes = (document.table, *_identity(scene.plane)) if scene and document else None
        if scene:
            across, up = scene.plane.axes
            plot.name_axes(across.label, up.label, (across.levels, up.levels))
            plot.fit_left_axis(
                (up.levels or ())[:50]
                or [short_number(v, 4) + "0" for v in (scene.low[1], scene.high[1])]
            )
        if axes != self._axes:
            self._axes = axes
            plot.set(near=None)
            plot.show_map(None)
            plot.show_rows(None)
            self._zoom("reset")

    def _show_rows(self, sight: Markers | Raster | None, faint: bool) -> None:
        self.plot.show_rows(sight if sight and self._fits(sight.cloud.scene.plane) else None, faint)

    def _show_map(self, drawn: DecisionMap | None) -> None:
        self.plot.show_map(drawn if drawn and self._fits(drawn.plane) else None)

    def _show_neighbors(self, scene: Scene | None, explained: Explanation | None) -> None:
        if scene is None or explained is None:
            self.plot.set(near=None)
        elif explained.model.recipe is scene.recipe:
            before, near = self.plot.near, Neighborhood.on(scene.plane, explained)
            self.plot.set(near=near)
            at = self.plot.frame()
            moved = before is not None and before.explained.probe.point != explained.probe.point
            outside = ((near.center < at.low) | (near.center > at.high)).any()
            if moved and outside and not self.state.in_gesture:
                self.plot.show_range(
                    np.minimum(at.low, near.center), np.maximum(at.high, near.center)
                )

    def _mark(
        self, scene: Scene | None, scored: Evaluation | None, cell: tuple[int, int] | None
    ) -> None:
        if not (scene and scored and cell and scored.dataset is scene.recipe.dataset):
            self.plot.mark(None)
            return
        rows = scored.in_cell(*cell)
        rows = rows[spread_sample(len(rows), MOST_MARKERS)]
        places = scene.places(scored.dataset.scored)[rows]
        self.plot.mark((styles_of(scored.dataset), places, scored.truth[rows]))

    def _note(self) -> str:
        document, plane = self.state.document, self.plot.plane
        if document is None or plane is None:
            return ""
        notes = [ROWS_SHOWN[document.view.rows]]
        if self.state.focus.mode == "rule":
            notes.append("Shaded: your rule")
        elif plane.hidden and self.results.map.value:
            notes.append("Map: a slice through the test point")
        return " · ".join(filter(None, notes))

    def _decorate(self, map_is_late: bool, hovered: int | None, note: str) -> None:
        self.plot.set(map_is_late=map_is_late, hovered=hovered, note=note)

    def _zoom(self, how: str) -> None:
        plot, scene, document = self.plot, self.results.scene.value, self.state.document
        if scene is None or document is None:
            return
        if how in ("in", "out"):
            plot.zoom(1 / 1.4 if how == "in" else 1.4)
        elif how == "neighbors" and (near := plot.near):
            reach = np.abs(near.places - near.center).max(axis=0)
            if near.edge is not None and not near.explained.model.metric.cosine:
                reach = np.maximum(reach, np.abs(near.edge - near.center).max(axis=0))
            reach = np.where(reach > 0, reach, (scene.high - scene.low) / 50)
            plot.show_range(near.center - reach, near.center + reach, 0.2)
        elif how == "reset":
            plane = scene.plane
            point = plane.place(raw_point(scene.recipe, document.point))[0]
            lanes = np.array([0.4 * (axis.levels is not None) for axis in plane.axes])
            plot.view.setAspectLocked(
                plane.true_to_scale and (document.view.scaled or not plane.axes[0].feature)
            )
            plot.show_range(
                np.minimum(scene.low, point) - lanes, np.maximum(scene.high, point) + lanes
            )


def _identity(plane: Plane) -> tuple[Any, ...]:
    """Stays the same through edits and reshuffles, which should not move the view."""
    first, raw = plane.axes[0], all(axis.size == 1 and axis.origin == 0 for axis in plane.axes)
    labels = tuple(axis.label for axis in plane.axes) if first.feature else plane.moves
    return labels, None if raw and first.feature else plane.recipe.method
