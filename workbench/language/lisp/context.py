"""What is known while an expression is being compiled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from workbench.language.lisp.state import Expression
from workbench.language.values import Value


@dataclass(slots=True)
class Needs:
    """The names that an expression takes from outside itself, in the order of their use."""

    functions: dict[str, None] = field(default_factory=dict)
    variables: dict[str, None] = field(default_factory=dict)
    assigned: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)  # Those assigned before they are read.
    size: int = 0  # How many expressions it has. Loops and calls are charged by this.


@dataclass(slots=True)
class Context:
    compiler: Callable[[Value, "Context"], Expression]
    needs: Needs = field(default_factory=Needs)
    names: set[str] = field(default_factory=set)
    outer: "Context | None" = None

    def __contains__(self, name: str) -> bool:
        return name in self.names or (self.outer is not None and name in self.outer)

    def inner(self) -> "Context":
        return Context(self.compiler, self.needs, set(), self)

    def compile(self, expression: Value) -> Expression:
        self.needs.size += 1
        return self.compiler(expression, self)

    def each(self, expressions: Sequence[Value]) -> list[Expression]:
        return [self.compile(expression) for expression in expressions]

    def body(self, expressions: Sequence[Value]) -> Expression:
        steps = self.each(expressions or [None])
        if len(steps) == 1:
            return steps[0]
        return lambda host, scope: [step(host, scope) for step in steps][-1]

    def costed(self, expressions: Sequence[Value]) -> tuple[Expression, int]:
        before = self.needs.size
        body = self.body(expressions)
        return body, self.needs.size - before


SpecialForm: TypeAlias = Callable[[Sequence[Value], Context], Expression]
