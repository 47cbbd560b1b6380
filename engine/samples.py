"""Tables that need no file: the shipped samples, and generated ones."""

from dataclasses import dataclass

import numpy as np

from engine.errors import MAX_ROWS
from engine.table import Column, Table, category_column

PREFIX = "sample:"
SAMPLES = {
    "borrowers": "Borrowers",
    "wine": "Wine",
    "cancer": "Breast cancer",
    "iris": "Iris",
    "penguins": "Penguins",
}
SHAPES = ("blobs", "moons", "rings")
CLASS_NAMES = ("A", "B", "C", "D", "E", "F")


@dataclass(frozen=True)
class Pattern:
    shape: str = "blobs"
    rows: int = 200
    noise: float = 0.3  # 0 keeps the classes apart, 1 mixes them well
    minority: float = 0.5  # the share of rows in the second class
    seed: int = 0
    classes: tuple[str, ...] = CLASS_NAMES[:2]

    def __post_init__(self) -> None:
        known = self.shape in SHAPES and len(self.classes) == 2
        if not (known and 0 <= self.rows <= MAX_ROWS and self.noise >= 0):
            raise ValueError(f"a pattern needs one of {', '.join(SHAPES)}, and two classes")


def generate(pattern: Pattern) -> Table:
    random = np.random.default_rng(pattern.seed)
    in_b = random.permutation(pattern.rows) < round(pattern.rows * pattern.minority)
    turn = random.uniform(0, 2 * np.pi, pattern.rows)
    if pattern.shape == "blobs":
        points = np.where(in_b, [[1.0], [0.6]], [[-1.0], [-0.6]])
        blur = 0.2 + 1.3 * pattern.noise
    elif pattern.shape == "moons":
        arc = np.array([np.cos(turn / 2), np.sin(turn / 2)])
        points, blur = np.where(in_b, np.array([[1.0], [0.5]]) - arc, arc), 0.02 + pattern.noise / 2
    else:
        points = np.where(in_b, 0.45, 1.0) * np.array([np.cos(turn), np.sin(turn)])
        blur = 0.02 + pattern.noise / 3
    x, y = (points + random.normal(0, blur, points.shape)).round(3)
    columns = Column("x", "number", x), Column("y", "number", y)
    labels = category_column("class", in_b.astype(np.int32), pattern.classes)
    return Table(pattern.shape.capitalize() if pattern.rows else "Blank plot", (*columns, labels))
