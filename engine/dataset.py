"""Which rows train, which test and which are left out, and what each one's answer is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Array, Bools, Ints, spread_sample
from engine.distance import Points
from engine.edits import Edits
from engine.errors import MAX_CLASSES, Problem
from engine.features import Features, Value, numbers_of
from engine.jobs import UNWATCHED, Job
from engine.neighbors import Outcomes
from engine.search.piles import pile_up
from engine.second_table import require_columns
from engine.settings import RowChoice
from engine.split import pick_test_rows
from engine.table import Table, match_labels
from engine.words import counted, name_order, quoted, short_number

NO_EDITS = Edits()


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows of a table."""

    table: Table
    rows: Ints
    truth: Array  # for each of `rows`: a class code, or in regression a value
    raw: Points

    def __len__(self) -> int:
        return len(self.rows)

    def position(self, row: int) -> int | None:
        """Where a row of the table is among these, if it is."""
        at = int(np.searchsorted(self.rows, row))
        return at if at < len(self.rows) and self.rows[at] == row else None

    def values(self, position: int, features: Features) -> dict[str, Value]:
        return {name: features.value(self.raw, position, name) for name in features.names}


@dataclass(frozen=True, eq=False)
class Dataset:
    choice: RowChoice
    features: Features
    classes: tuple[str, ...]  # empty unless the task is to classify
    train: Part
    test: Part
    unlabeled: Part  # can be predicted, but never trained on or scored
    left_out: dict[str, int]  # reason → rows

    @cached_property
    def outcomes(self) -> Outcomes:
        if self.choice.task == "regress":
            return Outcomes.of_values(self.train.truth)
        return Outcomes(self.train.truth, max(1, len(self.classes)))

    @property
    def leaves_one_out(self) -> bool:
        """With no test rows, each training row is scored against all the others."""
        return not len(self.test)

    @property
    def scored(self) -> Part:
        return self.train if self.leaves_one_out else self.test

    @cached_property
    def filled_cells(self) -> int:
        return sum(int(self.features.has_gap(part.raw).sum()) for part in (self.train, self.test))

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """In regression, the stretch of values that colors should span."""
        truth = self.train.truth
        sample = truth[spread_sample(len(truth), 10_000)] if len(truth) else np.zeros(1)
        low, high = np.quantile(sample, [0.01, 0.99])
        return float(low), float(high if high > low else low + max(1, abs(low)))

    def locate(self, row: int, in_test_file: bool = False) -> tuple[Part, int] | None:
        """The part that has a row of the file, and its position there."""
        for part in (self.train, self.test, self.unlabeled):
            if (part.table is not self.train.table) == in_test_file:
                position = part.position(row)
                if position is not None:
                    return part, position
        return None

    def label(self, truth: float) -> str:
        """A class code or a value, as text."""
        if self.choice.task == "regress":
            return short_number(truth, 4)
        return self.classes[int(truth)] if self.classes and truth >= 0 else ""

    def summary(self) -> list[str]:
        lines = [f"{len(self.train):,} training", f"{len(self.test):,} test"]
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
        lines.append(f"left out: {reasons}" if reasons else "0 left out")
        if self.filled_cells:
            lines.append(f"{counted(self.filled_cells, 'gap')} filled")
        return lines


def prepare(
    table: Table,
    choice: RowChoice,
    test_table: Table | None = None,
    edits: Edits = NO_EDITS,
    job: Job = UNWATCHED,
) -> Dataset:
    if not choice.features:
        raise Problem("There are no features to measure distance with. Choose at least one.")
    if choice.target is None and choice.task != "similar":
        raise Problem("There is no column to predict. Choose a target.")
    if choice.task == "similar":
        test_table = None
    elif test_table is not None:
        require_columns(test_table, [*choice.features, str(choice.target)])

    # The split is drawn on the unedited table, so that an edit never reshuffles it.
    source = _Source(table, choice, job)
    is_test = np.zeros(table.rows + edits.added, bool)
    if test_table is None and choice.task != "similar":
        is_test[source.test_rows()] = True
    if edits:
        source = _Source(edits.apply(table), choice, job, edits.deleted)
    sources = [source] if test_table is None else [source, _Source(test_table, choice, job, None)]
    classes = _classes(sources, choice)
    features = Features.of(source.table, choice.features)

    def part(of: _Source, chosen: Bools) -> Part:
        job.check()
        rows = np.flatnonzero(chosen)
        return Part(of.table, rows, of.truth_among(classes)[rows], features.gather(of.table, rows))

    tests = sources[-1]
    left_out: dict[str, int] = {}
    for reason, count in (item for each in sources for item in each.left_out.items()):
        left_out[reason] = left_out.get(reason, 0) + count
    dataset = Dataset(
        choice,
        features,
        classes,
        part(source, source.usable & ~is_test),
        part(tests, tests.usable if test_table else source.usable & is_test),
        part(source, source.predictable),
        left_out,
    )
    if test_table is not None and dataset.leaves_one_out:
        raise Problem(f"{test_table.name} has no row with both a label and features to test on.")
    return dataset


