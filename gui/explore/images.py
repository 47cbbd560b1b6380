"""The decision map and crowds of rows, as images."""

import numpy as np
from PySide6.QtGui import QImage

from engine.explore.cloud import Raster
from engine.explore.decision_map import DecisionMap
from gui.widgets.drawing import image_of, packed
from gui.widgets.styles import styles_of

SHADES = 32


def map_image(drawn: DecisionMap, with_borders: bool) -> QImage:
    """Deeper where the vote is more one-sided."""
    dataset = drawn.plane.recipe.dataset
    styles, answers = styles_of(dataset), drawn.answers[0]
    if not dataset.classes:
        return image_of(packed(styles.rgb, 0.33).take(styles.slots(answers))[::-1])
    even = 1 / max(2, min(len(dataset.classes), 3))
    lead = ((np.arange(SHADES) + 0.5) / SHADES - even).clip(0) / (1 - even)
    table = packed(styles.rgb[:, None], np.append(0.06 + 0.17 * lead, 0.6).astype(np.float32))
    shades = drawn.shares[0] // (256 // SHADES)
    if with_borders:
        shades[:, 1:][answers[:, 1:] != answers[:, :-1]] = SHADES
        shades[1:][answers[1:] != answers[:-1]] = SHADES
    return image_of(table.ravel().take(answers.astype(np.uint16) * (SHADES + 1) + shades)[::-1])


def raster_image(raster: Raster) -> QImage:
    """Each cell has the color of one of its rows, and is more solid the more it holds."""
    styles = styles_of(raster.cloud.scene.recipe.dataset)
    table = packed(styles.rgb[:, None], np.array([0, 0.55, 0.7, 0.8, 0.87, 0.93, 1], np.float32))
    return image_of(table[styles.slots(raster.truth), np.minimum(raster.counts, 6)][::-1])
