"""The tuning curve, and the ROC and precision-recall curves."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from engine.arrays import Floats, spread_sample
from engine.evaluation import Evaluation
from engine.exports.summaries import SCORE_NAMES, score_text
from engine.folds import OBJECTIVES
from engine.tuning import Curve
from gui.theme import color
from gui.widgets.drawing import NO_PEN, RIGHT, pen, polygon, write
from gui.widgets.plot import Frame, Plot

STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class TuningChart(Plot):
    picked = Signal(int)  # k

    def __init__(self) -> None:
        self.curve: Curve | None = None
        super().__init__("Score for each k", top=24)
        self._training: Floats | None = None
        self._k, self._rows = 1, 1
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_curve(self, curve: Curve, training: Floats | None, rows: int, k: int) -> None:
        self.curve, self._training, self._rows, self._k = curve, training, rows, k
        self.name_axes("k", SCORE_NAMES[curve.objective])
        self.axes[0].whole, self.axes[1].percent = True, curve.objective in OBJECTIVES["classify"]
        error = np.nan_to_num(curve.error)
        values = np.concatenate(
            [curve.mean - error, curve.mean + error, () if training is None else training]
        )
        known = values[np.isfinite(values)] if np.isfinite(values).any() else np.arange(2)
        self.show_range((0.5, known.min()), (len(curve.mean) + 0.5, known.max()), (0, 0.12))

    def paint_under(self, painter: QPainter, at: Frame) -> None:
        if (curve := self.curve) is None:
            return
        ks = np.flatnonzero(np.isfinite(curve.mean)) + 1
        mean, error = curve.mean[ks - 1], np.nan_to_num(curve.error[ks - 1])
        band = np.column_stack([np.r_[ks, ks[::-1]], np.r_[mean + error, (mean - error)[::-1]]])
        painter.setPen(NO_PEN)
        painter.setBrush(color("accent", 0.16))
        painter.drawPolygon(polygon(at.pixels(band)))
        if (
            self._training is not None
            and np.isfinite(training := self._training[: len(curve.mean)]).all()
        ):
            painter.setPen(pen("muted", 1.5, dashed=True))
            at.line(painter, np.arange(len(training)) + 1, training)
        painter.setPen(pen("accent", 2))
        at.line(painter, ks, mean)
        marks = {
            "best": curve.best_k,
            "largest within 1 SE": curve.steady_k,
            "√n": round(math.sqrt(self._rows)),
        }
        for number, (title, k) in enumerate(marks.items()):
            self._paint_mark(painter, at, f"{title}: {k}", min(k, len(curve.mean) + 1), number)
        if self._k in ks:
            painter.setPen(pen("surface", 2))
            painter.setBrush(color("text"))
            painter.drawEllipse(at.point(self._k, curve.mean[self._k - 1]), 6, 6)

    def _paint_mark(self, painter: QPainter, at: Frame, text: str, k: int, number: int) -> None:
        x, line = at.point(k, 0).x(), self.fontMetrics().height()
        painter.setPen(pen(color("muted", 0.5)))
        painter.drawLine(QPointF(x, at.box.top()), QPointF(x, at.box.bottom()))
        text += " →" * (x > at.box.right())
        box = QRectF(
            x + 4,
            at.box.bottom() - (3 - number) * line - 4,
            self.fontMetrics().horizontalAdvance(text),
            line,
        )
        if box.right() > at.box.right():
            box.moveRight(min(x, at.box.right()) - 4)
        painter.fillRect(box, color("surface", 0.8))
        write(painter, box, text, "muted")

    def paint_caption(self, painter: QPainter, box: QRectF) -> None:
        x, y = box.left(), box.center().y()
        for text, stroke in (
            ("cross-validated, ± 1 standard error (SE)", pen("accent", 2)),
            ("on the rows it has seen", pen("muted", 1.5, dashed=True)),
        ):
            painter.setPen(stroke)
            painter.drawLine(QPointF(x, y), QPointF(x + 18, y))
            write(painter, QRectF(x + 24, box.top(), box.right() - x - 24, box.height()), text)
            x += self.fontMetrics().horizontalAdvance(text) + 44
        write(
            painter,
            QRectF(x, box.top(), box.right() - x, box.height()),
            "Click to set k",
            "muted",
            RIGHT,
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if curve := self.curve:
            k = int(np.clip(round(self.frame().place(event.position())[0]), 1, len(curve.mean)))
            self.tell(event, f"k = {k}: {score_text(curve.objective, curve.mean[k - 1])}")
            if event.buttons() & Qt.MouseButton.LeftButton:
                self.picked.emit(k)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := STEPS.get(Qt.Key(event.key())):
            self.picked.emit(self._k + step)
        else:
            event.ignore()


class ThresholdChart(Plot):
    """The ROC curve, or else precision against recall. The dot is the present matrix."""

    picked = Signal(float)  # a threshold

    def __init__(self, roc: bool) -> None:
        self._places = np.empty((0, 2))
        super().__init__("ROC curve" if roc else "Precision-recall curve", top=22)
        self._roc, self._caption = roc, ""
        self._thresholds: Floats = np.empty(0)
        self.now = 0.0, 0.0
        self.name_axes(
            *(("1 − specificity", "Sensitivity") if roc else ("Sensitivity (recall)", "Precision"))
        )
        self.fit_left_axis(["0.0"])
        self.show_range((0, 0), (1, 1))
        for widget in (self, self.viewport()):  # the slider is the keyboard's way
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_scores(self, scored: Evaluation) -> None:
        if (curves := scored.curves) is None:
            return
        score, count = scored.matrix.score, len(curves.recall)
        kept = np.unique(np.r_[0, spread_sample(count, 1500), count - 1])
        if self._roc:
            x, y, self.now = (
                curves.false_positive_rate,
                curves.recall,
                (1 - score("specificity"), score("sensitivity")),
            )
            self._caption = f"ROC, area {curves.roc_area:.3f}"
        else:
            x, y, self.now = (
                curves.recall,
                curves.precision,
                (score("sensitivity"), score("precision")),
            )
            self._caption = f"Precision-recall, area {curves.average_precision:.3f}"
        self._places, self._thresholds = (
            np.column_stack([x[kept], y[kept]]),
            curves.thresholds[kept],
        )
        self.viewport().update()

    def paint_under(self, painter: QPainter, at: Frame) -> None:
        if not len(self._places):
            return
        x, y = self._places.T
        painter.setPen(pen("edge", dashed=True))
        at.line(painter, (0, 1), (0, 1) if self._roc else (y[-1], y[-1]))
        painter.setPen(pen("accent", 2))
        # Average precision is the area under steps.
        at.line(painter, *((x, y) if self._roc else (x.repeat(2)[:-1], y.repeat(2)[1:])))
        if np.isfinite(self.now).all():
            painter.setPen(pen("surface", 2))
            painter.setBrush(color("text"))
            painter.drawEllipse(at.point(*self.now), 6, 6)

    def paint_caption(self, painter: QPainter, box: QRectF) -> None:
        write(painter, box.adjusted(0, 0, 12, 0), self._caption)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if len(self._places) > 1 and event.buttons() & Qt.MouseButton.LeftButton:
            gaps = np.hypot(*(self._places[1:] - self.frame().place(event.position())).T)
            self.picked.emit(float(self._thresholds[1 + gaps.argmin()].clip(0, 1)))
