"""The reference images as the model sees them, with the vectors that the search compares."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Array, Floats, Ints, spread_sample
from engine.digits.geometry import normalize
from engine.digits.gradients import edge_features
from engine.digits.values import SIDE, Images, LabeledImages, Options
from engine.jobs import Job, hold_blas_to_one_thread, map_blocks

# The shortlist compares edge features along this many of their principal axes.
AXES = 96
AXES_SAMPLE = 3_000
BLOCK = 64


@dataclass(frozen=True, eq=False)
class Lens:
    """Treats references and queries alike. An image's result never depends on its batch."""

    deskew: bool
    axes: Floats | None  # [features, AXES] under `shape`; `pixels` has none

    @classmethod
    def fitted(cls, options: Options, images: Images, job: Job) -> "Lens":
        hold_blas_to_one_thread()
        if options.method == "pixels":
            return cls(options.deskew, None)
        sample = images[spread_sample(len(images), AXES_SAMPLE)]

        def describe(part: slice) -> Floats:
            return edge_features(normalize(sample[part], deskew=options.deskew, resize=True))

        features = np.concatenate(map_blocks(describe, len(sample), BLOCK, job))
        features -= features.mean(axis=0)
        axes = np.linalg.eigh(features.T @ features).eigenvectors[:, -AXES:]
        return cls(options.deskew, np.ascontiguousarray(axes))

    @property
    def sees_shapes(self) -> bool:
        return self.axes is not None

    def see(self, images: Images, centering: bool = True) -> Images:
        return normalize(images, deskew=self.deskew, resize=centering and self.sees_shapes)

    def describe(self, seen: Images) -> Array:
        if self.axes is None:
            return seen.reshape(len(seen), SIDE * SIDE)
        vectors: Floats = (edge_features(seen)[:, None] @ self.axes)[:, 0]
        return vectors


@dataclass(frozen=True, eq=False)
class Library:
    lens: Lens
    images: Images  # [references, 28, 28]
    vectors: Array  # [references, width]
    labels: Ints  # [references]
    originals: int  # the references before this position were written by people

    @classmethod
    def of(cls, lens: Lens, references: LabeledImages, originals: int, job: Job) -> "Library":
        seen = np.empty(references.images.shape, np.uint8)
        library = cls(lens, seen, seen.reshape(-1, SIDE * SIDE), references.labels, originals)
        if lens.sees_shapes:
            library = replace(library, vectors=np.empty((len(seen), AXES), np.float32))

        def fill(part: slice) -> None:
            seen[part] = lens.see(references.images[part])
            library.vectors[part] = lens.describe(seen[part])

        map_blocks(fill, len(seen), BLOCK, job)
        return library

    def __len__(self) -> int:
        return len(self.images)
