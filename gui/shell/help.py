"""The manual and the credits, from the files that ship with the app."""

from importlib.metadata import version
from typing import Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from gui.widgets.controls import STRETCH, button, column, named, of_kind, row
from resources import FOLDER

MANUAL = FOLDER.parent / "docs" / "using.md"
CREDITS = FOLDER / "CREDITS.md"
TERMS = "Free under the MIT license. It never uses the network."
WIDTH = 760


class _Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        image = QImage(self.source().resolved(QUrl(name)).toLocalFile())
        ratio = self.devicePixelRatioF()
        image = image.scaledToWidth(
            round(WIDTH * ratio), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(ratio)
        return image


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget, about: bool = False) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("About kNN Explorer" if about else "kNN Explorer manual")
        self.pages = named(_Pages(openExternalLinks=True), self.windowTitle())
        self.pages.document().setDocumentMargin(16)
        back = button("Back", self.pages.backward)
        self.pages.backwardAvailable.connect(back.setEnabled)
        back.setEnabled(False)
        self.setLayout(
            column(self.pages, row(back, STRETCH, button("Close", self.close)), margin=10)
        )
        back.setVisible(not about)
        if about:
            heading = f"# kNN Explorer {version('knn-explorer')}\n\n{TERMS}\n\n#"
            self.pages.setMarkdown(heading + CREDITS.read_text(encoding="utf-8"))
        else:
            self.pages.setSource(QUrl.fromLocalFile(MANUAL))
        of_kind(self, "page").resize(WIDTH + 80, 620)
