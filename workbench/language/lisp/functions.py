"""The pure functions that rules may call, with Lisp's arithmetic: exact, or in 32-bit floats."""

import math
import operator
import struct
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from workbench.language.lisp.formatting import MAX_LENGTH, LispError
from workbench.language.reader import MAX_DEPTH, TextError, datum, read
from workbench.language.values import NUMBERS, TRUE, Text, Value, show, single, widen

MAX_BITS = 1000
_LARGEST_INTEGER = 2**MAX_BITS
_PAIR = struct.Struct("ff")

Function = Callable[..., Value]


def _truth(holds: object) -> Value:
    return TRUE if holds else None


def _number(value: Value) -> Value:
    """Widen a float from its short decimal form to the 32-bit number that it stands for."""
    if type(value) not in NUMBERS:
        raise TypeError
    return widen(value) if type(value) is float else value


def _result(number: Value) -> Value:
    if type(number) is float:
        return single(number)
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > MAX_BITS:
        raise OverflowError
    return number.numerator if number.denominator == 1 else number


def _arithmetic(operation: Function, rounding: Function = single) -> Function:
    """An operation on two numbers. If either is a float, both become 32-bit floats first."""

    def apply(a: Value, b: Value) -> Value:
        if type(a) is float or type(b) is float:
            return rounding(operation(*_PAIR.unpack(_PAIR.pack(a, b))))
        if type(a) is int and type(b) is int:
            exact = operation(a, b)
            if type(exact) is int and abs(exact) < _LARGEST_INTEGER:
                return exact
        return _result(operation(_number(a), _number(b)))

    return apply


def _divide(a: Value, b: Value) -> Value:
    return a / b if type(a) is float else Fraction(a, b)


_add, _subtract = _arithmetic(operator.add), _arithmetic(operator.sub)
_multiply, _quotient = _arithmetic(operator.mul), _arithmetic(_divide)


def _fold(step: Function, unit: int) -> Function:
    return lambda *numbers: reduce(step, numbers if len(numbers) > 1 else (unit, *numbers))


def _rem(a: Value, b: Value) -> Value:
    return _subtract(a, _multiply(b, math.trunc(_number(_quotient(a, b)))))


def _mod(a: Value, b: Value) -> Value:
    if type(a) is int and type(b) is int:
        return a % b
    rest = _rem(a, b)
    return _add(rest, b) if rest and (a < 0) != (b < 0) else rest


def _log(number: Value, base: Value = None) -> Value:
    if base is None:
        return single(math.log(_number(number)))
    return single(widen(math.log2(_number(number))) / widen(math.log2(_number(base))))


def _chain(holds: Function) -> Function:
    def compare(first: Value, *rest: Value) -> Value:
        if len(rest) == 1 and type(first) is int and type(rest[0]) is int:
            return TRUE if holds(first, rest[0]) else None
        return _truth(all(holds(a, b) for a, b in pairwise([_number(n) for n in (first, *rest)])))

    return compare


def _unary(function: Function) -> Function:
    return lambda number: _result(function(_number(number)))


def _test(holds: Function) -> Function:
    return lambda number: _truth(holds(_number(number)))


def _rounding(function: Function) -> Function:
    return lambda number, divisor=1: function(_number(_quotient(number, divisor)))


def _power(base: Value, exponent: Value) -> Value:
    base, exponent = _number(base), _number(exponent)
    if type(exponent) is not int or type(base) is float:
        return single(math.pow(base, exponent))
    if abs(exponent) > MAX_BITS:
        raise OverflowError
    return _result(Fraction(base) ** exponent)


def _items(value: Value) -> tuple[Value, ...]:
    if value is not None and type(value) is not tuple:
        raise TypeError
    return value or ()


def make_list(*items: Value) -> Value:
    # Nested lists share their parts, so it is the printed size that has to be bounded.
    if len(show(items)) > MAX_LENGTH or _depth(items) > MAX_DEPTH:
        raise LispError(
            f"A list grew past {MAX_LENGTH:,} characters or {MAX_DEPTH} levels."
            " Keep it in chunks instead."
        )
    return items or None


def _depth(value: Value) -> int:
    return 1 + max(map(_depth, value), default=0) if type(value) is tuple else 0


def _text(spelling: str) -> Text:
    if len(spelling) > MAX_LENGTH:
        raise LispError(f"A string grew past {MAX_LENGTH:,} characters. Keep it shorter.")
    return Text(spelling)


def _name(value: Value) -> str:
    if type(value) in NUMBERS or type(value) is tuple:
        raise TypeError
    return show(value, quote=False)


def _nth(index: int, items: Value) -> Value:
    if index < 0:
        raise ValueError
    return next(iter(_items(items)[index:]), None)


def _eql(a: Value, b: Value) -> Value:
    return _truth(a is b or (type(a) is type(b) and not isinstance(a, Text | tuple) and a == b))


def _member(item: Value, items: Value) -> Value:
    at = _position(item, items)
    return None if at is None else items[at:]


def _subseq(sequence: Value, start: int, end: int | None = None) -> Value:
    whole = sequence.spelling if isinstance(sequence, Text) else _items(sequence)
    if not 0 <= start <= (len(whole) if end is None else end) <= len(whole):
        raise ValueError
    part = whole[start:end]
    return Text(part) if isinstance(part, str) else part or None


def _concatenate(kind: Value, *parts: Value) -> Value:
    if kind == "STRING":
        return _text("".join(part.spelling for part in parts if part is not None))
    return _append(*parts)


