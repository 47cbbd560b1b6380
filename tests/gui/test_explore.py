import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt

from engine.distance import ORDERS
from engine.model import Model
from engine.samples import Pattern
from tests.driver import LEFT, spin


def answer(app):
    return app.explore.answer.verdict.answer, app.explore.answer.verdict.reason


def point(app):
    probe = app.results.explanation.value.probe
    return [probe.value(name) for name in app.settings.features]


def test_the_borrower_flips_with_k(borrowers):
    app, seen = borrowers, []
    for k in (5, 10, 15):
        app.type(app.sidebar.k, str(k))
        seen.append(answer(app))
    assert seen == [
        ("repay", "3 of 5 votes"),
        ("default", "6 of 10 votes"),
        ("repay", "9 of 15 votes"),
    ]
    assert app.texts(app.explore.neighbors.sheet)[0][:5] == ["1", "8", "repay", "0.145", "1"]
    assert [row[2] for row in app.texts(app.explore.point.sheet)] == ["−0.912", "−0.857"]


def test_click_drag_nudge_and_type_move_the_test_point(borrowers):
    app = borrowers
    app.click(app.plot, app.at(700, 60_000))
    assert point(app) == pytest.approx([700, 60_000], rel=0.005)
    view = app.plot.grid()
    app.drag(app.plot, [app.at(700, 60_000), app.at(650, 50_000), app.at(560, 30_000)])
    assert point(app) == pytest.approx([560, 30_000], rel=0.005)
    assert (answer(app)[0], app.plot.grid()) == ("default", view)
    x, y = point(app)
    app.key(app.plot, Qt.Key.Key_Right)
    assert point(app)[0] > x
    assert point(app)[1] == y
    app.type_value("income", "41,000").type_value("credit_score", "605,0")
    assert point(app) == [605, 41_000]


def test_a_word_is_not_a_value(borrowers):
    borrowers.type_value("income", "lots")
    assert "“lots” is not a number" in borrowers.window.banner.text.text()
    assert point(borrowers) == [605, 41_000]


def test_dragging_elsewhere_pans_and_leaves_the_point(borrowers):
    app, before = borrowers, borrowers.plot.grid()
    app.drag(app.plot, [app.at(750, 60_000), app.at(740, 60_000), app.at(700, 60_000)])
    assert app.plot.grid().left > before.left + 30
    assert point(app) == [605, 41_000]
    assert app.menu("Reset the View").plot.grid().left == pytest.approx(before.left)


def test_a_new_k_moves_the_matrix_without_a_search(app, monkeypatch):
    app.open("sample:wine").press("Use only these two").rest()
    before, slider = app.matrix, app.sidebar.slider
    monkeypatch.setattr(Model, "search", lambda *_: pytest.fail("searched"))
    app.drag(slider, [QPointF(x, 9) for x in (24, 60, 120)])
    assert app.settings.k > 20
    assert app.matrix != before
    assert len(app.plot.near.places) >= app.settings.k


def test_hovering_links_rows_and_points(borrowers):
    app, sheet = borrowers.menu("Zoom to the Neighborhood"), borrowers.explore.neighbors.sheet
    app.hover(sheet, app.cell(sheet, 3))
    assert app.plot.hovered == 3
    app.hover(app.plot, app.at(*app.plot.near.places[1]))
    assert sheet.lit == 1


def test_the_strip_shows_every_k_and_sets_it(borrowers):
    strip = borrowers.explore.strip
    assert strip.explained.each_k[[4, 9, 14]].tolist() == [1, 0, 1]
    borrowers.click(strip, strip.cell_box(10).center())
    assert (borrowers.sidebar.k.value(), answer(borrowers)[0]) == (10, "default")


def test_the_arithmetic_ends_in_the_distance(borrowers):
    steps = borrowers.press("Show the arithmetic").explore.arithmetic.panel.steps
    assert steps["Distance"].text().endswith("= 0.145")


def test_ties_and_far_points_are_named(app, write):
    app.open(write("x,y,label\n0,0,a\n1,0,a\n-1,0,b\n0,1,b\n9,9,a\n8,9,b\n"))
    app.configure(test_size=0.0, scaling="none", k=3).type_value("x", "0").type_value("y", "0")
    assert "3 rows share the last 2 places." in app.explore.answer.remarks.text()
    app.type_value("x", "500")
    assert "far from every training row" in app.explore.answer.remarks.text()
    assert app.plot.grid().right > 500


def test_hidden_features_are_named_editable_and_one_click_from_gone(app):
    app.open("sample:iris")
    assert "2 features that the plot does not show" in app.explore.footnotes.hidden_text.text()
    hidden, before = app.explore.point.names[2], app.results.explanation.value.rows.tolist()
    train = app.results.dataset.value.train
    assert app.results.explanation.value.probe.value(hidden) == np.median(
        train.table[hidden].numbers[train.rows]
    )
    drawn = app.results.map.value
    assert app.type_value(hidden, "0").results.explanation.value.rows.tolist() != before
    assert app.results.map.value is not drawn
    plotted = app.explore.point.names[:2]
    assert app.press("Use only these two").settings.features == plotted
    assert len(app.menu("Undo").settings.features) == 4


