"""Our search beside scikit-learn and faiss's flat index, with index building included."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.timing import (
    duration,
    in_fresh_process,
    median_seconds,
    peak_megabytes,
    show,
    verdict,
)

FASHION = Path("/usr/share/datasets/fashion-mnist")
CHECKED = 200
# faiss's time grows with the queries, so past this many pairs it gets a share of them.
MOST_PAIRS = 2 * 10**9


@dataclass(frozen=True)
class Case:
    data: str
    rows: int
    queries: int
    target: float
    features: int = 784
    k: int = 5
    metric: str = "euclidean"
    against_faiss: bool = True


CASES = {
    "MNIST": Case("mnist", 60_000, 10_000, 5),
    "Fashion-MNIST": Case("fashion", 60_000, 10_000, 4),
    "MNIST, one query, index built": Case("mnist", 60_000, 1, 8),
    "MNIST, cosine": Case("mnist", 60_000, 10_000, 4, metric="cosine"),
    "2 features, 3,000 × 250,000": Case("noise", 3_000, 250_000, 2.5, 2),
    "2 features, 1,000,000 × 100,000": Case("noise", 1_000_000, 100_000, 2.5, 2),
    "8 features, 100,000 × 10,000": Case("noise", 100_000, 10_000, 2, 8),
    "Noise in 30 features, 100,000 × 10,000": Case("noise", 100_000, 10_000, 1, 30),
    "Manhattan, 16 features, 20,000 × 5,000": Case(
        "clusters", 20_000, 5_000, 2, 16, 5, "manhattan", False
    ),
    "Chebyshev, 16 features, 20,000 × 5,000": Case(
        "clusters", 20_000, 5_000, 2, 16, 5, "chebyshev", False
    ),
    "Manhattan, 3 features, 100,000 × 20,000": Case(
        "clusters", 100_000, 20_000, 2, 3, 5, "manhattan", False
    ),
    "Manhattan, MNIST, 60,000 × 500": Case("mnist", 60_000, 500, 2, 784, 5, "manhattan", False),
    "Minkowski 3, 16 features, 20,000 × 1,000": Case(
        "clusters", 20_000, 1_000, 2, 16, 5, "minkowski", False
    ),
    "6 categories of 4 values, 50,000 × 10,000": Case(
        "categories", 50_000, 10_000, 2, 6, against_faiss=False
    ),
    "k = 100, 16 features, 50,000 × 5,000": Case(
        "clusters", 50_000, 5_000, 2, 16, 100, against_faiss=False
    ),
    "150 rows, 4 features, 45 queries": Case("clusters", 150, 45, 2, 4, against_faiss=False),
}


def data_of(case):
    """Values that float32 holds exactly, so that every contender is asked the same question."""
    random, count = np.random.default_rng(1), case.rows + case.queries
    if case.data == "mnist":
        from engine.digits.references import TEST_FILE, TRAINING_FILE, load

        return [
            load(f, n).images.reshape(n, -1)
            for f, n in ((TRAINING_FILE, case.rows), (TEST_FILE, case.queries))
        ]
    if case.data == "fashion":
        files = (
            gzip.decompress((FASHION / f"{part}-images-idx3-ubyte.gz").read_bytes())
            for part in ("train", "t10k")
        )
        return [np.frombuffer(file, np.uint8, offset=16).reshape(-1, 784) for file in files]
    if case.data == "categories":
        return np.split(random.integers(0, 4, (count, case.features), np.int32), [case.rows])
    values = random.normal(size=(count, case.features))
    if case.data == "clusters":
        values += random.normal(0, 2, (10, case.features))[random.integers(0, 10, count)]
    return np.split(values.astype(np.float32).astype(np.float64), [case.rows])


def for_peers(case, values):
    if case.data == "categories":
        values = np.eye(4)[values].reshape(len(values), -1) * 0.5**0.5
    return np.ascontiguousarray(values, np.float32)


def ours(case, rows, queries):
    from engine.distance import Metric, Points
    from engine.neighbors import Outcomes
    from engine.search import Index

    def points(values):
        nothing = np.empty((len(values), 0), np.int32)
        return (
            Points(nothing.astype(float), values)
            if case.data == "categories"
            else Points(values, nothing)
        )

    outcomes, metric = (
        Outcomes(np.arange(len(rows), dtype=np.int32) % 3, 3),
        Metric.named(case.metric, 3),
    )
    reuse = 10_000 * (case.queries == 1)
    return (lambda: Index(points(rows), metric, outcomes, reuse)), (
        lambda index: index.search(points(queries), case.k).distances
    )


def scikit_learn(case, rows, queries, algorithm, jobs):
    from sklearn.neighbors import NearestNeighbors

    rows, queries = for_peers(case, rows), for_peers(case, queries)
    power = 3 if case.metric == "minkowski" else 2
    # On unit vectors its Euclidean search is quicker than its cosine search.
    unit = _unit if case.metric == "cosine" else lambda values: values
    peer = NearestNeighbors(
        n_neighbors=case.k,
        algorithm=algorithm,
        metric=case.metric.replace("cosine", "euclidean"),
        p=power,
        n_jobs=jobs,
    )

    def search(index):
        distances = index.kneighbors(unit(queries))[0]
        return distances**2 / 2 if case.metric == "cosine" else distances

    return (lambda: peer.fit(unit(rows))), search


def faiss_flat(case, rows, queries):
    import faiss

    rows, queries = for_peers(case, rows), for_peers(case, queries)
    kinds = {
        "cosine": faiss.METRIC_INNER_PRODUCT,
        "manhattan": faiss.METRIC_L1,
        "chebyshev": faiss.METRIC_Linf,
        "minkowski": faiss.METRIC_Lp,
    }
    unit = _unit if case.metric == "cosine" else lambda values: values

    def build():
        index = faiss.IndexFlat(rows.shape[1], kinds.get(case.metric, faiss.METRIC_L2))
        index.metric_arg = 3
        index.add(unit(rows))
        return index

    def search(index):
        found = index.search(unit(queries), case.k)[0]
        return (
            1 - found
            if case.metric == "cosine"
            else found ** (1 / {"euclidean": 2, "minkowski": 3}.get(case.metric, 1))
        )

    return build, search


def _unit(values):
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def measure(name, contender, *options):
    case = CASES[name]
    rows, queries = data_of(case)
    asked = queries[: MOST_PAIRS // case.rows] if contender == "faiss_flat" else queries
    build, search = globals()[contender](case, rows, asked, *options)
    found = []
    if case.queries == 1:
        index = build()
        search(index)
    taken = median_seconds(
        lambda: found.append(search(index if case.queries == 1 else build())[:CHECKED].copy())
    )
    return taken * len(queries) / len(asked), peak_megabytes(), found[0].tolist()


def run(only=""):
    for name, case in CASES.items():
        if only not in name:
            continue
        if case.data == "fashion" and not FASHION.is_dir():
            show(name, "skipped: install Debian's dataset-fashion-mnist")
            continue
        ways = [("brute", -1)] * (case.features > 3) + [("kd_tree", -1)] * (
            case.features <= 16 and case.data != "categories"
        )
        ways += [(algorithm, 1) for algorithm, _ in ways if case.rows < 1000]
        mine = in_fresh_process(measure, name, "ours")
        theirs = min(in_fresh_process(measure, name, "scikit_learn", *way) for way in ways)
        flat = in_fresh_process(measure, name, "faiss_flat")
        for peer in (theirs, flat):
            # The peers round in float32, and take the root of a difference of squares.
            np.testing.assert_allclose(np.square(mine[2]), np.square(peer[2]), rtol=2e-3, atol=2e-5)
        best = min(theirs[0], flat[0]) if case.against_faiss else theirs[0]
        results = {"ours": mine, "scikit-learn": theirs, "faiss": flat}
        show(name, verdict(best / mine[0], case.target))
        show("", ", ".join(f"{who} {duration(r[0])} ({r[1]} MB)" for who, r in results.items()))
