"""The rows of controls above and below the plot."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu, QPushButton

from engine.dataset import Dataset
from engine.document import View
from engine.evaluation import Evaluation
from engine.explore.scene import Scene
from engine.samples import CLASS_NAMES, Pattern
from engine.words import counted, quoted
from gui.explore.tools import EDIT_TOOLS, RULE_TOOLS, TOOLS
from gui.state.session import Mode
from gui.state.store import State
from gui.widgets.controls import (
    STRETCH,
    Choice,
    Line,
    Number,
    Slider,
    button,
    column,
    holder,
    label,
    named,
    of_kind,
    row,
    toggle,
)
from gui.widgets.panel import Panel
from gui.widgets.styles import class_styles


class AxisBar(Panel):
    def __init__(self, state: State, view_menu: QMenu) -> None:
        super().__init__(state)
        self.across = Choice("Horizontal axis", lambda name: self._choose(0, name))
        self.up = Choice("Vertical axis", lambda name: self._choose(1, name))
        view = named(QPushButton("View"), "View", "Other pictures, scaled axes, the map and zoom")
        of_kind(view, "menu").setMenu(view_menu)
        self.modes: dict[Mode, QPushButton] = {
            "edit": toggle(
                "Edit points",
                lambda on: state.enter("edit" if on else "explore"),
                "Add, move, relabel and delete training points. The file is not changed.",
            ),
            "rule": toggle(
                "Beat the model",
                lambda on: state.enter("rule" if on else "explore"),
                "Draw a rule of your own, and compare it with k-NN.",
            ),
        }
        axes = label("x", "muted"), (self.across, 30), label("y", "muted"), (self.up, 30)
        for choice in (self.across, self.up):
            choice.setMaximumWidth(220)
        self.setLayout(row(*axes, view, STRETCH, *self.modes.values()))
        self.bind_document(lambda d: (self.results.scene.value, d.view.picture), self._show_axes)
        self.bind(lambda: (state.focus.mode,), self._show_mode)

    def _choose(self, axis: int, name: str) -> None:
        """Choosing the other axis's feature swaps the two."""
        names = [choice.currentText() or None for choice in (self.across, self.up)]
        if names[1 - axis] == name:
            names[1 - axis] = self._shown[axis]
        names[axis] = name
        self.state.show(x=names[0], y=names[1], picture="features")

    def _show_axes(self, scene: Scene | None, picture: str) -> None:
        names = scene.recipe.dataset.choice.features if scene else ()
        on_features = scene is not None and picture != "parallel"
        self._shown = (
            [axis.feature for axis in scene.plane.axes] if scene and on_features else [None, None]
        )
        for choice, name in zip((self.across, self.up), self._shown, strict=True):
            choice.setPlaceholderText(
                {"components": "component", "parallel": "all"}.get(picture, "")
            )
            choice.offer(names)
            choice.select(name)
            choice.setEnabled(len(names) > 1)

    def _show_mode(self, mode: Mode) -> None:
        for name, switch in self.modes.items():
            switch.setChecked(name == mode)


