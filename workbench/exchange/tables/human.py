"""People's data, from a table of condition means, of participants' means or of single trials."""

import math
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from workbench.bulk import uncollected
from workbench.errors import SettingError
from workbench.exchange.tables.columns import (
    labels_in,
    numbers_in,
    source_of,
    table_error,
    texts_in,
)
from workbench.exchange.tables.headings import ChosenRoles, Roles, columns_of, only_column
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
from workbench.exchange.tables.units import SHARES, TIMES, Unit, converted, unit_of, units_named
from workbench.files import storable
from workbench.names import counted
from workbench.settings import validate
from workbench.tables import Table
from workbench.tasks.measures import MAX_POINTS, Measure, folded
from workbench.tasks.screens import COLUMNS
from workbench.tasks.task import ModelTask

# Rows below the participants' own, as a spreadsheet has them.
_SUMMARIES = frozenset("mean average avg median sd se sem stdev total sum min max".split())
_MISSING_CODES = (99, 999, 9999, 99_999, 999_999)


class HumanData(NamedTuple):
    measure: Measure
    notes: list[str]


@uncollected()
def human_data_in(
    table: Table,
    measure: Measure,
    task: ModelTask,
    columns: ChosenRoles = None,
    unit: Unit | None = None,
) -> HumanData:
    """Return the measure with a table's data in place of its own, grouped as its columns are."""
    roles, notes = human_roles(table, measure, task, columns), list(table.attrs.get("notes", ()))
    values, unit = _values(table, roles, measure, unit, notes)
    by, levels = grouping(table, roles, measure), levels_in(task)
    found = _observations(table, roles, values, unit, by, levels, notes)
    if found.empty:
        raise table_error(table, "No row has both a value and a condition. Choose other columns.")
    points = _means(table, found, notes)
    if measure.human:
        source = f" from {measure.source}" * bool(measure.source)
        earlier = counted(len(measure.human), "mean")
        notes.append(f"These data replace those that {measure.name} had: {earlier}{source}.")
    changes: dict[str, object] = {"by": tuple(by), "human": points}
    # The credit for earlier data must not stay.
    changes["source"] = storable(Path(source_of(table)).name)
    if columns_of(roles, "correct"):
        changes["trials"] = "correct"
    try:
        measure = validate(Measure, dict(measure) | changes)
    except SettingError as error:
        raise table_error(table, error.problem) from None
    return HumanData(measure, [*filter(None, notes), *_unknown_conditions(measure, levels)])


def _values(
    table: Table, roles: Roles, measure: Measure, unit: Unit | None, notes: list[str]
) -> tuple[dict[int, list[float | None]], Unit]:
    """Return each column of values in seconds or as proportions, and the unit that they were in."""
    places = columns_of(roles, VALUE, ERRORS)
    if not places:
        raise table_error(table, "No column holds the data. Choose one as value.")
    is_share = measure.of.lower() == "correct" or measure.equals is not None
    if columns_of(roles, ERRORS) and measure.of.lower() != "correct":
        raise table_error(
            table, "Errors are data for the share correct. Measure that, or choose value."
        )
    numbers = {
        at: _scores(table, at, measure) if is_share else numbers_in(table, at) for at in places
    }
    for at in places if measure.is_time else ():
        _refuse_missing_codes(table, at, numbers[at])
    if is_share or measure.is_time:
        unit, note = unit_of(table, numbers, SHARES if is_share else TIMES, unit)
        notes.append(note)
    values = {at: converted(column, unit or "s") for at, column in numbers.items()}
    for at, column in values.items():
        for row, value in enumerate(column if is_share or measure.is_time else ()):
            if value is not None and (value < 0 or (is_share and value > 1)):
                what = "share" if is_share else "time"
                problem = f"{texts_in(table, at)[row]} is not a possible {what}."
                remedy = "Check the unit; if it stands for a missing value, empty the cell."
                raise table_error(table, f"{problem} {remedy}", row, at)
        if roles[at] == ERRORS:
            values[at] = [None if value is None else 1 - value for value in column]
            notes.append(f"{table.columns[at]}: errors, turned into the share correct.")
    return values, unit or "s"


def _refuse_missing_codes(table: Table, at: int, numbers: list[Number | None]) -> None:
    """Ask about a largest time such as 999, if it is far above the rest or the most frequent."""
    counts = Counter(number.value for number in numbers if number and not number.unit)
    if len(counts) > 1 and (top := max(counts)) in _MISSING_CODES:
        repeats = counts.pop(top)
        if top > 3 * max(counts) or repeats > max(counts.values()):
            problem = (
                f"{top:g} looks like a code for a missing value. Empty the cells that hold it or,"
                f" if it is a time, write its unit there, as in {top:g} ms."
            )
            raise table_error(table, problem, numbers.index(Number(top)), at)


