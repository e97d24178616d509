"""Lisp's arithmetic: exact, or in 32-bit floats."""

import math
import operator
import struct
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from workbench.language.lisp.lists import truth
from workbench.language.values import NUMBERS, TRUE, Value, single, widen

MAX_BITS = 1000
_LARGEST_INTEGER = 2**MAX_BITS
_PAIR = struct.Struct("ff")

Function = Callable[..., Value]


def _number(value: Value) -> Value:
    """Widen a float from its short decimal form to the 32-bit number that it stands for."""
    if type(value) not in NUMBERS:
        raise TypeError
    return widen(value) if type(value) is float else value


def exact(number: Value) -> Value:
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
            whole = operation(a, b)
            if type(whole) is int and abs(whole) < _LARGEST_INTEGER:
                return whole
        return exact(operation(_number(a), _number(b)))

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
        return truth(all(holds(a, b) for a, b in pairwise([_number(n) for n in (first, *rest)])))

    return compare


def _unary(function: Function) -> Function:
    return lambda number: exact(function(_number(number)))


def _test(holds: Function) -> Function:
    return lambda number: truth(holds(_number(number)))


def _rounding(function: Function) -> Function:
    return lambda number, divisor=1: function(_number(_quotient(number, divisor)))


def _power(base: Value, exponent: Value) -> Value:
    base, exponent = _number(base), _number(exponent)
    if type(exponent) is not int or type(base) is float:
        return single(math.pow(base, exponent))
    if abs(exponent) > MAX_BITS:
        raise OverflowError
    return exact(Fraction(base) ** exponent)


# What a call with two arguments may use in place of the general function.
BINARY: dict[str, Function] = {"+": _add, "-": _subtract, "*": _multiply, "/": _quotient}
# The same for a result that only feeds more arithmetic, and so needs no short decimal form.
OPERAND: dict[str, Function] = {
    name: _arithmetic(operation, widen)
    for name, operation in zip(
        "+-*/", (operator.add, operator.sub, operator.mul, _divide), strict=True
    )
}

ARITHMETIC: dict[str, Function] = {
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
    "/=": lambda first, *rest: truth(len({_number(n) for n in (first, *rest)}) > len(rest)),
    "ZEROP": _test(lambda number: number == 0),
    "PLUSP": _test(lambda number: number > 0),
    "MINUSP": _test(lambda number: number < 0),
    "EVENP": _test(lambda number: not number & 1),
    "ODDP": _test(lambda number: number & 1),
    "NUMBERP": lambda value: truth(type(value) in NUMBERS),
    "INTEGERP": lambda value: truth(type(value) is int),
    "FLOATP": lambda value: truth(type(value) is float),
    "SIGNUM": _unary(lambda number: type(number)((number > 0) - (number < 0))),
    "MS->SECONDS": lambda ms: _quotient(ms, 1000.0),
    "SECONDS->MS": lambda seconds: round(_number(_multiply(seconds, 1000))),
}
