"""Describes an image by the directions of its edges, which vary less than its pixels do."""

import numpy as np

from engine.arrays import Floats
from engine.digits.geometry import CELLS
from engine.digits.values import SIDE, Images

DIRECTIONS = 8
GRID = 7
GRID_STEP = 3.4
GRID_BLUR = 1.9
FEATURES = DIRECTIONS * GRID**2


def bells(count: int, step: float, blur: float) -> Floats:
    """Weights [count, 28] that average a row of cells around `count` evenly spaced places."""
    places = (np.arange(count) - (count - 1) / 2) * step
    weights = np.exp(-(((CELLS - places[:, None]) / blur) ** 2) / 2)
    # The far tails would become subnormal numbers, which are slow to multiply.
    weights[weights < 1e-3] = 0
    shares: Floats = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
    return shares


_GRID = bells(GRID, GRID_STEP, GRID_BLUR)
_SLOPE = (np.eye(SIDE, k=1) - np.eye(SIDE, k=-1)).astype(np.float32)
_SMOOTH = (np.abs(_SLOPE) + 2 * np.eye(SIDE)).astype(np.float32)
_SLOPE_ACROSS = np.ascontiguousarray(_SLOPE.T)


def sobel(images: Images) -> tuple[Floats, Floats]:
    """How fast the ink grows to the right, and downward: whole numbers, so always exact."""
    cells = images.astype(np.float32)
    return _SMOOTH @ cells @ _SLOPE_ACROSS, _SLOPE @ cells @ _SMOOTH


def edge_features(images: Images) -> Floats:
    """Edge strength in 8 directions around each point of a 7×7 grid: [images, 392], of length 1.

    Each gradient is split between the straight and the diagonal direction on either side of it.
    """
    right, down = sobel(images)
    rising, falling = right - down, right + down
    diagonal = (np.abs(falling) - np.abs(rising)) * np.float32(0.5**0.5)
    level = np.abs(right) - np.abs(down)
    planes = np.empty((len(images), DIRECTIONS, SIDE, SIDE), np.float32)
    axes = ((level, right), (-level, down), (diagonal, falling), (-diagonal, rising))
    for axis, (strength, sense) in enumerate(axes):
        along = np.maximum(strength, 0)
        forward = np.multiply(along, sense > 0, out=planes[:, 2 * axis])
        np.subtract(along, forward, out=planes[:, 2 * axis + 1])
    rows = planes.reshape(len(images), -1, SIDE) @ np.ascontiguousarray(_GRID.T)
    pooled = (_GRID @ rows.reshape(-1, SIDE, GRID)).reshape(len(images), FEATURES)
    # Square roots keep a few strong edges from drowning out the rest.
    features: Floats = np.sqrt(pooled / np.maximum(pooled.sum(axis=1, keepdims=True), 1e-9))
    return features
