"""What is known while an expression is being compiled, and how it binds variables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from workbench.language.lisp.data import Cons, LispError
from workbench.language.lisp.state import Expression, Host, Locals
from workbench.language.values import TRUE, Value, spell

Parts: TypeAlias = Sequence[Value]
Binder: TypeAlias = Callable[[Host, Locals, Value], None]
_UNBOUND = object()
# Lisp's constants, and the variables that would change how it reads and prints.
_RESERVED = frozenset(
    [TRUE, *". PI *READ-BASE* *READ-DEFAULT-FLOAT-FORMAT* *PRINT-BASE* *PRINT-CASE*".split()]
)


@dataclass(slots=True)
class Needs:
    """The names that an expression takes from outside itself, in the order of their use."""

    functions: dict[str, None] = field(default_factory=dict)
    variables: dict[str, None] = field(default_factory=dict)
    assigned: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)  # Those assigned before they are read.
    size: int = 0  # How many expressions it has. Loops and calls are charged by this.


@dataclass(slots=True, eq=False)
class Local:
    """A local variable, function or block. It is its own key in a scope."""

    level: int  # How many lambdas are around it.
    multiple: bool = False  # For a block: whether it may give multiple values.
    is_used: bool = False


@dataclass(slots=True)
class Context:
    compiler: Callable[[Value, "Context", bool], Expression]
    specials: Mapping[str, int]
    specials_known: int  # Only so many had been declared when this code was defined.
    needs: Needs = field(default_factory=Needs)
    # By kind (variable, function or block) and name. A special variable is not among them.
    names: dict[tuple[str, Value], Local] = field(default_factory=dict)
    outer: "Context | None" = None
    level: int = 0
    binds_specials: bool = False

    def inner(self, is_lambda: bool = False) -> "Context":
        level = self.level + is_lambda
        return replace(self, names={}, outer=self, level=level, binds_specials=False)

    def find(self, kind: str, name: Value) -> Local | None:
        context: Context | None = self
        while context and (kind, name) not in context.names:
            context = context.outer
        return context.names[kind, name] if context else None

    def add(self, kind: str, name: Value) -> Local:
        self.names[kind, name] = local = Local(self.level)
        return local

    def compile(self, expression: Value, multiple: bool = False) -> Expression:
        """Only with `multiple` may the result give a tuple of multiple values."""
        self.needs.size += 1
        return self.compiler(expression, self, multiple)

    def each(self, expressions: Parts) -> list[Expression]:
        return [self.compile(expression) for expression in expressions]

    def body(self, expressions: Parts, multiple: bool = False) -> Expression:
        for expression in expressions[:-1]:
            match expression:  # SBCL leaves such a call out, where other Lisps carry it out.
                case ("DELETE", int() | ("QUOTE", _), _):
                    raise LispError("delete's value is lost here. Write (setf items (delete ...)).")
        steps = self.each(expressions[:-1])
        last = self.compile(expressions[-1] if expressions else None, multiple)

        def run(host: Host, scope: Locals) -> Value:
            for step in steps:
                step(host, scope)
            return last(host, scope)

        return run if steps else last

    def declare(self, name: Value) -> Binder:
        """Add a variable, and return what binds it. Its form must be wrapped in `unwinding`."""
        if not is_variable(name) or hidden(name) in self.specials:  # That marks a constant.
            raise LispError(f"{spell(name):.40} cannot be a variable. Choose another name.")
        if self.specials.get(name, self.specials_known) >= self.specials_known:
            key = self.add("variable", name)

            def bind(_: Host, scope: Locals, value: Value) -> None:
                scope[key] = Cons(value)

            return bind
        self.binds_specials = True
        self.needs.defined.add(name)

        def shadow(host: Host, _: Locals, value: Value) -> None:
            state = host.state
            state.shadowed.append((name, state.variables.get(name, _UNBOUND)))
            state.variables[name] = value

        return shadow

    def unwinding(self, form: Callable[..., Value]) -> Callable[..., Value]:
        """Give the special variables that a form binds their old values when it ends."""

        def run(host: Host, *arguments: Value) -> Value:
            state = host.state
            mark = len(state.shadowed)
            try:
                return form(host, *arguments)
            finally:
                while len(state.shadowed) > mark:
                    name, state.variables[name] = state.shadowed.pop()
                    if state.variables[name] is _UNBOUND:
                        del state.variables[name]

        return run if self.binds_specials else form


SpecialForm: TypeAlias = Callable[[Parts, Context, bool], Expression]


def is_variable(name: Value) -> bool:
    return type(name) is str and name not in _RESERVED and name[:1] not in (":", "#")


def wrong_parts(usage: str) -> LispError:
    return LispError(f"{usage.split()[0]} has the wrong parts. Write ({usage}).")


def hidden(name: str) -> str:
    """Return a name for a macro's own use, which differs from any that a model would write."""
    return f" {name}"
