import gc
import threading
from functools import partial

import pytest

from engine.digits import desk, scoring
from gui.launch import prepare
from gui.shell import dialogs
from gui.theme import LOOK
from tests.driver import Driver


@pytest.fixture(scope="session")
def application(qapp):
    prepare(qapp)
    LOOK.choose("light")
    yield qapp
    gc.enable()


@pytest.fixture(scope="session")
def digit_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("window-digit-cache")


class Answers:
    """Stands in for the user at the dialogs that would block a test."""

    def __init__(self, monkeypatch):
        self.path, self.saving, self.questions = None, "cancel", 0
        monkeypatch.setattr(dialogs.QFileDialog, "getOpenFileName", self.choose)
        monkeypatch.setattr(dialogs.QFileDialog, "getSaveFileName", self.choose)
        monkeypatch.setattr(dialogs, "ask_to_save", self.ask)

    def choose(self, *_):
        return str(self.path or ""), ""

    def ask(self, *_):
        self.questions += 1
        return self.saving


@pytest.fixture
def user(monkeypatch):
    return Answers(monkeypatch)


@pytest.fixture
def windows(application, qtbot, user, monkeypatch, digit_cache):
    """Opens windows. Fails on an error in a slot or a job, and on a thread left running."""
    monkeypatch.setattr(desk, "cache_folder", lambda: digit_cache)
    monkeypatch.setattr(scoring, "score", partial(scoring.score, most=300))
    opened, crashes = [], []

    def open_window(**options):
        opened.append(driver := Driver(**options))
        driver.crashes = crashes
        driver.state.runner.crashed.connect(crashes.append)
        return driver

    yield open_window
    for driver in opened:
        driver.close()
    if crashes:
        raise crashes[0]
    qtbot.waitUntil(lambda: not any(t.name.startswith("knn") for t in threading.enumerate()))


@pytest.fixture
def app(windows):
    return windows()


@pytest.fixture
def borrowers(app):
    app.window.start(None)
    return app.settle()
