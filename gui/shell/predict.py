"""Predicts a file of new rows as the `predict` command does, with a look before saving."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QWidget

from engine.commands import predict_command, preview_predictions
from engine.document import Document
from engine.exports.sheets import Sheet as Rows
from engine.jobs import Job
from gui.state.store import State
from gui.widgets.controls import STRETCH, button, check, column, label, of_kind, row
from gui.widgets.sheet import Cell, Heading, Sheet


class PredictWindow(QDialog):
    def __init__(
        self,
        state: State,
        document: Document,
        source: str,
        save: Callable[[str, Callable[[Job], Rows]], bool],
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Predict a file")
        self._state, self._document, self._source, self._save_to_file = (
            state,
            document,
            source,
            save,
        )
        self.summary, self.preview = label(wrap=True), Sheet("Preview")
        self.neighbors = check("Add each neighbor's row and distance", lambda _: self._look())
        self.save = button("Save as CSV…", self._save)
        buttons = row(self.neighbors, STRETCH, button("Cancel", self.reject), self.save)
        self.setLayout(column(self.summary, (self.preview, 1), buttons, margin=14, gap=10))
        of_kind(self, "page").resize(860, 480)
        self.finished.connect(lambda: state.runner.cancel("preview"))
        self.finished.connect(self.deleteLater)
        self._look()

    def _look(self) -> None:
        inputs = self._document, self._source, self.neighbors.isChecked()
        self._show_problem("Predicting…", "muted")
        self._state.runner.start(
            "preview",
            lambda job: preview_predictions(*inputs, job),
            self._show,
            self._show_problem,
            "Predicting",
        )

    def _show(self, preview: tuple[list[list[str]], list[str]]) -> None:
        (header, *rows), notes = preview
        first = header.index("prediction") if "prediction" in header else 0
        # The answers matter most, so the preview puts them first.
        order = [*range(first, len(header)), *range(first)]
        self.preview.fill(
            [Heading(header[at]) for at in order],
            len(rows),
            lambda line, place: Cell(rows[line][order[place]]),
        )
        of_kind(self.summary, "").setText(
            " ".join(
                [f"The first rows, predicted from all of {self._document.table.name}.", *notes[:3]]
            )
        )
        self.save.setEnabled(True)

    def _show_problem(self, problem: str, kind: str = "remark") -> None:
        self.preview.clear()
        of_kind(self.summary, kind).setText(problem)
        self.save.setEnabled(False)

    def _save(self) -> None:
        inputs = self._document, self._source, self.neighbors.isChecked()
        if self._save_to_file(self._source, lambda job: predict_command(*inputs, job=job)[0]):
            self.accept()
