"""Where values can travel in a model, as far as its text tells."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from workbench.exchange.pyactr.notation import (
    PyactrChunk,
    ScriptClause,
    ScriptRule,
    Var,
    declared_in,
)
from workbench.exchange.pyactr.source import DEVICES, ScriptModel

_SCREEN_TEXT = {"visual.value", "visual-location.value", "manual.key"}


class ValueFlow:
    """Finds the slots of each type, and those that must hold strings or a stand-in for None."""

    def __init__(self, source: ScriptModel) -> None:
        self._source = source
        self.slots_of: dict[str, dict[str, None]] = defaultdict(dict)  # Of each type, in order.
        self._tested: dict[str, dict[str, None]] = defaultdict(dict)  # In each buffer.
        self.chunks = chunks_of(source)
        self._collect_slots()
        # Slots that meet what is on the screen, which ACT-R gives as strings.
        self.textual = _reached(_SCREEN_TEXT, [g for rule in source.rules for g in _joined(rule)])
        # Slots whose emptiness a variable may have to carry. ACT-R's variables cannot be empty.
        self.padded: set[str] = set()
        self._shapes = self._collect_shapes()
        for rule in source.rules:
            self._allow_for_absent_slots(rule)
        self._nullable = set(self._left_empty())
        while self._spread():
            pass
        for buffer, typename in self._made():  # Its chunks will be given these slots.
            if typename:
                self.slots_of[typename] |= {
                    s: None for s in self._tested[buffer] if s in self.padded
                }

    def wanted(self, typename: str, buffer: str = "") -> list[str]:
        """Return the slots that rules could look for in a new chunk."""
        own = self.slots_of[typename] if typename else {}
        return list(own | (self._tested[buffer] if buffer in self._source.goals else {}))

    def maybe_empty(self, rule: ScriptRule) -> set[Var]:
        """Return the rule's variables that could match an empty slot."""
        doubtful, sure = set[Var](), set[Var]()
        for clause in rule.clauses("="):
            filled = {t.slot for t in clause.tests if _is_filled(t.value, t.modifier)}
            for slot, value, modifier in clause.tests:
                if isinstance(value, Var) and not modifier:
                    can_be = place(clause, slot) in self._nullable and slot not in filled
                    (doubtful if can_be and value.name[0] != "=" else sure).add(value)
        return doubtful - sure

    def may_lack(self, clause: ScriptClause, slot: str) -> set[str]:
        """Return the types of the chunks that a clause could meet, and that have no such slot.

        pyactr tells such a chunk from one whose slot is empty: a variable matches both, but None
        only the second. ACT-R has one state for the two.
        """
        needed = _needed(clause)
        shapes = self._shapes[clause.buffer if clause.kind == "=" else "memory"]
        return {kind for kind, slots in shapes if needed <= slots and slot not in slots}

    def _allow_for_absent_slots(self, rule: ScriptRule) -> None:
        tests = (test for clause in (*rule.conditions, *rule.actions) for test in clause.tests)
        uses: Counter[object] = Counter(
            t.value for t in tests if isinstance(t.value, Var) and t.value.name[0] != "="
        )
        for clause in (*rule.clauses("="), *rule.clauses("+", "retrieval", acts=True)):
            for test in [test for test in clause.tests if self.may_lack(clause, test.slot)]:
                if test[1:] == (None, "") and clause.buffer == "retrieval":
                    self.padded.add(test.slot)  # Then only the empty ones hold `none`.
                elif uses[test.value] == 1:
                    clause.tests.remove(test)  # It matches anything, and nothing needs it.

    def _collect_shapes(self) -> dict[str, set[tuple[str, frozenset[str]]]]:
        """Return the types and slots of the chunks that can be in each buffer, and in memory."""
        source, shapes = self._source, defaultdict(set)
        for buffer, chunk in source.contents.items():
            shapes[buffer].add((chunk.typename, declared_in(chunk)))
        actions = [action for rule in source.rules for action in rule.clauses("+@", acts=True)]
        for action in (action for action in actions if action.buffer in source.goals):
            slots = [*source.types.get(action.typename, ()), *(t.slot for t in action.tests)]
            shapes[action.buffer].add((action.typename, frozenset(slots)))
        stored = {(chunk.typename, declared_in(chunk)) for chunk in source.memory}
        for rule in source.rules:
            for action in rule.clauses("+~", acts=True):  # A chunk that leaves goes to memory.
                stored |= shapes[action.buffer]
        searches = {_needed(action) for action in actions if action.buffer == "retrieval"}
        shapes["retrieval"] |= {s for s in stored if any(slots <= s[1] for slots in searches)}
        shapes["memory"] = stored
        return shapes

    def _collect_slots(self) -> None:
        for name, declared in self._source.types.items():
            self.slots_of[name] |= dict.fromkeys(declared)
        for chunk in (*self.chunks, *self._source.contents.values()):
            self.slots_of[chunk.typename] |= dict.fromkeys(slot for slot, _ in chunk)
        for rule in self._source.rules:
            for clause in (*rule.conditions, *rule.actions):
                if clause.kind not in "?!~" and clause.buffer not in DEVICES:
                    slots = dict.fromkeys(test.slot for test in clause.tests)
                    self.slots_of[clause.typename] |= slots
                    self._tested[clause.buffer] |= slots

    def _made(self) -> Iterator[tuple[str, str]]:
        """The type of each chunk that is put into a goal buffer."""
        source = self._source
        made = [(buffer, chunk.typename) for buffer, chunk in source.contents.items()]
        made += [(c.buffer, c.typename) for r in source.rules for c in r.clauses("+", acts=True)]
        return (pair for pair in made if pair[0] in source.goals)

    def _left_empty(self) -> Iterator[str]:
        for buffer, chunk in (
            *(("", c) for c in self._source.memory),
            *self._source.contents.items(),
        ):
            yield from set(self.wanted(chunk.typename, buffer)) - dict(iter(chunk)).keys()
        for rule in self._source.rules:
            for action in rule.clauses("=*@+", acts=True):
                if action.buffer in DEVICES or (action.kind, action.buffer) == ("+", "retrieval"):
                    continue
                yield from (test.slot for test in action.tests if test.value is None)
                if action.kind in "+@":
                    given = {test.slot for test in action.tests}
                    yield from set(self.wanted(action.typename, action.buffer)) - given

    def _spread(self) -> bool:
        """Follow emptiness through each rule once. Return whether it got anywhere new."""
        before = len(self._nullable) + len(self.padded)
        for rule in self._source.rules:
            variables = self.maybe_empty(rule)
            for acts in (False, True):
                for clause in rule.clauses("=*@+", acts=acts):
                    is_search = (clause.kind, clause.buffer) == ("+", "retrieval")
                    if clause.buffer not in DEVICES and not is_search:
                        slots = {test.slot for test in clause.tests if test.value in variables}
                        self.padded |= slots
                        self._nullable |= slots if acts else set()
        return len(self._nullable) + len(self.padded) > before


