"""One HTML page with the data, settings, pictures and scores. It loads nothing from anywhere."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from engine.checks import check_data
from engine.document import Document
from engine.evaluation import Evaluation
from engine.explore.probe import Explanation
from engine.exports import summaries
from engine.features import value_text
from engine.jobs import UNWATCHED, Job
from engine.scores import LABELS, RATES
from engine.settings import TITLES
from engine.words import percent, short_number

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2430 }
body { max-width: 56em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 1.8em; border-bottom: 1px solid #e2e5ea }
div { overflow-x: auto }
table { border-collapse: collapse; margin: 0.8em 0; font-variant-numeric: tabular-nums }
th, td { padding: 0.2em 1.4em 0.2em 0; text-align: left; border-bottom: 1px solid #e2e5ea }
th { color: #626b78; font-weight: 600 }
img { max-width: 100% }
"""
MOST_LINES = 100


def html_report(
    document: Document,
    explained: Explanation,
    scored: Evaluation | None,
    pictures: Mapping[str, bytes],
    job: Job = UNWATCHED,
) -> str:
    """`pictures` are PNG files at twice their size, under their titles."""
    title = f"k-NN on {document.table.name}"
    parts = [
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"{_tag('title', title)}<style>{STYLE}</style>{_tag('h1', title)}",
        *_settings(document, explained),
        *(_scores(scored) if scored else ()),
        _tag("h2", "Pictures"),
    ]
    for name, png in pictures.items():
        source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
        width = int.from_bytes(png[16:20]) // 2
        parts.append(f'{_tag("h3", name)}<img alt="{escape(name)}" width="{width}" src="{source}">')
    return "\n".join([*parts, *_test_point(explained), *_data(document, explained, job), "</html>"])


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["".join(_tag("th", heading) for heading in headings)]
    lines += ["".join(_tag("td", cell) for cell in row) for row in rows]
    return "<div><table>" + "".join(f"<tr>{line}</tr>" for line in lines if line) + "</table></div>"


def _settings(document: Document, explained: Explanation) -> Iterable[str]:
    settings, dataset = document.settings, explained.model.dataset
    power = f", p = {settings.p:g}" * (settings.metric == "minkowski")
    lines = [
        ("Target", settings.target or "none"),
        ("Rows", ", ".join(dataset.summary())),
        ("Split", summaries.split_text(document)),
        ("k", str(settings.k)),
        ("Scaling", TITLES["scaling"][settings.scaling]),
        ("Distance", TITLES["metric"][settings.metric] + power),
        ("Votes", TITLES["weights"][settings.weights] + ", balanced by class" * settings.balance),
    ]
    if threshold := explained.rule.threshold:
        lines.append(
            ("Threshold", f"{threshold[1]:.0%} of the vote for {dataset.classes[threshold[0]]}")
        )
    if document.edits:
        lines.append(("Edits", "Some rows were added, changed or deleted by hand."))
    yield _tag("h2", "Settings") + _table((), lines)


def _scores(scored: Evaluation) -> Iterable[str]:
    yield _tag("h2", "Scores") + _tag("p", f"On {summaries.scored_rows_text(scored.dataset)}.")
    yield _table((), summaries.score_lines(scored))
    if classes := scored.dataset.classes:
        matrix = scored.matrix
        yield _tag("p", summaries.baseline_text(scored)) + _tag("h3", "Confusion matrix")
        counts = (
            [name, *(f"{n:,}" for n in row)]
            for name, row in zip(classes, matrix.counts.tolist(), strict=True)
        )
        yield _table(("Predicted ↓   Truth →", *classes), counts)
        rates = zip(classes, *(map(percent, matrix.per_class(name)) for name in RATES), strict=True)
        yield _table(("Class", *(LABELS[name] for name in RATES)), rates)


def _test_point(explained: Explanation) -> Iterable[str]:
    dataset = explained.model.dataset
    values = (
        f"{name} = {value_text(explained.probe.value(name))}"
        for name in dataset.choice.features[:MOST_LINES]
    )
    yield _tag("h2", "The test point") + _tag("p", ", ".join(values))
    yield _tag("p", " ".join([f"{explained.answer}: {explained.reason}.", *explained.remarks]))
    columns = explained.ranks, explained.rows + 1, map(dataset.label, explained.truth)
    numbers = (map(short_number, column) for column in (explained.distances, explained.weights))
    rows = [list(map(str, row)) for row in zip(*columns, *numbers, strict=True)]
    yield _table(("Rank", "Row", dataset.choice.target or "", "Distance", "Weight"), rows)


def _data(document: Document, explained: Explanation, job: Job) -> Iterable[str]:
    findings = check_data(explained.model.recipe, document.settings.balance, job)
    summary = summaries.inspection(document, findings)
    yield _tag("h2", "Data") + "".join(_tag("p", note) for note in summary["notes"])
    columns = summary["columns"]
    rows = ((c["name"], c["type"], c["role"], f"{c['missing']:,}") for c in columns[:MOST_LINES])
    yield _table(("Column", "Type", "Role", "Gaps"), rows)
    if len(columns) > MOST_LINES:
        yield _tag("p", f"And {len(columns) - MOST_LINES:,} more columns.")
