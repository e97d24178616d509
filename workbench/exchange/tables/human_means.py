"""A measure's published means, from a table of the means of conditions or of participants."""

import math
from functools import cache

from workbench.exchange.tables.columns import labels_in, numbers_in, table_error
from workbench.exchange.tables.headings import only_column
from workbench.exchange.tables.human_roles import BY, ERRORS, SE, HumanRoles, heading_level
from workbench.exchange.tables.human_values import shares_in, times_in
from workbench.exchange.tables.units import SHARES, TIMES, Unit, converted, units_named
from workbench.tasks.measures import MAX_POINTS, Measure, folded


def grouping_of(roles: HumanRoles, measure: Measure) -> dict[str, int | None]:
    """Return each name to group by, with its column; None if its levels are headings."""
    names = [roles.roles[at].removeprefix(BY) for at in sorted(roles.grouping())]
    by = {name: only_column(roles.table, roles.roles, BY + name) for name in names}
    if len(roles.values(measure.of.lower())) > 1:
        by[next(n for n in (*measure.by, "condition", "block", "a heading") if n not in by)] = None
    return {name: by[name] for name in (*(n for n in measure.by if n in by), *by)}


def means_in(
    roles: HumanRoles,
    measure: Measure,
    people: list[str | None],
    unit: Unit | None,
    notes: list[str],
) -> tuple[list[dict[str, object]], int]:
    """Return a `HumanMean`'s settings for each condition, and how many values they rest on.

    `people` has each row's participant, or None for a row that is left out.
    """
    import pandas as pd

    table, by = roles.table, grouping_of(roles, measure)
    values, unit = _values(roles, measure, unit, notes)
    levels = {at: labels_in(table, at) for at in by.values() if at is not None}

    def conditions(heading: str) -> list[tuple[str, ...]]:
        parts = [
            [heading_level(heading, roles.levels.get(name, ())) or heading] * len(table)
            if at is None
            else levels[at]
            for name, at in by.items()
        ]
        return list(zip(*parts, strict=True)) if parts else [()] * len(table)

    shared = {"person": people, "error": _standard_errors(roles, unit)}
    found = pd.concat(
        pd.DataFrame({"at": conditions(roles.headings[at]), "value": cells, **shared})
        for at, cells in values.items()
    ).astype({"value": float, "error": float, "person": object})
    found = found[found["person"].notna() & found["value"].notna()]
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
    roles: HumanRoles, measure: Measure, unit: Unit | None, notes: list[str]
) -> tuple[dict[int, list[float | None]], Unit]:
    """Return each column of values in seconds or as proportions, and the unit that they were in."""
    table, of = roles.table, measure.of.lower()
    if not (places := roles.values(of)):
        raise table_error(table, "No column holds the data. Choose one as value.")
    if measure.is_time:
        return times_in(table, places, unit, notes)
    if of != "correct" and measure.equals is None:
        return {at: converted(numbers_in(table, at), unit or "s") for at in places}, unit or "s"
    shares, unit = shares_in(table, places, unit, notes)
    for at in set(places) & set(roles.having(ERRORS)):
        shares[at] = [None if share is None else 1 - share for share in shares[at]]
        notes.append(f"{table.columns[at]}: errors, turned into the share correct.")
    return shares, unit


def _standard_errors(roles: HumanRoles, unit: Unit) -> list[float | None] | None:
    at = only_column(roles.table, roles.roles, SE)
    if at is None:
        return None
    own = units_named(roles.table, [at], TIMES if unit in TIMES else SHARES)
    return converted(numbers_in(roles.table, at), own[0] if own else unit)


def _rounded(number: float) -> float:
    return float(f"{number:.10g}")
