import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine import evaluation
from engine.distance import Metric
from engine.errors import Problem
from engine.evaluation import evaluate, find_suspects, search_ahead
from engine.folds import fold_of_rows
from engine.jobs import Job
from engine.scores import Curves, Matrix, regression_scores
from engine.tuning import (
    LEAVE_ONE_OUT,
    Curve,
    Trial,
    compare_settings,
    importances,
    training_scores,
    tune,
)
from engine.votes import Rule
from tests import naive

seeds = st.integers(0, 2**16)


def trial(k=7, weights="uniform", **others):
    return Trial("zscore", Metric(), Rule(k, weights), **others)


@given(seeds, st.integers(2, 5))
def test_metrics_equal_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    truth, predicted = np.arange(60) % classes, random.integers(0, classes - seed % 2, 60)
    matrix = Matrix.count(predicted, truth, tuple("ABCDE"[:classes]))
    assert (matrix.counts == metrics.confusion_matrix(truth, predicted).T).all()
    undefined = {"average": "macro", "zero_division": np.nan}
    for name, expected in {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "sensitivity": metrics.recall_score(truth, predicted, **undefined),
        "precision": metrics.precision_score(truth, predicted, **undefined),
        "f1": metrics.f1_score(truth, predicted, **undefined),
        "specificity": np.mean(
            [metrics.recall_score(truth != c, predicted != c) for c in range(classes)]
        ),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "kappa": metrics.cohen_kappa_score(truth, predicted),
    }.items():
        assert matrix.score(name) == pytest.approx(expected), name


@given(seeds)
def test_curves_and_regression_scores_equal_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth, shares = np.arange(50) % 3 == 0, random.integers(0, 8, 50) / 7
    curves = Curves.trace(shares, truth)
    false, true, _ = metrics.roc_curve(truth, shares, drop_intermediate=False)
    np.testing.assert_allclose([curves.false_positive_rate, curves.recall], [false, true])
    np.testing.assert_allclose(
        curves.precision, metrics.precision_recall_curve(truth, shares)[0][::-1]
    )
    assert curves.roc_area == pytest.approx(metrics.roc_auc_score(truth, shares))
    assert curves.average_precision == pytest.approx(metrics.average_precision_score(truth, shares))
    values = random.normal(size=50)
    peers = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
    assert list(regression_scores(shares, values).values()) == pytest.approx(
        [f(values, shares) for f in peers]
    )


def test_always_guessing_lose():
    matrix = Matrix.count(np.zeros(1000, int), (np.arange(1000) < 27) * 1, ("lose", "win"), 1)
    assert matrix.counts.tolist() == [[973, 27], [0, 0]]
    shown = [
        matrix.score_text(name) for name in ("accuracy", "sensitivity", "specificity", "precision")
    ]
    assert shown == ["97.3%", "0.0%", "100.0%", "–"]
    assert matrix.rate_of("precision", None) == 0.973
    assert matrix.interval() == pytest.approx((0.9610, 0.9814), abs=1e-4)
    working = matrix.working("sensitivity", 1)
    assert working.text == "TP ÷ (TP + FN) = 0 ÷ (0 + 27) = 0.0%"
    assert working.below.tolist() == [[False, True], [False, True]]


@settings(max_examples=12)
@given(seeds, st.sampled_from(["accuracy", "balanced_accuracy", "f1", "rmse", "mae", "r2"]))
def test_cross_validation_equals_scikit_learn_on_the_same_folds(seed, objective):
    numbers, labels = naive.blurred_classes(seed, classes=2)
    regress = objective in ("rmse", "mae", "r2")
    answers = labels + np.sin(numbers[:, 0]) if regress else labels
    dataset = naive.fit(naive.table_of(numbers, answers)).dataset
    curve = tune(dataset, trial(folds=5, objective=objective))
    names = {
        "f1": "f1_macro",
        "rmse": "neg_root_mean_squared_error",
        "mae": "neg_mean_absolute_error",
    }
    for k in (1, 3, 7):
        peer = make_pipeline(
            StandardScaler(), (KNeighborsRegressor if regress else KNeighborsClassifier)(k)
        )
        folds = PredefinedSplit(fold_of_rows(dataset, 5))
        scores = cross_val_score(
            peer, numbers, answers, cv=folds, scoring=names.get(objective, objective)
        )
        assert abs(curve.mean[k - 1]) == pytest.approx(abs(scores.mean()))
        assert curve.error[k - 1] == pytest.approx(scores.std(ddof=1) / 5**0.5)


