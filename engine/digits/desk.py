"""What the Digits tab asks for. Each job imports what it needs, so that start-up does not."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.digits import taught
from engine.digits.strokes import DOT
from engine.digits.values import SIDE, Drawing, LabeledImages, Options, Picture, Reading
from engine.errors import MAX_CLASSES, Problem, check_limit, check_size
from engine.jobs import UNWATCHED, Job
from engine.opening import open_document
from engine.roles import pixel_columns
from engine.storage import cache_folder
from engine.votes import Rule

if TYPE_CHECKING:
    from engine.digits.recognizer import Recognizer
    from engine.digits.scoring import Scores, Verdicts


def prepare(options: Options, own: LabeledImages | None, job: Job = UNWATCHED) -> "Recognizer":
    from engine.digits.recognizer import Recognizer

    return Recognizer.build(options, job, own=own, cache_folder=cache_folder())


def with_taught(
    recognizer: "Recognizer", shelf: taught.Taught, job: Job = UNWATCHED
) -> "Recognizer":
    return recognizer.with_examples(shelf.examples)


def read(recognizer: "Recognizer", drawing: Drawing, rule: Rule, centering: bool) -> Reading | None:
    return recognizer.read(drawing, rule, centering=centering, dot=DOT)


def score_references(recognizer: "Recognizer", job: Job = UNWATCHED) -> "Scores":
    from engine.digits.scoring import score

    return score(recognizer, job)


def judge(rule: Rule, scores: "Scores", job: Job = UNWATCHED) -> "Verdicts":
    return scores.verdicts(rule)


def read_test_image(
    rule: Rule, index: int, scores: "Scores", job: Job = UNWATCHED
) -> Reading | None:
    return scores.reading(index, rule) if index < len(scores) else None


def load_taught() -> taught.Taught:
    return taught.load_examples(taught.examples_folder())


def teach(drawing: Drawing, label: str) -> None:
    from engine.digits.drawings import centered

    image = centered(drawing, DOT)
    if image is None:
        raise Problem("Draw something first.")
    taught.save_example(taught.examples_folder(), image, label)


def unteach(key: str) -> None:
    taught.delete_example(taught.examples_folder(), key)


def picture_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise Problem(f"Cannot read {path.name}: {error.strerror or error}.") from error


def open_picture(data: bytes) -> Picture:
    from engine.digits.pictures import read_picture

    return read_picture(data)


def open_references(source: str, job: Job = UNWATCHED) -> LabeledImages:
    """The images in a table. Rows without a label are left out."""
    document = open_document(source, job=job)
    table, target = document.table, document.settings.target
    pixels = pixel_columns(table)
    if not pixels or target is None:
        raise Problem(
            f"{table.name} does not hold images: that takes a label and {SIDE * SIDE} columns "
            "of numbers from 0 to 255."
        )
    labels = table[target].categories
    check_limit(len(labels.names), MAX_CLASSES, "classes")
    rows = np.flatnonzero(labels.codes >= 0)
    columns = [np.asarray(column.numbers) for column in table.columns if column.name in pixels]
    # Pixels are often stored as shares of full ink.
    factor = 255 if all(np.nanmax(column, initial=0) <= 1 for column in columns) else 1
    images = np.empty((len(columns), len(rows)), np.uint8)
    for into, column in zip(images, columns, strict=True):
        job.check()
        into[:] = np.rint(np.nan_to_num(column[rows]) * factor)
    stack = np.ascontiguousarray(images.T).reshape(-1, SIDE, SIDE)
    return LabeledImages(stack, labels.codes[rows], labels.names)
