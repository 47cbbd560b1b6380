"""Array types, and small array idioms that several stages share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each pair, end to end."""
    ends = np.cumsum(lengths)
    joined: Ints = np.repeat(starts - (ends - lengths), lengths)
    return joined + np.arange(len(joined))


def along(values: Array, columns: Ints) -> Array:
    """`values[i, columns[i]]` for each row i: `take_along_axis`, at a third of its cost."""
    offsets = np.arange(len(values))[:, None] * values.shape[1]
    taken: Array = values.reshape(-1).take(columns + offsets)
    return taken


def spread_sample(count: int, most: int) -> Ints:
    """Up to `most` ascending positions below `count`, always the same, in no periodic pattern."""
    if count <= most:
        return np.arange(count)
    edges = np.arange(most + 1) * count // most
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


def compact(numbers: Array) -> Array:
    """The same values as bytes if they fit, as pixels do: an eighth of the memory to read."""
    if numbers.dtype == np.uint8 or not numbers.size:
        return numbers
    with np.errstate(invalid="ignore"):
        step = max(1, 2**18 * len(numbers) // numbers.size)
        small = np.empty(numbers.shape, np.uint8)
        for start in range(0, len(numbers), step):
            part = slice(start, start + step)
            small[part] = numbers[part]
            if not np.array_equal(small[part], numbers[part]):
                return numbers
    return small
