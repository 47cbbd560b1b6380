"""All that the user has opened and chosen, as one value: what undo restores and a save stores."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from engine.edits import Edits
from engine.features import Value
from engine.own_rule import OwnRule
from engine.roles import Roles
from engine.samples import Pattern
from engine.settings import Settings
from engine.table import Table

Picture = Literal["features", "components", "parallel"]
Rows = Literal["train", "test", "errors"]


@dataclass(frozen=True)
class TestPoint:
    __test__ = False  # not a test, whatever pytest makes of the name

    values: dict[str, Value] = field(default_factory=dict)  # the rest are typical values
    row: int | None = None  # the row that it is; a training row is not its own neighbor
    in_test_file: bool = False


@dataclass(frozen=True)
class View:
    x: str | None = None  # None asks for the two features that separate best
    y: str | None = None
    picture: Picture = "features"
    scaled: bool = False
    rows: Rows = "train"
    map: bool = True


@dataclass(frozen=True)
class Document:
    table: Table
    roles: Roles
    settings: Settings
    test_table: Table | None = None  # lined up with `table`
    edits: Edits = field(default_factory=Edits)
    point: TestPoint = field(default_factory=TestPoint)
    view: View = field(default_factory=View)
    own_rule: OwnRule = field(default_factory=OwnRule)
    pattern: Pattern | None = None  # what generated the table, if it is generated

    @property
    def inputs(self) -> list[Path | None]:
        """The files that it was read from, which nothing may overwrite."""
        return [table.path for table in (self.table, self.test_table) if table]
