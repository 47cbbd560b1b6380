import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from engine import evaluation
from gui import system
from gui.state import results
from gui.state.runner import STOPPED

ROOT = Path(__file__).parents[2]


@pytest.fixture
def gate(monkeypatch):
    """Holds up the matrix's search until it is opened or cancelled."""
    opened, search = threading.Event(), evaluation.search_ahead

    def slow(model, depth, job):
        while not opened.wait(0.005):
            job.check()
        return search(model, depth, job)

    opened.set()
    monkeypatch.setattr(evaluation, "search_ahead", slow)
    return opened


def test_a_stale_matrix_dims_while_the_test_point_still_answers(gate, borrowers):
    app, before = borrowers, borrowers.matrix
    gate.clear()
    app.choose(app.sidebar.choices["scaling"], "none", settle=False).until(
        lambda: app.explore.scores.dimmed
    )
    app.click(app.plot, app.at(700, 60_000), settle=False).until(
        lambda: app.results.explanation.current
    )
    assert app.results.explanation.value.probe.value("income") == pytest.approx(60_000, rel=0.01)
    assert not app.explore.answer.dimmed
    gate.set()
    assert app.settle().matrix != before
    assert not app.explore.scores.dimmed


def test_the_latest_request_wins(gate, borrowers, cli):
    gate.clear()
    for scaling in ("none", "minmax", "robust"):
        borrowers.choose(borrowers.sidebar.choices["scaling"], scaling, settle=False)
        borrowers.until(lambda: borrowers.results.neighbors.running)
    gate.set()
    fresh = cli.json("evaluate", "sample:borrowers", "--scaling", "robust", "--test-size", 0)
    assert borrowers.settle().matrix == [list(row.values()) for row in fresh["confusion"].values()]


def test_a_job_can_be_cancelled_and_resumed(gate, borrowers):
    app = borrowers
    gate.clear()
    app.choose(app.sidebar.choices["scaling"], "none", settle=False).until(
        app.window.status.progress.isVisible
    )
    app.plot.setFocus()
    assert app.press("Cancel").explore.scores.message == STOPPED
    assert app.window.focusWidget() is app.plot
    gate.set()
    assert not app.press("Resume", app.explore.scores).explore.scores.dimmed


def test_cancelling_a_large_tables_matrix_starts_no_deeper_search(borrowers, monkeypatch):
    def endless(model, rule, positive, found, job):
        while not job.cancelled.wait(0.005):
            pass
        job.check()

    monkeypatch.setattr(results, "MANY_SCORED", 10)
    monkeypatch.setattr(evaluation, "evaluate", endless)
    app = borrowers
    app.files.open("sample:iris")
    app.until(lambda: app.explore.scores.message == "Scoring…")
    app.until(app.window.status.progress.isVisible).press("Cancel")
    assert app.explore.scores.message == STOPPED
    assert app.results.neighbors.value is None


def test_closing_ends_a_running_job(gate, borrowers):
    gate.clear()
    borrowers.choose(borrowers.sidebar.choices["scaling"], "none", settle=False)
    assert borrowers.until(lambda: borrowers.results.neighbors.running).window.close()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("knn-job")]


def test_an_unexpected_error_is_reported_and_keeps_the_work(borrowers, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(evaluation, "evaluate", lambda *_: 1 / 0)
        borrowers.configure(k=7)
    assert "ZeroDivisionError" in borrowers.window.error_report.details.toPlainText()
    assert len(borrowers.crashes) == 1
    borrowers.crashes.clear()
    assert borrowers.settings.k == 7
    assert not borrowers.menu("Undo").explore.scores.dimmed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
@pytest.mark.parametrize(("display", "cause"), [("", "no display"), (":4077", "does not answer")])
def test_a_missing_display_is_named(display, cause):
    bare = {
        name: value
        for name, value in os.environ.items()
        if name not in ("QT_QPA_PLATFORM", "WAYLAND_DISPLAY")
    }
    ended = subprocess.run(
        [sys.executable, ROOT / "main.py"],
        env=bare | {"DISPLAY": display},
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, ended.stderr.count("\n")) == (2, 1)
    assert cause in ended.stderr or (display and "apt install" in ended.stderr)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these libraries")
def test_a_missing_library_is_named(cli, monkeypatch):
    monkeypatch.setitem(system.ALWAYS, "libabsent.so.9", "libabsent9")
    assert "sudo apt install libabsent9" in cli.error()


def test_a_new_table_never_shows_the_last_ones_curve(gate, borrowers):
    borrowers.state.look(tab="evaluate")
    page = borrowers.settle().window.page("evaluate").judge
    gate.clear()
    borrowers.files.open("sample:iris")
    borrowers.until(lambda: borrowers.results.neighbors.running)
    picture = page.grab().toImage().scaled(60, 40)
    assert len({picture.pixel(x, y) for x in range(60) for y in range(40)}) == 1
    gate.set()


def test_a_report_after_a_cancel_has_its_scores(gate, borrowers, user, tmp_path):
    gate.clear()
    borrowers.choose(borrowers.sidebar.choices["scaling"], "none", settle=False)
    borrowers.until(lambda: borrowers.results.neighbors.running).menu("Cancel Running Jobs")
    gate.set()
    user.path = tmp_path / "report.html"
    borrowers.menu("Report as HTML").until(user.path.exists)
    assert "Confusion matrix" in user.path.read_text(encoding="utf-8")
