"""Draws the generated references from the templates, each time in a slightly different hand.

`python -m engine.digits.generate` rewrites the file that ships.
"""

import numpy as np

from engine.arrays import Floats
from engine.digits.references import GENERATED_COUNT, GENERATED_FILE
from engine.digits.strokes import PEN, redraw
from engine.digits.templates import TEMPLATES
from engine.digits.values import SIDE, LabeledImages

# Spreads of the random changes. Lengths are in the templates' units.
POINT_SLIP = 3.2
STROKE_SLIP = 2.5
BEND = 5.0
WIDTH = 0.2
TURN = 0.1
SLANT = 0.16
CURVE_STEPS = 8


def generate(count: int = GENERATED_COUNT, seed: int = 0) -> LabeledImages:
    """Digits and styles take turns, so the first part of the set is as varied as the whole."""
    random = np.random.default_rng(seed)
    images, labels = np.empty((count, SIDE, SIDE), np.uint8), np.arange(count) % 10
    for index, digit in enumerate(labels):
        styles = TEMPLATES[digit]
        strokes = write(styles[index // 10 % len(styles)], random)
        image = redraw(strokes, PEN * random.uniform(0.9, 1.1))
        assert image is not None
        images[index] = image
    return LabeledImages(images, labels.astype(np.uint8))


def write(template: str, random: np.random.Generator) -> list[Floats]:
    """The strokes of one template, in a random hand."""
    strokes = [_stroke(path.split(), random) for path in template.split("|")]
    waves, phases = random.normal(0, 1 / 30, (2, 3)), random.uniform(0, 2 * np.pi, 3)
    bends = random.normal(0, BEND, (3, 2))
    turn, slant = random.normal(0, TURN), random.normal(0.08, SLANT)
    frame = np.array([[random.lognormal(0, WIDTH), turn], [-turn - slant, 1.0]])
    return [(line + np.sin(line @ waves + phases) @ bends) @ frame for line in strokes]


def _stroke(words: list[str], random: np.random.Generator) -> Floats:
    points = np.array([word.rstrip("!").split(",") for word in words], np.float64)
    points += random.normal(0, POINT_SLIP, points.shape) + random.normal(0, STROKE_SLIP, 2)
    corners = [place for place, word in enumerate(words) if word.endswith("!")]
    spans = zip([0, *corners], [*corners, len(words) - 1], strict=True)
    return np.concatenate([_curve(points[first : last + 1]) for first, last in spans])


def _curve(points: Floats) -> Floats:
    """A cubic Hermite spline through the points, heading at each from the last to the next."""
    headings = np.gradient(points, axis=0)
    t = np.linspace(0, 1, CURVE_STEPS)[:, None]
    start, end = points[:-1, None], points[1:, None]
    leaving, arriving = headings[:-1, None], headings[1:, None]
    curve: Floats = start + (end - start) * t**2 * (3 - 2 * t)
    curve += t * (1 - t) * (leaving * (1 - t) - arriving * t)
    return curve.reshape(-1, 2)


if __name__ == "__main__":
    generated = generate()
    np.savez_compressed(GENERATED_FILE, images=generated.images, labels=generated.labels)
