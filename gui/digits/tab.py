"""Lays out the Digits tab."""

from PySide6.QtWidgets import QSizePolicy

from gui.digits.canvas import DrawingPanel
from gui.digits.mnist import MnistPanel
from gui.digits.reading import ReadingPanel
from gui.shell.files import Files
from gui.state.store import State
from gui.widgets.controls import divider, row
from gui.widgets.panel import Panel


class DigitsTab(Panel):
    def __init__(self, state: State, files: Files) -> None:
        super().__init__(state)
        self.drawing = DrawingPanel(state, files.choose_picture)
        self.reading, self.mnist = ReadingPanel(state), MnistPanel(state)
        for part in (self.drawing, self.reading, self.mnist):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setLayout(
            row(
                (self.drawing, 31),
                (self.reading, 33),
                divider(upright=True),
                (self.mnist, 33),
                margin=12,
                gap=12,
            )
        )
