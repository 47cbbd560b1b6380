"""Workspaces, recovery, exports and lessons: all that must not lose or garble the user's work."""

import base64
import csv
import re
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QDialog

from engine.lessons import load_lesson, shipped_lessons
from gui.shell.help import HelpWindow

HOSTILE = "<i>a</i>,=b,label\n" + "".join(
    f"{n * 7 % 19},{n * 3 % 11},{('<script>', '=SUM(A1)', '-1')[n % 3]}\n" for n in range(30)
)


@pytest.fixture
def edited(borrowers):
    borrowers.press("Edit points").press("Add").click(borrowers.plot, borrowers.at(800, 25_000))
    return borrowers


def rows_of(path):
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))


def test_a_workspace_reopens_whole(edited, windows, user, tmp_path):
    user.path = tmp_path / "work"
    edited.configure(k=11, metric="manhattan").menu("Scaled Axes").menu("Save Workspace")
    other = windows().open(tmp_path / "work.knn")
    assert (other.matrix, other.settings, other.plot.titles) == (
        edited.matrix,
        edited.settings,
        edited.plot.titles,
    )
    assert other.texts(other.explore.neighbors.sheet) == edited.texts(
        edited.explore.neighbors.sheet
    )
    assert not edited.state.session.needs_saving


def test_edits_are_never_dropped_without_asking(edited, user, tmp_path):
    assert edited.menu("Iris").state.document.edits
    assert edited.menu("Blank Plot").state.document.edits
    assert not edited.window.close()
    user.saving = "save"
    assert edited.menu("Iris").state.document.edits
    assert user.questions == 4
    user.path = tmp_path / "kept.knn"
    assert edited.menu("Iris").settings.target == "species"
    assert edited.open(user.path).state.document.edits.added == 1


def test_the_edited_table_saves_as_a_new_csv(edited, user, tmp_path):
    user.path = tmp_path / "new.csv"
    edited.menu("Save Table as CSV")
    rows = rows_of(user.path)
    assert (len(rows), rows[-1][2]) == (102, "default")
    assert not edited.state.session.needs_saving


def test_unsaved_work_is_recovered_after_a_crash(edited, windows):
    edited.window.recovery.keep()
    edited.settle().configure(k=13).window.recovery.keep()
    edited.settle()
    while_alive = windows()
    while_alive.window.start(None)
    assert "unsaved" not in while_alive.settle().window.banner.text.text()
    edited.window.recovery._lock.unlock()
    after = windows()
    after.window.start(None)
    assert after.settle().press("Recover it").matrix == edited.matrix
    assert (after.settings.k, after.state.session.needs_saving) == (13, True)


def test_a_clean_exit_leaves_the_layout_and_no_copy(borrowers, windows, home):
    borrowers.explore.splitter.setSizes([560, 480])
    sizes = borrowers.explore.splitter.sizes()
    borrowers.configure(k=3).window.recovery.keep()
    assert borrowers.settle().window.close()
    assert not list((home / "recovery").iterdir())
    assert windows().settle().explore.splitter.sizes() == pytest.approx(sizes, abs=3)


def test_no_export_overwrites_its_input(app, write, user):
    user.path = write(HOSTILE)
    app.open(user.path)
    for title in (
        "Save Table as CSV",
        "Test Rows with Predictions",
        "Neighbors",
        "Confusion Matrix",
    ):
        app.state.notify(None)
        assert "one of the inputs" in app.menu(title).state.notice.text
    assert user.path.read_text() == HOSTILE


def test_exported_tables_hold_the_results_and_no_formula(app, write, user, tmp_path):
    app.open(write(HOSTILE))
    user.path, tables = tmp_path / "out.csv", []
    for title in ("Test Rows with Predictions", "Neighbors", "Confusion Matrix"):
        app.menu(title)
        tables.append(rows_of(user.path))
    tested, neighbors, matrix = tables
    assert [list(map(int, line[1:])) for line in matrix[1:]] == app.matrix
    assert matrix[0][1:] == ["-1", "<script>", "'=SUM(A1)"]
    right = sum(line[2] == line[tested[0].index("prediction")] for line in tested[1:])
    assert right == app.results.evaluation.value.matrix.right
    assert [int(line[4]) for line in neighbors[2:]] == (
        app.results.explanation.value.rows + 1
    ).tolist()
    assert not any(cell.startswith("=") for table in tables for line in table for cell in line)


