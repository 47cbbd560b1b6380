"""The choice of test rows."""

from collections.abc import Callable
from dataclasses import replace

from engine.errors import MAX_ROWS
from engine.settings import Settings
from engine.table import Table
from gui.state.store import State
from gui.widgets.controls import Choice, Number, button, column, holder, row
from gui.widgets.panel import Panel

WAYS = {"random": "A random share", "last": "The last rows", "none": "Leave one out"}
TEACHING = (
    "Test rows are kept from the model, so that they can score it honestly. With “Leave one out” "
    "every row trains, and each is scored by all the others."
)
FILE, CHOOSE = "file", "choose"


class SplitControls(Panel):
    def __init__(self, state: State, choose_file: Callable[[], None]) -> None:
        super().__init__(state)
        self._choose_file = choose_file
        self.way = Choice("Test rows", self._choose, teaching=TEACHING)
        self.share = Number(
            "Test share",
            lambda share: state.configure("Change Test Share", test_size=share / 100),
            1,
            95,
        )
        self.share.setSuffix("%")
        self.share.setSingleStep(5)
        self.last = Number(
            "Number of test rows",
            lambda rows: state.configure("Change Test Rows", last_rows=rows),
            1,
            MAX_ROWS,
        )
        self.reshuffle = button(
            "Reshuffle", state.reshuffle, "Draws other test rows, with the next seed", "link"
        )
        self._random = holder(row((self.share, 1), self.reshuffle, gap=4))
        self.setLayout(column(self.way, self._random, self.last))
        self.bind_document(lambda document: (document.settings, document.test_table), self._show)

    def _choose(self, way: str) -> None:
        if (document := self.state.document) is None or way == FILE:
            return
        settings = document.settings
        if way == CHOOSE:
            self._show(settings, document.test_table)
            self._choose_file()
            return
        share = 0.0 if way == "none" else settings.test_size or Settings.test_size
        last = (settings.last_rows or max(1, round(document.table.rows * share))) * (way == "last")
        self.state.change(
            "Change Test Rows",
            test_table=None,
            settings=replace(settings, test_size=share, last_rows=last),
        )

    def _show(self, settings: Settings, tests: Table | None) -> None:
        way = (
            FILE
            if tests
            else "last"
            if settings.last_rows
            else "random"
            if settings.test_size
            else "none"
        )
        self.way.offer(WAYS | ({FILE: tests.name} if tests else {}) | {CHOOSE: "A separate file…"})
        self.way.select(way)
        self._random.setVisible(way == "random")
        self.last.setVisible(way == "last")
        self.share.select(round(settings.test_size * 100))
        self.last.select(settings.last_rows)