@pytest.mark.parametrize("metric", ORDERS)
def test_the_map_agrees_with_clicks(app, metric):
    app.open("sample:penguins").configure(metric=metric, k=7)
    drawn, box = app.results.map.value, app.plot.frame().box
    scale = box.width() / drawn.grid.columns
    for column, line in np.random.default_rng(0).integers(3, 300 // scale, (6, 2)).tolist():
        at = QPointF(
            box.left() + (column + 0.5) * scale - 0.5,
            box.bottom() - (line + 0.5) * box.height() / drawn.grid.rows - 0.5,
        )
        for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
            app.mouse(kind, app.plot, at, LEFT)
        assert (
            app.settle().results.explanation.value.votes.winner[0] == drawn.answers[0, line, column]
        )
    assert app.results.map.value is drawn


def test_scaled_axes_have_equal_aspect(borrowers):
    across, up = borrowers.menu("Scaled Axes").plot.frame().pixel
    assert across == pytest.approx(up, rel=0.01)
    assert borrowers.plot.near.center == pytest.approx([-0.912, -0.857], abs=0.001)


def test_dragging_in_parallel_coordinates_changes_the_vote(app):
    parallel = app.open("sample:cancer").menu("Parallel Coordinates").explore.parallel
    assert answer(app)[0] == "benign"
    for x, y in parallel.pixels(parallel.profiles, np.full((1, 30), 0.6))[0].tolist():
        app.drag(parallel, [QPointF(x, y + 40), QPointF(x, y)])
    assert answer(app)[0] == "malignant"


def test_every_tool_edits_and_undo_restores_the_matrix(borrowers):
    app, matrices = borrowers.press("Edit points"), []
    source = app.state.document.table.path.read_bytes()

    def sizes_after(tool, *path):
        matrices.append(app.matrix)
        app.press(tool).drag(app.plot, [app.at(*place) for place in path])
        return app.results.dataset.value.outcomes.sizes.tolist()

    assert sizes_after("Add", (800, 25_000)) == [37, 64]
    assert sizes_after("Move", (800, 25_000), (790, 70_000), (800, 70_000)) == [37, 64]
    assert app.results.dataset.value.train.raw.numbers[-1] == pytest.approx([800, 70_000], rel=0.01)
    app.type(app.explore.tools.brush.lineEdit(), "repay")
    assert sizes_after("Relabel", (800, 70_000)) == [36, 65]
    assert sizes_after("Delete", (800, 70_000)) == [36, 64]
    assert sizes_after("Paint", (540, 25_000), (560, 25_000), (580, 25_000)) == [36, 67]
    last = app.matrix
    for before in reversed(matrices):
        assert app.menu("Undo").matrix == before
    for _ in matrices:
        app.menu("Redo")
    assert app.matrix == last
    assert app.state.document.table.path.read_bytes() == source


def test_a_blank_plot_can_be_painted(app):
    app.menu("Blank Plot")
    assert "no rows to train on" in app.explore.answer.message
    for name, x in (("B", 8), ("A", 2)):
        app.type(app.explore.tools.brush.lineEdit(), name)
        app.drag(app.plot, [app.at(x, y) for y in range(1, 9)])
    assert app.matrix == [[8, 0], [0, 8]]


def test_generated_data_follows_its_controls(app):
    controls = app.menu("Generated Rings").explore.pattern
    app.type(controls.rows, "400").key(controls.imbalance, Qt.Key.Key_End)
    assert app.state.document.pattern == Pattern("rings", 400, minority=0.02)
    assert np.sum(app.matrix, axis=0).tolist() == [118, 2]


def test_a_freehand_region_is_a_rule(app, write):
    app.open(write("x,y,label\n1,1,a\n2,2,a\n8,8,b\n9,9,b\n0,9,b\n")).configure(test_size=0.0)
    app.press("Beat the model").press("Region")
    app.drag(app.plot, [app.at(*place) for place in ((0.5, 0.8), (4, 0.8), (4, 4), (0.5, 4))])
    assert app.explore.rule.own.matrix.matrix.counts.tolist() == [[2, 0], [0, 3]]
    assert app.explore.rule.outcome.text().startswith("You lead")


def test_the_textbook_wine_rules(app, shared, user):
    user.path = shared / "oracles" / "wine_test.csv"
    app.open(shared / "oracles" / "wine_train.csv").menu("Test on a Separate File")
    app.state.show(x="Sulfur", y="Acidity")
    panel = app.settle().press("Beat the model").explore.rule
    app.press("Horizontal line").click(app.plot, app.at(200, 10)).type(panel.lines[0].value, "8")
    assert panel.own.matrix.matrix.counts.tolist() == [[510, 80], [609, 1039]]
    app.choose(panel.lines[0].comparison, "≥").press("Add a threshold")
    app.choose(panel.lines[1].comparison, "≤").type(panel.lines[1].value, "75")
    assert panel.own.matrix.matrix.counts.tolist() == [[1016, 145], [103, 974]]
    app.choose(panel.scored_on, False)
    assert panel.own.matrix.matrix.total == panel.rival.matrix.matrix.total == 960


def test_every_row_of_a_crowd_can_be_picked(app):
    app.files.generate(Pattern("blobs", 60_000))
    app.state.show(map=False)
    cloud = app.settle().results.cloud.value
    assert not hasattr(app.plot.sight, "places")
    place = np.array([cloud.x[7], cloud.y[7]])
    app.plot.show_range(place - 0.01, place + 0.01)
    app.settle().mouse(QEvent.Type.MouseButtonDblClick, app.plot, app.at(*place))
    spin()
    assert app.state.document.point.row == cloud.part.rows[cloud.positions[7]]


def test_with_no_target_it_finds_similar_rows(app):
    app.open("sample:iris").choose(app.sidebar.target, None)
    table = app.tab("data").table.sheet
    app.settle().click(table, app.cell(table, 0)).key(table, Qt.Key.Key_Return)
    assert answer(app)[0] == "Most similar rows"
    assert [line[1] for line in app.texts(app.explore.neighbors.sheet)][:2] == ["18", "28"]
