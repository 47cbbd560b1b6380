"""What `inspect`, `evaluate` and `tune` report: once as data for JSON, and from that as text."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.checks import Finding
from engine.dataset import Dataset
from engine.document import Document
from engine.evaluation import Evaluation
from engine.folds import OBJECTIVES
from engine.scores import LABELS, RATES
from engine.settings import Settings
from engine.tuning import Curve
from engine.words import counted, listed, percent, printable, quoted, rows_named, short_number

Summary = dict[str, Any]
SCORE_NAMES = OBJECTIVES["classify"] | OBJECTIVES["regress"]


def role_of(document: Document, name: str) -> str:
    settings = document.settings
    return (
        "target"
        if name == settings.target
        else "feature"
        if name in settings.features
        else "ignored"
    )


def reading_notes(document: Document) -> list[str]:
    """What the reader found in the files, and where the gaps are."""
    table, settings, tests = document.table, document.settings, document.test_table
    notes = [note.text for note in table.notes]
    notes += [f"{tests.name}: {note.text}" for note in tests.notes] if tests else []
    if settings.task == "classify" and (target := table[str(settings.target)]).kind == "number":
        merged = target.categories.merged[:5]
        notes += [
            f"In {quoted(target.name)}, {listed(map(quoted, m))} are one label." for m in merged
        ]
    return notes


def gap_notes(document: Document, most: int = 10) -> list[str]:
    used = (c for c in document.table.columns if role_of(document, c.name) != "ignored")
    return [
        f"{quoted(column.name)} has {counted(column.gap_count, 'gap')}: "
        f"{rows_named(np.flatnonzero(column.gaps))}."
        for column in [column for column in used if column.gap_count][:most]
    ]


def inspection(document: Document, findings: Sequence[Finding]) -> Summary:
    table, settings = document.edits.apply(document.table), document.settings
    classes = {}
    if settings.task == "classify":
        labels = table[str(settings.target)].categories
        codes = np.delete(labels.codes, list(document.edits.deleted))
        counts = np.bincount(codes[codes >= 0], minlength=len(labels.names)).tolist()
        classes = dict(zip(labels.names, counts, strict=True))
    columns = []
    for column in table.columns:
        role = role_of(document, column.name)
        described = {
            "name": column.name,
            "type": column.kind,
            "role": role,
            "missing": column.gap_count,
        }
        reason = document.roles.reasons.get(column.name)
        columns.append(described | ({"reason": reason} if reason and role == "ignored" else {}))
    warnings = [finding.text for finding in findings]
    return {
        "rows": table.rows - len(document.edits.deleted),
        "header": table.has_header,
        "target": settings.target,
        "task": settings.task,
        "classes": classes,
        "columns": columns,
        "notes": [*reading_notes(document), *gap_notes(document), *warnings],
        "warnings": warnings,
    }


def inspection_text(summary: Summary) -> str:
    lines = [f"{counted(summary['rows'], 'row')}, {counted(len(summary['columns']), 'column')}"]
    lines.append(f"Target: {printable(summary['target'] or 'none')}")
    classes = [(name, f"{count:,}") for name, count in summary["classes"].items()]
    lines += aligned(classes[:50], indent="  ") + ["  …"] * (len(classes) > 50)
    columns = [
        (
            c["name"],
            c["type"],
            c["role"] + (f" ({c['reason']})" if "reason" in c else ""),
            f"{c['missing']:,}",
        )
        for c in summary["columns"]
    ]
    lines += ["", *aligned([("Column", "Type", "Role", "Gaps"), *columns], left=3)]
    if summary["notes"]:
        lines.append("")
    return "\n".join(
        lines
        + [f"{'Warning' if n in summary['warnings'] else 'Note'}: {n}" for n in summary["notes"]]
    )


def settings_text(settings: Settings) -> str:
    metric = (
        f"minkowski (p = {settings.p:g})" if settings.metric == "minkowski" else settings.metric
    )
    votes = settings.weights + (", balanced" if settings.balance else "")
    return f"k = {settings.k}, scaling {settings.scaling}, distance {metric}, votes {votes}"


def scoring(document: Document, evaluation: Evaluation) -> Summary:
    dataset = evaluation.dataset
    summary: Summary = {
        "target": dataset.choice.target,
        "task": dataset.choice.task,
        "k": min(evaluation.rule.k, len(dataset.train) - dataset.leaves_one_out),
        "train_rows": len(dataset.train),
        "test_rows": len(dataset.test),
        "left_out": dataset.left_out,
        "gaps_filled": dataset.filled_cells,
        "notes": reading_notes(document),
    }
    if not dataset.classes:
        return summary | {name: _defined(value) for name, value in evaluation.errors.items()}
    matrix, classes, curves = evaluation.matrix, dataset.classes, evaluation.curves
    rates = {name: matrix.per_class(name) for name in RATES}
    summary |= {name: _defined(matrix.score(name)) for name in LABELS}
    return summary | {
        "accuracy_interval": matrix.interval(),
        "baseline_accuracy": evaluation.baseline[1],
        "positive": None if matrix.positive is None else classes[matrix.positive],
        "roc_auc": curves and curves.roc_area,
        "average_precision": curves and curves.average_precision,
        "tied_votes": int(evaluation.tied.sum()),
        "confusion": {
            predicted: dict(zip(classes, counts, strict=True))
            for predicted, counts in zip(classes, matrix.counts.tolist(), strict=True)
        },
        "macro": {name: _defined(matrix.rate_of(name, None)) for name in RATES},
        "per_class": {
            label: {name: _defined(rates[name][code]) for name in RATES}
            for code, label in enumerate(classes)
        },
    }


def score_lines(evaluation: Evaluation) -> list[tuple[str, str, str]]:
    """Name, value and a remark, for each score."""
    if not evaluation.dataset.classes:
        return [(SCORE_NAMES[n], short_number(v, 4), "") for n, v in evaluation.errors.items()]
    matrix = evaluation.matrix
    scope = "macro average" if matrix.positive is None else f"for {matrix.classes[matrix.positive]}"
    remarks = dict.fromkeys(RATES, scope)
    remarks["accuracy"] = "95% interval {} to {}".format(*map(percent, matrix.interval()))
    lines = [(label, matrix.score_text(n), remarks.get(n, "")) for n, label in LABELS.items()]
    if curves := evaluation.curves:
        lines.append(("ROC area", f"{curves.roc_area:.3f}", scope))
        lines.append(("Average precision", f"{curves.average_precision:.3f}", scope))
    return lines


def score_text(objective: str, value: float) -> str:
    if objective in OBJECTIVES["classify"]:
        return percent(value).replace("-", "−")
    return short_number(value)


def split_text(document: Document) -> str:
    settings = document.settings
    if document.test_table:
        return f"tested on {document.test_table.name}"
    if settings.last_rows:
        return f"tested on the last {counted(settings.last_rows, 'row')}"
    return (
        f"{settings.test_size:.0%} test rows, seed {settings.seed}"
        if settings.test_size
        else "leave one out"
    )


def scored_rows_text(dataset: Dataset) -> str:
    if dataset.leaves_one_out:
        return f"{counted(len(dataset.train), 'row')}, each left out in turn"
    return counted(len(dataset.test), "test row")


def baseline_text(evaluation: Evaluation) -> str:
    name, accuracy = evaluation.baseline
    text = f"Always guessing {quoted(name)} scores {percent(accuracy)}"
    return f"{text}." if evaluation.beats_baseline else f"{text}, so the model does no better."


def scoring_text(document: Document, evaluation: Evaluation) -> str:
    dataset = evaluation.dataset
    how = " (each row is scored with itself left out)" if dataset.leaves_one_out else ""
    lines = [
        f"Predicting {printable(str(dataset.choice.target))}: {settings_text(document.settings)}"
    ]
    lines += [f"Rows: {', '.join(dataset.summary())}{how}", ""]
    if dataset.classes:
        counts = ([f"{count:,}" for count in row] for row in evaluation.matrix.counts.tolist())
        body = [(name, *row) for name, row in zip(dataset.classes, counts, strict=True)]
        lines += [*aligned([("predicted \\ truth", *dataset.classes), *body]), ""]
    lines += aligned(score_lines(evaluation), left=3)
    if dataset.classes:
        lines += ["", baseline_text(evaluation)]
    return "\n".join(lines + [f"Note: {note}" for note in reading_notes(document)])


def tuning(curve: Curve) -> Summary:
    return {
        "best_k": curve.best_k,
        "largest_k_within_one_error": curve.steady_k,
        "score": curve.objective,
        "scores": {str(k): _defined(mean) for k, mean in enumerate(curve.mean, 1)},
        "standard_errors": {str(k): _defined(error) for k, error in enumerate(curve.error, 1)},
    }


def tuning_text(curve: Curve) -> str:
    pairs = enumerate(zip(curve.mean, curve.error, strict=True), 1)
    rows = [(str(k), f"{mean:.4f}", f"{error:.4f}") for k, (mean, error) in pairs]
    lines = aligned([("k", SCORE_NAMES[curve.objective], "Standard error"), *rows], left=0)
    lines += ["", f"Best k: {curve.best_k}"]
    return "\n".join([*lines, f"Largest k within one standard error: {curve.steady_k}"])


def aligned(rows: Sequence[Sequence[str]], left: int = 1, indent: str = "") -> list[str]:
    """Columns of text, the first `left` of them flush left and the rest flush right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    padded = (
        (
            cell.ljust(widths[at]) if at < left else cell.rjust(widths[at])
            for at, cell in enumerate(row)
        )
        for row in cells
    )
    return [indent + "  ".join(row).rstrip() for row in padded]


def _defined(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
