"""Lisp's arithmetic: exact, or in floats of 32 or 64 bits."""

import math
import operator
import struct
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from workbench.language.lisp.data import Callback, Values, index, truth
from workbench.language.values import NUMBERS, TRUE, Double, Value

MAX_BITS = 1000
_LARGEST_INTEGER = 2**MAX_BITS
_pack, _unpack = struct.Struct("<f").pack, struct.Struct("<f").unpack  # These refuse an overflow.


def _number(value: Value) -> Value:
    if type(value) not in NUMBERS:
        raise TypeError
    return value


def _integer(value: Value) -> int:
    if type(value) is not int:
        raise TypeError
    return value


def _rational(value: Value) -> Value:
    return value if type(value) is Fraction else _integer(value)


def exact(number: Value) -> Value:
    """Check the size of an integer or a ratio, and turn a whole ratio into an integer."""
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > MAX_BITS:
        raise OverflowError
    return number.numerator if number.denominator == 1 else number


def as_float(result: Value, *operands: Value) -> Value:
    """Round to a 32-bit float, unless one of the operands has 64 bits."""
    if not math.isfinite(_number(result)):
        raise OverflowError
    return Double(result) if Double in map(type, operands) else _unpack(_pack(result))[0]


def _arithmetic(operation: Callback, on_rationals: Callback | None = None) -> Callback:
    """Make an operation on two numbers. If either is a float, the other becomes one first."""
    exactly = on_rationals or operation

    def apply(a: Value, b: Value) -> Value:
        kind, other = type(a), type(b)
        if kind is int and other is int:
            whole = exactly(a, b)
            return whole if type(whole) is int and abs(whole) < _LARGEST_INTEGER else exact(whole)
        if kind not in NUMBERS or other not in NUMBERS:
            raise TypeError
        if kind is Double or other is Double:
            return as_float(operation(float(a), float(b)), a, b)
        if kind is not float:
            if other is not float:
                return exact(exactly(a, b))
            a = _unpack(_pack(a))[0]
        elif other is not float:
            b = _unpack(_pack(b))[0]
        return _unpack(_pack(operation(a, b)))[0]

    return apply


_add, _subtract = _arithmetic(operator.add), _arithmetic(operator.sub)
_multiply, _divide = _arithmetic(operator.mul), _arithmetic(operator.truediv, Fraction)


def _fold(step: Callback, unit: int) -> Callback:
    return lambda *numbers: _number(reduce(step, numbers)) if numbers else unit


def _truncate(number: Value, divisor: Value = 1) -> Values:
    if isinstance(number, float):
        divisor = as_float(divisor, number, divisor)
    whole = math.trunc(_divide(number, divisor))
    if isinstance(divisor, float) and abs(whole) >= 2**62:  # The remainder would mean nothing.
        raise OverflowError
    return exact(whole), _subtract(number, _multiply(whole, divisor))


def _floor(number: Value, divisor: Value = 1) -> Values:
    if type(number) is int and type(divisor) is int:
        return divmod(number, divisor)
    whole, rest = _truncate(number, divisor)
    if rest and (number < 0) != (divisor < 0):
        return whole - 1, _add(rest, divisor)
    return whole, rest


def _ceiling(number: Value, divisor: Value = 1) -> Values:
    whole, rest = _truncate(number, divisor)
    if rest and (number < 0) == (divisor < 0):
        return whole + 1, _subtract(rest, divisor)
    return whole, rest


def _round(number: Value, divisor: Value = 1) -> Values:
    if type(divisor) is int and divisor == 1:
        whole = round(_number(number))
        return whole, _subtract(number, whole)
    whole, rest = _truncate(number, divisor)
    half = _divide(abs(divisor), 2)
    if not rest or abs(rest) < half or (abs(rest) == half and whole % 2 == 0):
        return whole, rest
    if (rest < 0) == (divisor < 0):
        return whole + 1, _subtract(rest, divisor)
    return whole - 1, _add(rest, divisor)


def _log(number: Value, base: Value = None) -> Value:
    if base is None:
        return as_float(math.log(_number(number)), number)
    if type(number) is type(base) is int and min(number, base) > 0:
        return as_float(_log2(number) / _log2(base))
    if Double in (kinds := (type(number), type(base))) and float not in kinds:
        return as_float(_log2(number) / _log2(base), number, base)
    return _divide(_log(number), _log(base))


def _log2(number: Value) -> float:
    if type(number) is Fraction:
        return _log2(number.numerator) - _log2(number.denominator)
    if type(number) is not int:
        return math.log(_number(number)) / math.log(2)
    bits = number.bit_length()
    return math.log(number) / math.log(2) if bits < 64 else bits + _log2(number / 2**bits)


