"""Every action, with its menu entry and its shortcut."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from engine.document import TestPoint
from engine.lessons import load_lesson, shipped_lessons
from engine.samples import PREFIX, SAMPLES, SHAPES, Pattern
from gui.shell import dialogs, preferences
from gui.shell.files import Files
from gui.shell.lessons import LessonBar
from gui.shell.pictures import plots_in_sight
from gui.state.session import TABS, Mode
from gui.state.store import State
from gui.theme import APPEARANCES, LOOK
from gui.widgets.controls import literal

if TYPE_CHECKING:
    from gui.shell.exports import Exports

Keys = QKeySequence.StandardKey
Test = Callable[[], object]
PICTURES = {
    "features": "Two &Features",
    "components": "Principal &Components",
    "parallel": "&Parallel Coordinates",
}
ROWS = {"train": "&Training Rows", "test": "T&est Rows", "errors": "Err&ors"}


class Menus:
    def __init__(self, state: State, files: Files, lessons: LessonBar, window: QMainWindow) -> None:
        self._state, self._files, self._lessons, self._window = state, files, lessons, window
        self.actions: dict[str, QAction] = {}
        self._rules: list[tuple[Callable[[bool], None], Test]] = []
        self.plot_menu = QMenu(window)
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_view(bar.addMenu("&View"))
        self._fill_samples(bar.addMenu("&Samples"))
        self._filled_on_opening(bar.addMenu("&Lessons"), self._fill_lessons)
        menu = bar.addMenu("&Help")
        self._add(menu, "&Manual", lambda: self._help(False), Keys.HelpContents)
        self._add(menu, "&About kNN Explorer", lambda: self._help(True))
        state.changed.connect(self._update)
        self._update()

    @property
    def exports(self) -> "Exports":
        from gui.shell.exports import Exports  # seldom needed, so not at start-up

        return Exports(self._state, self._window)

    def offer_picture(self, menu: QMenu, plot: QWidget) -> None:
        menu.addAction("&Copy Picture", lambda: self.exports.copy_picture(plot))
        menu.addAction("&Save as PNG or SVG…", lambda: self.exports.save_picture(plot))

    def _add(
        self,
        menu: QMenu,
        title: str,
        act: Callable[[], object],
        keys: Keys | str = "",
        enabled: Test | None = None,
        checked: Test | None = None,
    ) -> QAction:
        action = self.actions[title.replace("&", "").rstrip("…")] = menu.addAction(title)
        action.triggered.connect(lambda: act())
        action.triggered.connect(self._update)
        action.setShortcuts(
            QKeySequence.keyBindings(keys) if isinstance(keys, Keys) else [QKeySequence(keys)]
        )
        action.setCheckable(checked is not None)
        rules = (action.setEnabled, enabled), (action.setChecked, checked)
        self._rules += [(apply, test) for apply, test in rules if test]
        return action

    def _filled_on_opening(self, menu: QMenu, fill: Callable[[QMenu], None]) -> None:
        def refill() -> None:
            for old in menu.findChildren(QMenu):
                old.deleteLater()
            menu.clear()
            fill(menu)

        # macOS hides a menu that is empty.
        menu.addAction("…")
        menu.aboutToShow.connect(refill)

    def _update(self) -> None:
        for apply, test in self._rules:
            apply(bool(test()))
        state, session = self._state, self._state.session
        if state.focus.tab == "digits":
            steps = ["Drawing" * bool(stack) for stack in (state.digits.past, state.digits.future)]
        else:
            steps = [
                stack[-1].name if stack else ""
                for stack in ((session.past, session.future) if session else ((), ()))
            ]
        for name, step in zip(("Undo", "Redo"), steps, strict=True):
            self.actions[name].setText(f"&{name} {literal(step)}".strip())
            self.actions[name].setEnabled(bool(step))

    def _is_open(self) -> bool:
        return self._state.session is not None

    def _on_plot(self) -> bool:
        return self._is_open() and self._state.focus.tab == "explore"

    def _task_is(self, *tasks: str) -> bool:
        document = self._state.document
        return document is not None and document.settings.task in tasks

    def _fill_file(self, menu: QMenu) -> None:
        files, add, is_open = self._files, self._add, self._is_open
        has_target = partial(self._task_is, "classify", "regress")
        add(menu, "&Open…", files.choose_table, Keys.Open)
        self._filled_on_opening(menu.addMenu("Open &Recent"), self._fill_recent)
        add(menu, "&Import Settings…", files.adjust_import, "", files.can_read_again)
        add(menu, "&Test on a Separate File…", files.choose_test_file, "", has_target)
        add(menu, "&Predict a File…", lambda: self.exports.predict_file(), "Ctrl+Shift+P", is_open)
        menu.addSeparator()
        add(menu, "Open a Picture of a &Digit…", files.choose_picture)
        add(
            menu,
            "Use Your Own Di&git Images…",
            files.choose_references,
        )
        menu.addSeparator()
        add(menu, "&Save Workspace", files.save, Keys.Save, is_open)
        add(menu, "Save Workspace &As…", lambda: files.save(rename=True), "Ctrl+Shift+S", is_open)
        add(menu, "Save Table as &CSV…", lambda: self.exports.edited_table(), "", is_open)
        export = menu.addMenu("&Export")
        add(export, "&Report as HTML…", lambda: self.exports.report(), "Ctrl+Shift+E", is_open)
        add(export, "&scikit-learn Script…", lambda: self.exports.script(), "", has_target)
        export.addSeparator()
        add(
            export,
            "&Test Rows with Predictions…",
            lambda: self.exports.scored_rows(),
            "",
            has_target,
        )
        add(export, "&Neighbors…", lambda: self.exports.neighbors(), "", is_open)
        add(
            export,
            "Confusion &Matrix…",
            lambda: self.exports.matrix(),
            "",
            lambda: self._task_is("classify") or self._state.focus.tab == "digits",
        )
        self._filled_on_opening(export.addMenu("&Picture"), self._fill_pictures)
        menu.addSeparator()
        add(menu, "&Quit", self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_recent(self, menu: QMenu) -> None:
        for path in preferences.recent_files():
            menu.addAction(literal(Path(path).name), partial(self._files.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    def _fill_pictures(self, menu: QMenu) -> None:
        for plot in plots_in_sight(self._window):
            self.offer_picture(menu.addMenu(plot.accessibleName()), plot)
        if menu.isEmpty():
            menu.addAction("This tab has none").setEnabled(False)

    def _fill_edit(self, menu: QMenu) -> None:
        state, add = self._state, self._add
        add(menu, "&Undo", state.undo, Keys.Undo)
        add(menu, "&Redo", state.redo, Keys.Redo)
        menu.addSeparator()
        add(menu, "&Copy Plot", self._copy_plot, "Ctrl+Shift+C", lambda: state.focus.tab != "data")
        add(menu, "&Paste Cells or a Picture", self._files.paste, Keys.Paste)
        menu.addSeparator()
        add(menu, "&Larger k", lambda: state.step_k(1), "Ctrl+]")
        add(menu, "&Smaller k", lambda: state.step_k(-1), "Ctrl+[")
        add(menu, "Res&huffle Test Rows", state.reshuffle, "Ctrl+R", self._is_open)
        add(
            menu,
            "Reset &Test Point",
            lambda: state.change("Reset Test Point", point=TestPoint()),
            "",
            self._is_open,
        )
        menu.addSeparator()
        modes: dict[Mode, tuple[str, str]] = {
            "edit": ("&Edit Points", "Ctrl+E"),
            "rule": ("&Beat the Model", "Ctrl+B"),
        }
        for mode, (title, keys) in modes.items():
            add(
                menu,
                title,
                partial(self._toggle_mode, mode),
                keys,
                self._is_open,
                partial(self._focus_is, "mode", mode),
            )
        add(menu, "Clear C&anvas", state.digits.clear, "Del", lambda: state.focus.tab == "digits")
        add(menu, "Cancel Running &Jobs", state.runner.stop_all, "Esc")

    def _copy_plot(self) -> None:
        if plots := plots_in_sight(self._window):
            self.exports.copy_picture(
                max(plots, key=lambda plot: (plot.hasFocus(), plot.width() * plot.height()))
            )

    def _toggle_mode(self, mode: Mode) -> None:
        self._state.enter("explore" if self._state.focus.mode == mode else mode)

    def _focus_is(self, field: str, value: str) -> bool:
        return bool(getattr(self._state.focus, field) == value)

    def _view_is(self, field: str, value: object) -> bool:
        document = self._state.document
        return document is not None and getattr(document.view, field) == value

    def _fill_view(self, menu: QMenu) -> None:
        state, add = self._state, self._add
        for number, tab in enumerate(TABS, 1):
            add(
                menu,
                tab.capitalize(),
                partial(state.look, tab=tab),
                f"Ctrl+{number}",
                None,
                partial(self._focus_is, "tab", tab),
            )
        menu.addSeparator()
        self._fill_plot(self.plot_menu)
        menu.addActions(self.plot_menu.actions())
        menu.addSeparator()
        looks = menu.addMenu("Appeara&nce")
        for appearance in APPEARANCES:
            add(
                looks,
                f"&{appearance.capitalize()}",
                partial(_choose_look, appearance),
                "",
                None,
                partial(_look_is, appearance),
            )
        window = self._window
        add(
            menu,
            "F&ull Screen",
            lambda: window.showNormal() if window.isFullScreen() else window.showFullScreen(),
            Keys.FullScreen,
        )

    def _fill_plot(self, menu: QMenu) -> None:
        state, add, on_plot = self._state, self._add, self._on_plot
        for field, titles in (("picture", PICTURES), ("rows", ROWS)):
            for value, title in titles.items():
                add(
                    menu,
                    title,
                    partial(state.show, **{field: value}),
                    "",
                    on_plot,
                    partial(self._view_is, field, value),
                )
            menu.addSeparator()
        for field, title, keys in (
            ("map", "Decision &Map", "Ctrl+D"),
            ("scaled", "&Scaled Axes", ""),
        ):
            add(
                menu,
                title,
                partial(self._flip, field),
                keys,
                on_plot,
                partial(self._view_is, field, True),
            )
        add(menu, "&Best Two Axes", state.show_best_axes, "", on_plot)
        add(menu, "Show the &Arithmetic", lambda: state.look(worked=0), "Ctrl+I", on_plot)
        menu.addSeparator()
        for title, how, shortcut in (
            ("Zoom to the Neighbor&hood", "neighbors", "Ctrl+J"),
            ("Zoom &In", "in", "Ctrl+="),
            ("&Zoom Out", "out", "Ctrl+-"),
            ("&Reset the View", "reset", "Ctrl+0"),
        ):
            add(menu, title, partial(state.zoom_requested.emit, how), shortcut, on_plot)

    def _flip(self, field: str) -> None:
        self._state.show(**{field: not self._view_is(field, True)})

    def _fill_samples(self, menu: QMenu) -> None:
        for name, title in SAMPLES.items():
            self._add(menu, title, partial(self._files.open, PREFIX + name))
        menu.addSeparator()
        for shape in SHAPES:
            self._add(
                menu,
                f"Generated {shape.capitalize()}",
                partial(self._files.generate, Pattern(shape)),
            )
        self._add(menu, "Blank Plot", lambda: self._files.generate(Pattern(rows=0)), Keys.New)

    def _fill_lessons(self, menu: QMenu) -> None:
        for number, path in enumerate(shipped_lessons(), 1):
            menu.addAction(
                f"&{number}  {literal(load_lesson(path).title)}", partial(self._lessons.start, path)
            )
        menu.addSeparator()
        menu.addAction("&Open a Lesson…", self._choose_lesson)
        menu.addAction("&Leave the Lesson", self._state.end_lesson).setEnabled(
            bool(self._state.playing)
        )

    def _choose_lesson(self) -> None:
        if source := dialogs.file_to_open(self._window, "Open a lesson", "Lessons (*.toml)"):
            self._lessons.start(Path(source))

    def _help(self, about: bool) -> None:
        from gui.shell.help import HelpWindow

        HelpWindow(self._window, about).show()


def _choose_look(appearance: str) -> None:
    LOOK.choose(appearance)
    preferences.remember(appearance=appearance)


def _look_is(appearance: str) -> bool:
    return LOOK.appearance == appearance
