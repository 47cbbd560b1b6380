"""The recognizer: a drawing goes in, and a vote among reference images comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.arrays import spread_sample
from engine.digits import cache, teaching
from engine.digits.drawings import as_drawn, centered, is_dot
from engine.digits.finder import Finder
from engine.digits.library import Lens, Library
from engine.digits.references import ink_on_black, shipped
from engine.digits.values import (
    DIGITS,
    Drawing,
    Example,
    Images,
    LabeledImages,
    Neighbor,
    Options,
    Reading,
    Source,
)
from engine.errors import Problem
from engine.jobs import UNWATCHED, Job, map_blocks
from engine.neighbors import Neighbors, Outcomes
from engine.votes import Rule, ballots, vote

# Up to this many references are prepared too quickly to be worth a file.
QUICK_TO_PREPARE = 10_000
# A drawing is far when its nearest reference is this many times as far as a reference's own
# nearest usually is.
FAR = {"shape": 1.35, "pixels": 1.4}
USUAL_SAMPLE = 64
BLOCK = 32


@dataclass(frozen=True, eq=False)
class Recognizer:
    """Never changes, so any thread may use it."""

    options: Options
    names: tuple[str, ...]
    source: Source  # of the references that are neither generated nor taught
    finder: Finder
    far: float  # the distance beyond which a reading is not sure
    outcomes: Outcomes  # of the references, then of the taught images
    examples: tuple[Example, ...] = ()
    taught: Finder | None = None

    @classmethod
    def build(
        cls,
        options: Options,
        job: Job = UNWATCHED,
        *,
        own: LabeledImages | None = None,
        cache_folder: Path | None = None,
    ) -> "Recognizer":
        """With `own`, all of those images are the references, and no others."""
        preparing = job.part(0, 0.9)
        if own is None:
            library = _shipped_library(options, cache_folder, preparing)
        elif len(own):
            library = _prepared(options, ink_on_black(own), len(own), preparing)
        else:
            raise Problem("There are no labeled images to serve as references.")
        names = DIGITS if own is None else own.names
        finder = Finder(library, len(names))
        far = FAR[options.method] * _usual_distance(finder, job.inner())
        job.report(1.0)
        return cls(options, names, "mnist" if own is None else "own", finder, far, finder.outcomes)

    def with_examples(self, examples: Sequence[Example]) -> "Recognizer":
        """Shares the index. Examples whose label the references do not have are left out."""
        known = tuple(example for example in examples if example.label in self.names)
        if not known:
            return replace(self, outcomes=self.finder.outcomes, examples=(), taught=None)
        images = teaching.varied(known, self.names)
        library = Library.of(self.finder.library.lens, images, len(images), UNWATCHED)
        taught = Finder(library, len(self.names))
        codes = np.concatenate([self.finder.outcomes.codes, taught.outcomes.codes])
        outcomes = Outcomes(codes, len(self.names))
        return replace(self, outcomes=outcomes, examples=known, taught=taught)

    def read(
        self, drawing: Drawing, rule: Rule, *, centering: bool = True, dot: float = 0.0
    ) -> Reading | None:
        """None if nothing is drawn. Strokes that span no more than `dot` count as a dot."""
        return self.read_all([drawing], rule, centering=centering, dot=dot)[0]

    def read_all(
        self,
        drawings: Sequence[Drawing],
        rule: Rule,
        job: Job = UNWATCHED,
        *,
        centering: bool = True,
        dot: float = 0.0,
    ) -> list[Reading | None]:
        def read_block(part: slice) -> list[Reading | None]:
            images = [centered(one, dot) if centering else as_drawn(one) for one in drawings[part]]
            drawn = {place: image for place, image in enumerate(images) if image is not None}
            readings: list[Reading | None] = [None] * len(images)
            if drawn:
                seen = self.see(np.stack(list(drawn.values())), centering)
                found = self.find(seen, rule.depth, job.inner())
                for row, place in enumerate(drawn):
                    reading = self.explain(seen[row], found[row : row + 1], rule)
                    # A dot has so little ink that it is not far from anything.
                    sure = reading.sure and not is_dot(drawn[place])
                    readings[place] = replace(reading, sure=sure)
            return readings

        blocks = map_blocks(read_block, len(drawings), BLOCK, job)
        return [reading for block in blocks for reading in block]

    def see(self, images: Images, centering: bool = True) -> Images:
        """A stack of images as the model sees them."""
        return self.finder.library.lens.see(images, centering)

    def find(self, seen: Images, depth: int, job: Job = UNWATCHED) -> Neighbors:
        """The neighbors of images that came from `see`, as rows of `outcomes`."""
        vectors = self.finder.library.lens.describe(seen)
        found = self.finder.find(seen, vectors, depth, job)
        if self.taught is None:
            return found
        taught = self.taught.find(seen, vectors, depth, job)
        return teaching.merged(found, taught, len(self.finder.library), depth, self.outcomes)

    def explain(self, seen: Images, found: Neighbors, rule: Rule) -> Reading:
        """The vote on one image, whose neighbors are the only row of `found`."""
        votes, cast = vote(found, self.outcomes, rule), ballots(found, rule)
        voters = tuple(
            self._neighbor(int(found.rows[0, at]), found.distances[0, at], cast.weights[0, at])
            for at in np.flatnonzero(cast.places[0])
        )
        winner, tied = int(votes.winner[0]), bool(votes.tied[0])
        sure = voters[0].distance <= self.far
        return Reading(seen, self.names, votes.probabilities[0], winner, tied, sure, voters)

    def _neighbor(self, row: int, distance: float, weight: float) -> Neighbor:
        library, source, index = self.finder.library, self.source, row
        label = self.names[self.outcomes.codes[row]]
        if self.taught and row >= len(library):
            row -= len(library)
            library, source, index = self.taught.library, "taught", row // len(teaching.VARIATIONS)
        elif row >= library.originals:
            source, index = "generated", row - library.originals
        # A copy, so that a reading does not keep a whole library alive.
        image = library.images[row].copy()
        return Neighbor(image, label, float(distance), float(weight), source, index)


def _prepared(options: Options, references: LabeledImages, originals: int, job: Job) -> Library:
    lens = Lens.fitted(options, references.images, job.part(0, 0.05))
    return Library.of(lens, references, originals, job.part(0.05, 1))


def _shipped_library(options: Options, folder: Path | None, job: Job) -> Library:
    slow = options.method == "shape" and options.references > QUICK_TO_PREPARE
    path = cache.cache_file(folder, options) if folder and slow else None
    library = cache.recall(path, options) if path else None
    if library is None:
        library = _prepared(options, *shipped(options, job.part(0, 0.15)), job.part(0.15, 1))
        if path:
            cache.keep(path, library, job)
    return library


def _usual_distance(finder: Finder, job: Job) -> float:
    """The median distance from a reference to the nearest one that is not its twin."""
    library = finder.library
    rows = spread_sample(library.originals, USUAL_SAMPLE)
    distances = finder.find(library.images[rows], library.vectors[rows], 8, job).distances
    return float(np.median(np.where(distances > 0, distances, np.inf).min(axis=1)))
