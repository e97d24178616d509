"""Works out, before any run, which values a buffer's slot can hold."""

from collections import defaultdict
from collections.abc import Iterable

from workbench.engine import Simulation
from workbench.engine.vision.features import Feature
from workbench.language.bindings import order_bindings
from workbench.language.model import Clause, Command, Production
from workbench.language.values import Slots, Value, Variable
from workbench.learning.features import buffer_kinds

Slot = tuple[str, str]  # A buffer and a slot.
_ANY_SLOT = ""
_UNDERSTOOD = {"RETRIEVAL", "VISUAL", "VISUAL-LOCATION", "MANUAL", "VOCAL"}


class Vocabulary:
    """Follows constants through the rules' variables. It may list too much, but never too little.

    Values that are computed, such as sums and the names of new chunks, cannot be listed; a slot
    that they can reach is called open. So is every slot if what is `on_screen` is not known, as
    with a Python task.
    """

    def __init__(self, simulation: Simulation, on_screen: Iterable[Feature] | None) -> None:
        model = simulation.program.model
        self._constants: defaultdict[Slot, dict[Value, None]] = defaultdict(dict)
        self._sources: defaultdict[Slot, list[Slot]] = defaultdict(list)
        self._names = simulation.core.names
        kinds = buffer_kinds(model)
        self._goal_like = {name for name, kind in kinds.items() if kind.modifiable}
        self._understood = set() if on_screen is None else self._goal_like | _UNDERSTOOD
        self._open: set[Slot] = {("VISUAL", "SCREEN-POS")}
        clauses = (c for p in model.productions for c in p.clauses)
        self._in_use = sorted({"GOAL", "VISUAL", *(clause.buffer for clause in clauses)})
        for chunk in simulation.memory.chunks:
            self._add("RETRIEVAL", chunk.slots)
        for feature in on_screen or ():
            self._add("VISUAL", feature.content)
            self._add("VISUAL-LOCATION", feature.location)
        for statement in model.statements:
            match statement:
                case Command("GOAL-FOCUS", (chunk,)):
                    self._add("GOAL", chunk)
                case Command("SET-BUFFER-CHUNK", (buffer, chunk, *_)):
                    self._add(buffer, chunk)
                case Production():
                    self._follow(statement)

    def _add(self, buffer: str, chunk: str | Slots) -> None:
        slots = self._names.slots(chunk) or {} if isinstance(chunk, str) else chunk
        for slot, value in slots.items():
            self._constants[buffer, slot][value] = None

    def _follow(self, production: Production) -> None:
        origins = {
            binds: (part.buffer, test.slot)
            for part, test, binds in order_bindings(production.conditions, ()).steps
            if binds and test and isinstance(part, Clause) and isinstance(test.slot, str)
        }
        for action in filter(None, [*production.acted("=@*+"), production.stack_action]):
            buffer = action.buffer
            if action.kind == "+" and buffer not in self._goal_like:
                continue
            if isinstance(action.chunk, Variable):
                self._open.add((buffer, _ANY_SLOT))
            elif action.chunk is not None:
                self._add(buffer, action.chunk)
            for _, slot, value in action.tests:
                if isinstance(slot, Variable):
                    self._open.add((buffer, _ANY_SLOT))
                elif not isinstance(value, Variable):
                    self._constants[buffer, slot][value] = None
                elif value in origins:
                    self._sources[buffer, slot].append(origins[value])
                else:
                    self._open.add((buffer, slot))

    def values(self, buffer: str, slot: str) -> tuple[list[Value], bool]:
        """Return the known values, nil first, and whether the slot is open."""
        found: dict[Value, None] = {None: None}
        is_open = False
        waiting, seen = [(buffer, slot)], {(buffer, slot)}
        for here in waiting:
            found |= self._constants[here]
            is_open |= here[0] not in self._understood
            is_open |= here in self._open or (here[0], _ANY_SLOT) in self._open
            sources = self._sources[here]
            if here[0] == "RETRIEVAL":  # Whatever leaves a buffer can be retrieved.
                sources = sources + [(other, here[1]) for other in self._in_use]
            waiting += [source for source in dict.fromkeys(sources) if source not in seen]
            seen.update(sources)
        return list(found), is_open
