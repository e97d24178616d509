"""Compiles a rule's conditions: into a matcher, and into an account of each test."""

from collections.abc import Callable
from functools import cache
from typing import Final, NamedTuple, TypeAlias

from workbench.engine.buffers import Buffer
from workbench.engine.chunks import EMPTY
from workbench.engine.module import Core
from workbench.engine.procedural.calls import call_expression
from workbench.engine.procedural.rule import Rule, Selection
from workbench.engine.procedural.runtime import RuleRuntime
from workbench.engine.procedural.source import Source
from workbench.errors import SimulationError
from workbench.language.architecture import COMMON_QUERIES
from workbench.language.bindings import Step, buffer_variable, in_act_r_order, variables_in
from workbench.language.model import Call, Clause, SlotTest
from workbench.language.printer import print_part
from workbench.language.values import NUMBERS, Value, Variable, spell

_QUERIES: Final = {
    ("BUFFER", "FULL"): "{0}.chunk is not EMPTY",
    ("BUFFER", "EMPTY"): "{0}.chunk is EMPTY and not {0}.failed",
    ("BUFFER", "FAILURE"): "{0}.failed",
    ("BUFFER", "REQUESTED"): "({0}.chunk is not EMPTY or {0}.failed) and {0}.requested",
    ("BUFFER", "UNREQUESTED"): "({0}.chunk is not EMPTY or {0}.failed) and not {0}.requested",
    ("STATE", "FREE"): "not {0}.busy",
    ("STATE", "BUSY"): "{0}.busy",
    ("STATE", "ERROR"): "{0}.error",
    ("ERROR", "T"): "{0}.error",
    ("ERROR", None): "not {0}.error",
}
_FULL: Final = SlotTest("=", "BUFFER", "FULL")

StateTest: TypeAlias = Callable[[Buffer], bool]


class Verdict(NamedTuple):
    """One condition of a production, at one moment."""

    condition: str
    expected: str
    actual: str
    holds: bool | None  # None if it cannot be tested, as when a variable has no value.


def buffer_state(buffer: Buffer, query: str) -> str:
    """The answer to `buffer` or `state` that says most."""
    if query == "BUFFER":
        return "FULL" if buffer.chunk is not EMPTY else "FAILURE" if buffer.failed else "EMPTY"
    return "BUSY" if buffer.busy else "ERROR" if buffer.error else "FREE"


def query_expression(source: Source, core: Core, buffer: str, query: str, value: Value) -> str:
    """An expression that is true when the query holds."""
    if query not in COMMON_QUERIES:
        holds = source.constant(core.modules[buffer].holds)
        return f"{holds}({source.constant(buffer)}, {source.constant(query)}, {source.term(value)})"
    if not isinstance(value, Variable):
        return _QUERIES.get((query, value), "False").format(source.constant(core.buffers[buffer]))
    return " or ".join(
        f"{source.term(value)} == {source.term(option)}"
        f" and ({query_expression(source, core, buffer, query, option)})"
        for option in COMMON_QUERIES[query]
    )


def _as_asked(query: SlotTest) -> SlotTest:
    """After a failure, neither `buffer empty` nor its negation holds."""
    return _FULL if query == ("-", "BUFFER", "EMPTY") else query


def state_tests(rule: Rule, full: set[str]) -> list[tuple[str, StateTest]]:
    """Return what a rule needs of each buffer's state, apart from a chunk in those named `full`."""
    tests = [
        (clause.buffer, _state_test(_FULL))
        for clause in rule.production.tested("=")
        if clause.buffer not in full
    ]
    for part, test, _ in rule.steps:
        if isinstance(part, Clause) and part.kind == "?" and test and test[1:] in _QUERIES:
            tests.append((part.buffer, _state_test(_as_asked(test))))
    return tests


@cache
def _state_test(query: SlotTest) -> StateTest:
    source, holds = Source("buffer"), _QUERIES[str(query.slot), query.value].format("buffer")
    source.add(f"return not ({holds})" if query.modifier == "-" else f"return {holds}")
    return source.build()


def compile_matcher(rule: Rule, procedural: RuleRuntime) -> Callable[[], Selection | None]:
    source, core = Source(), procedural.core
    used = {*variables_in(rule.production.conditions), *rule.carried}
    for clause in rule.production.tested("="):
        chunk, buffer = _chunk_name(rule, clause), source.constant(core.buffers[clause.buffer])
        source.add(f"{chunk} = {buffer}.chunk")
        if not any(step.part is clause and _needs_a_value(step.test) for step in rule.steps):
            source.add(f"if {chunk} is EMPTY: return None")
        if buffer_variable(clause.buffer) in used:
            source.add(f"{source.term(buffer_variable(clause.buffer))} = {buffer}.chunk_name")
    if core.params.ppm is not None:
        source.add(f"{source.constant(rule)}.mismatches = []")
    steps = in_act_r_order(rule.steps) if rule.draws else rule.steps
    for clause in rule.production.tested("=") if rule.draws else ():
        # ACT-R looks for empty slots before it makes any call.
        for part, test, _ in steps:
            if part is clause and test and type(test.slot) is str and _needs_a_value(test):
                slot, chunk = source.term(test.slot), _chunk_name(rule, clause)
                source.add(f"if {slot} not in {chunk}: return None")
    for step in steps:
        source.add(f"if not ({_test(source, rule, step, procedural)}): return None")
    carried = "".join(f" {source.term(variable)}," for variable in rule.carried)
    source.add(f"return ({source.constant(rule)},{carried})")
    return source.build()


