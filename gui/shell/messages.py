"""The banner for problems and hints, and the status bar with its progress."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar

from engine.dataset import Dataset
from gui.state.session import Notice
from gui.state.store import State
from gui.widgets.controls import Line, button, column, holder, label, named, of_kind, refill, row
from gui.widgets.panel import Panel

# Seconds that a job may run before it is worth a progress bar.
WORTH_SHOWING = 0.3


class Banner(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers = row()
        dismiss = named(button("✕", lambda: state.notify(None), kind="link"), "Dismiss")
        self.body = holder(row(6, (self.text, 1), self._offers, dismiss, margin=5))
        self.setLayout(column(self.body))
        self.body.hide()
        self.bind(lambda: (state.notice,), self._show)

    def _show(self, notice: Notice | None) -> None:
        self.body.setVisible(notice is not None)
        if notice:
            of_kind(self.body, notice.kind)
            self.text.setText(notice.text[:600])
            refill(self._offers, [button(title, act) for title, act in notice.offers])


class Status(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.rows, self.doing = Line(kind="muted"), label(kind="muted")
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.setMaximumWidth(140)
        self.cancel = button("Cancel", state.runner.stop_all, "Or press Escape", "link")
        # It vanishes once clicked, and would pass the keyboard on to some other control.
        self.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.progress = holder(row(self.doing, self.bar, self.cancel, gap=8))
        self.progress.hide()
        self.setLayout(row(10, (self.rows, 1), self.progress, gap=0))
        self.setFixedHeight(self.cancel.sizeHint().height())
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._show_progress)
        state.runner.started.connect(self._watch)
        self.bind(
            lambda: (self.results.dataset.fresh if state.focus.tab != "digits" else None,),
            self._show_rows,
        )

    def _watch(self) -> None:
        if not self._clock.isActive():
            self._clock.start()

    def _show_rows(self, dataset: Dataset | None) -> None:
        self.rows.setText(" · ".join(dataset.summary()) if dataset else "")

    def _show_progress(self) -> None:
        tasks = self.state.runner.tasks.values()
        slow = [
            task for task in tasks if task.label and time.monotonic() - task.started > WORTH_SHOWING
        ]
        self.progress.setVisible(bool(slow))
        if slow:
            self.doing.setText(slow[-1].label)
            self.bar.setValue(round(100 * slow[-1].progress))
        elif not tasks:
            self._clock.stop()