class ToolBar(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.tools = {
            name: toggle(tool.title, partial(self._take, name), tool.teaching)
            for name, tool in TOOLS.items()
            if tool.title
        }
        self.brush = Choice(
            "Label",
            lambda _: None,
            teaching="The label that the tool gives. Type a new one to add a class.",
            letters=8,
        )
        self.brush.setEditable(True)
        self.brush.setInsertPolicy(Choice.InsertPolicy.NoInsert)
        self.brush.textActivated.connect(lambda text: state.look(brush=text))
        if field := self.brush.lineEdit():
            field.textEdited.connect(lambda text: state.look(brush=text.strip()))
        for switch in self.tools.values():
            switch.hide()
        self.hint = Line(kind="muted")
        self.setLayout(row(*self.tools.values(), 6, self.brush, 4, (self.hint, 1), gap=4))
        self.bind(lambda: (state.focus.mode, state.focus.tool), self._show_tools)
        self.bind(
            lambda: (self.results.dataset.value, state.brush, state.focus.mode), self._show_brush
        )

    def _take(self, name: str, _: bool) -> None:
        self.state.look(tool=name)
        self._show_tools(self.state.focus.mode, name)

    def _show_tools(self, mode: Mode, tool: str) -> None:
        for name, switch in self.tools.items():
            switch.setVisible(name in (EDIT_TOOLS if mode == "edit" else RULE_TOOLS))
            switch.setChecked(name == tool)
        self.hint.setText(TOOLS[tool].teaching)

    def _show_brush(self, dataset: Dataset | None, brush: str, mode: Mode) -> None:
        if dataset is None:
            return
        lettered = (
            mode == "edit"
            and dataset.choice.task == "classify"
            and set(dataset.classes) <= set(CLASS_NAMES)
        )
        names = CLASS_NAMES if lettered else dataset.classes
        self.brush.setVisible(dataset.choice.task != "similar")
        self.brush.offer(names)
        for code in range(min(len(names), 50)):
            self.brush.setItemIcon(code, class_styles(names).icon(code))
        if self.brush.currentText().strip() != brush:
            self.brush.select(brush)
            self.brush.setEditText(brush)


class PatternBar(Panel):
    """For generated data."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows = Number("Rows", lambda rows: self._change(rows=rows), 10, 1_000_000)
        self.rows.setSingleStep(50)
        self.noise = Slider(
            "Noise",
            lambda value: self._change(noise=value / 100),
            0,
            100,
            "How much the classes overlap",
        )
        self.imbalance = Slider(
            "Imbalance",
            lambda value: self._change(minority=(50 - value) / 100),
            0,
            48,
            "How much rarer the second class is",
        )
        again = button("Draw again", lambda: self._change(seed=self._pattern.seed + 1))
        parts = (("Rows", self.rows), ("Noise", self.noise), ("Imbalance", self.imbalance))
        self.setLayout(
            row(
                *(item for title, control in parts for item in (label(title, "muted"), control, 4)),
                again,
            )
        )
        self.bind_document(lambda document: (document.pattern,), self._show)

    def _change(self, **changes: Any) -> None:
        self.state.regenerate(replace(self._pattern, **changes))

    def _show(self, pattern: Pattern | None) -> None:
        if pattern:
            self._pattern = pattern
            self.rows.select(pattern.rows)
            self.noise.select(round(pattern.noise * 100))
            self.imbalance.select(round(50 - pattern.minority * 100))


class Footnotes(Panel):
    """What the plot hides, and which rows it marks."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.hidden_text, self.marked_text = Line(kind="muted"), Line()
        self.only_two = button(
            "Use only these two",
            self._use_plotted,
            "Switches to a model of just the plotted features. Undo brings the others back.",
            "link",
        )
        self._hidden = holder(row(self.hidden_text, self.only_two, STRETCH))
        self.next = button("Next row", lambda: self._visit(1), "Makes it the test point", "link")
        links = (
            button("Previous", lambda: self._visit(-1), kind="link"),
            self.next,
            button("Unmark", lambda: state.look(cell=None), kind="link"),
        )
        self._marked = of_kind(holder(row((self.marked_text, 1), *links, margin=4)), "hint")
        self.setLayout(column(self._marked, self._hidden, gap=2))
        results = self.results
        self.bind_document(lambda d: (results.scene.value, d.view), self._show_hidden)
        self.bind(lambda: (results.evaluation.value, state.focus.cell), self._show_marked)

    def _use_plotted(self) -> None:
        if scene := self.results.scene.fresh:
            self.state.configure("Use Only the Plotted Features", features=scene.plane.moves)

    def _show_hidden(self, scene: Scene | None, view: View) -> None:
        hidden = scene.plane.hidden if scene and view.picture != "parallel" else 0
        self._hidden.setVisible(hidden > 0)
        on_features = bool(scene and scene.plane.axes[0].feature)
        self.only_two.setVisible(on_features)
        unseen = counted(hidden, "feature" if on_features else "dimension")
        self.hidden_text.setText(f"Distances also use {unseen} that the plot does not show.")

    def _show_marked(self, scored: Evaluation | None, cell: tuple[int, int] | None) -> None:
        shown = bool(scored and cell and max(cell) < len(scored.dataset.classes))
        self._marked.setVisible(shown)
        if scored and cell and shown:
            said, true = (quoted(scored.dataset.classes[code]) for code in cell)
            rows = counted(int(scored.matrix.counts[cell]), "row")
            self.marked_text.setText(f"Marked: {rows} predicted {said}, truly {true}")

    def _visit(self, step: int) -> None:
        scored, cell, document = (
            self.results.evaluation.fresh,
            self.state.focus.cell,
            self.state.document,
        )
        if scored and cell and document and len(positions := scored.in_cell(*cell)):
            now = np.flatnonzero(scored.dataset.scored.rows[positions] == document.point.row)
            place = now[0] + step if len(now) else min(0, step)
            self.state.inspect_scored(int(positions[place % len(positions)]))
