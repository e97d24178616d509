"""Makes tables of the logs that are not written as one: jsPsych's JSON and E-Prime's text."""

import json
import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any

from workbench.errors import FileError
from workbench.exchange.tables.delimited import RawRows
from workbench.exchange.tables.limits import check_size

Record = tuple[int, dict[str, str]]  # A row's cells by heading, after its place in the file.

_JSON_START = re.compile(r'\s*"?(?:\[\s*)*\{\s*\\?"(?!")')
_SPACE = re.compile(r"\s*")
_EPRIME_START = "*** Header Start ***"


def log_rows(text: str, source: str) -> RawRows | None:
    """Return a log as a row of headings and a row for each record, or None if it is no log."""
    if _JSON_START.match(text) or source.lower().endswith(".json"):
        records = list(_json_records(text, source))
    elif text.startswith(_EPRIME_START):
        records = _eprime_records(text, source)
    else:
        return None
    headings = list(dict.fromkeys(heading for _, cells in records for heading in cells))
    check_size(source, len(records), len(headings))
    rows = [[cells.get(heading, "") for heading in headings] for _, cells in records]
    return RawRows([headings, *rows], [1, *(place for place, _ in records)])


def _json_records(text: str, source: str) -> Iterator[Record]:
    """Yield the objects of one list or several, as JATOS saves them. They are counted from 1."""
    decoder, end, count = json.JSONDecoder(parse_float=str, parse_int=str), 0, 0
    try:
        while (start := _SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, start)
            if isinstance(value, str):  # Some servers encode it once more.
                value = decoder.decode(value)
            for record in _objects(value):
                check_size(source, count := count + 1)
                yield count, {name: _cell(each) for name, each in record.items()}
    except json.JSONDecodeError as error:
        problem = (
            f"This JSON is damaged or cut short ({error.msg}). Mend it, or leave the file out."
        )
        raise FileError(source, problem, error.lineno, error.colno) from None
    except RecursionError:
        raise FileError(source, "This JSON is nested too deeply. Save it as CSV.") from None


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    """Yield a list's objects. An object that wraps one such list adds its own values to each."""
    if isinstance(value, list):
        for each in value:
            yield from _objects(each)
    elif isinstance(value, dict):
        lists = [name for name, each in value.items() if _is_list_of_objects(each)]
        if len(lists) == 1 and "trial_type" not in value:
            shared = {name: each for name, each in value.items() if name not in lists}
            yield from (shared | each for each in value[lists[0]])
        else:
            yield value


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _cell(value: Any) -> str:
    text = value if isinstance(value, str) else "" if value is None else json.dumps(value)
    return text.strip().encode(errors="replace").decode() or " " * (text == " ")


def _eprime_records(text: str, source: str) -> list[Record]:
    """Return the innermost frames, with the values of those around them, as E-DataAid shows them.

    E-Prime writes a frame when it ends, and so after those within it.
    """
    header: dict[str, str] = {}
    frames: list[tuple[int, int, dict[str, str]]] = []  # Level, line and values.
    for number, (line, next_line) in enumerate(pairwise([*text.split("\n"), ""]), 1):
        name, colon, value = (part.strip() for part in line.partition(":"))
        if "LogFrame Start" in next_line and re.fullmatch("[0-9]{1,2}", value):
            frames.append((int(value), number, {}))
        elif colon and name not in ("LevelName", "VersionPersist"):
            (frames[-1][2] if frames else header)[name] = value
    header["ExperimentName"] = header.pop("Experiment", "")
    records: list[Record] = []
    around: dict[int, dict[str, str]] = {}
    for at in reversed(range(len(frames))):
        level, number, values = frames[at]
        around = {n: each for n, each in around.items() if n < level} | {level: values}
        if at == 0 or frames[at - 1][0] <= level:
            check_size(source, len(records), len(header) + sum(map(len, around.values())))
            records.append((number, reduce(or_, around.values(), header)))
    return records[::-1]
