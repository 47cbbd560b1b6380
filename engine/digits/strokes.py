"""Turns pen strokes into images: as they lie on the canvas, or redrawn the way MNIST's are."""

import numpy as np

from engine.arrays import Floats
from engine.digits.values import SIDE, Images, Strokes
from engine.errors import Problem

# MNIST fits each digit into a box of 20 cells, and puts its center of mass on cell (14, 14).
BOX = 20
CENTER = 14
# The lengths below are in cells.
PEN = 2.3
CANVAS_PEN = 2.0
# Round dabs this far apart merge into a line.
DAB_STEP = 0.35
# Wiggles about this long are the hand's or the mouse's, not the digit's.
SMOOTHING = 0.6
# Bounds the work on a stroke of any length.
MOST_DABS = 4_000
# On the canvas, a drawing smaller than this is a click that slipped.
DOT = 1.5


def ink(strokes: Strokes) -> Images:
    """The drawing as it lies on a canvas whose coordinates run from 0 to 28."""
    lines = [_evenly(np.clip(line, -1e6, 1e6)) for line in _lines(strokes)]
    if not lines:
        return np.zeros((SIDE, SIDE), np.uint8)
    return _as_bytes(_paint(np.concatenate(lines) - 0.5, CANVAS_PEN))


def redraw(strokes: Strokes, pen: float = PEN, dot: float = 0.0) -> Images | None:
    """The drawing with a standard size, place and pen, or None if it is empty.

    One that spans no more than `dot`, in the strokes' own units, stays a dot.
    """
    lines = _lines(strokes)
    if not lines:
        return None
    lines = _fitted(lines, BOX - pen, dot)
    lines = _fitted([_smoothed(_evenly(line)) for line in lines], BOX - pen, 1e-9)
    dabs = np.concatenate(lines) + CENTER
    draft, cells = _paint(dabs, pen), np.arange(SIDE)
    mass = np.array([draft.sum(axis=0) @ cells, draft.sum(axis=1) @ cells]) / draft.sum()
    return _as_bytes(_paint(dabs + CENTER - mass, pen))


def _lines(strokes: Strokes) -> list[Floats]:
    lines = [np.asarray(stroke, np.float64).reshape(-1, 2) for stroke in strokes]
    if not all(np.isfinite(line).all() for line in lines):
        raise Problem("A stroke has a point that is not a finite number.")
    return [line for line in lines if len(line)]


def _fitted(lines: list[Floats], size: float, dot: float) -> list[Floats]:
    """Scales the longer side to `size`, around the origin."""
    points = np.concatenate(lines)
    # Halves, so that the largest coordinates do not overflow.
    low, high = points.min(axis=0) / 2, points.max(axis=0) / 2
    reach = (high - low).max()
    if reach <= dot / 2:
        return [np.zeros((1, 2))]
    return [(line - (low + high)) / reach * (size / 2) for line in lines]


def _evenly(line: Floats) -> Floats:
    """Points at equal steps along the line, whatever the speed of the pen was."""
    traveled = np.concatenate([[0.0], np.hypot(*np.diff(line, axis=0).T).cumsum()])
    count = min(int(np.ceil(traveled[-1] / DAB_STEP)) + 1, MOST_DABS)
    stops = np.linspace(0, traveled[-1], count)
    return np.column_stack([np.interp(stops, traveled, along) for along in line.T])


def _smoothed(line: Floats) -> Floats:
    reach = min(int(3 * SMOOTHING / DAB_STEP), len(line) - 1)
    bell = np.exp(-((np.arange(-reach, reach + 1) * DAB_STEP / SMOOTHING) ** 2) / 2)
    # Mirrored through its ends, the line keeps its length.
    before, after = 2 * line[0] - line[reach:0:-1], 2 * line[-1] - line[-2 : -reach - 2 : -1]
    longer = np.concatenate([before, line, after])
    return np.column_stack([np.convolve(along, bell / bell.sum(), "valid") for along in longer.T])


def _paint(dabs: Floats, pen: float) -> Floats:
    """Each cell's cover from 0 to 1. Here the middle of a cell has whole coordinates."""
    cells = np.arange(SIDE, dtype=np.float32)[:, None]
    squares = np.full((SIDE, SIDE), np.inf, np.float32)
    for start in range(0, len(dabs), 256):
        x, y = dabs[start : start + 256].T.astype(np.float32)
        to_dabs = ((cells - y) ** 2)[:, None] + (cells - x) ** 2
        np.minimum(squares, to_dabs.min(axis=2), out=squares)
    cover: Floats = np.clip(pen / 2 + 0.5 - np.sqrt(squares), 0, 1)
    return cover


def _as_bytes(cover: Floats) -> Images:
    image: Images = np.rint(cover * 255).astype(np.uint8)
    return image
