import runpy

import numpy as np
import pytest

from engine.commands import load, model_of
from engine.evaluation import evaluate, rule_for
from engine.exports.script import data_path, save_script
from engine.workspace import load_workspace, save_workspace

CASES = [
    {},
    {"scaling": "minmax", "metric": "manhattan", "weights": "inverse", "k": 8},
    {"scaling": "robust", "metric": "chebyshev", "weights": "triangular"},
    {"scaling": "none", "metric": "minkowski", "p": 1.5, "weights": "gaussian"},
    {"metric": "cosine", "weights": "epanechnikov", "balance": True},
    {"threshold": 0.3, "missing": "drop"},
    {"test_size": 0.0, "k": 3},
    {"target": 'it\'s "b"', "weights": "inverse"},
]


@pytest.fixture
def source(write):
    random = np.random.default_rng(0)
    lines = ['split,"it\'s ""b""",c,kind,\'); import os #']
    for n in range(90):
        a, b, c = random.normal(n % 3 == 0, [1, 3, 0.5])
        kind, label = random.choice(["p", "NA", "=q", "r"]), "None" if n % 3 else "=1+1"
        lines.append(f"{a if n % 11 else ''},{b},{c},{kind},{label}")
    return str(write("\n".join(lines)))


@pytest.mark.parametrize("given", CASES, ids=str)
def test_the_script_repeats_the_predictions(source, tmp_path, given):
    document = load(source, {"target": "'); import os #"} | given)
    model = model_of(document)
    dataset, rule = model.dataset, rule_for(model.dataset, document.settings)
    ours = evaluate(model, rule)
    save_script(dataset, document.settings, rule, tmp_path / "again.py")
    theirs = runpy.run_path(str(tmp_path / "again.py"))["predictions"]
    distances = model.search_scored(slice(None), rule.k + 1).distances
    clear = ~ours.tied & (distances[:, -1] > distances[:, -2])
    assert clear.sum() >= 10
    if dataset.classes:
        assert theirs[clear].tolist() == [dataset.classes[code] for code in ours.predicted[clear]]
    else:
        assert theirs[clear] == pytest.approx(ours.predicted[clear])
    assert ",=" not in data_path(tmp_path / "again.py").read_text()


def test_a_workspace_gives_the_same_script_without_the_csv(source, tmp_path):
    document = load(source, {"target": "kind", "seed": 5})
    save_workspace(document, tmp_path / "kept.knn")
    written = []
    for each in (document, load_workspace(tmp_path / "kept.knn")):
        save_script(model_of(each).dataset, each.settings, each.settings.rule, tmp_path / "s.py")
        written.append([path.read_text() for path in (tmp_path / "s.py", tmp_path / "s_data.csv")])
    assert written[0] == written[1]
