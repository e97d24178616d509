"""Finds a table's row of headings, and guesses from them what each column is."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from workbench.tables.numbers import is_missing, is_number

_SAMPLE = 60  # Rows.

# What people and programs call each kind of column. Earlier names are the better guesses.
NAMES = {
    "text": "text stimulus stim target word string letters probe sentence stimuli words item wort",
    "key": "key correctkey corrans corrkey correctanswer correctresponse corrresp cresp answer",
    "condition": "condition cond bedingung trialtype",
    "block": "block blockname phase",
    "timeout": "timeout deadline duration maxtime timelimit",
    "color": "color colour lettercolor lettercolour textcolor textcolour inkcolor ink",
    "copies": "copies weight repetitions nreps",
    "x": "x xpos posx screenx",
    "y": "y ypos posy screeny",
    "word": "word form spelling ortho orthography string text wordform lemma token wort mot item",
    "frequency": "subtlwf fpm frequencypermillion freqpermillion permillion freqpm zipf zipfvalue"
    " frequency freq freqcount count frequenz häufigkeit fréquence wf",
    "participant": "participant subject subj sub ssid sid pid vp pp id participantid subjectid"
    " subjectnr",
    "rt": "rt meanrt reactiontime responsetime latency readingtime rts",
    "correct": "correct accuracy acc corr pc iscorrect",
    "errors": "errorrate errors pe err",
    "sd": "sd stdev stddev standarddeviation",
    "other": "log n ans answer key keys",
    "se": "se sem stderr standarderror stderror",
}
_KNOWN = {name for role, names in NAMES.items() if role != "other" for name in names.split()}
_FILLERS = frozenset("ms msec s sec secs seconds milliseconds px in percent pct proportion".split())


def words_of(heading: str) -> list[str]:
    """`key_resp.RT`, `meanRT` and `Mean RT (ms)` all have the word rt."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", heading))
    return re.findall(r"[^\W_]+|%", spaced.casefold())


def bare(heading: str) -> str:
    """A heading without its case, its punctuation and its unit."""
    words = words_of(heading)
    return "".join([word for word in words if word not in _FILLERS and word != "%"] or words)


def is_known(heading: str) -> bool:
    return len(heading) < 100 and bare(heading) in _KNOWN


def column_for(role: str, headings: Sequence[str], partly: bool = False) -> int | None:
    """The column whose heading is the best name for a role or, `partly`, has it among its words."""
    names, whole = NAMES[role].split(), [bare(heading) for heading in headings]
    found = [whole.index(name) for name in names if name in whole]
    if partly:
        found += [at for name in names for at, h in enumerate(headings) if name in words_of(h)]
    return found[0] if found else None


def slot_name(heading: str) -> str:
    """A heading as one word that rules can use."""
    name = "-".join(re.findall(r"[\w-]+", normalize("NFC", heading).lower())).strip("-")
    return name if name[:1].isalpha() else f"column-{name}".strip("-")


def find_headings(rows: list[list[str]]) -> tuple[int, bool]:
    """Where the table starts, below any titles, and whether that row holds headings."""
    sample = [(at, row) for at, row in enumerate(rows[: 10 * _SAMPLE]) if any(row)][:_SAMPLE]
    if not sample:
        return next((at for at, row in enumerate(rows) if any(row)), 0), True
    body = [row for _, row in sample[(len(sample) + 1) // 3 :]]
    columns = {
        at: cells
        for at in range(max(map(len, body)))
        if len(cells := [row[at] for row in body if at < len(row) and row[at]]) > len(body) / 2
    }
    numeric = [at for at, cells in columns.items() if _mostly_numbers(cells)]
    needed = list(columns)[1:] if len(columns) > 2 or 0 in numeric[:1] else list(columns)
    full = [
        (at, row)
        for at, row in sample
        if all(each < len(row) and row[each] for each in needed or columns)
    ]
    if not full:
        return sample[0][0], True
    start, first = full[0]
    for at, row in full[:10]:
        if any(is_number(row[each]) for each in numeric if each < len(row)):
            break
        # With only words to go by, a title is told from a first stimulus by the gap below it.
        if _names_columns(row) and (numeric or at == start or not any(rows[at - 1])):
            return at, True
    if named := [at for at, row in sample if at < start and _names_columns(row) and len(row) > 1]:
        return named[-1], True  # Some column has no heading.
    if not numeric:
        return start, _names_columns(first)
    return start, _names_columns(first) or not all(
        is_number(first[at]) or is_missing(first[at]) for at in numeric if at < len(first)
    )


def _names_columns(row: list[str]) -> bool:
    return any(map(is_known, row))


def _mostly_numbers(cells: list[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return sum(map(is_number, present)) > len(present) / 2
