"""One chunk's activation, step by step, in the words and rounding of ACT-R's trace (:act)."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from workbench.engine.chunks import EMPTY
from workbench.engine.declarative.activation import Activation
from workbench.engine.declarative.float32 import Float32Activation
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.search import RequestParameters, Search
from workbench.engine.module import Core
from workbench.engine.trace import LOW, MEDIUM, positional
from workbench.language.lisp.data import Structure
from workbench.language.values import NUMBERS, names_a_chunk, show, single

Lines: TypeAlias = list[tuple[int, str]]  # Each with the least value of :act that prints it.

_f32: Any = np.float32


class ActivationTrace(NamedTuple):
    """One chunk's activation as ACT-R rounds it, and the lines that tell how it came about."""

    base_level: float
    spreading: float | None  # None if the term is switched off.
    mismatch: float | None
    noise: float
    activation: float
    lines: Lines


class ActivationTracer:
    def __init__(self, core: Core, activation: Activation, float32: Float32Activation) -> None:
        self._core, self._activation, self._float32 = core, activation, float32

    def explain(
        self, chunk: Chunk, search: Search | None, noise: Callable[[], Any]
    ) -> ActivationTrace:
        """Work out a chunk's activation. `noise` gives its transient noise, if no hook does."""
        params, name = search.params if search else self._activation.params, chunk.name
        own, permanent = self._core.lisp.number_from, self._core.memory.permanent_noise
        lines = [f"Computing activation for chunk {name}", "Computing base-level"]
        base = self._base_level(chunk, params, lines)
        spreading = None if params.mas is None else self._spreading(chunk, params, lines)
        mismatch = None if params.mp is None else self._mismatch(chunk, search, lines)
        if (hooked := own(":NOISE-HOOK", name)) is None:
            transient, lasting = _f32(noise()), _f32(permanent.of(name) if permanent else 0)
            lines.append(f"Adding transient noise {positional(transient)}")
            lines.append(f"Adding permanent noise {positional(lasting)}")
            added = transient + lasting
        else:
            lines.append(f"noise hook returns: {positional(hooked)}")
            added = _f32(hooked)
        total = base + _f32(spreading or 0) + _f32(mismatch or 0) + added
        if hook := self._core.lisp.hooks.get(":ACTIVATION-OFFSETS"):
            functions = self._core.lisp.items(self._core.lisp.variables[":ACTIVATION-OFFSETS"])
            for function, offset in zip(functions, hook(name), strict=False):
                if type(offset) in NUMBERS:
                    lines.append(
                        f"Adding offset from {show(function, False)}: {positional(offset)}"
                    )
                    total += _f32(float(offset))
        told = [(MEDIUM, line) for line in lines]
        told.append((LOW, f"Chunk {name} has an activation of: {positional(total)}"))
        exact: list[Any] = [base, spreading, mismatch, added, total]
        terms: list[Any] = [None if term is None else single(float(term)) for term in exact]
        return ActivationTrace._make([*terms, told])

    def _base_level(self, chunk: Chunk, params: RequestParameters, lines: list[str]) -> Any:
        if (hooked := self._core.lisp.number_from(":BL-HOOK", chunk.name)) is not None:
            lines.append(f"base-level hook returns: {positional(hooked)}")
            return _f32(hooked)
        one = self._activation.many([chunk])
        total = _f32(np.ravel(self._float32.base_level(one, params))[0])
        if params.bll is None and chunk.base_level is not None:
            lines.append(f"User provided chunk base-level: {positional(total)}")
        else:
            lines.append(f"Starting with blc: {positional(params.blc)}")
        if params.bll is not None:
            learned = self._float32.base_level(one, replace(params, blc=0.0))
            first = 0 if chunk.name in self._core.memory.named else chunk.created
            times = chunk.references or [first] * (chunk.count == 1)
            listing = " ".join(f"{time / 1000:.3f}" for time in reversed(times))
            count = int(chunk.count) if chunk.count % 1 == 0 else positional(chunk.count)
            kept = {True: "T", False: "NIL"}[params.ol] if type(params.ol) is bool else params.ol
            lines += [
                f"Computing base-level from {count} references ({listing})",
                f"  creation time: {chunk.created / 1000:.3f} decay: {positional(params.bll)}"
                f"  Optimized-learning: {kept}",
                f"base-level value: {positional(np.ravel(learned)[0])}",
            ]
        lines.append(f"Total base-level: {positional(total)}")
        return total

    def _spreading(self, chunk: Chunk, params: RequestParameters, lines: list[str]) -> Any:
        own, total = self._core.lisp.number_from, _f32(0)
        lines.append("Computing activation spreading from buffers")
        if (hooked := own(":SPREADING-HOOK", chunk.name)) is not None:
            lines.append(f"spreading activation hook returns: {positional(hooked)}")
            return _f32(hooked)
        one = self._activation.many([chunk])
        for buffer, weight in self._activation.weights:
            if buffer.chunk is EMPTY:
                continue
            slots = [slot for slot in buffer.slots_in_order() if names_a_chunk(buffer.chunk[slot])]
            sources = tuple(buffer.chunk[slot] for slot in slots)
            lines += [
                f"  Spreading {positional(weight)} from buffer {buffer.name}"
                f" chunk {buffer.chunk_name}",
                f"    sources of activation are: {show(sources or None)}",
            ]
            for slot, j in zip(slots, sources, strict=True):
                s_ji = _f32(np.ravel(self._float32.association(one, j, params))[0])
                level: Any = own(":W-HOOK", buffer.name, slot)
                if level is None:
                    level = _f32(weight) / len(sources)
                else:
                    lines.append(f"    Wkj hook returns level {positional(level)}")
                total += (share := _f32(level) * s_ji)
                lines.append(
                    f"    Spreading activation  {positional(share)} from source {j}"
                    f" level  {positional(level)} times Sji {positional(s_ji)}"
                )
        lines.append(f"Total spreading activation: {positional(total)}")
        return total

    def _mismatch(self, chunk: Chunk, search: Search | None, lines: list[str]) -> Any:
        lisp, total = self._core.lisp, _f32(0)
        lines.append("Computing partial matching component")
        spec = Structure("CHUNK-SPEC", search.tests if search else ())
        if (hooked := lisp.number_from(":PARTIAL-MATCHING-HOOK", chunk.name, spec)) is not None:
            lines.append(f"partial matching hook returns: {positional(hooked)}")
            return _f32(hooked)
        for modifier, slot, wanted in search.soft if search else ():
            assert search is not None
            params, held = search.params, chunk.slots.get(slot)
            is_hooked = self._activation.hooked_similarity(wanted, held) is not None
            similarity = self._activation.similarity(wanted, held)
            lines += [
                f"  comparing slot {slot}",
                f"  Requested: {modifier} {show(wanted)}  Chunk's slot value: {show(held)}",
                f"  similarity{' hook returns' * is_hooked}: {positional(similarity)}",
            ]
            if modifier == "-" and similarity == params.ms:
                similarity = params.md
            elif modifier == "-":
                similarity = 0.0
                lines.append("  negation test with similarity not ms has no effect")
            total += (share := _f32(params.mp) * _f32(similarity))
            lines.append(f"  effective similarity value is {positional(share)}")
        lines.append(f"Total similarity score {positional(total)}")
        return total
