"""People's trials, which a task holds as CSV text, and the exclusions that leave some of them out.

One string is quick to save, compare, hash and send to a worker. It is made into rows only when
people are measured.
"""

import csv
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from operator import call
from typing import Any, Self, TypeAlias

from pydantic import field_validator, model_validator

from workbench.bulk import uncollected
from workbench.settings import Settings, setting
from workbench.tasks.measures import folded, level

Row: TypeAlias = dict[str, Any]  # By column. One that is left out, or None, has no value.

MAX_TRIALS, MAX_COLUMNS = 500_000, 200
TOO_FAST, TOO_SLOW, TRIMMED = "too fast", "too slow", "beyond the SD limit"
SKIPPED_BLOCK, SKIPPED_PERSON = "in a block left out", "of people left out"
INACCURATE = "of people below the lowest accuracy"

_LABELS = ("participant", "condition", "block", "stimulus", "key", "correct_key")  # Never numbers.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(\.[0-9]+)?(e[+-]?[0-9]{1,2})?")


class People(Settings):
    """People's trials, and the exclusions. Those of times and blocks apply to the model too."""

    fastest: float | None = setting(
        None, "Fastest time", "Faster responses are left out, the model's too.", "s", ge=0, le=1e6
    )
    slowest: float | None = setting(
        None, "Slowest time", "Slower responses are left out, the model's too.", "s", gt=0, le=1e6
    )
    trim_sd: float | None = setting(
        None,
        "Trim beyond",
        "Leave out times this far from the participant's mean in the condition, the model's too."
        " Right and wrong responses are trimmed separately.",
        "SD",
        ge=1,
        le=100,
    )
    skip_blocks: tuple[str, ...] = setting(
        (), "Blocks left out", "Such as practice. The model's blocks of these names go too."
    )
    skip_people: tuple[str, ...] = setting((), "People left out", "By their names in the data.")
    lowest_accuracy: float | None = setting(
        None, "Lowest accuracy", "People with a smaller share correct are left out.", ge=0, le=1
    )
    source: str = setting("", "Source", "Whose data these are.")
    data: str = setting(
        "",
        "People's trials",
        "CSV with the headings of the model's trial table, in the order in which they were done.",
    )

    @field_validator("skip_blocks", "skip_people", mode="before")
    @classmethod
    def _listed(cls, names: Any) -> Any:
        names = names.split(",") if isinstance(names, str) else names
        names = names if isinstance(names, list | tuple) else [names]
        return [name for each in names if (name := level(each).strip())]

    @field_validator("data")
    @classmethod
    def _readable(cls, text: str) -> str:
        _read_columns(text)
        return text

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.slowest is not None and self.slowest <= (self.fastest or 0):
            raise ValueError("The range of times is empty. Put the fastest below the slowest.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of the trials, starting with `participant` and `trial`."""
        return tuple(_read_columns(self.data))

    @property
    def method(self) -> str:
        """The exclusions in a sentence, as for a paper. It is empty if there are none."""
        fastest, slowest, accuracy = self.fastest, self.slowest, self.lowest_accuracy
        parts = [
            self.skip_people and f"the people {', '.join(self.skip_people)}",
            self.skip_blocks and f"the blocks {', '.join(self.skip_blocks)}",
            accuracy and f"people with under {accuracy * 100:g}% correct",
            fastest and f"responses faster than {fastest:g} s",
            slowest and f"responses slower than {slowest:g} s",
            self.trim_sd
            and f"times over {self.trim_sd:g} SD from the participant's mean in the condition",
        ]
        listed = "; ".join(map(str, filter(None, parts)))
        return listed and f"Excluded, in this order: {listed}."

    def distinct(self, column: str) -> set[Any]:
        """Return the values that occur in a column of the trials, if there is such a column."""
        return set(_read_columns(self.data).get(column, ()))

    def rows(self) -> dict[str, list[Row]]:
        """Return each person's trials, excluded ones too. They are cached: do not change them."""
        return _rows(self.data)

    def marked(self) -> list[tuple[Any, ...]]:
        """Return every trial's values, followed by why it is left out, or None if it is kept."""
        return [
            (*row.values(), reason)
            for person, rows in self.rows().items()
            for row, reason in zip(rows, self.exclusions(rows, person), strict=True)
        ]

    def exclusions(self, rows: Sequence[Row], person: str | None = None) -> list[str | None]:
        """Return why each of one participant's rows is left out, or None if it is kept.

        `person` is the name of a real one. Simulated participants are never left out whole.
        """
        if person is not None and (person.casefold(),) in _folded(self.skip_people):
            return [SKIPPED_PERSON] * len(rows)
        reasons: list[str | None] = [None] * len(rows)
        if blocks := _folded(self.skip_blocks):
            names = {row.get("block") for row in rows}
            skipped = {name for name in names if folded((level(name),)) in blocks}
            reasons = [SKIPPED_BLOCK if row.get("block") in skipped else None for row in rows]
        if person is not None and self.lowest_accuracy:
            kept = (row for row, reason in zip(rows, reasons, strict=True) if not reason)
            scores = [row["correct"] for row in kept if row.get("correct") is not None]
            if scores and sum(scores) / len(scores) < self.lowest_accuracy:
                return [INACCURATE] * len(rows)
        if self.fastest or self.slowest or self.trim_sd:
            self._exclude_times(rows, reasons)
        return reasons

    def _exclude_times(self, rows: Sequence[Row], reasons: list[str | None]) -> None:
        fastest, slowest = self.fastest or -math.inf, self.slowest or math.inf
        cells: dict[object, dict[int, float]] = defaultdict(dict)
        for at, row in enumerate(rows):
            if reasons[at] or not isinstance(rt := row.get("rt"), int | float):
                continue
            if not fastest <= rt <= slowest:
                reasons[at] = TOO_FAST if rt < fastest else TOO_SLOW
            elif self.trim_sd:
                cells[row.get("condition"), row.get("correct") == 0][at] = rt
        for times in cells.values():
            mean = math.fsum(times.values()) / len(times)
            squares = math.fsum((rt - mean) ** 2 for rt in times.values())
            reach = (self.trim_sd or 0) * math.sqrt(squares / max(1, len(times) - 1))
            for at, rt in times.items():
                if abs(rt - mean) > reach + 1e-9:
                    reasons[at] = TRIMMED


def trials_text(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Return rows as the setting `People.data` holds them. None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(rows)
    return text.getvalue()


def _folded(names: Sequence[str]) -> set[tuple[str, ...]]:
    return {spelling for name in names for spelling in (folded((name,)), (name.casefold(),))}


@lru_cache(maxsize=4)
@uncollected()
def _read_columns(text: str) -> dict[str, list[Any]]:
    """Return the values in each column. Raises `ValueError` if they cannot be trials."""
    if not text.strip():
        return {}
    if text.count("\n") > MAX_TRIALS + 1 or text.partition("\n")[0].count(",") >= MAX_COLUMNS:
        limit = f"{MAX_TRIALS:,} trials or {MAX_COLUMNS} columns"
        raise ValueError(f"People's trials are over the limit of {limit}. Import fewer.")
    try:
        rows = csv.reader(io.StringIO(text, newline=""))
        columns = _parse(row for row in rows if len(row) > 1 or "".join(row).strip())
    except csv.Error as error:
        raise ValueError(f"People's trials are damaged ({error}). Import them again.") from None
    count = len(next(iter(columns.values())))
    people = [name or "1" for name in columns.pop("participant", [None] * count)]
    trials = _trial_numbers(people, columns.pop("trial", None))
    return {"participant": people, "trial": trials, **columns}


def _parse(rows: Iterator[list[str]]) -> dict[str, list[Any]]:
    names = [heading.strip().lower() for heading in next(rows)]
    if not all(names) or len(set(names)) < len(names):
        raise ValueError("Each column of people's trials needs a heading of its own. Rename one.")
    readers = [cache(partial(_value, name)) for name in names]
    values: list[Any] = []
    for number, row in enumerate(rows, 1):
        try:
            if len(row) != len(names):
                raise ValueError(
                    f"{len(row)} cells, not {len(names)}. Mend it, or import them again."
                )
            values.extend(map(call, readers, row))
        except ValueError as error:
            raise ValueError(f"Row {number} of people's trials has {error}") from None
    return {name: values[at :: len(names)] for at, name in enumerate(names)}


def _value(name: str, cell: str) -> Any:
    if not (cell := cell.strip()):  # As for the model, "" is the condition if there is only one.
        return "" if name == "condition" else None
    number = name not in _LABELS and _NUMBER.fullmatch(cell)
    value = (float if any(number.groups()) else int)(cell) if number else cell
    if name == "rt" and (not number or cell.startswith("-")):
        remedy = "Write a time in seconds, or nothing if there was no response."
        raise ValueError(f"“{cell:.40}” as rt. {remedy}")
    if name == "correct" and value not in (0, 1):
        raise ValueError(f"“{cell:.40}” as correct. Write 1 or 0.")
    return value


def _trial_numbers(people: Sequence[str], given: Sequence[Any] | None) -> list[int]:
    """Return the given numbers if each person's only rise; otherwise count from 1."""
    places = defaultdict(list)
    for at, person in enumerate(people):
        places[person].append(at)
    numbers = list(given or range(len(people)))
    for own in places.values():
        written = [numbers[at] for at in own]
        if not given or set(map(type, written)) != {int} or written != sorted(written):
            numbers[own[0]] = count = 1
            for at, (before, now) in zip(own[1:], pairwise(written), strict=True):
                numbers[at] = count = count + (now is None or now != before)
    return numbers


@lru_cache(maxsize=2)
@uncollected()
def _rows(text: str) -> dict[str, list[Row]]:
    columns, people = _read_columns(text), defaultdict(list)
    for values in zip(*columns.values(), strict=True):
        people[values[0]].append(dict(zip(columns, values, strict=False)))
    return dict(people)
