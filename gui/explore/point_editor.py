"""The test point's values, to read and to type."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from engine.errors import Problem
from engine.explore.probe import Explanation, Probe
from engine.explore.scene import Scene
from engine.features import GAP_NAME, typed_number, value_text
from engine.words import short_number
from gui.state.session import Notice
from gui.state.store import State
from gui.widgets.controls import column
from gui.widgets.drawing import RIGHT, frame, pen, write
from gui.widgets.panel import Panel
from gui.widgets.sheet import Cell, Heading, Index, Rows, Sheet

HEADINGS = (
    Heading("Test point", teaching="Values that you have not set start at the training medians."),
    Heading("Value", True, "Click a value to type another.", 110),
    Heading("Scaled", True, "The value after scaling, which is what distances use.", 80),
)
VALUE = 1


def plotted_first(scene: Scene | None, names: tuple[str, ...]) -> tuple[str, ...]:
    shown = [axis.feature for axis in scene.plane.axes] if scene else []
    return (
        *(name for name in shown if name and name in names),
        *(n for n in names if n not in shown),
    )


class _Values(Rows):
    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = (
            Qt.ItemFlag.ItemIsEditable if index.column() == VALUE else Qt.ItemFlag.NoItemFlags
        )
        return Qt.ItemFlag.ItemIsEnabled | editable


class _Typist(QStyledItemDelegate):
    def __init__(self, editor: "PointEditor") -> None:
        super().__init__(editor.sheet)
        self.editor = editor

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        name, probe = self.editor.names[index.row()], self.editor.probe
        assert probe is not None
        levels, value = probe.model.dataset.features.levels.get(name), probe.value(name)
        field: QWidget
        if levels is None:
            field = QLineEdit(_text(value), parent, alignment=RIGHT)
            field.selectAll()
        else:
            field = choices = QComboBox(parent)
            choices.addItems([*levels[:1000], GAP_NAME])
            choices.setCurrentText(value_text(value))
            choices.activated.connect(lambda: self.commitData.emit(choices))
        field.setAccessibleName(name)
        return field

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        pass

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        name, state = editor.accessibleName(), self.editor.state
        if isinstance(editor, QComboBox):
            gap = editor.currentIndex() == editor.count() - 1
            state.move_point({name: None if gap else editor.currentText()})
        elif isinstance(editor, QLineEdit) and editor.isModified():
            try:
                state.move_point({name: typed_number(editor.text())})
            except Problem as problem:
                state.notify(Notice(str(problem), "warning", fleeting=True))


class PointEditor(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.probe: Probe | None = None
        self.names: tuple[str, ...] = ()
        self.sheet = Sheet("Test point", _Values())
        self.sheet.setItemDelegate(_Typist(self))
        triggers = QAbstractItemView.EditTrigger
        self.sheet.setEditTriggers(triggers.AnyKeyPressed | triggers.EditKeyPressed)
        self.sheet.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        self.sheet.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sheet.picked.connect(self.edit)
        self.setLayout(column(self.sheet))
        results = self.results
        self.bind(lambda: (results.scene.value, results.explanation.value), self._show)
        self.needs(lambda: () if results.explanation.problem else (results.explanation,))

    def edit(self, row: int) -> None:
        index = self.sheet.rows.index(row, VALUE)
        self.sheet.setCurrentIndex(index)
        self.sheet.edit(index)

    def _show(self, scene: Scene | None, explained: Explanation | None) -> None:
        self.probe = explained.probe if explained else None
        self.names = (
            plotted_first(scene, explained.model.dataset.choice.features) if explained else ()
        )
        self.sheet.fill(HEADINGS, len(self.names), self._cell)
        self.sheet.stretch(0)
        lines = min(len(self.names), 3 if self.window().height() < 800 else 6)
        self.setMinimumHeight(self.sheet.height_for(min(lines, 2)))
        self.setMaximumHeight(self.sheet.height_for(lines))

    def _cell(self, row: int, place: int) -> Cell:
        name, probe = self.names[row], self.probe
        assert probe is not None
        features = probe.model.dataset.features
        if place == 0:
            return Cell(name)
        if place != VALUE:
            return Cell(
                ""
                if name in features.levels
                else short_number(features.column(probe.scaled, name)[0]),
                "muted",
            )
        text = _text(probe.value(name)) or GAP_NAME

        def paint_field(painter: QPainter, box: QRectF) -> None:
            frame(painter, box.adjusted(-4.5, 1.5, 4.5, -1.5), pen("edge"), 4)
            write(painter, box, text, "text", RIGHT)

        return Cell(text, paint=paint_field)


def _text(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else value or ""
