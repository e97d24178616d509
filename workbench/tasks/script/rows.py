"""Reads the rows of a trial table from a script's data, as the task's settings say."""

from collections.abc import Mapping
from typing import Any

from workbench.errors import suggest
from workbench.tasks.people import Row
from workbench.tasks.python.lab import to_cell
from workbench.tasks.script.paths import (
    MISSING,
    Keys,
    Position,
    is_scalar,
    items_of,
    parse_path,
    plain,
)
from workbench.tasks.script.source import ScriptError
from workbench.tasks.script.task import COLUMN_SETTINGS, ScriptTask

_OURS = frozenset({"participant", "trial", *COLUMN_SETTINGS.values()})
_MOST_OWN_COLUMNS = 50


class RowReader:
    """`names` are the script's variables, with the value of the call as `returned`."""

    def __init__(self, task: ScriptTask) -> None:
        self._task, self.path = task, parse_path(task.rows)
        self._columns = {n: parse_path(text) for n in COLUMN_SETTINGS if (text := getattr(task, n))}
        # The parts of a row that have a column already. The condition also keeps its own name.
        start, paths = self.path.steps, (p for n, p in self._columns.items() if n != "condition")
        self._used = {
            "".join(p.steps[len(start) :]) for p in paths if p.steps[: len(start)] == start
        }

    def keys(self, names: Mapping[str, Any]) -> list[Keys]:
        """Return the keys of each row. Raises `ScriptError` if a setting leads nowhere."""
        rows = self.path.rows(names)
        if (start := self.path.steps[0]) not in names:
            remedy = suggest(start, names, "Choose the rows again.")
            raise ScriptError(f"The script has no variable {start} to give the rows. {remedy}")
        for name, path in self._columns.items() if rows else ():
            if all(path.value(names, keys) is MISSING for keys in rows):
                problem = f"The script gave nothing at {getattr(self._task, name)}"
                raise ScriptError(f"{problem}, which is the task's {name}. Choose that again.")
        return rows

    def table(self, names: Mapping[str, Any]) -> list[Row]:
        return [self._row(names, keys, at) for at, keys in enumerate(self.keys(names), 1)]

    def score(self, names: Mapping[str, Any], keys: Keys) -> tuple[str, float | None, bool]:
        """Return a row's stimulus, its share of right trials, and whether it lacks a response."""
        cells = self._cells(names, keys)
        signs = [cells[name] for name in ("rt", "response") if name in cells]
        is_silent = bool(signs) and all(sign is None for sign in signs)
        return str(cells.get("stimulus") or ""), self._share(cells), is_silent

    def _cells(self, names: Mapping[str, Any], keys: Keys) -> dict[str, Any]:
        values = {name: path.value(names, keys) for name, path in self._columns.items()}
        cells = {name: _cell(value) for name, value in values.items()}
        if values.get("response") is False:
            cells["response"] = None
        if "rt" in cells:
            time = self._number("rt", cells["rt"] or 0)
            cells["rt"] = (time / 1000 if self._task.rt_unit == "milliseconds" else time) or None
        return cells

    def _row(self, names: Mapping[str, Any], keys: Keys, number: int) -> Row:
        cells = self._cells(names, keys)
        row: Row = {"trial": number, "condition": ""}
        row |= {COLUMN_SETTINGS[name]: cell for name, cell in cells.items()}
        if self._task.is_scored:
            row["correct"] = self._share(cells)
        return row | _own_columns(self.path.value(names, keys), self._used)

    def _share(self, cells: Mapping[str, Any]) -> float | None:
        task = self._task
        if "correct" not in cells:
            if (right := cells.get("answer")) is None:
                return None
            return int(_spelling(cells.get("response")) == _spelling(right))
        value = self._number("correct", cells["correct"] or 0)
        share = value / task.trials_per_row if task.correct_is == "count" else value
        if not 0 <= share <= 1:
            remedy = 'If it is a count, set correct_is = "count" and trials_per_row.'
            raise ScriptError(
                f"{task.correct} is {value}, which is no share of right trials. {remedy}"
            )
        return share

    def _number(self, name: str, cell: str | float) -> float:
        try:
            return float(cell) if isinstance(cell, str) else cell
        except ValueError:
            problem = f"{getattr(self._task, name)} is “{cell:.40}”, but the task's {name}"
            raise ScriptError(f"{problem} must be a number. Choose that again.") from None


def _cell(value: Any) -> str | int | float | None:
    if value is MISSING or (isinstance(value, str) and not value):
        return None
    if is_scalar(value):
        return to_cell(value)
    return " ".join(str(plain(part)) for _, part in items_of(value))


def _spelling(cell: object) -> str:
    return str(cell).strip("'").casefold()


def _own_columns(record: Any, used: set[str]) -> Row:
    """Return whatever else a row holds, under the script's names, or as value1, value2…"""
    if is_scalar(record):
        return {} if "" in used else {"value": _cell(record)}
    parts = [
        (key, part) for key, part in items_of(record) if is_scalar(part) and str(key) not in used
    ]
    named = {
        f"value{key + 1}" if type(key) is Position else str(key).lower(): _cell(part)
        for key, part in parts[:_MOST_OWN_COLUMNS]
    }
    return {name: cell for name, cell in named.items() if name not in _OURS}
