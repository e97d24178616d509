"""Activations as ACT-R rounds them: in 32-bit floats, step by step and in its order.

This is slow, so it only redoes the few results whose last digit shows: those that are blended,
and a latency that lies between two milliseconds.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.engine.declarative.activation import Activation
from workbench.engine.declarative.candidates import YOUNGEST_S, Many, Number
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.search import RequestParameters, Search
from workbench.engine.module import Core
from workbench.engine.randomness import as_float32_noise

Floats32: TypeAlias = NDArray[Any]

_f32: Any = np.float32
_YOUNGEST_MS = YOUNGEST_S * 1000
_WEAKEST = 1e-37  # Keeps the logarithm defined.


def exp(x: Number) -> Number:
    return _f32(np.exp(x, dtype=float))


def sum_in_order(terms: Floats32) -> Any:
    return terms.cumsum()[-1]  # From left to right, which numpy's `sum` is not.


def float32_latency_ms(activation: float, search: Search) -> int:
    factor = exp(_f32(-search.params.le) * _f32(activation))
    with np.errstate(over="ignore"):
        delay_ms = _f32(search.lf_ms) * factor
    return round(float(delay_ms) if np.isfinite(delay_ms) else search.lf_ms * float(factor))


def _log(x: Number) -> Number:
    return _f32(np.log(np.maximum(x, _WEAKEST), dtype=float))


def _power(x: Number, y: Number) -> Number:
    return _f32(np.power(x, y, dtype=float))


def _age(now_ms: int, times_ms: Number) -> Number:
    """ACT-R holds a time as a 32-bit float, or else as an exact ratio, which is not rounded."""
    ages = now_ms - times_ms
    is_float = (_f32(times_ms) == times_ms) & (times_ms % 1 != 0)
    return np.where(is_float, _f32(ages), ages)


def _strength(mas: float, fan: int, holdings: int) -> float:
    return float(_f32(mas) - _log((1 + fan) / holdings))


def _strength_of_uses(i: Many, now_ms: int, d: Number, optimized: bool | int) -> Number:
    """The sum of t^-d, with t in milliseconds."""
    times, _, lengths = i.references()
    terms = _power(np.maximum(_age(now_ms, times), _YOUNGEST_MS), -d)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    total = np.zeros(len(lengths), np.float32)
    np.add.at(total, owners[::-1], terms[::-1])  # One by one, newest first.
    if not optimized:
        return total
    (n, created_ms), oldest_ms = i.history(), i.oldest_reference()
    life, t_k = _age(now_ms, created_ms), _age(now_ms, oldest_ms)
    older = _f32(np.maximum(_f32(n) - optimized, 0)) * (_power(life, 1 - d) - _power(t_k, 1 - d))
    return total + older / ((1 - d) * _f32(np.maximum(oldest_ms - created_ms, _YOUNGEST_MS)))


class Float32Activation:
    def __init__(self, core: Core, activation: Activation) -> None:
        self._clock, self._params, self._memory = core.clock, core.params, core.memory
        self._activation = activation

    def redo(self, chunks: list[Chunk], search: Search, scores: Any) -> Floats32:
        """Redo the scores that `Activation.of_all` has just given, with the same noise."""
        if self._activation.is_hooked():  # Its functions must not be called twice.
            return np.array(scores, np.float32)
        i, params = self._activation.many(chunks), search.params
        total = np.zeros(len(chunks), np.float32) + self.base_level(i, params)
        if params.mas is not None:
            total += self._spreading(i, params)
        if params.mp:
            similarities = (self._activation.match(i, test, params) for test in search.soft)
            total += sum(_f32(params.mp) * _f32(each) for each in similarities)
        return total + self._noise(i, search, scores)

    def _noise(self, i: Many, search: Search, scores: Any) -> Number:
        store = self._memory.permanent_noise
        permanent = np.array([store.of(chunk.name) for chunk in i.chunks]) if store else 0.0
        if not search.params.ans:
            return _f32(permanent)
        noise = np.array(scores) - self._activation.without_noise(i, search) - permanent
        return as_float32_noise(noise, search.params.ans) + _f32(permanent)

    def base_level(self, i: Many, params: RequestParameters) -> Number:
        if params.bll is None:
            return _f32(i.fixed_base_level(params.blc))
        d, now_ms = _f32(params.bll), self._clock.now - self._memory.origin_ms
        if params.ol is True or not self._params.kept_references:
            n, created_ms = i.history()
            life = np.maximum((now_ms - created_ms) / 1000, YOUNGEST_S)
            return _f32(params.blc) + _log(_f32(n) * _power(_f32(life), -d) / (1 - d))
        in_ms = _log(_strength_of_uses(i, now_ms, d, params.ol))
        return _f32(params.blc) + (in_ms + _log(_power(1000, d)))

    def _spreading(self, i: Many, params: RequestParameters) -> Number:
        total = _f32(0)
        for weight, held in self._activation.sources_in_order():
            for j in held:
                total = total + _f32(weight) / len(held) * self.association(i, j, params)
        return total

    def association(self, i: Many, j: str, params: RequestParameters) -> Number:
        return _f32(self._activation.association(i, j, params, _strength))
