"""Counts in words, and names that are not taken."""

import itertools
from collections.abc import Container, Iterator


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def numbered(name: str) -> Iterator[str]:
    """The name, then NAME-2, NAME-3 and so on."""
    yield name
    yield from (f"{name}-{number}" for number in itertools.count(2))


def free_name(name: str, taken: Container[str]) -> str:
    return next(each for each in numbered(name) if each not in taken)
