import numpy as np
import pytest
from PySide6.QtCore import Qt


@pytest.fixture
def cancer(app):
    app.page = app.open("sample:cancer").tab("evaluate")
    return app.settle()


def test_the_window_and_the_commands_agree(cancer, cli):
    cancer.choose(cancer.sidebar.choices["metric"], "manhattan")
    printed = cli.json("evaluate", "sample:cancer", "--metric", "manhattan")
    shown = cancer.page.judge.matrix.matrix.matrix.counts.tolist()
    assert shown == [list(row.values()) for row in printed["confusion"].values()]
    curve = cancer.press("Tune k and settings").page.tune.curve.chart.curve
    printed = cli.json("tune", "sample:cancer", "--metric", "manhattan")
    assert (curve.best_k, curve.mean.tolist()) == (
        printed["best_k"],
        list(printed["scores"].values()),
    )


def test_pointing_at_a_score_shows_its_arithmetic(cancer):
    scores, counts = cancer.page.judge.scores, cancer.results.evaluation.value.matrix.counts
    cancer.hover(scores.per_class, cancer.cell(scores.per_class, 2, 1))
    hits, misses = counts[1, 1], counts[0, 1]
    assert scores.working.text().startswith(f"TP ÷ (TP + FN) = {hits} ÷ ({hits} + {misses})")


def test_a_cell_leads_to_its_rows_and_a_row_to_its_neighbors(cancer):
    matrix, rows = cancer.page.judge.matrix.matrix, cancer.page.judge.rows.sheet
    cancer.click(matrix, matrix.cell_box(0, 1).center())
    listed = cancer.texts(rows)
    assert [line[1:3] for line in listed] == [["malignant", "benign"]] * matrix.matrix.counts[0, 1]
    cancer.click(rows, cancer.cell(rows, 1))
    assert cancer.state.focus.tab == "explore"
    assert cancer.explore.answer.verdict.answer == "benign"
    assert (
        f"test row {listed[1][0]}, which is really “malignant”"
        in cancer.explore.answer.remarks.text()
    )


def test_the_threshold_moves_the_matrix(cancer):
    curves, matrix = cancer.page.judge.curves, cancer.page.judge.matrix.matrix
    before = matrix.matrix.counts.copy()
    at = curves.roc.frame()
    cancer.drag(curves.roc, [at.point(0.02, 0.9), at.point(0.3, 1.0)])
    assert matrix.matrix.counts[1].sum() > before[1].sum()
    assert (
        cancer.key(curves.threshold, Qt.Key.Key_Home)
        .page.judge.matrix.matrix.matrix.counts[0]
        .sum()
        == 0
    )
    assert np.array_equal(cancer.press("Reset").page.judge.matrix.matrix.matrix.counts, before)


def test_clicking_the_curve_sets_k(cancer):
    chart = cancer.press("Tune k and settings").page.tune.curve.chart
    cancer.click(chart, chart.frame().point(17, chart.curve.mean[16]))
    assert cancer.sidebar.k.value() == cancer.results.evaluation.value.rule.k == 17


def test_the_best_settings_apply_in_one_click(app):
    tune = app.open("sample:iris").tab("evaluate").tune
    app.press("Tune k and settings").press("Find best settings")
    ranked = app.results.contenders.value
    app.click(tune.contenders.sheet, app.cell(tune.contenders.sheet, 0))
    assert (app.settings.scaling, app.settings.k) == (ranked[0].scaling, ranked[0].k)
    assert app.results.curve.value.mean.max() == ranked[0].score
    assert app.results.contenders.value is ranked


def test_a_search_for_settings_can_be_stopped(app):
    app.open("sample:wine").tab("evaluate")
    app.press("Tune k and settings").press("Find best settings", settle=False)
    stage = app.until(lambda: app.results.contenders.value).results.contenders
    app.press("Stop")
    assert 0 < len(stage.value) < 80
    assert not stage.running


def test_a_feature_can_be_switched_off_from_its_bar(app):
    sheet = app.open("sample:iris").tab("evaluate").tune.importance.sheet
    weakest = app.press("Tune k and settings").texts(sheet)[3][0]
    app.click(sheet, app.cell(sheet, 3, 3))
    assert weakest not in app.settings.features
    assert len(app.settings.features) == 3


def test_a_model_no_better_than_guessing_is_called_so(app, write):
    rows = "".join(f"{n % 41},{n % 43},{'win' if n % 37 == 1 else 'lose'}\n" for n in range(1000))
    scores = (
        app.open(write("a,b,result\n" + rows))
        .configure(test_size=0.0, k=25)
        .tab("evaluate")
        .judge.scores
    )
    assert (
        scores.baseline.text()
        == "Always guessing “lose” scores 97.3%, so the model does no better."
    )


def test_a_mislabel_is_listed(app, write):
    rows = "".join(
        f"{n},{n % 3},{'low' if n < 20 and n != 7 else 'high'}\n" for n in range(100, 140)
    )
    rows += "".join(f"{n},{n % 3},{'low' if n != 7 else 'high'}\n" for n in range(20))
    app.open(write("size,b,label\n" + rows)).configure(test_size=0.0, scaling="none")
    panel = app.tab("evaluate").judge.rows
    app.choose(panel.listing, "suspects")
    assert [line[:3] for line in app.texts(panel.sheet)] == [["48", "high", "low"]]


def test_the_split_is_the_users(app):
    split = app.open("sample:iris").sidebar.split

    def tested():
        return app.results.dataset.value.test.rows.tolist()

    first = tested()
    app.press("Reshuffle")
    assert len(tested()) == 45
    assert tested() != first
    app.type(split.share, "20")
    assert len(tested()) == 30
    app.choose(split.way, "last").type(split.last, "4")
    assert tested() == [146, 147, 148, 149]


def test_a_number_is_predicted_by_regression(app, cli):
    app.open("sample:iris").choose(app.sidebar.target, "petal_width")
    scores = app.tab("evaluate").judge.scores.overall
    features = ",".join(app.settings.features)
    printed = cli.json("evaluate", "sample:iris", "--target", "petal_width", "--features", features)
    assert app.texts(scores)[0][:2] == ["RMSE", f"{printed['rmse']:.4g}"]
    assert app.press("Tune k and settings").results.curve.value.objective == "rmse"
