import gzip
import tracemalloc
import zipfile

import openpyxl
import pytest

from engine import errors
from engine.errors import Problem
from engine.jobs import Cancelled, Job
from engine.reading import parse, source
from engine.reading.read import read_file


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a,b,c\n", "a header but no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text|binary"),
        (b"\x00\x01\x02" * 50, "binary"),
        ("<!DOCTYPE html>\n<html>a,b</html>", "web page"),
        ('a,b\n1,x\n2,"y\n3,z\n', "never closed"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-12], "damaged"),
        (",".join(["1"] * 10_001), "10,000 columns"),
    ],
    ids=range(9),
)
def test_the_cause_is_named(write, content, cause):
    with pytest.raises(Problem, match=f"^Cannot open table.csv.*({cause})"):
        read_file(write(content))


def test_folders_missing_and_unreadable_files(tmp_path, write, monkeypatch):
    with pytest.raises(Problem, match="folder"):
        read_file(tmp_path)
    with pytest.raises(Problem, match="no such file"):
        read_file(tmp_path / "gone.csv")
    path = write("a\n1\n")

    def deny(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(path), "open", deny)
    with pytest.raises(Problem, match="Permission denied"):
        read_file(path)


def test_too_many_rows_or_bytes(write, tmp_path, monkeypatch):
    with pytest.raises(Problem, match="5,000,000 rows"):
        read_file(write(b"a,b\n" + b"1,2\n" * 5_100_000))
    monkeypatch.setattr(parse, "MAX_ROWS", 3)
    with pytest.raises(Problem, match="more than 3 rows"):
        read_file(write('a,b\n"x",1\n' * 4))
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(errors.MAX_BYTES + 1)
    with pytest.raises(Problem, match="1 GB"):
        read_file(tmp_path / "big.csv")


@pytest.mark.parametrize("kind", ["gz", "zip"])
def test_an_archive_that_unpacks_past_the_limit_takes_little_memory(kind, tmp_path, monkeypatch):
    for module in (errors, source):
        monkeypatch.setattr(module, "MAX_BYTES", 30_000_000)
    path, rows = tmp_path / f"small.{kind}", b"1,2\n" * 10_000_000
    if kind == "gz":
        path.write_bytes(gzip.compress(rows))
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("rows.csv", rows)
    tracemalloc.start()
    with pytest.raises(Problem, match="limit"):
        read_file(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


def test_a_sheet_with_one_far_cell_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ZZ1000000"] = 1, 2
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(Problem, match="limit"):
        read_file(tmp_path / "far.xlsx")


def test_reading_can_be_cancelled(write):
    job = Job(lambda _: job.cancelled.set())
    with pytest.raises(Cancelled):
        read_file(write("a,b\n" + "1,2\n" * 200_000), job=job)
