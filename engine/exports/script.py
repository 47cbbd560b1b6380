"""A short scikit-learn script that repeats an analysis, and the CSV of rows that it reads."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from engine.dataset import Dataset
from engine.errors import Problem
from engine.exports.decimals import number_cells
from engine.exports.sheets import Sheet, defused, save_sheet
from engine.jobs import UNWATCHED, Job, slices
from engine.settings import Settings
from engine.storage import write_atomically
from engine.votes import Rule

SCALINGS = {
    "zscore": ["center, spread = known.mean(), known.std()"],
    "minmax": ["center, spread = known.min(), known.max() - known.min()"],
    "robust": [
        "center, spread = known.median(), known.quantile(0.75) - known.quantile(0.25)",
        "spread = spread.where(spread > 0, known.std())",
    ],
}
KERNELS = {
    "triangular": "1 - u",
    "epanechnikov": "1 - u**2",
    "gaussian": "norm.pdf(u * norm.ppf(1 / (2 * (K + 1))))",
}


def data_path(script: Path) -> Path:
    return script.with_name(f"{script.stem}_data.csv")


def save_script(
    dataset: Dataset, settings: Settings, rule: Rule, path: Path, job: Job = UNWATCHED
) -> None:
    if dataset.choice.task == "similar":
        raise Problem("There is no target, so there is no analysis to repeat.")
    save_sheet(_rows(dataset, job), data_path(path))
    write_atomically(
        path, "\n".join(_lines(dataset, settings, rule, data_path(path).name)).encode() + b"\n"
    )


def _split_name(dataset: Dataset) -> str:
    name = "split"
    while name in (*dataset.features.names, dataset.choice.target):
        name += "_"
    return name


def _rows(dataset: Dataset, job: Job) -> Sheet:
    """As the model has them: cleaned, edited, and with one spelling for each label."""
    features = dataset.features
    yield [
        [
            defused(str(name))
            for name in (*features.names, dataset.choice.target, _split_name(dataset))
        ]
    ]
    levels = [
        np.array([*map(defused, names), "", "(new)"], object) for names in features.levels.values()
    ]
    classes = np.array([*map(defused, dataset.classes)], object)
    for use, part in (("train", dataset.train), ("test", dataset.test)):
        for rows in slices(len(part), 2**16 // len(features.names)):
            job.report(rows.start / len(part))
            raw, truth = part.raw[rows], part.truth[rows]
            categories = (names[codes] for names, codes in zip(levels, raw.codes.T, strict=True))
            answers = classes[truth] if dataset.classes else number_cells(truth)
            yield zip(
                *map(number_cells, raw.numbers.T),
                *categories,
                answers,
                [use] * len(truth),
                strict=True,
            )


def _lines(dataset: Dataset, settings: Settings, rule: Rule, data_name: str) -> Iterable[str]:
    """Users' text enters only through repr, so it is always a quoted string."""
    features, split = dataset.features, _split_name(dataset)
    estimator = "KNeighborsClassifier" if dataset.classes else "KNeighborsRegressor"
    kernel = KERNELS.get(rule.weights)
    k = max(1, min(rule.k, len(dataset.train) - dataset.leaves_one_out - bool(kernel)))
    yield '"""Repeats an analysis from kNN Explorer. Where there are ties, answers may differ."""'
    yield from ("", "from pathlib import Path", "", "import numpy as np", "import pandas as pd")
    yield from ["from scipy.stats import norm"] * (rule.weights == "gaussian")
    yield from ("from sklearn import metrics", f"from sklearn.neighbors import {estimator}", "")
    yield f"NUMBERS = {list(features.numeric)!r}"
    yield f"CATEGORIES = {list(features.levels)!r}"
    yield from (f"TARGET = {dataset.choice.target!r}", f"K = {k}", "")
    texts = "[*CATEGORIES, TARGET]" if dataset.classes else "CATEGORIES"
    yield "data = pd.read_csv("
    yield f"    Path(__file__).with_name({data_name!r}),"
    yield from ("    header=0,", f"    names=[*NUMBERS, *CATEGORIES, TARGET, {split!r}],")
    yield from (f"    dtype=dict.fromkeys({texts}, str),", "    keep_default_na=False,")
    yield from ("    na_values=dict.fromkeys(NUMBERS, ['']),", ")")
    if renamed := {defused(name): name for name in dataset.classes if defused(name) != name}:
        yield f"data[TARGET] = data[TARGET].replace({renamed!r})"
    yield from _preparing(dataset, settings)
    if kernel:
        yield from (
            "",
            "",
            "def kernel(distances):",
            '    """Neighbor K + 1 sets the scale, and has no vote."""',
        )
        yield "    u = (distances / np.maximum(distances[:, -1:], 1e-300)).clip(1e-6, 1 - 1e-6)"
        yield f"    return ({kernel}) * (np.arange(K + 1) < K)"
    weights = (
        "K + 1, weights=kernel"
        if kernel
        else "K" + ", weights='distance'" * (rule.weights == "inverse")
    )
    power = f", p={settings.p!r}" * (settings.metric == "minkowski")
    yield from ("", "", "def predict(train, test):")
    yield f"    model = {estimator}({weights}, metric={settings.metric!r}{power})"
    yield "    model.fit(prepare(train, train), train[TARGET])"
    yield from _voting(dataset, rule)
    yield from ("", "")
    if dataset.leaves_one_out:
        yield from ("# Each row is predicted from all the others.", "test = data")
        yield "predictions = np.hstack([predict(data.drop(i), data.loc[[i]]) for i in data.index])"
    else:
        yield f"train, test = data[data[{split!r}] == 'train'], data[data[{split!r}] == 'test']"
        yield "predictions = predict(train, test)"
    if dataset.classes:
        yield "print(pd.crosstab(predictions, test[TARGET], rownames=['predicted']))"
        yield "print('Accuracy:', metrics.accuracy_score(test[TARGET], predictions))"
    else:
        yield "print('RMSE:', metrics.root_mean_squared_error(test[TARGET], predictions))"
        yield "print('R2:', metrics.r2_score(test[TARGET], predictions))"


