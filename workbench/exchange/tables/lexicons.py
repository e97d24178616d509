"""A lexicon from a table with a row for each word."""

from typing import Any, NamedTuple

from workbench.bulk import uncollected
from workbench.errors import SettingError
from workbench.exchange.tables.columns import (
    has_headings,
    labels_in,
    numbers_in,
    table_error,
    texts_in,
)
from workbench.exchange.tables.headings import (
    IGNORE,
    SLOT,
    ChosenRoles,
    Roles,
    bare,
    chosen_roles,
    column_for,
    columns_of,
    free_headings,
    holds_row_numbers,
    only_column,
    slot_name,
    words_of,
)
from workbench.exchange.tables.numbers import is_number
from workbench.names import counted
from workbench.project.lexicon import FREQUENCY, MAX_WORDS, Lexicon, words_text
from workbench.settings import validate
from workbench.tables import Table

ROLES = ("word", FREQUENCY, SLOT, IGNORE)

_MILLION = 10**6
_SCALES = {"zipf": "zipf", "lg10": "log10", "log10": "log10", "ln": "ln"}
_READ_AS = {"linear": "", "zipf": "Zipf values of ", "log10": "log10 of ", "ln": "natural logs of "}


class ImportedLexicon(NamedTuple):
    lexicon: Lexicon
    notes: list[str]


def lexicon_roles(table: Table, chosen: ChosenRoles = None) -> Roles:
    roles = chosen_roles(table, chosen, ROLES)
    if holds_row_numbers(table, 0):
        roles.setdefault(0, IGNORE)
    numeric = [_holds_numbers(texts_in(table, at, 20)) for at in range(table.shape[1])]
    for role in ("word", FREQUENCY):
        if not columns_of(roles, role):
            at = column_for(role, free_headings(table, roles), partly=role == FREQUENCY)
            kindred = [n for n, is_so in enumerate(numeric) if is_so == (role == FREQUENCY)]
            kindred = [n for n in kindred if n not in roles]
            if at is None and kindred and (role == "word" or not has_headings(table)):
                at = kindred[0]
            if at is not None:
                roles[at] = role
    return {at: roles.get(at, SLOT) for at in range(len(table.columns))}


def _holds_numbers(cells: list[str]) -> bool:
    return any(cells) and all(is_number(cell) or not cell for cell in cells)


@uncollected()
def lexicon_in(
    table: Table,
    columns: ChosenRoles = None,
    slot: str = "form",
    skip_incomplete: bool = False,
    **settings: Any,
) -> ImportedLexicon:
    """Make a lexicon whose `slot` holds the words. `settings` are such as `scale` and `uses`."""
    roles, notes = lexicon_roles(table, columns), list(table.attrs.get("notes", ()))
    word_at, frequency_at = (only_column(table, roles, role) for role in ("word", FREQUENCY))
    if word_at is None:
        raise table_error(table, "No column holds the words. Choose one as word.")
    if not 0 < len(table) <= MAX_WORDS:
        raise table_error(
            table, f"A lexicon takes from 1 to {MAX_WORDS:,} words, not {len(table):,}."
        )
    cells = {slot.lower(): texts_in(table, word_at)}
    needed = {word_at: "word"}
    if frequency_at is None:
        for name in ("scale", "uses"):
            if settings.get(name) is not None:
                raise SettingError(
                    name, "No column holds frequencies. Choose one, or leave it out."
                )
        notes.append("No column is chosen as frequency, so the words get no base levels.")
    else:
        settings["scale"] = settings.get("scale") or _scale(table, frequency_at)
        cells[FREQUENCY] = _frequencies(table, frequency_at, settings["scale"])
        needed[frequency_at] = FREQUENCY
    incomplete = set()
    for (at, what), column in zip(needed.items(), cells.values(), strict=False):
        if "" in column and not skip_incomplete:
            problem = f"There is no {what} here. Write one, or choose to skip incomplete rows."
            raise table_error(table, problem, column.index(""), at)
        incomplete |= {row for row, cell in enumerate(column) if not cell}
    for at in columns_of(roles, SLOT):
        name = slot_name(table.columns[at])
        while name in (*cells, FREQUENCY, "isa", "nil"):
            name = f"{name}-2"
        cells[name] = labels_in(table, at)
    rows = [row for at, row in enumerate(zip(*cells.values(), strict=True)) if at not in incomplete]
    if incomplete:
        notes.append(f"{counted(len(incomplete), 'incomplete row')} skipped.")
    given = {name: value for name, value in settings.items() if value is not None}
    try:
        lexicon = validate(Lexicon, given | {"words": words_text(list(cells), rows)})
    except SettingError as error:
        if error.key == "words":
            raise table_error(table, error.problem) from None
        raise
    if frequency_at is not None:
        lexicon, note = _weighed(lexicon, "uses" in given, table, frequency_at)
        notes.append(f"{table.columns[frequency_at]}: {note}")
    slots = ", ".join(lexicon.slots).lower()
    return ImportedLexicon(
        lexicon, [f"{counted(len(rows), 'word')}, with the slots {slots:.200}.", *notes]
    )


def _scale(table: Table, at: int) -> str:
    words = words_of(table.columns[at])
    scale = next((s for start, s in _SCALES.items() if any(w.startswith(start) for w in words)), "")
    if not scale and any(word.startswith(("log", "lg")) for word in words):
        raise table_error(
            table, "The base of these logarithms is not given. Choose the scale.", None, at
        )
    return scale or "linear"


def _frequencies(table: Table, at: int, scale: str) -> list[str]:
    numbers = numbers_in(table, at)
    for row, number in enumerate(numbers if scale == "linear" else ()):
        if number and number.value < 0:
            problem = "A frequency cannot be below 0. If these are logarithms, choose the scale."
            raise table_error(table, problem, row, at)
    return [f"{number.value:.15g}" if number else "" for number in numbers]


def _weighed(lexicon: Lexicon, keep_uses: bool, table: Table, at: int) -> tuple[Lexicon, str]:
    """Set the uses per unit of frequency. Frequencies that sum to over a million are counts."""
    scale = _READ_AS[lexicon.scale]
    if keep_uses:
        return lexicon, f"read as {scale}frequencies, with {lexicon.uses:g} uses for each unit."
    total = sum(map(lexicon.unscaled, lexicon.table.frequencies or ()))
    if total < 0.5 * _MILLION and {"count", "counts", "freqcount"} & {
        bare(table.columns[at]),
        *words_of(table.columns[at]),
    }:
        problem = (
            "These are counts, but too few for a whole corpus. Give the uses for each:"
            f" {lexicon.uses:g} divided by the corpus's size in millions of words."
        )
        raise table_error(table, problem, None, at)
    if total <= 1.5 * _MILLION:
        return lexicon, f"read as {scale}frequencies per million words."
    uses = float(f"{lexicon.uses * _MILLION / total:.4g}")
    note = f"read as {scale}counts among {total:,.0f} words, their sum. Each is {uses:g} uses."
    return lexicon.model_copy(update={"uses": uses}), note
