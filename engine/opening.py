"""Opens whatever FILE may be: a table, a saved workspace or a sample."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.document import Document, View
from engine.errors import Problem
from engine.jobs import UNWATCHED, Job
from engine.roles import Roles, choose_settings, guess_roles
from engine.samples import PREFIX, SAMPLES, Pattern, generate
from engine.second_table import line_up, require_columns
from engine.settings import Settings
from engine.table import GUESS, ReadOptions, Table
from engine.words import quoted
from engine.workspace import is_workspace, load_workspace
from resources import FOLDER


def open_document(source: str, options: ReadOptions = GUESS, job: Job = UNWATCHED) -> Document:
    if not source.startswith(PREFIX) and is_workspace(Path(source)):
        return load_workspace(Path(source), job)
    return document_of(read_table(source, options, job), job)


def read_table(
    source: str,
    options: ReadOptions = GUESS,
    job: Job = UNWATCHED,
    expected: tuple[str, ...] = (),
    preview: bool = False,
) -> Table:
    from engine.reading.read import read_file  # pandas loads here, off the window's thread

    path = Path(source)
    if source.startswith(PREFIX):
        name = source.removeprefix(PREFIX).lower()
        if name not in SAMPLES:
            raise Problem(f"There is no sample {quoted(name)}. Try {', '.join(SAMPLES)}.")
        path = FOLDER / "samples" / f"{name}.csv"
    return read_file(path, options, job, expected=expected, preview=preview)


@dataclass(frozen=True)
class Origin:
    """Where a table comes from and how to read it: a path or a sample, or else pasted text."""

    source: str | None = None
    pasted: str | None = None
    options: ReadOptions = GUESS


def open_origin(origin: Origin, job: Job = UNWATCHED) -> Document:
    if origin.source is None:
        return document_of(preview_table(origin, job), job)
    return open_document(origin.source, origin.options, job)


def preview_table(origin: Origin, job: Job = UNWATCHED) -> Table:
    """The first rows of a file, or all that was pasted."""
    from engine.reading.read import read_pasted

    if origin.source is None:
        return read_pasted(origin.pasted or "", origin.options, job)
    return read_table(origin.source, origin.options, job, preview=True)


def generate_document(pattern: Pattern) -> Document:
    settings = Settings("class", ("x", "y"), scaling="none", test_size=0.3 if pattern.rows else 0)
    return Document(
        generate(pattern),
        Roles("class", {}, False),
        settings,
        view=View(scaled=True),
        pattern=pattern,
    )


def document_of(table: Table, job: Job = UNWATCHED) -> Document:
    roles = guess_roles(table, job)
    return Document(table, roles, choose_settings(table, roles))


def read_second(
    source: str, document: Document, options: ReadOptions = GUESS, job: Job = UNWATCHED
) -> tuple[Table, Table]:
    """A file of new or test rows: as it is, and lined up with the document's table."""
    table, settings = document.table, document.settings
    second = read_table(source, options, job, tuple(table.names))
    lined_up = line_up(second, table, settings.target, settings.features)
    require_columns(lined_up, settings.features)
    return second, lined_up


def with_test_file(document: Document, source: str, job: Job = UNWATCHED) -> Document:
    tests = read_second(source, document, job=job)[1]
    require_columns(tests, [document.settings.target] if document.settings.target else [])
    return replace(document, test_table=tests)
