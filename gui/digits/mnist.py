"""The matrix on MNIST's test images, and the digits behind each of its cells."""

from typing import TYPE_CHECKING

from engine.words import counted
from gui.digits.images import Gallery, Thumb
from gui.state.runner import STOPPED
from gui.state.store import State
from gui.widgets.controls import STRETCH, Line, button, column, label, row
from gui.widgets.matrix import MatrixView
from gui.widgets.panel import Panel

if TYPE_CHECKING:
    from engine.digits.scoring import Verdicts

MOST_THUMBS = 120


class MnistPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._digits = digits = state.digits
        self.summary, self.caption = Line(kind="muted"), Line(kind="muted")
        self.resume = button("Resume", state.graph.resume, kind="link")
        self.matrix = MatrixView("Confusion matrix on MNIST")
        self.matrix.picked.connect(lambda cell: digits.set(cell=cell))
        self.gallery = Gallery("Test images", 1, 42)
        self.gallery.picked.connect(
            lambda place: digits.set(test_image=self._shown[place], neighbor=None)
        )
        self._shown: list[int] = []
        title = row(label("MNIST's test images", "heading"), STRETCH, self.resume)
        self.setLayout(
            column(title, self.summary, (self.matrix, 3), self.caption, (self.gallery, 2), gap=4)
        )
        self.bind(lambda: (digits.verdicts.value, digits.desk.cell), self._show)
        self.bind(
            lambda: (digits.verdicts.value, digits.desk.cell, digits.desk.test_image), self._select
        )
        self.bind(lambda: (digits.scores.problem == STOPPED,), self.resume.setVisible)
        self.needs(lambda: (digits.verdicts, *[digits.scores] * (digits.scores.problem != STOPPED)))

    def _show(self, verdicts: "Verdicts | None", cell: tuple[int, int] | None) -> None:
        self.matrix.show_matrix(verdicts.matrix if verdicts else None, cell)
        if verdicts is None:
            self.summary.clear()
            self.caption.clear()
            self.gallery.show_thumbs([])
            return
        scores, images = verdicts.scores, verdicts.images_in(cell)
        so_far = f" so far, of {scores.total:,}" * (len(scores) < scores.total)
        errors, share = counted(verdicts.errors, "error"), verdicts.errors / len(scores)
        self.summary.setText(f"{errors} in {len(scores):,}{so_far}: {share:.2%}")
        what = (
            f"{len(images):,} read as {cell[0]}, truly {cell[1]}"
            if cell
            else "The errors, as truth → answer"
        )
        self.caption.setText(
            f"{what}{f' (the first {MOST_THUMBS})' * (len(images) > MOST_THUMBS)}. Click one."
        )
        self._shown = images[:MOST_THUMBS].tolist()
        self.gallery.show_thumbs(
            [
                Thumb(
                    scores.images[at],
                    f"{scores.truth[at]} → {verdicts.predicted[at]}",
                    f"Test image {at + 1:,}",
                )
                for at in self._shown
            ]
        )

    def _select(self, verdicts: object, cell: object, image: int | None) -> None:
        self.gallery.select(self._shown.index(image) if image in self._shown else None)
