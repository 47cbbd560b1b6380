"""The settings on the left: what to predict, from what, and how."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox

from engine.checks import Finding
from engine.edits import Edits
from engine.errors import MAX_K
from engine.explore.probe import USUAL_K
from engine.settings import RANGES, TITLES, Settings
from engine.table import Table
from engine.words import counted
from gui.shell.features import FeatureList
from gui.shell.split import SplitControls
from gui.state.store import State
from gui.widgets.controls import (
    STRETCH,
    Choice,
    Line,
    Number,
    Slider,
    button,
    check,
    column,
    divider,
    form,
    holder,
    k_controls,
    named,
    row,
    scrolling,
)
from gui.widgets.panel import Panel

TASKS = {"classify": "A class", "regress": "A number"}
GAPS = {"fill": "Fill them in", "drop": "Drop those rows"}
TEACHING = {
    "target": "The target: the column whose value the neighbors vote on.",
    "task": "Classification votes on a class. Regression averages the neighbors' numbers.",
    "k": "How many of the nearest training rows vote.",
    "scaling": "Evens out the features, so that large units do not drown out small ones.\n"
    "Z-score: (x − mean) ÷ standard deviation\nMin-max: from 0 to 1\n"
    "Robust: (x − median) ÷ interquartile range",
    "metric": "How the differences add up to a distance.\nEuclidean: the straight line\n"
    "Manhattan: their sum\nChebyshev: the largest one\nMinkowski: any power p\n"
    "Cosine: the angle between two rows",
    "weights": "Whether nearer neighbors have more say.",
    "missing": "A missing number takes the training median. A missing category is one of its own.",
    "balance": "Gives every class the same total weight, so that a rare one is not outvoted.",
    "unique_rows": "Leaves out rows that repeat an earlier one.",
}


class Sidebar(Panel):
    def __init__(self, state: State, choose_test_file: Callable[[], None]) -> None:
        super().__init__(state)
        self.name, self.size_text = Line(kind="heading"), Line(kind="muted")
        self.warnings = button(
            "Warnings", lambda: state.look(tab="data"), "See the data check", "link"
        )
        self.target = Choice("Predict", state.choose_target, teaching=TEACHING["target"])
        self.features, self.split = FeatureList(state), SplitControls(state, choose_test_file)
        self.slider = Slider("k", state.set_k, 1, USUAL_K, TEACHING["k"])
        self.k = Number("k", state.set_k, 1, MAX_K, TEACHING["k"])
        titles = {
            "task": "Answer",
            "scaling": "Scaling",
            "metric": "Distance",
            "weights": "Votes",
            "missing": "Gaps",
        }
        offered = TITLES | {"task": TASKS, "missing": GAPS}
        self.choices = {
            field: Choice(
                title, partial(self._set, field, f"Change {title}"), offered[field], TEACHING[field]
            )
            for field, title in titles.items()
        }
        self.checks = {
            field: check(title, partial(self._set, field, title.title()), TEACHING[field])
            for field, title in (
                ("balance", "Balance the classes"),
                ("unique_rows", "Leave out duplicates"),
            )
        }
        self.power = named(QDoubleSpinBox(decimals=1, singleStep=0.5), "Minkowski's p")
        self.power.setKeyboardTracking(False)
        self.power.setRange(*RANGES["p"][1:])
        self.power.valueChanged.connect(partial(self._set, "p", "Change p"))
        self.seed = Number(
            "Seed",
            partial(self._set, "seed", "Change Seed"),
            0,
            2**31 - 1,
            "The same seed draws the same test rows on any machine.",
        )
        self.more = button("More settings", self._show_more, kind="link")
        self._lay_out()
        self.bind_document(lambda document: (document.table, document.edits), self._show_table)
        self.bind_document(
            lambda document: (document.table, document.settings), self._show_settings
        )
        self.bind(lambda: (self.results.findings.value,), self._show_warnings)
        self.bind(lambda: (state.document is not None,), self._area.setVisible)

    def _lay_out(self) -> None:
        choices = self.choices
        self._form = form(
            ("Scaling", choices["scaling"]),
            ("Distance", choices["metric"]),
            ("Power p", self.power),
            ("Votes", choices["weights"]),
            ("Test on", self.split),
        )
        self._form.setRowVisible(self.power, False)
        rare = form(("Answer", choices["task"]), ("Gaps", choices["missing"]), ("Seed", self.seed))
        self._rare = holder(column(rare, *self.checks.values()))
        self._rare.hide()
        self.warnings.hide()
        heading = column(self.name, row((self.size_text, 1), self.warnings), gap=1)
        parts = (
            heading,
            form(("Predict", self.target)),
            (self.features, 20),
            divider(),
            k_controls(self.slider, self.k),
            self._form,
        )
        self._area = scrolling(column(*parts, self.more, self._rare, STRETCH, margin=12, gap=9))
        self.setLayout(column(self._area))

    def _set(self, field: str, step: str, value: Any) -> None:
        self.state.configure(step, **{field: value})

    def _show_more(self) -> None:
        self._rare.setVisible(self._rare.isHidden())
        self.more.setText("More settings" if self._rare.isHidden() else "Fewer settings")

    def _show_table(self, table: Table, edits: Edits) -> None:
        self.name.setText(table.name)
        self.size_text.setText(
            counted(table.rows + edits.added - len(edits.deleted), "row") + ", edited" * bool(edits)
        )

    def _show_settings(self, table: Table, settings: Settings) -> None:
        targets: dict[str | None, str] = {name: name for name in table.names}
        self.target.offer(targets | {None: "Nothing: find similar rows"})
        self.target.select(settings.target)
        self.slider.select(settings.k)
        self.k.select(settings.k)
        self.seed.select(settings.seed)
        for field, choice in self.choices.items():
            choice.select(getattr(settings, field))
        for field, box in self.checks.items():
            box.setChecked(getattr(settings, field))
        with QSignalBlocker(self.power):
            self.power.setValue(settings.p)
        self._form.setRowVisible(self.power, settings.metric == "minkowski")
        for control in (self.split, self.choices["task"], self.choices["weights"]):
            control.setEnabled(settings.task != "similar")
        self.checks["balance"].setEnabled(settings.task == "classify")
        # A setting that changes the results must not be out of sight.
        if self._rare.isHidden() and (
            settings.balance or settings.unique_rows or settings.missing != "fill"
        ):
            self._show_more()

    def _show_warnings(self, findings: list[Finding] | None) -> None:
        self.warnings.setText(counted(len(findings or ()), "warning"))
        self.warnings.setVisible(bool(findings))
