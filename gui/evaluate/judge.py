"""How good the model is: the matrix, the scores, the curves and the rows behind them."""

from engine.evaluation import Evaluation
from engine.exports.summaries import scored_rows_text
from gui.evaluate.charts import ThresholdChart
from gui.evaluate.rows import RowsPanel
from gui.evaluate.scores import ScoresPanel, working_of
from gui.state.store import State
from gui.widgets.controls import (
    STRETCH,
    Choice,
    Line,
    Slider,
    button,
    column,
    divider,
    holder,
    label,
    row,
)
from gui.widgets.fit_plot import FitPlot
from gui.widgets.matrix import MatrixView
from gui.widgets.panel import Panel

POSITIVE = "The class that sensitivity, specificity, precision and the curves are about."
THRESHOLD = (
    "The share of the vote from which the positive class wins. You can also drag along a curve."
)


class MatrixPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.title, self.rows = label(kind="heading"), Line(kind="muted")
        self.shares = Choice(
            "Show",
            lambda shares: state.look(shares=shares),
            {False: "Counts", True: "Shares of each true class"},
            letters=7,
        )
        self.positive = Choice(
            "Positive class",
            lambda name: state.configure("Choose Positive Class", positive=name),
            teaching=POSITIVE,
            letters=17,
        )
        self.matrix, self.fit = MatrixView("Confusion matrix", detailed=True), FitPlot()
        self.matrix.picked.connect(lambda cell: state.look(cell=cell, listing="errors"))
        self.fit.picked.connect(state.inspect_scored)
        self._choices = holder(
            row(label("Positive class", "muted"), self.positive, STRETCH, self.shares)
        )
        self.setLayout(
            column(row(self.title, (self.rows, 1)), self._choices, (self.matrix, 1), (self.fit, 1))
        )
        scored = self.results.evaluation
        self.bind(lambda: (scored.value, state.focus.cell, state.focus.shares), self._show)
        self.bind(
            lambda: (scored.value, state.focus.score),
            lambda *now: self.matrix.light(working_of(*now)),
        )

    def _show(self, scored: Evaluation | None, cell: tuple[int, int] | None, shares: bool) -> None:
        if scored is None:
            return
        classes = scored.dataset.classes
        self.title.setText("Confusion matrix" if classes else "Predicted against actual")
        self.rows.setText(scored_rows_text(scored.dataset))
        for widget in (self.matrix, self._choices):
            widget.setVisible(bool(classes))
        self.fit.setVisible(not classes)
        if not classes:
            self.fit.show_fit(scored)
            return
        macro: dict[str | None, str] = {} if len(classes) == 2 else {None: "none (macro averages)"}
        self.positive.offer(macro | {name: name for name in classes})
        self.positive.select(None if scored.positive is None else classes[scored.positive])
        self.shares.select(shares)
        self.matrix.show_matrix(scored.matrix, cell, shares)


class CurvesPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.roc, self.precision = ThresholdChart(True), ThresholdChart(False)
        for chart in (self.roc, self.precision):
            chart.picked.connect(self._set)
        self.threshold = Slider(
            "Threshold", lambda value: self._set(value / 100), 0, 100, THRESHOLD
        )
        self.value = label()
        self.value.setMinimumWidth(self.fontMetrics().horizontalAdvance("majority") + 4)
        self.reset = button("Reset", lambda: self._set(None), "Back to the majority vote", "link")
        self._controls = holder(
            row(label("Threshold", "muted"), (self.threshold, 1), self.value, self.reset)
        )
        self.setLayout(column((row(self.roc, self.precision, gap=0), 1), self._controls))
        self.bind_document(
            lambda d: (self.results.evaluation.value, d.settings.threshold), self._show
        )
        self.needs(tuple, self._why_not)

    def _why_not(self) -> str:
        scored = self.results.evaluation.value
        if scored is None or scored.curves:
            return ""
        if scored.positive is None:
            return "Choose a positive class to see its ROC and precision-recall curves."
        return "The curves need scored rows both in and out of the positive class."

    def _set(self, threshold: float | None) -> None:
        if self._controls.isVisible():
            self.state.configure("Move Threshold", threshold=threshold)

    def _show(self, scored: Evaluation | None, threshold: float | None) -> None:
        if scored and scored.dataset.classes:
            self.roc.show_scores(scored)
            self.precision.show_scores(scored)
            self._controls.setVisible(len(scored.dataset.classes) == 2)
        self.threshold.select(50 if threshold is None else round(threshold * 100))
        self.value.setText("majority" if threshold is None else f"{threshold:.0%}")
        self.reset.setEnabled(threshold is not None)


class JudgePage(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.matrix, self.scores = MatrixPanel(state), ScoresPanel(state)
        self.rows, self.curves = RowsPanel(state), CurvesPanel(state)
        self._left = column((self.matrix, 1), self.rows, gap=8)
        self._right = column(self.scores, (self.curves, 1), gap=8)
        sides = (self._left, 1), divider(upright=True), (self._right, 1)
        self.setLayout(row(*sides, margin=12, gap=12))
        self.bind(
            lambda: (len(d.classes),) if (d := self.results.dataset.value) else None, self._arrange
        )
        self.needs(lambda: (self.results.evaluation,))

    def _arrange(self, classes: int) -> None:
        self.curves.setVisible(classes > 0)
        (self._left if classes else self._right).addWidget(self.rows, 4)
        self._left.setStretch(0, 5 if classes <= 4 else 8 if classes <= 12 else 14)
