"""Tells the ink of a digit from the paper, its shadows and its specks."""

from typing import Literal

import numpy as np
from scipy import ndimage

from engine.arrays import Bools, Floats
from engine.digits.strokes import BOX, PEN

# Ink differs from the paper by at least this share of its light, and by this many times the
# noise.
FAINTEST = 0.1
ABOVE_NOISE = 6
# No line is wider than this share of the picture's longer side.
WIDEST_LINE = 0.3
# A digit that spans this share of the picture was cropped tightly.
TIGHT = 0.75
# A mark belongs to the digit if it has this share of the ink of the main one, and lies within
# this share of the digit's size from it.
SMALLEST_PART = 0.04
FARTHEST_PART = 0.35
MOST_MARKS = 50
# The digit is thickened at about this many pixels along its longer side.
THICKENING_SIDE = 120
THUMBNAIL = 32
# In normal noise, the standard deviation over the gap between the 10th and the 30th percentile.
NOISE_PER_GAP = 1.3

Beyond = Literal["edge", "reflect"]


def find_ink(brightness: Floats) -> Floats | None:
    """The cover of the digit's ink from 0 to 1, and 0 everywhere else. None if there is none."""
    if max(brightness.shape) > THICKENING_SIDE:
        brightness = ndimage.gaussian_filter(brightness, 0.7)
    if not _is_dark_on_light(brightness):
        brightness = 1 - brightness
    # What lies along the frame is taken for a table or a shadow, unless the digit fills the frame.
    ink = _ink(_contrast(brightness, "edge"))
    if ink is not None and max(_cropped(ink).shape) > TIGHT * max(ink.shape):
        return _ink(_contrast(brightness, "reflect"))
    return ink


def _ink(contrast: Floats) -> Floats | None:
    # The paper is the plainer part of the picture, even where a bold digit covers half of it.
    floor, middle = np.percentile(contrast, [10, 30])
    noise = (middle - floor) * NOISE_PER_GAP
    contrast = contrast - (middle + noise / 2)
    if contrast.max() < max(FAINTEST, ABOVE_NOISE * noise):
        return None
    level = _threshold(contrast, ABOVE_NOISE / 2 * float(noise))
    digit = _main_marks(contrast > level, contrast)
    full = np.percentile(contrast[digit], 70)
    faint = min(level / 2, ABOVE_NOISE * noise)
    cover: Floats = np.clip((contrast - faint) / (full - faint), 0, 1)
    return cover * ndimage.binary_dilation(digit, np.ones((3, 3), bool))


def is_blot(ink: Floats) -> bool:
    """Whether the ink is one solid spot, which no digit is."""
    spot = _cropped(ink * (ink > 0.5))
    solid = (spot > 0).mean() * spot[len(spot) // 2, spot.shape[1] // 2]
    return bool(max(spot.shape) < 1.5 * min(spot.shape) and solid > 0.7)


def with_pen(ink: Floats) -> Floats:
    """Cropped to the digit, with a fine line thickened to the pen of the references."""
    ink = _cropped(ink)
    if max(ink.shape) <= 1.4 * BOX:
        return ink
    if max(ink.shape) < THICKENING_SIDE:
        zoom = THICKENING_SIDE / max(ink.shape)
        ink = ndimage.zoom(np.pad(ink, 1), zoom, order=1)
    marked = _cropped(ink) > 0.4 * ink.max()
    outline = np.hypot(*np.gradient(ndimage.gaussian_filter(np.pad(marked, 4) * 1.0, 0.7))).sum()
    width, size = 2 * marked.sum() / outline, max(marked.shape)
    growth = (PEN * size - BOX * width) / (BOX - PEN) / 2
    if growth < 0.5:
        return _cropped(ink)
    gaps = ndimage.distance_transform_edt(~np.pad(marked, int(growth) + 1))
    return _cropped(np.clip(growth + 1 - gaps, 0, 1))


def _is_dark_on_light(brightness: Floats) -> bool:
    """Paper is what most of any wide window shows, and ink is what departs from it the most."""
    step = -(-max(brightness.shape) // THUMBNAIL)
    thumbnail = brightness[::step, ::step]
    paper = ndimage.median_filter(thumbnail, max(thumbnail.shape) * 2 // 3 | 1)
    paper = paper.repeat(step, 0).repeat(step, 1)[: len(brightness), : brightness.shape[1]]
    # Only lines count: the corner of a sheet or of a shadow departs from the median too.
    dark = np.minimum(paper - brightness, _dark_lines(brightness, "edge"))
    light = np.minimum(brightness - paper, _dark_lines(-brightness, "edge"))
    # The middle counts the most, since the median near the frame may be the table's.
    down, across = (np.hamming(length) for length in brightness.shape)
    return bool(down @ (np.maximum(dark, 0) ** 3 - np.maximum(light, 0) ** 3) @ across >= 0)


def _dark_lines(brightness: Floats, beyond: Beyond) -> Floats:
    """How much darker each pixel is than the paper. Closing wipes out lines but keeps shadows."""
    reach = max(3, int(WIDEST_LINE * max(brightness.shape))) | 1
    paper = ndimage.grey_closing(np.pad(brightness, reach, beyond), (reach, reach))
    lines: Floats = paper[reach:-reach, reach:-reach] - brightness
    return lines


def _contrast(brightness: Floats, beyond: Beyond) -> Floats:
    """The share of the paper's light that each pixel lacks, which is the same in shade and sun."""
    lines = _dark_lines(brightness, beyond)
    shares: Floats = lines / np.maximum(lines + brightness, 0.25)
    return shares


def _threshold(contrast: Floats, least: float) -> float:
    """Otsu's level, which splits the values above `least` into the two tightest groups."""
    counts, edges = np.histogram(contrast, 128, (0.0, float(contrast.max())))
    below, sums = counts.cumsum()[:-1], (counts * edges[1:]).cumsum()
    above = counts.sum() - below
    gaps = (sums[-1] - sums[:-1]) / np.maximum(above, 1) - sums[:-1] / np.maximum(below, 1)
    return max(float(edges[1 + np.argmax(gaps**2 * below * above)]), least)


def _main_marks(marked: Bools, contrast: Floats) -> Bools:
    """The weightiest mark, and the marks near enough to it to be strokes of the same digit."""
    marks, count = ndimage.label(marked, np.ones((3, 3)))
    weights = np.bincount(marks.ravel(), contrast.ravel())[1:]
    boxes = np.array([[(s.start, s.stop) for s in box] for box in ndimage.find_objects(marks)])
    touches = (boxes[:, :, 0] == 0).sum(axis=1) + (boxes[:, :, 1] == marked.shape).sum(axis=1)
    # A mark that runs off the frame is more likely a table's edge or a ruled line.
    weights = weights / (1 + 4 * touches)
    order = np.argsort(-weights)[:MOST_MARKS]
    order = order[weights[order] >= SMALLEST_PART * weights[order[0]]]
    chosen = np.zeros(count, bool)
    chosen[order[0]] = True
    for _ in order[1:]:
        low, high = boxes[chosen, :, 0].min(axis=0), boxes[chosen, :, 1].max(axis=0)
        gaps = np.maximum(boxes[order, :, 0] - high, low - boxes[order, :, 1]).max(axis=1)
        chosen[order[gaps <= FARTHEST_PART * (high - low).max()]] = True
    digit: Bools = np.concatenate([[False], chosen])[marks]
    return digit


def _cropped(ink: Floats) -> Floats:
    rows, columns = np.nonzero(ink > 0.1 * ink.max())
    return ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
