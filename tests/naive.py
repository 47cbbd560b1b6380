"""The rules of the arithmetic, written the slow and obvious way, and tables to try them on."""

import numpy as np
from scipy import stats

from engine.commands import model_of
from engine.document import Document
from engine.roles import Roles
from engine.settings import Settings
from engine.table import Column, Table, category_column


def distances(query, codes, rows, row_codes, metric, p=3.0):
    mismatches = (row_codes != codes).astype(float)
    if metric == "cosine":
        lengths = np.sqrt((rows**2).sum(axis=1) + len(codes) / 2)
        length = np.sqrt((query**2).sum() + len(codes) / 2)
        if length == 0:
            return np.ones(len(rows))
        there = np.where(lengths > 0, lengths, 1)[:, None]
        apart = np.where(mismatches, 1 / there**2 + 1 / length**2, (1 / there - 1 / length) ** 2)
        halves = (((rows / there - query / length) ** 2).sum(axis=1) + apart.sum(axis=1) / 2) / 2
        return np.where(lengths > 0, np.where(halves > 1e-26, halves, 0), 1)
    order = {"euclidean": 2, "manhattan": 1, "chebyshev": np.inf, "minkowski": p}[metric]
    steps = np.hstack([rows - query, mismatches])
    # High powers of huge or tiny steps would leave the range of float64.
    unit = 2.0 ** np.frexp(np.abs(steps).max(axis=1, keepdims=True))[1]
    return np.linalg.norm(steps / unit, order, axis=1) * unit[:, 0]


def weights(apart, k, kernel):
    ordered = np.sort(apart)
    edge = ordered[k - 1]
    tied = np.abs(apart - edge) <= 1e-9 * edge
    inside = (apart < edge) & ~tied
    places = inside + tied * (k - inside.sum()) / tied.sum()
    if kernel == "inverse" and ordered[0] == 0:
        return places * (apart == 0)
    beyond = ordered[min(k, len(apart) - 1)]
    u = np.clip(apart / beyond if beyond else 0 * apart, 1e-6, 1 - 1e-6)
    if kernel == "gaussian":
        return places * stats.norm.pdf(u * stats.norm.ppf(1 / (2 * k + 2)))
    kernels = {"uniform": 1, "inverse": 1 / u, "triangular": 1 - u, "epanechnikov": 1 - u**2}
    return places * kernels[kernel]


def vote(apart, labels, classes, k, kernel):
    """The winner, the probabilities, and whether the vote was tied."""
    running, first = np.arange(classes), None
    for smaller in range(k, 0, -1):
        totals = np.bincount(labels, weights(apart, smaller, kernel), classes)
        running = running[totals[running] >= totals[running].max() * (1 - 1e-9)]
        first = first or (totals / totals.sum(), len(running) > 1)
        if len(running) == 1:
            break
    return running[np.bincount(labels, minlength=classes)[running].argmax()], *first


def table_of(numbers, labels, codes=None):
    columns = [Column(f"x{i}", "number", np.array(c, float)) for i, c in enumerate(numbers.T)]
    for i, column in enumerate(() if codes is None else codes.T):
        columns.append(category_column(f"c{i}", column, [f"v{v:02}" for v in range(50)]))
    if labels.dtype.kind == "f":
        return Table("table", (*columns, Column("answer", "number", labels)))
    return Table("table", (*columns, category_column("answer", labels, [*"ABCDEFGHIJ"])))


def document_of(table, test_table=None, **settings):
    task = "regress" if table["answer"].kind == "number" else "classify"
    chosen = {"features": tuple(table.names[:-1]), "task": task, "test_size": 0.0} | settings
    return Document(table, Roles("answer", {}, False), Settings("answer", **chosen), test_table)


def fit(table, test_table=None, **settings):
    return model_of(document_of(table, test_table, **settings))


def blurred_classes(seed, rows=120, features=4, classes=3):
    """Overlapping classes on uneven scales, with no ties."""
    random = np.random.default_rng(seed)
    labels = random.permutation(rows) % classes
    numbers = random.normal(size=(rows, features)) + random.normal(size=(classes, features))[labels]
    return numbers * 10.0 ** random.integers(-1, 3, features) + 5, labels
