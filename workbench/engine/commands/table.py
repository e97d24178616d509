"""How a command is declared, and what all commands use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from inspect import Parameter, signature
from typing import Annotated, Any, Final, TypeAlias, TypeVar

from workbench.engine.clock import ms
from workbench.engine.module import Core
from workbench.errors import suggest
from workbench.language.lisp import LispError
from workbench.language.values import NUMBERS, Slots, Text, Value, listed, spell

F = TypeVar("F", bound=Callable[..., Value])
T = TypeVar("T")

# Marks a parameter or a result in which Python's strings are Lisp's strings, and not names.
Plain: TypeAlias = Annotated[Any, "plain"]


class Unavailable(LispError):
    """A request that ACT-R would carry out, and that this program cannot."""


class Command:
    """A function whose keyword-only parameters are given as in Lisp: `:time-in-ms t`."""

    def __init__(self, function: Callable[..., Value], reads: bool, takes_list: bool) -> None:
        self.function = function
        self.reads = reads  # Whether it changes nothing, and prints nothing.
        self.takes_list = takes_list  # Whether its last argument is a list of the remaining ones.
        self._parameters: list[Parameter] | None = None  # Reading them all would slow the start.
        self._options_start: int | None = None

    def parameters(self) -> list[Parameter]:
        """Return the function's parameters, without the core."""
        if self._parameters is None:
            self._parameters = list(signature(self.function).parameters.values())[1:]
            places = (at for at, p in enumerate(self._parameters) if p.kind is p.KEYWORD_ONLY)
            self._options_start = next(places, None)
        return self._parameters

    @property
    def options_start(self) -> int | None:
        """How many values come before the options, if it has any."""
        self.parameters()
        return self._options_start

    def __call__(self, core: Core, *values: Value) -> Value:
        return self.call(core, values)

    def call(self, core: Core, values: tuple[Value, ...]) -> Value:
        core.command_state.is_used = True
        if self.takes_list:
            values = (*values[:-1], *listed(values[-1]))
        if (start := self.options_start) is None:
            if len(values) == 1:  # Unpacking costs more than many a command.
                return self.function(core, values[0])
            if len(values) == 2:
                return self.function(core, values[0], values[1])
            return self.function(core, *values)
        options = {option_name(key): value for key, value in pairs(values[start:])}
        return self.with_options(core, values[:start], options)

    def with_options(self, core: Core, values: Sequence[Value], options: Slots) -> Value:
        core.command_state.is_used = True
        return self.function(core, *values, **options)


COMMANDS: Final[dict[str, Command]] = {}


class BoundCommands(Mapping[str, Callable[..., Value]]):
    """The table, for one simulation."""

    def __init__(self, core: Core, only_readers: bool = False) -> None:
        self._core, self._only_readers = core, only_readers

    def __getitem__(self, name: str) -> Callable[..., Value]:
        if self._only_readers and not COMMANDS[name].reads:
            raise KeyError(name)
        return partial(COMMANDS[name], self._core)

    def __iter__(self) -> Iterator[str]:
        return (name for name in COMMANDS if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def command(names: str, fct: str = "", reads: bool = False) -> Callable[[F], F]:
    """Add a function to the table. Its `-fct` form takes the "same" arguments, or a "list"."""

    def add(function: F) -> F:
        for name in names.upper().split():
            COMMANDS[name] = Command(function, reads, False)
            if fct:
                COMMANDS[f"{name}-FCT"] = Command(function, reads, fct == "list")
        return function

    return add


@lru_cache(maxsize=1000)
def option_name(key: Value) -> str:
    return str(key).lstrip(":").lower().replace("-", "_")


def pairs(words: tuple[Value, ...]) -> list[tuple[str, Value]]:
    """Read `name value name value ...`."""
    return [(words[at], words[at + 1]) for at in range(0, _checked_length(words), 2)]


def pairs_by_name(words: tuple[Value, ...]) -> Slots:
    return {words[at]: words[at + 1] for at in range(0, _checked_length(words), 2)}


def _checked_length(words: tuple[Value, ...]) -> int:
    count = len(words)
    if count % 2 or not all(type(words[at]) is str for at in range(0, count, 2)):
        raise LispError(f"{spell(words):.200} is not a list of pairs. Give each name a value.")
    return count


def number(value: Value, lowest: float = -1e12) -> Value:
    if type(value) not in NUMBERS or not lowest <= value <= 1e12:
        raise LispError(f"Expected a number from {lowest:g} to 1e12, not {spell(value):.60}.")
    return value


def time_ms(time: Value, in_ms: Value) -> int:
    return round(number(time, 0)) if in_ms else ms(float(number(time, 0)))


def known(name: Value, choices: Mapping[str, T], what: str) -> T:
    """Look a name up. If it is missing, the error says `what` was wanted and suggests one."""
    if (found := choices.get(name)) is None:
        remedy = suggest(spell(name), choices, "Check its name.") if len(choices) < 2000 else ""
        raise LispError(f"There is no {what} called {spell(name):.60}. {remedy}".strip())
    return found


def text_of(value: Value) -> str:
    if type(value) is Text:
        return value.spelling
    return (value if type(value) is str else spell(value)).upper()


def is_printing(core: Core) -> bool:
    """Return whether commands print their answers. `:cmdt nil` and `no-output` forbid it."""
    return core.command_state.prints and not core.lisp.is_quiet


def output(core: Core, text: str) -> None:
    if is_printing(core):
        core.clock.write(text + "\n")


def module(core: Core, buffer: str) -> Any:
    """Return a buffer's module. It is untyped, since modules import this table."""
    return core.modules[buffer]
