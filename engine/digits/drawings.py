"""One image from either kind of drawing: strokes or a picture."""

import numpy as np

from engine.digits.strokes import ink, redraw
from engine.digits.values import Drawing, Images, Picture

# In cells: the widest that the pen's mark is without moving.
WIDEST_DOT = 5


def centered(drawing: Drawing, dot: float = 0.0) -> Images | None:
    """Sized and centered as MNIST's digits are, or None if nothing is drawn."""
    return drawing.centered if isinstance(drawing, Picture) else redraw(drawing, dot=dot)


def as_drawn(drawing: Drawing) -> Images | None:
    """As it lies on the canvas, or None if nothing is drawn there."""
    image = drawing.whole if isinstance(drawing, Picture) else ink(drawing)
    return image if image.any() else None


def is_dot(image: Images) -> bool:
    return bool(np.ptp(np.nonzero(image), axis=1).max() < WIDEST_DOT)
