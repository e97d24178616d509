"""The table of built-in functions, with those that ask something of the model, and their calls."""

import struct
from collections.abc import Callable, Sequence
from functools import cached_property
from inspect import Parameter, signature

from workbench.language.lisp import lists, numbers, sequences, strings
from workbench.language.lisp.data import (
    Callback,
    LispError,
    Values,
    from_slot,
    make_list,
    make_text,
    to_slot,
    truth,
)
from workbench.language.lisp.formatting import format_text
from workbench.language.lisp.printing import printed
from workbench.language.lisp.state import Host
from workbench.language.values import TRUE, Text, Value, spell, widen

# What Python raises when a function is given a value that Lisp would refuse.
FAULTS = (TypeError, ValueError, ArithmeticError, AttributeError, IndexError, struct.error)
_READ_TEXT = ("SEARCH", "SUBSEQ", "COPY-SEQ", "CONCATENATE", "WRITE-LINE")


class BuiltIn:
    """A Python function, whose signature says how Lisp calls it.

    A first parameter called `host` or `state` gets that. Keyword-only parameters are Lisp's
    keywords, a `Callback` takes a Lisp function, and `-> Values` means multiple values.
    """

    def __init__(self, name: str, function: Callback) -> None:
        self.name, self.function = name, function
        self.reads_text = name in strings.FUNCTIONS or name in _READ_TEXT  # And is charged for it.

    @cached_property
    def shape(self) -> "CallShape":
        return CallShape(self.function)

    def call(self, host: Host, values: Sequence[Value], callback: Callback) -> Value:
        """`callback` takes the host and a Lisp function, and returns a Python function."""
        shape, arguments, keywords = self.shape, list(values), {}
        try:
            if shape.has_keywords and len(values) > shape.most:
                arguments, rest = arguments[: shape.most], arguments[shape.most :]
                for key, value in zip(rest[-2::-2], rest[::-2], strict=True):
                    if key[0] != ":" or "_" in key:
                        raise ValueError
                    name = key[1:].lower().replace("-", "_")
                    is_function = name in shape.callbacks and (value is not None or name != "key")
                    keywords[name] = callback(host, value) if is_function else value
            for at in shape.callback_places:
                arguments[at] = callback(host, arguments[at])
            for value in values:
                if type(value) is Text and len(value) > 40:
                    host.state.spend(len(value) // 40)
            if shape.first:
                arguments.insert(0, host if shape.first == "host" else host.state)
            return self.function(*arguments, **keywords)
        except FAULTS:
            raise fault(host, self.name, *values) from None


class CallShape:
    """How Lisp calls a built-in function, as read from its Python signature."""

    def __init__(self, function: Callback) -> None:
        written = signature(function)
        parameters = list(written.parameters.values())
        self.first = parameters.pop(0).name if parameters[0].name in ("host", "state") else None
        by_place = [p for p in parameters if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
        self.fewest, self.most = sum(p.default is p.empty for p in by_place), len(by_place)
        self.has_keywords = any(p.kind is Parameter.KEYWORD_ONLY for p in parameters)
        self.is_open = len(parameters) > len(by_place)
        self.callbacks = {p.name for p in parameters if p.annotation in (Callback, Callback | None)}
        self.callback_places = [at for at, p in enumerate(by_place) if p.name in self.callbacks]
        self.gives_values = written.return_annotation == Values

    def accepts(self, count: int) -> bool:
        return self.fewest <= count and (self.is_open or count <= self.most)


def fault(host: Host, name: str, *values: Value) -> LispError:
    """Return the error for a call whose values the function has refused."""
    call = (name, *(to_slot(value, host.state.spend) for value in values))
    return LispError(f"{spell(call):.200} cannot be computed. Test its values first.")


def _trigger_reward(host: Host, reward: Value) -> Value:
    host.trigger_reward(to_slot(reward, host.state.spend))
    return TRUE


def _get_time(host: Host, model_time: Value = TRUE) -> Value:
    if model_time is None:
        raise LispError("The computer's own time is not available. Write (get-time).")
    return host.time_ms()


def _format(host: Host, destination: Value, control: Value, *values: Value) -> Value:
    if destination not in (None, TRUE):
        raise ValueError
    text = format_text(host.state, control.spelling, values, host.column() if destination else 0)
    host.state.spend(len(text) // 4)
    if destination is None:
        return make_text(text)
    host.write(text)
    return None


def _model_output(host: Host, control: Value, *values: Value) -> Value:
    host.output(_format(host, None, control, *values).spelling)
    return None


def _error(host: Host, control: Value, *values: Value) -> Value:
    raise LispError(format_text(host.state, control.spelling, values))


def _printer(before: str, after: str, escape: bool) -> Callback:
    def write(host: Host, value: Value) -> Value:
        text = printed(host.state, value, escape, 0 if before else host.column())
        host.state.spend(len(text) // 4)
        host.write(before + text + after)
        return value

    return write


def _boundp(host: Host, name: Value) -> Value:
    if not isinstance(name, str | None):
        raise TypeError
    return truth(name in (None, TRUE, "PI") or name in host.state.variables or name[0] == ":")


def _permute_list(host: Host, items: Value) -> Value:
    left = host.state.items(items)
    host.state.spend(2 * len(left))
    return make_list([left.pop(host.draw(size)) for size in range(len(left), 0, -1)][::-1])


def _content(structure: Value, kind: str) -> Value:
    if structure.kind != kind:
        raise TypeError
    return structure.content


def _slot_specs(request: Value, slot: Value = None) -> Value:
    tests = _content(request, "CHUNK-SPEC")
    return from_slot(tuple(test for test in tests if slot in (None, test[1])))


# ACT-R's functions that older models define for themselves. A model's own definition comes first.
REDEFINABLE: dict[str, Callback] = {
    "PERMUTE-LIST": _permute_list,
    "PRODUCTION-NAME": lambda production: _content(production, "PRODUCTION"),
    "ID-TO-CHUNK-SPEC": lambda request: (_content(request, "CHUNK-SPEC"), request)[1],
    "CHUNK-SPEC-SLOT-SPEC": _slot_specs,
    "SPEC-SLOT-OP": lists.FUNCTIONS["FIRST"],
    "SPEC-SLOT-NAME": lists.FUNCTIONS["SECOND"],
    "SPEC-SLOT-VALUE": lists.FUNCTIONS["THIRD"],
}
HOSTED: dict[str, Callable[..., Value]] = {
    "MP-TIME": lambda host: widen((ms if (ms := host.time_ms()) < 2**24 else widen(ms)) / 1000),
    "MP-TIME-MS": lambda host: host.time_ms(),
    "GET-TIME": _get_time,
    "ACT-R-RANDOM": lambda host, limit: host.draw(limit),
    "RANDOM": lambda host, limit: host.draw(limit),
    "ACT-R-NOISE": lambda host, scale: host.noise(scale),
    **REDEFINABLE,
    "TRIGGER-REWARD": _trigger_reward,
    "ERROR": _error,
    "FORMAT": _format,
    "MODEL-OUTPUT": _model_output,
    "PRINT": _printer("\n", " ", escape=True),
    "PRIN1": _printer("", "", escape=True),
    "PRINC": _printer("", "", escape=False),
    "WRITE-LINE": lambda host, text: (host.write(text.spelling + "\n"), text)[1],
    "TERPRI": lambda host: host.write("\n"),
    "BOUNDP": _boundp,
}
BUILT_INS = {
    name: BuiltIn(name, function)
    for table in (numbers, lists, sequences, strings)
    for name, function in table.FUNCTIONS.items()
} | {name: BuiltIn(name, function) for name, function in HOSTED.items()}
