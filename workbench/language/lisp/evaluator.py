"""Turns a Lisp expression into a Python closure. No model text is ever run as Python."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from workbench.language.lisp import numbers
from workbench.language.lisp.built_ins import BUILT_INS, FAULTS, HOSTED, REDEFINABLE, BuiltIn, fault
from workbench.language.lisp.context import Context, Needs, Parts, hidden, is_variable
from workbench.language.lisp.data import (
    Callback,
    Closure,
    Cons,
    LispError,
    NamedFunction,
    Structure,
    Values,
    from_slot,
    primary,
    to_slot,
    truth,
)
from workbench.language.lisp.formatting import format_text, parse_control
from workbench.language.lisp.loop import expand_loop
from workbench.language.lisp.macros import HELPERS, MACROS, expand
from workbench.language.lisp.numbers import BINARY
from workbench.language.lisp.printing import printed
from workbench.language.lisp.special_forms import (
    CONSTANT,
    FORMS,
    compile_function,
    quoted,
    reference,
)
from workbench.language.lisp.state import MAX_STEPS, Expression, Host, LispState, Locals
from workbench.language.model import Function
from workbench.language.values import (
    NUMBERS,
    TRUE,
    Double,
    Text,
    Value,
    Variable,
    single,
    spell,
    widen,
)

# ACT-R's commands whose arguments are not evaluated.
QUOTING_COMMANDS = frozenset(
    """P P* DEFINE-P CHUNK-TYPE ADD-DM DEFINE-CHUNKS MOD-CHUNK GOAL-FOCUS MOD-FOCUS SGP SPP SDP
    PDISABLE PENABLE SET-BASE-LEVELS SET-SIMILARITIES ADD-SJI SET-VISLOC-DEFAULT SET-AUDLOC-DEFAULT
    DECLARE-BUFFER-USAGE CHUNK-SLOT-VALUE SET-CHUNK-SLOT-VALUE CHUNK-P NEW-NAME MERGE-DM DM SDM PP
    ADD-DM-CHUNKS MERGE-DM-CHUNKS PPRINT-CHUNKS BUFFER-CHUNK BUFFER-STATUS COPY-CHUNK DELETE-CHUNK
    PURGE-CHUNK GET-BASE-LEVEL SIMILARITY SJI DEFINE-CHUNK-SPEC CHUNK-FILLED-SLOTS-LIST NEW-SYMBOL
    EQUAL-CHUNKS CHUNK-COPIED-FROM SIMULATE-RETRIEVAL-REQUEST
    WHYNOT WHYNOT-DM PBREAK PUNBREAK TRUE-CHUNK-NAME EQ-CHUNKS CHUNK-TYPE-P""".split()
)
_TOO_DEEP = "Calls are nested too deeply. Use a loop."


class Missing(LispError):
    """A call to a function or command that nothing defines."""

    def __init__(self, name: Value) -> None:
        self.name, self.is_command = f"{spell(name):.60}", type(name) is Text
        super().__init__(
            f"{self.name} is not available. Define it with defun, or supply it from a Python task."
        )


def compile_expression(
    expression: Value, specials: Mapping[str, int] = {}, needs: Needs | None = None
) -> Expression:
    """Compile an expression whose variables and result are values as slots hold them.

    Raises `LispError` if it is malformed. Names are looked up as it runs: `needs` gets them.
    """
    return _outermost(lambda context: context.compile(expression), specials, needs)


def compile_effect(
    expression: Value, specials: Mapping[str, int] = {}, needs: Needs | None = None
) -> Expression:
    """Compile an expression of whose value it matters only whether it is nil."""
    return _outermost(lambda context: context.compile(expression), specials, needs, False)


def compile_output(expression: Value) -> Expression:
    """Compile the argument of `!output!` into an expression that gives the line to print."""
    control = expression[0] if type(expression) is tuple else None
    if type(control) is Text:
        parse_control(control.spelling)

    def line(host: Host, *values: Value) -> str:
        if type(expression) is not tuple:
            return printed(host.state, values[0])
        if type(control) is Text:
            return format_text(host.state, control.spelling, values[1:])
        text = ""
        for value in values:
            text += printed(host.state, value, True, len(text) - text.rfind("\n") - 1) + " "
        return text

    def build(context: Context) -> Expression:
        items = expression if type(expression) is tuple else (expression,)
        return _direct(BuiltIn("!OUTPUT!", line), [quoted(item, context) for item in items])

    return _outermost(build, {}, None)


def compile_hook(name: str, keeps_lists: bool) -> Expression:
    """Compile the calls to a hook's functions. The scope has the arguments under the hook's name.

    The expression gives a tuple of the results. A list among them is T, unless `keeps_lists`.
    If the scope has a function under None, it hears each result at once.
    """

    def call_each(host: Host, scope: Locals) -> Value:
        state, results = host.state, []
        for function in state.items(state.variables[name]):
            values = [from_slot(value) for value in scope[name]]
            if name == ":ADD-PRODUCTION-HOOK" and type(function) is not Text:
                values = [Structure("PRODUCTION", *values)]  # A command gets only the name.
            result = primary(_find(host, function)(values))
            is_dropped = type(result) is Cons and not keeps_lists
            results.append(TRUE if is_dropped else to_slot(result, state.spend))
            if check := scope.get(None):
                check(results[-1])
        return tuple(results)

    return _outermost(lambda _: call_each, {}, None)


def function_needs(name: str, state: LispState) -> Needs:
    """Return what one of the model's functions uses. Raises `LispError` if it is malformed."""
    needs = Needs()
    _compile_defun(name, state.functions[name], state, needs)
    return needs


