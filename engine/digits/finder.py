"""Finds the references nearest to an image, under either method."""

import numpy as np

from engine.arrays import Array, Floats, Ints
from engine.digits.distortion import mismatches
from engine.digits.library import Library
from engine.digits.values import Images
from engine.distance import Metric, Points
from engine.jobs import Job
from engine.neighbors import Neighbors, Outcomes
from engine.search.candidates import Candidates
from engine.search.index import Index
from engine.search.ranking import Ranking

# `shape` takes this many references by their edge features, and re-ranks them.
SHORTLIST = 48
# The share of the squared distance that stays with the edge features.
EDGE_SHARE = 0.05
# A drawing asks anew with each move of the pen.
EXPECTED_QUERIES = 2_000


class Finder:
    """Safe to use from several threads."""

    def __init__(self, library: Library, classes: int) -> None:
        self.library = library
        self.outcomes = Outcomes(library.labels.astype(np.intp), classes)
        self._index = Index(Points.of(library.vectors), Metric(), self.outcomes, EXPECTED_QUERIES)

    def find(self, seen: Images, vectors: Array, depth: int, job: Job) -> Neighbors:
        """`seen` and `vectors` are the queries as the library's lens gives them."""
        if not self.library.lens.sees_shapes:
            return self._index.search(Points.of(vectors), depth, job)
        shortlist = self._index.search(Points.of(vectors), max(depth, SHORTLIST), job)
        squares = EDGE_SHARE * shortlist.distances**2
        for query, (image, rows) in enumerate(zip(seen, shortlist.rows, strict=True)):
            job.check()
            squares[query] += mismatches(image, self.library.images[rows])
        return ranked(shortlist.rows, np.sqrt(squares), depth, self.outcomes)


def ranked(rows: Ints, distances: Floats, depth: int, outcomes: Outcomes) -> Neighbors:
    """The nearest of each query's candidates, with ties treated as in any other search."""
    found = Neighbors.empty(len(rows), min(depth, rows.shape[1]), outcomes.width)
    Ranking(outcomes, None).write(Candidates.sorted(np.arange(len(rows)), rows, distances), found)
    return found
