"""Array types, and small array idioms that several stages share."""

from collections.abc import Iterator
from contextlib import contextmanager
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


def at_most(values: Array, limits: Array) -> Ints:
    """The flat positions of the values that are within their row's limit. Quick if few are."""
    with unbuffered():
        eights = np.packbits(values <= limits[..., None], axis=None)
    some = np.flatnonzero(eights != 0)
    bits = np.flatnonzero(np.unpackbits(eights.take(some)).view(bool))
    return some.take(bits >> 3) * 8 + (bits & 7)


def smallest(values: Array, count: int) -> Ints:
    """The columns of each row's `count` smallest values, in no order. None may be NaN.

    Selecting values and then finding them is several times quicker than `argpartition`.
    """
    # numpy's quickest selection needs four bytes a value.
    keys = values.astype(np.promote_types(values.dtype, np.float32))
    keys.partition(count - 1, axis=1)
    last = keys[:, count - 1].astype(values.dtype)
    cells = at_most(values, last)
    if len(cells) > len(values) * count:
        rows = cells // values.shape[1]
        ties_last = (2 * rows + (values.take(cells) == last[rows])).argsort(kind="stable")
        starts = np.searchsorted(rows, np.arange(len(values)))
        cells = cells[ties_last[starts[:, None] + np.arange(count)]]
    columns: Ints = cells.reshape(-1, count) - np.arange(len(values))[:, None] * values.shape[1]
    return columns


@contextmanager
def unbuffered() -> Iterator[None]:
    """With its usual buffer, numpy copies short rows before it broadcasts a value along them."""
    with np.errstate():
        np.setbufsize(128)
        yield


def tiled(groups: Ints, items: Ints, size: int, pad: int) -> tuple[Ints, Ints, Ints]:
    """Deals items, whose groups ascend, into tiles that each hold one group.

    Gives each tile's group, the padded tiles [tiles, size], and each item's flat place in them.
    """
    counts = np.bincount(groups)
    tiles = -(-counts // size)
    places = ranges((tiles.cumsum() - tiles) * size, counts)
    padded = np.full((tiles.sum(), size), pad, np.intp)
    padded.reshape(-1)[places] = items
    return np.arange(len(counts)).repeat(tiles), padded, places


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