def test_leave_one_out_equals_scikit_learn():
    numbers, labels = naive.blurred_classes(3, rows=50, classes=2)
    curve = tune(naive.fit(naive.table_of(numbers, labels)).dataset, trial(folds=LEAVE_ONE_OUT))
    for k in (1, 5):
        peer = make_pipeline(StandardScaler(), KNeighborsClassifier(k))
        assert curve.mean[k - 1] == pytest.approx(
            cross_val_score(peer, numbers, labels, cv=LeaveOneOut()).mean()
        )


@settings(max_examples=10)
@given(seeds, st.sampled_from([LEAVE_ONE_OUT, 10]))
def test_test_rows_never_change_the_tuning(seed, folds):
    numbers, labels = naive.blurred_classes(seed)
    before = naive.fit(naive.table_of(numbers, labels), test_size=0.3).dataset
    numbers[before.test.rows] = 1e6
    after = naive.fit(naive.table_of(numbers, labels), test_size=0.3).dataset
    assert (
        tune(before, trial(20, folds=folds)).mean == tune(after, trial(20, folds=folds)).mean
    ).all()


def test_tiny_classes_and_fewer_rows_than_folds():
    numbers, labels = np.arange(6.0)[:, None], np.array([0, 0, 0, 0, 1, 1])
    curve = tune(naive.fit(naive.table_of(numbers, labels)).dataset, trial(50, objective="f1"))
    assert len(curve.mean) == 5
    assert np.isfinite(curve.mean).all()
    with pytest.raises(Problem, match="at least 3 training rows"):
        tune(naive.fit(naive.table_of(numbers[:2], labels[:2])).dataset, trial())


def test_marks_on_the_curve():
    scores, errors = np.array([0.7, 0.9, 0.9, 0.86, 0.8]), np.full(5, 0.05)
    assert (
        Curve("accuracy", scores, errors).best_k,
        Curve("accuracy", scores, errors).steady_k,
    ) == (2, 4)
    assert Curve("rmse", scores, errors).best_k == 1


def test_k_of_one_is_perfect_on_what_it_has_seen():
    scores = training_scores(
        naive.fit(naive.table_of(*naive.blurred_classes(0))), Rule(9), "accuracy"
    )
    assert scores[0] == 1 > scores[8]


def test_the_best_settings_and_importances_find_the_one_useful_feature():
    random = np.random.default_rng(0)
    labels = np.arange(120) % 2
    numbers = np.column_stack([random.normal(0, 1000, 120), labels + random.normal(0, 0.2, 120)])
    dataset, drafts = naive.fit(naive.table_of(numbers, labels)).dataset, []
    ranked = compare_settings(dataset, trial(5, folds=3), Job(on_draft=drafts.append))
    assert [len(draft) for draft in drafts] == list(range(5, 81, 5))
    assert ranked[0].scaling != "none" == ranked[-1].scaling
    assert [each.score for each in ranked] == sorted((each.score for each in ranked), reverse=True)
    useful, noise = importances(dataset, trial(5))
    assert (useful.feature, useful.loss > 0.3, abs(noise.loss) < 0.05) == ("x1", True, True)


def test_a_mislabeled_row_is_a_suspect():
    labels = (np.arange(40) >= 20) * 1
    labels[5] = 1
    suspects = find_suspects(naive.fit(naive.table_of(np.arange(40.0)[:, None], labels)), 4)
    assert (suspects.rows.tolist(), suspects.suggested.tolist()) == ([5], [0])


@pytest.mark.parametrize("test_size", [0, 0.5])
def test_too_many_neighbors_to_keep_are_streamed(monkeypatch, test_size):
    model = naive.fit(naive.table_of(*naive.blurred_classes(1)), test_size=test_size)
    cached = evaluate(model, Rule(6), found=search_ahead(model, 51))
    monkeypatch.setattr(evaluation, "MOST_HELD", 400)
    assert search_ahead(model, 51) is None
    assert (evaluate(model, Rule(6)).predicted == cached.predicted).all()


def test_a_threshold_moves_the_matrix_along_the_curve():
    model = naive.fit(naive.table_of(*naive.blurred_classes(2, classes=2)), test_size=0.5)
    curves = evaluate(model, Rule(5), "A").curves
    for threshold, recall in zip(curves.thresholds[1:], curves.recall[1:], strict=True):
        assert (
            evaluate(model, Rule(5, threshold=(0, threshold)), "A").matrix.score("sensitivity")
            == recall
        )
