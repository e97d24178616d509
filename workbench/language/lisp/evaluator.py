"""Turns a Lisp expression into a Python closure. No model text is ever run as Python."""

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from inspect import signature

from workbench.language.lisp import control, lambdas, quoting, variables
from workbench.language.lisp.context import Context, Needs
from workbench.language.lisp.formatting import LispError, check_control, format_text
from workbench.language.lisp.functions import FUNCTIONS, QUICK
from workbench.language.lisp.hosted import HOSTED, MACROS
from workbench.language.lisp.lambdas import Closure, compile_function
from workbench.language.lisp.lists import weight
from workbench.language.lisp.numbers import BINARY, OPERAND
from workbench.language.lisp.sequences import SEQUENCES
from workbench.language.lisp.state import MAX_STEPS, Expression, Host, Locals
from workbench.language.values import Text, Value, Variable, show, spell

_FAULTS = (TypeError, ValueError, ArithmeticError, AttributeError, IndexError, struct.error)
_DEARER = {"READ-FROM-STRING": 200, "EQUAL": 4}  # Steps for four items, where that is not one.
_SPECIAL_FORMS = control.FORMS | variables.FORMS | lambdas.FORMS | quoting.FORMS


def _eval(host: Host, form: Value) -> Value:
    context = Context(_compile)
    expression = context.compile(form)
    host.state.spend(20 * context.needs.size)
    return expression(host, {})


_HOSTED = HOSTED | {
    "EVAL": _eval,
    "CALL-ACT-R-COMMAND": lambda host, name, *values: apply(host, Text(name.spelling), *values),
}
BUILT_IN = frozenset([*FUNCTIONS, *_HOSTED, *SEQUENCES, *_SPECIAL_FORMS])


def compile_expression(expression: Value, needs: Needs | None = None) -> Expression:
    """Raises `LispError` if it is malformed. Names are looked up as it runs: `needs` gets them."""
    return _bounded(Context(_compile, needs or Needs()).compile(expression))


def compile_output(expression: Value) -> Expression:
    """Compile the argument of `!output!` into an expression that gives the line to print."""
    items = _bounded(quoting.fill(expression, Context(_compile)))
    match expression:
        case (Text() as control, *_):
            check_control(control.spelling)
            return lambda host, scope: format_text(
                control.spelling, items(host, scope)[1:], host.state.spend
            )
        case tuple():
            return lambda host, scope: "".join(f"{show(item)} " for item in items(host, scope))
    return lambda host, scope: show(items(host, scope))


def function_needs(name: str, definition: Sequence[Value]) -> Needs:
    context = Context(_compile)
    compile_function(name, definition, context)
    return context.needs


def command_key(name: Text) -> str:
    """Commands, which are called by a string, are kept among the functions under such a name."""
    return f'"{name.spelling.upper()}"'


def _bounded(expression: Expression) -> Expression:
    def run(host: Host, scope: Locals) -> Value:
        state = host.state
        if not state.depth:
            state.steps_left = MAX_STEPS
        try:
            return expression(host, scope)
        except RecursionError:
            raise LispError("Calls are nested too deeply. Use a loop.") from None

    return run


def _compile(expression: Value, context: Context) -> Expression:
    match expression:
        case Variable(name):
            return lambda _, scope: scope[name] if name in scope else _unbound(name)
        case "PI" if expression not in context:
            return lambda *_: 3.1415927
        case str() if variables.is_variable(expression):
            return variables.reference(expression, context)
        case (str(head), *arguments) if head in _SPECIAL_FORMS:
            return _SPECIAL_FORMS[head](arguments, context)
        case ("FORMAT", _, Text() as control, *_) | ("MODEL-OUTPUT", Text() as control, *_):
            check_control(control.spelling)
            return _built_in(expression[0], context.each(expression[1:]))
        case (str(head), a, b) if head in BINARY:
            return _binary(head, BINARY[head], _operand(a, context), _operand(b, context))
        case (str(head), *arguments) if head in BUILT_IN:
            return _built_in(head, context.each(arguments))
        case (("LAMBDA", *_), *_):
            return context.compile(("FUNCALL", *expression))
        case (str() | Text() as head, *arguments):
            return _outside_call(head, arguments, context)
        case (head, *_):
            raise LispError(f"{spell(head):.40} is no function. For a list, put ' in front.")
    return lambda _host, _scope: expression


def _unbound(name: str) -> Value:
    raise LispError(f"{name.lower():.60} has no value here. Pass it as an argument.")


