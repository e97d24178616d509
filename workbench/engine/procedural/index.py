"""A decision tree over the constants and states that rules test, so that most are never tried."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Final, TypeAlias

from workbench.engine.buffers import STATES, Buffer
from workbench.engine.procedural.conditions import StateTest, state_tests
from workbench.engine.procedural.rule import Rule, Selection
from workbench.language.bindings import Step
from workbench.language.model import Clause
from workbench.language.values import Value, Variable

Place: TypeAlias = tuple[str, str]  # A buffer and a slot.
Entry: TypeAlias = tuple[Rule, dict[Place, Value]]
Matchers: TypeAlias = list[Callable[[], Selection | None]]
Likeness: TypeAlias = Callable[[Value, Value], bool]  # Whether a value may pass for one wanted.

_MOST_VALUES_SEEN: Final = 1000
_DEEPEST: Final = 16  # Each level reads all its rules again, which very wide rules would make slow.


def constants_tested(steps: list[Step]) -> dict[Place, Value]:
    return {
        (part.buffer, test.slot): test.value
        for part, test, _ in steps
        if isinstance(part, Clause) and part.kind == "=" and test and test.modifier == "="
        if not isinstance(test.slot, Variable) and not isinstance(test.value, Variable)
    }


def _gain(rules: int, values: int) -> float:
    """How many rules a branch on a slot rules out, if the slot holds any tested value or none.

    A branch costs about as much as trying one rule, so one that saves no more is worth nothing.
    """
    ruled_out = rules * (1 - 1 / (values + 1))
    return ruled_out if ruled_out > 1 else 0.0


class StateFilter:
    """Leaves out the rules that wait for a buffer to be full, free and so on."""

    def __init__(
        self, rules: list[Rule], buffers: Mapping[str, Buffer], used: frozenset[Place]
    ) -> None:
        full = {buffer for buffer, _ in used}
        self._rules: list[tuple[Rule, list[tuple[Buffer, StateTest]]]] = [
            (rule, [(buffers[name], test) for name, test in state_tests(rule, full)])
            for rule in rules
        ]
        self.buffers = list({buffer: None for _, tests in self._rules for buffer, _ in tests})
        self._known: dict[int, Matchers] = {}

    def matchers(self) -> Matchers:
        states = 0
        for buffer in self.buffers:
            states = states * STATES + buffer.state_code()
        if (known := self._known.get(states)) is None:
            if len(self._known) == _MOST_VALUES_SEEN:
                self._known.clear()
            known = self._known[states] = [
                rule.match for rule, tests in self._rules if all(test(b) for b, test in tests)
            ]
        return known


class DecisionNode:
    """A branch on one slot, or a leaf with `matchers` or a `filter`.

    It is built when it is first reached.
    """

    __slots__ = (
        "_added", "_alike", "_entries", "_seen", "_used", "buffer", "children", "filter",
        "matchers", "other", "slot",
    )  # fmt: skip

    buffer: Buffer
    children: dict[Value, "DecisionNode"]
    other: "DecisionNode"

    def __init__(
        self,
        *entries: list[Entry],
        used: frozenset[Place] = frozenset(),
        alike: Likeness | None = None,
    ) -> None:
        self._entries, self._used, self._alike = entries, used, alike
        self._added: list[Entry] = []  # The other lists are shared with its neighbours.
        self.slot: str | None = None
        self.matchers: Matchers | None = None
        self.filter: StateFilter | None = None

    def branch(self, slot: str) -> "DecisionNode":
        """Return the node for the value that the slot holds now."""
        value = self.buffer.chunk.get(slot)
        if self._alike is None:
            return self.children.get(value, self.other)
        return self._seen.get(value) or self._partial_branch(value, self._alike)

    def _partial_branch(self, value: Value, alike: Likeness) -> "DecisionNode":
        """With :ppm, a value also leads to the rules that want a similar one."""
        passed = [
            n for wanted, n in self.children.items() if wanted == value or alike(wanted, value)
        ]
        nodes = [*passed, self.other]
        entries = {entry[0]: entry for node in nodes for entry in node.entries()}
        if len(self._seen) == _MOST_VALUES_SEEN:
            self._seen.clear()
        self._seen[value] = DecisionNode([*entries.values()], used=self.other._used, alike=alike)
        return self._seen[value]

    def entries(self) -> list[Entry]:
        return [entry for group in self._entries for entry in group] + self._added

    def add(self, entry: Entry) -> None:
        """Add a rule. Only the leaves that it reaches are built again."""
        self._added.append(entry)
        self.matchers = self.filter = None
        if self.slot is None:
            return
        place, other = (self.buffer.name, self.slot), self.other
        self._seen.clear()
        if place not in entry[1]:
            for child in (*self.children.values(), other):
                child.add(entry)
            return
        value = entry[1][place]
        if value not in self.children:
            self.children[value] = DecisionNode(*other._entries, other._added[:], used=other._used)
        self.children[value].add(entry)

    def build(
        self,
        buffers: Mapping[str, Buffer],
        prepare: Callable[[list[Rule]], list[Rule]],
        filters: bool,
    ) -> None:
        """Split on the slot that leaves the fewest rules to try, if any slot helps."""
        entries = self.entries()
        values: dict[Place, list[Value]] = {}
        for _, tested in entries:
            for place, value in tested.items():
                if place not in self._used:
                    values.setdefault(place, []).append(value)
        gains = {place: _gain(len(each), len(set(each))) for place, each in values.items()}
        if not any(gains.values()) or len(self._used) == _DEEPEST:
            rules = prepare([rule for rule, _ in entries])
            if filters and (by_state := StateFilter(rules, buffers, self._used)).buffers:
                self.filter = by_state
            else:
                self.matchers = [rule.match for rule in rules]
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
        self._seen: dict[Value, DecisionNode] = {}
