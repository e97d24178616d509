"""Numbers as people and programs write them: 1,234.5, 1.234,5, 1 234,5, 5e-3 or 97 %."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

Mark: TypeAlias = Literal["point", "comma"]

# What programs write for a number that is not there. Only columns of numbers know these.
MISSING = frozenset(
    ["", *"na n/a nan none null undefined . - -- [] #n/a #null! #div/0! #value! #".split()]
)
# These name no person and no condition either.
NO_VALUE = frozenset("n/a N/A #N/A #NULL! #DIV/0! #VALUE! #REF! #NAME? #NUM!".split())
_PLAIN = re.compile(r"-?[0-9]{1,15}(?:\.[0-9]{1,20})?")
_DRESSED = re.compile(r"\[?([+-]?[0-9.,][0-9.,' ]*?)(e[+-]?[0-9]{1,2})? ?(%|ms|s|)\]?", re.I)
_WITH_POINT = re.compile(
    r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[0-9]+)(?:[.][0-9]*)?|[.][0-9]+)"
)
_SWAPPED = str.maketrans(".,", ",.")
_FULL_WIDTH = {0xFEE0 + ord(sign): ord(sign) for sign in "0123456789.,-%"}
_LOOK_ALIKES = str.maketrans("\u2212\u00a0\u202f\u2009\u2019", "-   '") | _FULL_WIDTH


class Number(NamedTuple):
    value: float
    unit: str = ""  # If the cell names one: %, ms or s.


class AmbiguousNumber(ValueError):
    pass


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def read_number(cell: str, mark: Mark | None) -> Number | None:
    """Read a cell as a number. Without a `mark`, one such as 1,234 raises `AmbiguousNumber`."""
    if mark == "point" and _PLAIN.fullmatch(cell):
        return Number(float(cell))
    readings = _readings(cell)
    if len(set(readings.values())) < 2:
        return next(iter(readings.values()), None)
    if mark:
        return readings[mark]
    small, large = sorted((number.value for number in readings.values()), key=abs)
    raise AmbiguousNumber(f"{cell} could mean {small:g} or {large:.0f}. Choose the decimal mark.")


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell) or _readings(cell))


def mark_shown_by(cells: Iterable[str]) -> Mark | None:
    """Return the decimal mark of the cells that can be read in only one way, if they agree."""
    marked = (cell for cell in cells if "," in cell or "." in cell)
    marks = {next(iter(found)) for cell in marked if len(found := _readings(cell)) == 1}
    return marks.pop() if len(marks) == 1 else None


def _readings(cell: str) -> dict[Mark, Number]:
    if len(cell) > 40 or not (parts := _DRESSED.fullmatch(cell.translate(_LOOK_ALIKES))):
        return {}
    digits, exponent, unit = parts[1], parts[2] or "", parts[3].lower()
    spellings: dict[Mark, str] = {"point": digits, "comma": digits.translate(_SWAPPED)}
    return {
        mark: Number(float(re.sub("[,' ]", "", text) + exponent), unit)
        for mark, text in spellings.items()
        if _WITH_POINT.fullmatch(text) and not (exponent and "," in text)
    }