def _operand(expression: Value, context: Context) -> Expression:
    match expression:
        case (str(head), a, b) if head in OPERAND:
            context.needs.size += 1
            return _binary(head, OPERAND[head], _operand(a, context), _operand(b, context))
    return context.compile(expression)


def _built_in(name: str, arguments: list[Expression]) -> Expression:
    function = FUNCTIONS.get(name) or _HOSTED.get(name) or SEQUENCES[name]
    if not _accepts(function, len(arguments) + (name not in FUNCTIONS)):
        raise LispError(f"{spell(name)} has the wrong number of arguments. Check them.")
    if len(arguments) == 2 and name in QUICK:
        return _binary(name, function, *arguments)
    return lambda host, scope: _call(host, name, [each(host, scope) for each in arguments])


def _call(host: Host, name: str, values: Sequence[Value]) -> Value:
    try:
        if name in QUICK:
            return QUICK[name](*values)
        for value in values:
            host.state.spend(weight(value) * _DEARER.get(name, 1) // 4)
        if name in FUNCTIONS:
            return FUNCTIONS[name](*values)
        if name in _HOSTED:
            return _HOSTED[name](host, *values)
        return SEQUENCES[name](partial(apply, host), *values)
    except _FAULTS:
        raise _fault(name, *values) from None


def _binary(
    name: str, function: Callable[..., Value], first: Expression, second: Expression
) -> Expression:
    def call(host: Host, scope: Locals) -> Value:
        a, b = first(host, scope), second(host, scope)
        try:
            return function(a, b)
        except _FAULTS:
            raise _fault(name, a, b) from None

    return call


def _outside_call(name: str | Text, written: Sequence[Value], context: Context) -> Expression:
    """The name may be a macro that we lack, so its arguments matter only if it is found."""
    context.needs.functions[command_key(name) if isinstance(name, Text) else name] = None
    fault = None
    try:
        arguments = [
            context.compile(each) if _is_evaluated(name, each) else quoting.fill(each, context)
            for each in written
        ]
    except LispError as error:
        fault, arguments = str(error), []

    def call(host: Host, scope: Locals) -> Value:
        function = _find(host, name)
        if fault:
            raise LispError(fault)
        return function([argument(host, scope) for argument in arguments])

    return call


def _is_evaluated(name: str | Text, argument: Value) -> bool:
    """Of a command's arguments, ACT-R evaluates only the lists that start with a symbol."""
    if isinstance(name, Text):
        return isinstance(argument, tuple) and type(argument[0]) is str
    return name not in MACROS


def apply(host: Host, function: Value, *values: Value) -> Value:
    """Call a closure, a function by its name, or a command by its string."""
    host.state.spend(1 + len(values))
    if isinstance(function, Closure):
        return function.function(host, function.scope, values)
    if function in BUILT_IN and function not in _SPECIAL_FORMS:
        return _call(host, function, values)
    return _find(host, function)(values)


def _find(host: Host, name: Value) -> Callable[[Sequence[Value]], Value]:
    state = host.state
    is_command = isinstance(name, Text)
    plain, key = (name.spelling.upper(), command_key(name)) if is_command else (name, name)
    if supplied := state.supplied.get(plain) or state.supplied.get(plain.replace("_", "-")):
        return lambda values: supplied(*values)
    if key in state.functions:
        if key not in state.compiled:
            state.compiled[key] = compile_function(key, state.functions[key], Context(_compile))
        return partial(state.compiled[key], host, {})
    if plain in host.commands:
        return partial(_command, host, plain)
    if is_command and plain in HOSTED:
        return partial(_call, host, plain)
    raise Missing(name)


def _command(host: Host, name: str, values: Sequence[Value]) -> Value:
    for value in (name, *values):
        host.state.spend(10 + weight(value))
    try:
        return host.commands[name](*values)
    except _FAULTS:
        raise _fault(name, *values) from None


class Missing(LispError):
    def __init__(self, name: Value) -> None:
        self.name = f"{spell(name):.60}"
        super().__init__(
            f"{self.name} is not available. Define it with defun, or supply it from a Python task."
        )


def _fault(*call: Value) -> LispError:
    return LispError(f"{spell(call):.200} cannot be computed. Test its values first.")


@lru_cache(maxsize=1000)
def _accepts(function: Callable[..., Value], count: int) -> bool:
    try:
        signature(function).bind(*range(count))
    except TypeError:
        return False
    return True
