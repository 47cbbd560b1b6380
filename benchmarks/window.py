"""The window, timed through real events from the input to the finished repaint.

It uses the display if there is one, and otherwise paints off screen.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.features import mnist_document, write_table
from benchmarks.timing import (
    ROOT,
    duration,
    in_fresh_process,
    peak_megabytes,
    seconds,
    show,
    verdict,
)

FRAME = 1 / 60
WATCH = """
import os, sys, time
from PySide6.QtCore import QEvent, QObject, QTimer
class Watch(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            watched.removeEventFilter(self)
            QTimer.singleShot(0, self.then)
        return False
def after_paint(widget, then):
    watch = Watch(widget); watch.then = then; widget.installEventFilter(watch); widget.update()
def stamp(last=False):
    print(time.time(), flush=True)
    if last: os._exit(0)
"""
BARE = """
import numpy, pyqtgraph as pg
app = pg.mkQApp(); plot = pg.PlotWidget(); plot.resize(1280, 720)
plot.addItem(pg.ScatterPlotItem(pos=numpy.random.rand(100, 2))); plot.show()
after_paint(plot.viewport(), lambda: stamp(True)); app.exec()
"""
OURS = """
import main, gui.launch as launch
opened = launch.open_window
def watched(source):
    window = opened(source); results = window.state.results
    after_paint(window.menuBar(), stamp)
    def check():
        if results.explanation.value and results.evaluation.value and results.sight.value:
            window.state.changed.disconnect(check)
            after_paint(window.page("explore").plot.viewport(), lambda: stamp(True))
    window.state.changed.connect(check)
    return window
launch.open_window = watched
main.main([])
"""


def launch():
    def stamps(code):
        began = time.time()
        ended = subprocess.run(
            [sys.executable, "-c", WATCH + code], cwd=ROOT, capture_output=True, check=True
        )
        return [float(line) - began for line in ended.stdout.split()]

    # As an installed app is, even where the environment forbids writing bytecode.
    for folder in ("engine", "gui"):
        compileall.compile_dir(ROOT / folder, quiet=1)
    bare, first, usable = np.median([[*stamps(BARE), *stamps(OURS)] for _ in range(9)], axis=0)
    show(
        f"First paint: {duration(first)}, bare window {duration(bare)}",
        verdict(first / bare, 1.3, True),
    )
    show(f"Usable sample: {duration(usable)}", verdict(usable / bare, 2.5, True))


def start():
    from PySide6.QtWidgets import QApplication

    from gui.launch import prepare
    from tests.driver import Driver

    prepare(QApplication([]))
    return Driver()


def frames(act, done, count=120):
    """The median time from `act` until `done` holds and all is painted."""
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    def frame(step):
        act(step)
        while not done():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()
        QApplication.processEvents()

    return statistics.median(seconds(lambda step=step: frame(step)) for step in range(count))


def circling(center, step):
    from PySide6.QtCore import QPointF

    return center + QPointF(np.cos(step / 9), np.sin(step / 9)) * 60


def dragging(rows):
    import pyqtgraph as pg
    from PySide6.QtCore import QEvent

    from engine.samples import Pattern

    app = start()
    app.open("sample:wine") if rows < 10_000 else app.files.generate(Pattern("moons", rows))
    center = app.rest().at(*app.plot.near.center)
    app.mouse(QEvent.Type.MouseButtonPress, app.plot, center)
    mine = frames(
        lambda step: app.mouse(QEvent.Type.MouseMove, app.plot, circling(center, step)),
        lambda: app.results.explanation.current,
    )
    app.mouse(QEvent.Type.MouseButtonRelease, app.plot, center)

    def pan_or_zoom(step):
        app.plot.zoom(1.1 if step % 4 else 1 / 1.1) if step % 2 == 0 else app.plot.view.translateBy(
            (0.03 * (-1) ** (step // 2), 0)
        )

    app.state.show(map=False)
    app.rest()
    panning = (
        frames(pan_or_zoom, lambda: True, 40),
        frames(pan_or_zoom, lambda: app.results.sight.current, 40),
    )
    cloud = app.results.cloud.value
    app.window.hide()
    bare, marker = pg.PlotWidget(), pg.TargetItem()
    bare.resize(1280, 720)
    bare.addItem(marker)
    bare.setRange(xRange=(-2, 3), yRange=(-2, 2))
    bare.show()
    theirs = frames(lambda step: marker.setPos(np.cos(step / 9), np.sin(step / 9)), lambda: True)
    bare.addItem(pg.ScatterPlotItem(cloud.x, cloud.y, pen=None, size=4))
    plain = frames(
        lambda step: bare.getViewBox().translateBy((0.03 * (-1) ** step, 0)), lambda: True, 9
    )
    return mine, theirs, *panning, plain


def moving_k(on_mnist):
    from engine.model import Model
    from gui.state.session import Session

    app = start()
    if on_mnist:
        document = mnist_document()
        app.state.begin(Session(document, document))
        app.state.show(map=False)
    else:
        app.open("sample:wine")
    app.until(lambda: app.results.evaluation.value).rest().rest()
    searches, search = [], Model.search
    Model.search = lambda *arguments: (searches.append(1), search(*arguments))[1]
    return frames(
        lambda step: app.sidebar.slider.setValue(1 + step % 50),
        lambda: len(app.state.runner.tasks) == 0,
        100,
    ), len(searches)


def stalls(path):
    """The longest gap between ticks of a 2 ms timer during each job, and the slowest cancel."""
    from PySide6.QtCore import QEventLoop, QTimer

    app, ticks, found = start(), [], {}
    app.open("sample:iris").tab("evaluate")
    app.tab("data")
    app.tab("explore")
    clock = QTimer(interval=2)
    clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
    clock.start()

    def wait(most):
        loop, poll, deadline = QEventLoop(), QTimer(interval=10), time.monotonic() + most
        poll.timeout.connect(
            lambda: (app.state.idle or time.monotonic() > deadline) and loop.quit()
        )
        poll.start()
        loop.exec()

    def during(name, act, most=60):
        ticks[:] = [time.perf_counter()]
        act()
        wait(most)
        found[name] = float(np.diff(ticks).max()), ticks[-1] - ticks[0]

    def cancel(act):
        taken = []
        for delay in (0.15, 0.4, 0.9):
            act()
            wait(delay)
            began = time.perf_counter()
            app.state.runner.stop_all()
            app.until(lambda: app.state.runner.threads_at_work <= len(app.state.runner.tasks))
            taken.append(time.perf_counter() - began)
        return max(taken)

    during("loading and searching", lambda: app.files.open(path))
    during("a new scaling", lambda: app.state.configure("", scaling="minmax"))
    during("the Data tab", lambda: app.state.look(tab="data"))
    during("sorting", lambda: app.state.look(sort=("v1", False)))
    during("tuning", lambda: app.state.look(tab="evaluate", page="tune"), 5)
    slowest = {"tuning": cancel(app.state.graph.resume)}
    app.state.look(tab="data")
    slowest["searching"] = cancel(app.state.reshuffle)
    slowest["loading"] = cancel(lambda: app.files.open(path))
    return found, slowest


def drawing():
    from PySide6.QtCore import QEvent

    app = start()
    app.open("sample:borrowers")
    digits = app.state.digits
    ready = seconds(lambda: (app.tab("digits"), app.until(lambda: digits.recognizer.value)))
    canvas = app.window.page("digits").drawing.canvas
    center = canvas.box().center()
    app.mouse(QEvent.Type.MouseButtonPress, canvas, circling(center, -1))

    def stroke():
        return frames(
            lambda step: app.mouse(QEvent.Type.MouseMove, canvas, circling(center, step)),
            lambda: digits.reading.current,
            50,
        )

    busy = stroke()
    app.settle()
    return ready, busy, stroke(), peak_megabytes()


def run(only=""):
    with tempfile.TemporaryDirectory() as home:
        os.environ["KNN_EXPLORER_HOME"] = home
        if sys.platform == "linux" and not os.environ.get("DISPLAY"):
            os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if only in "launch":
            launch()
        for rows in (3_198, 1_000_000) if only in "drag" else ():
            mine, theirs, panned, redrawn, plain = in_fresh_process(dragging, rows)
            met = mine <= max(2 * theirs, FRAME)
            show(
                f"Drag the test point, {rows:,} rows, map on",
                f"{duration(mine)}, bare marker {duration(theirs)}{'' if met else '  MISS'}",
            )
            if rows > 10_000:
                show(
                    f"  pan and zoom: {duration(panned)}, ScatterPlotItem {duration(plain)}",
                    verdict(plain / panned, 10),
                )
                show(
                    f"  until the rows are redrawn: {duration(redrawn)}",
                    verdict(plain / redrawn, 10),
                )
        for name in ("wine", "MNIST") if only in "move k" else ():
            taken, searches = in_fresh_process(moving_k, name == "MNIST")
            show(f"Move k on {name}", f"{duration(taken)}, {searches} searches")
        for rows, numbers in ((1_000_000, 4), (20_000, 300)) if only in "stalls" else ():
            found, slowest = in_fresh_process(
                stalls, write_table(Path(home, "big.csv"), rows, numbers)
            )
            for name, (stall, taken) in found.items():
                show(
                    f"Longest stall, {rows:,} × {numbers}, {name}",
                    f"{duration(stall)} in {duration(taken)}{'  MISS' * (stall > 0.05)}",
                )
            for name, taken in slowest.items():
                show(f"  cancel {name}", duration(taken) + "  MISS" * (taken > 0.2))
        for name in ("the first time", "from then on") if only in "digits" else ():
            ready, busy, stroke, peak = in_fresh_process(drawing)
            show(f"Digits ready, {name}", f"{duration(ready)}, {peak} MB at the peak")
            show(
                "  from a stroke to the painted answer",
                f"{duration(stroke)}; {duration(busy)} while the matrix fills",
            )
