"""The scores as tables. Pointing at one shows where it comes from."""

from engine.evaluation import Evaluation
from engine.exports.summaries import baseline_text, score_lines
from engine.scores import LABELS, RATES, Working
from engine.words import percent
from gui.state.store import State
from gui.widgets.controls import column, label, of_kind
from gui.widgets.panel import Panel
from gui.widgets.sheet import Cell, Heading, Sheet
from gui.widgets.styles import styles_of

OVERALL = ("accuracy", "balanced_accuracy", "kappa")
INVITATION = "Point at a score to see its arithmetic, and its cells in the matrix."


class ScoresPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.overall, self.per_class = Sheet("Overall scores"), Sheet("Scores for each class")
        self.overall.horizontalHeader().hide()
        self.overall.horizontalHeader().setStretchLastSection(True)
        self.overall.setFixedHeight(self.overall.height_for(len(OVERALL)))
        self.overall.pointed.connect(self._point_overall)
        self.per_class.pointed.connect(self._point_class)
        self.baseline, self.working = label(wrap=True), label(kind="muted", wrap=True)
        self.working.setFixedHeight(2 * self.fontMetrics().height() + 2)
        self.setLayout(
            column(
                label("Scores", "heading"),
                self.overall,
                self.baseline,
                (self.per_class, 1),
                self.working,
            )
        )
        self._has_classes = False
        self.bind(lambda: (self.results.evaluation.value,), self._show)
        self.bind(lambda: (self.results.evaluation.value, state.focus.score), self._work_out)

    def _point_overall(self, line: int, _: int) -> None:
        self.overall.mark(line)
        self.state.look(score=(OVERALL[line], None) if line >= 0 and self._has_classes else None)

    def _point_class(self, line: int, place: int) -> None:
        self.per_class.mark(line, self.per_class.chosen)
        rates = dict(enumerate(RATES, 1))
        self.state.look(
            score=(rates[place], line - 1 if line else None) if place in rates else None
        )

    def _show(self, scored: Evaluation | None) -> None:
        self._has_classes = bool(scored and scored.dataset.classes)
        for widget in (self.per_class, self.baseline, self.working):
            widget.setVisible(self._has_classes)
        if scored is None:
            self.overall.clear()
            return
        wanted = [LABELS[name] for name in OVERALL]
        lines = [line for line in score_lines(scored) if line[0] in wanted or not self._has_classes]
        headings = Heading("Score", width=140), Heading("Value", True, width=70), Heading("Remark")
        self.overall.fill(
            headings,
            len(lines),
            lambda line, place: Cell(lines[line][place], "muted" if place == 2 else "text"),
        )
        if self._has_classes:
            self.baseline.setText(baseline_text(scored))
            of_kind(self.baseline, "muted" if scored.beats_baseline else "remark")
            self._fill_classes(scored)

    def _fill_classes(self, scored: Evaluation) -> None:
        matrix, styles, names = scored.matrix, styles_of(scored.dataset), list(RATES)

        def cell(line: int, place: int) -> Cell:
            code = line - 1 if line else None
            if place == 0:
                return (
                    Cell("Macro average")
                    if code is None
                    else Cell(matrix.classes[code], marker=(styles, code))
                )
            if place > len(names):
                return Cell(
                    f"{matrix.total if code is None else matrix.margins[2][code]:,}", "muted"
                )
            return Cell(percent(matrix.rate_of(names[place - 1], code)))

        rates = (Heading(LABELS[name], True, width=64) for name in names)
        self.per_class.fill(
            [Heading("Class"), *rates, Heading("Rows", True)], len(matrix.classes) + 1, cell
        )
        self.per_class.fit_columns()
        self.per_class.mark(None, 0 if matrix.positive is None else matrix.positive + 1)
        self.per_class.setFixedHeight(self.per_class.height_for(min(len(matrix.classes) + 1, 6)))

    def _work_out(self, scored: Evaluation | None, score: tuple[str, int | None] | None) -> None:
        working = working_of(scored, score)
        self.working.setText(working.text if working else INVITATION)
        of_kind(self.working, "" if working else "muted")


def working_of(scored: Evaluation | None, score: tuple[str, int | None] | None) -> Working | None:
    fits = scored and score and (score[1] or 0) < len(scored.dataset.classes)
    return scored.matrix.working(*score) if scored and score and fits else None
