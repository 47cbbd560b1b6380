"""A distance that forgives small deformations: an image distortion model on Sobel gradients.

Each patch of the query finds its own best match among the nearby places of the reference.
"""

from itertools import product

import numpy as np

from engine.arrays import Floats
from engine.digits.gradients import bells, sobel
from engine.digits.values import SIDE, Images
from engine.jobs import slices

# How far a patch may move, in cells, and what that costs: its mismatch grows by this share for
# each squared cell of the move.
REACH = 3
STIFFNESS = 0.03
_MOVES = [(y, x) for y, x in product(range(-REACH, REACH + 1), repeat=2) if y**2 + x**2 <= REACH**2]
_PATCHES = bells(13, 2.0, 1.4)
# References at a time, so that the work stays in the processor's cache.
BATCH = 48
STEEPEST = 4 * 255


def mismatches(query: Images, references: Images) -> Floats:
    """The mean squared difference in gradient that is left after the moves: [references]."""
    parts = [_mismatches(query, references[part]) for part in slices(len(references), BATCH)]
    return np.concatenate(parts)


def _mismatches(query: Images, references: Images) -> Floats:
    # With the references along the last axis, every shifted view is made of long plain runs.
    count, span = len(references), SIDE + 2 * REACH
    theirs = np.zeros((2, span, span, count), np.float32)
    ours = np.empty((2, SIDE, SIDE, count), np.float32)
    for axis, (mine, others) in enumerate(zip(sobel(query), sobel(references), strict=True)):
        theirs[axis, REACH:-REACH, REACH:-REACH] = others.transpose(1, 2, 0)
        ours[axis] = mine[..., None]
    steps = np.empty_like(ours)
    best = np.full((len(_PATCHES), len(_PATCHES), count), np.inf, np.float32)
    for down, right in _MOVES:
        top, left = REACH + down, REACH + right
        np.subtract(theirs[:, top : top + SIDE, left : left + SIDE], ours, out=steps)
        np.square(steps, out=steps)
        squares = np.add(steps[0], steps[1], out=steps[0])
        costs = _PATCHES @ (_PATCHES @ squares.reshape(SIDE, -1)).reshape(-1, SIDE, count)
        costs *= 1 + STIFFNESS * (down**2 + right**2)
        np.minimum(best, costs, out=best)
    means: Floats = best.mean(axis=(0, 1), dtype=np.float64) / STEEPEST**2
    return means
