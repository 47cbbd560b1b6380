"""Writes results to files of the user's choosing, never over an input and never while stale."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from engine.document import Document
from engine.exports import sheets
from engine.exports.report import html_report
from engine.exports.script import data_path, save_script
from engine.jobs import Job
from engine.storage import refuse_overwriting, write_atomically
from gui.evaluate.charts import ThresholdChart, TuningChart
from gui.shell import dialogs
from gui.shell.pictures import picture_of, plots_in_sight, png_bytes, svg_bytes
from gui.shell.predict import PredictWindow
from gui.state.session import Notice
from gui.state.stages import Stage
from gui.state.store import State
from gui.widgets.fit_plot import FitPlot

T = TypeVar("T")


class Exports:
    def __init__(self, state: State, window: QWidget) -> None:
        self._state, self._results, self._window = state, state.results, window

    def edited_table(self) -> None:
        if (document := self._state.document) is None:
            return

        def write(path: Path, job: Job) -> None:
            table = document.edits.apply(document.table)
            rows = np.delete(np.arange(table.rows), list(document.edits.deleted))
            sheets.save_sheet(sheets.table_sheet(table, rows, job), path)

        def written() -> None:
            if (
                (session := self._state.session)
                and session.document.table is document.table
                and not session.workspace
            ):
                self._state.mark_saved(
                    saved=replace(session.saved or document, edits=document.edits)
                )

        self.write("Save the table", "edited", ".csv", write, written)

    def scored_rows(self) -> None:
        if (scored := self._ready(self._results.evaluation)) and (
            model := self._results.model.value
        ):
            self._sheet(
                "Export the test rows",
                "predictions",
                lambda job: sheets.scored_sheet(model, scored.rule, job),
            )

    def neighbors(self) -> None:
        if explained := self._ready(self._results.explanation):
            self._sheet(
                "Export the neighbors", "neighbors", lambda job: sheets.neighbor_sheet(explained)
            )

    def matrix(self) -> None:
        if self._state.focus.tab == "digits":
            verdicts = self._ready(self._state.digits.verdicts)
            matrix = verdicts.matrix if verdicts else None
        else:
            scored = self._ready(self._results.evaluation)
            matrix = scored.matrix if scored and scored.dataset.classes else None
        if matrix is not None:
            self._sheet("Export the matrix", "matrix", lambda job: sheets.matrix_sheet(matrix))

    def script(self) -> None:
        document = self._state.document
        if document is None or not (scored := self._ready(self._results.evaluation)):
            return
        path = self._choose("Export a scikit-learn script", "knn", ".py")
        if path and dialogs.may_replace(self._window, data_path(path)):
            self._start(
                [path, data_path(path)],
                lambda job: save_script(scored.dataset, document.settings, scored.rule, path, job),
            )

    def predict_file(self) -> None:
        document = self._state.document
        if document and (
            source := dialogs.file_to_open(self._window, "Choose the rows to predict")
        ):
            PredictWindow(
                self._state, document, source, self._save_predictions, self._window
            ).open()

    def _save_predictions(self, source: str, sheet: Callable[[Job], sheets.Sheet]) -> bool:
        path = dialogs.file_to_write(
            self._window, "Save the predictions", f"{Path(source).stem}_predicted", ".csv"
        )
        if path:
            self._start(
                [path], lambda job: sheets.save_sheet(sheet(job), path), also_input=Path(source)
            )
        return path is not None

    def report(self) -> None:
        if self._state.document and (path := self._choose("Export a report", "report", ".html")):
            self._state.look(tab="explore")
            self._state.graph.resume()
            self._state.when_settled(lambda: self._write_report(path))

    def _write_report(self, path: Path) -> None:
        document, scored = self._state.document, self._results.evaluation.value
        if document is None or (explained := self._ready(self._results.explanation)) is None:
            return
        if document.settings.task != "similar" and not self._ready(self._results.evaluation):
            return
        shown = (
            w
            for w in plots_in_sight(self._window)
            if "matrix" not in w.accessibleName() and not isinstance(w, FitPlot)
        )
        images = {w.accessibleName(): picture_of(w) for w in shown} | self._charts(document)

        def write(job: Job) -> None:
            pictures = {name: png_bytes(image) for name, image in images.items()}
            page = html_report(document, explained, scored, pictures, job)
            write_atomically(path, page.encode(errors="replace"))

        self._start([path], write)

    def _charts(self, document: Document) -> dict[str, QImage]:
        """Those of the Evaluate tab, which may never have been opened."""
        scored, curve, charts = (
            self._results.evaluation.value,
            self._results.curve.fresh,
            list[QWidget](),
        )
        if scored and not scored.dataset.classes:
            charts.append(fit := FitPlot())
            fit.show_fit(scored)
        for roc in (True, False) if scored and scored.dataset.classes and scored.curves else ():
            assert scored is not None
            charts.append(chart := ThresholdChart(roc))
            chart.show_scores(scored)
        if scored and curve:
            charts.append(tuning := TuningChart())
            tuning.show_curve(
                curve,
                self._results.training_curve.fresh,
                len(scored.dataset.train),
                document.settings.k,
            )
        images = {}
        for widget in charts:
            widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            widget.resize(720 if isinstance(widget, TuningChart) else 420, 340)
            widget.show()
            images[widget.accessibleName()] = picture_of(widget)
            widget.hide()
            widget.deleteLater()
        return images

    def copy_picture(self, widget: QWidget) -> None:
        QGuiApplication.clipboard().setImage(picture_of(widget))

    def save_picture(self, widget: QWidget) -> None:
        name = widget.accessibleName().lower().replace(" ", "_").replace("'", "")
        if path := self._choose("Save the picture", name, ".png", ".svg"):
            made = svg_bytes(widget) if path.suffix.lower() == ".svg" else picture_of(widget)
            self._start(
                [path],
                lambda job: write_atomically(
                    path, made if isinstance(made, bytes) else png_bytes(made)
                ),
            )

    def _ready(self, stage: Stage[T]) -> T | None:
        if stage.current and stage.value is not None and not stage.problem:
            return stage.value
        why = stage.problem or (
            "There is nothing to export."
            if stage.current
            else "The results are not ready yet. Try again in a moment."
        )
        self._state.notify(Notice(why, "warning", fleeting=True))
        return None

    def _sheet(self, title: str, name: str, sheet: Callable[[Job], sheets.Sheet]) -> None:
        self.write(title, name, ".csv", lambda path, job: sheets.save_sheet(sheet(job), path))

    def write(
        self,
        title: str,
        name: str,
        suffix: str,
        work: Callable[[Path, Job], object],
        then: Callable[[], None] | None = None,
    ) -> None:
        if path := self._choose(title, name, suffix):
            self._start([path], lambda job: work(path, job), then)

    def _choose(self, title: str, name: str, *suffixes: str) -> Path | None:
        document, on_digits = self._state.document, self._state.focus.tab == "digits"
        stem = Path(document.table.name).stem if document and not on_digits else "digits"
        return dialogs.file_to_write(self._window, title, f"{stem}_{name}", *suffixes)

    def _start(
        self,
        paths: list[Path],
        work: Callable[[Job], object],
        then: Callable[[], None] | None = None,
        also_input: Path | None = None,
    ) -> None:
        session, own = self._state.session, self._state.digits.desk.own_path
        inputs = [
            also_input,
            own,
            *((session.workspace, *session.document.inputs) if session else ()),
        ]

        def write(job: Job) -> None:
            for path in paths:
                refuse_overwriting(path, inputs)
            work(job)

        def written(_: None) -> None:
            self._state.notify(
                Notice(f"Saved {' and '.join(path.name for path in paths)}.", "done", fleeting=True)
            )
            if then:
                then()

        self._state.run(f"write {paths[0]}", write, written, "Saving")
