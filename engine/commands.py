"""What each command computes. `main.py` reads the arguments and prints the results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.checks import Finding, check_data
from engine.dataset import Dataset, prepare
from engine.document import Document
from engine.errors import MAX_K, Problem
from engine.evaluation import evaluate, rule_for
from engine.exports import summaries
from engine.exports.sheets import Sheet, prediction_sheet
from engine.jobs import UNWATCHED, Job
from engine.model import Model, Recipe
from engine.opening import open_document, read_second, with_test_file
from engine.roles import choose_settings
from engine.settings import Settings
from engine.storage import cache_folder
from engine.table import GUESS, ReadOptions, Table
from engine.tuning import Trial, tune


@dataclass(frozen=True)
class Report:
    data: summaries.Summary
    text: Callable[[], str]


def load(
    source: str, given: dict[str, Any], options: ReadOptions = GUESS, test: str | None = None
) -> Document:
    """`given` are the options that the user typed. A workspace supplies the rest."""
    document = open_document(source, options)
    table, settings, given = document.table, document.settings, dict(given)
    if "test_size" in given:
        document, settings = replace(document, test_table=None), replace(settings, last_rows=0)
    target, features, task = (given.pop(name, None) for name in ("target", "features", "task"))
    if target or features is not None or task:
        names = None if features is None else _feature_names(features, table)
        roles = replace(document.roles, target=settings.target)
        chosen = choose_settings(table, roles, target, names, **({"task": task} if task else {}))
        if chosen.target != settings.target:
            settings = replace(settings, positive=None, threshold=None)
        elif names is None:
            chosen = replace(chosen, features=settings.features)
        settings = replace(
            settings, target=chosen.target, features=chosen.features, task=chosen.task
        )
    if "p" in given:
        given.setdefault("metric", "minkowski")
    document = replace(document, settings=replace(settings, **given))
    return with_test_file(document, test) if test else document


def _feature_names(text: str, table: Table) -> Sequence[str]:
    """Splits at commas, but keeps together the parts of a name that has one."""
    parts, names = text.split(","), []
    while parts:
        joined = (n for n in range(min(len(parts), 6), 1, -1) if table.find(",".join(parts[:n])))
        count = 1 if parts[0] in table.names else next(joined, 1)
        names.append(",".join(parts[:count]).strip())
        del parts[:count]
    return [name for name in names if name]


def dataset_of(document: Document, job: Job = UNWATCHED) -> Dataset:
    return prepare(document.table, document.settings.rows, document.test_table, document.edits, job)


def model_of(document: Document, job: Job = UNWATCHED) -> Model:
    recipe = Recipe.learn(dataset_of(document, job), document.settings.scaling, job)
    return Model(recipe, document.settings.distance, job=job)


def inspect_command(document: Document) -> Report:
    try:
        recipe = Recipe.learn(dataset_of(document), document.settings.scaling)
        findings = check_data(recipe, document.settings.balance)
    except Problem as problem:
        findings = [Finding(str(problem))]
    summary = summaries.inspection(document, findings)
    return Report(summary, lambda: summaries.inspection_text(summary))


def evaluate_command(document: Document) -> Report:
    model, settings = model_of(document), document.settings
    evaluation = evaluate(model, rule_for(model.dataset, settings), settings.positive)
    data = summaries.scoring(document, evaluation)
    return Report(data, lambda: summaries.scoring_text(document, evaluation))


def tune_command(document: Document, max_k: int, folds: int, objective: str | None) -> Report:
    if not 1 <= max_k <= MAX_K:
        raise Problem(f"The largest k must be from 1 to {MAX_K:,}.")
    settings = document.settings
    trial = Trial(
        settings.scaling, settings.distance, replace(settings.rule, k=max_k), folds, objective
    )
    curve = tune(dataset_of(document), trial)
    return Report(summaries.tuning(curve), lambda: summaries.tuning_text(curve))


def predict_command(
    document: Document,
    new: str,
    neighbors: bool,
    options: ReadOptions = GUESS,
    job: Job = UNWATCHED,
    most_rows: int | None = None,
) -> tuple[Sheet, list[str]]:
    """Trains on every row of the document. Also gives the notes on reading the new file."""
    settings = replace(document.settings, test_size=0.0, last_rows=0)
    shown, lined_up = read_second(new, document, options, job.part(0, 0.2))
    if most_rows:
        shown, lined_up = (table.take(slice(most_rows)) for table in (shown, lined_up))
    model = model_of(replace(document, settings=settings, test_table=None), job.part(0.2, 0.3))
    rule = rule_for(model.dataset, settings)
    sheet = prediction_sheet(model, rule, shown, lined_up, neighbors, job.part(0.3, 1))
    return sheet, [f"{shown.name}: {note.text}" for note in lined_up.notes]


def preview_predictions(
    document: Document, new: str, neighbors: bool, job: Job = UNWATCHED
) -> tuple[list[list[str]], list[str]]:
    """The header and the first rows of what `predict_command` would write, and its notes."""
    sheet, notes = predict_command(document, new, neighbors, job=job, most_rows=100)
    return [list(row) for block in sheet for row in block], notes


def digits_command(paths: Sequence[Path], method: str, given: dict[str, Any]) -> Report:
    from engine.digits import files, taught, values  # scipy's image filters load here

    options, rule = values.Options.of_method(method), Settings(**given).rule
    if not paths:
        errors, total = files.mnist_errors(options, rule, cache_folder=cache_folder())
        text = f"{errors:,} errors in MNIST's {total:,} test images: {errors / total:.2%}"
        return Report({"errors": errors, "total": total}, lambda: text)
    own = taught.load_examples(taught.examples_folder())
    readings = files.read_files(
        paths, options, rule, cache_folder=cache_folder(), examples=own.examples
    )
    data = {
        "predictions": [reading and int(reading.label) for reading in readings],
        "sure": [bool(reading and reading.sure) for reading in readings],
        "notes": own.problems,
    }
    lines = [f"{r.label}{'' if r.sure else ' (not sure)'}" if r else "empty" for r in readings]
    return Report(data, lambda: "\n".join([*lines, *(f"Note: {note}" for note in own.problems)]))
