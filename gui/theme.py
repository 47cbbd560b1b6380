"""The window's colors, light and dark."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from resources import FOLDER

STYLE = FOLDER / "style"
APPEARANCES = ("system", "light", "dark")


@dataclass(frozen=True)
class Theme:
    window: str
    surface: str
    text: str
    muted: str
    line: str
    edge: str
    hover: str
    accent: str
    link: str
    tint: str
    caution: str
    alarm: str
    right: str
    wrong: str
    # Okabe and Ito's palette for color-blind eyes, then some of Paul Tol's.
    classes: str


LIGHT = Theme(
    window="#f4f5f7",
    surface="#ffffff",
    text="#1d2430",
    muted="#626b78",
    line="#e2e5ea",
    edge="#c8cdd5",
    hover="#eceef2",
    accent="#4f5bd5",
    link="#4450c8",
    tint="#e9ebfc",
    caution="#fdf3d7",
    alarm="#fde4e2",
    right="#1f9d8a",
    wrong="#d6456b",
    classes="#d55e00 #0072b2 #009e73 #cc79a7 #e69f00 #56b4e9 #882255 #999933 #332288 #6b6b6b",
)
DARK = Theme(
    window="#1f2329",
    surface="#16191e",
    text="#e6e9ee",
    muted="#9aa3b0",
    line="#2f343c",
    edge="#474e59",
    hover="#2a2f37",
    accent="#6f7bf0",
    link="#a3abff",
    tint="#282d4f",
    caution="#40361a",
    alarm="#4a2426",
    right="#2cb8a3",
    wrong="#ef6489",
    classes="#f0853c #4fa9e8 #2cc497 #e094c0 #f0d050 #b3e0f7 #d4557f #b5b54a #9a8cf0 #b0b0b0",
)


class Look(QObject):
    """The theme in use. Views draw with `LOOK.theme`, and again when it has `changed`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.theme, self.appearance = LIGHT, ""

    def choose(self, appearance: str) -> None:
        hints = QGuiApplication.styleHints()
        first = not self.appearance
        if first:
            QApplication.setStyle("Fusion")
            hints.colorSchemeChanged.connect(lambda _: self.choose(self.appearance))
        self.appearance = appearance
        system_is_dark = hints.colorScheme() == Qt.ColorScheme.Dark
        dark = appearance == "dark" or (appearance == "system" and system_is_dark)
        theme = DARK if dark else LIGHT
        if first or theme is not self.theme:
            self.theme = theme
            _apply(theme)
            self.changed.emit()


LOOK = Look()


def color(name: str, alpha: float = 1.0) -> QColor:
    """One of the theme's colors. It is shared, so copy it before changing it."""
    return _color(getattr(LOOK.theme, name), alpha)


@lru_cache(256)
def _color(code: str, alpha: float) -> QColor:
    return faded(QColor(code), alpha)


def faded(solid: QColor, alpha: float) -> QColor:
    return QColor(solid.red(), solid.green(), solid.blue(), round(255 * alpha))


def _apply(theme: Theme) -> None:
    palette, role = QPalette(QColor(theme.window)), QPalette.ColorRole
    for value, roles in (
        (theme.window, (role.Window, role.Button, role.AlternateBase)),
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Accent)),
        (theme.link, (role.Link,)),
        ("#ffffff", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(value))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(QColor(theme.muted), 0.7))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    application.setPalette(palette)
    sheet = Template((STYLE / "window.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(theme), folder=STYLE.as_posix()))
