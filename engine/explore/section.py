"""The slice of space that the plot shows, and a quick exact search from places on it.

Seen from anywhere on the slice, all the features that the plot hides add one fixed length to a
row's distance. So the rows shrink to three numbers each, however many features they have.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats
from engine.distance import Points
from engine.explore.plane import FeaturePlane, Plane
from engine.jobs import Job, map_blocks
from engine.model import Model
from engine.neighbors import Neighbors
from engine.search import Index

# A map asks at least this often.
REUSE = 250_000


@dataclass(frozen=True)
class Slice:
    """The plane through a point. Features that it does not show keep that point's values."""

    plane: Plane
    # Equal for all points on one slice, so that moving within it redraws nothing.
    anchor: tuple[float, ...]
    point: Points = field(compare=False)

    @classmethod
    def through(cls, plane: Plane, point: Points) -> "Slice":
        scaling = plane.recipe.scaling
        origin = scaling.scale(plane.move(scaling.filled(point), np.zeros((1, 2))))
        return cls(plane, (*origin.numbers[0].round(7).tolist(), *origin.codes[0].tolist()), point)

    def points(self, places: Floats) -> Points:
        return self.plane.move(self.point, places)


_latest: WeakKeyDictionary[Model, tuple[Slice, Index]] = WeakKeyDictionary()


def is_flattened(model: Model, cut: Slice) -> bool:
    """An angle does not split so, and only the Euclidean distance survives a turn of the axes."""
    splits = isinstance(cut.plane, FeaturePlane) or model.metric.order == 2
    return cut.plane.hidden > 0 and splits and not model.metric.cosine


def searcher(model: Model, cut: Slice, job: Job) -> Callable[[Floats, int, Job], Neighbors]:
    """Gives the neighbors of places [places, 2], as `model.search` does for the points there."""
    if not is_flattened(model, cut):
        return lambda places, depth, job: model.search(cut.points(places), depth, job)
    known = _latest.get(model)
    if known is None or known[0] != cut:
        known = _latest[model] = cut, _flat_index(model, cut, job)
    index = known[1]
    return lambda places, depth, job: index.search(_flat(cut, places, 0.0), depth, job)


def _flat_index(model: Model, cut: Slice, job: Job) -> Index:
    raw, scale = model.dataset.train.raw, model.scaling.scale

    def flatten(part: slice) -> tuple[Floats, Floats]:
        places = cut.plane.place(raw[part])
        return places, model.metric.between(scale(cut.points(places)), scale(raw[part]))

    blocks = map_blocks(flatten, len(raw), max(64, 2**17 // raw.width), job)
    places, heights = (np.concatenate(column) for column in zip(*blocks, strict=True))
    return Index(_flat(cut, places, heights), model.metric, model.outcomes, REUSE)


def _flat(cut: Slice, places: Floats, heights: Floats | float) -> Points:
    """The plotted features in scaled units, and the length off the slice."""
    plane = cut.plane
    varied = dict(zip(plane.features.levels, plane.recipe.scaling.varied, strict=True))
    middle = plane.place(plane.recipe.typical)[0]
    numbers, codes = [], []
    for axis, along, center in zip(plane.axes, places.T, middle, strict=True):
        if axis.feature in varied:
            codes.append(axis.code(along) * varied[axis.feature])
        elif np.isfinite(axis.unit):
            numbers.append((along - center) / axis.unit)
    numbers.append(np.broadcast_to(heights, len(places)))
    return Points(np.column_stack(numbers), np.array(codes, np.int32).reshape(-1, len(places)).T)