def _preparing(dataset: Dataset, settings: Settings) -> Iterable[str]:
    yield from (
        "",
        "",
        "def prepare(rows, train):",
        '    """Fills gaps and scales, learning from the training rows alone."""',
    )
    yield from (
        "    known = train[NUMBERS].astype(float)",
        "    numbers = rows[NUMBERS].fillna(known.median())",
    )
    if scaling := SCALINGS.get(settings.scaling):
        yield from (f"    {line}" for line in scaling)
        yield "    numbers = (numbers - center) / spread.where(known.max() > known.min())"
    yield "    columns = [numbers.fillna(0)]"
    if dataset.features.levels:
        step = 0.5 ** (1 / settings.distance.order)
        yield "    # Two different categories are 1 apart."
        yield "    for name in CATEGORIES:"
        if scaling:
            yield "        if train[name].nunique() == 1:"
            yield "            rows = rows.assign(**{name: train[name].iloc[0]})"
        yield f"        columns += [(rows[name] == v) * {step!r} for v in data[name].unique()]"
    yield "    return np.column_stack(columns)"


def _voting(dataset: Dataset, rule: Rule) -> Iterable[str]:
    if not dataset.classes or not (rule.balance or rule.threshold):
        yield "    return model.predict(prepare(test, train))"
        return
    yield "    shares = model.predict_proba(prepare(test, train))"
    yield "    votes = pd.DataFrame(shares, columns=model.classes_)"
    if rule.balance:
        yield "    votes = votes / train[TARGET].value_counts()"
    if rule.threshold:
        positive, share = rule.threshold
        yes, no = dataset.classes[positive], dataset.classes[1 - positive]
        yield f"    share = votes.get({yes!r}, 0) / votes.sum(axis=1)"
        yield f"    return np.where(share >= {share!r} - 1e-12, {yes!r}, {no!r})"
    else:
        yield "    return votes.idxmax(axis=1).to_numpy()"
