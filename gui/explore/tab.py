"""Lays out the Explore tab."""

from PySide6.QtWidgets import QMenu, QSplitter, QVBoxLayout, QWidget

from engine.document import Document
from gui.explore.answer import AnswerPanel
from gui.explore.arithmetic import ArithmeticWindow
from gui.explore.bars import AxisBar, Footnotes, PatternBar, ToolBar
from gui.explore.live_scores import LiveScores
from gui.explore.neighbors import NeighborPanel
from gui.explore.parallel import Parallel
from gui.explore.plot_panel import PlotPanel
from gui.explore.point_editor import PointEditor
from gui.explore.rule_panel import RulePanel
from gui.explore.strip import Strip
from gui.state.store import State
from gui.widgets.controls import column, divider, holder, row
from gui.widgets.panel import Panel


class ExploreTab(Panel):
    def __init__(self, state: State, view_menu: QMenu) -> None:
        super().__init__(state)
        self.axes, self.tools, self.pattern = (
            AxisBar(state, view_menu),
            ToolBar(state),
            PatternBar(state),
        )
        self.picture, self.parallel = PlotPanel(state), Parallel(state)
        self.plot = self.picture.plot
        self.footnotes, self.strip = Footnotes(state), Strip(state)
        self.answer, self.point = AnswerPanel(state), PointEditor(state)
        self.neighbors, self.scores = NeighborPanel(state), LiveScores(state)
        self.rule = RulePanel(state)
        self.arithmetic: ArithmeticWindow | None = None

        above = _inset(column(self.axes, self.tools, self.pattern), 8, 0)
        below = row(12, self.footnotes, 12, gap=0)
        middle = column(above, (self.picture, 1), (self.parallel, 1), below, self.strip, gap=0)
        self._about_point: QWidget = holder(
            column(
                self.answer,
                (self.point, 2),
                (self.neighbors, 1),
                divider(),
                (self.scores, 9),
                gap=5,
            )
        )
        side = holder(_inset(column(self._about_point, self.rule), 8, 8))
        side.setMinimumWidth(330)
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.splitter.setAccessibleName("Plot and answer")
        self.splitter.addWidget(holder(middle))
        self.splitter.addWidget(side)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([640, 400])
        self.setLayout(column(self.splitter))
        for hidden in (self.tools, self.pattern, self.parallel, self.rule):
            hidden.hide()
        self.bind_document(
            lambda document: (state.focus.mode, *_layout_of(document)), self._arrange
        )
        self.bind(lambda: (state.focus.worked is not None,), self._show_arithmetic)
        self.needs(tuple, state.why_empty)

    def _arrange(self, mode: str, parallel: bool, generated: bool, has_target: bool) -> None:
        self.tools.setVisible(mode != "explore")
        self.pattern.setVisible(generated and mode == "explore")
        self.picture.setVisible(not parallel)
        self.parallel.setVisible(parallel)
        self.strip.setVisible(has_target and mode != "rule")
        self.scores.setVisible(has_target)
        self._about_point.setVisible(mode != "rule")
        self.rule.setVisible(mode == "rule")

    def _show_arithmetic(self, shown: bool) -> None:
        if shown and self.arithmetic is None:
            self.arithmetic = ArithmeticWindow(self.state, self)
        if self.arithmetic:
            self.arithmetic.setVisible(shown)


def _layout_of(document: Document) -> tuple[bool, bool, bool]:
    generated = document.pattern is not None and document.pattern.rows > 0 and not document.edits
    return document.view.picture == "parallel", generated, document.settings.task != "similar"


def _inset(layout: QVBoxLayout, top: int, bottom: int) -> QVBoxLayout:
    layout.setContentsMargins(12, top, 12, bottom)
    return layout
