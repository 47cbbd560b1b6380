"""Small controls that show users' text literally, and that speak only when the user acts."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSlider,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
L = TypeVar("L", bound=QBoxLayout)
STRETCH = None
# A widget or layout, the same with a stretch factor, a gap in pixels, or STRETCH.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | int | None


def tip(text: str) -> str:
    """Qt would take a tooltip with < in it for HTML."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """For buttons and menus, which take & for a shortcut mark."""
    return text.replace("&", "&&")


def named(widget: W, name: str, teaching: str = "") -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(tip(teaching))
    return widget


def of_kind(widget: W, kind: str) -> W:
    """The style sheet gives each kind its look."""
    if widget.property("kind") != kind:
        widget.setProperty("kind", kind)
        widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


def label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if wrap:
        # One long word must not widen the window.
        made.setMinimumWidth(40)
    return of_kind(made, kind) if kind else made


class Line(QLabel):
    """One line that ends in … rather than widening the window."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        of_kind(self, kind)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        self.setToolTip("" if shown == self.text() else tip(self.text()))
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, shown)


def button(text: str, act: Callable[[], object], teaching: str = "", kind: str = "") -> QPushButton:
    made = QPushButton(literal(text), autoDefault=False)
    made.setToolTip(tip(teaching))
    made.clicked.connect(lambda: act())
    if kind == "link":
        made.setCursor(Qt.CursorShape.PointingHandCursor)
    return of_kind(made, kind)


def toggle(text: str, act: Callable[[bool], object], teaching: str = "") -> QPushButton:
    made = named(QPushButton(text, autoDefault=False), text, teaching)
    made.setCheckable(True)
    made.clicked.connect(lambda: act(made.isChecked()))
    return made


def check(text: str, act: Callable[[bool], object], teaching: str = "") -> QCheckBox:
    made = named(QCheckBox(text), text, teaching)
    made.clicked.connect(lambda: act(made.isChecked()))
    return made


class Choice(QComboBox):
    """Offers values under their titles."""

    def __init__(
        self,
        name: str,
        act: Callable[[Any], object],
        titles: Mapping[Any, str] | None = None,
        teaching: str = "",
        letters: int = 6,
    ) -> None:
        super().__init__(minimumContentsLength=letters, maxVisibleItems=20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        named(self, name, teaching)
        self.values: list[Any] = []
        self._titles: list[str] = []
        self.offer(titles or {})
        self.activated.connect(lambda index: act(self.values[index]))

    def offer(self, titles: Mapping[Any, str] | Iterable[str]) -> None:
        pairs = dict(titles) if isinstance(titles, Mapping) else {name: name for name in titles}
        if (list(pairs), list(pairs.values())) != (self.values, self._titles):
            self.values, self._titles = list(pairs), list(pairs.values())
            self.clear()
            self.addItems(self._titles)

    def select(self, value: Any) -> None:
        self.setCurrentIndex(self.values.index(value) if value in self.values else -1)

    def minimumSizeHint(self) -> QSize:
        usual = super().minimumSizeHint()
        return QSize(min(usual.width(), 70), usual.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long title off in the middle of a letter."""
        if self.isEditable() or self.currentIndex() < 0:
            super().paintEvent(event)
            return
        look, room = QStyleOptionComboBox(), self.width() - 36
        self.initStyleOption(look)
        look.currentText = self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideMiddle, room
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, look)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()


class Number(QSpinBox):
    def __init__(
        self, name: str, act: Callable[[int], object], low: int, high: int, teaching: str = ""
    ) -> None:
        super().__init__(minimum=low, maximum=high)
        self.setKeyboardTracking(False)
        named(self, name, teaching)
        self.valueChanged.connect(act)

    def select(self, value: int) -> None:
        with QSignalBlocker(self):
            self.setValue(min(value, self.maximum()))


class Slider(QSlider):
    def __init__(
        self, name: str, act: Callable[[int], object], low: int, high: int, teaching: str = ""
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(low, high)
        self.setPageStep(5)
        named(self, name, teaching)
        self.valueChanged.connect(act)

    def select(self, value: int) -> None:
        with QSignalBlocker(self):
            self.setValue(value)


def row(*items: Item, margin: int = 0, gap: int = 6) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margin, gap)


def column(*items: Item, margin: int = 0, gap: int = 6) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margin, gap)


def form(*lines: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout(verticalSpacing=6, horizontalSpacing=8)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in lines:
        layout.addRow(label(title, "muted"), field)
    return layout


def k_controls(slider: Slider, number: Number) -> QVBoxLayout:
    number.setFixedWidth(number.fontMetrics().horizontalAdvance("1000") + 36)
    return column(row(label("Neighbors, k", "heading"), STRETCH, number), slider, gap=3)


def holder(layout: QLayout, kind: str = "") -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return of_kind(widget, kind) if kind else widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(holder(layout))
    return area


def divider(upright: bool = False) -> QFrame:
    line = of_kind(QFrame(), "rule")
    (line.setFixedWidth if upright else line.setFixedHeight)(1)
    return line


def refill(layout: QBoxLayout, widgets: Iterable[QWidget]) -> None:
    while item := layout.takeAt(0):
        if old := item.widget():
            old.hide()
            old.deleteLater()
    for widget in widgets:
        layout.addWidget(widget)
        widget.show()


def _filled(layout: L, items: Iterable[Item], margin: int, gap: int) -> L:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout
