from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import commands
from engine.checks import check_data
from engine.model import Recipe

ROWS = 120


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def clean(random):
    kind = np.arange(ROWS) % 2
    return pd.DataFrame(
        {
            "height": (random.normal(size=ROWS) + kind).round(3),
            "width": (100 * random.normal(size=ROWS)).round(1),
            "kind": np.array(["cat", "dog"])[kind],
        }
    )


@pytest.fixture
def load(write):
    return lambda frame, header=True, **given: commands.load(
        str(write(frame.to_csv(index=False, header=header))), given
    )


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("n", lambda r: np.arange(1, ROWS + 1), "row numbers"),
        ("", lambda r: r.permutation(ROWS), "row numbers"),
        ("PatientID", lambda r: r.integers(100, 130, ROWS), "an ID"),
        ("ticket", lambda r: [f"T{n}" for n in r.permutation(ROWS)], "an ID"),
        ("Full name", lambda r: [f"Person {n}" for n in range(ROWS)], "names"),
        ("remark", lambda r: [f"seen on day {n} by chance" for n in range(ROWS)], "free text"),
        ("seen", lambda r: [f"{1 + n % 28}/3/2024" for n in range(ROWS)], "dates"),
        ("spare", lambda r: [""] * ROWS, "empty"),
        ("site", lambda r: ["north"] * ROWS, "the same in every row"),
        ("income", lambda r: r.integers(100_000, 900_000, ROWS), None),
        ("lipid", lambda r: r.integers(100, 300, ROWS), None),
    ],
)
def test_what_is_left_out_and_why(clean, load, random, name, make, reason):
    clean.insert(0, name, make(random))
    document = load(clean)
    assert document.roles.reasons.get(name or "column_1") == reason
    assert (document.settings.target, len(document.settings.features)) == ("kind", 2 + (not reason))


def test_the_target_is_guessed_from_name_place_and_values(clean, load, random):
    assert load(clean[["kind", "height", "width"]]).settings.target == "kind"
    assert load(clean[["height", "kind", "width"]]).settings.target == "kind"
    clean.insert(1, "Survived", random.integers(0, 2, ROWS))
    assert load(clean).settings.target == "Survived"
    numbers = load(clean[["height", "width"]]).settings
    assert (numbers.target, numbers.task) == ("width", "regress")
    assert load(clean[["height"]]).settings.task == "similar"


@pytest.mark.parametrize("label_at", [0, 784])
def test_pixel_tables_are_not_scaled(load, random, label_at):
    pixels = pd.DataFrame(random.integers(0, 256, (30, 784)) * (np.arange(784) % 28 > 2))
    pixels.insert(label_at, "digit", np.arange(30) % 10)
    settings = load(pixels, header=False).settings
    assert (settings.target, settings.task) == (f"column_{label_at + 1}", "classify")
    assert (settings.scaling, len(settings.features)) == ("none", 784)


def findings(document):
    recipe = Recipe.learn(commands.dataset_of(document), document.settings.scaling)
    return check_data(recipe, document.settings.balance)


@pytest.mark.parametrize("sample", ["iris", "cancer", "penguins", "borrowers"])
def test_clean_data_gets_no_warning(sample):
    assert findings(commands.load(f"sample:{sample}", {})) == []


@pytest.mark.parametrize(
    ("spoil", "given", "said"),
    [
        (
            lambda f: f.assign(barks=(f["kind"] == "dog") * 1),
            {"target": "kind"},
            "“barks” copies the target",
        ),
        (lambda f: f, {"scaling": "none"}, "“width” dominates"),
        (lambda f: f.assign(kind=["cat"] * 110 + ["dog"] * 10), {}, "unbalanced"),
        (lambda f: f.assign(kind=["eel", *f["kind"][1:]]), {"balance": True}, "“eel” (1 row)"),
        (lambda f: pd.concat([f, f]), {}, "have a duplicate among the training rows"),
        (
            lambda f: pd.concat([f, f[:1].assign(kind="dog")]),
            {},
            "different labels, such as rows 1 and 121",
        ),
        (lambda f: f.assign(width=f["width"].where(f.index % 3 > 0)), {}, "“width” has many gaps"),
    ],
)
def test_each_fault_is_found_and_its_remedy_works(clean, load, cli, spoil, given, said):
    document = load(spoil(clean), **given)
    (finding,) = findings(document)
    assert said in finding.text
    options = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()
    ]
    assert cli.json("inspect", document.table.path, *options)["warnings"] == [finding.text]
    if finding.remedy:
        mended = replace(document, settings=replace(document.settings, **finding.changes))
        assert not any(later.remedy for later in findings(mended))
