"""The main window: it puts the parts in their places, and builds each tab when first seen."""

from PySide6.QtCore import QByteArray, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget, QTabBar, QWidget

from gui.shell import preferences
from gui.shell.dialogs import ErrorReport
from gui.shell.files import Files
from gui.shell.lessons import LessonBar
from gui.shell.menus import Menus
from gui.shell.messages import Banner, Status
from gui.shell.recovery import Recovery
from gui.shell.sidebar import Sidebar
from gui.state.session import TABS, Tab
from gui.state.store import State
from gui.widgets.controls import column, divider, holder, named
from gui.widgets.panel import Panel

# Seconds that closing waits for jobs to notice that they are cancelled.
PATIENCE = 0.5


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.state = state = State()
        self.files = Files(state, self)
        self.recovery = Recovery(state, self.files)
        self.lessons, self.banner, self.status = LessonBar(state), Banner(state), Status(state)
        self.menus = Menus(state, self.files, self.lessons, self)
        self.sidebar = Sidebar(state, self.files.choose_test_file)
        self.tabs = named(QTabBar(expanding=False), "Tabs")
        for tab in TABS:
            self.tabs.addTab(tab.capitalize())
        self.tabs.currentChanged.connect(lambda index: state.look(tab=TABS[index]))
        self.pages: dict[Tab, QWidget] = {}
        self.digit_settings: QWidget | None = None
        self.error_report: ErrorReport | None = None
        self._may_close = self._painted = False

        self._left, self._stack = QStackedWidget(), QStackedWidget()
        self._left.setMinimumWidth(200)
        self._left.addWidget(self.sidebar)
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self._splitter.addWidget(self._left)
        parts = self.tabs, divider(), self.lessons, self.banner, (self._stack, 1)
        self._splitter.addWidget(holder(column(*parts, gap=0), "page"))
        self._splitter.setStretchFactor(1, 1)
        self._splitter.setSizes([236, 1044])
        self._body = Panel(state)
        self._body.setLayout(column(self._splitter))
        self._body.bind(lambda: (state.focus.tab,) if self._painted else None, self._show_tab)
        self._body.bind(lambda: (state.session,), lambda _: self._show_title())
        # Set outright, so that no message or tab can push the window off a small screen.
        self._body.setMinimumSize(1000, 560)
        self.setCentralWidget(self._body)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        state.runner.crashed.connect(self.report_error)
        self._restore_layout()

    def paintEvent(self, event: QPaintEvent) -> None:
        """The frame shows first, and then the plots load."""
        if not self._painted:
            self._painted = True
            QTimer.singleShot(1, self, self._body.sync)

    def start(self, source: str | None) -> None:
        self.recovery.offer()
        if source is None:
            self.files.welcome()
        else:
            self.files.open(source)

    def page(self, tab: Tab) -> QWidget:
        if tab not in self.pages:
            self.pages[tab] = self._build(tab)
            self._stack.addWidget(self.pages[tab])
        return self.pages[tab]

    def _build(self, tab: Tab) -> QWidget:
        """Each tab's code loads when it is first needed, which keeps the start quick."""
        if tab == "explore":
            from gui.explore.tab import ExploreTab

            explore = ExploreTab(self.state, self.menus.plot_menu)
            explore.splitter.restoreState(_recalled("answer_width"))
            return explore
        if tab == "evaluate":
            from gui.evaluate.tab import EvaluateTab

            return EvaluateTab(self.state)
        if tab == "data":
            from gui.data.tab import DataTab

            return DataTab(self.state, self.files)
        from gui.digits.settings import DigitSettings
        from gui.digits.tab import DigitsTab

        self.digit_settings = DigitSettings(self.state, self.files.choose_references)
        self._left.addWidget(self.digit_settings)
        return DigitsTab(self.state, self.files)

    def _show_tab(self, tab: Tab) -> None:
        if not self.tabs.hasFocus():
            # Or else Qt would hand the keyboard to the new page's first button.
            self._stack.setFocus()
        self._stack.setCurrentWidget(self.page(tab))
        self._left.setCurrentWidget(
            (self.digit_settings if tab == "digits" else None) or self.sidebar
        )
        with QSignalBlocker(self.tabs):
            self.tabs.setCurrentIndex(TABS.index(tab))

    def _show_title(self) -> None:
        session = self.state.session
        name = session and (session.workspace or session.document.table).name
        unsaved = "• " if session and session.needs_saving and not self.state.playing else ""
        self.setWindowTitle(f"{unsaved}{name} – kNN Explorer" if name else "kNN Explorer")

    def report_error(self, error: BaseException) -> None:
        self.error_report = self.error_report or ErrorReport(self)
        self.error_report.report(error)

    def _restore_layout(self) -> None:
        # The title bar takes some room of its own.
        self.resize((self.screen().availableSize() - QSize(2, 30)).boundedTo(QSize(1360, 820)))
        self.restoreGeometry(_recalled("geometry"))
        self._splitter.restoreState(_recalled("settings_width"))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.files.when_free(self._allow_closing)
        if not self._may_close:
            event.ignore()
            return
        layout = {"geometry": self.saveGeometry(), "settings_width": self._splitter.saveState()}
        if (explore := self.pages.get("explore")) and (splitter := explore.findChild(QSplitter)):
            layout["answer_width"] = splitter.saveState()
        preferences.remember(**{name: bytes(saved.data()).hex() for name, saved in layout.items()})
        self.hide()
        self.state.close(PATIENCE)
        self.recovery.close()

    def _allow_closing(self) -> None:
        """A file that is being written is finished first."""
        if any(purpose.startswith("write ") for purpose in self.state.runner.tasks):
            QTimer.singleShot(50, self, self._allow_closing)
            return
        self._may_close = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasImage() or any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.take(event.mimeData())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        widget: QWidget | None = self.childAt(event.pos())
        while widget is not None and not widget.property("exportable"):
            widget = widget.parentWidget()
        if widget is not None:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.menus.offer_picture(menu, widget)
            menu.popup(event.globalPos())


def _recalled(name: str) -> QByteArray:
    return QByteArray.fromHex(preferences.recall(name, "").encode())
