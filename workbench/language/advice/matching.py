"""Finds tests and requests that nothing can ever match."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from workbench.language.advice.adviser import Adviser, placed_tests
from workbench.language.advice.switches import Switches
from workbench.language.architecture import ANY
from workbench.language.atoms import atom
from workbench.language.model import Clause, SlotTest, Span
from workbench.language.printer import print_test
from workbench.language.slot_values import (
    ALL_KINDS,
    DEFINED,
    MEMORY,
    SETS_GOAL,
    BufferSlot,
    SlotValues,
    bindings,
    filled_by_code,
    kind_of,
)
from workbench.language.values import Character, Slots, Text, Value, Variable, show, spell

_KINDS = {
    str: "symbols",
    Text: "strings",
    float: "numbers",
    tuple: "lists",
    Character: "characters",
}
_FILLERS = {
    "GOAL": "Nothing sets the goal, so no rule that tests it can fire. Add (goal-focus ...).",
    "VISUAL": "Nothing moves attention, so the visual buffer stays empty. Add a rule with"
    " +visual> cmd move-attention, or (attend-visual-coordinates x y).",
}
_MOST_SEARCHED = 300_000  # Chunks, in search of whole requests.


def check_matching(adviser: Adviser, switches: Switches) -> None:
    _Matching(adviser, switches).check()


def _slot_values(adviser: Adviser, switches: Switches, opened: set[str]) -> SlotValues:
    """Analyse the model, allowing for its tasks, its faulty forms and the code that is not run."""
    context, word = adviser.context, ("VISUAL", "VALUE")
    looks = adviser.conditions["=", "VISUAL"] or adviser.actions["+", "VISUAL"]
    known = {word: context.words or ()} if looks else {}
    possible = SlotValues(adviser.model, known, opened, "GOAL" in switches[":DO-NOT-HARVEST"])
    for buffer in ("VISUAL-LOCATION", "VISUAL", "AURAL"):
        usual = {*adviser.model.buffers[buffer].slots, *context.stimulus_slots}
        tests = (test for clause in adviser.conditions["=", buffer] for test in clause.tests)
        others = {ANY if isinstance(slot, Variable) else slot for _, slot, _ in tests} - usual
        for slot in (*context.stimulus_slots, *others):
            possible.allow((buffer, slot))
        if buffer == "VISUAL" and not context.words:
            # With no task, a model that expects other slots is written for other objects.
            possible.allow(word, ALL_KINDS if others else [Text])
    for slot in context.memory_slots:
        possible.allow((MEMORY, slot))
    for name, value in (pair for words in adviser.notes.unread for pair in pairwise(words)):
        if isinstance(value, Variable):
            if type(name) is str:
                possible.allow((ANY, name))
        elif value is not None and type(name) in (str, Variable):
            possible.add((ANY, ANY if isinstance(name, Variable) else name), [value])
    possible.filled.update(w[1:-1] for w in adviser.unread if type(w) is str and w[:1] in "+@")
    if not adviser.unread.isdisjoint(SETS_GOAL):
        possible.allow_any_chunk("GOAL")
    return possible


class _Matching:
    def __init__(self, adviser: Adviser, switches: Switches) -> None:
        self.adviser, self.switches = adviser, switches
        notes, buffers = adviser.notes, adviser.model.buffers
        unseen = adviser.context.has_code or notes.missing or notes.skipped or notes.assumed_types
        opened = filled_by_code(adviser.model, bool(unseen)) | notes.declared
        self.possible = _slot_values(adviser, switches, opened)
        # What the text itself gives, if code may add to that.
        sensed = {name for name, kind in buffers.items() if kind.slots}
        self.written = _slot_values(adviser, switches, opened & sensed) if opened else None
        # A request that is meant to fail has a rule waiting for that.
        self.expects_failure = any(
            test.value in ("FAILURE", "ERROR", "EMPTY") or test.slot == "ERROR"
            for query in adviser.conditions["?", MEMORY]
            for test in query.tests
        )
        self.reported: set[tuple[str, Value, Value]] = set()
        self._index: dict[str, dict[Value, list[Slots]]] = {}
        self._searched = 0

    def check(self) -> None:
        self._check_buffers()
        for rule in self.adviser.rules:
            bound = bindings(rule)
            for clause in rule.tested("="):
                self._check_tests(clause, bound, self.switches[":PPM"] is not None)
            for request in rule.acted("+"):
                if request.buffer == MEMORY:
                    self._check_request(request, bound)
        self._check_set_values()

    def _check_buffers(self) -> None:
        adviser, filled = self.adviser, self.possible.filled
        if self.switches[":AUTO-ATTEND"] or "ATTEND-VISUAL-COORDINATES" in adviser.notes.places:
            filled.add("VISUAL")
        for buffer, kind in adviser.model.buffers.items():
            on_request = kind.modifiable or buffer == MEMORY or (kind.slots and not kind.stuffed)
            if on_request and buffer not in filled and (tests := adviser.conditions["=", buffer]):
                name = buffer.lower()
                problem = f"Nothing fills the {name} buffer, so no rule that tests it can fire."
                message = _FILLERS.get(buffer, f"{problem} Add a request, +{name}>, to a rule.")
                adviser.warn(tests[0].header, message)
                self.possible.allow((buffer, ANY))

    def _check_request(self, request: Clause, bound: dict[Variable, BufferSlot]) -> None:
        partly = self.switches[":MP"] is not None or any(
            t.slot == ":MP-VALUE" for t in request.tests
        )
        if self._check_tests(request, bound, partly) and not (partly or self.expects_failure):
            self._check_whole_request(request)

    def _check_tests(self, clause: Clause, bound: dict[Variable, BufferSlot], partly: bool) -> bool:
        """Return whether each test can hold."""
        sound = True
        for test, span in placed_tests(clause):
            slot = test.slot
            if test.value is None or isinstance(slot, Variable) or slot.startswith(":"):
                continue
            if fault := self._fault(clause, (clause.buffer, slot), test, bound, partly):
                sound = False
                if slot not in self.adviser.notes.doubted:
                    self.adviser.warn(span, fault)
        return sound

    def _fault(
        self,
        clause: Clause,
        place: BufferSlot,
        test: SlotTest,
        bound: dict[Variable, BufferSlot],
        partly: bool,
    ) -> str | None:
        possible, (modifier, _, value) = self.possible, test
        kinds = possible.kinds(place)
        if not kinds:
            return None if modifier == "-" else self._absent(clause, place, test)
        if modifier not in "=-":
            if float not in kinds:
                return f"{modifier} compares numbers, but {_holds(place, kinds)}. Store numbers."
        elif isinstance(value, Variable):
            source = bound.get(value, place)
            if source != place and (own := possible.kinds(source)) and own.isdisjoint(kinds):
                return (
                    f"{spell(value)} is never equal to this slot: {_holds(source, own)}, and"
                    f" {_holds(place, kinds)}. Write both the same way."
                )
        elif not possible.can_hold(place, value):
            return _unlike(possible, place, value) or (
                None if modifier == "-" or partly else self._absent(clause, place, test)
            )
        elif self.written and not (partly or self.written.can_hold(place, value)):
            return self._slip(self.written, place, value)
        return None

    def _slip(self, written: SlotValues, place: BufferSlot, value: Value) -> str | None:
        """Return a warning if a value that only code could give looks like a mistyped one."""
        if value in self.adviser.unread or kind_of(value) is float:
            return None
        if unlike := _unlike(written, place, value):
            return unlike
        others = (other for group in written.groups(place) for other in group)
        if not (remedy := self.adviser.suggest.value(value, others, slips_only=True)):
            return None
        self.reported.add((*place, value))
        return f"Nothing in the model sets {place[1].lower()} to {spell(value):.60}. {remedy}"

    def _absent(self, clause: Clause, place: BufferSlot, test: SlotTest) -> str | None:
        (buffer, slot), value = place, test.value
        is_constant = test.modifier == "=" and not isinstance(value, Variable)
        what = print_test(test) if is_constant else f"a value for {slot.lower()}"
        remedy = self._elsewhere(place, value if is_constant else None)
        if is_constant and (near := self._near(value, self.possible.groups(place))):
            remedy = near
            self.reported.add((buffer, slot, value))
        if buffer == MEMORY:
            if clause.kind == "+" and self.expects_failure and not remedy:
                return None
            result = "this request always fails" if clause.kind == "+" else "this never matches"
            remedy = remedy or "Add such a chunk with add-dm, or change this."
            return f"No chunk in memory can have {what:.80}, so {result}. {remedy}"
        if place == ("VISUAL", "VALUE") and is_constant:
            remedy = remedy or "Add it to a task, or change this."
            return f"No task shows {spell(value):.80}, so this never matches. {remedy}"
        remedy = remedy or "Set it in an action, or change this."
        return f"The {buffer.lower()} buffer never has {what:.80}, so this never matches. {remedy}"

    def _elsewhere(self, place: BufferSlot, value: Value) -> str:
        buffer, slot = place
        for holder in (DEFINED, *self.adviser.goal_like)[buffer != MEMORY :]:
            groups = self.possible.groups((holder, slot))
            if holder == buffer or not any(value is None or value in group for group in groups):
                continue
            if holder == DEFINED:
                return "define-chunks does not store its chunks: use add-dm."
            if buffer != MEMORY:
                return f"Did you mean ={holder.lower()}>, where it is set?"
        return ""

    def _near(self, value: Value, groups: Iterable[Iterable[Value]]) -> str:
        if kind_of(value) is float:
            return ""
        choices = (other for group in groups for other in group if type(other) is type(value))
        return self.adviser.suggest.value(value, choices)

    def _check_whole_request(self, request: Clause) -> None:
        """Warn if each value of a request is in memory, but no one chunk has them all."""
        tests = [t for t in request.tests if t.modifier == "=" and t.value is not None]
        named = {t.slot: t.value for t in tests if isinstance(t.slot, str) and t.slot[:1] != ":"}
        if len(named) < 2 or self.adviser.notes.unread or all(map(self.possible.is_learned, named)):
            return
        fixed = {slot: value for slot, value in named.items() if not isinstance(value, Variable)}
        if self.adviser.actions["=", MEMORY] and any(map(self.possible.is_learned, named)):
            return
        groups = [self._with(slot).get(value, []) for slot, value in fixed.items()]
        for chunk in min(groups, key=len, default=self.possible.stored):
            self._searched += 1
            if self._searched > _MOST_SEARCHED:
                return
            if named.keys() <= chunk.keys() and fixed.items() <= chunk.items():
                return
        slots = " and ".join(f"{slot.lower()} {spell(value)}" for slot, value in named.items())
        problem = f"No one chunk in memory has {slots:.200}, so this request always fails."
        self.adviser.warn(request.header, f"{problem} Add one, or ask for less.")

    def _with(self, slot: str) -> dict[Value, list[Slots]]:
        if slot not in self._index:
            self._searched += len(self.possible.stored) // 10
            index = self._index[slot] = defaultdict(list)
            for chunk in self.possible.stored if self._searched <= _MOST_SEARCHED else ():
                index[chunk.get(slot)].append(chunk)
        return self._index[slot]

    def _check_set_values(self) -> None:
        """Warn of a value that an action sets and no rule tests, if it is nearly a tested one."""
        adviser = self.adviser
        for buffer in adviser.goal_like:
            tested: defaultdict[Value, set[Value]] = defaultdict(set)
            for clause in adviser.conditions["=", buffer]:
                for _, slot, value in clause.tests:
                    tested[slot].add(value)
            states = {s: v for s, v in tested.items() if Variable not in set(map(type, v))}
            for action in (action for kind in "=+*" for action in adviser.actions[kind, buffer]):
                for (_, slot, value), span in placed_tests(action):
                    if slot in states and value not in states[slot]:
                        self._check_set_value((buffer, str(slot)), value, states[slot], span)

    def _check_set_value(
        self, place: BufferSlot, value: Value, tested: set[Value], span: Span
    ) -> None:
        if type(value) not in (str, Text) or value in self.adviser.unread:
            return
        reachable = (other for other in tested if (*place, other) not in self.reported)
        others = (other for other in reachable if type(other) in (str, Text))
        if remedy := self.adviser.suggest.value(value, others, slips_only=True):
            self.adviser.warn(
                span, f"No rule tests {place[1].lower()} {spell(value):.40}. {remedy}"
            )


def _unlike(possible: SlotValues, place: BufferSlot, value: Value) -> str | None:
    """Return a warning if the slot gets the same word as another kind, such as a string."""
    word = show(value, quote=False)
    twin = _as_atom(word) if isinstance(value, Text) else Text(word.lower())
    if twin is None or not possible.can_hold(place, twin):
        return None
    if kind_of(value) in possible.kinds(place) and not any(
        twin in g for g in possible.groups(place)
    ):
        return None
    own, other = (_KINDS[kind_of(each)][:-1] for each in (value, twin))
    return (
        f"{spell(value):.40} is a {own}, but {_name(place)} gets a {other}, and the two are"
        f" never equal. Did you mean {spell(twin):.40}?"
    )


def _name(place: BufferSlot) -> str:
    buffer, slot = place
    return f"{slot.lower()} in {'memory' if buffer == MEMORY else f'the {buffer.lower()} buffer'}"


def _holds(place: BufferSlot, kinds: set[type]) -> str:
    return f"{_name(place)} holds only {' and '.join(sorted(_KINDS[kind] for kind in kinds))}"


def _as_atom(word: str) -> Value:
    try:
        return atom(word) if word else None
    except OverflowError:
        return None
