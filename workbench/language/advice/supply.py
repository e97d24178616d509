"""Works out every value that could ever be in each slot of each buffer, and of memory.

It ignores the order in which rules fire, so it may allow too much but never too little.
"""

from collections import defaultdict
from collections.abc import Set
from itertools import pairwise
from typing import TypeAlias

from workbench.language.advice.adviser import Adviser
from workbench.language.model import (
    STACK_KINDS,
    Clause,
    Command,
    DefineChunks,
    Production,
)
from workbench.language.values import NUMBERS, Slots, Text, Value, Variable

Place: TypeAlias = tuple[str, str]  # A holder and a slot. Either may be ANY.

ANY = "*"
MEMORY, DEFINED = "RETRIEVAL", "defined"  # What memory holds is what can be retrieved.
ALL_KINDS = frozenset({str, Text, float, tuple})

SENSED = {
    "VISUAL-LOCATION": "SCREEN-X SCREEN-Y DISTANCE KIND COLOR HEIGHT WIDTH SIZE VALUE",
    "VISUAL": "SCREEN-POS STATUS COLOR HEIGHT WIDTH TEXT VALUE",
    "AURAL-LOCATION": "ONSET OFFSET DURATION PITCH KIND LOCATION ID",
    "AURAL": "KIND CONTENT EVENT",
    "TEMPORAL": "TICKS",
}
_SETS_GOAL = "GOAL-FOCUS MOD-FOCUS SCHEDULE-GOAL-FOCUS SCHEDULE-MOD-FOCUS".split()
_SETS_MEMORY = "ADD-DM ADD-DM-CHUNKS MERGE-DM MERGE-DM-CHUNKS".split()
_SETS_ANYTHING = """SET-BUFFER-CHUNK SCHEDULE-SET-BUFFER-CHUNK OVERWRITE-BUFFER-CHUNK MOD-CHUNK
MOD-BUFFER-CHUNK SCHEDULE-MOD-BUFFER-CHUNK SET-CHUNK-SLOT-VALUE EVAL""".split()
_MOST_STEPS = 300_000  # Of tracing values back, for one model.


def kind_of(value: Value) -> type:
    return float if type(value) in NUMBERS else type(value)


