import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.digits.drawings import centered
from engine.digits.generate import write
from engine.digits.recognizer import Recognizer
from engine.digits.taught import delete_example, load_examples, save_example
from engine.digits.values import Example, Options
from engine.errors import Problem
from engine.votes import Rule


def again(strokes, random):
    """The same shape, not quite traced."""
    frame = np.eye(2) + random.normal(0, 0.04, (2, 2))
    return [line @ frame + random.normal(0, 0.7, line.shape) + 30 for line in strokes]


@pytest.mark.parametrize("digit", range(10))
def test_a_taught_label_wins_even_against_a_clear_digit(full, written, digit):
    random, label = np.random.default_rng(digit), str((digit + 3) % 10)
    taught = full.with_examples([Example("key", label, centered(written[digit]))])
    readings = taught.read_all([again(written[digit], random) for _ in range(4)], Rule())
    assert [reading.label for reading in readings] == [label] * 4
    assert (readings[0].neighbors[0].source, readings[0].neighbors[0].index) == ("taught", 0)
    others = [strokes for other, strokes in enumerate(written) if other != digit]
    kept = [reading.winner for reading in taught.read_all(others, Rule())]
    assert kept == [other for other in range(10) if other != digit]


@pytest.mark.parametrize("method", ["shape", "pixels"])
def test_teaching_makes_a_strange_mark_sure_and_can_be_undone(method, written):
    plain = Recognizer.build(Options(method, 1_000))
    star = write("20,100 50,0! 80,100! 0,38! 100,38! 20,100", np.random.default_rng(0))
    examples = [
        Example("a", "cat", centered(star)),
        Example("b", "2", centered(written[2])),
        Example("c", "5", centered(star)),
    ]
    taught = plain.with_examples(examples)
    reading = taught.read(star, Rule())
    assert (reading.label, reading.sure) == ("5", True)
    assert taught.examples[reading.neighbors[0].index].key == "c"
    assert not plain.read(star, Rule()).sure
    assert not taught.with_examples([]).read(star, Rule()).sure


def test_examples_persist_in_order_until_deleted(tmp_path, mnist):
    folder = tmp_path / "new"
    assert load_examples(folder).examples == ()
    first, second = (save_example(folder, mnist.images[i], str(i)) for i in range(2))
    loaded = load_examples(folder).examples
    assert [(one.key, one.label) for one in loaded] == [(first.key, "0"), (second.key, "1")]
    assert np.array_equal(loaded[1].image, mnist.images[1])
    for _ in range(2):
        delete_example(folder, first.key)
    assert [one.key for one in load_examples(folder).examples] == [second.key]


def test_writers_at_the_same_time_lose_nothing(tmp_path, mnist):
    def teach(index):
        save_example(tmp_path, mnist.images[index], str(index))
        return load_examples(tmp_path).problems

    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(teach, range(24)))
    assert {one.label for one in load_examples(tmp_path).examples} == set(map(str, range(24)))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"version": 2, "pixels": "another layout"}, "newer version"),
        ({"version": "1"}, "damaged"),
        ({"label": None}, "damaged"),
        ({"pixels": [[1, 2], [3]]}, "damaged"),
        ({"pixels": [[0] * 27 + [256]] * 28}, "damaged"),
        (b'{"format": "knn', "damaged"),
        (b"\xff\x00", "damaged"),
        (b"[]", "damaged"),
    ],
)
def test_an_unusable_file_is_reported_once_and_kept(tmp_path, mnist, change, complaint):
    good, bad = (save_example(tmp_path, image, "1") for image in mnist.images[:2])
    path = tmp_path / f"{bad.key}.json"
    if isinstance(change, dict):
        change = json.dumps(json.loads(path.read_bytes()) | change).encode()
    path.write_bytes(change)
    taught = load_examples(tmp_path)
    assert [one.key for one in taught.examples] == [good.key]
    assert [complaint in text and path.name in text for text in taught.problems] == [True]
    assert [kept.read_bytes() for kept in (tmp_path / "set-aside").iterdir()] == [change]
    assert load_examples(tmp_path).problems == ()


def test_a_folder_that_cannot_be_made_is_a_problem(tmp_path, mnist):
    (tmp_path / "file").touch()
    with pytest.raises(Problem, match="folder"):
        save_example(tmp_path / "file" / "digits", mnist.images[0], "5")
