"""Lays out the Data tab."""

from gui.data.findings import FindingsPanel
from gui.data.table import TablePanel
from gui.shell.files import Files
from gui.state.store import State
from gui.widgets.controls import STRETCH, button, column, label, row
from gui.widgets.panel import Panel


class DataTab(Panel):
    def __init__(self, state: State, files: Files) -> None:
        super().__init__(state)
        self.findings, self.table = FindingsPanel(state, files.read_again), TablePanel(state)
        self.settings = button(
            "Import settings…",
            files.adjust_import,
            "The separator, decimal mark, encoding, header line, sheet and gap markers",
        )
        top = column(
            row(label("Data check", "heading"), STRETCH, self.settings), self.findings, margin=12
        )
        self.setLayout(column(top, (self.table, 1), gap=0))
        self.bind(lambda: (files.can_read_again(),), self.settings.setEnabled)
        self.needs(tuple, state.why_empty)
