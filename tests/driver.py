"""Drives the real window with real events. The tests, screenshots and benchmarks share it."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QApplication, QWidget

from gui.window import Window

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier
THREE = [(9, 6), (13, 4), (17, 6), (17, 10), (12, 13), (17, 15), (18, 19), (15, 23), (9, 22)]


def surface(widget):
    return widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget


def name_of(widget):
    """As a screen reader would say it."""
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


def spin():
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


class Driver:
    def __init__(self, size=(1280, 720)):
        self.window = Window()
        self.window.resize(*size)
        self.window.show()
        self.window.activateWindow()
        self.until(lambda: self.window.pages)
        self.state, self.results = self.window.state, self.window.state.results
        self.sidebar, self.files = self.window.sidebar, self.window.files

    @property
    def explore(self):
        return self.window.page("explore")

    @property
    def plot(self):
        return self.explore.plot

    @property
    def settings(self):
        return self.state.document.settings

    @property
    def matrix(self):
        """The counts that the Explore tab shows."""
        return self.explore.scores.card.matrix.matrix.counts.tolist()

    def until(self, ready, seconds=60):
        deadline = time.monotonic() + seconds
        spin()
        while not ready():
            assert time.monotonic() < deadline, f"still waiting for {list(self.state.runner.tasks)}"
            time.sleep(0.001)
            spin()
        return self

    def settle(self):
        """Until all that the user can see is up to date. Work done ahead may go on."""
        ahead = self.results.every_map
        return self.until(lambda: len(self.state.runner.tasks) <= ahead.running)

    def rest(self):
        return self.until(lambda: self.state.focus.resting and self.state.idle)

    def open(self, source):
        self.files.open(str(source))
        return self.settle()

    def configure(self, **settings):
        self.state.configure("Test", **settings)
        return self.settle()

    def tab(self, name):
        tabs = self.window.tabs
        index = [tabs.tabText(i).lower() for i in range(tabs.count())].index(name)
        self.click(tabs, tabs.tabRect(index).center(), settle=False)
        return self.window.page(name)

    def menu(self, title):
        action = self.window.menus.actions[title]
        assert action.isEnabled(), title
        action.trigger()
        return self.settle()

    def find(self, name, within=None):
        found = (within or self.window).findChildren(QWidget)
        return next(w for w in found if name_of(w) == name and w.isVisible())

    def press(self, name, within=None, settle=True):
        widget = self.find(name, within)
        assert isinstance(widget, QAbstractButton)
        assert widget.isEnabled(), name
        return self.click(widget, QPoint(8, widget.height() // 2), settle)

    def mouse(self, kind, widget, at, button=LEFT, modifiers=PLAIN):
        target, at = surface(widget), QPointF(at)
        changed = NO_BUTTON if kind == QEvent.Type.MouseMove else button
        held = NO_BUTTON if kind == QEvent.Type.MouseButtonRelease else button
        event = QMouseEvent(kind, at, target.mapToGlobal(at), changed, held, modifiers)
        QApplication.sendEvent(target, event)

    def click(self, widget, at, settle=True):
        QTest.mouseClick(surface(widget), LEFT, PLAIN, QPointF(at).toPoint())
        return self.settle() if settle else self

    def hover(self, widget, at):
        self.mouse(QEvent.Type.MouseMove, widget, at, NO_BUTTON)
        spin()

    def drag(self, widget, path, settle=True):
        self.mouse(QEvent.Type.MouseButtonPress, widget, path[0])
        for at in path[1:]:
            self.mouse(QEvent.Type.MouseMove, widget, at)
            spin()
        self.mouse(QEvent.Type.MouseButtonRelease, widget, path[-1])
        return self.settle() if settle else self

    def key(self, widget, key, modifiers=PLAIN):
        QTest.keyClick(widget, key, modifiers)
        return self.settle()

    def type(self, field, text):
        QTest.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
        QTest.keyClicks(field, text)
        return self.key(field, Qt.Key.Key_Return)

    def choose(self, choice, value, settle=True):
        choice.setCurrentIndex(choice.values.index(value))
        choice.activated.emit(choice.currentIndex())
        return self.settle() if settle else self

    def at(self, x, y):
        """The pixel of a place on the Explore plot."""
        return self.plot.frame().point(x, y)

    def cell(self, sheet, row, column=0):
        index = sheet.rows.index(row, column)
        sheet.scrollTo(index)
        return sheet.visualRect(index).center()

    def texts(self, sheet):
        rows = sheet.rows
        columns = range(min(len(rows.headings), 12))
        return [[rows.cell(r, c).text for c in columns] for r in range(min(rows.count, 100))]

    def type_value(self, name, text):
        editor = self.explore.point
        self.click(editor.sheet, self.cell(editor.sheet, editor.names.index(name), 1))
        return self.type(self.find(name, editor), text)

    def draw(self, *strokes):
        """In cells of the canvas. It waits for the answer, but not for the MNIST matrix."""
        canvas, digits = self.window.page("digits").drawing.canvas, self.state.digits
        box = canvas.box()
        for stroke in strokes:
            points = np.array(stroke, float) * box.width() / 28 + (box.left(), box.top())
            self.drag(canvas, [QPointF(x, y) for x, y in points], settle=False)
        return self.until(lambda: digits.reading.current and digits.recognizer.current)

    def close(self):
        self.window.state.end_lesson()
        self.state.begin(None)
        self.window.close()
        self.until(self.window.isHidden).window.deleteLater()
        spin()
