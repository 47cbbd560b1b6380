"""Which rows to draw where: one by one while they are few, and as a raster once they are many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.dataset import Part
from engine.evaluation import Evaluation
from engine.explore.decision_map import Grid
from engine.explore.scene import Scene
from engine.jobs import UNWATCHED, Job, slices

MOST_MARKERS = 4000
BLOCK = 2**17


@dataclass(frozen=True, eq=False)
class Cloud:
    """Some rows of a scene, shuffled, so that a file sorted by class hides none under another."""

    scene: Scene
    part: Part
    positions: Ints  # in `part`
    x: Floats
    y: Floats

    def __len__(self) -> int:
        return len(self.positions)


def gather_cloud(
    scene: Scene, rows: str, evaluation: Evaluation | None = None, job: Job = UNWATCHED
) -> Cloud:
    """`rows` is train, test or errors. The errors need the `evaluation`."""
    dataset = scene.recipe.dataset
    part = dataset.train if rows == "train" else dataset.scored
    chosen = np.arange(len(part)) if evaluation is None else evaluation.mistakes
    positions = np.random.default_rng(0).permutation(chosen)
    job.check()
    x, y = (values.take(positions) for values in scene.places(part).T)
    return Cloud(scene, part, positions, x, y)


@dataclass(frozen=True, eq=False)
class Markers:
    """One marker for each pile of rows that are in the same place."""

    cloud: Cloud
    positions: Ints  # of the row on top, in the cloud's part
    places: Floats  # [piles, 2]
    counts: Ints

    @property
    def truth(self) -> Array:
        return self.cloud.part.truth[self.positions]

    @cached_property
    def piles(self) -> Ints:
        return np.flatnonzero(self.counts > 1)

    def pick(self, place: Floats, reach: Floats) -> int | None:
        """The position of the row nearest to `place`, within `reach` [2] of it."""
        gaps = np.hypot(*((self.places - place) / reach).T)
        return int(self.positions[gaps.argmin()]) if len(gaps) and gaps.min() <= 1 else None


@dataclass(frozen=True, eq=False)
class Raster:
    cloud: Cloud
    grid: Grid
    positions: Ints  # [rows, columns]: of the row on top, or −1
    truth: Array  # of that row
    counts: Ints

    def pick(self, place: Floats, reach: Floats) -> int | None:
        grid = self.grid
        size = np.array([grid.right - grid.left, grid.top - grid.bottom]) / (
            grid.columns,
            grid.rows,
        )
        center = (place - (grid.left, grid.bottom)) / size
        low, high = (
            np.floor(center + side * reach / size).clip(0, 2**30).astype(int) for side in (-1, 1)
        )
        window = self.positions[low[1] : high[1] + 1, low[0] : high[0] + 1]
        down, across = np.nonzero(window >= 0)
        if not len(down):
            return None
        nearest = np.hypot(
            across + low[0] + 0.5 - center[0], down + low[1] + 0.5 - center[1]
        ).argmin()
        return int(window[down[nearest], across[nearest]])


def look_at(cloud: Cloud, grid: Grid | None, job: Job = UNWATCHED) -> Markers | Raster:
    """With no grid, all of the cloud."""
    inside = np.arange(len(cloud)) if grid is None else _inside(cloud, grid, job)
    if grid is None or len(inside) <= MOST_MARKERS:
        return _markers(cloud, inside)
    raster = _raster(cloud, inside, grid.coarser(3 if len(inside) < 30_000 else 2), job)
    # Many rows in few places, as with categories, still get markers.
    if np.count_nonzero(raster.counts) <= MOST_MARKERS:
        sample = inside[: 4 * MOST_MARKERS]
        if len(np.unique(cloud.x[sample] + 1j * cloud.y[sample])) <= MOST_MARKERS // 2:
            markers = _markers(cloud, inside)
            return markers if len(markers.counts) <= MOST_MARKERS else raster
    return raster


def rows_within(cloud: Cloud, place: Floats, reach: Floats) -> Ints:
    """The file rows under a round brush."""
    near = np.flatnonzero(np.abs(cloud.x - place[0]) <= reach[0])
    gaps = np.hypot((cloud.x[near] - place[0]) / reach[0], (cloud.y[near] - place[1]) / reach[1])
    return np.asarray(cloud.part.rows[cloud.positions[near[gaps <= 1]]])


def _inside(cloud: Cloud, grid: Grid, job: Job) -> Ints:
    found = [np.empty(0, np.intp)]
    for part in slices(len(cloud), BLOCK):
        job.check()
        x, y = cloud.x[part], cloud.y[part]
        seen = (x >= grid.left) & (x < grid.right) & (y >= grid.bottom) & (y < grid.top)
        found.append(np.flatnonzero(seen) + part.start)
    return np.concatenate(found)


def _markers(cloud: Cloud, chosen: Ints) -> Markers:
    x, y = cloud.x[chosen], cloud.y[chosen]
    across, up = (np.unique(values, return_inverse=True)[1] for values in (x, y))
    _, firsts, counts = np.unique(across * len(x) + up, return_index=True, return_counts=True)
    order = firsts.argsort()
    top = firsts[order]
    return Markers(
        cloud, cloud.positions[chosen[top]], np.column_stack([x[top], y[top]]), counts[order]
    )


def _raster(cloud: Cloud, chosen: Ints, grid: Grid, job: Job) -> Raster:
    size = grid.rows * grid.columns
    positions, counts = np.full(size, -1, np.int32), np.zeros(size, np.intp)
    for part in slices(len(chosen), BLOCK):
        job.check()
        rows = chosen[part]
        column = (cloud.x.take(rows) - grid.left) * (grid.columns / (grid.right - grid.left))
        row = (cloud.y.take(rows) - grid.bottom) * (grid.rows / (grid.top - grid.bottom))
        cells = np.minimum(row.astype(np.intp) * grid.columns + column.astype(np.intp), size - 1)
        positions[cells] = cloud.positions.take(rows)
        counts += np.bincount(cells, minlength=size)
    shape = grid.rows, grid.columns
    truth = cloud.part.truth.take(positions).reshape(shape)
    return Raster(cloud, grid, positions.reshape(shape), truth, counts.reshape(shape))
