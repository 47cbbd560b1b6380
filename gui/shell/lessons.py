"""Plays a lesson in the real window. The user's own work waits, untouched, until it ends."""

from pathlib import Path

from PySide6.QtCore import QTimer

from engine.digits.values import Options
from engine.document import Document
from engine.lessons import Lesson, filled_in, load_lesson, set_up
from gui.state.session import Playing
from gui.state.store import State
from gui.widgets.controls import STRETCH, Line, button, column, holder, label, row
from gui.widgets.panel import Panel


class LessonBar(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.title, self.place = Line(kind="heading"), label(kind="muted")
        self.text, self.action = label(wrap=True), label(kind="heading", wrap=True)
        self.back = button("Back", lambda: self._turn(-1))
        self.next = button("Next", lambda: self._turn(1))
        self.leave = button("Leave", state.end_lesson, "Back to your own work", "link")
        words = column(self.text, self.action, STRETCH, gap=2)
        self.title.setMaximumWidth(220)
        controls = column(
            self.title, row(self.place, STRETCH, self.leave, self.back, self.next), STRETCH, gap=4
        )
        self.body = holder(row(2, (words, 1), 12, controls, margin=8), "hint")
        self.body.setMinimumHeight(3 * self.fontMetrics().height() + 20)
        self.setLayout(column(self.body))
        self.body.hide()
        self._zoom_pending = False
        self.bind(lambda: (state.playing, self._results()), self._show)

    def start(self, path: Path) -> None:
        self.state.run(
            "lesson", lambda job: load_lesson(path), lambda lesson: self._go(lesson, 0), ""
        )

    def _turn(self, by: int) -> None:
        if playing := self.state.playing:
            if playing.step + by < len(playing.lesson.steps):
                self._go(playing.lesson, max(0, playing.step + by))
            else:
                self.state.end_lesson()

    def _go(self, lesson: Lesson, index: int) -> None:
        def ready(prepared: tuple[Document | None, Options]) -> None:
            self.state.play(Playing(lesson, index), *prepared)
            self.next.setFocus()
            self._zoom_pending = True
            self._zoom_when_ready()

        self.state.run(
            "lesson", lambda job: set_up(lesson, index, job), ready, "Setting up the lesson"
        )

    def _zoom_when_ready(self) -> None:
        playing, results = self.state.playing, self.results
        if self._zoom_pending and playing and results.explanation.current and results.scene.current:
            self._zoom_pending = False
            how = "neighbors" if playing.lesson.steps[playing.step].zoom else "reset"
            # After the plot has taken up the same results.
            QTimer.singleShot(0, self, lambda: self.state.zoom_requested.emit(how))

    def _results(self) -> dict[str, object]:
        if not self.state.playing:
            return {}
        names = "dataset", "explanation", "evaluation", "rival", "own_matrix", "curve", "scene"
        stages = {name: getattr(self.results, name) for name in names}
        stages["verdicts"] = self.state.digits.verdicts
        return {name: stage.value for name, stage in stages.items() if not stage.late}

    def _show(self, playing: Playing | None, results: dict[str, object]) -> None:
        self.body.setVisible(playing is not None)
        if playing is None:
            return
        steps, index = playing.lesson.steps, playing.step
        self.title.setText(playing.lesson.title)
        self.place.setText(f"{index + 1} of {len(steps)}")
        self.text.setText(filled_in(" ".join(steps[index].text.split()), results))
        self.action.setText(filled_in(steps[index].action, results))
        self.back.setEnabled(index > 0)
        self.next.setText("Finish" if index == len(steps) - 1 else "Next")
        self._zoom_when_ready()
