import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.distance import ORDERS, Metric, Points
from engine.jobs import Cancelled, Job
from engine.neighbors import Outcomes
from engine.search import Index, screening, tree
from engine.search.byte_ruler import ByteRuler
from engine.search.embedding import Embedding
from engine.search.product_screen import ProductScreen
from tests import naive


def structured(random, rows, width):
    return random.normal(size=(rows, 3)) @ random.normal(size=(3, width)) + random.normal(
        0, 0.05, (rows, width)
    )


SHAPES = {
    "noise": lambda r, n, d: r.normal(size=(n, d)),
    "structure": structured,
    "huge offset": lambda r, n, d: 1.7e12 + r.integers(0, 1000, (n, d)),
    "tiny values": lambda r, n, d: structured(r, n, d) * 1e-60,
    "huge values": lambda r, n, d: structured(r, n, d) * 1e60,
    "far clusters": lambda r, n, d: r.normal(size=(n, d)) + 1e7 * r.integers(0, 2, (n, 1)),
    "outliers": lambda r, n, d: r.normal(size=(n, d)) * np.where(r.random((n, 1)) < 0.02, 1e25, 1),
    "duplicates": lambda r, n, d: r.normal(size=(12, d))[r.integers(0, 12, n)],
    "lattice": lambda r, n, d: r.integers(-1, 2, (n, d)) / 10,
    "constant columns": lambda r, n, d: r.normal(size=(n, d)) * (np.arange(d) % 2) + 7,
    "bytes": lambda r, n, d: r.integers(0, 256, (n, d)) * 1.0,
    "all equal": lambda r, n, d: np.zeros((n, d)),
}


def assert_exact(found, queries, points, labels, metric, p=3):
    for i in range(len(queries)):
        apart = naive.distances(
            queries.numbers[i], queries.codes[i], points.numbers, points.codes, metric, p
        )
        close = {"rtol": 3e-9, "atol": 1e-14 if metric == "cosine" else 0}
        np.testing.assert_allclose(found.distances[i], np.sort(apart)[: found.depth], **close)
        np.testing.assert_allclose(found.distances[i], apart[found.rows[i]], **close)
        assert len(set(found.rows[i])) == found.depth
        if metric != "cosine":
            rest = np.setdiff1d(
                np.flatnonzero(apart <= found.distances[i, -1] * (1 + 1e-9)), found.rows[i]
            )
            assert found.unlisted[i] == len(rest)
            assert (
                found.unlisted_votes[i].tolist() == np.bincount(labels[rest], minlength=3).tolist()
            )


@pytest.mark.parametrize("shape", SHAPES)
@given(
    seed=st.integers(0, 2**16),
    metric=st.sampled_from(list(ORDERS)),
    rows=st.sampled_from([1, 7, 40, 700]),
    width=st.sampled_from([1, 2, 5, 48]),
    categories=st.sampled_from([0, 0, 2]),
    depth=st.sampled_from([1, 5, 40, 700]),
    p=st.sampled_from([1.2, 1.7, 3, 9]),
)
def test_every_method_equals_the_naive_search(
    shape, seed, metric, rows, width, categories, depth, p
):
    random = np.random.default_rng(seed)
    codes = random.integers(0, [2, 40][:categories] or 1, (rows + 6, categories)).astype(np.int32)
    everyone = Points(SHAPES[shape](random, rows + 6, width), codes)
    points, queries, labels = everyone[:rows], everyone[rows - 1 :], random.integers(0, 3, rows)
    index = Index(points, Metric.named(metric, p), Outcomes(labels, 3))
    first, *others = (index.search(queries, depth, method=method) for method in index.methods())
    assert_exact(first, queries, points, labels, metric, p)
    for found in others:
        np.testing.assert_allclose(found.distances, first.distances, rtol=1e-11)
        assert (found.rows == first.rows).all()
        assert (found.unlisted_votes == first.unlisted_votes).all()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine"])
@pytest.mark.parametrize("shape", ["structure", "far clusters", "lattice", "outliers"])
def test_several_pages_and_fallbacks_stay_exact(shape, metric, monkeypatch):
    monkeypatch.setattr(screening, "PAGE", 2500)
    random = np.random.default_rng(1)
    everyone = Points.of(SHAPES[shape](random, 6021, 40))
    points, queries, labels = everyone[20:], everyone[:20], random.integers(0, 3, 6001)
    index = Index(points, Metric.named(metric), Outcomes(labels, 3))
    for method in set(index.methods()) - {"plain", "tree"}:
        assert_exact(index.search(queries, 3, method=method), queries, points, labels, metric)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_dense_queries_that_share_a_search_stay_exact(shape, metric, width, monkeypatch):
    monkeypatch.setattr(tree, "MANY_ROWS", 0)
    monkeypatch.setattr(tree.Tree, "_can_share", lambda self, vectors, depth: len(self.points) > 20)
    random = np.random.default_rng(width)
    points, queries = (Points.of(SHAPES[shape](random, n, width)) for n in (60, 3003))
    index = Index(points, Metric.named(metric), Outcomes(random.integers(0, 3, 60), 3))
    plain, shared = (index.search(queries, 4, method=method) for method in ("plain", "tree"))
    np.testing.assert_allclose(shared.distances, plain.distances, rtol=1e-12)
    assert (shared.rows == plain.rows).all()
    assert (shared.unlisted_votes == plain.unlisted_votes).all()


