"""One neighbor's distance and weight, worked out step by step with the real numbers."""

from dataclasses import dataclass

import numpy as np

from engine.explore.probe import Explanation
from engine.features import value_text
from engine.votes import class_weights
from engine.words import short_number

SCALING_FORMULAS = {
    "zscore": "(value − mean) ÷ standard deviation",
    "minmax": "(value − minimum) ÷ range",
    "robust": "(value − median) ÷ interquartile range",
}
KERNEL_FORMULAS = {
    "inverse": "1 ÷ u",
    "triangular": "1 − u",
    "epanechnikov": "1 − u²",
    "gaussian": "φ(u × |Φ⁻¹(1 ÷ (2k + 2))|)",
}
HEADINGS = (
    "Feature",
    "Test point",
    "Neighbor",
    "Scaling",
    "Point, scaled",
    "Neighbor, scaled",
    "Difference",
)
MOST_TERMS = 8


@dataclass(frozen=True)
class Arithmetic:
    title: str
    rows: list[tuple[str, ...]]  # under HEADINGS
    steps: list[tuple[str, str]]


def work_out(explained: Explanation, neighbor: int) -> Arithmetic:
    probe, model = explained.probe, explained.model
    features, scaling = model.dataset.features, probe.scaling
    rows, differences = [], []
    for position, name in enumerate(features.names):
        here = features.column(probe.scaled, name)[0]
        there = features.column(explained.scaled, name)[neighbor]
        if name in features.levels:
            difference, how, scaled = float(here != there), "0 if the same, else 1", ("", "")
        else:
            difference, scaled = float(there - here), (short_number(here), short_number(there))
            center, spread = scaling.center[position], scaling.spread[position]
            sign = "−" if center >= 0 else "+"
            how = f"(x {sign} {short_number(abs(center), 4)}) ÷ {short_number(spread, 4)}"
            how = (
                "constant" if np.isinf(spread) else "none" if model.recipe.method == "none" else how
            )
        values = probe.value(name), features.value(explained.raw, neighbor, name)
        rows.append((name, *map(value_text, values), how, *scaled, short_number(difference)))
        differences.append(abs(difference))
    steps = [("Distance", _distance(explained, neighbor, differences))]
    if formula := SCALING_FORMULAS.get(model.recipe.method):
        steps.insert(0, ("Scaling", f"{formula}, from the training rows"))
    steps.append(("Weight", _weight(explained, neighbor)))
    title = f"Neighbor {explained.ranks[neighbor]}: row {explained.rows[neighbor] + 1:,}"
    return Arithmetic(title, rows, steps)


def _distance(explained: Explanation, neighbor: int, differences: list[float]) -> str:
    metric, distance = explained.model.metric, float(explained.distances[neighbor])
    result = short_number(distance)
    if metric.cosine:
        points = explained.probe.scaled, explained.scaled[neighbor : neighbor + 1]
        shrinks = [np.asarray(metric.prepare(point).shrink).item() for point in points]
        if 0 in shrinks:
            return f"a point at the origin has no direction, so the distance is {result}"
        a, b = (1 / shrink for shrink in shrinks)
        numbers = (
            f"{short_number((1 - distance) * a * b)} ÷ ({short_number(a)} × {short_number(b)})"
        )
        return f"1 − a·b ÷ (|a| × |b|) = 1 − {numbers} = {result}"

    def joined(suffix: str, between: str = " + ") -> str:
        terms = [short_number(size) + suffix for size in differences[:MOST_TERMS]]
        return between.join(terms + ["…"] * (len(differences) > MOST_TERMS))

    if metric.order == 1:
        return f"{joined('')} = {result}"
    if metric.order == 2:
        return f"√({joined('²')}) = √{short_number(distance**2)} = {result}"
    if metric.order == np.inf:
        return f"largest of ({joined('', ', ')}) = {result}"
    return f"({joined(f'^{metric.order:g}')})^(1/{metric.order:g}) = {result}"


def _weight(explained: Explanation, neighbor: int) -> str:
    rule, found, outcomes = explained.rule, explained.probe.found, explained.model.outcomes
    result = short_number(explained.weights[neighbor])
    if rule.weights == "inverse" and explained.distances[0] == 0:
        text = "exact matches take all the weight"
    elif rule.weights == "uniform":
        text = "an equal vote"
    else:
        beyond = short_number(found.distances[0, min(explained.k, found.depth - 1)])
        own = short_number(explained.distances[neighbor])
        u = f"u = distance ÷ distance of neighbor {explained.k + 1} = {own}"
        text = f"{KERNEL_FORMULAS[rule.weights]}, where {u} ÷ {beyond}"
    if explained.places[neighbor] < 1:
        text += f", × {short_number(explained.places[neighbor])} of a shared place"
    if rule.balance and explained.votes is not None:
        factor = class_weights(outcomes, rule)[explained.truth[neighbor]]
        text += f", × {short_number(factor)} to balance its class"
    return f"{text}: {result}"
