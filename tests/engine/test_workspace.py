import json
import os
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.commands import load, model_of
from engine.errors import Problem
from engine.workspace import MANIFEST, choices_of, load_workspace, save_workspace

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version_1.knn"


def rewritten(path, change):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
        manifest = json.loads(old.read(MANIFEST))
        change(manifest)
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == MANIFEST else old.read(name))
    return path


def test_version_1_opens_whole():
    document = load_workspace(VERSION_1)
    settings, edits = document.settings, document.edits
    assert (settings.k, settings.metric, settings.weights, settings.seed) == (
        3,
        "manhattan",
        "triangular",
        7,
    )
    assert (settings.target, settings.features, settings.positive) == (
        "kind",
        ("weight", "coat"),
        "dog",
    )
    assert (edits.added, edits.deleted, len(edits.changes)) == (1, {5}, 4)
    assert (document.point.values, document.view.y) == ({"weight": 4.0, "coat": "curly"}, "coat")
    assert list(map(str, document.own_rule.clauses)) == [
        "weight > 5",
        "inside a region of weight and coat",
    ]
    assert [document.table["weight"].text(row) for row in (1, 3)] == ["3,5", "NA"]
    assert model_of(document).dataset.test.rows.tolist() == [1, 2, 3, 7, 10, 13, 17, 18]


def test_saving_changes_no_number(tmp_path, cli):
    document = load("sample:penguins", {"k": 9, "seed": 3}, test="sample:penguins")
    save_workspace(document, tmp_path / "p.knn")
    assert choices_of(load_workspace(tmp_path / "p.knn")) == choices_of(document)
    assert cli.json("evaluate", tmp_path / "p.knn") == cli.json(
        "evaluate", "sample:penguins", "-k", 9, "--test", "sample:penguins"
    )


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    document, path = load_workspace(VERSION_1), tmp_path / "kept.knn"
    save_workspace(document, path)
    before = path.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(Problem, match="No space left"):
        save_workspace(replace(document, settings=replace(document.settings, k=1)), path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_a_newer_file_says_so(tmp_path):
    with pytest.raises(Problem, match="newer kNN Explorer"):
        load_workspace(rewritten(tmp_path / "new.knn", lambda manifest: manifest.update(version=2)))


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("settings", "features", ["absent"]),
        ("settings", "k", 2.5),
        ("settings", "positive", 3),
        ("edits", "deleted", [999]),
        ("edits", "changes", [[0, "weight", [1]]]),
        ("view", "picture", "hologram"),
        ("point", "values", [1]),
        ("point", "row", "first"),
        ("roles", "reasons", None),
    ],
)
def test_parts_that_do_not_fit_are_damage(tmp_path, part, field, value):
    with pytest.raises(Problem, match="damaged"):
        load_workspace(
            rewritten(tmp_path / "odd.knn", lambda manifest: manifest[part].update({field: value}))
        )


@given(st.integers(0, VERSION_1.stat().st_size - 1), st.booleans())
def test_a_cut_or_flipped_file_opens_right_or_not_at_all(tmp_path, at, cut):
    data = bytearray(VERSION_1.read_bytes())
    data[at] ^= 0x55
    (tmp_path / "hurt.knn").write_bytes(data[:at] if cut else data)
    try:
        document = load_workspace(tmp_path / "hurt.knn")
    except Problem as problem:
        assert "Cannot open hurt.knn" in str(problem)  # noqa: PT017
    else:
        assert choices_of(document) == choices_of(load_workspace(VERSION_1))
