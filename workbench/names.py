"""Counts in words, and names that are not taken."""

import itertools
from collections.abc import Container, Iterator, Sequence


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Return a share as a whole percentage, which is 0% or 100% only if it is exactly that."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def joined(words: Sequence[str]) -> str:
    """Return words as a sentence lists them: "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def listed(names: Sequence[object], most: int = 3, separator: str = ", ") -> str:
    """Return the first few names, and how many more there are: "a, b, c and 4 more"."""
    more = f" and {len(names) - most:,} more" * (len(names) > most)
    return separator.join(f"{name!s:.80}" for name in names[:most]) + more


def numbered(name: str) -> Iterator[str]:
    """The name, then NAME-2, NAME-3 and so on."""
    yield name
    yield from (f"{name}-{number}" for number in itertools.count(2))


def free_name(name: str, taken: Container[str]) -> str:
    return next(each for each in numbered(name) if each not in taken)
