"""A small confusion matrix with its three headline scores."""

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from engine.scores import LABELS, Matrix
from engine.words import quoted
from gui.widgets.controls import Line, label, named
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
        self._titles = {score: label(LABELS[score], "muted") for score in TEACHING}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(10)
        self._grid.setVerticalSpacing(1)
        self.scope.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._beside: bool | None = None
        self._arrange(True)

    def _arrange(self, beside: bool) -> None:
        """Two classes leave room for the scores beside the matrix. More push them under it."""
        grid, self._beside = self._grid, beside
        for place, score in enumerate(TEACHING):
            grid.addWidget(self._titles[score], *((place + 1, 1) if beside else (1, place)))
            grid.addWidget(self.values[score], *((place + 1, 2) if beside else (2, place)))
        grid.addWidget(self.matrix, 0, 0, *((6, 1) if beside else (1, 4)))
        grid.addWidget(self.scope, *((4, 1, 1, 2) if beside else (2, 3, 1, 1)))
        for line, stretch in ((0, 2), (5, beside)):
            grid.setRowStretch(line, stretch)
        for place, stretch in ((0, beside), (3, not beside)):
            grid.setColumnStretch(place, stretch)

    def show_matrix(self, matrix: Matrix | None, chosen: tuple[int, int] | None = None) -> None:
        self.matrix.show_matrix(matrix, chosen)
        for score, value in self.values.items():
            value.setText(matrix.score_text(score) if matrix else "–")
            working = matrix.working_text(score) if matrix else ""
            named(value, LABELS[score], f"{TEACHING[score]}\n{working}")
        if matrix:
            if self._beside != (len(matrix.classes) <= 2):
                self._arrange(not self._beside)
            positive = matrix.positive
            self.scope.setText(
                "macro averages" if positive is None else f"for {quoted(matrix.classes[positive])}"
            )
