"""Turns pen strokes into images: as they lie on the canvas, or redrawn the way MNIST's are."""

import numpy as np

from engine.arrays import Floats
from engine.digits.values import SIDE, Images, Strokes
from engine.errors import Problem

# MNIST fits each digit into a box of 20 cells, and puts its center of mass on cell (14, 14).
BOX = 20
CENTER = 14
# The lengths below are in cells.
# Finer than most of MNIST's pens, so that small loops stay open.
PEN = 1.6
CANVAS_PEN = 2.0
# Round dabs this far apart merge into a line.
DAB_STEP = 0.35
# Wiggles about this long are the hand's or the mouse's, not the digit's.
SMOOTHING = 0.6
# A line is steady if the cosine of its usual turn is at least this. Longer steps are no tremor.
STEADY = 0.8
LONGEST_SHAKE = 2.5
MOST_PASSES = 12
# Bounds the work on a stroke of any length.
MOST_DABS = 4_000
# A stroke is a speck if it spans less than this share of the largest one.
SPECK = 0.04
# Width for height, by the spread of the ink. A bare line has nothing to open up.
USUAL_PROPORTION = 0.6
BARE_LINE = 0.16
MOST_WIDENING = 1.5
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
    lines = _without_specks(_fitted(lines, BOX - pen, dot))
    lines = _fitted(lines, BOX - pen, 1e-9)
    lines = _widened([_smoothed(_evenly(_steadied(line))) for line in lines])
    lines = _fitted(lines, BOX - pen, 1e-9)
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


def _without_specks(lines: list[Floats]) -> list[Floats]:
    """A stray click beside the digit would shrink it and push it aside."""
    spans = [np.ptp(line, axis=0).max() for line in lines]
    return [line for line, span in zip(lines, spans, strict=True) if span >= SPECK * max(spans)]


def _widened(lines: list[Floats]) -> list[Floats]:
    """Opens up a narrow digit across its slant, before the pen can fill its loops."""
    (wide, lean), (_, tall) = np.cov(np.concatenate(lines).T, bias=True) + 0.3 * np.eye(2)
    slant = np.clip(lean / tall, -1.5, 1.5)
    proportion = np.sqrt((wide - 2 * slant * lean + slant**2 * tall) / tall)
    if not BARE_LINE < proportion < USUAL_PROPORTION:
        return lines
    more = min(np.sqrt(USUAL_PROPORTION / proportion), MOST_WIDENING) - 1
    return [_evenly(line @ [[1 + more, 0], [-more * slant, 1]]) for line in lines]


def _traveled(line: Floats) -> Floats:
    return np.concatenate([[0.0], np.hypot(*np.diff(line, axis=0).T).cumsum()])


def _evenly(line: Floats) -> Floats:
    """Points at equal steps along the line, whatever the speed of the pen was."""
    traveled = _traveled(line)
    count = min(int(np.ceil(traveled[-1] / DAB_STEP)) + 1, MOST_DABS)
    stops = np.linspace(0, traveled[-1], count)
    return np.column_stack([np.interp(stops, traveled, along) for along in line.T])


def _steadied(line: Floats) -> Floats:
    """Averages each point with the two beside it, for as long as the line zigzags finely."""
    for _ in range(MOST_PASSES):
        steps = np.diff(line, axis=0)
        lengths = np.hypot(*steps.T)
        fine = lengths * (lengths < LONGEST_SHAKE)
        # Summed over the fine steps, this is the cosine of the usual turn between two of them.
        pairs = fine[:-1] * fine[1:]
        onward = (steps[:-1] * steps[1:]).sum(axis=1) @ (pairs > 0)
        if np.count_nonzero(pairs) < len(line) / 2 or onward >= STEADY * pairs.sum():
            break
        line = np.concatenate([line[:1], line[1:-1] + np.diff(steps, axis=0) / 4, line[-1:]])
    return line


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
