"""Starts the application, and ends it without waiting on a job."""

import gc
import os
import signal
import sys
from functools import partial
from typing import TYPE_CHECKING

from gui.system import require_display

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gui.window import Window


def prepare(application: "QApplication") -> None:
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QIcon, QPixmapCache

    from gui.shell import preferences
    from gui.theme import LOOK, STYLE

    application.setApplicationName("kNN Explorer")
    application.setWindowIcon(QIcon(str(STYLE / "icon.svg")))
    LOOK.choose(preferences.recall("appearance", "system"))
    # The plot's cached layers stop working, silently, once they outgrow the default 10 MB.
    QPixmapCache.setCacheLimit(200_000)
    # Lets the window's thread in quickly when a job is running Python code.
    sys.setswitchinterval(0.0005)
    # Left to itself, the collector could destroy a Qt object on a job's thread.
    gc.disable()
    collector = QTimer(application, interval=500)
    collector.timeout.connect(partial(_collect, [0]))
    collector.start()


def _collect(modules_seen: list[int]) -> None:
    """Old objects seldom, and those of libraries never: that would take more than a frame."""
    if len(sys.modules) > modules_seen[0] + 20:
        modules_seen[0] = len(sys.modules)
        gc.freeze()
    _, young_passes, middle_passes = gc.get_count()
    gc.collect(2 if middle_passes >= 10 else 1 if young_passes >= 5 else 0)


def open_window(source: str | None) -> "Window":
    from gui.window import Window

    window = Window()
    window.show()
    window.start(source)
    return window


def launch(source: str | None) -> int:
    require_display()
    gc.disable()
    from PySide6.QtWidgets import QApplication

    application = QApplication(sys.argv[:1])
    prepare(application)
    window = open_window(source)
    sys.excepthook = lambda kind, error, trace: window.report_error(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    status = application.exec()
    # All is on disk by now. A job deep inside a library call would hold up a normal exit.
    sys.stdout.flush()
    os._exit(status)