def place(clause: ScriptClause, slot: str) -> str:
    """Return a slot's name, qualified if it is a device's: those are apart from the model's."""
    return f"{clause.buffer}.{slot}" if clause.buffer in DEVICES else slot


def chunks_of(source: ScriptModel) -> list[PyactrChunk]:
    """List each chunk that is in memory or is mentioned, after those that it mentions."""
    tests = (t for r in source.rules for c in (*r.conditions, *r.actions) for t in c.tests)
    roots = [
        *source.memory,
        *(value for chunk in source.contents.values() for _, value in chunk),
        *(test.value for test in tests),
        *(part for pair in source.simulation.similarities for part in pair),
    ]
    found: dict[PyactrChunk, None] = {}
    stack = [root for root in reversed(roots) if isinstance(root, PyactrChunk)]
    while stack:  # No recursion: a list of chunks can be thousands deep.
        inner = [v for _, v in stack[-1] if isinstance(v, PyactrChunk) and v not in found]
        if inner:
            stack += inner
        else:
            found.setdefault(stack.pop())
    return list(found)


def _needed(clause: ScriptClause) -> frozenset[str]:
    """Return the slots without which a chunk cannot match. A search's variables count as filled."""
    return frozenset(
        slot
        for slot, value, modifier in clause.tests
        if _is_filled(value, modifier)
        or (clause.kind == "+" and isinstance(value, Var) and not modifier)
    )


def _is_filled(value: object, modifier: str) -> bool:
    return value is None if modifier else isinstance(value, str | PyactrChunk)


def _joined(rule: ScriptRule) -> Iterable[set[str]]:
    """Return, for each of a rule's variables, the slots that it occurs in."""
    places: dict[Var, set[str]] = defaultdict(set)
    for clause in (*rule.conditions, *rule.actions):
        for slot, value, _ in clause.tests:
            if isinstance(value, Var) and value.name[0] != "=":
                places[value].add(place(clause, slot))
    return places.values()


def _reached(start: set[str], groups: list[set[str]]) -> set[str]:
    reached = set(start)
    while new := {slot for group in groups if group & reached for slot in group} - reached:
        reached |= new
    return reached