def test_pictures_and_the_report_keep_text_as_text(app, write, user, tmp_path):
    exports = app.open(write(HOSTILE)).window.menus.exports
    for name in ("plot.svg", "plot.png"):
        user.path = tmp_path / name
        exports.save_picture(app.plot)
        app.settle()
    texts = {
        "".join(node.itertext()).strip() for node in ElementTree.parse(tmp_path / "plot.svg").iter()
    }
    assert {"<i>a</i>", "<script>"} <= texts
    assert QImage(str(tmp_path / "plot.png")).size() == app.plot.size() * 2
    app.menu("Copy Plot")
    assert QGuiApplication.clipboard().image().size() == app.plot.size() * 2
    user.path = tmp_path / "report.html"
    app.menu("Report as HTML").until(user.path.exists)
    page = user.path.read_text(encoding="utf-8")
    assert (
        "<script>" in page,
        "&lt;script&gt;" in page,
        "http" in re.sub('base64,[^"]+', "", page),
    ) == (False, True, False)
    assert not QImage.fromData(base64.b64decode(re.search('base64,([^"]+)', page)[1])).isNull()
    assert app.results.evaluation.value.matrix.score_text("accuracy") in page


def test_predicting_a_file_matches_the_command(app, write, user, tmp_path, cli):
    new = user.path = write("income,credit_score\n41000,605\n70000,700\n", "new.csv")
    dialog = app.open("sample:borrowers").menu("Predict a File").window.findChild(QDialog)
    assert [line[0] for line in app.texts(dialog.preview)] == ["repay", "repay"]
    user.path = tmp_path / "out.csv"
    app.press("Save as CSV…", dialog)
    assert user.path.read_text() == cli.text("predict", "sample:borrowers", new)


@pytest.mark.parametrize("path", shipped_lessons(), ids=lambda path: path.stem)
def test_every_step_of_a_lesson_plays_and_the_work_returns(edited, user, path):
    app, session, bar = edited, edited.state.session, edited.window.lessons
    bar.start(path)
    for number, step in enumerate(load_lesson(path).steps):
        assert app.settle().state.playing.step == number
        shown = bar.text.text() + bar.action.text()
        assert not set("{…") & set(shown), shown
        assert 2 <= len(re.findall(r"[.?](?:\s|$)", step.text)) <= 3
        assert step.action
        app.click(bar.next, bar.next.rect().center())
    assert (app.state.playing, user.questions) == (None, 0)
    assert (app.state.document.edits, app.state.session.past) == (
        session.document.edits,
        session.past,
    )
    assert app.state.session.needs_saving


def test_a_teachers_lesson_uses_a_file_beside_it_and_names_its_faults(borrowers, write):
    write("a,b,label\n1,2,x\n2,1,x\n8,9,y\n", "own.csv")
    step = (
        'title = "Mine"\n[[step]]\ndata = "own.csv"\nsettings = { test_size = 0.0 }\ntext = "%s"\n'
    )
    borrowers.window.lessons.start(write(step % "{rows}", "bad.toml"))
    assert "step 1 quotes {rows}" in borrowers.settle().state.notice.text
    borrowers.window.lessons.start(write(step % "{training_rows} rows say {answer}", "good.toml"))
    assert borrowers.settle().window.lessons.text.text() == "3 rows say “x”"


@pytest.mark.parametrize(
    ("title", "words"), [("Manual", "test point"), ("About kNN Explorer", "LeCun")]
)
def test_help_is_there_offline(app, title, words):
    assert words in app.menu(title).window.findChild(HelpWindow).pages.toPlainText()
