"""The answer for a drawing, and the images that voted for it."""

import numpy as np
from PySide6.QtCore import Qt

from engine.digits.values import DIGITS, SIDE, Neighbor, Reading, difference
from engine.words import counted, even_number, short_number
from gui.digits.images import CellView, Gallery, Thumb, difference_image
from gui.state.store import State
from gui.widgets.bars import Bar, VoteBars
from gui.widgets.controls import Line, column, label, named, row
from gui.widgets.panel import Panel
from gui.widgets.styles import class_styles
from gui.widgets.verdict import Verdict

SOURCES = {"mnist": "MNIST", "generated": "generated", "taught": "yours", "own": "your file"}
DIFFERENCE = "Blue where only the drawing has ink, and red where only the neighbor has."


class ReadingPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._digits = digits = state.digits
        self.verdict, self.bars, self.cell = Verdict(2.4), VoteBars(), Line(kind="muted")
        self.seen, self.neighbor = CellView("What the model sees"), CellView("The neighbor")
        self.difference = named(CellView("Difference"), "Difference", DIFFERENCE)
        self._captions = [
            Line(text, "muted") for text in ("The model sees", "Neighbor", "Difference")
        ]
        trio = []
        for view, caption in zip(
            (self.seen, self.neighbor, self.difference), self._captions, strict=True
        ):
            view.setFixedHeight(3 * SIDE + 1)
            caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
            trio.append((column(view, caption, gap=2), 1))
        for view in (self.seen, self.neighbor):
            view.pointed.connect(self.cell.setText)
        self.gallery = Gallery("Nearest images", 3)
        self.gallery.picked.connect(lambda place: digits.set(neighbor=place))
        self.setLayout(
            column(
                self.verdict,
                self.bars,
                6,
                row(*trio),
                self.cell,
                label("Nearest images", "heading"),
                (self.gallery, 1),
                gap=4,
            )
        )
        self.bind(lambda: (digits.reading.value, digits.recognizer.value is None), self._show)
        self.bind(lambda: (digits.reading.value, digits.desk.neighbor), self._compare)
        self.needs(lambda: (digits.reading, digits.recognizer))

    def _show(self, reading: Reading | None, preparing: bool) -> None:
        own = self._digits.desk.own
        names = reading.names if reading else own.names if own else DIGITS
        shares = reading.probabilities if reading else np.zeros(len(names))
        codes = np.sort(np.argsort(-shares, kind="stable")[:10]).tolist()
        bars = [Bar(code, shares[code], f"{shares[code]:.0%}" if reading else "") for code in codes]
        self.bars.show_bars(class_styles(names), bars, len(bars))
        self.seen.show_image(reading.image if reading else None)
        self.gallery.show_thumbs(
            [_thumb(neighbor) for neighbor in reading.neighbors] if reading else []
        )
        if reading is None:
            self.verdict.say(
                "",
                "Preparing the references. You can draw already."
                if preparing
                else "The answer appears as you draw.",
            )
        elif not reading.sure:
            self.verdict.say("Not sure", f"best guess: {reading.label}")
        else:
            k = round(sum(neighbor.weight for neighbor in reading.neighbors))
            votes = f"{short_number(shares[reading.winner] * k)} of {counted(k, 'vote')}"
            self.verdict.say(reading.label, votes + ", after a tied vote" * reading.tied)

    def _compare(self, reading: Reading | None, chosen: int | None) -> None:
        self.gallery.select(chosen)
        if reading is None:
            self.neighbor.show_image(None)
            self.difference.show_image(None)
            return
        place = min(chosen or 0, len(reading.neighbors) - 1)
        other = reading.neighbors[place].image
        self._captions[1].setText(f"Neighbor {place + 1}")
        self.neighbor.show_image(other)
        self.difference.show_image(None, difference_image(difference(reading.image, other)))


def _thumb(neighbor: Neighbor) -> Thumb:
    source, distance = SOURCES[neighbor.source], even_number(neighbor.distance)
    teaching = f"A {neighbor.label} at distance {distance}: {source}, image {neighbor.index + 1:,}"
    return Thumb(neighbor.image, f"{neighbor.label[:8]}\n{distance}\n{source}", teaching)
