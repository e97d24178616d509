"""Brings times to seconds and shares to proportions. What is in doubt is asked, never assumed."""

from collections.abc import Collection, Iterable, Sequence
from statistics import median
from typing import Literal, NamedTuple, TypeAlias

from workbench.errors import SettingError
from workbench.exchange.tables.columns import table_error
from workbench.exchange.tables.headings import words_of
from workbench.exchange.tables.numbers import Number
from workbench.tables import Table

Unit: TypeAlias = Literal["s", "ms", "percent", "proportion"]
TIMES: tuple[Unit, ...] = ("s", "ms")
SHARES: tuple[Unit, ...] = ("proportion", "percent")
TITLES = {"s": "seconds", "ms": "milliseconds", "percent": "percent", "proportion": "proportions"}

_DIVISORS = {"s": 1, "ms": 1000, "percent": 100, "%": 100, "proportion": 1}
_WORDS: dict[Unit, str] = {
    "s": "s sec secs seconds",
    "ms": "ms msec msecs millisecond milliseconds",
    "percent": "% percent percentage pct",
    "proportion": "prop proportion probability",
}
# The typical sizes at which a unit is taken from the numbers alone, and believed in a heading.
_SURE = {"s": (0, 20), "ms": (100, float("inf")), "proportion": (0, 1), "percent": (50, 100)}
_CREDIBLE = {"s": (0, 200), "ms": (10, float("inf")), "proportion": (0, 1), "percent": (1.01, 100)}


class ColumnUnit(NamedTuple):
    unit: Unit
    note: str


def unit_of(
    table: Table,
    numbers: dict[int, list[Number | None]],
    units: Sequence[Unit],
    chosen: Unit | None,
) -> ColumnUnit:
    """Work out the one unit of some columns of numbers, among `TIMES` or `SHARES`."""
    first = next(iter(numbers))
    names = ", ".join(table.columns[at] for at in numbers)
    if chosen is not None:
        if chosen not in units:
            raise SettingError("unit", f"For {names:.60}, choose {' or '.join(units)}.")
        return ColumnUnit(chosen, f"{names:.60}: read as {TITLES[chosen]}.")
    cells = [number for column in numbers.values() for number in column if number and number.value]
    sizes = [number.value for number in cells if not number.unit]
    named = units_named(table, numbers, units, {number.unit for number in cells})
    if not sizes:
        return ColumnUnit(next(iter(named or units)), "")
    size = median(sizes) if units == TIMES else max(sizes)
    ranges = _CREDIBLE if named else _SURE
    fitting = [unit for unit in named or units if ranges[unit][0] <= size <= ranges[unit][1]]
    if len(fitting) != 1 or len(named) > 1:
        doubt = f"is an odd size for {TITLES[named[0]]}" if named else "could be in either unit"
        raise table_error(
            table, f"{size:g} {doubt}. Choose the unit: {' or '.join(units)}.", None, first
        )
    reason = "as the table says" if named else "going by the size of the numbers"
    return ColumnUnit(fitting[0], f"{names:.60}: read as {TITLES[fitting[0]]}, {reason}.")


def units_named(
    table: Table, columns: Iterable[int], units: Sequence[Unit], in_cells: Collection[str] = ()
) -> list[Unit]:
    said = set(in_cells).union(*(words_of(table.columns[at]) for at in columns))
    return [unit for unit in units if said.intersection(_WORDS[unit].split())]


def converted(numbers: list[Number | None], unit: Unit) -> list[float | None]:
    """Convert to seconds or proportions. A cell that names its own unit keeps to that."""
    return [n and round(n.value / _DIVISORS[n.unit or unit], 12) for n in numbers]
