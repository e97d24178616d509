"""What a script gave for one participant, and the ways in which that could be read as trials."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import lcm
from pprint import pformat
from statistics import median
from typing import Any

from workbench.jobs import Progress
from workbench.project import Project
from workbench.project.plain_run import PlainRun
from workbench.tasks.people import Row
from workbench.tasks.script.paths import (
    MISSING,
    RETURNED,
    Keys,
    Position,
    is_scalar,
    items_of,
    joined,
    parse_path,
    plain,
)
from workbench.tasks.script.presenter import ScriptPresenter
from workbench.tasks.script.rows import RowReader
from workbench.tasks.script.source import ScriptError
from workbench.tasks.script.task import COLUMN_SETTINGS, ScriptTask

UNREAD: dict[str, Any] = {
    name: ScriptTask.model_fields[name].default
    for name in ("rows", *COLUMN_SETTINGS, "rt_unit", "correct_is", "trials_per_row", "rows_due")
}

_MOST_PARTS, _DEEPEST, _FEW_ROWS, _MOST_TRIALS_IN_A_ROW = 30, 3, 12, 1000
_LONGEST_TIME_S = 60  # A greater time is taken for milliseconds.
_NAMES = {
    "rt": r"rts?|(\w+_)?(rt|time|latency)(_m?s)?|times|latencies",
    "correct": r"(is_|was_)?(correct|right)|acc|accuracy|score",
    "answer": r"(correct|right)_(key|answer|response)|expected",
    "response": r"key|response|choice|chosen",
    "stimulus": r"stimulus|stim|text|word|prompt|probe",
    "condition": r"cond|condition",
}


@dataclass(frozen=True)
class ScriptSample:
    """The script's data after one participant. `before` has them as the model first ran."""

    data: dict[str, Any]
    before: dict[str, Any]
    seconds: float

    def text(self, name: str = RETURNED) -> str:
        """Return the value of the call, or of a variable, laid out for reading."""
        value = self.data.get(name)
        if isinstance(value, list) and len(value) > _MOST_PARTS:
            return f"{_laid_out(value[:_MOST_PARTS])[:-1]},\n … {len(value):,} in all]"
        return _laid_out(value)

    def table(self, task: ScriptTask) -> list[Row]:
        """Return the trial table that a task's settings make of it. Raises `ScriptError`."""
        return RowReader(task).table(self.data)

    @cached_property
    def row_choices(self) -> dict[str, int]:
        """The paths that could give the rows, each with how many it gives."""
        returned = self.data.get(RETURNED)
        is_long = isinstance(returned, list) and len(returned) > _DEEPEST
        paths = [RETURNED] * (
            returned is not None and any(_leaves("*", returned, 1)) and not is_long
        )
        for name, value in self.data.items():
            if name == RETURNED or value != self.before.get(name):
                paths += _lists(name, value)
        counts = {path: len(parse_path(path).rows(self.data)) for path in paths}
        return {path: count for path, count in counts.items() if count} or {RETURNED: 1}

    def column_choices(self, rows: str) -> dict[str, list[Any]]:
        """Return the paths that could give a column for these rows, each with its values."""
        path = parse_path(rows)
        keys = path.rows(self.data)
        others = [p for p in self.row_choices if parse_path(p).rows(self.data) == keys]
        alike = [p for p in others if self._values(p, keys) != self._values(rows, keys)]
        paths: list[str] = []
        for start in dict.fromkeys([rows, *alike]):
            records = self._values(start, keys[:_MOST_PARTS])
            paths += (leaf for record in records for leaf in _leaves(start, record))
        paths += [f"#{level}" for level in range(1, path.depth + 1)]
        paths += [n for n, value in self.data.items() if is_scalar(value) and not path.depth]
        return {each: self._values(each, keys) for each in dict.fromkeys(paths)}

    def _values(self, path: str, rows: list[Keys]) -> list[Any]:
        values = (parse_path(path).value(self.data, keys) for keys in rows)
        return [value for value in values if value is not MISSING]

    def guess(self, rows: str = "") -> dict[str, Any]:
        """Return the likeliest settings, going by names and values. The user must check them."""
        guesses = [self._guess(path) for path in ([rows] if rows else self.row_choices)]
        return UNREAD | max(guesses, key=self._merit)

    def _merit(self, guess: dict[str, Any]) -> tuple[Any, ...]:
        """Telling names count most, and then being what the call returned."""
        start, *steps = parse_path(guess["rows"]).steps
        known = [guess[name] for name in ("rt", "correct", "answer") if name in guess]
        named = sum(not path.endswith("]") for path in known)
        is_result = start == RETURNED or self.data[start] == self.data.get(RETURNED)
        is_filled_in_turn = self.before.get(start) == [] and len(steps) == 1
        return named, is_result, len(known), is_filled_in_turn, guess["rows_due"]

    def _guess(self, rows: str) -> dict[str, Any]:
        path = parse_path(rows)
        count = len(keys := path.rows(self.data))
        own = {p: v for p, v in self.column_choices(rows).items() if p.startswith(path.steps[0])}
        guess: dict[str, Any] = _by_values(own) | _by_names(own)
        if any(isinstance(value, str) for value in own.get(rows, ())):
            guess["response"] = rows
            word = str(own[rows][0]).lower()
            same = (name for name, value in self.before.items() if str(value).lower() == word)
            if not path.depth and (name := next(same, "")):
                guess["answer"] = name
        are_trials = _by_names(own) and all(type(k) is Position for each in keys for k in each)
        if path.depth and count <= _FEW_ROWS and not are_trials:
            guess.setdefault("condition", "#1")
        times = [time for time in own.get(guess.get("rt", ""), ()) if time]
        if times and median(times) > _LONGEST_TIME_S:
            guess["rt_unit"] = "milliseconds"
        shares = [Fraction(share or 0) for share in own.get(guess.get("correct", ""), ())]
        size = lcm(*(each.limit_denominator(_MOST_TRIALS_IN_A_ROW).denominator for each in shares))
        guess["trials_per_row"] = min(size, _MOST_TRIALS_IN_A_ROW)
        return guess | {"rows": rows, "rows_due": count or None}


