"""What each column of a table is to be: guessed from its heading, unless the user says."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from workbench.errors import SettingError, suggest
from workbench.exchange.tables.columns import (
    find_column,
    has_headings,
    table_error,
    texts_in,
)
from workbench.tables import Table

IGNORE, SLOT = "ignore", "slot"

Roles: TypeAlias = dict[int, str]  # By the columns' positions.
Chosen: TypeAlias = Mapping[str, str] | None  # Roles by heading, as users give them.


def chosen_roles(
    table: Table, chosen: Chosen, known: Sequence[str], allows: Callable[[str], object] = bool
) -> Roles:
    """A role is one of the `known`, or has a dot in it and is one that `allows` accepts."""
    roles = {}
    for heading, written in (chosen or {}).items():
        role = written.strip().lower()
        if role not in known and not ("." in role and allows(role)):
            remedy = suggest(role, known, f"Choose one of {', '.join(known)}.")
            raise SettingError(heading, f"A column cannot be {written}. {remedy}")
        roles[find_column(table, heading)] = role
    return roles


def guess(roles: Roles, at: int | None, role: str) -> None:
    """Give a column a role, unless it has one, or another column has that."""
    if at is not None and at not in roles and (role == IGNORE or role not in roles.values()):
        roles[at] = role


def columns_of(roles: Roles, *wanted: str) -> list[int]:
    return sorted(at for at, role in roles.items() if role in wanted)


def only_column(table: Table, roles: Roles, role: str) -> int | None:
    found = columns_of(roles, role)
    if len(found) > 1:
        names = " and ".join(table.columns[at] for at in found)
        raise table_error(table, f"The columns {names:.200} are each chosen as {role}. Choose one.")
    return found[0] if found else None


def free_headings(table: Table, roles: Roles) -> list[str]:
    """The headings, with a blank for each column that has its role."""
    return ["" if at in roles else heading for at, heading in enumerate(table.columns)]


def is_unnamed(table: Table, column: int) -> bool:
    return table.columns[column] == f"column {column + 1}"


def holds_row_numbers(table: Table, column: int) -> bool:
    """As R and pandas write them."""
    is_extra = column == 0 and has_headings(table) and is_unnamed(table, 0)
    return bool(is_extra) and all(cell.isdecimal() for cell in texts_in(table, 0))
