"""Lays out the Evaluate tab's two pages."""

from gui.evaluate.judge import JudgePage
from gui.evaluate.tune import TunePage
from gui.state.store import State
from gui.widgets.controls import STRETCH, column, row, toggle
from gui.widgets.panel import Panel


class EvaluateTab(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.judge, self.tune = JudgePage(state), TunePage(state)
        self.switches = {
            "judge": toggle("Judge the model", lambda _: self._turn("judge")),
            "tune": toggle("Tune k and settings", lambda _: self._turn("tune")),
        }
        self.tune.hide()
        top = row(12, *self.switches.values(), STRETCH, gap=4)
        self.setLayout(column(8, top, (self.judge, 1), (self.tune, 1), gap=0))
        self.bind(lambda: (state.focus.page,), self._show)
        self.needs(tuple, self._why_empty)

    def _why_empty(self) -> str:
        document = self.state.document
        if document and document.settings.task == "similar":
            return (
                "With no target there is nothing to score. Choose a column to predict, on the left."
            )
        return self.state.why_empty()

    def _turn(self, page: str) -> None:
        self.state.look(page=page)
        self._show(page)

    def _show(self, page: str) -> None:
        for name, widget in sorted(
            {"judge": self.judge, "tune": self.tune}.items(), key=lambda p: p[0] == page
        ):
            widget.setVisible(name == page)
            self.switches[name].setChecked(name == page)
