import json

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QAbstractButton, QDialog, QLabel, QWidget

from tests.driver import LEFT, PLAIN

PETS = "name,weight,height,kind\n" + "".join(
    f"pet {n}x,{(n * 7) % 23},{'' if n == 4 else n % 5},{'cat' if n % 2 else 'dog'}\n"
    for n in range(30)
)


def test_published_tables_open_as_inspect_reads_them(app, shared, cli):
    names = json.loads((shared / "tables" / "expected.json").read_text())
    names = [entry["file"] for entry in names] if isinstance(names, list) else list(names)
    assert len(names) == 16
    for name in names:
        printed = cli.json("inspect", shared / "tables" / name)
        app.open(shared / "tables" / name).state.show(map=False)
        assert (app.state.document.table.rows, app.settings.target) == (
            printed["rows"],
            printed["target"],
        )
        assert app.settle().explore.answer.verdict.answer, name


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"a,b\n", "no rows"), (b"\x89\0\1\2" * 99, "binary")]
)
def test_a_bad_file_names_its_cause_and_loses_nothing(borrowers, write, content, cause):
    before = borrowers.configure(k=9).state.session
    borrowers.open(write(content, "bad.csv"))
    assert cause in borrowers.window.banner.text.text()
    assert borrowers.state.session is before
    assert borrowers.explore.answer.verdict.reason.endswith("of 9 votes")


def test_files_arrive_by_menu_drop_paste_and_the_recent_list(app, write, user):
    user.path = write(PETS, "R&D.csv")
    assert app.menu("Open").settings.target == "kind"
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(write("a,b,c\n1,2,x\n3,4,y\n", "dropped.csv"))])
    app.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))
    assert app.settle().state.document.table.name == "dropped.csv"
    QGuiApplication.clipboard().setText("p\tq\tlabel\n1,5\t2\tx\n3,5\t4\ty\n")
    assert app.menu("Paste Cells or a Picture").state.document.table["p"].numbers.tolist() == [
        1.5,
        3.5,
    ]
    recent = app.window.menuBar().actions()[0].menu().actions()[1].menu()
    recent.aboutToShow.emit()
    assert [action.text() for action in recent.actions()] == ["dropped.csv", "R&&D.csv"]
    recent.actions()[1].trigger()
    assert app.settle().state.document.table.rows == 30


def test_the_table_sorts_with_gaps_last(app, write):
    panel = app.open(write(PETS)).tab("data").table
    app.settle()
    heading = QPoint(panel.header.sectionViewportPosition(4) + 20, 8)
    for wanted in (["0", "4", "–"], ["4", "0", "–"]):
        heights = [line[4] for line in app.click(panel.header, heading).texts(panel.sheet)]
        assert [heights[0], heights[-2], heights[-1]] == wanted


def test_long_numbers_are_shown_whole(app, write):
    rows = "".join(f"{59_000 + n}.123456789012,{n % 7},{'ab'[n % 2]}\n" for n in range(30))
    sheet = app.open(write("income,age,kind\n" + rows)).tab("data").table.sheet
    app.settle()
    assert sheet.columnWidth(2) > sheet.fontMetrics().horizontalAdvance("59000.123456789012")


def test_every_guess_can_be_overruled(app, write):
    panel = app.open(write(PETS)).tab("data").table

    def choose(section, title):
        app.settle()
        panel.offer_roles(section)
        next(action for action in panel.menu.actions() if action.text().startswith(title)).trigger()
        panel.menu.hide()
        return app.settle().settings

    assert app.settings.features == ("weight", "height")
    assert choose(2, "Feature").features == ("name", "weight", "height")
    choose(4, "Read as categories")
    assert "height" in app.results.dataset.value.features.levels
    assert (choose(3, "Target").target, app.settings.task) == ("weight", "regress")


def test_import_settings_preview_before_they_apply(app, write):
    app.open(write("2020,2021,2022\n1,2,3\n4,5,6\n7,8,9\n")).tab("data")
    rows = app.state.document.table.rows
    dialog = app.press("Import settings…").window.findChild(QDialog)
    app.type(dialog.header, "2")
    assert (dialog.preview.rows.count, app.state.document.table.rows) == (2, rows)
    assert app.press("Read the file this way", dialog).state.document.table.names == ["1", "2", "3"]


def test_a_finding_is_fixed_in_one_click(app, write):
    rows = "".join(
        f"{n * 7 % 31},{n * 3 % 17},{n % 2},{'yes' if n % 2 else 'no'}\n" for n in range(60)
    )
    app.open(write("a,b,flag,label\n" + rows)).tab("data")
    assert app.settle().sidebar.warnings.text() == "1 warning"
    assert app.press("Leave it out").settings.features == ("a", "b")
    assert app.results.findings.value == []


def test_users_text_stays_text(app, write):
    rows = "".join(f"{n % 7},{n * 7 % 5},{'<=50K' if n % 2 else '<b>x</b>'}\n" for n in range(20))
    app.open(write("R&D,<i>y</i>,label\n" + rows, "<u>.csv"))
    assert set(app.plot.titles) == {"R&D", "<i>y</i>"}
    for tab in ("evaluate", "data", "explore"):
        app.tab(tab)
        app.settle()
    app.state.use_feature("R&D", False)
    assert "R&&D" in app.window.menus.actions["Undo"].text()
    assert {label.textFormat() for label in app.window.findChildren(QLabel) if label.text()} == {
        Qt.TextFormat.PlainText
    }
    for widget in app.window.findChildren(QWidget):
        assert "<b>" not in widget.toolTip()
        if isinstance(widget, QAbstractButton):
            assert "&" not in widget.text().replace("&&", "")
