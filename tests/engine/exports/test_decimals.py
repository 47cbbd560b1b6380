import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.exports.decimals import FEW, number_cells

EDGES = [0.0, -0.0, 1e-4, 9.999e-5, 999_999_999_999_999.0, 1e15, 1e16, 0.1 + 0.2, np.nan, -np.inf]


@given(
    seed=st.integers(0, 999),
    size=st.integers(-5, 16),
    places=st.integers(0, 16),
    odd=st.lists(st.floats() | st.sampled_from(EDGES), max_size=4),
)
def test_numbers_are_written_as_python_writes_them(seed, size, places, odd):
    short = (np.random.default_rng(seed).uniform(-1, 1, FEW) * 10.0**size).round(places)
    numbers = np.append(short, odd)
    expected = [repr(value).removesuffix(".0").replace("nan", "") for value in numbers.tolist()]
    assert number_cells(numbers) == expected


def test_zeros_are_kept_only_where_they_count():
    numbers = np.tile([100.0, -0.05, 0.0, 10.01, np.nan, 9.999], FEW)
    assert number_cells(numbers) == ["100", "-0.05", "0", "10.01", "", "9.999"] * FEW