def command_key(name: Text) -> str:
    """Return the name that a command, which is called by a string, has among the functions."""
    return f'"{name.spelling.upper()}"'


def _outermost(
    build: Callable[[Context], Expression],
    specials: Mapping[str, int],
    needs: Needs | None,
    converts: bool = True,
) -> Expression:
    try:
        expression = build(Context(_compile, specials, len(specials), needs or Needs()))
    except RecursionError:
        raise LispError(_TOO_DEEP) from None

    def run(host: Host, scope: Locals) -> Value:
        state = host.state
        if state.steps_left != MAX_STEPS and not state.depth:
            state.begin_call()
        try:
            value = expression(host, scope)
        except RecursionError:
            raise LispError(_TOO_DEEP) from None
        if converts and type(value) is Cons:
            return to_slot(value, state.spend, state.run)
        return single(value) if converts and type(value) is float else value

    return run


def _compile_defun(name: str, function: Function, state: LispState, needs: Needs) -> Callback:
    context = Context(_compile, state.specials, function.specials_known, needs)
    try:
        return compile_function(name, function.definition, context)
    except RecursionError:
        raise LispError(_TOO_DEEP) from None


def _compile(expression: Value, context: Context, multiple: bool) -> Expression:
    if type(expression) is tuple:
        return _form(expression[0], expression[1:], context, multiple)
    if type(expression) is Variable:
        return _rule_variable(expression.name)
    if is_variable(expression):
        return reference(expression, context)
    if type(expression) is str and expression.startswith("*"):
        raise LispError(f"{spell(expression)} is not available. Remove it.")
    return quoted(Double(math.pi) if expression == "PI" else expression, context)


def _rule_variable(name: str) -> Expression:
    def read(host: Host, scope: Locals) -> Value:
        try:
            value = scope[name]
        except KeyError:
            raise LispError(f"{name.lower():.60} has no value. Pass it as an argument.") from None
        if type(value) is tuple:
            return from_slot(value, host.state.run, host.state.spend)
        return widen(value) if type(value) is float else value

    return read


def _form(head: Value, parts: Parts, context: Context, multiple: bool) -> Expression:
    if type(head) is Text:
        return _outside_call(head, parts, context, multiple)
    if type(head) is tuple and head[0] == "LAMBDA":
        return _form("FUNCALL", (head, *parts), context, multiple)
    if type(head) is not str:
        raise LispError(f"{spell(head):.40} is no function. For a list, put ' in front.")
    if context.find("function", head):
        return _form("FUNCALL", (("FUNCTION", head), *parts), context, multiple)
    if head in FORMS:
        return FORMS[head](parts, context, multiple)
    if head in MACROS or head == "LOOP":
        return _compile(
            expand(head, parts) if head in MACROS else expand_loop(parts), context, multiple
        )
    if head not in _FUNCTIONS or head in REDEFINABLE:
        return _outside_call(head, parts, context, multiple)
    if head in BINARY and len(parts) == 2 and type(parts[1]) in NUMBERS:
        return _with_number(head, context.compile(parts[0]), from_slot(parts[1]))
    if head in ("+", "-", "*", "/") and len(parts) > 2 and context.outer:
        parts = _constants_joined(head, parts, context)
    for control in parts[1:2] if head == "FORMAT" else parts[:1] if head == "MODEL-OUTPUT" else ():
        if type(control) is Text:
            parse_control(control.spelling)
    return _built_in_call(_FUNCTIONS[head], context.each(parts), multiple)


