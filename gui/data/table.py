"""The table itself: any length, sortable, and with each column's role one click away."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu

from engine.arrays import Ints
from engine.columns import Described, retyped
from engine.dataset import Dataset
from engine.document import Document
from engine.exports.summaries import role_of
from engine.table import Column, Kind
from engine.words import counted
from gui.data.header import Profile, ProfileHeader
from gui.state.store import State
from gui.widgets.controls import column as stack
from gui.widgets.panel import Panel
from gui.widgets.sheet import Cell, Heading, Sheet

OWN = (
    Heading("Row", True),
    Heading("Used for", teaching="Double-click a row to make it the test point.", width=76),
)


def cell_of(column: Column, row: int) -> Cell:
    is_gap = bool(column.take(slice(row, row + 1)).gaps[0])
    return Cell(column.text(row) or "–", "muted" if is_gap else "text")


class TablePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.sheet, self.header = Sheet("Data"), ProfileHeader(self._profile)
        self.sheet.setHorizontalHeader(self.header)
        self.sheet.title_room = 1.2
        self.header.name_clicked.connect(self._sort)
        self.header.role_clicked.connect(self.offer_roles)
        self.sheet.doubleClicked.connect(lambda index: self._visit(index.row()))
        self.sheet.entered_by_key.connect(self._visit)
        self.sheet.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.sheet.customContextMenuRequested.connect(
            lambda _: self.offer_roles(self.sheet.currentIndex().column())
        )
        self.menu = QMenu(self)
        self.setLayout(stack(self.sheet))
        self._described: Described | None = None
        self._order: Ints | None = None
        results = self.results
        self.bind(
            lambda: (results.columns.value, results.order.value) if results.order.current else None,
            self._show,
        )
        self.bind_document(
            lambda d: (d.settings, results.dataset.value, state.focus.sort), self._repaint
        )
        self.needs(lambda: (results.columns, results.order))

    def _repaint(self, *_: object) -> None:
        self.header.viewport().update()
        self.sheet.viewport().update()

    def _column(self, section: int) -> Column | None:
        columns = self._described.table.columns if self._described else ()
        return columns[section - len(OWN)] if 0 <= section - len(OWN) < len(columns) else None

    def _show(self, described: Described | None, order: Ints | None) -> None:
        self._described, self._order = described, order
        if described is None or order is None:
            self.sheet.clear()
            return
        reasons = document.roles.reasons if (document := self.state.document) else {}
        headings = (
            Heading(
                c.name,
                c.kind == "number",
                f"{c.name}\nClick to sort.",
                least=150 if c.name in reasons or gaps else 104,
            )
            for c, gaps in zip(described.table.columns, described.gaps, strict=True)
        )
        self.sheet.fill([*OWN, *headings], len(order), self._cell)
        self._repaint()

    def _cell(self, line: int, section: int) -> Cell:
        assert self._order is not None
        row = int(self._order[line])
        if column := self._column(section):
            return cell_of(column, row)
        return Cell(
            _use_of(self.results.dataset.fresh, row) if section else f"{row + 1:,}", "muted"
        )

    def _profile(self, section: int) -> Profile | None:
        column, document, described = self._column(section), self.state.document, self._described
        if column is None or document is None or described is None:
            return None
        gaps, role = described.gaps[section - len(OWN)], role_of(document, column.name)
        if role == "ignored" and (reason := document.roles.reasons.get(column.name)):
            role += f": {reason}"
        arrow = {(column.name, False): "▲", (column.name, True): "▼"}.get(
            self.state.focus.sort or ("", False), ""
        )
        facts = column.kind + (f", {counted(gaps, 'gap')}" if gaps else "")
        return Profile(column.name, facts, role, described.histograms[section - len(OWN)], arrow)

    def _sort(self, section: int) -> None:
        """Up, then down, then as in the file."""
        column, now = self._column(section), self.state.focus.sort
        if column is None or now == (column.name, True):
            self.state.look(sort=None)
        else:
            self.state.look(sort=(column.name, now == (column.name, False)))

    def _visit(self, line: int) -> None:
        dataset = self.results.dataset.fresh
        if (
            dataset
            and self._order is not None
            and (place := dataset.locate(int(self._order[line])))
        ):
            self.state.inspect_row(*place)

    def offer_roles(self, section: int) -> None:
        column, document, state = self._column(section), self.state.document, self.state
        if column is None or document is None:
            return
        name, role, numeric = column.name, role_of(document, column.name), column.kind == "number"
        self.menu.clear()
        for title, act, chosen in (
            ("Target: predict it", lambda: state.choose_target(name), role == "target"),
            ("Feature: measure with it", lambda: state.use_feature(name, True), role == "feature"),
            ("Ignore it", lambda: state.use_feature(name, False), role == "ignored"),
            ("Read as numbers", lambda: self._retype(document, name, "number"), numeric),
            ("Read as categories", lambda: self._retype(document, name, "category"), not numeric),
        ):
            action = self.menu.addAction(title, act)
            action.setCheckable(True)
            action.setChecked(chosen)
        self.menu.insertSeparator(self.menu.actions()[3])
        self.menu.addSeparator()
        self.menu.addAction("Sort", lambda: self._sort(section))
        corner = QPoint(self.header.sectionViewportPosition(section), self.header.height() - 24)
        self.menu.popup(self.header.mapToGlobal(corner))

    def _retype(self, document: Document, name: str, kind: Kind) -> None:
        def apply(changed: Document) -> None:
            if (now := self.state.document) and now.table is document.table:
                settings = changed.settings if now.settings == document.settings else now.settings
                self.state.change(
                    "Change Type",
                    table=changed.table,
                    test_table=changed.test_table,
                    settings=settings,
                )

        self.state.run("retype", lambda job: retyped(document, name, kind), apply, "Converting")


def _use_of(dataset: Dataset | None, row: int) -> str:
    if dataset is None:
        return ""
    if (place := dataset.locate(row)) is None:
        return "left out"
    return (
        "training"
        if place[0] is dataset.train
        else "test"
        if place[0] is dataset.test
        else "no label"
    )
