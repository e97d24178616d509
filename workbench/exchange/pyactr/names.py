"""Lisp names for a script's, which may hold anything and are told apart by case."""

import re
from collections.abc import Hashable, Iterable
from itertools import count

from workbench.language.reader import is_plain_symbol

_LONGEST = 60


def is_word(text: str) -> bool:
    """Whether Lisp reads it as a symbol that is spelt the same, apart from case."""
    is_simple = re.fullmatch(r"[^\W\d_][\w-]*", text) and text.upper().lower() == text.lower()
    return bool(is_simple) and text.lower() not in ("t", "isa") and is_plain_symbol(text.upper())


class LispNames:
    """Gives each thing a name of its own, as close as possible to `wish` or to its own text."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = {name.lower() for name in taken}
        self._given: dict[Hashable, str] = {}
        self._numbers: dict[str, count[int]] = {}

    def of(self, thing: Hashable, wish: str | None = None) -> str:
        if thing not in self._given:
            parted = re.sub("(?<=[a-z])(?=[A-Z])", " ", str(thing if wish is None else wish))
            words = re.findall(r"[^\W_]+", parted.upper().lower())
            stem = "-".join(words)[:_LONGEST]
            if not is_word(stem):
                stem = f"n-{stem}".rstrip("-") if is_word(f"n-{stem}") else "n"
            name = stem
            while name in self.taken:
                name = f"{stem}-{next(self._numbers.setdefault(stem, count(2)))}"
            self.taken.add(name)
            self._given[thing] = name
        return self._given[thing]
