"""Finds what becomes of each variable when two rules join."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from workbench.engine.procedural.compilation.parent import (
    BufferUse,
    buffers_of,
    calls_in,
    tests_of,
    use_of,
)
from workbench.engine.procedural.compilation.styles import Style, is_written_by_rules, style_of
from workbench.language.bindings import buffer_variable, variables_in
from workbench.language.model import Production, SlotTest
from workbench.language.values import Value, Variable

SlotNames: TypeAlias = Mapping[Value, Value]  # For each variable that is used as a slot.


def folds_retrieval(buffer: str, a: BufferUse, b: BufferUse) -> bool:
    """Whether the second rule reads what the first one asked for, so that both steps can go."""
    return style_of(buffer) is Style.RETRIEVAL and bool(a.request and b.match)


def slot_of(test: SlotTest, slot_names: SlotNames) -> Value:
    """The slot that a test or an action concerned in this firing."""
    return slot_names.get(test.slot, test.slot)


def outside(
    tests: Iterable[SlotTest], others: Iterable[SlotTest], slot_names: SlotNames
) -> list[SlotTest]:
    """The tests whose slots none of the others concerns."""
    taken = {slot_of(test, slot_names) for test in others}
    return [test for test in tests if slot_of(test, slot_names) not in taken]


class Unifier:
    """The two productions must share no variable but those that name a chunk in a buffer."""

    def __init__(self, first: Production, second: Production, slot_names: SlotNames) -> None:
        self._slot_names = slot_names
        self._same: dict[Variable, Variable] = {}
        self._fixed: set[Variable] = set()
        self.constants: dict[Variable, Value] = {}  # What one rule writes for the other's variable.
        self._kept = _chunk_variables(first, second) | _computed_variables(first, second)
        # What the first rule wrote, and what the second one must then have matched.
        self.equalities: list[tuple[Value, Value]] = []
        for buffer in buffers_of(first, second):
            a, b = use_of(first, buffer), use_of(second, buffer)
            if is_written_by_rules(buffer):
                same = self._same_slot(tests_of(a.request or a.update), tests_of(b.match))
                self.equalities += [(left.value, test.value) for left, test in same]
                if not _is_loose(buffer, a, b):
                    self._link(a, b)
            elif folds_retrieval(buffer, a, b):
                for modifier, slot, value in (*tests_of(a.request), *tests_of(b.match)):
                    self._fixed.update(variables_in((slot, value) if modifier == "=" else slot))
            elif a.match and b.match:
                self._link(a, b)
        for call in calls_in(first.actions, "bind"):
            self._fixed.update(variables_in((call.variable, call)))

    def root(self, variable: Variable) -> Variable:
        """The variable that stands for this one in the new rule."""
        while variable in self._same:
            variable = self._same[variable]
        return variable

    def fixed(self) -> set[Variable]:
        """The roots whose variables are replaced by their values."""
        return set(map(self.root, self._fixed)) - self._kept

    def _link(self, a: BufferUse, b: BufferUse) -> None:
        """Tie what the second rule tests and changes to what the first one left in the buffer."""
        written = tests_of(a.request or a.update)
        changed = {test.slot for test in tests_of(b.update)}
        read = () if a.request else tests_of(a.match)
        # If the first rule only reads the buffer, ACT-R links the values but not the slots.
        for left, test in self._same_slot((*written, *read) if a.acts else (), tests_of(b.match)):
            self._unify(left.slot, test.slot)
            if isinstance(left.slot, Variable) and test.slot not in changed:
                self._make_root(test.slot)
        for left, change in self._same_slot(written, tests_of(b.update)):
            self._unify(left.slot, change.slot)
        still_true = outside(read, written, self._slot_names)
        for left, test in self._same_slot((*written, *still_true), tests_of(b.match)):
            self._unify(left.value, test.value)

    def _same_slot(
        self, earlier: Iterable[SlotTest], later: tuple[SlotTest, ...]
    ) -> Iterator[tuple[SlotTest, SlotTest]]:
        names = self._slot_names
        return ((x, y) for x in earlier for y in later if slot_of(x, names) == slot_of(y, names))

    def _unify(self, preferred: Value, other: Value) -> None:
        if not (isinstance(preferred, Variable) and isinstance(other, Variable)):
            for variable in variables_in((preferred, other)):
                self._fixed.add(variable)
                self.constants[variable] = other if variable == preferred else preferred
            return
        stays, goes = self.root(preferred), self.root(other)
        if goes in self._kept:
            stays, goes = goes, stays
        if goes != stays and goes not in self._kept:
            self._same[goes] = stays

    def _make_root(self, term: Value) -> None:
        """Which name survives matters, because duplicates are partly found by name."""
        if not isinstance(term, Variable):
            return
        if (root := self.root(term)) is not term and root not in self._kept:
            del self._same[term]
            self._same[root] = term


def _is_loose(buffer: str, a: BufferUse, b: BufferUse) -> bool:
    """When a goal's * is followed by its =, ACT-R links none of their variables."""
    return style_of(buffer) is Style.GOAL and bool(a.change and b.modify and not a.request)


def _chunk_variables(first: Production, second: Production) -> set[Variable]:
    return {buffer_variable(clause.buffer) for p in (first, second) for clause in p.tested("=")}


def _computed_variables(first: Production, second: Production) -> set[Variable]:
    binds = calls_in((*first.conditions, *second.conditions), "bind")
    return {call.variable for call in binds if call.variable}
