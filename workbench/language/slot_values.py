"""Works out, without running a model, every value that each slot of each buffer can hold.

The checker uses this to find tests that never match, and agents to number what they observe.
It ignores the order in which rules fire, so it may allow too much but never too little.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from typing import TypeAlias

from workbench.language.architecture import ANY
from workbench.language.model import STACK_KINDS, Clause, Command, DefineChunks, Model, Production
from workbench.language.values import NUMBERS, Character, Slots, Text, Value, Variable

BufferSlot: TypeAlias = tuple[str, str]  # A buffer, or a store such as DEFINED, and a slot.

MEMORY = "RETRIEVAL"  # What memory holds is what can be retrieved.
DEFINED = "defined"  # The chunks of `define-chunks`.
ALL_KINDS = frozenset({str, Text, float, tuple, Character})
SETS_GOAL = "GOAL-FOCUS MOD-FOCUS SCHEDULE-GOAL-FOCUS SCHEDULE-MOD-FOCUS".split()

_STORED = "stored"  # The chunks of `add-dm`.
_RETRIEVED = "retrieved"  # What rules and code write in the retrieval buffer.
_SETS_MEMORY = "ADD-DM ADD-DM-CHUNKS MERGE-DM MERGE-DM-CHUNKS".split()
_SETS_ANYTHING = """SET-BUFFER-CHUNK SCHEDULE-SET-BUFFER-CHUNK OVERWRITE-BUFFER-CHUNK MOD-CHUNK
MOD-BUFFER-CHUNK SCHEDULE-MOD-BUFFER-CHUNK SET-CHUNK-SLOT-VALUE EVAL""".split()
_MOST_STEPS = 300_000  # Of tracing values back, for one model.


def kind_of(value: Value) -> type:
    """Return the type of a value, counting every number as a float."""
    return float if type(value) in NUMBERS else type(value)


class SlotValues:
    """The constants that can reach each slot, and the slots that are open to other values.

    A slot is open if what reaches it cannot be listed: a sum, the name of a new chunk, or what a
    module puts there, unless that is `known`. Code may put anything in the `opened` buffers.
    With `keeps_goal`, a goal goes to memory only if a rule replaces it.
    """

    def __init__(
        self,
        model: Model,
        known: Mapping[BufferSlot, Iterable[Value]],
        opened: Set[str],
        keeps_goal: bool = False,
    ) -> None:
        self._goal_like = [name for name, kind in model.buffers.items() if kind.modifiable]
        self._constants: defaultdict[BufferSlot, dict[Value, None]] = defaultdict(dict)
        self._open: defaultdict[BufferSlot, set[type]] = defaultdict(set)
        self._copied: defaultdict[BufferSlot, list[BufferSlot]] = defaultdict(list)
        self._feeders: defaultdict[str, set[str]] = defaultdict(set)  # Of whole chunks.
        self._origins: dict[BufferSlot, list[BufferSlot]] = {}
        self._kinds: dict[BufferSlot, set[type]] = {}
        self._steps = 0
        self.filled: set[str] = set()  # The buffers that something puts a chunk in.
        self.chunks: dict[str, Slots] = {}
        self.stored: list[Slots] = []
        self._feeders[MEMORY].update([_STORED, _RETRIEVED, *self._goal_like])
        if keeps_goal:
            self._feeders[MEMORY].discard("GOAL")
        for place, values in known.items():
            self.add(place, values)
        self._read_statements(model)
        self._read_modules(model, known.keys())
        for buffer in opened:
            self.allow((buffer, ANY))
        self.filled |= opened - {MEMORY}

    def add(self, place: BufferSlot, values: Iterable[Value]) -> None:
        """Let some constants reach a slot. Call this and `allow` before asking any question."""
        self._constants[place].update(dict.fromkeys(values))

    def allow(self, place: BufferSlot, kinds: Iterable[type] = ALL_KINDS) -> None:
        """Open a slot to every value of some kinds."""
        self._open[_holder(place[0]), place[1]].update(kinds)

    def allow_any_chunk(self, buffer: str) -> None:
        """Let a buffer be filled with any chunk that the model defines."""
        self.filled.add(buffer)
        self._feeders[buffer].update([_STORED, DEFINED])

    def values(self, place: BufferSlot) -> list[Value]:
        """Return the constants that can reach a slot, its own first. nil is left out."""
        return list(dict.fromkeys(value for group in self.groups(place) for value in group))

    def groups(self, place: BufferSlot) -> list[dict[Value, None]]:
        """Return those constants grouped by where they come from, which copies nothing."""
        return [self._constants[o] for o in self._trace(place) if o in self._constants]

    def is_open(self, place: BufferSlot) -> bool:
        """Return whether values that are not listed can reach a slot."""
        return any(origin in self._open for origin in self._trace(place))

    def can_hold(self, place: BufferSlot, value: Value) -> bool:
        kind = kind_of(value)
        return any(
            value in self._constants.get(origin, ()) or kind in self._open.get(origin, ())
            for origin in self._trace(place)
        )

    def kinds(self, place: BufferSlot) -> set[type]:
        """Return the kinds of value that a slot can hold. With none, it is never filled."""
        if place not in self._kinds:
            kinds = self._kinds[place] = set()
            for origin in self._trace(place):
                kinds.update(self._open.get(origin, ()))
                types = set(map(type, self._constants.get(origin, ())))
                kinds.update(float if kind in NUMBERS else kind for kind in types)
        return self._kinds[place]

    def is_learned(self, slot: str) -> bool:
        """Return whether a run can put a chunk with this slot into memory."""
        return any(self.kinds((holder, slot)) for holder in self._feeders[MEMORY] - {_STORED})

    def _trace(self, place: BufferSlot) -> list[BufferSlot]:
        """Return every slot with values of its own that can reach this one, nearest first."""
        if place not in self._origins:
            reached, seen = [place], {place}
            for holder, slot in reached:
                feeders = sorted(self._feeders.get(holder, ()), key=lambda f: (f != _STORED, f))
                near = [*self._copied.get((holder, slot), ()), *((f, slot) for f in feeders)]
                near += (holder, ANY), (ANY, slot)
                self._steps += len(near)
                if self._steps > _MOST_STEPS:
                    self.allow(("untraced", ANY))
                    reached = [("untraced", ANY)]
                    break
                reached += [each for each in dict.fromkeys(near) if each not in seen]
                seen.update(near)
            self._origins[place] = [p for p in reached if p in self._constants or p in self._open]
        return self._origins[place]

    def _put(self, holder: str, slots: Slots) -> None:
        for slot, value in slots.items():
            if value is not None:
                self._constants[holder, slot][value] = None

    def _read_statements(self, model: Model) -> None:
        for statement in model.statements:
            match statement:
                case DefineChunks(chunks, store):
                    self.chunks.update(chunks)
                    for _, slots in chunks:
                        self._put(_STORED if store else DEFINED, slots)
                    self.stored += [slots for _, slots in chunks if store]
                case Command("MOD-CHUNK", (name, changes)):
                    self.chunks[name] = self.chunks.get(name, {}) | changes
                    self._put(DEFINED, changes)
        last = {rule.name: rule for rule in model.productions}
        started: set[str] = set()
        for statement in model.statements:
            match statement:
                case Command("GOAL-FOCUS", (chunk,)):
                    self._start("GOAL", chunk, started)
                case Command("SET-BUFFER-CHUNK", (buffer, chunk, _)):
                    self._start(buffer, chunk, started)
                case Production(name) if last[name] is statement and name not in model.notes.faulty:
                    self._read_rule(statement)
        self.filled |= started

    def _start(self, buffer: str, chunk: str | Slots, started: set[str]) -> None:
        if buffer in started and buffer != MEMORY:  # The earlier chunk goes to memory.
            self._feeders[MEMORY].add(buffer)
        started.add(buffer)
        self._put(_holder(buffer), chunk if isinstance(chunk, dict) else self.chunks.get(chunk, {}))

    def _read_rule(self, rule: Production) -> None:
        bound = None
        for action in rule.actions:
            if not isinstance(action, Clause):
                continue
            if action.buffer == "GOAL" and action.kind in ("+", "-", *STACK_KINDS):
                self._feeders[MEMORY].add("GOAL")
            if action.kind not in "=*-":
                self.filled.add(action.buffer)
            if action.kind == "+" and action.buffer not in self._goal_like:
                continue
            holder = _holder(action.buffer)
            if action.chunk is not None:
                self._copy_chunk(holder, action.chunk, rule)
            for _, slot, value in action.tests:
                place = holder, ANY if isinstance(slot, Variable) else slot
                if isinstance(value, Variable):
                    bound = bound or bindings(rule)
                    if value in bound:
                        self._copied[place].append(bound[value])
                    else:
                        self.allow(place)
                elif value is not None:
                    self._constants[place][value] = None

    def _copy_chunk(self, holder: str, chunk: Value, rule: Production) -> None:
        if chunk in self.chunks:
            self._put(holder, self.chunks[chunk])
        elif any(chunk == Variable(f"={clause.buffer}") for clause in rule.tested("=")):
            self._feeders[holder].add(chunk.name[1:])
        else:
            self.allow((holder, ANY), ())  # It may be one of ACT-R's own chunks.
            if isinstance(chunk, Variable):
                self._feeders[holder].update([MEMORY, DEFINED, *self._goal_like])

    def _read_modules(self, model: Model, known: Set[BufferSlot]) -> None:
        used = {clause.buffer for rule in model.productions for clause in rule.tested("=")}
        used.update(self.filled, (buffer for buffer, _ in known))
        for buffer, kind in model.buffers.items():
            if kind.slots and buffer in used:
                self._feeders[MEMORY].add(buffer)
            for slot in kind.slots:
                if (buffer, slot) not in known:
                    self.allow((buffer, slot))


def _holder(buffer: str) -> str:
    return _RETRIEVED if buffer == MEMORY else buffer


def filled_by_code(model: Model, has_unseen_code: bool = False) -> set[str]:
    """Return the buffers that the model's Lisp, or code that cannot be seen, may fill."""
    called = {word.removesuffix("-FCT") for word in model.notes.code if type(word) is str}
    if has_unseen_code or not called.isdisjoint(_SETS_ANYTHING):
        return {MEMORY, *(name for name, k in model.buffers.items() if k.modifiable or k.slots)}
    setters = {"GOAL": SETS_GOAL, MEMORY: _SETS_MEMORY, "VISUAL": ["ADD-VISICON-FEATURES"]}
    return {buffer for buffer, commands in setters.items() if called.intersection(commands)}


def bindings(rule: Production) -> dict[Variable, BufferSlot]:
    """Return the slot from which each variable takes its value, for those that take it from one."""
    bound: dict[Variable, BufferSlot] = {}
    for clause in rule.conditions:
        if isinstance(clause, Clause) and clause.kind == "=":
            for modifier, slot, value in clause.tests:
                if type(value) is Variable and modifier == "=" and isinstance(slot, str):
                    bound.setdefault(value, (clause.buffer, slot))
    return bound
