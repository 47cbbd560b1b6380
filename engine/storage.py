"""Where the app keeps things, and how it writes a file without ever leaving half of one."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from engine.errors import Problem

APP = "knn-explorer"


def data_folder() -> Path:
    home = os.environ.get("KNN_EXPLORER_HOME")
    return Path(home) if home else platformdirs.user_data_path(APP, appauthor=False)


def cache_folder() -> Path:
    home = os.environ.get("KNN_EXPLORER_HOME")
    return Path(home, "cache") if home else platformdirs.user_cache_path(APP, appauthor=False)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole and on disk."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device cannot be swapped for a file.
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Problem(f"Cannot write {path.name}: {error.strerror or error}.") from error


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as file:
        file.write(data)


def refuse_overwriting(path: Path, inputs: Iterable[Path | None]) -> None:
    """Also sees through links, and letter case where the file system ignores it."""
    for source in inputs:
        if source and path.exists() and source.exists() and path.samefile(source):
            raise Problem(f"{path.name} is one of the inputs. Choose another name for the output.")
