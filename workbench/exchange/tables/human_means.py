"""A measure's published means, from a table of the means of conditions or of participants."""

import math
from functools import cache

from workbench.exchange.tables.columns import table_error
from workbench.exchange.tables.headings import only_column
from workbench.exchange.tables.human_roles import BY, ERRORS, SE, HumanRoles, heading_level
from workbench.exchange.tables.human_rows import Rows
from workbench.exchange.tables.human_values import Array, group_names, in_unit, shares_in, times_in
from workbench.exchange.tables.units import SHARES, TIMES, Unit, units_named
from workbench.tasks.measures import MAX_POINTS, Measure, folded


def grouping_of(roles: HumanRoles, measure: Measure) -> dict[str, int | None]:
    """Return each name to group by, with its column; None if its levels are headings."""
    names = [roles.roles[at].removeprefix(BY) for at in sorted(roles.grouping())]
    by = {name: only_column(roles.table, roles.roles, BY + name) for name in names}
    if len(roles.values(measure.of.lower())) > 1:
        by[next(n for n in (*measure.by, "condition", "block", "a heading") if n not in by)] = None
    return {name: by[name] for name in (*(n for n in measure.by if n in by), *by)}


def means_in(
    rows: Rows,
    roles: HumanRoles,
    measure: Measure,
    people: Array,
    unit: Unit | None,
    notes: list[str],
) -> tuple[list[dict[str, object]], int]:
    """Return a `HumanMean`'s settings for each condition, and how many values they rest on."""
    import pandas as pd

    table, by = roles.table, grouping_of(roles, measure)
    values, unit = _values(rows, roles, measure, unit, notes)
    levels = {at: group_names(rows[at], notes).cells for at in by.values() if at is not None}

    def conditions(heading: str) -> list[tuple[str, ...]]:
        parts = [
            [heading_level(heading, roles.levels.get(name, ())) or heading] * len(people)
            if at is None
            else levels[at]
            for name, at in by.items()
        ]
        return list(zip(*parts, strict=True)) if parts else [()] * len(people)

    shared = {"person": people, "error": _standard_errors(rows, roles, unit)}
    found = pd.concat(
        pd.DataFrame({"at": conditions(table.columns[at]), "value": cells, **shared})
        for at, cells in values.items()
    ).astype({"value": float, "error": float, "person": object})
    found = found[found["value"].notna()]
    found = found[found["at"].map(all).astype(bool)]
    if found.empty:
        raise table_error(table, "No row has both a value and a condition. Choose other columns.")
    found = found.assign(condition=found["at"].map(cache(folded)).factorize()[0])
    if found["condition"].nunique() > MAX_POINTS:
        problem = f"That makes over {MAX_POINTS:,} conditions. Group by fewer columns."
        raise table_error(table, problem)
    groups = found.groupby("condition")
    each_person = found.groupby(["condition", "person"])["value"].mean().groupby("condition")
    errors = each_person.sem().fillna(groups["error"].first().where(groups.size() == 1))
    return [
        {"at": at, "mean": _rounded(mean), "error": None if math.isnan(error) else _rounded(error)}
        for at, mean, error in zip(groups["at"].first(), each_person.mean(), errors, strict=True)
    ], len(found)


def _values(
    rows: Rows, roles: HumanRoles, measure: Measure, unit: Unit | None, notes: list[str]
) -> tuple[dict[int, Array], Unit]:
    """Return each column of values in seconds or as proportions, and the unit that they were in."""
    if not (places := roles.values(measure.of.lower())):
        raise table_error(roles.table, "No column holds the data. Choose one as value.")
    columns = [rows[at] for at in places]
    if measure.is_time:
        arrays, unit = times_in(columns, unit, notes)
    elif measure.of.lower() == "correct" or measure.equals is not None:
        arrays, unit = shares_in(columns, unit, notes)
    else:
        unit = unit or "s"
        arrays = [in_unit(column, column.numbers(), unit) for column in columns]
    values = dict(zip(places, arrays, strict=True))
    for at in values.keys() & roles.having(ERRORS):
        values[at] = 1 - values[at]
        notes.append(f"{roles.table.columns[at]}: errors, turned into the share correct.")
    return values, unit


def _standard_errors(rows: Rows, roles: HumanRoles, unit: Unit) -> Array | None:
    at = only_column(roles.table, roles.roles, SE)
    if at is None:
        return None
    own = units_named(roles.table, [at], TIMES if unit in TIMES else SHARES)
    return in_unit(rows[at], rows[at].numbers(), own[0] if own else unit)


def _rounded(number: float) -> float:
    return float(f"{number:.10g}")