def _with_number(name: str, first: Expression, number: Value) -> Expression:
    """Compile the commonest kind of call, such as `(+ =n 1)`."""
    function = BINARY[name]

    def call(host: Host, scope: Locals) -> Value:
        a = first(host, scope)
        try:
            return function(a, number)
        except FAULTS:
            raise fault(host, name, a, number) from None

    return call


def _constants_joined(operator: str, parts: Parts, context: Context) -> Parts:
    """Inside a function or a `let`, SBCL combines constants first, which shows in a last digit."""

    def is_constant(form: Value) -> bool:
        if type(form) is tuple:
            return form[0] in numbers.FUNCTIONS and all(map(is_constant, form[1:]))
        is_named = type(form) is str and (form == "PI" or hidden(form) in context.specials)
        return is_named or type(form) in NUMBERS or type(form) is Variable

    first, rest = (parts[:1], parts[1:]) if operator in "-/" else ((), parts)
    constants = [part for part in rest if is_constant(part)]
    if len(constants) < 2:
        return *first, *((CONSTANT, part) if is_constant(part) else part for part in rest)
    joined = CONSTANT, ("+" if operator in "+-" else "*", *constants)
    return *first, joined, *(part for part in rest if not is_constant(part))


def _built_in_call(built_in: BuiltIn, arguments: list[Expression], multiple: bool) -> Expression:
    name, shape = built_in.name, built_in.shape
    if not shape.accepts(len(arguments)):
        raise LispError(f"{spell(name)} has the wrong number of arguments. Check them.")
    if len(arguments) == 2 and name in BINARY:
        return _direct(_BINARY[name], arguments)
    has_keywords = shape.has_keywords and len(arguments) > shape.most
    if shape.callback_places or has_keywords or built_in.reads_text:

        def call(host: Host, scope: Locals) -> Value:
            return built_in.call(host, [each(host, scope) for each in arguments], _callback)

    else:
        call = _direct(built_in, arguments)  # type: ignore[assignment]
    if shape.gives_values and not multiple:
        return lambda host, scope: primary(call(host, scope))
    return call


def _direct(built_in: BuiltIn, arguments: list[Expression]) -> Expression:
    """Call a function whose arguments need no conversion. This is the interpreter's hot path."""
    name, function, takes = built_in.name, built_in.function, built_in.shape.first
    if arguments:
        first, second = arguments[0], arguments[-1]

    def unary(host: Host, scope: Locals) -> Value:
        a = first(host, scope)
        try:
            return function(a)
        except FAULTS:
            raise fault(host, name, a) from None

    def binary(host: Host, scope: Locals) -> Value:
        a, b = first(host, scope), second(host, scope)
        try:
            return function(host.state, a, b) if takes else function(a, b)
        except FAULTS:
            raise fault(host, name, a, b) from None

    def general(host: Host, scope: Locals) -> Value:
        values = [each(host, scope) for each in arguments] if arguments else ()
        try:
            if takes:
                return function(host if takes == "host" else host.state, *values)
            return function(*values)
        except FAULTS:
            raise fault(host, name, *values) from None

    if len(arguments) == 1 and not takes:
        return unary
    return binary if len(arguments) == 2 and takes != "host" else general


def _outside_call(name: str | Text, written: Parts, context: Context, multiple: bool) -> Expression:
    """The name may be a macro that we lack, so its arguments matter only if it is found."""
    context.needs.functions[command_key(name) if isinstance(name, Text) else name] = None
    problem = None
    try:
        arguments = [
            context.compile(each) if _is_evaluated(name, each) else quoted(each, context)
            for each in written
        ]
    except LispError as error:
        problem, arguments = str(error), []

    def call(host: Host, scope: Locals) -> Value:
        function = _find(host, name)
        if problem:
            raise LispError(problem)
        result = function([argument(host, scope) for argument in arguments])
        return result if multiple or type(result) is not tuple else primary(result)

    return call


