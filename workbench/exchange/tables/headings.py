"""Finds a table's row of headings, and each column's role: guessed, unless the user says."""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import islice, takewhile
from typing import TypeAlias
from unicodedata import normalize

from workbench.errors import SettingError, suggest
from workbench.exchange.tables.columns import find_column, has_headings, table_error, texts_in
from workbench.exchange.tables.numbers import is_missing, is_number
from workbench.tables import Table

_SAMPLE = 60  # Rows.

# What people and programs call each kind of column. Earlier names are the better guesses.
NAMES = {
    "text": "text stimulus stim target word string letters probe sentence stimuli words item wort",
    "key": "key correctkey corrans correctans corrkey correctanswer correctresponse corrresp cresp"
    " correctresp corans corranswer corrresponse correctbutton answer",
    "say": "say correctwords spokenanswer spokenresponse vocalresponse correctspeech",
    "condition": "condition cond bedingung trialtype",
    "block": "block blockname phase",
    "timeout": "timeout deadline duration maxtime timelimit",
    "color": "color colour lettercolor lettercolour textcolor textcolour inkcolor ink",
    "copies": "copies weight repetitions nreps",
    "x": "x xpos posx screenx",
    "y": "y ypos posy screeny",
    "word": "word form spelling ortho orthography string text wordform lemma token wort mot item",
    "frequency": "subtlwf fpm frequencypermillion freqpermillion permillion freqpm zipf zipfvalue"
    " frequency freq freqcount count frequenz häufigkeit fréquence wf lg10wf",
    "participant": "participant subject subj sub ssid sid pid vp pp id participantid subjectid"
    " subjectnr",
    "rt": "rt meanrt reactiontime responsetime latency readingtime rts",
    "correct": "correct accuracy acc corr pc iscorrect",
    "errors": "errorrate errors pe err",
    "sd": "sd stdev stddev standarddeviation",
    "se": "se sem stderr standarderror stderror",
}
_KNOWN = {name for names in NAMES.values() for name in names.split()}
_FILLERS = frozenset("ms msec s sec secs seconds milliseconds px in percent pct proportion".split())
_EPRIME_TYPES = {"STRING", "INTEGER", "DOUBLE", "FLOAT", ""}
IGNORE, SLOT = "ignore", "slot"

Roles: TypeAlias = dict[int, str]  # By the columns' positions.
ChosenRoles: TypeAlias = Mapping[str, str] | None  # Roles by heading, as users give them.


def words_of(heading: str) -> list[str]:
    """Split a heading into words: `key_resp.RT`, `meanRT` and `Mean RT (ms)` all have rt."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", heading))
    return re.findall(r"[^\W_]+|%", spaced.casefold())


def bare(heading: str) -> str:
    """Return a heading without its case, its punctuation and its unit."""
    words = words_of(heading)
    return "".join([word for word in words if word not in _FILLERS and word != "%"] or words)


def is_known(heading: str) -> bool:
    return len(heading) < 100 and bare(heading) in _KNOWN


def column_for(role: str, headings: Sequence[str], partly: bool = False) -> int | None:
    """Find the column whose heading best names a role or, `partly`, has it among its words."""
    names, whole = NAMES[role].split(), [bare(heading) for heading in headings]
    found = [whole.index(name) for name in names if name in whole]
    if partly:
        found += [at for name in names for at, h in enumerate(headings) if name in words_of(h)]
    return found[0] if found else None


def slot_name(heading: str) -> str:
    """Turn a heading into one word that rules can use."""
    name = "-".join(re.findall(r"[\w-]+", normalize("NFC", heading).lower())).strip("-")
    return name if name[:1].isalpha() else f"column-{name}".strip("-")


def find_headings(rows: list[list[str]]) -> tuple[int, bool]:
    """Return the row where the table starts, below any titles, and whether it holds headings."""
    sample = dict(islice(((at, row) for at, row in enumerate(rows) if any(row)), _SAMPLE))
    if set(next(iter(sample.values()))) <= _EPRIME_TYPES and len(sample) > 3:
        return [*sample][3], True  # Below each column's type, kind and level.
    width = max(map(len, sample.values()))
    sample = {at: row + [""] * (width - len(row)) for at, row in sample.items()}
    body = list(sample.values())[(len(sample) + 1) // 3 :]
    filled = [[cell for cell in cells if cell] for cells in zip(*body, strict=True)]
    used = [at for at, cells in enumerate(filled) if len(cells) > len(body) / 2]
    numeric = [at for at in used if _mostly_numbers(filled[at])]
    # A first column may have no heading, as R's row names have not.
    needed = used[1:] if len(used) > 2 or (len(used) == 2 and 0 in numeric) else used
    full = [at for at, row in sample.items() if all(row[each] for each in needed)] or [*sample]

    def names_columns(at: int) -> bool:
        """A word that comes again further down, such as the condition "target", is no heading."""
        below = [row for other, row in sample.items() if other > at and row != sample[at]]
        named = [column for column, cell in enumerate(sample[at]) if is_known(cell)]
        return any(all(row[each] != sample[at][each] for row in below) for each in named)

    def has_numbers(at: int) -> bool:
        return any(is_number(sample[at][each]) for each in numeric)

    for at in takewhile(lambda at: not has_numbers(at), full[:10]):
        # With only words to go by, a title is told from a first stimulus by the gap below it.
        if names_columns(at) and (numeric or at == full[0] or not any(rows[at - 1])):
            return at, True
    start = full[0]
    for at in reversed([at for at in sample if at < start and not has_numbers(at)]):
        if names_columns(at) and len(rows[at]) > 1:  # Some column has no heading.
            return at, True
    above = [sample[start][each] for each in numeric if not is_missing(sample[start][each])]
    is_by_person = column_for("participant", sample[start][:1]) is not None  # Then 1, 2, 3 may be.
    return start, not all(map(is_number, above)) or (is_by_person and len(numeric) > 1)


def _mostly_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return sum(map(is_number, present)) > len(present) / 2


def chosen_roles(
    table: Table, chosen: ChosenRoles, known: Sequence[str], allows: Callable[[str], object] = bool
) -> Roles:
    """Check the user's roles: each is `known`, or has a dot in it and `allows` accepts it."""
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
    """Return the headings, with a blank for each column that already has its role."""
    return ["" if at in roles else heading for at, heading in enumerate(table.columns)]


def is_unnamed(table: Table, column: int) -> bool:
    return table.columns[column] == f"column {column + 1}"


def holds_row_numbers(table: Table, column: int) -> bool:
    """Return whether a column only numbers the rows, as R and pandas write it."""
    is_extra = column == 0 and has_headings(table) and is_unnamed(table, 0)
    return bool(is_extra) and all(cell.isdecimal() for cell in texts_in(table, 0))
