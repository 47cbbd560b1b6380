"""Loading, tuning, the map and the commands, each beside its nearest peer."""

import subprocess
import sys
import tempfile
from copy import copy
from pathlib import Path

import numpy as np

from benchmarks.timing import (
    ROOT,
    duration,
    in_fresh_process,
    median_seconds,
    peak_megabytes,
    seconds,
    show,
    verdict,
)

PEER_SCRIPT = """
import sys, pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
data = pd.read_csv(sys.argv[1]); y = data.pop("label")
x = pd.get_dummies(data).astype("float32")
model = make_pipeline(StandardScaler(), KNeighborsClassifier(n_jobs=-1))
if sys.argv[2] == "evaluate":
    a, b, c, d = train_test_split(x, y, test_size=0.3, stratify=y)
    print(model.fit(a, c).score(b, d))
else:
    model.fit(x, y); shares = model.predict_proba(x)
    data["prediction"], data[model.classes_] = model.classes_[shares.argmax(1)], shares
    data.to_csv(sys.stdout)
"""


def write_table(path, rows, numbers=8, category=True):
    import pandas as pd

    random = np.random.default_rng(2)
    labels = random.integers(0, 3, rows)
    values = random.normal(size=(rows, numbers)) + random.normal(size=(3, numbers))[labels]
    table = pd.DataFrame((values * 10.0 ** (np.arange(numbers) % 3)).round(6)).add_prefix("v")
    if category:
        table["region"] = np.array(["north", "south", "east", "west"])[random.integers(0, 4, rows)]
    table.assign(label=np.array(["alpha", "beta", "gamma"])[labels]).to_csv(path, index=False)
    return str(path)


def read(path, with_ours):
    import pandas as pd

    import engine.reading.read  # noqa: F401
    from engine.opening import open_document

    taken = median_seconds(lambda: (open_document if with_ours else pd.read_csv)(path))
    return taken, peak_megabytes()


def loading(only=""):
    with tempfile.TemporaryDirectory() as folder:
        big, small = (
            write_table(Path(folder, f"{rows}.csv"), rows) for rows in (1_100_000, 110_000)
        )
        mine, theirs, tenth = (
            in_fresh_process(read, *how) for how in ((big, True), (big, False), (small, True))
        )
        name = f"Load {Path(big).stat().st_size / 1e6:.0f} MB"
    show(
        f"{name}: {duration(mine[0])}, read_csv {duration(theirs[0])}",
        verdict(mine[0] / theirs[0], 1.5, True),
    )
    show(
        f"  peak {mine[1]} MB, read_csv {theirs[1]} MB",
        verdict(mine[1] / max(1, theirs[1]), 2, True),
    )
    show("  ten times the rows take", f"{mine[0] / tenth[0]:.1f}× as long")


def wine(**given):
    from engine.commands import load

    return load("sample:wine", given)


def tune_wine(with_ours):
    from engine.commands import dataset_of, tune_command

    document = wine()
    if with_ours:
        return median_seconds(lambda: tune_command(document, 50, 10, None))
    from sklearn.model_selection import GridSearchCV
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    train, grid = dataset_of(document).train, {"kneighborsclassifier__n_neighbors": range(1, 51)}
    search = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsClassifier()), grid, cv=10, n_jobs=-1, refit=False
    )
    return median_seconds(lambda: search.fit(train.raw.numbers.astype(np.float32), train.truth))


def mnist_document():
    from engine.digits.references import TRAINING_FILE, load
    from engine.opening import document_of
    from engine.table import Column, Table

    mnist = load(TRAINING_FILE)
    pixels = np.ascontiguousarray(mnist.images.reshape(len(mnist), -1).T)
    columns = (Column(f"pixel{n}", "number", values) for n, values in enumerate(pixels))
    return document_of(Table("MNIST", (Column("label", "number", mnist.labels), *columns)))


