"""A file's bytes, unpacked within the size limit, and their text."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, BinaryIO

import charset_normalizer

from engine.errors import MAX_BYTES, Problem, check_size
from engine.jobs import Job
from engine.table import Note
from engine.words import listed, quoted

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
PIECE = 2**20
ZIP = b"PK\x03\x04"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, gzip.BadGzipFile, NotImplementedError)


@contextmanager
def opened(path: Path, job: Job) -> Iterator[BinaryIO]:
    """A stream that can be read more than once, even from a pipe."""
    try:
        if path.is_dir():
            raise Problem("It is a folder. Choose a file inside it.")
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            yield file if path.is_file() else _read_within_limit(file, job)
    except FileNotFoundError:
        raise Problem("There is no such file.") from None
    except gzip.BadGzipFile:
        raise
    except OSError as error:
        raise Problem(f"{error.strerror or error}.") from error


def size_of(data: BinaryIO) -> int:
    return data.seek(0, io.SEEK_END)


def rewound(data: BinaryIO) -> BinaryIO:
    data.seek(0)
    return data


def _starts_with(data: BinaryIO, signature: bytes) -> bool:
    return rewound(data).read(len(signature)) == signature


def is_workbook(data: BinaryIO) -> bool:
    if not _starts_with(data, ZIP):
        return _starts_with(data, b"\xd0\xcf\x11\xe0")
    with zipfile.ZipFile(data) as archive:
        return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def unpack(data: BinaryIO, job: Job) -> tuple[BinaryIO, list[Note]]:
    """The contents of a .gz or .zip; anything else as it is."""
    if _starts_with(data, b"\x1f\x8b"):
        # Nothing in a gzip file tells its size reliably, so count first and keep nothing.
        if size_of(data) * 1032 > MAX_BYTES:
            _read_within_limit(gzip.GzipFile(fileobj=rewound(data)), job, keep=False)
        return _read_within_limit(gzip.GzipFile(fileobj=rewound(data)), job), []
    if not _starts_with(data, ZIP) or is_workbook(data):
        return data, []
    with zipfile.ZipFile(data) as archive:
        files = [member for member in archive.infolist() if _is_content(member)]
        if not files:
            raise Problem("The archive holds no files.")
        tables = (".csv", ".tsv", ".data", ".arff", ".xlsx")
        chosen = max(files, key=lambda m: (m.filename.lower().endswith(tables), m.file_size))
        check_size(chosen.file_size)
        if chosen.flag_bits & 1:
            raise Problem("The archive is locked with a password. Unpack it first.")
        others = listed(quoted(member.filename) for member in files if member is not chosen)
        note = Note(f"Read {quoted(chosen.filename)} from the archive, and not {others}.")
        return _read_within_limit(archive.open(chosen), job), [note] if others else []


def open_text(data: BinaryIO, encoding: str | None) -> tuple[io.TextIOWrapper, str]:
    """A stream of the text, with any line ends read as \\n, and the name of its encoding."""
    if encoding is None:
        match = charset_normalizer.from_bytes(
            _telling_piece(data), cp_isolation=ENCODINGS, threshold=1.0
        ).best()
        if match is None:
            raise Problem(
                "It is binary, or text in another encoding than UTF-8, UTF-16 or Windows-1252."
            )
        encoding = match.encoding
    try:
        encoding = codecs.lookup(encoding).name
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        return io.TextIOWrapper(rewound(data), codec), encoding
    except LookupError:
        raise Problem(f"There is no encoding called {quoted(encoding)}.") from None


def _telling_piece(data: BinaryIO) -> bytes:
    """The first megabyte that is not plain ASCII. Decoding it all would stall the window."""
    first = piece = rewound(data).read(PIECE)
    while piece and piece.isascii():
        piece = data.read(PIECE)
    # On to plain ASCII again, so that no character is cut in two.
    whole = bytearray(piece)
    while not (more := data.read(2)).isascii():
        whole += more
    return bytes(whole) or first


def _is_content(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)


def _read_within_limit(stream: IO[bytes] | gzip.GzipFile, job: Job, keep: bool = True) -> BinaryIO:
    kept, size = io.BytesIO(), 0
    while piece := stream.read(PIECE):
        job.check()
        size += len(piece)
        check_size(size)
        if keep:
            kept.write(piece)
    return kept
