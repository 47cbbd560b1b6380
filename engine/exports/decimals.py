"""Writes many numbers as `plain_number` does, twice as fast where they are short.

No two decimals of up to 15 digits are the same float. So if one reads back as a number, then
without its trailing zeros it is that number's shortest text.
"""

import numpy as np

from engine.arrays import Array, Floats
from engine.words import plain_number

DIGITS = 15
FEW = 200
_PLACE_VALUES = np.array([[10**place] for place in reversed(range(DIGITS))], np.float64)
# Outside these sizes a number has an exponent, or more digits.
SMALLEST, LARGEST = 1e-4, 1e15


def number_cells(numbers: Array) -> list[str]:
    """A gap is blank."""
    if numbers.dtype.kind != "f":
        return list(map(str, numbers.tolist()))
    if len(numbers) < FEW:
        return _one_by_one(numbers)
    sizes = np.abs(numbers, dtype=np.float64)
    plain = ((sizes >= SMALLEST) & (sizes < LARGEST)) | ((sizes == 0) & ~np.signbit(numbers))
    sizes[~plain] = 0
    whole = len(str(int(sizes.max())))
    unit = float(10 ** (DIGITS - whole))
    scaled = np.rint(sizes * unit)
    others = np.flatnonzero(~plain | (scaled / unit != sizes))
    if 2 * len(others) >= len(numbers):
        return _one_by_one(numbers)
    cells = _spell(scaled, whole, numbers < 0)
    for at, text in zip(others.tolist(), _one_by_one(numbers[others]), strict=True):
        cells[at] = text
    return cells


def _one_by_one(numbers: Floats) -> list[str]:
    return [plain_number(value) if value == value else "" for value in numbers.tolist()]


def _spell(scaled: Floats, whole: int, negative: Array) -> list[str]:
    """Whole numbers of up to 15 digits, with a point after the first `whole` of those places."""
    leading = np.floor(scaled / _PLACE_VALUES)
    digits = leading.copy()
    digits[1:] -= 10 * leading[:-1]
    digits = digits.astype(np.uint8) + ord("0")
    more_follow = leading[whole - 1 :] * _PLACE_VALUES[whole - 1 :] != scaled
    sign, point, end = (np.full((1, len(scaled)), ord(mark), np.uint8) for mark in "-.\n")
    # Characters that are not needed become 0, and are then dropped.
    digits[: whole - 1] *= leading[: whole - 1] > 0
    digits[whole:] *= more_follow[:-1]
    parts = sign * negative, digits[:whole], point * more_follow[0], digits[whole:], end
    return np.concatenate(parts).T.tobytes().translate(None, b"\0").decode().splitlines()
