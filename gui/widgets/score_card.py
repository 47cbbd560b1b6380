"""A small confusion matrix with its three headline scores."""

from PySide6.QtWidgets import QWidget

from engine.scores import LABELS, Matrix
from engine.words import quoted
from gui.widgets.controls import STRETCH, Line, column, label, named, row
from gui.widgets.matrix import MatrixView

TEACHING = {
    "accuracy": "The share of rows that are predicted right.",
    "sensitivity": "Of the rows that truly are the class, the share that is found.",
    "specificity": "Of the rows that are not the class, the share that is left alone.",
}


class ScoreCard(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.matrix = MatrixView(name)
        self.values = {score: named(label(kind="heading"), LABELS[score]) for score in TEACHING}
        self.scope = Line(kind="muted")
        scores = [
            row(label(LABELS[score], "muted"), STRETCH, value)
            for score, value in self.values.items()
        ]
        beside = column(STRETCH, *scores, self.scope, STRETCH, gap=3)
        beside.addStrut(self.fontMetrics().horizontalAdvance("Specificity   100.0%"))
        self.setLayout(row((self.matrix, 1), beside, gap=12))
        self.scope.setMaximumWidth(self.fontMetrics().horizontalAdvance("Specificity     100.0%"))

    def show_matrix(self, matrix: Matrix | None, chosen: tuple[int, int] | None = None) -> None:
        self.matrix.show_matrix(matrix, chosen)
        for score, value in self.values.items():
            value.setText(matrix.score_text(score) if matrix else "–")
            working = matrix.working_text(score) if matrix else ""
            named(value, LABELS[score], f"{TEACHING[score]}\n{working}")
        if matrix:
            positive = matrix.positive
            self.scope.setText(
                "macro averages" if positive is None else f"for {quoted(matrix.classes[positive])}"
            )
