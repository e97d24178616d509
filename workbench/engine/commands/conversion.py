"""How values cross between a script and the model: as they do in ACT-R's remote interface."""

from collections.abc import Iterable
from fractions import Fraction
from inspect import signature
from numbers import Integral, Real
from typing import Any, Final, TypeAlias

import numpy as np

from workbench.engine.commands.table import COMMANDS, Command, Plain, option_name
from workbench.engine.module import Core
from workbench.language.atoms import atom
from workbench.language.lisp import LispError
from workbench.language.values import (
    LARGEST_FLOAT,
    TRUE,
    Character,
    Slots,
    Text,
    Value,
    show,
    single,
)

Arguments: TypeAlias = tuple[tuple[Value, ...], Slots | None]  # By place, and the options.

_MOST_WORDS: Final = 100_000
_DEEPEST: Final = 100
_names: Final[dict[str, Value]] = {}
_texts: Final[dict[str, Value]] = {}


def _read(word: str, plainly: bool) -> Value:
    known = _texts if plainly else _names
    if (value := known.get(word)) is None and word not in known:
        if len(known) > _MOST_WORDS:
            known.clear()
        value = known[word] = Text(word) if plainly else _name_or_text(word)
    return value


def _name_or_text(word: str) -> Value:
    if len(word) > 1 and word[0] == word[-1] == "'":
        return Text(word[1:-1])
    try:
        return atom(word)
    except (IndexError, OverflowError):
        raise LispError(f"A model cannot hold {word!r:.60}. For text, write \"'text'\".") from None


def _to_model(value: Any, plainly: bool, depth: int = 0) -> Value:
    if type(value) is int or value is None:
        return value
    if isinstance(value, str):
        return _read(value, plainly)
    if isinstance(value, float) and abs(exact := float(value)) <= LARGEST_FLOAT:
        return single(exact)
    if value is True or value is False:
        return TRUE if value else None
    if depth > _DEEPEST:
        raise LispError("A model cannot hold lists that are nested so deeply. Flatten them.")
    if isinstance(value, list):
        return tuple(_to_model(item, plainly, depth + 1) for item in value) or None
    if isinstance(value, np.bool_):
        return TRUE if value else None
    if isinstance(value, Real):
        try:
            return int(value) if isinstance(value, Integral) else single(float(value))
        except OverflowError:
            raise LispError(f"A model cannot hold the number {value}.") from None
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = value.items() if isinstance(value, dict) else value
        return tuple([_to_model(item, plainly, depth + 1) for item in items]) or None
    raise LispError(f"A model cannot hold {value!r:.60}. Give it text, a number or a list.")


def to_model(value: Any) -> Value:
    """A string is a name or a number, unless it has single quotes inside it: `"'a word'"`."""
    return _to_model(value, False)


def to_model_plainly(value: Any) -> Value:
    """Every string is a string."""
    return _to_model(value, True)


def to_script(value: Value, quote: str = "'") -> Any:
    """Names come in upper case, and strings between quotes."""
    kind = type(value)
    if value is None or kind is int or kind is float:
        return value
    if kind is str:
        name: str = value
        return True if name == TRUE else name[1:] if name.startswith(":") else name
    if kind is tuple:
        return [to_script(item, quote) for item in value]
    if kind is Text:
        return quote + value.spelling + quote if quote else value.spelling
    if isinstance(value, Fraction | float):
        return float(value)
    return value.letter if kind is Character else show(value)


def to_script_plainly(value: Value) -> Any:
    return to_script(value, "")


class ScriptCommand:
    """A command that takes and gives a script's values, converted as its annotations say."""

    def __init__(self, name: str, command: Command) -> None:
        self._command = command
        self._is_plain = {each.name: each.annotation is Plain for each in command.parameters()}
        self._by_place = list(self._is_plain.values())[: command.options_start]
        is_plain = signature(command.function).return_annotation is Plain
        self._quote = "" if is_plain else "'"
        self._options: dict[Any, tuple[str, bool]] = {}  # By the name that a script has used.
        self._has_plain = any(self._by_place)
        # Windows belong to no simulation.
        self.changes_model = not (command.reads or name.endswith("EXP-WINDOW"))

    def arguments(self, values: tuple[Any, ...]) -> Arguments:
        """Convert a call's values. Options come last, as a dictionary or as pairs."""
        start, by_place = self._command.options_start, self._by_place
        if start is None and not self._has_plain:
            return tuple(_to_model(value, False) for value in values), None
        converted, is_plain = [], False
        for at in range(len(values) if start is None else min(start, len(values))):
            if at < len(by_place):
                is_plain = by_place[at]
            converted.append(_to_model(values[at], is_plain))
        if start is None:
            return tuple(converted), None
        options: Slots = {}
        given = values[start:]
        named: dict[Any, Any] = (
            given[0]
            if len(given) == 1 and type(given[0]) is dict
            else dict(*[each or () for each in given])
        )
        for key, value in named.items():
            option = self._options.get(key) or self._option(key)
            options[option[0]] = _to_model(value, option[1])
        return tuple(converted), options

    def _option(self, key: Any) -> tuple[str, bool]:
        name = option_name(key)
        self._options[key] = name, self._is_plain.get(name, False)
        return self._options[key]

    def call(self, core: Core, arguments: Arguments) -> Any:
        values, options = arguments
        if options is None:
            return to_script(self._command.call(core, values), self._quote)
        return to_script(self._command.with_options(core, values, options), self._quote)


_script_commands: Final[dict[str, ScriptCommand]] = {}  # By the name that a script has used.


def script_command(name: str) -> ScriptCommand | None:
    """Return the command of a name in any case, if there is one."""
    found = _script_commands.get(name)
    if found is None and (command := COMMANDS.get(name.upper())):
        found = _script_commands[name] = ScriptCommand(name.upper(), command)
    return found
