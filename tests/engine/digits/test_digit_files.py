import gzip
import json

import pytest
from PIL import Image

from engine.digits.files import load_drawings, mnist_errors, read_files
from engine.digits.values import Options
from engine.errors import Problem
from engine.votes import Rule


def test_files_are_read_in_order_and_only_by_their_strokes(tmp_path, small, written, mnist):
    drawings = [[line.tolist() for line in strokes] for strokes in written[2:4]] + [[]]
    text = "\n\n".join(json.dumps({"label": 9, "strokes": strokes}) for strokes in drawings)
    paths = [tmp_path / name for name in ("a.jsonl", "b.png", "c.JSONL.GZ")]
    paths[0].write_text(text, encoding="utf-8-sig")
    Image.fromarray(mnist.images[1]).save(paths[1])
    paths[2].write_bytes(gzip.compress(text.encode()))
    readings = read_files(paths, small.options, Rule())
    assert [one and one.label for one in readings] == ["2", "3", None, "0", "2", "3", None]
    canvas = small.read(written[2], Rule())
    assert readings[0].neighbors[0].distance == canvas.neighbors[0].distance


@pytest.mark.parametrize(
    "line",
    [
        "{oops",
        "[1]",
        '{"label": 1}',
        '{"strokes": [[1, 2]]}',
        '{"strokes": [[[1, 2], [3]]]}',
        '{"strokes": [[[1, 2, 3]]]}',
        '{"strokes": [[["1", "2"]]]}',
        '{"strokes": [[[1, NaN]]]}',
        '{"strokes": [null]}',
    ],
)
def test_a_bad_line_is_named(tmp_path, line):
    path = tmp_path / "pens.jsonl"
    path.write_text('{"strokes": [[[0, 0], [1, 1]]]}\n' + line)
    with pytest.raises(Problem, match=r"pens\.jsonl: Line 2 "):
        load_drawings(path)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("gone.png", None, "Cannot read gone.png"),
        ("table.csv", b"a,b", "table.csv: This is not a PNG"),
        ("plain.jsonl.gz", b"{}", "not a whole gzip"),
        ("short.jsonl.gz", gzip.compress(b'{"strokes": []}', mtime=0)[:-9], "not a whole gzip"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, data, cause):
    if data:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(Problem, match=cause):
        load_drawings(tmp_path / name)


def test_mnist_is_scored_without_generated_references():
    options = [Options("pixels", 500, generated, deskew=False) for generated in (True, False)]
    (errors, total), without = (mnist_errors(one, Rule()) for one in options)
    assert (errors, total) == without
    assert total == 10_000
    assert 1_000 < errors < 2_500
