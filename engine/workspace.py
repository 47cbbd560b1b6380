"""The .knn file: a zip of one JSON description and plain .npy arrays. See docs/files.md."""

import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Array
from engine.document import Document, TestPoint, View
from engine.edits import Edits
from engine.errors import MAX_BYTES, MAX_ROWS, Problem, check_size
from engine.jobs import UNWATCHED, Job, slices
from engine.own_rule import OwnRule
from engine.plain_data import from_plain
from engine.roles import Roles
from engine.settings import Settings
from engine.storage import replacing
from engine.table import Cells, Column, Note, Table

SUFFIX = ".knn"
VERSION = 1
MANIFEST = "workspace.json"
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    NotImplementedError,
    RuntimeError,
)


def is_workspace(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_workspace(document: Document, path: Path, job: Job = UNWATCHED) -> None:
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        tests = document.test_table
        manifest = {
            "version": VERSION,
            "table": _save_table(archive, "table", document.table, job),
            "test_table": tests and _save_table(archive, "test_table", tests, job.part(1, 1)),
            **choices_of(document),
        }
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))


def choices_of(document: Document) -> dict[str, Any]:
    """All but the tables."""
    edits = document.edits
    return {
        "roles": asdict(document.roles),
        "settings": asdict(document.settings),
        "edits": {"changes": edits.changes, "added": edits.added, "deleted": sorted(edits.deleted)},
        "point": asdict(document.point),
        "view": asdict(document.view),
        "own_rule": asdict(document.own_rule),
    }


def _save_table(archive: zipfile.ZipFile, folder: str, table: Table, job: Job) -> dict[str, Any]:
    for position, column in enumerate(table.columns):
        job.report(position / len(table.columns))
        arrays = {"numbers": column.numbers}
        if column.cells:
            arrays |= {"codes": column.cells.codes, "is_gap": column.cells.is_gap}
            with archive.open(f"{folder}/{position}/texts.jsonl", "w", force_zip64=True) as member:
                for part in slices(len(column.cells.texts), 2**15):
                    member.write(json.dumps(column.cells.texts[part].tolist()).encode() + b"\n")
        for name, array in arrays.items():
            if array is not None:
                with archive.open(
                    f"{folder}/{position}/{name}.npy", "w", force_zip64=True
                ) as member:
                    np.save(member, array, allow_pickle=False)
    return {
        "name": table.name,
        "has_header": table.has_header,
        "notes": [note.text for note in table.notes],
        "columns": [{"name": column.name, "kind": column.kind} for column in table.columns],
    }


def load_workspace(
    path: Path, job: Job = UNWATCHED, choices: dict[str, Any] | None = None
) -> Document:
    """`choices`, from `choices_of`, stand in for those in the file."""
    try:
        with zipfile.ZipFile(path) as archive:
            # Two bytes of text can become eight of number and four of code.
            check_size(sum(member.file_size for member in archive.infolist()) // 6)
            check_size(archive.getinfo(MANIFEST).file_size * MAX_BYTES // 2**27)
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["version"] > VERSION:
                raise Problem("A newer kNN Explorer saved it. Update the app to open it.")
            return _document(archive, manifest | (choices or {}), job)
    except OSError as error:
        raise Problem(f"Cannot open {path.name}. {error.strerror or error}.") from error
    except DAMAGE as error:
        raise Problem(f"Cannot open {path.name}. It is damaged, or not a workspace.") from error
    except Problem as problem:
        raise Problem(f"Cannot open {path.name}. {problem}") from problem


def _document(archive: zipfile.ZipFile, saved: dict[str, Any], job: Job) -> Document:
    table = _load_table(archive, "table", saved["table"], job)
    tests = saved["test_table"] and _load_table(archive, "test_table", saved["test_table"], job)
    settings, edits = from_plain(Settings, saved["settings"]), from_plain(Edits, saved["edits"])
    rows = [*(change[0] for change in edits.changes), *edits.deleted]
    names = {*settings.features, *(change[1] for change in edits.changes), settings.target}
    _require(0 <= edits.added <= MAX_ROWS and names <= {*table.names, None})
    _require(all(0 <= row < table.rows + edits.added for row in rows))
    point, view = from_plain(TestPoint, saved["point"]), from_plain(View, saved["view"])
    roles, rule = from_plain(Roles, saved["roles"]), from_plain(OwnRule, saved["own_rule"])
    return Document(table, roles, settings, tests, edits, point, view, rule)


def _load_table(archive: zipfile.ZipFile, folder: str, saved: dict[str, Any], job: Job) -> Table:
    members = set(archive.namelist())

    def array(name: str, kinds: str) -> Array:
        loaded: Array = np.load(archive.open(name), allow_pickle=False)
        _require(loaded.ndim == 1 and loaded.dtype.kind in kinds)
        return loaded

    columns = []
    for position, described in enumerate(saved["columns"]):
        job.report(position / len(saved["columns"]))
        at, numbers, cells = f"{folder}/{position}", None, None
        if described["kind"] == "number":
            numbers = array(f"{at}/numbers.npy", "iuf")
        if numbers is None or f"{at}/codes.npy" in members:
            texts = [str(t) for line in archive.open(f"{at}/texts.jsonl") for t in json.loads(line)]
            codes, is_gap = array(f"{at}/codes.npy", "iu"), array(f"{at}/is_gap.npy", "b")
            _require(
                len(is_gap) == len(texts) > codes.max(initial=-1) and codes.min(initial=0) >= 0
            )
            cells = Cells(codes, np.array(texts, object), is_gap)
        columns.append(Column(str(described["name"]), described["kind"], numbers, cells))
    _require(len({len(column) for column in columns}) == 1)
    notes = tuple(Note(str(text)) for text in saved["notes"])
    return Table(str(saved["name"]), tuple(columns), notes, bool(saved["has_header"]))


def _require(sound: Any) -> None:
    if not sound:
        raise ValueError("The parts of the workspace do not fit together.")
