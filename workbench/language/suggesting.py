"""Finds the word for “Did you mean”, within a budget that keeps a large text quick to check."""

import re
from collections.abc import Collection, Container, Iterable
from difflib import get_close_matches
from itertools import islice

from workbench.errors import suggest
from workbench.language.values import Value, show, spell

_MOST_COMPARISONS = 20_000  # Of words, for one text.
_NUMBERING = re.compile(r"\d+|(?<=[-_])\w$")


class Suggester:
    def __init__(self) -> None:
        self._left = _MOST_COMPARISONS

    def __call__(
        self, word: str, choices: Collection[str], otherwise: str, but: Container[str] = ()
    ) -> str:
        if len(choices) > self._left:
            return otherwise
        self._left -= len(choices)
        return suggest(
            word[:100], [choice[:100] for choice in choices if choice not in but], otherwise, 0.65
        )

    def value(
        self, value: Value, choices: Iterable[Value], slips_only: bool = False, cutoff: float = 0.75
    ) -> str:
        """Return a question that suggests the nearest of some values, or "" if none is near.

        With `slips_only`, it must look like a typing slip, and not just be numbered differently.
        """
        word = _word(value)
        near = {_word(choice): choice for choice in islice(choices, min(self._left, 2000))}
        self._left -= min(self._left, len(near))
        if slips_only:
            stem = _NUMBERING.sub("", word)
            near = {w: c for w, c in near.items() if w == word or _is_slip(stem, w)}
        close = get_close_matches(word, near, n=1, cutoff=cutoff)
        return f"Did you mean {spell(near[close[0]]):.60}?" if close else ""


def _word(value: Value) -> str:
    return show(value, quote=False).lower()[:100]


def _is_slip(word: str, other: str) -> bool:
    """Return whether two long words differ by two swapped letters, or by one letter inside."""
    other = _NUMBERING.sub("", other)
    short, long = sorted((word, other), key=len)
    if len(short) < 4 or word == other or len(long) - len(short) > 1:
        return False
    at = next((at for at, letter in enumerate(short) if letter != long[at]), None)
    if at is None:  # Endings tell states apart, as in retrieve and retrieved.
        return False
    if len(short) < len(long):
        return at > 0 and short[at:] == long[at + 1 :]
    return short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]
