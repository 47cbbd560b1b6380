"""The settings that take the table's place on the left while Digits is open."""

from collections.abc import Callable

from engine.digits.values import REFERENCE_COUNTS
from gui.state.digits import MOST_K, Desk
from gui.state.store import State
from gui.widgets.controls import (
    STRETCH,
    Choice,
    Number,
    Slider,
    check,
    column,
    form,
    k_controls,
    label,
)
from gui.widgets.panel import Panel

METHODS = {"shape": "Shape", "pixels": "Pixels"}
ABOUT = {
    "shape": "Compares the directions of the strokes, and lets them bend a little to match.",
    "pixels": "The textbook's way: the Euclidean distance between two rows of 784 pixel values.",
}
OWN, CHOOSE = "own", "choose"


class DigitSettings(Panel):
    def __init__(self, state: State, choose_references: Callable[[], None]) -> None:
        super().__init__(state)
        self._digits, self._choose_file = state.digits, choose_references
        digits, teaching = state.digits, "How many of the nearest images vote"
        self.method = Choice("Method", digits.choose_method, METHODS)
        self.about = label(kind="muted", wrap=True)
        self.references = Choice(
            "References",
            self._choose,
            teaching="The labeled images that a drawing is compared with",
        )
        self.slider = Slider("k", lambda k: digits.set(k=k), 1, MOST_K, teaching)
        self.k = Number("k", lambda k: digits.set(k=k), 1, MOST_K, teaching)
        self.generated = check(
            "Add generated styles",
            lambda on: digits.choose(generated=on),
            "Computer-drawn digits in styles that MNIST lacks, such as crossed 7s",
        )
        self.centering = check(
            "Center and size",
            lambda on: digits.set(centering=on),
            "Turn it off, then draw small or in a corner, and watch recognition break.",
        )
        self.deskew = check(
            "Straighten the slant",
            lambda on: digits.choose(deskew=on),
            "Deskewing: shears every image upright before comparing.",
        )
        fields = form(
            ("Images", self.references),
            ("Distance", self.method),
        )
        self.setLayout(
            column(
                label("Digits", "heading"),
                k_controls(self.slider, self.k),
                fields,
                self.about,
                4,
                self.generated,
                self.centering,
                self.deskew,
                STRETCH,
                margin=12,
                gap=8,
            )
        )
        self.bind(
            lambda: (digits.desk.options, digits.desk.k, digits.desk.centering, digits.desk.own),
            lambda *_: self._show(digits.desk),
        )

    def _choose(self, choice: int | str) -> None:
        if choice == CHOOSE:
            self._show(self._digits.desk)
            self._choose_file()
        elif choice != OWN:
            self._digits.choose(references=choice)

    def _show(self, desk: Desk) -> None:
        titles: dict[int | str, str] = {count: f"{count:,} of MNIST" for count in REFERENCE_COUNTS}
        titles |= {OWN: desk.own_path.name} if desk.own and desk.own_path else {}
        self.references.offer(titles | {CHOOSE: "Your own CSV…"})
        self.references.select(OWN if desk.own else desk.options.references)
        self.method.select(desk.options.method)
        self.about.setText(ABOUT[desk.options.method])
        self.slider.select(desk.k)
        self.k.select(desk.k)
        self.generated.setChecked(desk.options.generated and desk.own is None)
        self.generated.setEnabled(desk.own is None)
        self.centering.setChecked(desk.centering)
        self.deskew.setChecked(desk.options.deskew)
