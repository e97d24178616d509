"""Paths into a script's data, such as `returned[*][1]` or `results[*].time`.

A path starts at `returned`, the value of the call, or at one of the script's variables. `[*]` is
each item in turn. `#1` is the position or the key at the first `[*]` of the rows, `#2` at the
second.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from numbers import Number
from types import ModuleType
from typing import Any, NamedTuple, TypeAlias

RETURNED = "returned"
EACH = "*"
MISSING: Any = object()

Keys: TypeAlias = tuple[Any, ...]  # One for each `[*]` of a path.

_STEP = re.compile(r"\.(\w+)|\[(\*|-?\d{1,9})\]|\[(?:'([^']*)'|\"([^\"]*)\")\]")
_PATH = re.compile(rf"#[1-9]|[^\W\d]\w*(?:{_STEP.pattern})*")
_SCALARS = str, Number, type(None)


class DataPath(NamedTuple):
    steps: tuple[str, ...]  # A name, and then keys, positions and `EACH`. Empty for `#1`.
    depth: int  # How many keys it needs.

    def value(self, names: Mapping[str, Any], keys: Keys = ()) -> Any:
        """Return what is at this path for the row with these keys, or `MISSING`."""
        if not self.steps:
            key = keys[self.depth - 1]
            return key + 1 if type(key) is Position else key
        value, left = names, iter(keys)
        for step in self.steps:
            value = _part(value, next(left) if step == EACH else step)
        return value

    def rows(self, names: Mapping[str, Any]) -> list[Keys]:
        """Return the keys of each row that the path gives."""
        found: list[tuple[Keys, Any]] = [((), names)]
        for step in self.steps:
            if step == EACH:
                found = [((*keys, key), part) for keys, at in found for key, part in items_of(at)]
            else:
                found = [(keys, _part(at, step)) for keys, at in found]
        return [keys for keys, value in found if value is not MISSING]


class Position(int):
    """A place in a list, from 0, as opposed to a number that is a dictionary's key."""


@lru_cache(maxsize=256)
def parse_path(text: str) -> DataPath:
    if not _PATH.fullmatch(text):
        example = "returned[*][0] or results[*].time"
        raise ValueError(
            f"“{text:.80}” is not a place in the script's data. Write it like {example}."
        )
    if text.startswith("#"):
        return DataPath((), int(text[1]))
    steps = (re.split(r"[.\[]", text)[0], *map("".join, _STEP.findall(text)))
    return DataPath(steps, steps.count(EACH))


def joined(path: str, key: Any) -> str:
    """Return the path to one part of what is at `path`."""
    if isinstance(key, int):
        return f"{path}[{int(key)}]"
    text = str(key)
    return f"{path}.{text}" if text.isidentifier() else f"{path}[{text!r}]"


def is_scalar(value: Any) -> bool:
    return isinstance(value, _SCALARS) or getattr(value, "shape", None) == ()  # One of numpy's.


def parts_of(value: Any) -> Mapping[Any, Any] | Sequence[Any]:
    """Return a list, dictionary, array, data frame or object as a sequence or a mapping."""
    if type(value) in (list, dict, tuple):
        return value
    if is_scalar(value) or callable(value) or isinstance(value, ModuleType | bytes | range):
        return ()
    if hasattr(value, "_asdict"):
        return value._asdict()
    if hasattr(value, "to_dict") and hasattr(value, "columns"):
        return value.to_dict("records")
    if isinstance(value, Mapping | Sequence):
        return value
    if hasattr(value, "tolist"):
        return parts_of(value.tolist())
    names = getattr(value, "__dict__", None) or getattr(value, "__slots__", ())
    return {name: getattr(value, name, None) for name in names if not name.startswith("_")}


def items_of(value: Any) -> Iterator[tuple[Any, Any]]:
    parts = parts_of(value)
    if isinstance(parts, Mapping):
        return iter(parts.items())
    return zip(map(Position, range(len(parts))), parts, strict=True)


def _part(value: Any, key: Any) -> Any:
    parts = parts_of(value)
    if isinstance(parts, Mapping):
        if key in parts:
            return parts[key]
        return next((part for own, part in parts.items() if str(own) == str(key)), MISSING)
    try:
        return parts[int(key)]
    except (IndexError, ValueError, TypeError):
        return MISSING


def plain(value: Any, depth: int = 5) -> Any:
    """Return a copy made only of lists, tuples, dictionaries and scalars."""
    if is_scalar(value):
        return value.item() if hasattr(value, "item") else value
    parts = parts_of(value) if depth else ()
    if isinstance(parts, Mapping):
        return {k if is_scalar(k) else str(k): plain(v, depth - 1) for k, v in parts.items()}
    return (tuple if type(parts) is tuple else list)(plain(part, depth - 1) for part in parts)
