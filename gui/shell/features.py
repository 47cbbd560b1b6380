"""The list of columns, with a tick for each one that distances use."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QListView

from engine.roles import Roles
from engine.table import Table
from gui.state.store import State
from gui.theme import color
from gui.widgets.controls import STRETCH, button, column, label, named, row, tip
from gui.widgets.panel import Panel

Index = QModelIndex | QPersistentModelIndex
_TOP = QModelIndex()
Role = Qt.ItemDataRole


class _Ticks(QAbstractListModel):
    def __init__(self, state: State) -> None:
        super().__init__()
        self._state = state
        self.names: list[str] = []
        self.used: set[str] = set()
        self.reasons: dict[str, str] = {}

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.names)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        name = self.names[index.row()]
        reason = "" if name in self.used else self.reasons.get(name)
        if role == Role.DisplayRole:
            return f"{name} ({reason})" if reason else name
        if role == Role.CheckStateRole:
            return Qt.CheckState.Checked if name in self.used else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole:
            return tip(f"{name}\nLeft out: {reason}." if reason else name)
        return color("muted") if role == Role.ForegroundRole and name not in self.used else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        name = self.names[index.row()]
        self._state.gesture(False)
        self._state.use_feature(name, name not in self.used)
        return True


class FeatureList(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.ticks = _Ticks(state)
        self.list = named(QListView(uniformItemSizes=True), "Features")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setModel(self.ticks)
        self.list.setMinimumHeight(2 * self.fontMetrics().height() + 8)
        self.title = label(kind="muted")
        self.title.setToolTip(tip("The columns that distances are measured in"))
        every = button("All", self._use_all, "Every column that makes a sound feature", "link")
        none = button("None", lambda: state.configure("Use No Features", features=()), kind="link")
        self.setLayout(column(row(self.title, STRETCH, every, none, gap=2), self.list, gap=2))
        self.bind_document(
            lambda d: (d.table, d.roles, d.settings.target, d.settings.features), self._show
        )

    def _use_all(self) -> None:
        ticks = self.ticks
        sound = (name for name in ticks.names if name in ticks.used or name not in ticks.reasons)
        self.state.configure("Use All Features", features=tuple(sound))

    def _show(
        self, table: Table, roles: Roles, target: str | None, features: tuple[str, ...]
    ) -> None:
        ticks, names = self.ticks, [name for name in table.names if name != target]
        ticks.used, ticks.reasons = set(features), roles.reasons
        if names != ticks.names:
            ticks.beginResetModel()
            ticks.names = names
            ticks.endResetModel()
        self.list.viewport().update()
        self.setMaximumHeight(max(2, len(names) + 2) * (self.fontMetrics().height() + 2) + 2)
        self.title.setText(f"Features, {len(features):,} of {len(names):,}")
