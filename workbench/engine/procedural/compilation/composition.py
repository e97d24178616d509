"""Merges two productions whose variables already agree."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from workbench.engine.procedural.compilation.parent import (
    BufferUse,
    buffers_of,
    calls_in,
    tests_of,
    use_of,
)
from workbench.engine.procedural.compilation.styles import (
    EMPTY_BUFFER,
    Style,
    in_order,
    is_written_by_rules,
    style_of,
)
from workbench.engine.procedural.compilation.unification import SlotNames, folds_retrieval, outside
from workbench.engine.procedural.compilation.variables import substituted
from workbench.language.model import Call, Clause, Production
from workbench.language.printer import print_part


def compose(
    first: Production, second: Production, slot_names: SlotNames, not_harvested: Collection[str]
) -> Production:
    """Return a production, without a name, that does the work of both."""
    first = _sharing_bindings(first, second)
    conditions: list[Clause | Call | None] = []
    conditions += _joined(_calls(first.conditions, "eval", "bind"), _calls(second.conditions))
    # The first rule's !safe-bind! is left out, because its result has been written in.
    actions: list[Clause | Call | None] = []
    actions += _joined(_calls(first.actions, "eval", "output"), _calls(second.actions))
    for buffer in in_order(buffers_of(first, second)):
        a, b = use_of(first, buffer), use_of(second, buffer)
        merger = _Merger(buffer, a, b, slot_names, buffer not in not_harvested)
        conditions += [merger.match(), merger.query()]
        actions += merger.actions()
    return Production("", tuple(filter(None, conditions)), tuple(filter(None, actions)))


def as_reported(production: Production) -> Production:
    """In printing a new rule for :pct, ACT-R sorts its parts by their headings, for good."""
    return replace(
        production,
        conditions=tuple(sorted(production.conditions, key=_heading)),
        actions=tuple(sorted(production.actions, key=_heading, reverse=True)),
    )


def _heading(part: Clause | Call) -> str:
    if isinstance(part, Clause):
        return f"{part.kind}{part.buffer.lower()}>"
    return print_part(part).partition(" ")[0]


def _sharing_bindings(first: Production, second: Production) -> Production:
    """Where both rules' conditions bind the same expression, use one variable for it."""
    later = {call.expression: call.variable for call in calls_in(second.conditions, "bind")}
    shared = {
        call.variable: later[call.expression]
        for call in calls_in(first.conditions, "bind")
        if call.variable and call.expression in later
    }
    return substituted(first, shared) if shared else first


def _calls(side: tuple[Clause | Call, ...], *kinds: str) -> list[Call]:
    """ACT-R gathers a parent's calls kind by kind, and each kind comes out last first."""
    kinds = kinds or ("bind", "stop", "eval", "output")
    return [call for kind in kinds for call in reversed(calls_in(side, kind))]


def _joined(earlier: list[Call], later: list[Call]) -> list[Call]:
    """A call that both rules make is made once, unless it is output."""
    return [*(call for call in earlier if call.kind == "output" or call not in later), *later]


@dataclass(frozen=True, slots=True)
class _Merger:
    """The new rule's use of one buffer, from the first rule's use `a` and the second's `b`."""

    buffer: str
    a: BufferUse
    b: BufferUse
    slot_names: SlotNames
    harvested: bool

    def match(self) -> Clause | None:
        """The second rule's tests are needed only where the first rule has not decided them."""
        a, b = self.a, self.b
        if a.request or not b.match:
            return a.match
        later = outside(b.match.tests, tests_of(a.update), self.slot_names)
        return Clause("=", self.buffer, tuple(dict.fromkeys([*tests_of(a.match), *later])))

    def query(self) -> Clause | None:
        a, b = self.a, self.b
        if a.query or a.request or a.change or not b.query:
            return a.query
        # ACT-R takes the imaginal buffer to have been harvested even if the first rule ignores it.
        emptied = self.harvested and (a.only_reads or style_of(self.buffer) is Style.IMAGINAL)
        tests = tuple(test for test in b.query.tests if not (emptied and test == EMPTY_BUFFER))
        return Clause("?", self.buffer, tests) if tests else None

    def actions(self) -> list[Clause | None]:
        a, b = self.a, self.b
        if not is_written_by_rules(self.buffer):
            return [b.request if folds_retrieval(self.buffer, a, b) else b.request or a.request]
        if a.request:
            return [a.update, self._overlaid(a.request)]
        if self.harvested and b.only_reads:
            return []  # The first rule only kept the chunk for the second to harvest.
        return [self._overlaid(a.update) if a.update else b.update, b.request]

    def _overlaid(self, action: Clause) -> Clause:
        changes = tests_of(self.b.update)
        kept = outside(action.tests, changes, self.slot_names)
        return Clause(action.kind, self.buffer, (*kept, *changes))
