"""The immutable description of a model: what its text says, in order, with positions."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from workbench.language.architecture import BufferKind
from workbench.language.values import Slots, Value, Variable

Span: TypeAlias = tuple[int, int]  # Where something starts and ends in the text.

# The kinds of clause that act on the goal stack, as they are written.
PUSH, POP, FAIL = STACK_KINDS = ("!push!", "!pop!", "!pop! failure")


class SlotTest(NamedTuple):
    """`slot value` with a modifier: one of `= - < > <= >=`. Either part may be a variable."""

    modifier: str
    slot: Value  # A name or a variable, for which production compilation may put any value.
    value: Value


@dataclass(frozen=True, slots=True)
class Clause:
    """`=goal> ...` and its kin. `kind` is the first character: one of `= ? + - * @`.

    `!push!` and `!pop!` are clauses of the goal buffer, whose `kind` is one of `STACK_KINDS`.
    """

    kind: str
    buffer: str
    tests: tuple[SlotTest, ...] = ()
    chunk: Value = None  # Set when the clause names a whole chunk in place of slots.
    spans: tuple[Span | None, ...] = field(default=(), compare=False)  # One per test.
    header: Span = field(default=(0, 1), compare=False)
    type_name: str | None = field(default=None, compare=False)  # What follows `isa`.


@dataclass(frozen=True, slots=True)
class Call:
    """`!eval!`, `!bind!`, `!mv-bind!`, `!output!` or `!stop!`."""

    kind: Literal["eval", "bind", "mv-bind", "output", "stop"]
    expression: Value = None
    variable: Variable | None = None
    safe: bool = False  # The safe forms allow production compilation.
    span: Span = field(default=(0, 1), compare=False)  # Of the expression.
    variables: tuple[Variable, ...] = ()  # Of an `!mv-bind!`.

    def simplified(self) -> list["Call"]:
        """Return this call, or for an `!mv-bind!`, the `!bind!`s that do its work."""
        if self.kind != "mv-bind":
            return [self]
        values = Variable("=" + "+".join(variable.name[1:] for variable in self.variables))
        first = Call("bind", ("MULTIPLE-VALUE-LIST", self.expression), values, span=self.span)
        picks = (("NTH", at, values) for at in range(len(self.variables)))
        pairs = zip(picks, self.variables, strict=True)
        return [first, *(Call("bind", *pair, span=self.span) for pair in pairs)]


@dataclass(frozen=True, slots=True)
class Production:
    name: str
    conditions: tuple[Clause | Call, ...]
    actions: tuple[Clause | Call, ...]
    documentation: str = ""
    line: int = field(default=0, compare=False)
    name_span: Span = field(default=(0, 1), compare=False)

    def tested(self, kinds: str = "=?") -> list[Clause]:
        """The buffer conditions of the given kinds, in written order."""
        return [c for c in self.conditions if isinstance(c, Clause) and c.kind in kinds]

    def acted(self, kinds: str = "=@*+-") -> list[Clause]:
        """The buffer actions of the given kinds, in written order."""
        return [a for a in self.actions if isinstance(a, Clause) and a.kind in kinds]

    @property
    def clauses(self) -> list[Clause]:
        """What it tests, then what it acts on."""
        return [*self.tested(), *self.acted()]

    @property
    def calls(self) -> list[Call]:
        """The calls among its conditions, then those among its actions."""
        return [part for part in (*self.conditions, *self.actions) if isinstance(part, Call)]

    @property
    def stack_action(self) -> Clause | None:
        """Its `!push!` or `!pop!`. There is at most one, and `acted` leaves it out."""
        clauses = (a for a in self.actions if isinstance(a, Clause) and a.kind in STACK_KINDS)
        return next(clauses, None)


class ChunkDefinition(NamedTuple):
    name: str
    slots: Slots


@dataclass(frozen=True, slots=True)
class DefineChunks:
    chunks: tuple[ChunkDefinition, ...]
    store: bool  # True for `add-dm`.


@dataclass(frozen=True, slots=True)
class SetParameters:
    """`sgp`, `spp` or `sdp`. No `targets` means every production or chunk so far."""

    command: str
    values: dict[str, Value]
    targets: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Command:
    """Any other form, with its arguments checked and stripped of quotes."""

    name: str
    arguments: tuple[Value, ...]


Statement: TypeAlias = Production | DefineChunks | SetParameters | Command


class Function(NamedTuple):
    """A `defun`."""

    definition: tuple[Value, ...]  # Its list of parameters, then its body.
    specials_known: int = 0  # How many special variables were declared above it.


@dataclass(frozen=True, slots=True)
class Library:
    """The Lisp that a file defines beside its rules, as it stands once the file has loaded."""

    functions: dict[str, Function] = field(default_factory=dict)
    # The interpreter's own data. A hook's functions are a list under the name of its parameter.
    variables: dict[str, Value] = field(default_factory=dict, compare=False)
    specials: dict[str, int] = field(default_factory=dict)  # Those of `defvar`, numbered.
    hooks: tuple[str, ...] = ()


class Skipped(NamedTuple):
    """A form that cannot be run."""

    line: int
    problem: str


class LateForm(NamedTuple):
    """A form that needs a running model, or follows one that does. Each reset evaluates it."""

    form: Value
    line: int
    is_skipped: bool  # Whether it also needs what the file lacks, which only a script can supply.


@dataclass(frozen=True, slots=True)
class Notes:
    """What else the checks need to know about a model's text."""

    text: str = ""
    # Where each `sgp` parameter was last set, and where each command first stands.
    places: dict[str, Span] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)  # The buffers of `declare-buffer-usage`.
    faulty: set[str] = field(default_factory=set)  # The productions that have errors.
    doubted: set[str] = field(default_factory=set)  # Slots that were reported as unknown.
    # The words of each form that is not run, because it is faulty or is an experiment's code.
    unread: list[list[Value]] = field(default_factory=list)
    code: set[Value] = field(default_factory=set)  # The words of all Lisp code, run or not.
    missing: list[tuple[Span, str]] = field(default_factory=list)  # Calls that a task must supply.
    kept: set[int] = field(default_factory=set)  # Where each form starts that is not run.
    skipped: list[Skipped] = field(default_factory=list)  # Those that could change the result.
    late: list[LateForm] = field(default_factory=list)
    ignored: list[Skipped] = field(default_factory=list)  # Settings and definitions without effect.
    may_skip: bool = False  # Whether the user has agreed to run the model without them.
    slot_order: list[str] = field(default_factory=list)  # As the chunk types declare them.
    assumed_types: list[str] = field(default_factory=list)  # Used, and defined in another file.


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    statements: tuple[Statement, ...]
    slots: frozenset[str]  # Every slot name that the model may use.
    extra_buffers: tuple[str, ...] = ()  # Goal-like buffers that it declares.
    # Symbols that the text does not make into chunks, but that a run may put in a slot.
    loose_symbols: frozenset[str] = frozenset()
    library: Library = field(default_factory=Library, repr=False)
    buffers: Mapping[str, BufferKind] = field(default_factory=dict, compare=False, repr=False)
    chunk_names: Set[str] = field(default=frozenset(), compare=False, repr=False)
    notes: Notes = field(default_factory=Notes, compare=False, repr=False)
    # The default slots of each chunk type.
    chunk_types: Mapping[str, Slots] = field(default_factory=dict, compare=False, repr=False)

    @property
    def productions(self) -> list[Production]:
        return [s for s in self.statements if isinstance(s, Production)]

    @property
    def pushes_or_pops(self) -> bool:
        return any(production.stack_action for production in self.productions)