def _by_names(columns: dict[str, list[Any]]) -> dict[str, str]:
    return {
        name: path
        for name, pattern in _NAMES.items()
        for path, values in reversed(columns.items())
        if re.fullmatch(pattern, parse_path(path).steps[-1], re.IGNORECASE)
        and _FITS.get(name, bool)(values)
    }


def _by_values(columns: dict[str, list[Any]]) -> dict[str, str]:
    """Among columns with no names, find flags, times, and beside the times, shares."""
    unnamed = [path for path in columns if path.endswith("]") or path == RETURNED]
    times = [path for path in unnamed if _are_times(columns[path])]
    times.sort(key=lambda path: _are_shares(columns[path]))
    flags = [path for path in unnamed if _are_flags(columns[path])]
    shares = [path for path in unnamed if times and path != times[0] and _are_shares(columns[path])]
    found = {"rt": times, "correct": flags + shares}
    return {name: paths[0] for name, paths in found.items() if paths}


def _are_numbers(values: list[Any]) -> bool:
    return any(values) and all(not v or (type(v) in (int, float) and 0 < v < 1e9) for v in values)


def _are_times(values: list[Any]) -> bool:
    return _are_numbers(values) and any(v and (v % 1 or v > 4 * _LONGEST_TIME_S) for v in values)


def _are_flags(values: list[Any]) -> bool:
    return all(v is None or type(v) is bool for v in values) and any(v is not None for v in values)


def _are_shares(values: list[Any]) -> bool:
    return _are_flags(values) or all(type(v) in (int, float) and 0 <= v <= 1 for v in values)


_FITS = {"rt": _are_numbers, "correct": _are_shares}


def _laid_out(value: Any) -> str:
    text = pformat(value, width=90, compact=not isinstance(value, list), sort_dicts=False)
    return text if len(text) < 20_000 else f"{text[:20_000]}…"


def _lists(path: str, value: Any, depth: int = _DEEPEST) -> Iterator[str]:
    """Yield the paths within a value that end in `[*]`."""
    if is_scalar(value) or not value or not depth:
        return
    parts = list(islice(items_of(value), _MOST_PARTS))
    is_mixed = len({type(part) for _, part in parts} - {type(None), int}) > 1
    are_records = not (is_mixed or any(is_scalar(part) for _, part in parts))
    if isinstance(value, list) or (are_records and isinstance(value, dict)):
        yield f"{path}[*]"
        yield from _lists(f"{path}[*]", parts[0][1], depth - 1)
    elif "[*]" not in path and not is_mixed and (isinstance(value, dict) or parts[_DEEPEST:]):
        yield f"{path}[*]"
    if not isinstance(value, list) or len(parts) <= _DEEPEST:
        for key, part in parts if "[*]" not in path else ():
            yield from _lists(joined(path, key), part, depth - 1)


def _leaves(path: str, value: Any, depth: int = 2) -> Iterator[str]:
    if is_scalar(value):
        yield path
    elif depth and value is not MISSING:
        for key, part in islice(items_of(value), _MOST_PARTS):
            yield from _leaves(joined(path, key), part, depth - 1)


class ScriptTrial(PlainRun):
    """One participant on a script task, whatever its settings say of the result."""

    presenter: ScriptPresenter

    def __init__(self, project: Project, participant: int = 1) -> None:
        super().__init__(project.with_task(UNREAD), participant=participant)
        self._before = self._data()

    def _data(self) -> dict[str, Any]:
        assert self.presenter.script
        names = self.presenter.script.variables()
        ordered = {name: names[name] for name in (RETURNED, *names) if name in names}
        data = {n: plain(value) for n, value in ordered.items() if not n.startswith("__")}
        return {n: v for n, v in data.items() if v != () or n == RETURNED}

    def sample(self) -> ScriptSample:
        """Return the script's data, once the run is done."""
        if not self.presenter.is_over:
            problem = f"The script had not ended after {self.simulation.time:g} s of model time."
            raise ScriptError(f"{problem} Raise experiment.time_limit, or name a shorter call.")
        return ScriptSample(self._data(), self._before, self.simulation.time)


def sample_script(
    project: Project, participant: int = 1, progress: Progress | None = None
) -> ScriptSample:
    """Run one participant on the project's script task, and return what the script gave."""
    trial, progress = ScriptTrial(project, participant), progress or Progress()
    while trial.advance(0.005):
        progress.check()
    return trial.sample()


def examples_of(values: list[Any]) -> str:
    """Return the first few values of a column, to know it by."""
    shown = [f"{v:.4g}" if isinstance(v, float) else f"{v!r:.20}" for v in values[:4]]
    return ", ".join(shown) + ", …" * (len(values) > len(shown))
