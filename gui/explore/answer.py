"""The prediction for the test point, and the vote behind it."""

import numpy as np

from engine.explore.probe import Explanation
from engine.words import short_number
from gui.state.store import State
from gui.widgets.bars import Bar, VoteBars
from gui.widgets.controls import column, label
from gui.widgets.panel import Panel
from gui.widgets.styles import styles_of
from gui.widgets.verdict import Verdict

MOST_BARS = 4


class AnswerPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.verdict, self.bars = Verdict(), VoteBars()
        self.remarks = label(kind="remark", wrap=True)
        self.setLayout(column(self.verdict, self.bars, self.remarks, gap=3))
        self.bind(lambda: (self.results.explanation.value,), self._show)
        self.needs(lambda: (self.results.explanation,))

    def _show(self, explained: Explanation | None) -> None:
        self.remarks.setText(" ".join(explained.remarks) if explained else "")
        self.remarks.setVisible(bool(self.remarks.text()))
        self.remarks.setMinimumHeight(max(0, self.remarks.heightForWidth(self.width())))
        self.bars.setVisible(bool(explained and explained.votes))
        self.setMinimumHeight(0 if explained else 90)
        if explained is None:
            self.verdict.say("", "")
            return
        dataset, votes = explained.model.dataset, explained.votes
        styles = styles_of(dataset)
        answer = explained.each_k[explained.k - 1 : explained.k]
        marker = (styles, int(styles.slots(answer)[0])) if len(answer) else None
        self.verdict.say(explained.answer, explained.reason, marker)
        if votes is not None:
            totals, shares = votes.totals[0], votes.probabilities[0]
            many = len(totals) > MOST_BARS
            codes = np.argsort(-totals, kind="stable")[:MOST_BARS] if many else range(len(totals))
            bars = [
                Bar(int(c), shares[c], f"{short_number(totals[c])} · {shares[c]:.0%}")
                for c in codes
            ]
            self.bars.show_bars(styles, bars, len(bars))
