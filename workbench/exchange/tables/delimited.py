"""Cuts CSV and other delimited text into cells, as Excel, R, SPSS and PsychoPy write them."""

import csv
import re
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

from workbench.errors import FileError
from workbench.exchange.tables.headings import is_known
from workbench.exchange.tables.limits import check_size
from workbench.exchange.tables.numbers import is_number
from workbench.tables import unguarded

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " ", "none": "\x1f"}

_SAMPLE = 100  # Rows.
_EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=\n)', re.IGNORECASE)
_QUOTED = r'"(?:[^"]++|"")*+"'
_BARE_IN_R = {"", "NA", "NaN", "Inf", "-Inf", "TRUE", "FALSE"}


class RawRows(NamedTuple):
    """Rows of any length, each with the line that it starts on."""

    rows: list[list[str]]
    lines: list[int]


def split_text(text: str, source: object, separator: str | None = None) -> tuple[RawRows, str]:
    """Cut text with plain line ends into rows of cells. Also return the separator's name."""
    check_size(source, rows=text.count("\n"))
    if hint := _EXCEL_HINT.match(text):
        text = text[hint.end() :]
        separator = separator or next((n for n, s in SEPARATORS.items() if s == hint[1]), None)
    separator = separator or _likeliest_separator(text)
    sign = SEPARATORS[separator]
    check_size(source, cells=max(text.count(sign), text.count('"') // 2))
    if _quotes_all_text(text, sign):  # So a bare NA is R's missing value, and "NA" is a word.
        bare = rf"({_QUOTED})|(?<![^{sign}\n])NA(?![^{sign}\n])"
        text = re.sub(bare, lambda found: found[1] or '""', text)
    grid = _split(text, sign, source)
    _tidy(grid.rows, text)
    if _lacks_first_heading(grid.rows, text):
        next(filter(any, grid.rows)).insert(0, "")
    return grid, separator


def _split(text: str, sign: str, source: object) -> RawRows:
    try:
        grid = _records(text, sign, source)
        if sign != "\t" or '"' not in text or not any(map(_swallows_rows, grid.rows)):
            return grid
    except FileError:
        if '\\"' in text:  # R's write.table puts a backslash before a quote.
            return _split(text.replace('\\"', '""'), sign, source)
        if sign not in ("\t", SEPARATORS["none"]):
            raise
    return _records(text, sign, source, quotes=False)  # They are part of the text.


def _swallows_rows(row: list[str]) -> bool:
    return any("\n" in cell and "\t" in cell for cell in row)


def _records(text: str, sign: str, source: object, quotes: bool = True, most: int = 0) -> RawRows:
    reader = csv.reader(
        (f"{line}\n" for line in text.removesuffix("\n").split("\n")),
        delimiter=sign,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    grid, line = RawRows([], []), 1
    shared: dict[str, str] = {}  # Equal cells become one string, which saves memory and time.
    try:
        for row in islice(reader, most or None):
            grid.rows.append([*map(shared.setdefault, row, row)])
            grid.lines.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            problem = f"A cell is over the limit of {csv.field_size_limit():,} characters."
            raise FileError(
                source, f"{problem} Look for a quote that is not closed.", line
            ) from None
        problem = 'A quote is not closed, or text follows it. Inside quotes, write a quote as "".'
        raise FileError(source, problem, line) from None
    return grid


def _tidy(rows: list[list[str]], text: str) -> None:
    """Strip the spaces around cells, unless they stand in quotes, and guards against formulas."""
    quoted = (
        re.findall(_QUOTED, text) if '"' in text and re.search(r'"\s[^"]*"|[^\S\n]"', text) else ()
    )
    padded = {c for q in quoted if (c := q[1:-1].replace('""', '"')) != c.strip()}
    guarded = "'" in text
    for row in rows:
        row[:] = [c if c in padded else c.strip() for c in row] if padded else map(str.strip, row)
        if guarded:
            row[:] = map(unguarded, row)


def _sample(text: str, sign: str) -> list[list[str]]:
    """Return the first rows that are not blank; none, if this cannot be the separator."""
    for attempt in (text, text.replace('\\"', '""')):
        try:
            return [row for row in _records(attempt, sign, "", most=_SAMPLE).rows if any(row)]
        except FileError:
            continue
    lines = text.split("\n", _SAMPLE)[:_SAMPLE] if sign == "\t" else []
    return [line.split(sign) for line in lines if line.strip()]


def _likeliest_separator(text: str) -> str:
    """Find the separator that gives most rows the same width. A tie goes to the rarer sign."""
    start = text[: 2**20]
    scores = {
        name: _evenness(start, SEPARATORS[name]) for name in ("tab", "semicolon", "comma", "bar")
    }
    if _is_prose(start):
        return "none"
    if max(scores.values()):
        return max(scores, key=scores.__getitem__)
    rows = _sample(start, " ")
    if len({len(row) for row in rows[1:]}) == 1 and len(rows[1]) > 1:
        is_quoted = start.lstrip().startswith('"')
        if is_quoted or (all(any(map(is_number, row)) for row in rows[1:]) and len(rows[0]) > 1):
            return "space"
    # A quote that is out of place is then reported, if the first line has a separator.
    first = re.sub(_QUOTED, "", start.lstrip().partition("\n")[0])
    return next((name for name in scores if SEPARATORS[name] in first), "none")


def _is_prose(text: str) -> bool:
    """Return whether its commas are those of sentences: before a space, and among many words."""
    lines = [line for line in text.split("\n", _SAMPLE)[:_SAMPLE] if line.strip()]
    if not any(", " in line for line in lines) or re.search(r'\t|;\S|\||,\S|(?:^|\n)"', text):
        return False
    cells = [line.split(", ") for line in lines]
    is_headed = len(cells[0]) > 1 and any(map(is_known, cells[0]))
    parts = [part for row in cells for part in row]
    has_phrases = sum(" " in part.strip() for part in parts) > len(parts) / 2
    return has_phrases and not is_headed and not any(map(is_number, parts))


def _evenness(text: str, sign: str) -> float:
    rows = _sample(text, sign)
    widths = [len(row) for row in rows]
    table = widths[next((at for at, width in enumerate(widths) if width > 1), len(widths)) :]
    wide = Counter(width for width in table if width > 1)
    if wide.total() <= len(table) / 2 or len(table) < len(widths) / 5:
        return 0
    return max(wide.values()) + 0.5 * _lacks_first_heading(rows, text)


def _lacks_first_heading(rows: list[list[str]], text: str) -> bool:
    """R's write.table starts each row with its name, and gives those no heading."""
    headings, *body = list(islice(filter(any, rows), _SAMPLE)) or [[]]
    if not body or any(len(row) != len(headings) + 1 for row in body):
        return False
    names = [row[0] for row in body]
    is_numbered = all(name.isdecimal() and len(name) < 10 for name in names)
    return (is_numbered and all(int(a) < int(b) for a, b in pairwise(names))) or all(
        line.startswith('"') for line in text.lstrip().split("\n", 2)[:2]
    )


def _quotes_all_text(text: str, sign: str) -> bool:
    if not text.startswith('"') or "NA" not in text:
        return False
    start = text[: 2**16].rpartition("\n")[0].replace('\\"', "")
    bare = re.split(f"[{sign}\n]", re.sub(f'{_QUOTED}|"[^"]*', "", start))
    return all(cell in _BARE_IN_R or is_number(cell) or cell[0].isdigit() for cell in bare)
