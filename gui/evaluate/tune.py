"""Choosing k, the other settings and the features, from training rows alone."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from engine.arrays import Floats
from engine.dataset import Dataset
from engine.errors import MAX_K
from engine.exports.summaries import score_text
from engine.folds import OBJECTIVES
from engine.settings import TITLES, Settings
from engine.tuning import LEAVE_ONE_OUT, Contender, Curve, Importance
from gui.evaluate.charts import TuningChart
from gui.state.runner import STOPPED
from gui.state.store import State
from gui.widgets.controls import STRETCH, Choice, Line, Number, button, column, divider, label, row
from gui.widgets.drawing import exportable, fill, pen
from gui.widgets.panel import Panel
from gui.widgets.sheet import Cell, Heading, Sheet

FOLDS = {5: "5 folds", 10: "10 folds", 20: "20 folds", LEAVE_ONE_OUT: "Leave one out"}
CROSS_VALIDATION = (
    "The training rows are cut into folds, and each fold is predicted from the others, with the "
    "scaling learned afresh. Test rows are never looked at."
)
IMPORTANCE = "How much worse the cross-validated score gets when a feature's values are shuffled."
SWITCH = 3


class CurvePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.chart = TuningChart()
        self.chart.picked.connect(state.set_k)
        self.setLayout(column(self.chart))
        results = self.results
        self.bind_document(
            lambda d: (results.curve.value, results.training_curve.fresh, d.settings.k), self._show
        )
        self.needs(lambda: (results.curve,))

    def _show(self, curve: Curve | None, training: Floats | None, k: int) -> None:
        if curve and (dataset := self.results.dataset.value):
            self.chart.show_curve(curve, training, len(dataset.train), k)


class ContendersPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.start = button(
            "Find best settings",
            self._start,
            "Tries every scaling, distance and weighting, each at its best k.",
        )
        self.sheet = Sheet("Settings, the best first")
        self.sheet.picked.connect(self._apply)
        self.sheet.pointed.connect(lambda line, _: self.sheet.mark(line, self.sheet.chosen))
        self._body = Panel(state)
        self._body.setLayout(column(self.sheet))
        stage = self.results.contenders
        self._body.needs(lambda: () if stage.problem == STOPPED else (stage,), self._why_empty)
        self.setLayout(
            column(row(label("Other settings", "heading"), STRETCH, self.start), (self._body, 1))
        )
        self._ranked: list[Contender] = []
        self.bind_document(lambda d: (stage.value, d.settings), self._show)
        self.bind(
            lambda: (stage.running,),
            lambda running: self.start.setText("Stop" if running else "Find best settings"),
        )

    def _why_empty(self) -> str:
        stage = self.results.contenders
        invitation = "Compare the scalings, distances and weightings. Then click a row to use it."
        return "" if stage.value or stage.running or stage.problem else invitation

    def _start(self) -> None:
        stage = self.results.contenders
        if stage.running:
            stage.stop()
        else:
            stage.forget()
            self.state.look(comparing=self.results.dataset.fresh)
            self.state.graph.refresh()

    def _apply(self, line: int) -> None:
        best = self._ranked[line]
        self.state.configure(
            "Apply Settings",
            scaling=best.scaling,
            metric=best.metric,
            weights=best.weights,
            k=best.k,
        )

    def _show(self, ranked: list[Contender] | None, settings: Settings) -> None:
        self._ranked = ranked = ranked or []

        def cell(line: int, place: int) -> Cell:
            one = ranked[line]
            score = (
                f"{score_text(one.objective, one.score)} ± {score_text(one.objective, one.error)}"
            )
            titles = (
                TITLES["scaling"][one.scaling],
                TITLES["metric"][one.metric],
                TITLES["weights"][one.weights],
            )
            return Cell(
                (str(line + 1), *titles, str(one.k), score)[place], "text" if place else "muted"
            )

        headings = [
            Heading("#", True, width=32),
            Heading("Scaling", width=74),
            Heading("Distance", width=84),
            Heading("Votes", width=116),
            Heading("k", True, width=36),
            Heading("Score", True, "Cross-validated, ± one standard error", 116),
        ]
        self.sheet.fill(headings, len(ranked), cell)
        now = settings.scaling, settings.metric, settings.weights, settings.k
        in_use = (
            n
            for n, one in enumerate(ranked)
            if (one.scaling, one.metric, one.weights, one.k) == now
        )
        self.sheet.mark(None, next(in_use, None))


class ImportancePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.start = button(
            "Measure", lambda: state.look(weighing=self.results.dataset.fresh), IMPORTANCE
        )
        self.sheet = Sheet("Feature importance")
        exportable(self.sheet, "Feature importance")
        self.sheet.picked.connect(self._switch_off)
        self.sheet.pointed.connect(lambda line, _: self.sheet.mark(line))
        body, stage = Panel(state), self.results.importances
        body.setLayout(column(self.sheet))
        body.needs(lambda: (stage,), lambda: IMPORTANCE * self._on_request())
        title = label("Feature importance", "heading")
        title.setMinimumHeight(self.start.sizeHint().height())
        self.setLayout(column(row(title, STRETCH, self.start), (body, 1)))
        self._found: list[Importance] = []
        self.bind(lambda: (stage.value,), self._show)
        self.bind(lambda: (self._on_request(),), self.start.setVisible)

    def _on_request(self) -> bool:
        stage = self.results.importances
        return stage.current and stage.value is None and not stage.problem

    def _switch_off(self, line: int) -> None:
        if self.sheet.currentIndex().column() == SWITCH and len(self._found) > 1:
            self.state.use_feature(self._found[line].feature, False)

    def _show(self, found: list[Importance] | None) -> None:
        self._found = found = found or []
        low = min([0.0, *(one.loss - one.error for one in found)])
        span = max([0.0, *(one.loss + one.error for one in found)]) - low or 1.0

        def paint_bar(one: Importance, painter: QPainter, box: QRectF) -> None:
            zero, end, near, far = (
                box.left() + (value - low) / span * box.width()
                for value in (0, one.loss, one.loss - one.error, one.loss + one.error)
            )
            middle = box.center().y()
            fill(
                painter,
                QRectF(min(zero, end), middle - 5, max(1, abs(end - zero)), 10),
                "accent" if one.loss > 0 else "edge",
                2,
            )
            painter.setPen(pen("text"))
            painter.drawLine(QPointF(near, middle), QPointF(far, middle))

        def cell(line: int, place: int) -> Cell:
            one = found[line]
            if place == SWITCH:
                return Cell("Switch off" * (len(found) > 1), "link")
            text = score_text(one.objective, one.loss) if place else one.feature
            return Cell(text, paint=partial(paint_bar, one) if place == 1 else None)

        headings = (
            Heading("Feature", width=170),
            Heading("Loss if shuffled", False, IMPORTANCE, 140),
            Heading("", True, width=62),
            Heading("", width=80),
        )
        self.sheet.fill(headings, len(found), cell)
        self.sheet.stretch(1)


class TunePage(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.objective = Choice(
            "Score to tune for", lambda name: state.look(objective=name), letters=14
        )
        self.folds = Choice(
            "Folds", lambda folds: state.look(folds=folds), FOLDS, CROSS_VALIDATION, 11
        )
        self.max_k = Number("Largest k", lambda k: state.look(max_k=k), 2, MAX_K)
        self.best = button("Use the best k", self._use_best)
        self.curve, self.contenders, self.importance = (
            CurvePanel(state),
            ContendersPanel(state),
            ImportancePanel(state),
        )
        controls = row(
            label("Tune for", "muted"),
            self.objective,
            label("by", "muted"),
            self.folds,
            Line("of the training rows, up to k =", "muted"),
            self.max_k,
            STRETCH,
            self.best,
        )
        below = row((self.contenders, 1), divider(upright=True), (self.importance, 1), gap=12)
        self.setLayout(column(controls, (self.curve, 6), divider(), (below, 5), margin=12, gap=8))
        self.bind(
            lambda: (
                self.results.dataset.value,
                state.focus.objective,
                state.focus.folds,
                state.focus.max_k,
            ),
            self._show,
        )
        self.bind(lambda: (self.results.curve.fresh,), self._offer_best)

    def _use_best(self) -> None:
        if curve := self.results.curve.fresh:
            self.state.set_k(curve.best_k)

    def _offer_best(self, curve: Curve | None) -> None:
        self.best.setText(f"Use the best k, {curve.best_k}" if curve else "Use the best k")
        self.best.setEnabled(curve is not None)

    def _show(self, dataset: Dataset | None, objective: str | None, folds: int, max_k: int) -> None:
        offered = OBJECTIVES.get(dataset.choice.task, {}) if dataset else {}
        self.objective.offer(offered)
        self.objective.select(objective if objective in offered else next(iter(offered), None))
        self.folds.select(folds)
        self.max_k.select(max_k)
