"""Counts in words, and names that are not taken."""

import itertools
from collections.abc import Container


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def free_name(name: str, taken: Container[str]) -> str:
    """The name, or if that is taken, the first free one of NAME-2, NAME-3 and so on."""
    numbered = (f"{name}-{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)
