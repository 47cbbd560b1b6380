"""The confusion matrix that stays in sight beside the plot."""

from engine.evaluation import Evaluation
from engine.exports.summaries import score_lines, scored_rows_text
from gui.state.store import State
from gui.widgets.controls import Line, column, label, row
from gui.widgets.fit_plot import FitPlot
from gui.widgets.panel import Panel
from gui.widgets.score_card import ScoreCard

NO_BETTER = "No better than always guessing the largest class."


class LiveScores(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.title, self.rows = label(kind="heading"), Line(kind="muted")
        self.card = ScoreCard("Confusion matrix")
        self.card.matrix.picked.connect(lambda cell: state.look(cell=cell))
        self.fit: FitPlot | None = None
        self.remark = Line(kind="muted")
        self._column = column(row(self.title, (self.rows, 1)), (self.card, 1), self.remark, gap=4)
        self.setLayout(self._column)
        self.bind(lambda: (self.results.evaluation.value, state.focus.cell), self._show)
        self.needs(lambda: (self.results.evaluation,))

    def _show(self, scored: Evaluation | None, cell: tuple[int, int] | None) -> None:
        classes = len(scored.dataset.classes) if scored else 2
        line = self.fontMetrics().height()
        self.setMaximumHeight(
            line * (13 if not classes else 10 if classes <= 2 else 8 + min(classes, 8))
        )
        self.title.setText("Confusion matrix" if classes else "Predicted against actual")
        self.rows.setText(scored_rows_text(scored.dataset) if scored else "")
        self.card.setVisible(bool(classes))
        if not classes and self.fit is None:
            self.fit = FitPlot()
            self.fit.picked.connect(self.state.inspect_scored)
            self._column.insertWidget(1, self.fit, 1)
        if self.fit:
            self.fit.setVisible(not classes)
        if classes:
            self.card.show_matrix(scored.matrix if scored else None, cell)
            self.remark.setText("" if not scored or scored.beats_baseline else NO_BETTER)
        elif scored and self.fit:
            self.fit.show_fit(scored)
            self.remark.setText(
                "    ".join(f"{name} {value}" for name, value, _ in score_lines(scored))
            )
        self.remark.setVisible(bool(self.remark.text()))
