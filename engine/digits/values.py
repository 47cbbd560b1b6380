"""What the recognizer is asked, and what it answers. Light enough to import at start-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Array, Floats, Ints

SIDE = 28
DIGITS = tuple("0123456789")
METHODS = ("shape", "pixels")
REFERENCE_COUNTS = (500, 1_000, 10_000, 60_000)

Images = NDArray[np.uint8]  # [..., 28, 28]: 0 is paper and 255 is ink
Strokes = Sequence[Array]  # each [points, 2]: x, then y pointing down
Source = Literal["mnist", "generated", "taught", "own"]


@dataclass(frozen=True, eq=False)
class Picture:
    """The ink found in a photo or scan."""

    whole: Images  # the full frame, fitted to the canvas
    centered: Images  # the digit alone, sized and centered as MNIST's are


Drawing = Strokes | Picture


@dataclass(frozen=True)
class Options:
    """The settings that need a new index. k and centering do not: they go to each reading."""

    method: str = "shape"
    references: int = 60_000
    generated: bool = True
    deskew: bool = True

    @classmethod
    def of_method(cls, method: str) -> "Options":
        """A method's defaults. Those of `pixels` leave the images as the textbook does."""
        return cls(method, deskew=method == "shape")


@dataclass(frozen=True, eq=False)
class LabeledImages:
    images: Images  # [images, 28, 28]
    labels: Ints  # [images], positions in `names`
    names: tuple[str, ...] = DIGITS

    def __len__(self) -> int:
        return len(self.images)


@dataclass(frozen=True, eq=False)
class Example:
    """A drawing whose label the user gave."""

    key: str
    label: str
    image: Images  # sized and centered


@dataclass(frozen=True, eq=False)
class Neighbor:
    image: Images  # as the model sees it
    label: str
    distance: float
    weight: float  # its say in the vote
    source: Source
    index: int  # its position among the images of its source


@dataclass(frozen=True, eq=False)
class Reading:
    image: Images  # as the model sees it
    names: tuple[str, ...]
    probabilities: Floats  # [names]
    winner: int  # a position in `names`
    tied: bool
    sure: bool  # false when the drawing is far from every reference
    neighbors: tuple[Neighbor, ...]  # nearest first; more than k where some share a place

    @property
    def label(self) -> str:
        return self.names[self.winner]


def difference(image: Images, other: Images) -> Floats:
    """Where two images differ: 1 where only `image` has ink, −1 where only `other` has."""
    signed: Floats = np.subtract(image, other, dtype=np.float64) / 255
    return signed
