"""The images that ship with the app, and the choice of references among them."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.digits.values import REFERENCE_COUNTS, SIDE, LabeledImages, Options
from engine.jobs import UNWATCHED, Job, slices
from resources import FOLDER

TRAINING_FILE = FOLDER / "digits" / "mnist_train.npz"
TEST_FILE = FOLDER / "digits" / "mnist_test.npz"
GENERATED_FILE = FOLDER / "digits" / "generated.npz"
GENERATED_COUNT = 24_000
PAGE = 2_000


def load(path: Path, most: int | None = None, job: Job = UNWATCHED) -> LabeledImages:
    """Unpacks only the first `most` images, a page at a time so that it can be cancelled."""
    with zipfile.ZipFile(path) as archive:
        with archive.open("labels.npy") as file:
            labels = np.lib.format.read_array(file)[:most]
        images = np.empty((len(labels), SIDE, SIDE), np.uint8)
        with archive.open("images.npy") as file:
            np.lib.format.read_magic(file)
            np.lib.format.read_array_header_1_0(file)
            for page in slices(len(images), PAGE):
                images[page].reshape(-1)[:] = np.frombuffer(file.read(images[page].size), np.uint8)
                job.report(page.stop / len(images))
    return LabeledImages(images, labels)


def shipped(options: Options, job: Job = UNWATCHED) -> tuple[LabeledImages, int]:
    """MNIST's first images, then generated ones in proportion; and how many are MNIST's."""
    mnist = load(TRAINING_FILE, options.references, job)
    if not options.generated:
        return mnist, len(mnist)
    extra = load(GENERATED_FILE, GENERATED_COUNT * len(mnist) // REFERENCE_COUNTS[-1], job.inner())
    images = np.concatenate([mnist.images, extra.images])
    return LabeledImages(images, np.concatenate([mnist.labels, extra.labels])), len(mnist)


def ink_on_black(own: LabeledImages) -> LabeledImages:
    """Inverts a set whose paper is 255, since a drawing's paper is 0."""
    corners = own.images[:, :: SIDE - 1, :: SIDE - 1]
    return replace(own, images=255 - own.images) if corners.mean() > 127 else own
