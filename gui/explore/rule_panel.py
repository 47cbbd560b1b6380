"""Beat the model: the user's own rule in words, and its matrix beside k-NN's."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.dataset import Dataset
from engine.errors import Problem
from engine.evaluation import Evaluation
from engine.features import typed_number
from engine.own_rule import COMPARISONS, OwnRule, Region, Threshold, likely_threshold
from engine.scores import Matrix
from engine.words import percent, plain_number
from gui.state.session import Notice
from gui.state.stages import Stage
from gui.state.store import State
from gui.widgets.controls import (
    STRETCH,
    Choice,
    Line,
    button,
    column,
    divider,
    label,
    named,
    refill,
    row,
    scrolling,
)
from gui.widgets.panel import Panel
from gui.widgets.score_card import ScoreCard

SCORED_ON = {True: "training rows", False: "test rows"}


class ClauseLine(QWidget):
    def __init__(self, panel: "RulePanel", at: int, is_threshold: bool) -> None:
        super().__init__()
        self._panel, self._at, self.is_threshold = panel, at, is_threshold
        self.label = Choice("Class", lambda name: self._change(label=name), letters=4)
        self.feature = Choice("Feature", lambda name: self._change(feature=name), letters=5)
        self.comparison = Choice(
            "Comparison",
            lambda sign: self._change(comparison=sign),
            {s: s for s in COMPARISONS},
            letters=1,
        )
        self.value = named(QLineEdit(), "Threshold")
        self.value.setMaximumWidth(58)
        self.value.editingFinished.connect(self._typed)
        self.region = Line()
        remove = named(button("✕", lambda: panel.write(at, None), kind="link"), "Remove this part")
        parts = (
            ((self.feature, 2), self.comparison, self.value)
            if is_threshold
            else ((self.region, 2),)
        )
        self.setLayout(row((self.label, 1), label("if", "muted"), *parts, remove, gap=4))

    def show_clause(self, clause: Threshold | Region, dataset: Dataset) -> None:
        self._clause = clause
        self.label.offer(dataset.classes)
        self.label.select(clause.label)
        self.region.setText(str(clause))
        if isinstance(clause, Threshold):
            self.feature.offer(dataset.features.numeric)
            self.feature.select(clause.feature)
            self.comparison.select(clause.comparison)
            self.value.setText(plain_number(clause.value))
            self.value.setCursorPosition(0)

    def _change(self, **changes: Any) -> None:
        self._panel.write(self._at, replace(self._clause, **changes))

    def _typed(self) -> None:
        try:
            if self.value.isModified() and (value := typed_number(self.value.text())) is not None:
                self._change(value=value)
        except Problem as problem:
            self._panel.state.notify(Notice(str(problem), "warning", fleeting=True))


class RulePanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.lines: list[ClauseLine] = []
        self._clauses = column(gap=4)
        self.add = button("Add a threshold", self._add_threshold, kind="link")
        self.otherwise = Choice(
            "Otherwise", lambda name: self._save(replace(self._rule, otherwise=name))
        )
        self.scored_on = Choice(
            "Scored on", lambda on: state.look(rule_on_training=on), SCORED_ON, letters=11
        )
        self.own, self.rival = ScoreCard("Your rule's matrix"), ScoreCard("k-NN's matrix")
        self.rival_title, self.outcome = label(kind="heading"), label(kind="remark", wrap=True)
        rule = column(
            self._clauses,
            row(label("otherwise", "muted"), self.otherwise, STRETCH, self.add),
            STRETCH,
        )
        self.setLayout(
            column(
                row(
                    label("Your rule", "heading"),
                    STRETCH,
                    label("scored on", "muted"),
                    self.scored_on,
                ),
                (scrolling(rule), 3),
                (self.own, 4),
                divider(),
                self.rival_title,
                (self.rival, 4),
                self.outcome,
            )
        )
        results = self.results
        self.bind_document(
            lambda document: (results.dataset.value, document.own_rule), self._show_rule
        )
        self.bind(
            lambda: (results.own_matrix.value, self._rival().value, state.focus.rule_on_training),
            self._show_scores,
        )
        self.needs(lambda: (results.own_matrix, self._rival()), self._why_not)

    def _rival(self) -> Stage[Evaluation]:
        return self.results.rival if self.state.focus.rule_on_training else self.results.evaluation

    def _why_not(self) -> str:
        dataset = self.results.dataset.value
        return (
            ""
            if dataset is None or dataset.classes
            else "A rule gives classes. Choose a target that has some."
        )

    def write(self, at: int, clause: Threshold | Region | None) -> None:
        self._save(self._rule.with_clause(at, clause))

    def _save(self, rule: OwnRule) -> None:
        self.state.change("Edit Rule", own_rule=rule)

    def _add_threshold(self) -> None:
        if (scene := self.results.scene.value) is None or not scene.plane.features.numeric:
            return
        features = scene.plane.features
        name = next(n for n in (*scene.plane.moves, *features.numeric) if n in features.numeric)
        median = float(f"{features.column(scene.recipe.typical, name)[0]:.4g}")
        self.write(
            len(self._rule.clauses), likely_threshold(scene.recipe, self.state.brush, name, median)
        )

    def _show_rule(self, dataset: Dataset | None, rule: OwnRule) -> None:
        self._rule = rule
        if dataset is None or not dataset.classes:
            return
        kinds = [isinstance(clause, Threshold) for clause in rule.clauses]
        if kinds != [line.is_threshold for line in self.lines]:
            self.lines = [ClauseLine(self, at, kind) for at, kind in enumerate(kinds)]
            refill(self._clauses, self.lines)
        for line, clause in zip(self.lines, rule.clauses, strict=True):
            line.show_clause(clause, dataset)
        self.otherwise.offer(dataset.classes)
        self.otherwise.select(rule.fallback(dataset.classes))
        self.add.setEnabled(bool(dataset.features.numeric))
        self.scored_on.offer(
            SCORED_ON | ({False: "rows left out"} if dataset.leaves_one_out else {})
        )
        self.scored_on.select(self.state.focus.rule_on_training)

    def _show_scores(self, own: Matrix | None, rival: Evaluation | None, on_training: bool) -> None:
        theirs = rival.matrix if rival and rival.dataset.classes else None
        self.scored_on.select(on_training)
        self.own.show_matrix(own)
        self.rival.show_matrix(theirs)
        self.rival_title.setText(f"k-NN with k = {rival.rule.k}" if rival else "k-NN")
        if own and theirs:
            verdict = (
                "You lead"
                if own.right > theirs.right
                else "k-NN leads"
                if own.right < theirs.right
                else "A draw"
            )
            yours, its = (percent(matrix.score("accuracy")) for matrix in (own, theirs))
            text = f"{verdict}: your rule has {yours}, and k-NN {its}."
            self.outcome.setText(text + " Here k-NN has seen the answers." * on_training)
