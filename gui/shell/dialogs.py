"""The few questions that have to interrupt: which file, and whether to save."""

import traceback
from pathlib import Path
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QPlainTextEdit, QWidget

from gui.shell import preferences
from gui.widgets.controls import STRETCH, button, column, label, named, row

TABLES = (
    "Tables and workspaces (*.csv *.tsv *.tab *.txt *.dat *.data *.xlsx *.xls *.ods *.arff *.gz "
    "*.zip *.knn);;All files (*)"
)
PICTURES = "Pictures (*.png *.jpg *.jpeg *.bmp *.gif *.tif *.tiff *.webp);;All files (*)"
KINDS = {
    ".knn": "kNN Explorer workspace",
    ".csv": "CSV",
    ".html": "Web page",
    ".py": "Python script",
    ".png": "PNG picture",
    ".svg": "SVG drawing",
}


def _folder() -> Path:
    recent = preferences.recent_files()
    return Path(recent[0]).parent if recent else Path.cwd()


def file_to_open(parent: QWidget, title: str, kinds: str = TABLES) -> str | None:
    return QFileDialog.getOpenFileName(parent, title, str(_folder()), kinds)[0] or None


def file_to_write(parent: QWidget, title: str, name: str, *suffixes: str) -> Path | None:
    """The path ends in one of `suffixes`, and the user has agreed to replace what is there."""
    kinds = {f"{KINDS[suffix]} (*{suffix})": suffix for suffix in suffixes}
    start = _folder() / (name + suffixes[0] * (len(suffixes) == 1))
    chosen, kind = QFileDialog.getSaveFileName(parent, title, str(start), ";;".join(kinds))
    if not chosen or (path := Path(chosen)).suffix.lower() in suffixes:
        return Path(chosen) if chosen else None
    path = path.with_name(path.name + kinds.get(kind, suffixes[0]))
    return path if may_replace(parent, path) else None


def may_replace(parent: QWidget, path: Path) -> bool:
    choice = QMessageBox.StandardButton
    return (
        not path.exists()
        or _ask(parent, f"{path.name} already exists. Replace it?", choice.Yes | choice.No)
        == choice.Yes
    )


def ask_to_save(parent: QWidget, name: str) -> Literal["save", "discard", "cancel"]:
    choice = QMessageBox.StandardButton
    answer = _ask(
        parent,
        f"Save your changes to {name} as a workspace?",
        choice.Save | choice.Discard | choice.Cancel,
    )
    return "save" if answer == choice.Save else "discard" if answer == choice.Discard else "cancel"


def _ask(parent: QWidget, question: str, choices: QMessageBox.StandardButton) -> int:
    box = QMessageBox(QMessageBox.Icon.Question, "kNN Explorer", "", choices, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(question)
    answer = box.exec()
    box.deleteLater()
    return answer


class ErrorReport(QDialog):
    """For faults of the app's own. Later ones join the first rather than open more windows."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.details = named(QPlainTextEdit(readOnly=True, maximumBlockCount=500), "Details")
        copy = button(
            "Copy the details",
            lambda: QGuiApplication.clipboard().setText(self.details.toPlainText()),
        )
        message = label(
            "The app ran into an error of its own. Your work is still open, and can be saved.",
            wrap=True,
        )
        self.setLayout(
            column(
                message,
                self.details,
                row(copy, STRETCH, button("Close", self.close)),
                margin=14,
                gap=10,
            )
        )
        self.resize(640, 380)

    def report(self, error: BaseException) -> None:
        self.details.appendPlainText("".join(traceback.format_exception(error)))
        self.show()