def _chunk_name(rule: Rule, clause: Clause) -> str:
    return f"c{rule.production.tested('=').index(clause)}"


def _needs_a_value(test: SlotTest | None) -> bool:
    return test is not None and test.modifier != "-" and test.value is not None


def _test(source: Source, rule: Rule, step: Step, procedural: RuleRuntime) -> str:
    """An expression that is true when the step passes, and that makes its binding."""
    part, test, binds = step
    if isinstance(part, Call):
        actual = call_expression(source, rule, part, procedural)
        if part.variable and not binds:
            return f"{actual} == {source.term(part.variable)}"
    else:
        assert test is not None
        if part.kind == "?":
            test = _as_asked(test)
            holds = query_expression(
                source, procedural.core, part.buffer, str(test.slot), test.value
            )
            return f"not ({holds})" if test.modifier == "-" else holds
        actual = f"{_chunk_name(rule, part)}.get({source.term(test.slot)})"
        if not binds:
            return _comparison(source, rule, part.buffer, test, actual, procedural)
    return f"({source.term(binds)} := {actual}) is not None" if binds else f"{actual} is not None"


def _comparison(
    source: Source, rule: Rule, buffer: str, test: SlotTest, actual: str, procedural: RuleRuntime
) -> str:
    wanted = source.term(test.value)
    if test.modifier == "-":
        return f"{actual} != {wanted}"
    if test.modifier != "=":
        numeric = "" if type(test.value) in NUMBERS else f" and type({wanted}) in NUMBERS"
        return f"type(n := {actual}) in NUMBERS{numeric} and n {test.modifier} {wanted}"
    if procedural.params.ppm is None or test.value is None:
        return f"{actual} == {wanted}"
    partly = source.constant(procedural.matches_partly)
    place = f"{source.constant(rule)}, ({source.constant(buffer)}, {source.term(test.slot)})"
    return f"(n := {actual}) == {wanted} or {partly}({place}, {wanted}, n)"


def conditions_of(rule: Rule) -> list[Step]:
    """What `explain` judges, in its order. A buffer that is tested must first have a chunk."""
    return [*(Step(clause, None, None) for clause in rule.production.tested("=")), *rule.steps]


def explain(rule: Rule, procedural: RuleRuntime, bound: dict[Variable, Value]) -> list[Verdict]:
    """Test every condition with the matcher's own expressions, going on past failures.

    `bound` receives the values of the variables.
    """
    core = procedural.core
    verdicts = []
    for clause in rule.production.tested("="):
        buffer = core.buffers[clause.buffer]
        state = buffer_state(buffer, "BUFFER").lower()
        verdicts.append(Verdict(f"={clause.buffer.lower()}>", "full", state, state == "full"))
        if state == "full":
            bound[buffer_variable(clause.buffer)] = buffer.chunk_name
    for step in rule.steps:
        part, test, binds = step
        written = print_part(
            Clause(part.kind, part.buffer, (test,)) if test and isinstance(part, Clause) else part
        )
        missing = [v for v in _variables(step) if v not in bound and v != binds]
        if missing:
            verdicts.append(Verdict(written, f"a value for {spell(missing[0])}", "none", None))
            continue
        known = [(v, bound[v]) for v in _variables(step) if v in bound]
        source = Source()
        source.add(*(f"{source.term(v)} = {source.term(value)}" for v, value in known))
        if isinstance(part, Clause) and part.kind == "=":
            chunk = source.constant(core.buffers[part.buffer].chunk)
            source.add(f"{_chunk_name(rule, part)} = {chunk}")
        source.add(f"return bool({_test(source, rule, step, procedural)}), {source.term(binds)}")
        try:
            holds, value = source.build()()
        except SimulationError:  # The matcher may never get this far.
            verdicts.append(Verdict(written, "not nil", "cannot be computed", None))
            continue
        if binds and holds:
            bound[binds] = value
        verdicts.append(Verdict(written, *_expected_and_actual(core, step, bound, holds), holds))
    return verdicts


def _variables(step: Step) -> list[Variable]:
    part, test, _ = step
    return variables_in((part, part.variable) if isinstance(part, Call) else test)


def _expected_and_actual(
    core: Core, step: Step, bound: dict[Variable, Value], holds: bool
) -> tuple[str, str]:
    part, test, binds = step
    if isinstance(part, Call) or test is None:
        return "not nil", spell(bound[binds] if binds and holds else "T" if holds else None)
    slot, wanted = (bound.get(t, t) if isinstance(t, Variable) else t for t in test[1:])
    buffer = core.buffers[part.buffer]
    if part.kind == "=":
        actual = buffer.chunk.get(slot)
    elif slot == "BUFFER" and wanted in ("REQUESTED", "UNREQUESTED") and buffer.chunk is not EMPTY:
        actual = "REQUESTED" if buffer.requested else "UNREQUESTED"
    elif slot in COMMON_QUERIES:
        actual = buffer_state(buffer, slot)
    else:
        actual = core.modules[part.buffer].query(part.buffer, slot)
    prefix = {"=": "", "-": "not "}.get(test.modifier, f"{test.modifier} ")
    return "any value" if binds else prefix + spell(wanted), spell(actual)
