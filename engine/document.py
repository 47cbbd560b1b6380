"""All that the user has opened and chosen, as one value: what undo restores and a save stores."""

from dataclasses import dataclass, field
from typing import Literal

from engine.edits import Edits
from engine.features import Value
from engine.own_rule import OwnRule
from engine.roles import Roles
from engine.settings import Settings
from engine.table import Table


@dataclass(frozen=True)
class TestPoint:
    __test__ = False  # not a test, whatever pytest makes of the name

    values: dict[str, Value] = field(default_factory=dict)  # the rest are typical values
    own_row: int | None = None  # the training row that it is, which cannot be its own neighbor


@dataclass(frozen=True)
class View:
    x: str | None = None  # None asks for the two features that separate best
    y: str | None = None
    picture: Literal["features", "components", "parallel"] = "features"
    scaled: bool = False
    rows: Literal["train", "test", "errors"] = "train"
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
