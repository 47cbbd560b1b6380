"""The table of neighbors."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from engine.explore.probe import Explanation
from engine.explore.scene import Scene
from engine.features import value_text
from engine.model import Model
from engine.words import even_number, short_number
from gui.explore.point_editor import plotted_first
from gui.state.store import State
from gui.theme import color
from gui.widgets.controls import STRETCH, button, column, label, row
from gui.widgets.panel import Panel
from gui.widgets.sheet import Cell, Heading, Sheet
from gui.widgets.styles import styles_of

PARTS = (
    "The distance, split by feature. The features on the plot are in color, and the others in "
    "gray. Hover over a bar for the names."
)
MOST_PARTS = 40


class NeighborPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.sheet = Sheet("Neighbors")
        self.sheet.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self.sheet.setMinimumHeight(self.sheet.height_for(3) + 10)
        self.sheet.pointed.connect(lambda line, _: state.look(hovered=line if line >= 0 else None))
        self.sheet.picked.connect(lambda line: state.look(worked=line))
        link = button(
            "Show the arithmetic",
            lambda: state.look(worked=0),
            "Or click any neighbor below.",
            "link",
        )
        self.setLayout(column(row(label("Neighbors", "heading"), STRETCH, link), self.sheet, gap=0))
        self._explained: Explanation | None = None
        self._names: tuple[str, ...] = ()
        self._plotted: list[str | None] = []
        self._headings: list[Heading] = []
        results = self.results
        self.bind(
            lambda: (results.scene.value, e.model) if (e := results.explanation.value) else None,
            self._head,
        )
        self.bind(lambda: (results.scene.value, results.explanation.value), self._show)
        self.bind(lambda: (state.focus.hovered, state.focus.worked), self._light)
        self.needs(lambda: () if results.explanation.problem else (results.explanation,))

    def _head(self, scene: Scene | None, model: Model) -> None:
        dataset = model.dataset
        self._names = plotted_first(scene, dataset.choice.features)
        self._plotted = [axis.feature for axis in scene.plane.axes] if scene else []
        title = "Class" if dataset.classes else "Value" if dataset.choice.target else ""
        longest = max(map(self.fontMetrics().horizontalAdvance, (title, *dataset.classes[:50])))
        self._headings = [
            Heading("#", True, "The rank. Tied neighbors have the same one.", 30),
            Heading(
                "Row",
                True,
                "The data row in the file, from 1.",
                20 + 8 * len(f"{dataset.train.table.rows:,}"),
            ),
            Heading(title, width=min(110, longest + 30) if dataset.classes else 0),
            Heading("Distance", True, "From the test point, after scaling."),
            Heading("Weight", True, "Its say in the vote."),
            Heading("By feature", False, PARTS, 76),
        ]
        for name in self._names:
            self._headings.append(Heading(name, name not in dataset.features.levels))
            self._headings.append(Heading("scaled", True, f"{name}, after scaling"))

    def _show(self, scene: Scene | None, explained: Explanation | None) -> None:
        self._explained = explained
        if explained is None:
            self.sheet.clear()
        else:
            self.sheet.fill(self._headings, len(explained.positions), self._cell)

    def _light(self, hovered: int | None, worked: int | None) -> None:
        self.sheet.mark(hovered, worked)
        if hovered is not None and not self.sheet.underMouse():
            across = self.sheet.horizontalScrollBar().value()
            self.sheet.scrollTo(self.sheet.rows.index(hovered, 0))
            self.sheet.horizontalScrollBar().setValue(across)

    def _cell(self, line: int, place: int) -> Cell:
        found = self._explained
        assert found is not None
        dataset = found.model.dataset
        if place == 0:
            tied = np.count_nonzero(found.ranks == found.ranks[line]) > 1
            return Cell(f"{'=' if tied else ''}{found.ranks[line]}", "muted")
        if place == 1:
            return Cell(f"{found.rows[line] + 1:,}")
        if place == 2:
            styles = styles_of(dataset)
            return Cell(
                dataset.label(found.truth[line]), marker=(styles, styles.slot(found.truth[line]))
            )
        if place == 3:
            return Cell(even_number(found.distances[line]))
        if place == 4:
            return Cell(short_number(found.weights[line]))
        if place == 5:
            return self._parts_cell(found, line)
        name = self._names[(place - 6) // 2]
        if place % 2 == 0:
            return Cell(value_text(dataset.features.value(found.raw, line, name)))
        numeric = name not in dataset.features.levels
        return Cell(
            short_number(dataset.features.column(found.scaled, name)[line]) if numeric else "",
            "muted",
        )

    def _parts_cell(self, found: Explanation, line: int) -> Cell:
        names, parts = found.model.dataset.features.names, found.parts[line]
        largest = np.argsort(-parts, kind="stable")[:MOST_PARTS].tolist()
        text = "\n".join(f"{names[at]}: {short_number(parts[at])}" for at in largest[:8])
        return Cell(text, teaching=text, paint=partial(self._paint_parts, found, line, largest))

    def _paint_parts(
        self, found: Explanation, line: int, largest: list[int], painter: QPainter, box: QRectF
    ) -> None:
        features, parts = found.model.dataset.features, found.parts[line]
        scale = box.width() / (float(found.distances[-1]) or 1.0)
        x, top = box.left(), box.center().y() - 4
        painter.fillRect(QRectF(x, top, found.distances[line] * scale, 8), color("muted", 0.2))
        shown = [features.positions[name] for name in self._plotted if name in features.positions]
        for number, at in enumerate([*shown, *(at for at in largest if at not in shown)]):
            ink = (
                color("accent", 1 - 0.45 * number)
                if at in shown
                else color("muted", 0.5 * (1 - number % 2))
            )
            painter.fillRect(QRectF(x, top, parts[at] * scale, 8), ink)
            x += parts[at] * scale
