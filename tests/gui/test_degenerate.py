"""Every view is shown the same awkward tables. The fixture fails on any error in any of them."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from gui.shell.pictures import plots_in_sight, svg_bytes
from gui.widgets.panel import Panel
from tests.driver import name_of

TABLES = {
    "no rows": None,
    "one row": "a,b,label\n1,2,x\n",
    "one class": "a,b,label\n" + "".join(f"{n * 3 % 7},{n % 4},x\n" for n in range(12)),
    "one feature": "a,label\n" + "".join(f"{n * 5 % 13},{'xy'[n % 2]}\n" for n in range(12)),
    "all gaps": "a,b,label\n" + "".join(f"?,NA,{'xy'[n % 2]}\n" for n in range(12)),
    "target only": "label\nx\ny\nx\n",
    "only categories": "a,b,label\n"
    + "".join(f"{'pqr'[n % 3]},{'st'[n % 4 > 1]},{'xy'[n % 2]}\n" for n in range(24)),
    "50 classes": "a,b,label\n"
    + "".join(f"{n % 50}.5,{n * 7 % 11},class {n % 50}\n" for n in range(250)),
    "constant features": "a,b,label\n" + "".join(f"3,4,{'xy'[n % 2]}\n" for n in range(12)),
    "huge and tiny": "a,b,label\n"
    + "".join(f"{n * 5 % 13}e140,{n % 5}e-140,{'xy'[n % 2]}\n" for n in range(12)),
    "a huge number to predict": "a,b,price\n"
    + "".join(f"{n * 5 % 13},{n % 3},{n}.5e140\n" for n in range(14)),
    "a number to predict": "a,b,price\n"
    + "".join(f"{n * 5 % 13},{'pq'[n % 2]},{n * 1.37}\n" for n in range(14)),
}
VIEWS = (
    "Scaled Axes",
    "Test Rows",
    "Errors",
    "Principal Components",
    "Parallel Coordinates",
    "Two Features",
    "Best Two Axes",
    "Zoom to the Neighborhood",
    "Show the Arithmetic",
)


def look(app):
    """Paints everything, and requires each view to be either current or explained."""
    app.settle().window.grab()
    for panel in app.window.findChildren(Panel):
        assert not (panel.isVisible() and panel.dimmed and not panel.message), type(panel)


@pytest.mark.parametrize("name", TABLES)
def test_every_view_survives(windows, write, name):
    app = windows(size=(1100, 640))
    if TABLES[name] is None:
        app.menu("Blank Plot").menu("Edit Points")
    else:
        app.open(write(TABLES[name]))
        app.configure(
            features=tuple(n for n in app.state.document.table.names if n != app.settings.target)
        )
    for title in VIEWS:
        look(app.menu(title))
        shown = app.explore.parallel if app.explore.parallel.isVisible() else app.plot
        app.hover(shown, QPointF(200, 150))
        app.drag(shown, [QPointF(220, 140)]).key(shown, Qt.Key.Key_Up)
    assert all(svg_bytes(plot).count(b"<svg") == 1 for plot in plots_in_sight(app.window))
    for mode, tools in (
        ("rule", ("upright", "level", "region")),
        ("edit", ("paint", "move", "relabel", "delete")),
    ):
        app.state.enter(mode)
        for tool in tools:
            app.settle().state.look(tool=tool)
            look(app.drag(app.plot, [QPointF(200, 100), QPointF(260, 120), QPointF(220, 180)]))
    while app.state.session.past and app.state.document.edits:
        app.menu("Undo")
    app.tab("data")
    look(app)
    app.tab("evaluate")
    for focus in ({"listing": "suspects"}, {"page": "tune"}, {"folds": 0}):
        app.state.look(**focus)
        look(app)
    assert app.window.size().toTuple() == (1100, 640)


def test_whatever_takes_the_keyboard_has_a_name(borrowers):
    for tab in ("evaluate", "data", "digits"):
        borrowers.window.page(tab)
    for widget in borrowers.window.findChildren(QWidget):
        inner = (
            widget.objectName().startswith("qt_")
            or widget.parent().focusPolicy() != Qt.FocusPolicy.NoFocus
        )
        if (
            widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not inner
            and widget.window() is borrowers.window
        ):
            assert name_of(widget), (type(widget), type(widget.parent()))