def leave_one_out_on_mnist():
    from dataclasses import replace

    from engine.commands import tune_command

    document = mnist_document()
    document = replace(document, settings=replace(document.settings, test_size=0.0))
    return seconds(lambda: tune_command(document, 50, 0, None)), peak_megabytes()


def tuning(only=""):
    from benchmarks.search import measure

    mine, theirs = (in_fresh_process(tune_wine, with_ours) for with_ours in (True, False))
    show(
        f"Tune wine: {duration(mine)}, GridSearchCV {duration(theirs)}", verdict(theirs / mine, 40)
    )
    (mine, peak), theirs = (
        in_fresh_process(leave_one_out_on_mnist),
        in_fresh_process(measure, "MNIST", "scikit_learn", "brute", -1)[0],
    )
    show(
        f"Leave one out on MNIST: {duration(mine)}, {peak} MB",
        f"scikit-learn's one prediction {duration(theirs)}: {verdict(theirs / mine, 1)}",
    )


def map_wine(features, with_ours):
    from engine.commands import model_of
    from engine.explore.decision_map import Grid, draw_every_k, draw_map, refine_map
    from engine.explore.scene import lay_out
    from engine.explore.section import Slice
    from engine.votes import Rule
    from gui.explore.images import map_image

    model = model_of(wine(**{"features": features} if features else {}))
    scene = lay_out(model.recipe, "total_sulfur_dioxide", "fixed_acidity")
    grid = Grid(scene.low[0], scene.high[0], scene.low[1], scene.high[1], 500, 500)
    cut = Slice.through(scene.plane, model.recipe.typical)
    if with_ours:
        ahead = draw_every_k(model, Rule(50), cut, grid)
        again = median_seconds(
            lambda: map_image(refine_map(model, Rule(9), cut, grid, every_k=ahead), True)
        )
        return median_seconds(lambda: draw_map(copy(model), Rule(), cut, grid)), again
    from sklearn.neighbors import KNeighborsClassifier

    train = model.dataset.train
    rows, cells = (
        model.scaling.apply(raw).numbers.astype(np.float32)
        for raw in (train.raw, cut.points(grid.centers(slice(0, 250_000))))
    )
    peers = (
        KNeighborsClassifier(algorithm=way, n_jobs=-1).fit(rows, train.truth)
        for way in ("kd_tree", "brute")
    )
    return min(median_seconds(lambda peer=peer: peer.predict(cells)) for peer in peers)


def decision_map(only=""):
    for name, features in (("2 features", "total_sulfur_dioxide,fixed_acidity"), ("all 12", "")):
        (mine, again), theirs = (
            in_fresh_process(map_wine, features, ours) for ours in (True, False)
        )
        show(
            f"Map of wine, {name}: {duration(mine)}, scikit-learn {duration(theirs)}",
            verdict(theirs / mine, 2),
        )
        show(f"  a new k: {duration(again)}, against the full map", verdict(mine / again, 10))


def commands(only=""):
    """Whole processes, against the usual pandas and scikit-learn script."""

    def run(*arguments):
        return median_seconds(
            lambda: subprocess.run(
                [sys.executable, *arguments], cwd=ROOT, check=True, stdout=subprocess.DEVNULL
            )
        )

    with tempfile.TemporaryDirectory() as folder:
        for rows, numbers in ((300, 8), (20_000, 8), (200_000, 8), (20_000, 100), (1_000_000, 2)):
            path = write_table(Path(folder, "table.csv"), rows, numbers, numbers > 2)
            for command, files in (("evaluate", [path]), ("predict", [path, path])):
                mine, theirs = (
                    run("main.py", command, *files),
                    run("-c", PEER_SCRIPT, path, command),
                )
                show(
                    f"{command}, {rows:,} × {numbers}: {duration(mine)}, script {duration(theirs)}",
                    verdict(theirs / mine, 2),
                )
            others = (f"{c} {duration(run('main.py', c, path))}" for c in ("inspect", "tune"))
            show("", ", ".join(others))
