"""People's data, from a table of condition means, of participants' means or of single trials."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from workbench.bulk import uncollected
from workbench.errors import SettingError
from workbench.exchange.tables.human_roles import (
    ERRORS,
    PARTICIPANT,
    SCORES,
    VALUE,
    grouping,
    heading_level,
    human_roles,
    levels_in,
)
from workbench.exchange.tables.numbers import Number, is_missing
from workbench.exchange.tables.roles import Chosen, Roles, columns_of, only_column
from workbench.exchange.tables.table import Table
from workbench.exchange.tables.units import SHARES, TIMES, Unit, converted, unit_of, units_named
from workbench.names import counted
from workbench.settings import validate
from workbench.tasks.measures import MAX_POINTS, Measure, folded
from workbench.tasks.screens import COLUMNS
from workbench.tasks.task import Task

# Rows below the participants' own, as a spreadsheet has them.
_SUMMARIES = frozenset("mean average avg median sd se sem stdev total sum min max".split())


class HumanData(NamedTuple):
    measure: Measure
    notes: list[str]


class _Observation(NamedTuple):
    at: tuple[str, ...]
    person: str
    value: float
    row: int


@uncollected()
def human_data_in(
    table: Table, measure: Measure, task: Task, columns: Chosen = None, unit: Unit | None = None
) -> HumanData:
    """The measure with these data in place of its own, grouped as the table's columns are."""
    roles, notes = human_roles(table, measure, task, columns), list(table.notes)
    values, unit = _values(table, roles, measure, unit, notes)
    by, levels = grouping(table, roles, measure), levels_in(task)
    found = _observations(table, roles, values, by, levels, notes)
    if not found:
        raise table.fault("No row has both a value and a condition. Choose other columns.")
    points = _means(table, found, _standard_errors(table, roles, unit), notes)
    changes: dict[str, object] = {"by": tuple(by), "human": points}
    changes["source"] = Path(table.source).name  # The credit for earlier data must not stay.
    if columns_of(roles, "correct"):
        changes["trials"] = "correct"
    try:
        measure = validate(Measure, dict(measure) | changes)
    except SettingError as error:
        raise table.fault(error.problem) from None
    return HumanData(measure, [*filter(None, notes), *_strangers(measure, levels)])


def _values(
    table: Table, roles: Roles, measure: Measure, unit: Unit | None, notes: list[str]
) -> tuple[dict[int, list[float | None]], Unit]:
    """Each column of values, in seconds or as proportions, and the unit that they were in."""
    places = columns_of(roles, VALUE, ERRORS)
    if not places:
        raise table.fault("No column holds the data. Choose one as value.")
    is_share = measure.of.lower() == "correct" or measure.equals is not None
    if columns_of(roles, ERRORS) and measure.of.lower() != "correct":
        raise table.fault("Errors are data for the share correct. Measure that, or choose value.")
    numbers = {at: _scores(table, at, measure) if is_share else table.numbers(at) for at in places}
    if is_share or measure.is_time:
        unit, note = unit_of(table, numbers, SHARES if is_share else TIMES, unit)
        notes.append(note)
    values = {at: converted(column, unit or "s") for at, column in numbers.items()}
    for at, column in values.items():
        for row, value in enumerate(column if is_share or measure.is_time else ()):
            if value is not None and (value < 0 or (is_share and value > 1)):
                problem = (
                    f"{table.columns[at][row]} is not a possible {'share' if is_share else 'time'}."
                )
                remedy = "Check the unit; if it stands for a missing value, empty the cell."
                raise table.fault(f"{problem} {remedy}", row, at)
        if roles[at] == ERRORS:
            values[at] = [None if value is None else 1 - value for value in column]
            notes.append(f"{table.headings[at]}: errors, turned into the share correct.")
    return values, unit or "s"


def _scores(table: Table, at: int, measure: Measure | None = None) -> list[Number | None]:
    """A column of shares; or of single trials' outcomes, or of the keys that were pressed."""
    cells = [cell.strip().lower() for cell in table.columns[at]]
    present = {cell for cell in set(cells) if not is_missing(cell)}
    wanted = measure and measure.equals and measure.equals.lower()
    if wanted and wanted in present and not present <= {"0", "1"}:
        return [Number(cell == wanted) if cell in present else None for cell in cells]
    if present <= SCORES.keys():
        return [Number(SCORES[cell]) if cell in present else None for cell in cells]
    return table.numbers(at)


