"""The pure functions that rules may call, with Lisp's arithmetic: exact, or in 32-bit floats."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise

import numpy as np

from workbench.language.lisp.formatting import MAX_LENGTH, LispError, format_text
from workbench.language.values import NUMBERS, TRUE, Text, Value, show, single

MAX_BITS = 1000

Function = Callable[..., Value]


def _truth(holds: object) -> Value:
    return TRUE if holds else None


def _number(value: Value) -> Value:
    """Widen a float from its short decimal form to the 32-bit number that it stands for."""
    if type(value) not in NUMBERS:
        raise TypeError
    return float(np.float32(value)) if type(value) is float else value


def _result(number: Value) -> Value:
    if type(number) is float:
        return single(number)
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > MAX_BITS:
        raise OverflowError
    return number.numerator if number.denominator == 1 else number


def _fold(operation: Function, unit: int) -> Function:
    def step(a: Value, b: Value) -> Value:
        return _result(operation(_number(a), _number(b)))

    return lambda *numbers: reduce(step, numbers if len(numbers) > 1 else (unit, *numbers))


def _divide(a: Value, b: Value) -> Value:
    return a / b if float in (type(a), type(b)) else Fraction(a, b)


def _chain(holds: Function) -> Function:
    return lambda first, *rest: _truth(
        all(holds(a, b) for a, b in pairwise([_number(n) for n in (first, *rest)]))
    )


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


def _list(*items: Value) -> Value:
    # Nested lists share their parts, so it is the printed size that has to be bounded.
    if len(show(items)) > MAX_LENGTH:
        raise LispError(f"A list grew past {MAX_LENGTH:,} characters. Keep it in chunks instead.")
    return items or None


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
    return next((items[at:] for at, other in enumerate(_items(items)) if _eql(item, other)), None)


def _subseq(sequence: Value, start: int, end: int | None = None) -> Value:
    whole = sequence.spelling if isinstance(sequence, Text) else _items(sequence)
    if not 0 <= start <= (len(whole) if end is None else end) <= len(whole):
        raise ValueError
    part = whole[start:end]
    return Text(part) if isinstance(part, str) else part or None


def _format(destination: Value, control: Text, *values: Value) -> Value:
    if destination is not None:
        raise LispError("format can only build a string. Use (format nil ...), or !output!.")
    return _text(format_text(control.spelling, values))


def _concatenate(kind: Value, *parts: Value) -> Value:
    if kind == "STRING":
        return _text("".join(part.spelling for part in parts if part is not None))
    return _append(*parts)


def _append(*lists: Value) -> Value:
    return _list(*(item for items in lists for item in _items(items)))


_sum, _difference = _fold(operator.add, 0), _fold(operator.sub, 0)
_product, _quotient = _fold(operator.mul, 1), _fold(_divide, 1)

FUNCTIONS: dict[str, Function] = {
    "+": _sum,
    "-": lambda first, *rest: _difference(first, *rest),
    "*": _product,
    "/": lambda first, *rest: _quotient(first, *rest),
    "1+": lambda number: _sum(number, 1),
    "1-": lambda number: _difference(number, 1),
    "MOD": lambda a, b: _result(_number(a) % _number(b)),
    "REM": lambda a, b: _difference(a, _product(b, math.trunc(_quotient(a, b)))),
    "MAX": lambda first, *rest: max((first, *rest), key=_number),
    "MIN": lambda first, *rest: min((first, *rest), key=_number),
    "ABS": _unary(abs),
    "SQRT": _unary(math.sqrt),
    "EXP": _unary(math.exp),
    "SIN": _unary(math.sin),
    "COS": _unary(math.cos),
    "FLOAT": _unary(float),
    "LOG": lambda number, base=math.e: single(math.log(_number(number), _number(base))),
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
    "STRINGP": lambda value: _truth(type(value) is Text),
    "SYMBOLP": lambda value: _truth(value is None or type(value) is str),
    "LISTP": lambda value: _truth(value is None or type(value) is tuple),
    "LIST": _list,
    "CONS": lambda item, items: _list(item, *_items(items)),
    "APPEND": _append,
    "CAR": lambda items: _nth(0, items),
    "FIRST": lambda items: _nth(0, items),
    "SECOND": lambda items: _nth(1, items),
    "THIRD": lambda items: _nth(2, items),
    "NTH": _nth,
    "CDR": lambda items: _items(items)[1:] or None,
    "REST": lambda items: _items(items)[1:] or None,
    "LAST": lambda items: _items(items)[-1:] or None,
    "REVERSE": lambda items: _items(items)[::-1] or None,
    "MEMBER": _member,
    "LENGTH": lambda value: len(value.spelling if type(value) is Text else _items(value)),
    "SUBSEQ": _subseq,
    "STRING": lambda value: Text(_name(value)),
    "STRING=": lambda a, b: _truth(_name(a) == _name(b)),
    "STRING-EQUAL": lambda a, b: _truth(_name(a).lower() == _name(b).lower()),
    "STRING-UPCASE": lambda value: Text(_name(value).upper()),
    "STRING-DOWNCASE": lambda value: Text(_name(value).lower()),
    "PRINC-TO-STRING": lambda value: _text(show(value, quote=False)),
    "PARSE-INTEGER": lambda text: _result(int(text.spelling)),
    "CONCATENATE": _concatenate,
    "FORMAT": _format,
}
