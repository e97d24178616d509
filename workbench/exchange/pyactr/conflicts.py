"""Which rules could match at the same moment, or one just after another."""

from collections.abc import Iterator
from typing import Any

from workbench.exchange.pyactr.notation import ScriptRule, Var

_STEP = 0.0001  # Of utility.


class ConstantTests:
    """The constants that a rule tests. Its variables are taken to match anything."""

    def __init__(self, rule: ScriptRule) -> None:
        self.equal: dict[tuple[str, ...], Any] = {}
        self.unequal: set[tuple[tuple[str, ...], Any]] = set()
        for clause in rule.conditions:
            if clause.kind == "=":
                self.equal["?", clause.buffer, "buffer"] = "full"
            for slot, value, modifier in clause.tests:
                key = clause.kind, clause.buffer, slot
                if not isinstance(value, Var) and not modifier:
                    self.equal[key] = value
                elif not isinstance(value, Var) and modifier == "~":
                    self.unequal.add((key, value))

    def allows(self, other: "ConstantTests") -> bool:
        mine, theirs = self.equal, other.equal
        for key, value in mine.items():  # Every pair of rules comes through here.
            if theirs.get(key, value) != value:
                return False
        return self.unequal.isdisjoint(theirs.items()) and other.unequal.isdisjoint(mine.items())


def after(rule: ScriptRule, goals: list[str]) -> ConstantTests:
    """Return what is known of the goal buffers once the rule has fired."""
    needs = ConstantTests(rule)
    needs.unequal = set()
    needs.equal = {key: value for key, value in needs.equal.items() if key[1] in goals}
    for action in sorted(rule.clauses("=@*~+", acts=True), key=lambda c: "=@*~+".index(c.kind)):
        if action.buffer in goals:
            if action.kind in "@~+":
                needs.equal = {k: v for k, v in needs.equal.items() if k[1] != action.buffer}
            if action.kind == "~":
                needs.equal["?", action.buffer, "buffer"] = "empty"
            for slot, value, _ in action.tests:
                needs.equal["=", action.buffer, slot] = value
    needs.equal = {key: value for key, value in needs.equal.items() if not isinstance(value, Var)}
    return needs


def rivals(rules: list[ScriptRule]) -> Iterator[tuple[ScriptRule, ScriptRule]]:
    """Yield each pair that could match together, earlier rule first, from the last rule upwards."""
    needs = [ConstantTests(rule) for rule in rules]
    for at in reversed(range(len(rules))):
        for later in range(at + 1, len(rules)):
            if needs[at].allows(needs[later]):
                yield rules[at], rules[later]


def head_starts(pairs: list[tuple[ScriptRule, ScriptRule]]) -> dict[str, float]:
    """Return slight additions to utilities, so that the first rule wins a tie, as in pyactr."""
    ranks: dict[str, int] = {}
    gap = 1.0
    for first, second in pairs:
        if first.utility == second.utility:
            ranks[first.name] = max(ranks.get(first.name, 0), ranks.get(second.name, 0) + 1)
        else:
            gap = min(gap, abs(first.utility - second.utility))
    step = min(_STEP, gap / (1 + max(ranks.values(), default=0)))
    return {name: rank * step for name, rank in ranks.items()}
