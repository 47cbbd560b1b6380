import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from engine.digits.recognizer import Recognizer
from engine.digits.scoring import score
from engine.digits.values import LabeledImages, Options, Picture
from engine.errors import Problem
from engine.jobs import Cancelled, Job
from engine.votes import Rule

PIXELS = Options("pixels", 1_000, generated=False, deskew=False)


@pytest.fixture(scope="module")
def scores(small):
    return score(small, most=200)


def test_pixels_agrees_with_scikit_learn(mnist):
    ours = score(Recognizer.build(PIXELS), most=300)
    peer = KNeighborsClassifier(1).fit(mnist.images[:1_000].reshape(-1, 784), mnist.labels[:1_000])
    assert np.array_equal(
        ours.verdicts(Rule(1)).predicted, peer.predict(ours.images.reshape(-1, 784))
    )


def test_the_matrix_has_predictions_in_rows(scores):
    verdicts = scores.verdicts(Rule(25))
    matrix = verdicts.matrix.counts
    assert np.array_equal(matrix.sum(axis=0), np.bincount(scores.truth))
    assert 0 < verdicts.errors == 200 - matrix.trace()
    for predicted, truth in np.argwhere(matrix):
        cell = verdicts.images_in((predicted, truth))
        assert len(cell) == matrix[predicted, truth]
        assert scores.reading(cell[0], Rule(25)).winner == predicted


@pytest.mark.parametrize("rule", [Rule(1), Rule(25, "gaussian")])
def test_a_new_k_needs_no_new_search(small, scores, rule):
    fresh = small.read(Picture(scores.images[8], scores.images[8]), rule)
    kept = scores.reading(8, rule)
    assert [(n.index, n.weight) for n in kept.neighbors] == [
        (n.index, n.weight) for n in fresh.neighbors
    ]


def test_drafts_grow_into_the_result():
    drafts, progress = [], []
    final = score(Recognizer.build(PIXELS), Job(progress.append, drafts.append), most=600)
    assert [(len(draft), draft.total) for draft in drafts] == [(256, 600), (512, 600), (600, 600)]
    assert np.array_equal(
        drafts[0].verdicts(Rule()).predicted, final.verdicts(Rule()).predicted[:256]
    )
    assert progress[-1] == 1


def test_scoring_can_be_cancelled(small):
    job = Job(lambda done: job.cancelled.set())
    with pytest.raises(Cancelled):
        score(small, job)


def test_own_labels_are_matched_by_name(mnist):
    backward = LabeledImages(mnist.images, 9 - mnist.labels, tuple("9876543210"))
    assert score(Recognizer.build(PIXELS, own=backward), most=100).verdicts(Rule()).errors < 20
    letters = LabeledImages(mnist.images[:20], mnist.labels[:20], tuple("abcdefghij"))
    with pytest.raises(Problem, match="not digits"):
        score(Recognizer.build(PIXELS, own=letters))
