"""The drawings that the user has taught, to review and delete."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from engine.digits.taught import Taught
from gui.digits.images import Gallery, Thumb
from gui.state.store import State
from gui.widgets.controls import STRETCH, button, column, of_kind, row
from gui.widgets.panel import Panel


class ExamplesWindow(QDialog):
    def __init__(self, state: State, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your examples")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._digits, self._keys = state.digits, list[str]()
        self.gallery = Gallery("Your examples", 1)
        self.delete = button("Delete", self._delete)
        self.gallery.picked.connect(lambda _: self.delete.setEnabled(True))
        body = Panel(state)
        body.setLayout(column(self.gallery))
        body.bind(lambda: (state.digits.taught.value,), self._show)
        body.needs(
            tuple,
            lambda: "" if self._keys else "Draw a digit, then say what it was under “That was a…”.",
        )
        self.setLayout(
            column((body, 1), row(self.delete, STRETCH, button("Close", self.close)), margin=14)
        )
        of_kind(self, "page").resize(480, 340)
        state.digits.reload_taught()

    def _show(self, taught: Taught | None) -> None:
        examples = taught.examples[::-1] if taught else ()
        self._keys = [example.key for example in examples]
        self.gallery.show_thumbs([Thumb(example.image, example.label) for example in examples])
        self.gallery.select(None)
        self.delete.setEnabled(False)

    def _delete(self) -> None:
        self._digits.unteach(self._keys[self.gallery.currentRow()])
