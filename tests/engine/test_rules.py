"""The rules of the arithmetic, against the naive version and against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from engine.distance import ORDERS, Metric, Points
from engine.evaluation import evaluate
from engine.neighbors import Outcomes
from engine.scaling import SCALERS, Scaling
from engine.search import Index
from engine.split import pick_test_rows
from engine.sweep import estimate_each_k, vote_each_k
from engine.votes import KERNELS, Rule, estimate, vote
from tests import naive

seeds = st.integers(0, 2**16)
metrics, kernels, scalings = (st.sampled_from(list(names)) for names in (ORDERS, KERNELS, SCALERS))


def tied_data(seed, rows):
    random = np.random.default_rng(seed)
    codes = random.integers(0, 3, (rows + 12, seed % 2)).astype(np.int32)
    everyone = Points(random.integers(0, 4, (rows + 12, 2)) / 10, codes)
    return everyone[:rows], everyone[rows:], random.integers(0, 3, rows)


@given(
    seeds, metrics, kernels, st.integers(1, 12), st.sampled_from([12, 30, 300]), st.integers(0, 9)
)
def test_votes_follow_the_naive_rules_at_any_cached_depth(seed, metric, kernel, k, rows, spare):
    points, queries, labels = tied_data(seed, rows)
    outcomes, rule = Outcomes(labels, 3), Rule(k, kernel)
    found = Index(points, Metric.named(metric, 3), outcomes).search(queries, rule.depth + spare)
    votes = vote(found, outcomes, rule)
    for i in range(len(queries)):
        apart = naive.distances(
            queries.numbers[i], queries.codes[i], points.numbers, points.codes, metric
        )
        winner, shares, tied = naive.vote(apart, labels, 3, k, kernel)
        np.testing.assert_allclose(votes.probabilities[i], shares, atol=1e-8)
        assert (votes.winner[i], votes.tied[i]) == (winner, tied)
    if kernel == "uniform":
        np.testing.assert_allclose(votes.totals.sum(axis=1), k)


@given(seeds, kernels, st.sampled_from([8, 40, 300]), st.booleans())
def test_all_k_at_once_equals_each_k_alone(seed, kernel, rows, balance):
    points, queries, labels = tied_data(seed, rows)
    classes, values, rule = (
        Outcomes(labels, 3),
        Outcomes.of_values(labels * 1.5),
        Rule(15, kernel, balance),
    )
    found, near = (
        Index(points, Metric(), o).search(queries, rule.depth) for o in (classes, values)
    )
    swept, means = vote_each_k(found, classes, rule), estimate_each_k(near, values, rule)
    assert len(means) == len(swept.winner) == min(15, rows)
    for k in range(1, len(means) + 1):
        alone = vote(found, classes, replace(rule, k=k))
        np.testing.assert_allclose(swept.totals[k - 1], alone.totals, atol=1e-9)
        assert (swept.winner[k - 1] == alone.winner).all()
        np.testing.assert_allclose(
            means[k - 1], estimate(near, values, replace(rule, k=k)), atol=1e-9
        )


@given(seeds, metrics, scalings, st.sampled_from(["uniform", "inverse"]), st.integers(1, 9))
def test_probabilities_and_means_equal_scikit_learn(seed, metric, scaling, kernel, k):
    numbers, labels = naive.blurred_classes(seed)
    numbers[3:120:17, 1] = np.nan
    scaler = {"zscore": StandardScaler, "minmax": MinMaxScaler, "robust": RobustScaler}.get(scaling)
    scaled = scaler().fit(numbers[:90]).transform(numbers) if scaler else numbers.copy()
    if scaling == "zscore":
        known = np.count_nonzero(~np.isnan(numbers[:90]), axis=0)
        scaled *= np.sqrt((known - 1) / known)
    scaled = SimpleImputer(strategy="median").fit(scaled[:90]).transform(scaled)
    rule, tolerance = Rule(k, kernel), 2e-6
    options = {"weights": "uniform" if kernel == "uniform" else "distance", "metric": metric}
    options["p"] = 3 if metric == "minkowski" else 2
    for answers, peer in ((labels, KNeighborsClassifier), (labels * 0.7, KNeighborsRegressor)):
        table = naive.table_of(numbers, answers)
        model = naive.fit(table, last_rows=30, scaling=scaling, metric=metric)
        found = model.search_scored(slice(None), rule.depth + 1)
        clear = found.distances[:, k - 1] < found.distances[:, k]
        fitted = peer(k, algorithm="brute", **options).fit(scaled[:90], answers[:90])
        if peer is KNeighborsClassifier:
            ours, theirs = (
                vote(found, model.outcomes, rule).probabilities,
                fitted.predict_proba(scaled[90:]),
            )
        else:
            ours, theirs = estimate(found, model.outcomes, rule), fitted.predict(scaled[90:])
        assert clear.sum() > 20
        np.testing.assert_allclose(ours[clear], theirs[clear], atol=50 * tolerance)


def messy_table(seed, rows):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, 4)).round(seed % 3 * 2)
    numbers[:, 2] = np.arange(rows) == 1  # constant once that row is left out
    numbers[0, 3] *= 10.0 ** (seed % 4 * 3)
    numbers[random.random(numbers.shape) < 0.1 * (seed % 2)] = np.nan
    codes = np.column_stack([random.integers(-1, 3, rows), np.arange(rows) == 2])
    numbers[:, 0] = np.nan_to_num(numbers[:, 0])
    return naive.table_of(numbers, random.permutation(rows) % 3, codes if seed % 5 < 2 else None)


@given(seeds, metrics, scalings, kernels)
def test_row_and_column_order_change_nothing(seed, metric, scaling, kernel):
    table, tests, random = (
        messy_table(seed, 60),
        messy_table(seed + 30, 25),
        np.random.default_rng(seed),
    )
    answers = []
    for rows, features in (
        (np.arange(60), table.names[:-1]),
        (random.permutation(60), table.names[-2::-1]),
    ):
        model = naive.fit(
            table.take(rows), tests, scaling=scaling, metric=metric, features=tuple(features)
        )
        answers.append(vote(model.search_scored(slice(None), 5), model.outcomes, Rule(4, kernel)))
    assert (answers[0].winner == answers[1].winner).all()
    np.testing.assert_allclose(answers[0].probabilities, answers[1].probabilities, atol=1e-7)


@given(seeds, metrics, scalings, st.sampled_from([3, 12, 150]))
def test_leave_one_out_equals_a_refit_without_the_row(seed, metric, scaling, rows):
    table = messy_table(seed, rows)
    model = naive.fit(table, scaling=scaling, metric=metric)
    found = model.search_scored(slice(None), 4)
    totals = vote(found, model.outcomes, Rule(4)).totals
    assert not (found.rows == np.arange(rows)[:, None]).any()
    for row in {*range(3), *np.random.default_rng(seed).integers(0, rows, 6)}:
        others = np.delete(np.arange(rows), row)
        refit = naive.fit(table.take(others), table.take([row]), scaling=scaling, metric=metric)
        alone = refit.search_scored(slice(None), 4)
        np.testing.assert_allclose(found.distances[row], alone.distances[0], rtol=1e-7, atol=1e-13)
        np.testing.assert_allclose(
            totals[row], vote(alone, refit.outcomes, Rule(4)).totals[0], atol=1e-9
        )


@pytest.mark.parametrize("scaling", ["none", "zscore"])
def test_leave_one_out_keeps_a_rows_twins(scaling):
    model = naive.fit(naive.table_of(np.zeros((30, 1)), np.arange(30) // 20), scaling=scaling)
    shares = vote(model.search_scored(slice(None), 2), model.outcomes, Rule(2)).probabilities[:, 0]
    np.testing.assert_allclose(shares, [19 / 29] * 20 + [20 / 29] * 10)


@given(seeds, scalings)
def test_test_rows_never_reach_the_scaling(seed, scaling):
    numbers, labels = naive.blurred_classes(seed)
    before = naive.fit(naive.table_of(numbers, labels), test_size=0.3, scaling=scaling)
    numbers[before.dataset.test.rows] *= 1000
    after = naive.fit(naive.table_of(numbers, labels), test_size=0.3, scaling=scaling)
    for field in ("fill", "center", "spread"):
        assert (getattr(before.scaling, field) == getattr(after.scaling, field)).all()


@given(seeds, st.lists(st.integers(1, 60), min_size=1, max_size=6), st.floats(0.05, 0.9))
def test_the_split_is_stratified_and_seeded(seed, sizes, share):
    classes, rows = np.repeat(np.arange(len(sizes)), sizes), np.arange(sum(sizes))
    is_test = pick_test_rows(rows, classes, share, seed)
    taken = np.bincount(classes[is_test], minlength=len(sizes))
    assert (np.abs(taken - np.array(sizes) * share) <= 1).all()
    assert (taken < sizes).all()
    assert (is_test == pick_test_rows(rows, classes, share, seed)).all()


def test_another_seed_gives_another_split():
    rows = np.arange(100)
    assert (pick_test_rows(rows, rows % 2, 0.3, 0) != pick_test_rows(rows, rows % 2, 0.3, 1)).any()


def test_robust_scaling_of_a_mostly_constant_column_has_no_units():
    column = np.array([[0.0]] * 9 + [[5.0]])
    small, large = (
        Scaling.learn(Points.of(c), "robust").scale(Points.of(c)) for c in (column, column * 1e3)
    )
    assert small.numbers[-1, 0] == pytest.approx(large.numbers[-1, 0])


def test_a_large_minkowski_power_does_not_overflow():
    apart = Metric(100).to_all(
        Points.of(np.zeros((1, 2))), Points.of(np.array([[3e9, 1.0], [0, 1e-9]]))
    )
    np.testing.assert_allclose(apart, [[3e9, 1e-9]])


def test_balanced_votes_let_a_small_class_win():
    numbers, labels = np.r_[np.arange(20.0), 9.4][:, None], np.r_[np.zeros(20, int), 1]
    model = naive.fit(
        naive.table_of(numbers, labels), naive.table_of(np.array([[9.5]]), np.ones(1, int))
    )
    assert [evaluate(model, Rule(5, balance=b)).predicted[0] for b in (False, True)] == [0, 1]
