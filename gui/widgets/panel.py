"""A view that redraws only what has changed, only while in sight, and dims while out of date."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from engine.document import Document
from gui.state.runner import STOPPED
from gui.state.stages import Stage
from gui.state.store import State
from gui.theme import LOOK, color
from gui.widgets.controls import STRETCH, button, column, label, row


@dataclass
class _Binding:
    read: Callable[[], tuple[Any, ...] | None]
    draw: Callable[..., object]
    drawn: tuple[Any, ...] | None = None


class Panel(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state, self.results = state, state.results
        self._bindings: list[_Binding] = []
        self._needs: Callable[[], tuple[Stage[Any], ...]] = tuple
        self._empty: Callable[[], str] = str
        self._veil: Veil | None = None
        state.changed.connect(self.sync)
        LOOK.changed.connect(self._redraw_all)

    def bind(self, read: Callable[[], tuple[Any, ...] | None], draw: Callable[..., object]) -> None:
        """Calls `draw` with what `read` gives whenever that differs, unless it is None."""
        self._bindings.append(_Binding(read, draw))

    def bind_document(
        self, read: Callable[[Document], tuple[Any, ...]], draw: Callable[..., object]
    ) -> None:
        self.bind(lambda: read(d) if (d := self.state.document) else None, draw)

    def needs(
        self, stages: Callable[[], tuple[Stage[Any], ...]], empty: Callable[[], str] = str
    ) -> None:
        """Dims while one of `stages` is late. Shows its problem, or what `empty` says, instead."""
        self._needs, self._empty = stages, empty

    @property
    def dimmed(self) -> bool:
        return self._veil is not None and not self._veil.isHidden()

    @property
    def message(self) -> str:
        return self._veil.words.text() if self._veil and self.dimmed else ""

    def sync(self) -> None:
        if not self.isVisible():
            return
        for binding in self._bindings:
            values = binding.read()
            if values is not None and not _same(values, binding.drawn):
                binding.drawn = values
                binding.draw(*values)
        stages = self._needs()
        message = self._empty() or next((stage.problem for stage in stages if stage.problem), "")
        # With no result at all, whatever is still drawn belongs to another table.
        blank = bool(message) or any(s.value is None and not s.current for s in stages)
        covered = blank or any(stage.late for stage in stages)
        if covered and self._veil is None:
            self._veil = Veil(self, self.state.graph.resume)
        if self._veil:
            jobs = (f"{s.label}…" for s in stages if blank and s.label and s.running and s.late)
            self._veil.cover(covered, blank, message or next(jobs, ""))

    def showEvent(self, event: QShowEvent) -> None:
        self.sync()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._veil:
            self._veil.setGeometry(self.rect())

    def _redraw_all(self) -> None:
        for binding in self._bindings:
            binding.drawn = None
        self.sync()


def _same(values: tuple[Any, ...], drawn: tuple[Any, ...] | None) -> bool:
    """Arrays count by identity."""
    return drawn is not None and all(
        a is b or (not hasattr(a, "shape") and not hasattr(b, "shape") and a == b)
        for a, b in zip(values, drawn, strict=True)
    )


class Veil(QWidget):
    def __init__(self, parent: QWidget, resume: Callable[[], None]) -> None:
        super().__init__(parent)
        self._blank = False
        self.words = label(kind="muted", wrap=True)
        self.words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._resume = button("Resume", resume)
        self.setLayout(
            column(STRETCH, self.words, row(STRETCH, self._resume, STRETCH), STRETCH, margin=16)
        )
        self.setGeometry(parent.rect())

    def cover(self, covered: bool, blank: bool, message: str) -> None:
        if covered:
            self.words.setText(message)
            self._resume.setVisible(message == STOPPED)
            self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, not message)
            self.raise_()
            if blank != self._blank:
                self._blank = blank
                self.update()
        self.setVisible(covered)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), color("surface", 1.0 if self._blank else 0.6))
