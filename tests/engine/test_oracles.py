"""Textbook examples with R's answers, and small inputs that other tools get wrong."""

import json

import numpy as np
import pandas as pd
import pytest

from engine import commands
from engine.document import TestPoint
from engine.explore.arithmetic import work_out
from engine.explore.probe import explain, probe
from engine.own_rule import OwnRule, Threshold, score_own_rule
from engine.votes import Rule

CHEMISTRY = (
    "Acidity,VolatileAcidity,CitricAcid,ResidualSugar,Chlorides,FreeSulfurDioxide,Sulfur,Density,"
    "PH,Sulphates,Alcohol"
)
TWO = "Acidity,Sulfur"


@pytest.fixture
def oracles(shared):
    return shared / "oracles"


def cells(confusion, yes, no):
    return confusion[yes][yes], confusion[yes][no], confusion[no][yes], confusion[no][no]


def model_of(path, **given):
    return commands.model_of(commands.load(str(path), given | {"test_size": 0}))


def test_borrowers():
    probed = probe(
        model_of("sample:borrowers"), TestPoint({"credit_score": 605.0, "income": 41000.0})
    )
    assert probed.scaled.numbers[0].round(3).tolist() == [-0.912, -0.857]
    told = [explain(probed, Rule(k)) for k in (5, 10, 15)]
    assert [(each.answer, each.reason) for each in told] == [
        ("repay", "3 of 5 votes"),
        ("default", "6 of 10 votes"),
        ("repay", "9 of 15 votes"),
    ]
    assert told[0].rows[0] + 1 == 8
    assert dict(work_out(told[0], 0).steps)["Distance"].endswith("= 0.145")


def test_every_borrower_in_order(oracles):
    expected = pd.read_csv(oracles / "borrowers_neighbors.csv")
    probed = probe(
        model_of("sample:borrowers"), TestPoint({"credit_score": 605.0, "income": 41000.0}), 100
    )
    assert (probed.found.rows[0] + 1 == expected["row"]).all()
    np.testing.assert_allclose(probed.found.distances[0], expected["distance"])


def test_breast_cancer(oracles, cli):
    files = oracles / "wbcd_train.csv", oracles / "wbcd_test.csv"
    scored = cli.json("evaluate", files[0], "--test", files[1], "--scaling", "minmax", "-k", 21)
    assert (scored["positive"], cells(scored["confusion"], "M", "B")) == ("M", (37, 0, 2, 61))
    for name, expected in pd.read_csv(oracles / "wbcd_pred.csv").drop(columns="truth").items():
        scaling = "minmax" if name.startswith("minmax") else "zscore"
        found = cli.predict(*files, "--scaling", scaling, "-k", name.rsplit("k")[-1])
        assert found["prediction"] == expected.tolist(), name


@pytest.mark.parametrize(
    ("features", "name", "matrix", "settled"),
    [(CHEMISTRY, "11f", (474, 2, 6, 478), None), (TWO, "2f", (434, 41, 46, 439), 861)],
)
def test_wine(oracles, cli, features, name, matrix, settled):
    train, test = oracles / "wine_train.csv", oracles / "wine_test.csv"
    options = "--features", features, "-k", 4
    scored = cli.json("evaluate", train, "--test", test, "--positive", "red", *options)
    assert cells(scored["confusion"], "red", "white") == matrix
    expected = pd.read_csv(oracles / f"wine_pred_{name}.csv")
    found = pd.DataFrame(cli.predict(train, test, "--neighbors", *options))
    clear = ~expected["order_dependent"]
    assert (found["prediction"] == expected["pred"])[clear].all()
    np.testing.assert_allclose(
        found.filter(like="distance_").astype(float), expected.filter(like="d."), atol=1e-9
    )
    if settled:
        assert clear.sum() == settled
    else:
        rates = [round(scored[rate], 3) for rate in ("accuracy", "sensitivity", "specificity")]
        assert rates == [0.992, 0.988, 0.996]


@pytest.mark.parametrize(("scaling", "low"), [("none", "red"), ("zscore", "white")])
def test_single_wines(oracles, scaling, low):
    model = model_of(oracles / "wine_train.csv", features=TWO, scaling=scaling)

    def told(acidity, k):
        return explain(probe(model, TestPoint({"Sulfur": 68.5, "Acidity": acidity})), Rule(k))

    assert told(6.8, 1).answer == low
    assert scaling != "none" or told(6.8, 1).distances[0] == pytest.approx(0.29**0.5)
    assert told(7.3, 1).answer == "white"
    assert (told(7.3, 4).answer, told(7.3, 4).reason) == ("red", "3 of 4 votes")


def test_hand_made_wine_rules(oracles):
    model = model_of(oracles / "wine_train.csv", features=TWO)
    one = (Threshold("red", "Acidity", ">", 8),)
    two = Threshold("red", "Acidity", "≥", 8), Threshold("red", "Sulfur", "≤", 75)
    counts = [
        score_own_rule(model.recipe, model.dataset.train, 0, OwnRule(c)).counts.tolist()
        for c in (one, two)
    ]
    assert counts == [[[510, 80], [609, 1039]], [[1016, 145], [103, 974]]]


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("kernel", ["rectangular", "inv", "triangular", "epanechnikov", "gaussian"])
def test_weighted_wine(oracles, cli, kernel, p):
    weights = {"rectangular": "uniform", "inv": "inverse"}.get(kernel, kernel)
    files = oracles / "wine_train.csv", oracles / "wine_test.csv"
    found = cli.predict(*files, "--features", CHEMISTRY, "-k", 7, "-p", p, "--weights", weights)
    expected = pd.read_csv(oracles / "wine_pred_11f_k7_kernels.csv")
    assert found["prediction"] == expected[f"{kernel}_p{p}_pred"].tolist()
    np.testing.assert_allclose(
        np.array(found["p_red"], float), expected[f"{kernel}_p{p}_pred_red"], atol=2e-5
    )


def test_500_digits(oracles, cli):
    train, test = oracles / "mnist500_train.csv", oracles / "mnist500_test.csv"
    expected = pd.read_csv(oracles / "mnist500_pred.csv", dtype=str)
    assert (
        cli.predict(train, test, "--scaling", "zscore")["prediction"] == expected["pred"].tolist()
    )
    scored = cli.json("evaluate", train, "--test", test, "--scaling", "zscore")
    assert [round(scored[n], 3) for n in ("accuracy", "sensitivity", "specificity")] == [
        0.776,
        0.773,
        0.975,
    ]
    unscaled = cli.predict(train, test)["prediction"]
    assert unscaled == expected["pred_unscaled"].tolist()
    assert sum(expected["truth"] == unscaled) == 121


def test_cases(shared, cli, write):
    for case in json.loads((shared / "cases.json").read_text()):
        found = cli.predict(write(case["train"]), write(case["new"], "new.csv"), *case["args"])
        for name, expected in case["expect"].items():
            cast = str if isinstance(expected[0], str) else float
            assert list(map(cast, found[name])) == pytest.approx(expected), case["why"]


def test_published_tables(shared, cli):
    for name, expected in json.loads((shared / "tables" / "expected.json").read_text()).items():
        found = cli.json("inspect", shared / "tables" / name)
        columns = list(enumerate(found["columns"]))
        assert {
            "rows": found["rows"],
            "columns": len(columns),
            "header": found["header"],
            "classes": found["classes"],
            "target": next(at for at, c in columns if c["role"] == "target"),
            "ignored": [at for at, c in columns if c["role"] == "ignored"],
            "numeric": [at for at, c in columns if (c["role"], c["type"]) == ("feature", "number")],
        }.items() <= expected.items(), name
