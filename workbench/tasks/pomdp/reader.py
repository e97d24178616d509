"""Reads Cassandra's `.POMDP` format."""

import re
from math import prod
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import suggest
from workbench.tasks.pomdp.model import Array, Pomdp
from workbench.tasks.pomdp.tokens import HEADER, LARGEST, RESERVED, STATEMENTS, Token, Tokens

POMDP_SUFFIX = ".pomdp"  # In either case.
MOST_WRITES = 500_000_000  # Cells set by all entries together. It bounds the time taken.

MOST_NAMES = {"states": 3000, "actions": 200, "observations": 1000}
MOST_CELLS = 10_000_000  # In any one table: 80 MB.
TOLERANCE = 1e-5  # How far from 1 a row of probabilities may add up.

_ALL = slice(None)
_LONGEST_GUESSED = 40  # Finding the name nearest to a longer word can take seconds.
_NAME = re.compile(r"[^\W\d_][\w-]*")
_EXAMPLES = dict(zip(HEADER, ("0.95", "reward", "2", "2", "2"), strict=True))


class NamedSet:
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


class Preamble(NamedTuple):
    discount: float
    values: str  # Reward or cost.
    states: NamedSet
    actions: NamedSet
    observations: NamedSet


def _read_header(tokens: Tokens) -> Preamble:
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
    header = Preamble(**found)
    widest = max(header.states.size, header.observations.size)
    _check_size(tokens, places["states"], header.actions.size * header.states.size * widest)
    return header


def _check_size(tokens: Tokens, place: Token, cells: int) -> None:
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


def _read_axis(tokens: Tokens, word: Token) -> NamedSet:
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
    return NamedSet(kind, tuple(names or map(str, range(count))))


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


def _read_start(tokens: Tokens, states: NamedSet) -> Array:
    """Return the belief at the start of an episode."""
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


def _start_state(tokens: Tokens, states: NamedSet) -> Array:
    chances = np.zeros(states.size)
    chances[states.read(tokens)] = 1
    if not tokens.at_statement:
        tokens.fail(tokens.next, "“start:” takes one state. For several, write start include:")
    return chances


class Entry(NamedTuple):
    """Values for a part of one table."""

    word: Token  # T, O or R.
    where: tuple[int | slice, ...]  # The leading indices. The values fill the other axes.
    values: Array


def read_pomdp(text: str) -> Pomdp:
    """Return the POMDP that a text describes. Raises `PomdpError` at the first fault."""
    tokens = Tokens(text)
    header = _read_header(tokens)
    start = _read_start(tokens, header.states)
    return _Body(tokens, header, start).read()


class _Body:
    """The T, O and R entries. Cells that none sets are 0, and later entries win."""

    def __init__(self, tokens: Tokens, header: Preamble, start: Array) -> None:
        self._tokens, self._header, self._start = tokens, header, start
        actions, states, observations = header.actions, header.states, header.observations
        self._axes = {
            "T": (actions, states, states),
            "O": (actions, states, observations),
            "R": (actions, states, states, observations),
        }
        self._tables = {name: np.zeros([axis.size for axis in self._axes[name]]) for name in "TO"}
        self._tables["R"] = np.zeros((actions.size, states.size, 1, 1))
        # Where in the text each row was last set, for messages.
        self._offsets = {name: np.full((actions.size, states.size), -1) for name in "TOR"}
        self._writes = 0

    def read(self) -> Pomdp:
        while self._tokens.next.text:
            self._write(self._entry())
        header, rewards = self._header, self._tables["R"]
        return Pomdp(
            header.states.names,
            header.actions.names,
            header.observations.names,
            header.discount,
            self._start,
            self._normalised("T"),
            self._normalised("O"),
            0 - rewards if header.values == "cost" else rewards,
            np.zeros((header.actions.size, header.states.size), bool),
        )

    def _entry(self) -> Entry:
        tokens = self._tokens
        word = tokens.take()
        if word.text not in self._axes:
            tokens.fail(word, _out_of_place(word))
        tokens.colon(word)
        axes = self._axes[word.text]
        where: list[int | slice] = []
        while not where or (len(where) < len(axes) and tokens.accept(":")):
            where.append(_ALL if tokens.accept("*") else axes[len(where)].read(tokens))
        shape = tuple(axis.size for axis in axes[len(where) :])
        if len(shape) > 2:
            tokens.fail(word, "A reward needs a state too. Write R: action : state : * : * value")
        return Entry(word, tuple(where), self._values(word, shape))

    def _values(self, word: Token, shape: tuple[int, ...]) -> Array:
        tokens = self._tokens
        if word.text != "R" and shape and tokens.accept("uniform"):
            return np.array(1 / shape[-1])
        if word.text == "T" and len(shape) == 2 and tokens.accept("identity"):
            return np.eye(shape[0])
        if word.text == "T" and len(shape) == 1 and tokens.accept("reset"):
            return self._start
        bounds = (-LARGEST, LARGEST) if word.text == "R" else (0, 1)
        if shape and (quick := tokens.numbers(prod(shape), *bounds)) is not None:
            return quick.reshape(shape)
        read = tokens.number if word.text == "R" else tokens.probability
        values = np.empty(prod(shape))
        for at in range(values.size):
            if not tokens.next.text or tokens.next.text in STATEMENTS:
                tokens.fail(
                    word, f"This entry has {at} of its {values.size} numbers. Add the rest."
                )
            values[at] = read()
        return values.reshape(shape)

    def _write(self, entry: Entry) -> None:
        name = entry.word.text
        if name == "R":
            self._widen_rewards(entry)
        table = self._tables[name]
        self._writes += table[entry.where].size
        if self._writes > MOST_WRITES:
            problem = f"The entries so far set more than {MOST_WRITES:,} numbers."
            self._tokens.fail(entry.word, f"{problem} Remove those that later ones overwrite.")
        table[entry.where] = entry.values
        self._offsets[name][entry.where[:2]] = entry.word.offset

    def _widen_rewards(self, entry: Entry) -> None:
        """Add the axes that an entry depends on. All four would seldom fit in memory."""
        for axis in (2, 3):
            rewards, size = self._tables["R"], self._axes["R"][axis].size
            if rewards.shape[axis] < size and entry.where[axis : axis + 1] != (_ALL,):
                _check_size(self._tokens, entry.word, rewards.size * size)
                self._tables["R"] = rewards.repeat(size, axis)

    def _normalised(self, name: str) -> Array:
        table, header = self._tables[name], self._header
        totals = table.sum(axis=2)
        for action, state in np.argwhere(abs(totals - 1) > TOLERANCE)[:1]:
            row = f"{name}: {header.actions.names[action]} : {header.states.names[state]}"
            if (offset := int(self._offsets[name][action, state])) < 0:
                self._tokens.fail(self._tokens.next, f"No entry sets the row {row}. Add one.")
            problem = f"The row {row} adds up to {totals[action, state]:.7g}."
            self._tokens.fail(Token(name, offset), f"{problem} Make it add up to 1.")
        table /= totals[..., None]
        return table


def _out_of_place(word: Token) -> str:
    if word.is_number:
        return f"{word} is one number too many for the entry before it. Remove it."
    if word.text in STATEMENTS:
        return f"{word} is out of place. Give the header, then the start, then T, O and R."
    return f"An entry cannot begin with {word}. Write T:, O: or R:, or # before a comment."