def _scores(table: Table, at: int, measure: Measure | None = None) -> list[Number | None]:
    """Read a column of shares, of single trials' outcomes, or of the keys that were pressed."""
    cells = [cell.strip().lower() for cell in texts_in(table, at)]
    present = {cell for cell in set(cells) if not is_missing(cell)}
    wanted = measure and measure.equals and measure.equals.lower()
    if wanted and wanted in present and not present <= {"0", "1"}:
        return [Number(cell == wanted) if cell in present else None for cell in cells]
    if present <= SCORES.keys():
        return [Number(SCORES[cell]) if cell in present else None for cell in cells]
    return numbers_in(table, at)


def _observations(
    table: Table,
    roles: Roles,
    values: dict[int, list[float | None]],
    unit: Unit,
    by: dict[str, int | None],
    in_task: dict[str, set[str]],
    notes: list[str],
) -> Table:
    """Return a row for each value that counts: its condition (`at`), `person` and `error`."""
    import pandas as pd

    person_at, correct_at = (only_column(table, roles, role) for role in (PARTICIPANT, "correct"))
    scores = [None] * len(table) if correct_at is None else _scores(table, correct_at)
    if any(score and score.value not in (0, 1) for score in scores):
        problem = "This does not mark trials as 1 or 0. Ignore it."
        raise table_error(table, problem, None, correct_at)
    levels = {at: labels_in(table, at) for at in by.values() if at is not None}
    shared = {
        "person": "" if person_at is None else texts_in(table, person_at),
        "is_wrong": [bool(score and not score.value) for score in scores],
        "error": _standard_errors(table, roles, unit),
    }

    def conditions(heading: str) -> list[tuple[str, ...]]:
        parts = [
            [heading_level(heading, in_task.get(name)) or heading] * len(table)
            if at is None
            else levels[at]
            for name, at in by.items()
        ]
        return list(zip(*parts, strict=True)) if parts else [()] * len(table)

    found = pd.concat(
        pd.DataFrame({"at": conditions(table.columns[column]), "value": cells, **shared})
        for column, cells in values.items()
    ).astype({"value": float, "error": float, "person": object, "is_wrong": bool})
    found = found[~found["person"].map(str.lower).isin(_SUMMARIES)]
    is_whole = found["value"].notna() & found["at"].map(all).astype(bool)
    if missing := int((~is_whole).sum()):
        notes.append(f"Left out for lack of a value or a condition: {counted(missing, 'cell')}.")
    found = found[is_whole]
    if correct_at is not None:
        notes.append(f"Only correct trials count. Left out as wrong: {found['is_wrong'].sum():,}.")
    return found[~found["is_wrong"]]


def _standard_errors(table: Table, roles: Roles, unit: Unit) -> list[float | None] | None:
    at = only_column(table, roles, "se")
    if at is None:
        return None
    own = units_named(table, [at], TIMES if unit in TIMES else SHARES)
    return converted(numbers_in(table, at), own[0] if own else unit)


def _means(table: Table, found: Table, notes: list[str]) -> list[dict[str, object]]:
    """Average within each person first, so that all count alike, however many trials they have."""
    found = found.assign(condition=found["at"].map(cache(folded)).factorize()[0])
    if found["condition"].nunique() > MAX_POINTS:
        problem = f"That makes over {MAX_POINTS:,} conditions. Group by fewer columns."
        raise table_error(table, problem)
    conditions = found.groupby("condition")
    people = found.groupby(["condition", "person"])["value"].mean().groupby("condition")
    errors = people.sem().fillna(conditions["error"].first().where(conditions.size() == 1))
    points: list[dict[str, object]] = [
        {"at": at, "mean": _rounded(mean), "error": None if math.isnan(error) else _rounded(error)}
        for at, mean, error in zip(conditions["at"].first(), people.mean(), errors, strict=True)
    ]
    summary = counted(len(points), "condition")
    if len(found) > len(points):
        people_count = found["person"].nunique()
        among = f" of {counted(people_count, 'participant')}" if people_count > 1 else ""
        summary += f", averaged from {len(found):,} values{among}"
    notes.insert(0, f"{summary}.")
    return points


def _rounded(number: float) -> float:
    return float(f"{number:.10g}")


def _unknown_conditions(measure: Measure, in_task: dict[str, set[str]]) -> list[str]:
    """Return a note on each column or level that the task lacks, and that cannot be compared."""
    notes = []
    for at, name in enumerate(measure.by):
        known = in_task.get(name)
        levels = dict.fromkeys(point.at[at] for point in measure.human)
        if known is None and in_task and name not in COLUMNS:
            notes.append(f"The task's trials have no column called {name}.")
        elif known and (others := [each for each in levels if folded((each,))[0] not in known]):
            notes.append(f"No trial of the task has the {name} {', '.join(others):.100}.")
    return notes
