"""Builds typed values from JSON or TOML, and refuses whatever does not fit their annotations."""

from dataclasses import is_dataclass
from types import UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

T = TypeVar("T")


def from_plain(kind: type[T], data: object) -> T:
    """Raises ValueError or TypeError."""
    return cast(T, _built(kind, data))


def _built(kind: Any, data: Any) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any or type(data) is kind or (origin is Literal and data in parts):
        return data
    if kind is float and type(data) is int:
        return float(data)
    if origin in (Union, UnionType):
        for part in parts:
            try:
                return _built(part, data)
            except (ValueError, TypeError):
                continue
    elif origin is dict and isinstance(data, dict):
        return {key: _built(parts[1], value) for key, value in data.items()}
    elif origin in (tuple, frozenset) and isinstance(data, list | tuple):
        each = [parts[0]] * len(data) if origin is frozenset or parts[-1] is ... else parts
        return origin(_built(part, item) for part, item in zip(each, data, strict=True))
    elif isinstance(kind, type) and is_dataclass(kind) and isinstance(data, dict):
        hints = get_type_hints(kind)
        if unknown := set(data) - set(hints):
            raise ValueError(f"{min(unknown)} is not a known name")
        return kind(**{name: _built(hints[name], value) for name, value in data.items()})
    raise ValueError(f"{str(data)[:40]} is not a fitting value")
