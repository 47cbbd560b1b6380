"""What the `digits` command does: reads drawings from files, or scores MNIST's test set."""

import gzip
import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.digits.pictures import read_picture
from engine.digits.recognizer import Recognizer
from engine.digits.scoring import score
from engine.digits.values import Drawing, Example, Options, Reading, Strokes
from engine.errors import Problem, check_size
from engine.jobs import UNWATCHED, Job
from engine.votes import Rule

LONGEST_LINE = 20_000_000


def read_files(
    paths: Sequence[Path],
    options: Options,
    rule: Rule,
    job: Job = UNWATCHED,
    *,
    cache_folder: Path | None = None,
    examples: Sequence[Example] = (),
) -> list[Reading | None]:
    """A reading for each picture and each line of drawings, in order; None for an empty drawing."""
    drawings = [drawing for path in paths for drawing in load_drawings(path)]
    recognizer = Recognizer.build(options, job.part(0, 0.2), cache_folder=cache_folder)
    return recognizer.with_examples(examples).read_all(drawings, rule, job.part(0.2, 1))


def mnist_errors(
    options: Options, rule: Rule, job: Job = UNWATCHED, *, cache_folder: Path | None = None
) -> tuple[int, int]:
    """Errors and total. As in published figures, only MNIST's training images are references."""
    options = replace(options, generated=False)
    recognizer = Recognizer.build(options, job.part(0, 0.1), cache_folder=cache_folder)
    scores = score(recognizer, job.part(0.1, 1), depth=rule.depth)
    return scores.verdicts(rule).errors, scores.total


def load_drawings(path: Path) -> list[Drawing]:
    """The picture in an image file, or the drawings in a `.jsonl` or `.jsonl.gz` file."""
    try:
        if path.name.lower().endswith((".jsonl", ".jsonl.gz")):
            return list(_drawings(path))
        check_size(path.stat().st_size)
        return [read_picture(path.read_bytes())]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Problem(f"{path.name} is not a whole gzip file.") from error
    except OSError as error:
        raise Problem(f"Cannot read {path.name}: {error.strerror or error}.") from error
    except Problem as problem:
        raise Problem(f"{path.name}: {problem}") from problem


def _drawings(path: Path) -> Iterator[Strokes]:
    size = 0
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), b""), 1):
            size += len(line)
            check_size(size)
            if len(line) > LONGEST_LINE:
                raise Problem(f"Line {number} is longer than the limit of {LONGEST_LINE:,} bytes.")
            if line.strip():
                yield _strokes(line, number)


def _strokes(line: bytes, number: int) -> Strokes:
    try:
        drawing = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise Problem(f"Line {number} is not valid JSON.") from error
    if not isinstance(drawing, dict) or not isinstance(drawing.get("strokes"), list):
        raise Problem(f'Line {number} has no list named "strokes".')
    complaint = f"Line {number} has a stroke that is not a list of [x, y] numbers."
    try:
        strokes = [np.array(stroke) for stroke in drawing["strokes"] if stroke != []]
    except ValueError as error:
        raise Problem(complaint) from error
    for stroke in strokes:
        if (
            stroke.shape[1:] != (2,)
            or stroke.dtype.kind not in "if"
            or not np.isfinite(stroke).all()
        ):
            raise Problem(complaint)
    return strokes
