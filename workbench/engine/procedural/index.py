"""A decision tree over the constants that rules test, so that most rules are never tried."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TypeAlias

from workbench.engine.buffers import Buffer
from workbench.engine.procedural.rule import Rule, Selection
from workbench.language.model import Clause
from workbench.language.values import Value, Variable

Place: TypeAlias = tuple[str, str]  # A buffer and a slot.
Entry: TypeAlias = tuple[Rule, dict[Place, Value]]

_DEEPEST = 16  # Each level reads all its rules again, which very wide rules would make slow.


def constants_tested(rule: Rule) -> dict[Place, Value]:
    return {
        (part.buffer, test.slot): test.value
        for part, test, _ in rule.steps
        if isinstance(part, Clause) and part.kind == "=" and test and test.modifier == "="
        if not isinstance(test.slot, Variable) and not isinstance(test.value, Variable)
    }


def _gain(rules: int, values: int) -> float:
    """How many rules a branch on a slot rules out, if the slot holds any tested value or none.

    A branch costs about as much as trying one rule, so one that saves no more is worth nothing.
    """
    ruled_out = rules * (1 - 1 / (values + 1))
    return ruled_out if ruled_out > 1 else 0.0


class DecisionNode:
    """A branch on one slot, or a leaf with `matchers`. It is built when it is first reached."""

    __slots__ = ("_added", "_entries", "_used", "buffer", "children", "matchers", "other", "slot")

    buffer: Buffer
    children: dict[Value, "DecisionNode"]
    other: "DecisionNode"

    def __init__(self, *entries: list[Entry], used: frozenset[Place] = frozenset()) -> None:
        self._entries, self._used = entries, used
        self._added: list[Entry] = []  # The other lists are shared with its neighbours.
        self.slot: str | None = None
        self.matchers: list[Callable[[], Selection | None]] | None = None

    def add(self, entry: Entry) -> None:
        """Add a rule. Only the leaves that it reaches are built again."""
        self._added.append(entry)
        self.matchers = None
        if self.slot is None:
            return
        place, other = (self.buffer.name, self.slot), self.other
        if place not in entry[1]:
            for child in (*self.children.values(), other):
                child.add(entry)
            return
        value = entry[1][place]
        if value not in self.children:
            self.children[value] = DecisionNode(*other._entries, other._added[:], used=other._used)
        self.children[value].add(entry)

    def build(
        self, buffers: Mapping[str, Buffer], prepare: Callable[[list[Rule]], list[Rule]]
    ) -> None:
        """Split on the slot that leaves the fewest rules to try, if any slot helps."""
        entries = [entry for group in self._entries for entry in group] + self._added
        values: dict[Place, list[Value]] = {}
        for _, tested in entries:
            for place, value in tested.items():
                if place not in self._used:
                    values.setdefault(place, []).append(value)
        gains = {place: _gain(len(each), len(set(each))) for place, each in values.items()}
        if not any(gains.values()) or len(self._used) == _DEEPEST:
            self.matchers = [rule.match for rule in prepare([rule for rule, _ in entries])]
            return
        place = max(gains, key=gains.__getitem__)
        by_value: defaultdict[Value, list[Entry]] = defaultdict(list)
        untested: list[Entry] = []
        for entry in entries:
            (by_value[entry[1][place]] if place in entry[1] else untested).append(entry)
        used = self._used | {place}
        self.buffer, self.slot = buffers[place[0]], place[1]
        self.children = {
            value: DecisionNode(own, untested, used=used) for value, own in by_value.items()
        }
        self.other = DecisionNode(untested, used=used)
