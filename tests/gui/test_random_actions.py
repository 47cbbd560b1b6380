"""Does things at random without waiting for jobs. KNN_TEST_ACTIONS=10000 makes it a long run."""

import gc
import os
import random
import sys

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QMenu, QWidget

from engine.commands import model_of
from engine.errors import Problem
from engine.evaluation import evaluate, rule_for
from engine.explore.probe import explain_point
from engine.lessons import shipped_lessons
from gui.shell import dialogs
from gui.widgets.controls import Choice, Number, Slider
from tests.driver import name_of, spin, surface
from tests.gui.test_degenerate import TABLES

ACTIONS = int(os.environ.get("KNN_TEST_ACTIONS", "400"))
KEYS = (
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_Return,
    Qt.Key.Key_7,
)
SKIPPED = {"Quit", "Full Screen", "Light", "Dark", "System"}


class Monkey:
    def __init__(self, app, user, files, seed):
        self.app, self.user, self.files, self.dice = app, user, files, random.Random(seed)

    def pick(self, wanted):
        found = [
            w
            for w in self.app.window.findChildren(QWidget)
            if wanted(w) and w.isVisible() and w.isEnabled()
        ]
        return self.dice.choice(found) if found else None

    def spot(self, widget):
        return QPointF(
            self.dice.uniform(0, surface(widget).width()),
            self.dice.uniform(0, surface(widget).height()),
        )

    def act(self):
        app, dice = self.app, self.dice
        self.user.saving = dice.choice(["discard", "discard", "cancel", "save"])
        self.user.path = dice.choice(self.files)
        kind = dice.choices(
            ["menu", "press", "set", "mouse", "key", "open", "lesson", "wait", "dismiss"],
            [18, 16, 16, 28, 6, 3, 1, 8, 4],
        )[0]
        if kind == "menu":
            dice.choice(
                [a for title, a in app.window.menus.actions.items() if title not in SKIPPED]
            ).trigger()
        elif kind == "press" and (
            button := self.pick(lambda w: isinstance(w, QAbstractButton) and name_of(w) != "View")
        ):
            button.click()
        elif kind == "set" and (
            control := self.pick(lambda w: isinstance(w, Choice | Number | Slider))
        ):
            if not isinstance(control, Choice):
                control.setValue(dice.randint(control.minimum(), min(control.maximum(), 120)))
            elif control.values:
                app.choose(control, dice.choice(control.values), settle=False)
        elif kind in ("mouse", "key") and (
            view := self.pick(lambda w: w.property("exportable") or w.inherits("QAbstractItemView"))
        ):
            if kind == "key":
                QTest.keyClick(view, dice.choice(KEYS))
            else:
                app.hover(view, self.spot(view))
                app.drag(
                    view, [self.spot(view) for _ in range(dice.choice([1, 1, 4]))], settle=False
                )
        elif kind == "open":
            app.files.open(str(self.user.path))
        elif kind == "lesson":
            app.window.lessons.start(dice.choice(shipped_lessons()))
        elif kind == "wait":
            QTest.qWait(dice.choice([5, 20, 60]))
        elif kind == "dismiss":
            self.dismiss()
        spin()

    def dismiss(self):
        for widget in QApplication.topLevelWidgets():
            if isinstance(widget, QDialog | QMenu):
                widget.close()


def check_at_rest(app):
    app.settle().state.look(tab="explore")
    app.state.graph.resume()
    app.settle()
    if (document := app.state.document) is None:
        return
    try:
        model = model_of(document)
    except Problem as problem:
        assert app.results.model.problem == str(problem)  # noqa: PT017
        return
    shown = app.results.explanation.value
    fresh = explain_point(model, rule_for(model.dataset, document.settings), document.point)
    assert (shown.answer, shown.rows.tolist()) == (fresh.answer, fresh.rows.tolist())
    assert shown.distances == pytest.approx(fresh.distances, rel=1e-12)
    if app.state.focus.mode != "rule":
        assert app.explore.answer.verdict.answer == fresh.answer
        if model.dataset.classes and model.size > 1:
            assert app.matrix == evaluate(model, fresh.rule).matrix.counts.tolist()


@pytest.mark.parametrize("seed", [int(os.environ.get("KNN_TEST_SEED", "0"))])
def test_random_actions_leave_the_window_right(borrowers, user, write, monkeypatch, seed):
    monkeypatch.setattr(dialogs, "may_replace", lambda *_: True)
    files = [write(table or "", f"{number}.csv") for number, table in enumerate(TABLES.values())]
    monkey, sizes = Monkey(borrowers, user, files, seed), []
    for done in range(1, ACTIONS + 1):
        monkey.act()
        if done % 100 == 0:
            monkey.dismiss()
            check_at_rest(borrowers)
            gc.collect()
            sizes.append((sys.getallocatedblocks(), len(QApplication.allWidgets())))
    print("Python blocks and widgets:", sizes[len(sizes) // 10 :: max(1, len(sizes) // 10)])
    (blocks, widgets), (last_blocks, last_widgets) = sizes[len(sizes) // 2], sizes[-1]
    assert last_blocks < 1.3 * blocks
    assert last_widgets < 1.3 * widgets
    user.saving = "discard"
    borrowers.window.close()
    borrowers.until(borrowers.window.isHidden)
