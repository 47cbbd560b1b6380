"""Lets a taught example carry a vote, although it is one image among tens of thousands."""

from collections.abc import Sequence

import numpy as np

from engine.digits.finder import ranked
from engine.digits.geometry import warp
from engine.digits.values import Example, LabeledImages
from engine.neighbors import Neighbors, Outcomes

# An example joins the references as itself, and turned, widened and narrowed a little.
VARIATIONS = np.array(
    [
        [[1.0, 0.0], [0.0, 1.0]],
        [[1.0, 0.07], [-0.07, 1.0]],
        [[1.0, -0.07], [0.07, 1.0]],
        [[1.1, 0.0], [0.0, 1.0]],
        [[0.9, 0.0], [0.0, 1.0]],
    ]
)
# Distances to taught images count for this share of their length.
FAVOR = 0.9


def varied(examples: Sequence[Example], names: tuple[str, ...]) -> LabeledImages:
    """Each example's variations, side by side."""
    images = np.stack([example.image for example in examples]).repeat(len(VARIATIONS), axis=0)
    labels = np.repeat([names.index(example.label) for example in examples], len(VARIATIONS))
    matrices = np.tile(VARIATIONS, (len(examples), 1, 1))
    return LabeledImages(warp(images, matrices, np.zeros((len(images), 2))), labels, names)


def merged(
    found: Neighbors, taught: Neighbors, first: int, depth: int, outcomes: Outcomes
) -> Neighbors:
    """One list from two. In `outcomes`, the taught images start at the row `first`."""
    lists = ((found, found.distances), (taught, taught.distances * FAVOR))
    rows = np.hstack([found.rows, taught.rows + first])
    both = ranked(rows, np.hstack([distances for _, distances in lists]), depth, outcomes)
    for part, distances in lists:
        still_tied = distances[:, -1] == both.distances[:, -1]
        both.unlisted[still_tied] += part.unlisted[still_tied]
        both.unlisted_votes[still_tied] += part.unlisted_votes[still_tied]
    return both
