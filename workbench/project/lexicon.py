"""A lexicon: a table of words with their frequencies, which the project holds as CSV text."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, Self

from pydantic import field_validator, model_validator

from workbench.bulk import uncollected
from workbench.errors import suggest
from workbench.language.reader import is_plain_symbol
from workbench.settings import Settings, setting

MAX_WORDS, MAX_COLUMNS = 300_000, 100
FREQUENCY = "frequency"
MOST_USES = 10**12

_SECONDS_A_YEAR = 365 * 24 * 3600
_UNSCALED: dict[str, Callable[[float], float]] = {
    "log10": lambda frequency: 10**frequency,
    "ln": math.exp,
    "zipf": lambda frequency: 10 ** (frequency - 3),
}


class Words(NamedTuple):
    """A lexicon's table. The first column holds the words."""

    columns: tuple[str, ...]
    rows: list[list[str]]
    frequencies: list[float] | None


class Lexicon(Settings):
    type: str = setting("word", "Chunk type", "What rules may call its chunks after isa.")
    scale: Literal["linear", "log10", "ln", "zipf"] = setting(
        "linear", "Frequency scale", "How the frequencies are written. Zipf 3 is 1 per million."
    )
    uses: float = setting(
        112.5,
        "Uses per unit",
        "Past uses of a word whose frequency is 1. The default suits frequencies per million.",
        gt=0,
        le=MOST_USES,
    )
    years: float = setting(
        15.0, "Years of use", "The time over which the uses are spread.", "years", ge=1e-7, le=200
    )
    decay: float = setting(
        0.5,
        "Decay without :bll",
        "d for the fixed base levels of a model with no :bll.",
        gt=0,
        lt=1,
    )
    strings: tuple[str, ...] = setting(
        (), "String columns", "Further columns whose cells are strings, not numbers or symbols."
    )
    words: str = setting(
        "form,frequency\n",
        "Words",
        "CSV with headings. The first column holds the words; all but frequency become slots.",
    )

    @field_validator("type")
    @classmethod
    def _one_word(cls, name: str) -> str:
        check_name(name, "a chunk type")
        return name

    @field_validator("words")
    @classmethod
    def _readable(cls, text: str) -> str:
        read_words(text)
        return text

    @model_validator(mode="after")
    def _fits_its_words(self) -> Self:
        columns, _, frequencies = self.table
        if self.scale == "linear" and frequencies and min(frequencies) < 0:
            raise ValueError("A frequency is below 0. If they are logarithms, choose the scale.")
        for name in self.strings:
            if name.lower() not in columns:
                remedy = suggest(name, columns, "Remove it from the string columns.")
                raise ValueError(f"The lexicon has no column called {name}. {remedy}")
        return self

    @property
    def table(self) -> Words:
        return read_words(self.words)

    @property
    def slots(self) -> tuple[str, ...]:
        return tuple(name.upper() for name in self.table.columns if name != FREQUENCY)

    @property
    def age_s(self) -> int:
        """How long before the run its chunks were created."""
        return round(self.years * _SECONDS_A_YEAR)

    def unscaled(self, frequency: float) -> float:
        return frequency if self.scale == "linear" else _UNSCALED[self.scale](min(frequency, 100))

    def past_uses(self, frequency: float) -> int:
        """Return how often a word has been used: at least once, since it is in the lexicon."""
        return max(1, round(min(self.unscaled(frequency) * self.uses, MOST_USES)))

    def base_level(self, uses: int, decay: float) -> float:
        """B = ln(n / (1 - d)) - d ln L, for n uses evenly spread over L seconds."""
        return math.log(uses / (1 - decay)) - decay * math.log(self.age_s)


def check_name(name: str, what: str) -> None:
    if not is_plain_symbol(name.upper()) or name[0] in "=:#.<>" or name.lower() in ("isa", "-"):
        raise ValueError(f"“{name:.40}” cannot name {what}. Use one word, such as part-of-speech.")


def words_text(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *rows])
    return text.getvalue()


@lru_cache(maxsize=8)  # So that a lexicon is read once, however often the project changes.
@uncollected()
def read_words(text: str) -> Words:
    """Return the table in a CSV text. A `ValueError` names the row, not counting the headings."""
    if max(text.count("\n"), text.count("\r")) > MAX_WORDS + 1:
        raise ValueError(f"The lexicon is over the limit of {MAX_WORDS:,} words. Remove some.")
    try:
        rows = [row for row in csv.reader(io.StringIO(text, newline=""), strict=True) if row]
    except csv.Error as error:
        raise ValueError(f"The words are not valid CSV ({error}). Check the quotes.") from None
    columns = _columns(rows.pop(0) if rows else [])
    for number, row in enumerate(rows, 1):
        if len(row) != len(columns):
            raise ValueError(
                f"Row {number} ({row[0]:.40}) has {len(row)} cells under {len(columns)} headings."
                " Give it one for each, with quotes around any that holds a comma."
            )
        if not row[0]:
            raise ValueError(f"Row {number} has no word. Write one, or delete the row.")
    return Words(columns, rows, _frequencies(columns, rows))


def _columns(headings: list[str]) -> tuple[str, ...]:
    columns = tuple(heading.strip().lower() for heading in headings)
    if not columns or columns[0] == FREQUENCY:
        raise ValueError("The first line must name the columns, words first: form,frequency.")
    if len(columns) > MAX_COLUMNS:
        raise ValueError(f"The lexicon is over the limit of {MAX_COLUMNS} columns. Remove some.")
    for name in columns:
        check_name(name, "a slot")
        if columns.count(name) > 1:
            raise ValueError(f"Two columns are called {name}. Rename one.")
    return columns


def _frequencies(columns: tuple[str, ...], rows: list[list[str]]) -> list[float] | None:
    if FREQUENCY not in columns:
        return None
    at, found = columns.index(FREQUENCY), []
    for number, row in enumerate(rows, 1):
        try:
            found.append(frequency_in(row[at]))
        except ValueError as error:
            raise ValueError(f"Row {number} ({row[0]:.40}): {error}") from None
    return found


def frequency_in(cell: str) -> float:
    try:
        if math.isfinite(frequency := float(cell)):
            return frequency
    except ValueError:
        pass
    raise ValueError(f"“{cell:.40}” is not a frequency. Write a number like 12.5.")
