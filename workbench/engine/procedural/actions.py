"""Compiles a rule's actions into one function.

In ACT-R each action is an event with a high priority. No other event can fall between them,
so they are carried out together, in the order of those priorities.
"""

from collections.abc import Callable
from itertools import count
from typing import Final

from workbench.engine.clock import MIN
from workbench.engine.module import Service
from workbench.engine.procedural.calls import call_expression
from workbench.engine.procedural.rule import Rule, Selection
from workbench.engine.procedural.runtime import RuleRuntime
from workbench.engine.procedural.source import Source
from workbench.engine.trace import HIGH, LOW, MEDIUM
from workbench.errors import SimulationError
from workbench.language.bindings import computed_variable, order_calls, variables_in
from workbench.language.model import FAIL, POP, PUSH, Call, Clause
from workbench.language.values import Slots, Text, Value, Variable, spell

_CLEAR_PRIORITY: Final = 10


def compile_actions(rule: Rule, procedural: RuleRuntime) -> Callable[[Selection], None]:
    return _Firing(rule, procedural).build()


def _changes_slots(action: Clause) -> bool:
    return bool(action.tests) or action.chunk is not None


class _Firing:
    def __init__(self, rule: Rule, procedural: RuleRuntime) -> None:
        self.rule, self.procedural, self.core = rule, procedural, procedural.core
        self.source = Source("selection")
        self.clock = self.source.constant(procedural.clock)
        self.log = self.source.constant(procedural.log)
        self.numbers = count()
        self.taken: dict[Clause, str] = {}  # The variable that holds an indirect change.
        self.starts: list[tuple[Service, str]] = []

    def build(self) -> Callable[[Selection], None]:
        rule, source, production = self.rule, self.source, self.rule.production
        if rule.carried:
            source.add(f"_, {', '.join(map(source.term, rule.carried))} = selection")
        source.add(f"tracing = {self.clock}.detail if {self.clock}.trace else 0")
        self.note(LOW, f"PRODUCTION-FIRED {rule.name}")
        if on_firing := self.procedural.on_firing:
            source.add(f"{source.constant(on_firing)}(selection)")
        self.open_credit()
        self.calls([a for a in production.actions if isinstance(a, Call) and a.kind != "stop"])
        if hook := self.core.lisp.hooks.get(":CYCLE-HOOK"):
            source.add(f"{source.constant(hook)}({source.constant(rule.name)})")
        if ":ADD-PRODUCTION-HOOK" in self.core.lisp.hooks:  # This firing may have made a rule.
            source.add(f"{source.constant(self.procedural.announce_rules)}()")
        self.note_computed_symbols()
        self.warn_of_withdrawn_chunks()
        for action in production.acted("="):
            if action.chunk is not None:  # Its slots are read before any action changes them.
                self.taken[action] = f"r{next(self.numbers)}"
                source.add(f"{self.taken[action]} = {self.named_chunk(action)}")
        for kind, add in (("=", self.modify), ("@", self.overwrite), ("*", self.request)):
            for action in production.acted(kind):
                self.check_slot_names(action)
            for action in production.acted(kind):
                add(action)
        for action in sorted(production.acted("+"), key=lambda action: action.chunk is not None):
            self.check_slot_names(action)
            self.request(action)
        for service, argument in self.starts:
            if service.priority > _CLEAR_PRIORITY:
                source.add(f"{source.constant(service.start)}({argument})")
        self.clear_buffers()
        self.push_or_pop()
        self.finish()
        return source.build()

    def note(self, detail: int, text: str, condition: str = "True") -> None:
        """Add a trace line."""
        if detail == LOW or self.core.params.rhst:
            line = self.source.constant(text)
            self.source.add(f"if tracing >= {detail} and {condition}: {self.log}({line})")

    def buffer(self, name: str) -> str:
        return self.source.constant(self.core.buffers[name])

    def calls(self, calls: list[Call]) -> None:
        for call in order_calls(calls):
            self.call(call)
        if any(call.kind != "output" for call in calls):  # One of them may trigger a reward.
            self.source.add(f"if {self.clock}.queue: {self.clock}.run_urgent()")

    def call(self, call: Call) -> None:
        source = self.source
        value = call_expression(source, self.rule, call, self.procedural)
        if call.kind == "output":
            # A format string may be wrong, which must not depend on whether anyone watches.
            formats = type(call.expression) is tuple and type(call.expression[0]) is Text
            source.add(f"if {formats} or {self.clock}.trace: {self.clock}.log({LOW}, '', {value})")
        elif call.variable:
            variable = source.term(call.variable)
            warning = (
                f"Attempt to bind variable {call.variable.name} to nil on RHS of production"
                f" {self.rule.name}.  Value t used instead."
            )
            source.add(f"if ({variable} := {value}) is None:")
            source.add(f" {variable} = 'T'; {self.clock}.alert({source.constant(warning)})")
        else:
            source.add(value)

    def note_computed_symbols(self) -> None:
        for variable in filter(None, map(computed_variable, self.rule.production.calls)):
            if variable in variables_in(tuple(self.rule.production.acted())):
                value, note = (
                    self.source.term(variable),
                    self.source.constant(self.core.note_symbol),
                )
                self.source.add(f"if type({value}) is str: {note}({value})")

    def named_chunk(self, action: Clause) -> str:
        """An expression for the slots of the chunk that an action names."""
        core, rule = self.core, self.rule

        def slots_of(name: Value) -> Slots:
            if type(name) is not str:
                raise SimulationError(
                    f"The rule {rule.name.lower()} uses {spell(name)} as a chunk, which it is not."
                    " Give the action slots and values."
                )
            return core.slots_in_order(name, action.kind == "@")

        return f"{self.source.constant(slots_of)}({self.source.term(action.chunk)})"

    def slots(self, action: Clause, keep_nil: bool) -> str:
        """An expression for an action's slots as a dictionary."""
        source = self.source
        if action.chunk is not None:
            return self.named_chunk(action)
        tests = [test for test in action.tests if keep_nil or test.value is not None]
        if not any(variables_in(action)):
            return source.constant({test.slot: test.value for test in tests})
        pairs = (f"{source.term(test.slot)}: {source.term(test.value)}" for test in tests)
        return f"{{{', '.join(pairs)}}}"

    def tests(self, action: Clause) -> str:
        """An expression for a search request."""
        source = self.source
        if action.chunk is None and not any(variables_in(action)):
            return source.constant(tuple(map(tuple, action.tests)))
        tests = [
            f"({t.modifier!r}, {source.term(t.slot)}, {source.term(t.value)}),"
            for t in action.tests
        ]
        if action.chunk is not None:
            tests.insert(0, f"*[('=', *pair) for pair in {self.named_chunk(action)}.items()],")
        return f"({' '.join(tests)})"

    def check_slot_names(self, action: Clause) -> None:
        source = self.source
        for slot in (test.slot for test in action.tests if isinstance(test.slot, Variable)):
            check = source.constant(self.procedural.use_as_slot)
            source.add(f"{check}({source.term(slot)}, {source.constant(action)}, selection[0])")

    def warn_of_withdrawn_chunks(self) -> None:
        for action in self.rule.production.acted("="):
            # A module can withdraw a stuffed chunk between a rule's selection and its firing.
            if self.core.model.buffers[action.buffer].stuffed and _changes_slots(action):
                warning = (
                    f"schedule-mod-buffer-chunk called with no chunk in buffer {action.buffer}"
                )
                alert = f"{self.clock}.alert({self.source.constant(warning)})"
                self.source.add(f"if {self.buffer(action.buffer)}.chunk is EMPTY: {alert}")

    def modify(self, action: Clause) -> None:
        if not _changes_slots(action):
            return
        source, buffer = self.source, self.buffer(action.buffer)
        self.note(HIGH, f"MOD-BUFFER-CHUNK {action.buffer}", f"{buffer}.chunk is not EMPTY")
        if action.buffer == "VISUAL-LOCATION":
            source.add(f"{source.constant(self.core.names.rewritten)}.add({buffer}.chunk_name)")
        if action.chunk is not None:
            source.add(f"{buffer}.modify({self.taken[action]})")
            return
        source.add(
            f"if {buffer}.chunk is not EMPTY:", f" {buffer}.chunk = c = {buffer}.chunk.copy()"
        )
        aliases = source.constant(self.core.names.aliases)
        for _, slot, value in action.tests:
            name, term = source.term(slot), source.term(value)
            if isinstance(value, Variable) and self.procedural.binds_new_names:
                # Its chunk may have merged since the selection.
                term = f"{aliases}.get({term}, {term}) if {aliases} else {term}"
            source.add(f" c.pop({name}, None)" if value is None else f" c[{name}] = {term}")
        if self.core.memory.orders_slots and any(test.value is None for test in action.tests):
            source.add(f" {buffer}.note_emptied_slots()")
        self.create_missing_chunks(buffer)

    def create_missing_chunks(self, buffer: str) -> None:
        if self.core.makes_chunks:
            create = self.source.constant(self.core.create_missing_chunks)
            self.source.add(f"{create}({buffer}.chunk.values())")

    def overwrite(self, action: Clause) -> None:
        source, buffer = self.source, self.buffer(action.buffer)
        name = source.term(action.chunk)
        if action.chunk is not None:
            start = source.constant(f"OVERWRITE-BUFFER-CHUNK {action.buffer} ")
            if self.core.params.rhst:
                source.add(f"if tracing >= {HIGH}: {self.log}(f'{{{start}}}{{{name}}} NIL')")
        elif action.tests:
            self.note(HIGH, f"OVERWRITE-BUFFER-CHUNK-FROM-SPEC {action.buffer}  NIL")
        else:
            self.note(HIGH, f"ERASE-BUFFER {action.buffer}")
            source.add(f"{buffer}.erase()")
            return
        source.add(f"c = {self.slots(action, keep_nil=False)}")
        source.add(f"{buffer}.overwrite(c, {name})")
        self.create_missing_chunks(buffer)

    def request(self, action: Clause) -> None:
        source, module = self.source, self.core.modules[action.buffer]
        if action.kind == "*":
            self.note(HIGH, f"MODULE-MOD-REQUEST {action.buffer}")
            service, content = module.modifications[action.buffer], self.slots(action, True)
        else:
            self.note(HIGH, f"MODULE-REQUEST {action.buffer}")
            service = module.requests[action.buffer]
            searches = self.core.model.buffers[action.buffer].request_parameters
            content = self.tests(action) if searches else self.slots(action, False)
        argument = f"r{next(self.numbers)}"
        source.add(f"{argument} = {content}")
        if service.deliver:
            source.add(f"{source.constant(service.deliver)}({argument})")
        if service.supersedes:
            self.starts = [start for start in self.starts if start[0] is not service]
        self.starts += [(s, argument) for s in (service, service.also) if s and s.start]

    def clear_buffers(self) -> None:
        production = self.rule.production
        cleared = [action.buffer for action in production.acted("-")]
        spared = set(cleared)
        requested = [a.buffer for a in production.acted("+") if a.buffer not in spared]
        for name in [*cleared, *self.rule.harvested, *requested]:
            self.note(MEDIUM, f"CLEAR-BUFFER {name}")
            buffer = self.buffer(name)
            self.source.add(f"if {buffer}.chunk is not EMPTY or {buffer}.failed: {buffer}.clear()")

    def open_credit(self) -> None:
        stack, production = self.procedural.stack, self.rule.production
        if stack and stack.learns:
            kind = action.kind if (action := production.stack_action) else None
            retrieves = any(action.buffer == "RETRIEVAL" for action in production.acted("+"))
            note = self.source.constant(stack.note_firing)
            self.source.add(
                f"{note}(selection[0], {retrieves}, {kind == PUSH}, {kind in (POP, FAIL)})"
            )

    def push_or_pop(self) -> None:
        """This comes last, so that the rule's own changes reach the goal that it matched."""
        action, source = self.rule.production.stack_action, self.source
        if action is None:
            return
        self.check_slot_names(action)
        stack, slots = (
            source.constant(self.procedural.stack),
            self.slots(action, action.kind != PUSH),
        )
        if action.kind == PUSH:
            source.add(f"{stack}.push(selection[0], {slots})")
        else:
            source.add(f"{stack}.pop(selection[0], {action.kind == POP}, {slots})")

    def finish(self) -> None:
        """Queue what follows the firing at the same instant."""
        source, procedural, clock = self.source, self.procedural, self.clock
        later = [(s, argument) for s, argument in self.starts if s.priority <= _CLEAR_PRIORITY]
        if Call("stop") in self.rule.production.actions:
            source.add(f"{clock}.after(0, {source.constant(procedural.stop)}, None, {MIN})")
        if self.rule.reward is not None and procedural.params.ul:
            announce = source.constant(procedural.utilities.announce_reward)
            source.add(f"{clock}.after(0, {announce}, selection[0].reward, {MIN})")
        for service, argument in later:
            start = source.constant(service.start)
            if len(later) == 1:
                queue = source.constant(procedural.clock.queue)
                source.add(
                    f"if not {queue} or {queue}[0][0] > {clock}.now: return {start}({argument})"
                )
            source.add(f"{clock}.after(0, {start}, {argument}, {service.priority})")
