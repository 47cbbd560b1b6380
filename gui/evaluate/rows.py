"""The rows behind the errors, each one click from its neighbors."""

import numpy as np

from engine.arrays import Array, Ints
from engine.dataset import Dataset, Part
from engine.evaluation import Evaluation, Suspects
from engine.features import value_text
from engine.words import counted, quoted
from gui.state.store import State
from gui.widgets.controls import Choice, Line, column, row
from gui.widgets.panel import Panel
from gui.widgets.sheet import Cell, Heading, Sheet
from gui.widgets.styles import styles_of

LISTINGS = {"errors": "Scored rows", "suspects": "Likely mislabels"}


class RowsPanel(Panel):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.listing = Choice(
            "Rows to list", lambda name: state.look(listing=name), LISTINGS, letters=13
        )
        self.caption = Line(kind="muted")
        self.sheet = Sheet("Rows")
        self.sheet.picked.connect(self._visit)
        self.sheet.pointed.connect(lambda line, _: self.sheet.mark(line))
        self._part: Part | None = None
        self._positions: Ints = np.empty(0, np.intp)
        self._body = Panel(state)
        self._body.setLayout(column(self.sheet))
        self._body.needs(lambda: (self.results.suspects,) if self._on_suspects() else ())
        self.setLayout(column(row(self.listing, (self.caption, 1)), (self._body, 1)))
        results = self.results
        self.bind(
            lambda: (
                results.evaluation.value,
                results.suspects.value,
                state.focus.cell,
                self._on_suspects(),
            ),
            self._show,
        )

    def _on_suspects(self) -> bool:
        dataset = self.results.dataset.value
        return self.state.focus.listing == "suspects" and bool(dataset and dataset.classes)

    def _visit(self, line: int) -> None:
        if self._part:
            self.state.inspect_row(self._part, int(self._positions[line]))

    def _show(
        self,
        scored: Evaluation | None,
        suspects: Suspects | None,
        cell: tuple[int, int] | None,
        on_suspects: bool,
    ) -> None:
        self.listing.select("suspects" if on_suspects else "errors")
        self.listing.setVisible(bool(scored and scored.dataset.classes))
        if on_suspects and suspects:
            dataset = suspects.dataset
            self.caption.setText(
                f"{counted(len(suspects.rows), 'training row')} whose neighbors all disagree"
            )
            self._fill(
                dataset,
                dataset.train,
                suspects.rows,
                suspects.suggested,
                ("Label", "Neighbors say"),
            )
        elif scored and not on_suspects:
            dataset, positions = scored.dataset, scored.mistakes
            what = "wrong" if dataset.classes else "that miss by more than the RMSE"
            if cell and max(cell) < len(dataset.classes):
                positions = scored.in_cell(*cell)
                what = "predicted {}, truly {}".format(
                    *(quoted(dataset.classes[code]) for code in cell)
                )
            self.caption.setText(f"{len(positions):,} {what}. Click one to see why.")
            self._fill(
                dataset,
                dataset.scored,
                positions,
                scored.predicted[positions],
                ("Truth", "Predicted"),
            )
        else:
            self.caption.clear()
            self.sheet.clear()

    def _fill(
        self, dataset: Dataset, part: Part, positions: Ints, answers: Array, titles: tuple[str, str]
    ) -> None:
        self._part, self._positions = part, positions
        names, styles = dataset.choice.features, styles_of(dataset)

        def cell(line: int, place: int) -> Cell:
            position = int(positions[line])
            if place == 0:
                return Cell(f"{part.rows[position] + 1:,}", "link")
            if place > 2:
                return Cell(
                    value_text(dataset.features.value(part.raw, position, names[place - 3]))
                )
            value = part.truth[position] if place == 1 else answers[line]
            return Cell(dataset.label(value), marker=(styles, styles.slot(value)))

        values = (Heading(name, name not in dataset.features.levels) for name in names)
        self.sheet.fill(
            [Heading("Row", True), *map(Heading, titles), *values], len(positions), cell
        )