class Supply:
    """The `opened` buffers may get any chunk from outside the rules."""

    def __init__(self, adviser: Adviser, keeps_goal: bool, opened: Set[str]) -> None:
        self._adviser = adviser
        self._constants: defaultdict[Place, set[Value]] = defaultdict(set)
        self._open: defaultdict[Place, set[type]] = defaultdict(set)  # Any value of these kinds.
        self._copied: defaultdict[Place, set[Place]] = defaultdict(set)
        self._feeders: defaultdict[str, set[str]] = defaultdict(set)  # Of whole chunks.
        self._origins: dict[Place, list[Place]] = {}
        self._kinds: dict[Place, set[type]] = {}
        self._steps = 0
        self.filled: set[str] = set()  # The buffers that something puts a chunk in.
        self.chunks: dict[str, Slots] = {}
        self.stored: list[Slots] = []
        self._read_statements()
        for rule in adviser.rules:
            self._read_rule(rule)
        self._read_senses()
        self._read_outside(opened)
        self._feeders[MEMORY].update(
            adviser.goal_like[1:], ["BLENDING"] * ("BLENDING" in self.filled)
        )
        if not keeps_goal or any(adviser.actions[k, "GOAL"] for k in ("+", "-", *STACK_KINDS)):
            self._feeders[MEMORY].add("GOAL")

    def allow_anything(self, holder: str) -> None:
        self._open[holder, ANY].update(ALL_KINDS)

    def can_hold(self, place: Place, value: Value) -> bool:
        kind = kind_of(value)
        return any(
            value in self._constants.get(origin, ()) or kind in self._open.get(origin, ())
            for origin in self._trace(place)
        )

    def kinds(self, place: Place) -> set[type]:
        """Those of the values that a slot can hold. With none, it is never filled."""
        if place not in self._kinds:
            kinds = self._kinds[place] = set()
            for origin in self._trace(place):
                kinds.update(self._open.get(origin, ()))
                types = set(map(type, self._constants.get(origin, ())))
                kinds.update(float if kind in NUMBERS else kind for kind in types)
        return self._kinds[place]

    def values(self, place: Place) -> list[set[Value]]:
        """The constants that can reach a slot, in groups."""
        return [self._constants[o] for o in self._trace(place) if o in self._constants]

    def is_learned(self, slot: str) -> bool:
        """Whether a run can put a chunk with this slot into memory."""
        return any(self.kinds((holder, slot)) for holder in self._feeders[MEMORY] - {"stored"})

    def _trace(self, place: Place) -> list[Place]:
        """Every place with values of its own that can reach this one."""
        if place not in self._origins:
            seen, waiting = {place}, [place]
            while waiting and self._steps < _MOST_STEPS:
                holder, slot = here = waiting.pop()
                near = {(holder, ANY), (ANY, slot), *self._copied.get(here, ())}
                near.update((feeder, slot) for feeder in self._feeders.get(holder, ()))
                self._steps += len(near)
                waiting += near - seen
                seen |= near
            if waiting:
                self.allow_anything("untraced")
                seen = {("untraced", ANY)}
            self._origins[place] = sorted(
                p for p in seen if p in self._constants or p in self._open
            )
        return self._origins[place]

    def _put(self, holder: str, slots: Slots) -> None:
        for slot, value in slots.items():
            if value is not None:
                self._constants[holder, slot].add(value)

    def _read_statements(self) -> None:
        self._feeders[MEMORY].add("stored")
        starts: list[tuple[str, str | Slots]] = []
        for statement in self._adviser.model.statements:
            match statement:
                case DefineChunks(chunks, store):
                    self.chunks.update(chunks)
                    for _, slots in chunks:
                        self._put("stored" if store else DEFINED, slots)
                    self.stored += [slots for _, slots in chunks if store]
                case Command("MOD-CHUNK", (name, changes)):
                    self.chunks[name] = self.chunks.get(name, {}) | changes
                    self._put(DEFINED, changes)
                case Command("GOAL-FOCUS", (chunk,)):
                    starts.append(("GOAL", chunk))
                case Command("SET-BUFFER-CHUNK", (buffer, chunk, _)):
                    starts.append((buffer, chunk))
        for buffer, chunk in starts:
            if buffer in self.filled:  # The earlier chunk goes to memory.
                self._feeders[MEMORY].add(buffer)
            self.filled.add(buffer)
            slots = chunk if isinstance(chunk, dict) else self.chunks.get(chunk, {})
            self._put(self._holder(buffer), slots)

    def _holder(self, buffer: str) -> str:
        """What rules write in the retrieval buffer is kept apart from what the text stores."""
        if buffer != MEMORY:
            return buffer
        self._feeders[MEMORY].add("retrieved")
        return "retrieved"

    def _read_rule(self, rule: Production) -> None:
        bound = None
        for action in rule.actions:
            if not isinstance(action, Clause) or action.kind == "-":
                continue
            if action.kind not in "=*":
                self.filled.add(action.buffer)
            if action.kind == "+" and action.buffer not in self._adviser.goal_like:
                continue
            holder = self._holder(action.buffer)
            if action.chunk is not None:
                self._copy_chunk(holder, action.chunk, rule)
            for _, slot, value in action.tests:
                place = holder, ANY if isinstance(slot, Variable) else slot
                if isinstance(value, Variable):
                    bound = bound or bindings(rule)
                    if value in bound:
                        self._copied[place].add(bound[value])
                    else:
                        self._open[place].update(ALL_KINDS)
                elif value is not None:
                    self._constants[place].add(value)

    def _copy_chunk(self, holder: str, chunk: Value, rule: Production) -> None:
        if not isinstance(chunk, Variable):
            self._put(holder, self.chunks.get(chunk, {}))
        elif any(clause.buffer == chunk.name[1:] for clause in rule.tested("=")):
            self._feeders[holder].add(chunk.name[1:])
        else:
            self._feeders[holder].update([MEMORY, DEFINED, *self._adviser.goal_like])

    def _read_senses(self) -> None:
        adviser, seen = self._adviser, self._adviser.surroundings
        self.allow_anything("BLENDING")
        for buffer, own_slots in SENSED.items():
            tested = adviser.conditions["=", buffer]
            if not (tested or buffer in self.filled):
                continue
            self._feeders[MEMORY].add(buffer)
            slots = {*own_slots.split(), *seen.stimulus_slots}
            usual = len(slots)
            slots.update(
                ANY if isinstance(s, Variable) else s for c in tested for _, s, _ in c.tests
            )
            for slot in slots:
                # With no task, a model that expects other slots is written for other objects.
                if (buffer, slot) != ("VISUAL", "VALUE") or (len(slots) > usual and not seen.words):
                    self._open[buffer, slot].update(ALL_KINDS)
                elif seen.words is None:
                    self._open[buffer, slot].add(Text)
                else:
                    self._constants[buffer, slot].update(seen.words)

    def _read_outside(self, opened: Set[str]) -> None:
        """Allow for faulty forms, and for code that is not part of the rules."""
        adviser = self._adviser
        for words in adviser.notes.unread:
            for slot, value in pairwise(words):
                place = ANY, ANY if isinstance(slot, Variable) else slot
                if type(place[1]) is not str or value is None:
                    continue
                if not isinstance(value, Variable):
                    self._constants[place].add(value)
                elif place[1] != ANY:
                    self._open[place].update(ALL_KINDS)
        for slot in adviser.surroundings.memory_slots:
            self._open[self._holder(MEMORY), slot].update(ALL_KINDS)
        for buffer in opened:
            self.allow_anything(self._holder(buffer))
        self.filled |= opened - {MEMORY}
        self.filled.update(w[1:-1] for w in adviser.unread if type(w) is str and w[:1] in "+@")
        if not adviser.unread.isdisjoint(_SETS_GOAL):
            self.filled.add("GOAL")
            self._feeders["GOAL"].update(["stored", DEFINED])


def opened_buffers(adviser: Adviser) -> set[str]:
    """Those that Lisp code or a task's program may fill."""
    notes = adviser.notes
    called = {word.removesuffix("-FCT") for word in notes.code if type(word) is str}
    unseen = adviser.surroundings.has_code or notes.missing or notes.skipped or notes.assumed_types
    if unseen or not called.isdisjoint(_SETS_ANYTHING):
        return {MEMORY, *adviser.goal_like, *SENSED, *notes.declared}
    setters = {"GOAL": _SETS_GOAL, MEMORY: _SETS_MEMORY, "VISUAL": ["ADD-VISICON-FEATURES"]}
    return notes.declared | {b for b, commands in setters.items() if called.intersection(commands)}


def bindings(rule: Production) -> dict[Variable, Place]:
    """The slot from which each variable takes its value, for those that do."""
    bound: dict[Variable, Place] = {}
    for clause in rule.conditions:
        if isinstance(clause, Clause) and clause.kind == "=":
            for modifier, slot, value in clause.tests:
                if type(value) is Variable and modifier == "=" and isinstance(slot, str):
                    bound.setdefault(value, (clause.buffer, slot))
    return bound
