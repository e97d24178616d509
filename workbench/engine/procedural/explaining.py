"""What is told of conflict resolution: `whynot`, `pbreak`, and the traces :crt and :cst."""

from collections.abc import Callable
from typing import Any

from workbench.engine.clock import MAX
from workbench.engine.commands.reports import printed_code, printed_rule
from workbench.engine.commands.rules import last_utility, rules_named
from workbench.engine.commands.table import output
from workbench.engine.procedural.conditions import conditions_of, explain
from workbench.engine.procedural.module import Procedural
from workbench.engine.procedural.rule import Rule, Selection
from workbench.engine.trace import LOW
from workbench.language.bindings import Step, in_act_r_order, variables_in
from workbench.language.model import Call, Clause
from workbench.language.values import Value, Variable, show


class RuleReports:
    """`undisturbed` is that of the simulation: it undoes what testing a condition did."""

    def __init__(self, procedural: Procedural, undisturbed: Callable[..., Any]) -> None:
        self._procedural, self._core, self._undisturbed = procedural, procedural.core, undisturbed
        procedural.on_conflict, procedural.on_break = self._trace_conflict, self._break
        self._core.commands["WHYNOT"] = self._why_not

    def _test(self, rule: Rule, is_asked: bool = False) -> tuple[str | None, dict[Variable, Value]]:
        """Return why a rule does not match, or None if it does, and the values of its variables.

        ACT-R goes through the clauses for the tests without variables, and then makes the others.
        Only when it `is_asked` does it look for empty buffers first.
        """
        bound: dict[Variable, Value] = {}
        verdicts = self._undisturbed(lambda: explain(rule, self._procedural, bound))
        pairs = list(zip(conditions_of(rule), verdicts, strict=True))
        failed = [step for step, verdict in pairs if verdict.holds is False]
        empty = [step for step in failed if step.test is None and not isinstance(step.part, Call)]
        others = [step for step in in_act_r_order(rule.steps) if step in failed]
        reasons = list(map(self._emptiness, empty)) if is_asked else []
        for clause in rule.production.tested():
            own = [step for step, _ in pairs if step.part is clause]
            reasons += map(self._emptiness, [step for step in own if step in empty])
            reasons += self._wrong_slots(clause) if clause.kind == "=" else []
            reasons += [_failure(s, bound) for s in own if s in others and _is_constant(s)]
        reasons += [_failure(step, bound) for step in others]
        unknown = not all(verdict.holds for verdict in verdicts)
        return next(filter(None, reasons), "A Lisp call fails." if unknown else None), bound

    def _emptiness(self, step: Step) -> str:
        assert isinstance(step.part, Clause)
        return f"The {step.part.buffer} buffer is empty."

    def _wrong_slots(self, clause: Clause) -> list[str]:
        held = self._core.buffers[clause.buffer].chunk
        tests = [test for test in clause.tests if type(test.slot) is str]
        needed = [slot for m, slot, value in tests if (m == "-") == (value is None)]
        unwanted = [slot for m, slot, value in tests if m == "=" and value is None]
        problems = {
            "does not have slot": [str(slot) for slot in dict.fromkeys(needed) if slot not in held],
            "has the slot": [str(slot) for slot in unwanted if slot in held],
        }
        start = f"The chunk in the {clause.buffer} buffer"
        return [
            f"{start} {problem}{'s' * (len(slots) > 1)} {', '.join(slots)}."
            for problem, slots in problems.items()
            if slots
        ]

    def _why_not(self, names: tuple[Value, ...]) -> Value:
        core = self._core
        for rule in rules_named(core, names):
            if rule.disabled:
                output(core, f"\nProduction {rule.name} is disabled.")
                continue
            reason, bound = self._test(rule, is_asked=True)
            output(core, f"\nProduction {rule.name} {'does NOT match.' if reason else 'matches:'}")
            output(core, printed_rule(rule, {} if reason else bound))
            if reason:
                output(core, f"It fails because: \n{reason}")
        return tuple(rule.name for rule in self._undisturbed(self._procedural.matching)) or None

    def _trace_conflict(self, conflict_set: list[Selection]) -> None:
        params, matching, lines = self._core.params, [each[0] for each in conflict_set], []
        threshold = self._procedural.threshold
        if params.crt:
            for rule in (rule for rule in self._procedural.rules if not rule.disabled):
                lines.append(f"Trying production: {rule.name}")
                if rule not in matching:
                    lines.append(f"Fails because: \n{self._test(rule)[0]}")
            for rule in matching:
                lines.append(f"Production {rule.name} matches")
                if (utility := last_utility(self._core, rule)) is not None and utility < threshold:
                    problem = f"Utility {show(utility)} is below the threshold {show(threshold)}"
                    lines.append(f"Fails because: \n{problem}")
        for rule in matching if params.cst else ():
            lines.append(printed_rule(rule, self._test(rule)[1]))
            lines.append(f"Parameters for production {rule.name}:")
            lines.append(f" :UTILITY {last_utility(self._core, rule):6.3f}")
            lines.append(f" :U {rule.utility:6.3f}")
        for line in lines:
            self._print(line)

    def _print(self, text: str) -> None:
        for line in text.split("\n"):
            self._core.clock.log(LOW, "", line)

    def _break(self, rule: Rule) -> None:
        core = self._core
        self._print(printed_rule(rule, self._test(rule)[1]))
        core.command_state.break_text = f"BREAK-EVENT PRODUCTION {rule.name}"
        core.clock.maintain(0, self._procedural.stop, None, MAX)


def _is_constant(step: Step) -> bool:
    part, test, _ = step
    if isinstance(part, Call) or test is None or any(variables_in(test)):
        return False
    return part.kind == "?" or test.modifier == "="


def _failure(step: Step, bound: dict[Variable, Value]) -> str:
    part, test, _ = step
    if isinstance(part, Call):
        return f"The evaluation of the expression {printed_code(part.expression)} returned nil."
    assert test is not None
    modifier, slot, value = test
    if part.kind == "?":
        return f"The {slot} {show(value)} query of the {part.buffer} buffer failed."
    chunk, fails = f"the chunk in the {part.buffer} buffer", "does not satisfy the constraints"
    if isinstance(slot, Variable):
        named = f"{show(bound.get(slot))} slot (the value of the {slot.name} variable)"
        return f"The value in the {named} of the chunk of the {part.buffer} buffer {fails}."
    if modifier == "=" and not isinstance(value, Variable):
        return f"The {slot} slot of {chunk} does not have the value {show(value)}."
    return f"The value in the {slot} slot of {chunk} {fails}."