def _observations(
    table: Table,
    roles: Roles,
    values: dict[int, list[float | None]],
    by: dict[str, int | None],
    in_task: dict[str, set[str]],
    notes: list[str],
) -> list[_Observation]:
    person_at, correct_at = (only_column(table, roles, role) for role in (PARTICIPANT, "correct"))
    people = [""] * len(table) if person_at is None else table.columns[person_at]
    scores = [None] * len(table) if correct_at is None else _scores(table, correct_at)
    if correct_at is not None and any(score and score.value not in (0, 1) for score in scores):
        raise table.fault("This does not mark trials as 1 or 0. Ignore it.", None, correct_at)
    levels = {at: table.respelt(at) for at in by.values() if at is not None}
    found, missing, wrong = [], 0, 0
    for column, cells in values.items():
        heading = table.headings[column]
        parts = [
            [heading_level(heading, in_task.get(name)) or heading] * len(table)
            if at is None
            else levels[at]
            for name, at in by.items()
        ]
        conditions = zip(*parts, strict=True) if parts else [()] * len(table)
        for row, (value, at, score) in enumerate(zip(cells, conditions, scores, strict=True)):
            if people[row].lower() in _SUMMARIES:
                continue
            if value is None or not all(at):
                missing += 1
            elif score and not score.value:
                wrong += 1
            else:
                found.append(_Observation(at, people[row], value, row))
    if missing:
        notes.append(f"Left out for lack of a value or a condition: {counted(missing, 'cell')}.")
    if correct_at is not None:
        notes.append(f"Only correct trials count. Left out as wrong: {wrong:,}.")
    return found


def _standard_errors(table: Table, roles: Roles, unit: Unit) -> Sequence[float | None]:
    at = only_column(table, roles, "se")
    if at is None:
        return [None] * len(table)
    own = units_named(table, [at], TIMES if unit in TIMES else SHARES)
    return converted(table.numbers(at), own[0] if own else unit)


def _means(
    table: Table, found: list[_Observation], errors: Sequence[float | None], notes: list[str]
) -> list[dict[str, object]]:
    """Each person's mean comes first, so that all count alike, however many trials they have."""
    conditions: dict[tuple[str, ...], list[_Observation]] = defaultdict(list)
    for each in found:
        conditions[folded(each.at)].append(each)
    if len(conditions) > MAX_POINTS:
        raise table.fault(f"That makes over {MAX_POINTS:,} conditions. Group by fewer columns.")
    points: list[dict[str, object]] = []
    for group in conditions.values():
        people = defaultdict(list)
        for each in group:
            people[each.person].append(each.value)
        means = list(map(fmean, people.values()))
        error = errors[group[0].row] if len(group) == 1 else None
        if len(means) > 1:
            error = _rounded(stdev(means) / math.sqrt(len(means)))
        points.append({"at": group[0].at, "mean": _rounded(fmean(means)), "error": error})
    summary = counted(len(points), "condition")
    if len(found) > len(points):
        people_count = len({each.person for each in found})
        among = f" of {counted(people_count, 'participant')}" if people_count > 1 else ""
        summary += f", averaged from {len(found):,} values{among}"
    notes.insert(0, f"{summary}.")
    return points


def _rounded(number: float) -> float:
    return float(f"{number:.10g}")


def _strangers(measure: Measure, in_task: dict[str, set[str]]) -> list[str]:
    """Conditions that the model will never be in cannot be compared."""
    notes = []
    for at, name in enumerate(measure.by):
        known = in_task.get(name)
        levels = dict.fromkeys(point.at[at] for point in measure.human)
        if known is None and in_task and name not in COLUMNS:
            notes.append(f"The task's trials have no column called {name}.")
        elif known and (others := [each for each in levels if folded((each,))[0] not in known]):
            notes.append(f"No trial of the task has the {name} {', '.join(others):.100}.")
    return notes
