"""Picks the fewest tests that between them rule out a set of moments."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")

_MOST_COVERS = 10**6  # If there could be more, the greedy cover has to do.


def fewest(excludes: Mapping[T, int], costs: Mapping[T, int], moments: int) -> list[T] | None:
    """Return the fewest tests that together rule out all the moments, or None.

    Sets of moments are the bits of a number. Of equally few tests, the cheapest win.
    """
    useful: dict[int, T] = {}
    for test in sorted(excludes, key=costs.__getitem__):
        useful.setdefault(excludes[test] & moments, test)
    # A test is never needed if one that is no dearer rules out all that it does.
    for at, bits in reversed(list(enumerate(sets := list(useful)))):
        if any(bits & earlier == bits for earlier in sets[:at]):
            del useful[bits]
    rough = greedily(list(useful), moments)
    if rough is None:
        return None
    for size in range(len(rough) + 1):
        if len(useful) ** size > _MOST_COVERS:
            break
        if covers := list(_covers(list(useful), moments, size)):
            rough = min(covers, key=lambda cover: sum(costs[useful[bits]] for bits in cover))
            break
    return [useful[bits] for bits in rough]


def _covers(sets: list[int], left: int, size: int) -> Iterator[list[int]]:
    if not left:
        yield []
    elif size:
        first = left & -left
        for bits in sets:
            if bits & first:
                yield from ([bits, *rest] for rest in _covers(sets, left & ~bits, size - 1))


def greedily(sets: list[int], left: int) -> list[int] | None:
    """Return a small cover quickly, or None if there is none."""
    chosen = []
    while left:
        best = max(sets, key=lambda bits: (bits & left).bit_count(), default=0)
        if not best & left:
            return None
        chosen.append(best)
        left &= ~best
    return chosen
