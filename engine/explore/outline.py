"""The edge of the neighborhood: where the plane is as far from the test point as neighbor k."""

import numpy as np

from engine.arrays import Floats
from engine.explore.plane import Plane
from engine.explore.probe import Explanation

# A multiple of 8, so that the corners of a diamond or a square are hit exactly.
RAYS = 144
# A cosine neighborhood is an endless wedge. It is followed this many scaled units out.
HORIZON = 1e6


def outline(plane: Plane, explained: Explanation) -> Floats | None:
    """A closed line [points, 2], or None where an axis has no length to measure along."""
    probe, radius = explained.probe, float(explained.distances[-1])
    units = np.array([axis.unit for axis in plane.axes])
    cosine = probe.model.metric.cosine
    if not np.isfinite(units).all() or radius == 0 or (cosine and radius >= 1):
        return None
    center = plane.place(probe.raw)
    # Fewer rays where each costs much, so that dragging stays smooth.
    angles = np.linspace(0, 2 * np.pi, (RAYS if probe.raw.width < 100 else 48) + 1)
    rays = np.column_stack([np.cos(angles), np.sin(angles)]) * units

    def distances(lengths: Floats) -> Floats:
        return probe.distances_to(plane.move(probe.raw, center + rays * lengths[:, None]))

    if not cosine:
        lengths = radius * (
            radius / np.maximum(distances(np.full(len(rays), radius)), radius * 1e-9)
        )
    else:
        near, far = np.full(len(rays), 1e-9), np.full(len(rays), HORIZON)
        for _ in range(18):
            lengths = np.sqrt(near * far)
            inside = distances(lengths) <= radius
            near, far = np.where(inside, lengths, near), np.where(inside, far, lengths)
    edge: Floats = center + rays * lengths[:, None]
    return edge
