"""Keeps the user's own examples: one small JSON file each, so that windows never collide."""

import json
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.digits.values import SIDE, Example, Images
from engine.errors import Problem
from engine.storage import data_folder, write_atomically

FORMAT = "knn-explorer taught digit"
VERSION = 1
SET_ASIDE = "set-aside"
# A whole example takes about 3 kB.
MOST_BYTES = 100_000


class _Unusable(Exception):
    """Says what is wrong with a file, as the end of a sentence about it."""


@dataclass(frozen=True)
class Taught:
    examples: tuple[Example, ...]  # oldest first
    problems: tuple[str, ...]  # a sentence for each file that could not be used


def examples_folder() -> Path:
    return data_folder() / "digits"


def save_example(folder: Path, image: Images, label: str) -> Example:
    """`image` is sized and centered, as `drawings.centered` gives it."""
    example = Example(f"{time.time_ns():020d}-{uuid.uuid4().hex[:12]}", label, image)
    content = {"format": FORMAT, "version": VERSION, "label": label, "pixels": image.tolist()}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Problem(f"Cannot make the folder for your examples: {error.strerror}.") from error
    write_atomically(folder / f"{example.key}.json", json.dumps(content).encode())
    return example


def delete_example(folder: Path, key: str) -> None:
    try:
        (folder / f"{key}.json").unlink(missing_ok=True)
    except OSError as error:
        raise Problem(f"Cannot delete the example: {error.strerror}.") from error


def load_examples(folder: Path) -> Taught:
    """Also moves each damaged or newer file, unchanged, into the subfolder `set-aside`."""
    examples, problems = [], []
    for path in sorted(folder.glob("[!.]*.json")):
        try:
            examples.append(_read(path))
        except FileNotFoundError:
            continue  # another window has just deleted it
        except OSError as error:
            problems.append(f"Cannot read the example {path.name}: {error.strerror}.")
        except _Unusable as flaw:
            problems.append(f"The example {path.name} {flaw}. {_set_aside(path)}")
    return Taught(tuple(examples), tuple(problems))


def _read(path: Path) -> Example:
    with path.open("rb") as file:
        data = file.read(MOST_BYTES)
    try:
        content = json.loads(data)
        if content["format"] == FORMAT and content["version"] > VERSION:
            raise _Unusable("comes from a newer version of the app")
        label, pixels = content["label"], np.array(content["pixels"])
        whole = (
            (content["format"], content["version"]) == (FORMAT, VERSION)
            and isinstance(label, str)
            and pixels.shape == (SIDE, SIDE)
            and pixels.dtype.kind == "i"
            and 0 <= pixels.min() < pixels.max() <= 255
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        whole = False
    if not whole:
        raise _Unusable("is damaged")
    return Example(path.stem, label, pixels.astype(np.uint8))


def _set_aside(path: Path) -> str:
    shelf = path.parent / SET_ASIDE
    try:
        shelf.mkdir(exist_ok=True)
        target = shelf / path.name
        path.rename(target.with_stem(f"{path.stem}-{uuid.uuid4().hex[:8]}"))
    except OSError:
        return "It is left out."
    return f"It was moved to {shelf}."
