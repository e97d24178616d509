"""Counts in words, and names that are not taken."""

import itertools
from collections.abc import Container, Iterator, Sequence


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Return a share as a whole percentage, which is 0% or 100% only if it is exactly that."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


def joined(words: Sequence[str]) -> str:
    """Return words as a sentence lists them: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def numbered(name: str) -> Iterator[str]:
    """The name, then NAME-2, NAME-3 and so on."""
    yield name
    yield from (f"{name}-{number}" for number in itertools.count(2))


def free_name(name: str, taken: Container[str]) -> str:
    return next(each for each in numbered(name) if each not in taken)
