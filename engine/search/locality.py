"""Puts points that are near in space near in memory, and lets such queries share one search."""

from collections.abc import Callable

import numpy as np

from engine.arrays import Array, Floats, Ints, along, spread_sample
from engine.distance import Metric, Points
from engine.search.candidates import REACH, Candidates

# Queries that share the candidates of their midpoint.
RUN = 16
# Bits of a position on the curve. The rest of 64 hold the row.
KEY_BITS = 24


def curve_order(vectors: Array) -> Ints:
    """The order in which a Z-shaped curve through space visits them. It need only be rough."""
    sample = vectors[spread_sample(len(vectors), 512)]
    low, spans = sample.min(axis=0), np.ptp(sample, axis=0)
    axes = np.flatnonzero(spans > spans.max() / 1000)[: KEY_BITS // 2]
    bits = min(12, KEY_BITS // max(1, len(axes)))
    cells = np.arange(2**bits, dtype=np.uint64)
    spread_out = sum((cells >> bit & 1) << (bit * len(axes) + 32) for bit in range(bits))
    keys = np.arange(len(vectors), dtype=np.uint64)
    for place, axis in enumerate(axes.tolist()):
        with np.errstate(over="ignore"):
            cell = (vectors[:, axis] - low[axis]) / (spans.max() / 2**bits + 1e-300)
        keys |= np.left_shift(spread_out, np.uint64(place)).take(
            cell.clip(0, 2**bits - 1).astype(np.intp)
        )
    keys.sort()
    return keys.astype(np.uint32).astype(np.intp)


def visiting_order(queries: Points) -> Ints:
    """By their categories, and then along the curve."""
    order = curve_order(queries.numbers) if queries.numbers.size else np.arange(len(queries))
    return order[np.lexsort(queries.codes[order].T)] if queries.codes.size else order


def share_runs(
    queries: Floats,
    rows: Floats,
    nearest: Callable[[Floats, int], tuple[Floats, Ints]],
    metric: Metric,
    depth: int,
) -> Candidates:
    """Candidates for those of the queries [runs × RUN, features] that their run's can settle.

    A row that is not among the midpoint's nearest is at least as far from the midpoint as the last
    of those. By the triangle inequality it is no nearer to a query than that, less the query's own
    step from the midpoint.
    """
    width = shared_width(depth)
    # Features first: numpy is slow along a short last axis.
    runs = np.ascontiguousarray(queries.T).reshape(-1, len(queries) // RUN, RUN)
    middles = runs.mean(axis=2)
    lengths, shared = nearest(middles.T, width)
    steps = metric.norm(np.moveaxis(runs - middles[:, :, None], 0, -1))
    floor = (lengths[:, -1:] / REACH - steps * REACH).ravel()
    there = np.ascontiguousarray(np.moveaxis(rows.take(shared, 0), -1, 0))
    distances = metric.norm(np.moveaxis(there[:, :, None] - runs[..., None], 0, -1)).reshape(
        -1, width
    )
    order = distances.argsort(axis=1)[:, : depth + 1]
    distances = along(distances, order)
    sure = np.flatnonzero(np.minimum(floor, distances[:, -1]) > distances[:, depth - 1] * REACH)
    points = shared.reshape(-1).take(order[sure] + (sure // RUN * width)[:, None])
    return Candidates(sure, points, distances[sure])


def shared_width(depth: int) -> int:
    return depth + depth // 2 + 9
