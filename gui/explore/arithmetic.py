"""A small window that works out one neighbor's distance, and follows the test point."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.explore.arithmetic import HEADINGS, work_out
from engine.explore.probe import Explanation
from gui.state.store import State
from gui.widgets.controls import STRETCH, button, column, form, label, of_kind, row
from gui.widgets.panel import Panel
from gui.widgets.sheet import Cell, Heading, Sheet


class ArithmeticPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._neighbor = 0
        self.title = label(kind="heading")
        self.sheet = Sheet("Each feature's difference")
        self.steps = {name: label(wrap=True) for name in ("Scaling", "Distance", "Weight")}
        for step in self.steps.values():
            step.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._nearer = button("Nearer", lambda: self._step(-1))
        self._farther = button("Farther", lambda: self._step(1))
        top = row(self.title, STRETCH, self._nearer, self._farther)
        self.setLayout(column(top, (self.sheet, 1), form(*self.steps.items()), margin=14, gap=10))
        self.bind(lambda: (self.results.explanation.value, state.focus.worked), self._show)
        self.needs(lambda: (self.results.explanation,))

    def _step(self, by: int) -> None:
        self.state.look(worked=self._neighbor + by)

    def _show(self, explained: Explanation | None, neighbor: int | None) -> None:
        if explained is None or neighbor is None:
            return
        last = len(explained.positions) - 1
        self._neighbor = min(neighbor, last)
        self._nearer.setEnabled(self._neighbor > 0)
        self._farther.setEnabled(self._neighbor < last)
        worked = work_out(explained, self._neighbor)
        self.title.setText(worked.title)
        headings = [Heading(title, title not in ("Feature", "Scaling")) for title in HEADINGS]
        self.sheet.fill(
            headings, len(worked.rows), lambda line, place: Cell(worked.rows[line][place])
        )
        self.sheet.fit_columns()
        for name, step in self.steps.items():
            step.setText(dict(worked.steps).get(name, "none"))


class ArithmeticWindow(QDialog):
    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The arithmetic")
        self.panel = ArithmeticPanel(state)
        self.setLayout(column(self.panel))
        of_kind(self, "page").resize(740, 250)
        # Low and to the left, where it hides the least of the answer.
        self.move(parent.window().geometry().bottomLeft() + QPoint(8, -290))
        self.rejected.connect(lambda: state.look(worked=None))
