import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from engine.digits.generate import generate
from engine.digits.geometry import normalize, warp
from engine.digits.references import GENERATED_COUNT, GENERATED_FILE, load
from engine.digits.strokes import ink, redraw
from engine.digits.values import difference
from engine.errors import Problem

SEVEN = [np.array([[0.0, 0], [60, 0], [25, 100]]), np.array([[15.0, 50], [65, 50]])]


def largest_gap(image, other):
    return np.abs(difference(image, other)).max()


def test_ink_lies_where_it_was_drawn_with_soft_edges():
    image = ink([np.array([[4.5, 10.5], [20.5, 10.5]])])
    assert image[8:13, 12].tolist() == pytest.approx([0, 128, 255, 128, 0], abs=4)
    assert not image[:, :3].any()
    assert not image[:, 22:].any()


def test_nothing_drawn_gives_no_image():
    assert not ink([]).any()
    assert redraw([]) is None
    assert redraw([np.empty((0, 2))]) is None


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1 / 3, 400), (1e300, 0)])
def test_size_and_place_do_not_matter(scale, shift):
    assert largest_gap(redraw([line * scale + shift for line in SEVEN]), redraw(SEVEN)) < 0.01


def test_speed_does_not_matter():
    slow = [np.concatenate([np.linspace(*line[:2], 300), line[1:].repeat(9, 0)]) for line in SEVEN]
    assert largest_gap(redraw(slow), redraw(SEVEN)) < 0.01


def test_jitter_is_smoothed_away():
    line = np.linspace([0, 0], [20, 60], 150)
    shaky = line + np.random.default_rng(0).normal(0, 1, line.shape)
    assert redraw([shaky]).mean() == pytest.approx(redraw([line]).mean(), rel=0.12)


def test_a_stray_click_is_ignored():
    assert largest_gap(redraw([*SEVEN, np.array([[300.0, 200]])]), redraw(SEVEN)) < 0.01


def test_a_redrawn_digit_is_boxed_and_centered_like_mnist():
    image = redraw(SEVEN)
    assert np.count_nonzero((image > 127).any(axis=1)) == pytest.approx(20, abs=1)
    center = [(image * cells).sum() / image.sum() for cells in np.indices(image.shape)]
    assert center == pytest.approx([14, 14], abs=0.1)


def test_points_must_be_finite():
    with pytest.raises(Problem, match="finite"):
        redraw([np.array([[0, 0], [1, np.nan]])])


def test_warp_moves_whole_cells_exactly(mnist):
    moved = warp(mnist.images[:1], np.eye(2)[None], np.array([[2.0, -1.0]]))[0]
    assert np.array_equal(moved[1:, :-2], mnist.images[0, :-1, 2:])


def test_deskewing_stands_a_slanted_line_upright():
    slanted = redraw([np.array([[50, 0], [0, 100]])])[None]
    upright = normalize(slanted, deskew=True, resize=False)
    assert np.count_nonzero((slanted > 100).any(axis=1)) > 8
    assert np.count_nonzero((upright > 100).any(axis=1)) <= 3


def test_difference_tells_whose_ink_it_is():
    assert difference(np.uint8([255, 0, 9]), np.uint8([0, 255, 9])).tolist() == [1, -1, 0]


def test_the_generated_references_come_from_the_templates():
    shipped, fresh = load(GENERATED_FILE), generate(400)
    assert len(shipped) == GENERATED_COUNT
    assert np.array_equal(shipped.labels[:400], fresh.labels)
    assert largest_gap(shipped.images[:400], fresh.images) < 0.01


def test_drawing_and_recognizing_import_no_heavy_library():
    code = (
        "import sys, engine.digits.strokes, engine.digits.taught, engine.digits.scoring;"
        "print({'scipy', 'PIL', 'pandas'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[3])
    assert output.strip() == b"set()"
