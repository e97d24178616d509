"""How values cross between a script and the model: as they do in ACT-R's remote interface."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, lru_cache
from inspect import Parameter, signature
from numbers import Integral, Real
from typing import Any

import numpy as np

from workbench.engine.commands.table import Command, Plain, option_name
from workbench.engine.module import Core
from workbench.language.atoms import atom
from workbench.language.lisp import LispError
from workbench.language.values import TRUE, Character, Text, Value, show, single

Conversion = Callable[[Any], Any]

_text = lru_cache(maxsize=10_000)(Text)


@lru_cache(maxsize=10_000)
def _name_or_text(word: str) -> Value:
    if len(word) > 1 and word[0] == word[-1] == "'":
        return Text(word[1:-1])
    try:
        return atom(word)
    except (IndexError, OverflowError):
        raise LispError(f"A model cannot hold {word!r:.60}. For text, write \"'text'\".") from None


def _to_model(value: Any, of_string: Conversion) -> Value:
    if type(value) is int or value is None:
        return value
    if isinstance(value, str):
        return of_string(value)
    if type(value) is list:
        return tuple([_to_model(item, of_string) for item in value]) or None
    if isinstance(value, bool | np.bool_):
        return TRUE if value else None
    if isinstance(value, Real):
        try:
            return int(value) if isinstance(value, Integral) else single(float(value))
        except OverflowError:
            raise LispError(f"A model cannot hold the number {value}.") from None
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        items = value.items() if isinstance(value, dict) else value
        return tuple([_to_model(item, of_string) for item in items]) or None
    raise LispError(f"A model cannot hold {value!r:.60}. Give it text, a number or a list.")


def to_model(value: Any) -> Value:
    """A string is a name or a number, unless it has single quotes inside it: `"'a word'"`."""
    return _name_or_text(value) if type(value) is str else _to_model(value, _name_or_text)


def to_model_plainly(value: Any) -> Value:
    """Every string is a string."""
    return _to_model(value, _text)


def to_script(value: Value, quote: str = "'") -> Any:
    """Names come in upper case, and strings between quotes."""
    kind = type(value)
    if kind is str:
        return True if value == TRUE else value.removeprefix(":")
    if kind is tuple:
        return [to_script(item, quote) for item in value]
    if kind is Text:
        return quote + value.spelling + quote
    if value is None or kind in (int, float):
        return value
    if isinstance(value, Fraction | float):
        return float(value)
    return value.letter if kind is Character else show(value)


def to_script_plainly(value: Value) -> Any:
    return to_script(value, "")


class Conversions:
    """Converts the arguments and the result of one command, as its annotations say."""

    def __init__(self, command: Command) -> None:
        def conversion(parameter: Parameter) -> Conversion:
            return to_model_plainly if parameter.annotation is Plain else to_model

        self._command, self._options_start = command, command.options_start
        self._by_name = {parameter.name: conversion(parameter) for parameter in command.parameters}
        self._by_place = list(self._by_name.values())[: self._options_start]
        self._rest = self._by_place[-1] if self._by_place else to_model
        is_plain = signature(command.function).return_annotation is Plain
        self.result: Conversion = to_script_plainly if is_plain else to_script

    def bind(self, values: tuple[Any, ...]) -> Callable[[Core], Value]:
        """Return the call. Options come last, as a dictionary or as pairs of name and value."""
        command, start, by_place = self._command, self._options_start, self._by_place
        converted = [convert(value) for convert, value in zip(by_place, values, strict=False)]
        if start is None:
            converted += map(self._rest, values[len(by_place) :])
            return lambda core: command(core, *converted)
        options = {}
        for key, value in dict(*[given or () for given in values[start:]]).items():
            name = option_name(key)
            options[name] = (
                value if type(value) is int else self._by_name.get(name, to_model)(value)
            )
        return lambda core: command.with_options(core, converted, options)


conversions_of = cache(Conversions)