def _append(*lists: Value) -> Value:
    return make_list(*(item for items in lists for item in _items(items)))


def _position(item: Value, items: Value) -> Value:
    return next((at for at, other in enumerate(_items(items)) if _eql(item, other)), None)


def _remove(item: Value, items: Value) -> Value:
    return tuple(other for other in _items(items) if not _eql(item, other)) or None


def _assoc(key: Value, pairs: Value) -> Value:
    return next((pair for pair in _items(pairs) if _eql(key, _nth(0, pair))), None)


def _reverse(value: Value) -> Value:
    return Text(value.spelling[::-1]) if type(value) is Text else _items(value)[::-1] or None


def _read_from_string(text: Text) -> Value:
    try:
        return datum(read(text.spelling)[0])
    except TextError:
        raise ValueError from None


# What a call with two arguments may use in place of the general function.
BINARY: dict[str, Function] = {"+": _add, "-": _subtract, "*": _multiply, "/": _quotient}
# The same for a result that only feeds more arithmetic, and so needs no short decimal form.
OPERAND: dict[str, Function] = {
    name: _arithmetic(operation, widen)
    for name, operation in zip(
        "+-*/", (operator.add, operator.sub, operator.mul, _divide), strict=True
    )
}

FUNCTIONS: dict[str, Function] = {
    "+": _fold(_add, 0),
    "-": lambda first, *rest: reduce(_subtract, rest, first) if rest else _multiply(first, -1),
    "*": _fold(_multiply, 1),
    "/": lambda first, *rest: reduce(_quotient, rest, first) if rest else _quotient(1, first),
    "1+": lambda number: _add(number, 1),
    "1-": lambda number: _subtract(number, 1),
    "MOD": _mod,
    "REM": _rem,
    "MAX": lambda first, *rest: max((first, *rest), key=_number),
    "MIN": lambda first, *rest: min((first, *rest), key=_number),
    "ABS": _unary(abs),
    "SQRT": _unary(math.sqrt),
    "EXP": _unary(math.exp),
    "SIN": _unary(math.sin),
    "COS": _unary(math.cos),
    "FLOAT": _unary(float),
    "TAN": _unary(math.tan),
    "ATAN": lambda y, x=1: single(math.atan2(_number(y), _number(x))),
    "LOG": _log,
    "EXPT": _power,
    "ROUND": _rounding(round),
    "FLOOR": _rounding(math.floor),
    "CEILING": _rounding(math.ceil),
    "TRUNCATE": _rounding(math.trunc),
    "=": _chain(operator.eq),
    "<": _chain(operator.lt),
    ">": _chain(operator.gt),
    "<=": _chain(operator.le),
    ">=": _chain(operator.ge),
    "/=": lambda first, *rest: _truth(len({_number(n) for n in (first, *rest)}) > len(rest)),
    "ZEROP": _test(lambda number: number == 0),
    "PLUSP": _test(lambda number: number > 0),
    "MINUSP": _test(lambda number: number < 0),
    "EVENP": _test(lambda number: not number & 1),
    "ODDP": _test(lambda number: number & 1),
    "NOT": lambda value: _truth(value is None),
    "NULL": lambda value: _truth(value is None),
    "EQ": _eql,
    "EQL": _eql,
    "EQUAL": lambda a, b: _truth(show(a) == show(b)),
    "EQUALP": lambda a, b: _truth(a == b),
    "NUMBERP": lambda value: _truth(type(value) in NUMBERS),
    "INTEGERP": lambda value: _truth(type(value) is int),
    "FLOATP": lambda value: _truth(type(value) is float),
    "STRINGP": lambda value: _truth(type(value) is Text),
    "SYMBOLP": lambda value: _truth(value is None or type(value) is str),
    "LISTP": lambda value: _truth(value is None or type(value) is tuple),
    "LIST": make_list,
    "CONS": lambda item, items: make_list(item, *_items(items)),
    "APPEND": _append,
    "CAR": lambda items: _nth(0, items),
    "FIRST": lambda items: _nth(0, items),
    "SECOND": lambda items: _nth(1, items),
    "CADR": lambda items: _nth(1, items),
    "THIRD": lambda items: _nth(2, items),
    "NTH": _nth,
    "CDR": lambda items: _items(items)[1:] or None,
    "REST": lambda items: _items(items)[1:] or None,
    "LAST": lambda items: _items(items)[-1:] or None,
    "REVERSE": _reverse,
    "MEMBER": _member,
    "POSITION": _position,
    "FIND": lambda item, items: _nth(0, _member(item, items)),
    "REMOVE": _remove,
    "ASSOC": _assoc,
    "LENGTH": lambda value: len(value.spelling if type(value) is Text else _items(value)),
    "SUBSEQ": _subseq,
    "STRING": lambda value: Text(_name(value)),
    "STRING=": lambda a, b: _truth(_name(a) == _name(b)),
    "STRING-EQUAL": lambda a, b: _truth(_name(a).lower() == _name(b).lower()),
    "STRING-UPCASE": lambda value: Text(_name(value).upper()),
    "STRING-DOWNCASE": lambda value: Text(_name(value).lower()),
    "PRINC-TO-STRING": lambda value: _text(show(value, quote=False)),
    "WRITE-TO-STRING": lambda value: _text(show(value)),
    "SYMBOL-NAME": lambda value: Text(_name(value)),
    "READ-FROM-STRING": _read_from_string,
    "PARSE-INTEGER": lambda text: _result(int(text.spelling)),
    "CONCATENATE": _concatenate,
}
