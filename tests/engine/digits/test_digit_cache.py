import os

import numpy as np
import pytest

from engine.digits import cache, recognizer
from engine.digits.values import Options
from engine.jobs import UNWATCHED, Cancelled, Job
from engine.votes import Rule


def test_the_second_build_prepares_nothing(full, digit_cache, written, monkeypatch):
    monkeypatch.delattr(recognizer, "_prepared")
    again = recognizer.Recognizer.build(Options(), cache_folder=digit_cache)
    before, after = (one.read(written[4], Rule()).neighbors for one in (full, again))
    assert [(n.source, n.distance) for n in before] == [(n.source, n.distance) for n in after]
    assert again.far == full.far


def test_the_name_follows_the_options_and_the_version(tmp_path, monkeypatch):
    names = {cache.cache_file(tmp_path, Options(deskew=deskew)) for deskew in (True, False)}
    monkeypatch.setattr(cache, "VERSION", cache.VERSION + 1)
    assert len(names | {cache.cache_file(tmp_path, Options())}) == 3


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-999], lambda data: data[:9000] + b"oops" + data[9004:]],
)
def test_a_damaged_file_is_not_used(small, tmp_path, damage):
    path = tmp_path / "digits-1.npz"
    cache.keep(path, small.finder.library, UNWATCHED)
    assert np.array_equal(cache.recall(path, small.options).images, small.finder.library.images)
    path.write_bytes(damage(path.read_bytes()))
    assert cache.recall(path, small.options) is None


def test_a_folder_that_cannot_be_written_is_no_error(small, tmp_path):
    (tmp_path / "file").touch()
    path = tmp_path / "file" / "digits-1.npz"
    cache.keep(path, small.finder.library, UNWATCHED)
    assert cache.recall(path, small.options) is None


def test_a_cancelled_write_leaves_nothing(small, tmp_path):
    job = Job()
    job.cancelled.set()
    with pytest.raises(Cancelled):
        cache.keep(tmp_path / "digits-1.npz", small.finder.library, job)
    assert not list(tmp_path.iterdir())


def test_only_the_newest_files_stay(small, tmp_path):
    for age, name in enumerate(["digits-1.npz", "digits-2.npz", "other.npz"]):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (age, age))
    cache.keep(tmp_path / "digits-3.npz", small.finder.library, UNWATCHED)
    assert sorted(os.listdir(tmp_path)) == ["digits-2.npz", "digits-3.npz", "other.npz"]
