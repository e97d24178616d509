"""The tests in a rule's conditions, as they are written."""

from collections.abc import Iterator
from typing import NamedTuple

from workbench.language.editing.uses import clauses, pairs
from workbench.language.reader import Node


class WrittenCondition(NamedTuple):
    rule: str
    place: str  # As the settings write it: goal.state, or ?manual.state.
    start: int
    end: int


def conditions(rule: Node) -> Iterator[WrittenCondition]:
    """Those that can be withheld: not `isa`, and not the tests of a variable slot."""
    for header, items in clauses(rule.value[2:]):
        if header.value == "==>":
            return
        for modifier, slot, value in pairs(items) if header.value[0] in "=?" else ():
            if value and type(slot.value) is str and slot.value != "ISA" and slot.value[:1] != "=":
                place = f"{header.value[:-1].removeprefix('=')}.{slot.value}".lower()
                yield WrittenCondition(
                    str(rule.value[1].value), place, (modifier or slot).start, value.end
                )
