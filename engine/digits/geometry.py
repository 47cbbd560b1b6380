"""Moves, scales and straightens whole stacks of images."""

import numpy as np

from engine.arrays import Floats
from engine.digits.values import SIDE, Images

MIDDLE = (SIDE - 1) / 2
CELLS = np.arange(SIDE, dtype=np.float32) - MIDDLE
# The spread of ink along a digit's longer side, in cells, once its size is evened out.
SPREAD = 5.8
# How far a digit is widened or narrowed toward the usual proportions: 0 is not, 1 is fully.
EVENING = 0.6
USUAL_PROPORTION = 1.2
# A dash has no slant to speak of, and straightening it would smear it across the image.
MOST_SLANT = 1.5


def warp(images: Images, matrices: Floats, offsets: Floats) -> Images:
    """Cell (x, y) of each result shows the place `matrix @ (x, y) + offset` of its image.

    `matrices` is [images, 2, 2] and `offsets` [images, 2]. Coordinates start in the middle.
    """
    span = SIDE + 3
    framed = np.zeros((len(images), span, span), np.float32)
    framed[:, 1:-2, 1:-2] = images
    steps = matrices.astype(np.float32)[..., None] * CELLS
    across = steps[:, :, 0] + (offsets + MIDDLE + 1).astype(np.float32)[..., None]
    places = np.clip(across[:, :, None, :] + steps[:, :, 1, :, None], 0, SIDE + 1)
    whole = np.floor(places)
    places -= whole
    corner = (whole[:, 1] * span + whole[:, 0]).astype(np.intp)
    corner += np.arange(len(images))[:, None, None] * span**2

    def along_row(cells: Floats) -> Floats:
        left = cells.take(corner)
        mixed: Floats = left + (cells[1:].take(corner) - left) * places[:, 0]
        return mixed

    upper, lower = along_row(framed.ravel()), along_row(framed.ravel()[span:])
    return (upper + (lower - upper) * places[:, 1] + 0.5).astype(np.uint8)


def normalize(images: Images, *, deskew: bool, resize: bool) -> Images:
    """Evens out what differs between hands and not between digits, judging by the ink's moments.

    `deskew` stands each digit upright. `resize` gives it a standard place, size and proportion.
    """
    if not (deskew or resize):
        return images
    center, wide, tall, lean = _moments(images)
    slant = np.clip(lean / tall, -MOST_SLANT, MOST_SLANT) * deskew
    matrices = np.tile(np.eye(2), (len(images), 1, 1))
    matrices[:, 0, 1] = slant
    if not resize:
        return warp(images, matrices, np.column_stack([-slant * center[:, 1], 0 * slant]))
    spreads = np.sqrt(np.column_stack([wide - 2 * slant * lean + slant**2 * tall, tall]))
    longer = spreads.max(axis=1, keepdims=True)
    zoom = longer / SPREAD * (spreads * [USUAL_PROPORTION, 1] / longer) ** EVENING
    return warp(images, matrices * zoom[:, None, :], center)


def _moments(images: Images) -> tuple[Floats, Floats, Floats, Floats]:
    """The center of mass [images, 2], the variances along x and y, and their covariance."""
    powers = CELLS.astype(np.float64) ** np.arange(3)[:, None]
    sums = powers @ images.astype(np.float64) @ powers.T
    means = sums / np.maximum(sums[:, :1, :1], 1)
    x, y = means[:, 0, 1], means[:, 1, 0]
    # A cell is a square, not a point, so even a hairline has some spread.
    wide, tall = means[:, 0, 2] - x**2 + 1 / 12, means[:, 2, 0] - y**2 + 1 / 12
    return np.column_stack([x, y]), wide, tall, means[:, 1, 1] - x * y
