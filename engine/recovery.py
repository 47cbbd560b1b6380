"""A copy of unsaved work, for after a crash. The table is written once, and the choices often."""

import json
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

from engine.document import Document
from engine.errors import Problem
from engine.jobs import UNWATCHED, Job
from engine.storage import data_folder, write_atomically
from engine.workspace import DAMAGE, SUFFIX, choices_of, load_workspace, save_workspace

LATEST = "latest.json"


@dataclass(frozen=True)
class Copy:
    document: Document
    tables: Path  # the workspace that holds its tables


def recovery_folder() -> Path:
    return data_folder() / "recovery"


def keep_copy(folder: Path, document: Document, earlier: Copy | None, job: Job = UNWATCHED) -> Copy:
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        before = earlier and earlier.document
        if (
            earlier
            and before
            and (before.table, before.test_table) == (document.table, document.test_table)
        ):
            tables = earlier.tables
        else:
            tables = folder / f"{uuid.uuid4().hex}{SUFFIX}"
            save_workspace(document, tables, job)
        job.check()
        latest = {
            "name": document.table.name,
            "tables": tables.name,
            "choices": choices_of(document),
        }
        write_atomically(folder / LATEST, json.dumps(latest).encode())
        for old in set(folder.glob(f"*{SUFFIX}")) - {tables}:
            old.unlink()
    except OSError as error:
        raise Problem(f"Cannot keep a copy of your work: {error.strerror}.") from error
    return Copy(document, tables)


def name_of_copy(folder: Path) -> str | None:
    try:
        return str(json.loads((folder / LATEST).read_bytes())["name"])
    except (OSError, *DAMAGE):
        return None


def recover(folder: Path, job: Job = UNWATCHED) -> Document:
    try:
        latest = json.loads((folder / LATEST).read_bytes())
        return load_workspace(folder / Path(latest["tables"]).name, job, latest["choices"])
    except (OSError, *DAMAGE) as error:
        raise Problem("The copy of your work is damaged, and cannot be recovered.") from error


def discard_copy(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
