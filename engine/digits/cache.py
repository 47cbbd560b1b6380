"""Keeps prepared references on disk. Losing the file, or failing to write it, only costs time."""

import hashlib
import os
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine.digits.geometry import normalize
from engine.digits.gradients import edge_features
from engine.digits.library import Lens, Library
from engine.digits.references import GENERATED_FILE, TRAINING_FILE, load
from engine.digits.values import Options
from engine.errors import Problem
from engine.jobs import Job, slices
from engine.storage import replacing

VERSION = 1
# Each file takes about 100 MB.
MOST_FILES = 2
PAGE = 8_000


def cache_file(folder: Path, options: Options) -> Path:
    """The name changes with the options, the shipped images, and what the code makes of one."""
    key = hashlib.sha256(f"{VERSION} {options}".encode())
    for path in (TRAINING_FILE, GENERATED_FILE):
        with zipfile.ZipFile(path) as archive:
            key.update(str([member.CRC for member in archive.infolist()]).encode())
    probe = load(TRAINING_FILE, 1).images
    key.update(edge_features(normalize(probe, deskew=True, resize=True)).tobytes())
    return folder / f"digits-{key.hexdigest()[:16]}.npz"


def recall(path: Path, options: Options) -> Library | None:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            lens, originals = Lens(options.deskew, saved["axes"]), int(saved["originals"][0])
            library = Library(lens, saved["images"], saved["vectors"], saved["labels"], originals)
    except Exception:
        # The archive's checksums catch damage, which surfaces as any of a dozen errors.
        return None
    with suppress(OSError):
        path.touch()
    return library


def keep(path: Path, library: Library, job: Job) -> None:
    """Also deletes the files that have gone unused the longest."""
    arrays = {
        "axes": np.asarray(library.lens.axes),
        "images": library.images,
        "vectors": library.vectors,
        "labels": library.labels,
        "originals": np.array([library.originals]),
    }
    with suppress(OSError, Problem):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    header = np.lib.format.header_data_from_array_1_0(array)
                    np.lib.format.write_array_header_1_0(member, header)
                    # A page at a time, all the way to the disk, so that a cancel never waits long.
                    for page in slices(len(array), PAGE):
                        job.check()
                        member.write(array[page].tobytes())
                        os.fsync(file.fileno())
        by_age = sorted(path.parent.glob("digits-*.npz"), key=lambda old: old.stat().st_mtime)
        for old in by_age[:-MOST_FILES]:
            old.unlink()
