"""Reads Cassandra's `.POMDP` format."""

from math import prod
from typing import NamedTuple

import numpy as np

from workbench.tasks.pomdp.header import TOLERANCE, Header, check_size, read_header, read_start
from workbench.tasks.pomdp.model import Array, Pomdp
from workbench.tasks.pomdp.tokens import LARGEST, STATEMENTS, Token, Tokens

POMDP_SUFFIX = ".pomdp"  # In either case.
MOST_WRITES = 500_000_000  # Cells set by all entries together. It bounds the time taken.

_ALL = slice(None)


class Entry(NamedTuple):
    """Values for a part of one table."""

    word: Token  # T, O or R.
    where: tuple[int | slice, ...]  # The leading indices. The values fill the other axes.
    values: Array


def read_pomdp(text: str) -> Pomdp:
    """Raises `PomdpError` at the first fault."""
    tokens = Tokens(text)
    header = read_header(tokens)
    start = read_start(tokens, header.states)
    return _Body(tokens, header, start).read()


class _Body:
    """The T, O and R entries. Cells that none sets are 0, and later entries win."""

    def __init__(self, tokens: Tokens, header: Header, start: Array) -> None:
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
        """Rewards get an axis only once an entry depends on it: all four seldom fit in memory."""
        for axis in (2, 3):
            rewards, size = self._tables["R"], self._axes["R"][axis].size
            if rewards.shape[axis] < size and entry.where[axis : axis + 1] != (_ALL,):
                check_size(self._tokens, entry.word, rewards.size * size)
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
