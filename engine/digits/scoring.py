"""Scores a recognizer on MNIST's test images, in a form that serves every k up to a depth."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Ints
from engine.digits.recognizer import BLOCK, Recognizer
from engine.digits.references import TEST_FILE, load
from engine.digits.values import DIGITS, Images, Reading
from engine.errors import Problem
from engine.jobs import UNWATCHED, Job, map_blocks, slices
from engine.neighbors import Neighbors
from engine.scores import Matrix
from engine.votes import Rule, vote

DEPTH = 26
# Images scored between two drafts.
CHUNK = 256


@dataclass(frozen=True, eq=False)
class Scores:
    """The test images that are done so far: always the first ones."""

    recognizer: Recognizer
    images: Images  # [done, 28, 28], as MNIST has them
    truth: Ints  # [done], digits
    found: Neighbors
    total: int

    def __len__(self) -> int:
        return len(self.truth)

    def verdicts(self, rule: Rule) -> "Verdicts":
        digits = np.array([int(name) for name in self.recognizer.names])
        predicted = digits[vote(self.found, self.recognizer.outcomes, rule).winner]
        return Verdicts(self, predicted, Matrix.count(predicted, self.truth, DIGITS))

    def reading(self, index: int, rule: Rule) -> Reading:
        one = slice(index, index + 1)
        seen = self.recognizer.see(self.images[one])[0]
        return self.recognizer.explain(seen, self.found[one], rule)


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What one rule makes of the scored images."""

    scores: Scores
    predicted: Ints  # digits
    matrix: Matrix

    @property
    def errors(self) -> int:
        return self.matrix.total - self.matrix.right

    def images_in(self, cell: tuple[int, int] | None) -> Ints:
        """The positions of the images in a cell of the matrix, or with None, of all errors."""
        truth = self.scores.truth
        if cell is None:
            return np.flatnonzero(self.predicted != truth)
        return np.flatnonzero((self.predicted == cell[0]) & (truth == cell[1]))


def score(
    recognizer: Recognizer, job: Job = UNWATCHED, *, depth: int = DEPTH, most: int | None = None
) -> Scores:
    """Offers the `Scores` so far as drafts. They serve any rule whose depth is within `depth`."""
    if not set(recognizer.names) <= set(DIGITS):
        raise Problem("MNIST cannot score these references: their labels are not digits 0 to 9.")
    test = load(TEST_FILE, most, job.inner())
    truth, outcomes = test.labels.astype(np.intp), recognizer.outcomes
    found = Neighbors.empty(len(test), min(depth, len(outcomes.codes)), outcomes.width)
    scores = Scores(recognizer, test.images, truth, found, len(test))
    for chunk in slices(len(test), CHUNK):
        part = job.part(chunk.start / len(test), chunk.stop / len(test))
        _search(recognizer, test.images[chunk], found[chunk], part)
        done = slice(chunk.stop)
        job.draft(replace(scores, images=test.images[done], truth=truth[done], found=found[done]))
    return scores


def _search(recognizer: Recognizer, images: Images, into: Neighbors, job: Job) -> None:
    def search_block(part: slice) -> None:
        found = recognizer.find(recognizer.see(images[part]), into.depth, job.inner())
        into.rows[part], into.distances[part] = found.rows, found.distances
        into.unlisted[part], into.unlisted_votes[part] = found.unlisted, found.unlisted_votes

    map_blocks(search_block, len(images), BLOCK, job)
