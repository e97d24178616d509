"""The head of a `.POMDP` file: its discount, its names and its start."""

import re
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import suggest
from workbench.tasks.pomdp.model import Array
from workbench.tasks.pomdp.tokens import HEADER, RESERVED, Token, Tokens

MOST_NAMES = {"states": 3000, "actions": 200, "observations": 1000}
MOST_CELLS = 10_000_000  # In any one table: 80 MB.
TOLERANCE = 1e-5  # How far from 1 a row of probabilities may add up.

_LONGEST_GUESSED = 40  # Finding the name nearest to a longer word can take seconds.
_NAME = re.compile(r"[^\W\d_][\w-]*")
_EXAMPLES = dict(zip(HEADER, ("0.95", "reward", "2", "2", "2"), strict=True))


class Axis:
    """The states, the actions or the observations. Those without names go by their numbers."""

    def __init__(self, kind: str, names: tuple[str, ...]) -> None:
        self.kind, self.names, self.size = kind, names, len(names)
        self._indices = {str(at): at for at in range(self.size)}
        self._indices |= {name: at for at, name in enumerate(names)}

    def find(self, word: str) -> int | None:
        return self._indices.get(word)

    def unknown(self, word: str) -> str:
        remedy = f"Write one of their names, or a number from 0 to {self.size - 1}."
        spelt = {name.lower(): name for name in self.names}
        if word.lower() in spelt:
            remedy = f"Case matters: write {spelt[word.lower()]}."
        elif not word.isdigit() and len(word) <= _LONGEST_GUESSED:
            remedy = suggest(word, self.names, remedy)
        return f"“{word:.40}” is not one of the {self.kind}. {remedy}"

    def read(self, tokens: Tokens) -> int:
        token = tokens.take()
        if not token.text:
            tokens.fail(token, f"The file ends where one of the {self.kind} belongs. Add it.")
        number = token.whole_number
        if (index := self.find(token.text if number is None else str(number))) is None:
            tokens.fail(token, self.unknown(token.text))
        return index


class Header(NamedTuple):
    discount: float
    values: str  # Reward or cost.
    states: Axis
    actions: Axis
    observations: Axis


def read_header(tokens: Tokens) -> Header:
    found: dict[str, Any] = {}
    places = {}
    while tokens.next.text in HEADER:
        word = tokens.take()
        places[word.text] = word
        if word.text in found:
            tokens.fail(word, f"{word} is given twice. Remove one of the two.")
        tokens.colon(word)
        found[word.text] = _read_value(tokens, word)
    for name in HEADER:
        if name not in found:
            problem = f"There is no “{name}:” before {tokens.next}."
            tokens.fail(tokens.next, f"{problem} Add a line like {name}: {_EXAMPLES[name]}")
    header = Header(**found)
    widest = max(header.states.size, header.observations.size)
    check_size(tokens, places["states"], header.actions.size * header.states.size * widest)
    return header


def check_size(tokens: Tokens, place: Token, cells: int) -> None:
    if cells > MOST_CELLS:
        problem = f"This needs a table of {cells:,} numbers, and the limit is {MOST_CELLS:,}."
        tokens.fail(place, f"{problem} Use fewer states, actions or observations.")


def _read_value(tokens: Tokens, word: Token) -> Any:
    first = tokens.next
    if word.text == "discount":
        if not 0 <= (discount := tokens.number()) <= 1:
            tokens.fail(first, f"The discount cannot be {first}. Write a number from 0 to 1.")
        return discount
    if word.text == "values":
        if first.text not in ("reward", "cost"):
            tokens.fail(first, f"The values cannot be {first}. Write reward or cost.")
        return tokens.take().text
    return _read_axis(tokens, word)


def _read_axis(tokens: Tokens, word: Token) -> Axis:
    kind, most = word.text, MOST_NAMES[word.text]
    names: dict[str, None] = {}
    if (count := tokens.next.whole_number) is not None:
        tokens.take()
    else:
        while not tokens.at_statement and len(names) <= most:
            names[_read_name(tokens, names)] = None
        count = len(names)
    if count == 0:
        tokens.fail(word, f"There are no {kind}. Give their number, or their names.")
    if count > most:
        tokens.fail(word, f"There are more {kind} than the limit of {most:,}. Use fewer.")
    return Axis(kind, tuple(names or map(str, range(count))))


def _read_name(tokens: Tokens, taken: dict[str, None]) -> str:
    token = tokens.take()
    if token.text in RESERVED:
        tokens.fail(token, f"{token} is a word of the format itself. Choose another name.")
    if not _NAME.fullmatch(token.text):
        remedy = (
            "Start with a letter, go on with letters, digits, - or _, and part names by spaces."
        )
        tokens.fail(token, f"{token} cannot be a name. {remedy}")
    if token.text in taken:
        tokens.fail(token, f"{token} is listed twice. Give each its own name.")
    return token.text


def read_start(tokens: Tokens, states: Axis) -> Array:
    """The belief at the start of an episode."""
    word, chances = tokens.next, np.ones(states.size)
    if tokens.accept("start"):
        manner = tokens.take().text if tokens.next.text in ("include", "exclude") else ""
        tokens.colon(word)
        if manner:
            listed = np.zeros(states.size)
            while not tokens.at_statement:
                listed[states.read(tokens)] = 1
            chances = listed if manner == "include" else 1 - listed
        elif tokens.next.is_number:
            chances = _start_chances(tokens, word, states.size)
        elif not tokens.accept("uniform"):
            chances = _start_state(tokens, states)
    if not chances.any():
        tokens.fail(word, "This leaves no state to start in. Allow at least one.")
    return chances / chances.sum()


def _start_chances(tokens: Tokens, word: Token, size: int) -> Array:
    if size > 1 and (number := tokens.next.whole_number) is not None and not tokens.after.is_number:
        problem = f"Numbers after “start:” are probabilities, one for each of the {size} states."
        tokens.fail(word, f"{problem} To start in state {number}, write start include: {number}")
    chances: list[float] = []
    while not tokens.at_statement:
        if len(chances) > MOST_NAMES["states"]:
            tokens.fail(word, f"The start has too many probabilities. Give {size}, one a state.")
        chances.append(tokens.probability())
    if len(chances) != size:
        tokens.fail(word, f"The start has {len(chances)} probabilities. Give {size}, one a state.")
    if abs(sum(chances) - 1) > TOLERANCE:
        tokens.fail(word, f"The start adds up to {sum(chances):.7g}. Make it add up to 1.")
    return np.array(chances)


def _start_state(tokens: Tokens, states: Axis) -> Array:
    chances = np.zeros(states.size)
    chances[states.read(tokens)] = 1
    if not tokens.at_statement:
        tokens.fail(tokens.next, "“start:” takes one state. For several, write start include:")
    return chances
