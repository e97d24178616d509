"""A pyactr rule as an ACT-R production."""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent

from workbench.engine.architecture import ARCHITECTURE
from workbench.exchange.pyactr.flow import ValueFlow, place
from workbench.exchange.pyactr.names import LispNames, is_word
from workbench.exchange.pyactr.notation import (
    BufferTest,
    PyactrChunk,
    ScriptClause,
    ScriptRule,
    Var,
    name_of,
)
from workbench.exchange.pyactr.source import DEVICES, ScriptModel
from workbench.exchange.pyactr.spelling import Spelling, comment, string

_CAN_FAIL = ("retrieval", "visual-location")
# pyactr's buffer is in one state at a time, and clearing it ends an error.
_AFTER_FAILURE = {
    ("buffer", "empty"): ["- buffer full"],
    ("state", "free"): ["  state free", "- buffer failure"],
    ("state", "error"): ["  buffer failure"],
}
_OPTIONS = {"retrieval": "recently_retrieved", "visual-location": "attended"}
_SWITCH = {"True": "t", "False": "nil"}
_MODIFIERS = {"": " ", "~": "-", "<": "<", ">": ">"}


class RuleWriter:
    def __init__(self, source: ScriptModel, flow: ValueFlow, spelling: Spelling) -> None:
        self._source, self._flow, self._spelling = source, flow, spelling
        self._names, self._variables = LispNames(), LispNames()
        for rule in source.all_rules:
            self.name(rule)

    def name(self, rule: ScriptRule) -> str:
        return self._names.of(rule.name)

    def text(self, rule: ScriptRule) -> str:
        if rule.fault:
            body = dedent(rule.text).strip("\n")
            return comment(f"The rule {self.name(rule)} is left out: {rule.fault}.\n{body}")
        self._variables = LispNames([*ARCHITECTURE.buffers, *self._source.goals])
        lines = [f"(p {self.name(rule)}"]
        if self.name(rule).replace("-", "") != re.sub("[ _-]", "", rule.name).lower():
            lines.append(f"   {string(rule.name)}")
        for clause in rule.conditions:
            tests = self._queries(clause) if clause.kind == "?" else self._tests(clause)
            lines += _block(clause.kind, clause.buffer, tests)
        lines.append(" ==>")
        for clause in rule.actions:
            lines += self._action(rule, clause)
        return "\n".join(lines) + ")"

    def _queries(self, clause: ScriptClause) -> Iterator[str]:
        for slot, value, _ in clause.tests:
            can_fail = clause.buffer in _CAN_FAIL or (clause.buffer, slot) == ("visual", "buffer")
            special = _AFTER_FAILURE.get((slot, str(value))) if can_fail else None
            yield from special or [f"  {slot} {value}"]

    def _action(self, rule: ScriptRule, clause: ScriptClause) -> Iterator[str]:
        kind, buffer = clause.kind, clause.buffer
        if kind == "!":
            for test in clause.tests:
                words = string(test.slot.replace("~", "~~") + " ~a")
                yield f"   !output! ({words} {self._value(clause, test)})"
        elif kind == "~":
            yield f"   -{buffer}>"
        elif kind == "+" and buffer not in self._source.goals:
            yield from _block(kind, buffer, [*self._tests(clause), *self._options(rule, buffer)])
        elif kind != "?":
            yield from _block(kind, buffer, self._contents(clause))

    def _options(self, rule: ScriptRule, buffer: str) -> Iterator[str]:
        for clause in rule.clauses("?", buffer, acts=True):
            for slot, value, _ in clause.tests:
                is_option = slot == _OPTIONS.get(buffer) and value in _SWITCH
                # With no finsts nothing counts as recent, so False rules nothing out.
                if is_option and (self._source.buffers[buffer].finst or value == "True"):
                    yield f"  :{slot.replace('_', '-')} {_SWITCH[str(value)]}"

    def _contents(self, clause: ScriptClause) -> Iterator[str]:
        """The slots that an action gives to a chunk."""
        given = {test.slot: test for test in clause.tests if not test.modifier}
        if clause.kind in "+@" and clause.buffer not in DEVICES:
            if clause.kind == "+" and clause.typename:
                yield f"  isa {self._spelling.type(clause.typename)}"
            for slot in self._flow.wanted(clause.typename, clause.buffer):
                if slot in self._flow.padded:
                    given.setdefault(slot, BufferTest(slot, None))
        for test in given.values():
            yield f"  {self._slot(clause, test.slot)} {self._value(clause, test)}"

    def _tests(self, clause: ScriptClause) -> Iterator[str]:
        if clause.typename and clause.buffer not in DEVICES:
            yield f"  isa {self._spelling.type(clause.typename)}"
        for test in clause.tests:
            slot, is_request = self._slot(clause, test.slot), clause.kind == "+"
            if clause.buffer in DEVICES and is_request and test.value is None:
                continue
            if clause.buffer == "visual-location" and _word(test) in ("closest", "onewayclosest"):
                is_round = (slot, _word(test)) == ("screen-x", "closest")
                yield f"  :nearest current{'' if is_round else slot[-2:]}"
                continue
            yield f"{_MODIFIERS[test.modifier]} {slot} {self._value(clause, test)}"
            is_padded = place(clause, test.slot) in self._flow.padded
            if test[1:] == (None, "~") and is_padded and clause.buffer == "retrieval":
                yield f"- {slot} nil"  # A chunk of another type lacks the slot altogether.

    def _slot(self, clause: ScriptClause, slot: str) -> str:
        if clause.buffer not in DEVICES:
            return self._spelling.slot(slot)
        name = slot.replace("_", "-")
        return name if is_word(name) else LispNames().of(slot)  # After `show`, it may be any text.

    def _value(self, clause: ScriptClause, test: BufferTest) -> str:
        if isinstance(value := test.value, Var):
            return value.name if value.name[0] == "=" else f"={self._variables.of(value.name)}"
        if clause.buffer in DEVICES and value is not None:
            if test.slot == "key":
                return string(_word(test).lower())
            if test.slot in ("cmd", "color") or _word(test) in ("lowest", "highest"):
                return LispNames().of(_word(test))
            if test.slot in ("screen_x", "screen_y") and _word(test).replace(".", "", 1).isdigit():
                return str(round(float(_word(test))))
        return self._spelling.value(place(clause, test.slot), value)


def _word(test: BufferTest) -> str:
    return name_of(test.value) if isinstance(test.value, PyactrChunk) else str(test.value)


def _block(kind: str, buffer: str, lines: Iterable[str]) -> list[str]:
    return [f"   {kind}{buffer}>", *(f"   {line}" for line in lines)]