@pytest.mark.parametrize(("apart", "pays"), [(0, False), (9, True)])
def test_boxes_are_chosen_only_where_the_rows_form_clusters(apart, pays):
    random = np.random.default_rng(0)
    centers = random.normal(0, apart, (12, 30))[random.integers(0, 12, 20_010)]
    everyone = Points.of(centers + random.normal(size=centers.shape))
    points, queries, labels = everyone[10:], everyone[:10], random.integers(0, 3, 20_000)
    index = Index(points, Metric(), Outcomes(labels, 3), reuse=100_000)
    assert_exact(index.search(queries, 5), queries, points, labels, "euclidean")
    assert ("boxes" in index._methods) == pays


def test_many_small_searches_earn_a_tree():
    points = Points.of(np.random.default_rng(0).normal(size=(3000, 2)))
    index = Index(points, Metric())
    index.search(points[:1000], 5)
    assert "tree" not in index._methods
    for _ in range(30):
        index.search(points[:1000], 5)
    assert "tree" in index._methods


def test_the_widest_rows_of_extreme_bytes_are_measured_exactly():
    values = np.random.default_rng(0).choice([0, 1, 255], (40, 1023), p=[0.9, 0.05, 0.05])
    points, owners, rows = Points.of(values.astype(np.uint8)), *np.divmod(np.arange(1600), 40)
    measured = ByteRuler(points, Job()).measure(points, owners, rows)
    assert (measured == np.sqrt(((values[owners] - values[rows]) ** 2).sum(axis=1))).all()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("project", [False, True])
def test_no_row_exceeds_the_limit_for_its_own_distance(shape, project):
    points = Points.of(SHAPES[shape](np.random.default_rng(2), 400, 64))
    screen = ProductScreen(points, Embedding(points, Metric()), np.float32, project, Job())
    bounds, table = screen.bounds(points), np.empty((400, 400), np.float32)
    screen.fill(bounds.terms, screen.columns, table)
    exact = Metric().to_all(points, points)
    assert all((table[:, row] <= bounds.limit(exact[:, row])).all() for row in range(400))


@given(seed=st.integers(0, 99), block=st.integers(1, 90), threads=st.integers(1, 4))
def test_block_size_and_thread_count_change_nothing(seed, block, threads):
    random = np.random.default_rng(seed)
    points, queries = (Points.of(random.integers(0, 9, (n, 3)) / 3) for n in (400, 80))
    index = Index(points, Metric(), Outcomes(random.integers(0, 3, 400), 3))
    usual = index.search(queries, 7, Job(threads=1))
    varied = index.search(queries, 7, Job(threads=threads), block=block)
    for field in ("rows", "distances", "unlisted", "unlisted_votes"):
        assert (getattr(usual, field) == getattr(varied, field)).all()


def test_a_tie_does_not_creep_along_a_chain_of_close_distances():
    points = Points.of(1 + np.arange(9)[:, None] * 0.7e-9)
    found = Index(points, Metric()).search(Points.of(np.zeros((1, 1))), 3)
    assert found.distances[0, 0] == found.distances[0, 1] < found.distances[0, 2]
    assert found.unlisted[0] == 1


def test_thousands_of_tied_rows_take_little_memory():
    random = np.random.default_rng(0)
    points, queries = (Points.of(random.integers(0, 2, (n, 2)) * 1.0) for n in (100_000, 20_000))
    tracemalloc.start()
    found = Index(points, Metric()).search(queries, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.unlisted.min() > 20_000
    assert peak < 30e6


def test_progress_rises_to_one_and_cancel_stops_the_search():
    points = Points.of(np.random.default_rng(0).normal(size=(500, 3)))
    index, steps, stop = Index(points, Metric()), [], threading.Event()
    index.search(points, 3, Job(steps.append), block=50)
    assert steps == sorted(steps)
    assert steps[-1] == 1
    with pytest.raises(Cancelled):
        index.search(points, 3, Job(lambda _: stop.set(), cancelled=stop), block=50)
