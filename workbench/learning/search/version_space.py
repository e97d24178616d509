"""The conditions that a rule may still have, given where it fired and where it was passed over.

A rule has some gaps, each for one test. Tests are bits, and a moment is the set of those that hold.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import chain
from math import prod
from operator import getitem, or_
from typing import NamedTuple, TypeAlias

Box: TypeAlias = tuple[int, ...]  # For each gap, a set of tests. Any combination of them will do.

_MOST_BOXES = 12  # Beyond this, the least likely are forgotten.


class Gap(dict[int, float]):
    """Room for one test. It maps a set of tests to the prior chance that the right one is there."""

    def __init__(self, kinds: Sequence[tuple[int, float]]) -> None:
        """Each kind is a set of tests, and a weight that they share equally."""
        total = sum(weight for tests, weight in kinds if tests)
        self._kinds = [(tests, w / total / tests.bit_count()) for tests, w in kinds if tests]
        self.tests = sum(tests for tests, _ in self._kinds)

    def __missing__(self, tests: int) -> float:
        chance = sum((tests & kind).bit_count() * each for kind, each in self._kinds)
        return self.setdefault(tests, chance)

    def likeliest(self, tests: int) -> int:
        """Return the likeliest of these tests."""
        found = max(self._kinds, key=lambda kind: kind[1] if kind[0] & tests else 0)[0] & tests
        return found & -found


class Split(NamedTuple):
    """What a moment does to a version space."""

    chance: float  # That the rule's conditions hold.
    fired: "VersionSpace | None"  # What is left if they do, or None if they cannot.
    passed: "VersionSpace | None"  # And if they do not.


class VersionSpace(dict[int, Split]):
    """The conditions that a rule may still have.

    A union of disjoint boxes. It is immutable, and maps each `moment & tests` to its split.
    """

    def __init__(
        self,
        gaps: Sequence[Gap],
        boxes: Sequence[Box] | None = None,
        family: "dict[frozenset[Box], VersionSpace] | None" = None,
    ) -> None:
        self._gaps = gaps
        self._boxes = boxes or [tuple(gap.tests for gap in gaps)]
        self._family = {} if family is None else family  # Equal spaces share their splits.
        self.weight = sum(map(self._weight, self._boxes))
        self.tests = reduce(or_, chain(*self._boxes), 0)

    def __missing__(self, moment: int) -> Split:
        holding, failing = [], []
        for box in self._boxes:  # The parts that fail are split by the first gap that does.
            held: Box = ()
            for at, tests in enumerate(box):
                if fails := tests & ~moment:
                    failing.append((*held, fails, *box[at + 1 :]))
                if fails == tests:
                    break
                held += (tests ^ fails,)
            else:
                holding.append(held)
        split = Split(1.0, self, None) if holding else Split(0.0, None, self)
        if holding and failing:
            fired, passed = self._of(holding), self._of(failing)
            split = Split(fired.weight / (fired.weight + passed.weight), fired, passed)
        return self.setdefault(moment, split)

    def _of(self, boxes: list[Box]) -> "VersionSpace":
        if (space := self._family.get(key := frozenset(boxes))) is None:
            likeliest = sorted(sorted(boxes), key=self._weight)[-_MOST_BOXES:]
            space = self._family[key] = VersionSpace(self._gaps, likeliest, self._family)
        return space

    def _weight(self, box: Box) -> float:
        return prod(map(getitem, self._gaps, box))

    def likeliest(self) -> Box:
        """Return the likeliest conditions: one test for each gap."""
        choices = (tuple(map(Gap.likeliest, self._gaps, box)) for box in self._boxes)
        return max(choices, key=self._weight)