def _power(base: Value, exponent: Value) -> Value:
    if _number(exponent) == 0 == _number(base) and type(exponent) is not int:
        raise ValueError
    if type(exponent) is not int or isinstance(base, float):
        if base < 0 and type(exponent) is Fraction:
            raise ValueError
        return as_float(math.pow(base, exponent), base, exponent)
    if abs(exponent) * (max(abs(base.numerator), base.denominator).bit_length() - 1) > MAX_BITS:
        raise OverflowError
    return exact(Fraction(base) ** exponent)


def _comparison(holds: Callback) -> Callback:
    def compare(a: Value, b: Value) -> Value:
        if type(a) not in NUMBERS or type(b) not in NUMBERS:
            raise TypeError
        return TRUE if holds(a, b) else None

    return compare


def _chain(holds: Callback) -> Callback:
    return lambda first, *rest: truth(
        all(holds(a, b) for a, b in pairwise([_number(n) for n in (first, *rest)]))
    )


def _irrational(function: Callable[[float], float]) -> Callback:
    return lambda number: as_float(function(_number(number)), number)


def _atan(y: Value, x: Value = 1) -> Value:
    return as_float(math.atan2(_number(y), _number(x)), y, x)


def _float(number: Value, like: Value = None) -> Value:
    if not isinstance(like, float | None):
        raise TypeError
    return as_float(number, number if like is None else like)


def _signed(function: Callback) -> Callback:
    """Keep the type of a number, which Python's operators do not for a `Double`."""
    return lambda number: type(_number(number))(function(number))


def _signum(number: Value) -> Value:
    sign = (_number(number) > 0) - (number < 0)
    return number if not sign else type(number)(sign) if isinstance(number, float) else sign


_negate = _signed(operator.neg)
_ORDERS = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le}
_ORDERS[">="] = operator.ge

# What a call with two arguments may use in place of the general function.
BINARY: dict[str, Callback] = {"+": _add, "-": _subtract, "*": _multiply, "/": _divide}
BINARY |= {name: _comparison(holds) for name, holds in _ORDERS.items()}

FUNCTIONS: dict[str, Callback] = {
    "+": _fold(_add, 0),
    "-": lambda first, *rest: reduce(_subtract, rest, first) if rest else _negate(first),
    "*": _fold(_multiply, 1),
    "/": lambda first, *rest: reduce(_divide, rest, first) if rest else _divide(1, first),
    "1+": lambda number: _add(number, 1),
    "1-": lambda number: _subtract(number, 1),
    "MOD": lambda number, divisor: _floor(number, divisor)[1],
    "REM": lambda number, divisor: _truncate(number, divisor)[1],
    "MAX": lambda first, *rest: max((first, *rest), key=_number),
    "MIN": lambda first, *rest: min((first, *rest), key=_number),
    "ABS": _signed(abs),
    "SIGNUM": _signum,
    "GCD": lambda *numbers: math.gcd(*map(_integer, numbers)),
    "LCM": lambda *numbers: reduce(lambda a, b: exact(math.lcm(a, _integer(b))), numbers, 1),
    "ISQRT": lambda number: math.isqrt(index(number)),
    "NUMERATOR": lambda number: _rational(number).numerator,
    "DENOMINATOR": lambda number: _rational(number).denominator,
    **{
        name: _irrational(getattr(math, name.lower()))
        for name in "SQRT EXP SIN COS TAN ASIN ACOS TANH".split()
    },
    "ATAN": _atan,
    "LOG": _log,
    "EXPT": _power,
    "FLOAT": _float,
    "ROUND": _round,
    "FLOOR": _floor,
    "CEILING": _ceiling,
    "TRUNCATE": _truncate,
    **{name: _chain(holds) for name, holds in _ORDERS.items()},
    "/=": lambda first, *rest: truth(len({_number(n) for n in (first, *rest)}) > len(rest)),
    "ZEROP": lambda number: truth(_number(number) == 0),
    "PLUSP": lambda number: truth(_number(number) > 0),
    "MINUSP": lambda number: truth(_number(number) < 0),
    "EVENP": lambda number: None if _integer(number) & 1 else TRUE,
    "ODDP": lambda number: TRUE if _integer(number) & 1 else None,
    "NUMBERP": lambda value: truth(type(value) in NUMBERS),
    "REALP": lambda value: truth(type(value) in NUMBERS),
    "RATIONALP": lambda value: truth(type(value) in (int, Fraction)),
    "INTEGERP": lambda value: truth(type(value) is int),
    "FLOATP": lambda value: truth(isinstance(value, float)),
    "MS->SECONDS": lambda ms: _divide(ms, 1000.0),
    "SECONDS->MS": lambda seconds: round(_multiply(seconds, 1000)),
}
