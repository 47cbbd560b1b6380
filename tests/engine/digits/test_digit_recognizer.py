import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from engine.digits.distortion import mismatches
from engine.digits.generate import write
from engine.digits.recognizer import Recognizer
from engine.digits.strokes import DOT
from engine.digits.templates import TEMPLATES
from engine.digits.values import LabeledImages, Options, Picture
from engine.errors import Problem
from engine.jobs import Cancelled, Job
from engine.votes import Rule, vote

PIXELS = Options("pixels", 1_000, generated=False, deskew=False)


def winners(recognizer, drawings, **settings):
    return np.array([one.winner for one in recognizer.read_all(drawings, Rule(), **settings)])


def evidence(reading):
    return [(one.source, one.index, one.distance) for one in reading.neighbors]


def test_reads_every_style_in_a_new_hand(full):
    random = np.random.default_rng(1)
    truth = [digit for digit, styles in enumerate(TEMPLATES) for _ in styles]
    drawings = [write(style, random) for styles in TEMPLATES for style in styles]
    assert (winners(full, drawings) == truth).mean() > 0.97


def test_reads_mnist_images_that_are_left_out(full, mnist):
    found = full.find(full.see(mnist.images[:500]), 6).without(np.arange(500), full.outcomes)
    assert (vote(found, full.outcomes, Rule()).winner == mnist.labels[:500]).mean() >= 0.99


def test_reads_pen_written_digits(full, shared):
    with gzip.open(shared / "strokes" / "pendigits.jsonl.gz") as file:
        lines = [line for line in map(json.loads, file) if line["writer"].startswith("tra")][:600]
    read = winners(full, [line["strokes"] for line in lines])
    assert (read == [line["label"] for line in lines]).mean() >= 0.985


@pytest.mark.parametrize("rule", [Rule(1), Rule(9), Rule(7, "triangular"), Rule(80, "inverse")])
def test_the_answer_is_the_vote_of_the_neighbors_shown(small, written, rule):
    for reading in small.read_all(written, rule):
        assert len(reading.neighbors) == rule.k
        distances = [one.distance for one in reading.neighbors]
        assert distances == sorted(distances)
        labels, weights = zip(*((int(n.label), n.weight) for n in reading.neighbors), strict=True)
        assert reading.probabilities == pytest.approx(
            np.bincount(labels, weights, 10) / sum(weights)
        )
        assert reading.probabilities[reading.winner] == reading.probabilities.max()


def test_pixels_is_the_textbook_search(mnist, written):
    reading = Recognizer.build(PIXELS).read(written[3], Rule())
    distances = np.linalg.norm(mnist.images[:1_000] - reading.image.astype(float), axis=(1, 2))
    nearest = distances.argsort()[:5]
    assert evidence(reading) == [("mnist", row, pytest.approx(distances[row])) for row in nearest]
    assert np.array_equal(reading.neighbors[0].image, mnist.images[nearest[0]])


def test_the_shape_distance_forgives_a_small_move_only(mnist):
    image = mnist.images[1]
    same, near, far = mismatches(image, np.stack([np.roll(image, n, 1) for n in (0, 2, 6)]))
    assert same == 0
    assert near < far / 100


def test_batches_and_threads_change_nothing(small, written):
    drawings = [*written * 4, []]
    batch = small.read_all(drawings, Rule())
    with ThreadPoolExecutor(4) as pool:
        singles = list(pool.map(lambda drawing: small.read(drawing, Rule()), drawings))
    assert batch[-1] is singles[-1] is None
    assert list(map(evidence, batch[:-1])) == list(map(evidence, singles[:-1]))


def test_generated_references_are_marked_and_can_be_left_out(small):
    one = write("0,52 22,28 42,0! 40,100 | 12,100 68,100", np.random.default_rng(0))
    nearest = small.read(one, Rule()).neighbors[0]
    assert (nearest.source, nearest.label, nearest.index % 10) == ("generated", "1", 1)
    without = Recognizer.build(replace(small.options, generated=False)).read(one, Rule(50))
    assert {neighbor.source for neighbor in without.neighbors} == {"mnist"}


def test_without_centering_a_digit_in_the_corner_is_misread(full, written):
    cornered = [[line / 9 + 2 for line in strokes] for strokes in written]
    assert winners(full, cornered).tolist() == list(range(10))
    assert (winners(full, cornered, centering=False) == np.arange(10)).sum() <= 4
    assert full.read([np.array([[90, 90], [99, 99]])], Rule(), centering=False) is None


def test_deskewing_can_be_turned_off(small):
    slash = [np.array([[60, 0], [0, 100]])]
    leaning = Recognizer.build(Options(references=500, deskew=False)).read(slash, Rule()).image
    upright = small.read(slash, Rule()).image
    assert np.ptp(np.nonzero(leaning > 100)[1]) > 2 * np.ptp(np.nonzero(upright > 100)[1])


def test_digits_are_sure_and_other_marks_are_not(full, written):
    random = np.random.default_rng(0)
    assert all(reading.sure for reading in full.read_all(written, Rule()))
    marks = [
        [np.array([[5.0, 5.0]])],
        [np.array([[5.0, 5.0], [5.1, 6.0]])],
        [random.uniform(0, 28, (20, 2))],
        write("0,0 25,100! 50,30! 75,100! 100,0", random),
        write("0,0 0,100 | 60,0 0,55! 60,100", random),
    ]
    assert [reading.sure for reading in full.read_all(marks, Rule(), dot=DOT)] == [False] * 5


@pytest.mark.parametrize("paper", [0, 255])
def test_own_references_bring_their_own_labels(mnist, written, paper):
    rows = np.flatnonzero(mnist.labels < 2)
    own = LabeledImages(mnist.images[rows] ^ np.uint8(paper), mnist.labels[rows], ("ring", "bar"))
    readings = Recognizer.build(Options(), own=own).read_all(written[:2], Rule())
    assert [reading.label for reading in readings] == ["ring", "bar"]
    assert {one.source for one in readings[0].neighbors} == {"own"}


@pytest.mark.parametrize("options", [Options(), PIXELS])
def test_twins_share_their_places(mnist, options):
    own = LabeledImages(mnist.images[:1].repeat(8, 0), np.arange(8) % 2, ("a", "b"))
    picture = Picture(mnist.images[1], mnist.images[1])
    reading = Recognizer.build(options, own=own).read(picture, Rule(3))
    assert reading.tied
    assert reading.probabilities.tolist() == [0.5, 0.5]


@pytest.mark.parametrize("options", [Options(), PIXELS])
def test_one_blank_reference_is_enough(written, options):
    own = LabeledImages(np.zeros((1, 28, 28), np.uint8), np.zeros(1, int), ("blank",))
    assert Recognizer.build(options, own=own).read(written[0], Rule()).label == "blank"


def test_no_reference_is_a_problem(mnist):
    with pytest.raises(Problem, match="no labeled images"):
        Recognizer.build(Options(), own=LabeledImages(mnist.images[:0], mnist.labels[:0]))


def test_building_reports_progress_and_can_be_cancelled():
    progress = []
    Recognizer.build(Options(references=500), Job(progress.append))
    assert progress == sorted(progress)
    assert progress[-1] == 1
    job = Job(lambda done: job.cancelled.set())
    with pytest.raises(Cancelled):
        Recognizer.build(Options(), job)
