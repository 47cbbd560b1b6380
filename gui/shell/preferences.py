"""The window's layout, appearance and recent files, kept between runs."""

import json
from contextlib import suppress
from typing import Any, TypeVar

from engine.errors import Problem
from engine.storage import data_folder, write_atomically

T = TypeVar("T")

FILE = "window.json"
MOST_RECENT = 8


def _read() -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(saved := json.loads((data_folder() / FILE).read_bytes()), dict):
            return saved
    return {}


def recall(name: str, default: T) -> T:
    value = _read().get(name)
    return value if isinstance(value, type(default)) else default


def remember(**values: object) -> None:
    """Reads first, so that two windows keep each other's entries. A failure loses nothing dear."""
    with suppress(OSError, Problem):
        data_folder().mkdir(parents=True, exist_ok=True)
        write_atomically(data_folder() / FILE, json.dumps(_read() | values, indent=1).encode())


def recent_files() -> list[str]:
    return [str(path) for path in recall("recent", list[str]())]


def add_recent_file(path: str) -> None:
    remember(recent=list(dict.fromkeys([path, *recent_files()]))[:MOST_RECENT])