def _is_evaluated(name: str | Text, argument: Value) -> bool:
    """Of a command's arguments, ACT-R evaluates only the lists that start with a symbol."""
    if isinstance(name, Text):
        return isinstance(argument, tuple) and type(argument[0]) is str
    return name not in QUOTING_COMMANDS


def _find(host: Host, function: Value) -> Callable[[Sequence[Value]], Value]:
    """Return what calls a closure, a function by its name, or a command by its string."""
    if type(function) is Closure:
        return partial(function.code, host, function.scope)
    state, name = host.state, function.name if type(function) is NamedFunction else function
    if type(name) is Text:
        plain, key = name.spelling.upper(), command_key(name)
    elif type(name) is not str:
        raise LispError(f"{spell(to_slot(name, state.spend)):.40} is no function. Write #'name.")
    elif name in _FUNCTIONS and name not in REDEFINABLE:
        return partial(_FUNCTIONS[name].call, host, callback=_callback)
    else:
        plain = key = name
    if state.supplied and (
        supplied := state.supplied.get(plain) or state.supplied.get(plain.replace("_", "-"))
    ):
        return partial(_command, host, plain, supplied)
    if key in state.functions:
        if key not in state.compiled:
            state.compiled[key] = _compile_defun(key, state.functions[key], state, Needs())
        return partial(state.compiled[key], host, {})
    if plain in host.commands:
        return partial(_command, host, plain, host.commands[plain])
    if plain in HOSTED:
        return partial(_FUNCTIONS[plain].call, host, callback=_callback)
    raise Missing(name)


def _command(host: Host, name: str, command: Callback, values: Sequence[Value]) -> Value:
    """Call something outside the interpreter, which takes and gives values as slots hold them."""
    spend = host.state.spend
    spend(10 * (1 + len(values)))
    try:
        return from_slot(command(*[to_slot(value, spend) for value in values]), None, spend)
    except FAULTS:
        raise fault(host, name, *values) from None


def _callback(host: Host, function: Value) -> Callback:
    name = function.name if type(function) is NamedFunction else function
    spend, call = host.state.spend, _find(host, function)
    quick = BINARY.get(name) if type(name) is str else None

    def callback(*values: Value) -> Value:
        spend(2)
        return quick(*values) if quick and len(values) == 2 else primary(call(values))

    return callback


def _funcall(host: Host, function: Value, *values: Value) -> Values:
    host.state.spend(1 + len(values))
    return _find(host, function)(values)


def _apply(host: Host, function: Value, first: Value, *rest: Value) -> Values:
    *values, last = first, *rest
    return _funcall(host, function, *values, *host.state.items(last))


def _eval(host: Host, form: Value) -> Values:
    state = host.state
    context = Context(_compile, state.specials, len(state.specials))
    expression = context.compile(to_slot(form, state.spend), True)
    state.spend(20 * context.needs.size)
    return expression(host, {})


def _call_command(host: Host, name: Value, *values: Value) -> Values:
    return _funcall(host, Text(name.spelling), *values)


def _complement(host: Host, scope: Locals, values: Sequence[Value]) -> Value:
    return truth(primary(_funcall(host, scope[None].car, *values)) is None)


_CALLING: dict[str, Callback] = {
    "FUNCALL": _funcall,
    "APPLY": _apply,
    "EVAL": _eval,
    "CALL-ACT-R-COMMAND": _call_command,
    "COMPLEMENT": lambda function: Closure(_complement, {None: Cons(function)}),
    "CONSTANTLY": lambda value: Closure(lambda _h, scope, _v: scope[None].car, {None: Cons(value)}),
}
_FUNCTIONS = BUILT_INS | {name: BuiltIn(name, f) for name, f in (_CALLING | HELPERS).items()}
_BINARY = {name: BuiltIn(name, function) for name, function in BINARY.items()}
BUILT_IN = frozenset(name for name in [*_FUNCTIONS, *FORMS, *MACROS, "LOOP"] if name[0] != " ")
