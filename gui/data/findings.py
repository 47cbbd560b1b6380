"""What the reader noted and what the data check found, each with its fix if it has one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from engine.checks import Finding
from engine.table import ReadOptions, Table
from gui.state.store import State
from gui.widgets.controls import STRETCH, button, column, holder, label, refill, row, scrolling
from gui.widgets.panel import Panel

CLEAN = "The data check found nothing that would mislead k-NN."


class FindingsPanel(Panel):
    def __init__(self, state: State, read_again: Callable[[ReadOptions], None]) -> None:
        super().__init__(state)
        self._read_again = read_again
        self._lines = column(gap=3)
        self._area = scrolling(column(self._lines, STRETCH, gap=0))
        self.setLayout(column(self._area))
        findings = self.results.findings
        self.bind_document(
            lambda d: (findings.value, findings.problem, d.table, d.test_table), self._show
        )
        self.needs(lambda: () if findings.problem else (findings,))

    def _show(
        self, findings: list[Finding] | None, problem: str, table: Table, tests: Table | None
    ) -> None:
        lines = [_line(problem, "warning")] if problem else []
        for found in findings or ():
            lines.append(_line(found.text, "warning", found.remedy, partial(self._mend, found)))
        if findings == []:
            lines.append(_line(CLEAN, "hint"))
        for note in table.notes:
            act = partial(self._read_again, note.options) if note.options else None
            lines.append(_line(note.text, "", note.remedy, act))
        lines += [_line(f"{tests.name}: {note.text}", "") for note in tests.notes] if tests else []
        refill(self._lines, lines)
        wanted = sum(line.heightForWidth(max(500, self.width())) + 3 for line in lines)
        self.setFixedHeight(min(max(wanted, 30), 9 * self.fontMetrics().height()))

    def _mend(self, found: Finding) -> None:
        self.state.configure(found.remedy, **found.changes)


def _line(
    text: str, kind: str, remedy: str = "", act: Callable[[], object] | None = None
) -> QWidget:
    fix = [button(remedy, act)] if remedy and act else []
    return holder(row(4, (label(text, wrap=True), 1), *fix, margin=4), kind)