def count_gaps(table: Table, features: tuple[str, ...]) -> Ints:
    gaps = np.zeros(table.rows, np.int16)
    for name in features:
        if table[name].gap_count:
            gaps += table[name].gaps
    return gaps


class _Source:
    """One table's rows, sorted into those that can be used and those that cannot."""

    def __init__(
        self,
        table: Table,
        choice: RowChoice,
        job: Job,
        deleted: frozenset[int] | None = frozenset(),
    ) -> None:
        """`deleted` is None for a test file, whose rows are never thinned out."""
        self.table, self.choice = table, choice
        self.names: tuple[str, ...] = ()
        self.truth: Array = np.zeros(table.rows, np.int32)
        labeled = np.ones(table.rows, bool)
        if choice.task == "classify":
            labels = table[str(choice.target)].categories
            self.names, self.truth, labeled = labels.names, labels.codes, labels.codes >= 0
        elif choice.task == "regress":
            self.truth = numbers_of(table[str(choice.target)]).astype(np.float64)
            labeled = ~np.isnan(self.truth)
            if table.rows and not labeled.any():
                raise Problem(f"{quoted(str(choice.target))} holds no numbers to predict.")
        job.check()
        gaps = count_gaps(table, choice.features)
        self.usable = np.ones(table.rows, bool)
        self.usable[list(deleted or ())] = False
        self.left_out: dict[str, int] = {}
        self._leave_out(gaps == len(choice.features), "with no feature")
        if choice.missing == "drop":
            self._leave_out(gaps > 0, "with gaps")
        self.predictable = self.usable & ~labeled
        self._leave_out(~labeled, "with no label")
        if choice.unique_rows and deleted is not None and self.usable.any():
            self._leave_out(self._repeats(), "repeated")

    def _leave_out(self, rows: Bools, reason: str) -> None:
        if count := int(np.count_nonzero(rows & self.usable)):
            self.left_out[reason] = count
            self.usable = self.usable & ~rows

    def _repeats(self) -> Bools:
        rows = np.flatnonzero(self.usable)
        raw = Features.of(self.table, self.choice.features).gather(self.table, rows)
        piles = pile_up(Points(np.column_stack([raw.numbers, self.truth[rows]]), raw.codes))
        repeats = self.usable.copy()
        repeats[rows[piles.firsts]] = False
        return repeats

    def test_rows(self) -> Ints:
        choice, rows = self.choice, np.flatnonzero(self.usable)
        if choice.last_rows:
            if choice.last_rows >= self.table.rows:
                raise Problem(
                    f"Testing on the last {choice.last_rows:,} rows leaves none to train."
                )
            return rows[rows >= self.table.rows - choice.last_rows]
        if not choice.test_size or not len(rows):
            return rows[:0]
        groups = self.truth[rows] if self.names else np.zeros(len(rows), np.intp)
        return rows[pick_test_rows(rows, groups, choice.test_size, choice.seed)]

    def present(self) -> list[str]:
        counts = np.bincount(self.truth[self.usable], minlength=len(self.names))
        return [self.names[code] for code in np.flatnonzero(counts)]

    def truth_among(self, classes: tuple[str, ...]) -> Array:
        if not self.names or self.names == classes:
            return self.truth
        codes: Ints = np.append(match_labels(self.names, classes), -1)[self.truth]
        return codes


def _classes(sources: list[_Source], choice: RowChoice) -> tuple[str, ...]:
    if choice.task != "classify":
        return ()
    classes: list[str] = []
    for source in sources:
        names = source.present()
        if len(names) <= MAX_CLASSES:
            names = [n for n, at in zip(names, match_labels(names, classes), strict=True) if at < 0]
        classes += names
        if len(classes) > MAX_CLASSES:
            raise Problem(
                f"{quoted(str(choice.target))} has more than {MAX_CLASSES:,} classes, which is the "
                "limit. Choose another target, or predict it as a number."
            )
    return tuple(sorted(classes, key=name_order))
