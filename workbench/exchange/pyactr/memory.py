"""Writes the forms that declare types and chunks, with their similarities and past uses."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import fill

import numpy as np

from workbench.exchange.pyactr.flow import ValueFlow
from workbench.exchange.pyactr.notation import Filler, PyactrChunk, declared_in
from workbench.exchange.pyactr.parameters import finite
from workbench.exchange.pyactr.source import ScriptModel
from workbench.exchange.pyactr.spelling import Spelling, number
from workbench.exchange.pyactr.stand_in import Times

_WIDTH = 78
MOST_TIMES = 20_000  # In all. Beyond it, each chunk's older uses are only counted.
KEPT_TIMES = 30


def form(words: Iterable[str]) -> str:
    """Write a Lisp form on as many lines as it needs, without parting any of the `words`."""
    text = "(" + " ".join(word.replace(" ", "\0") for word in words) + ")"
    whole = {"break_on_hyphens": False, "break_long_words": False}
    return fill(text, _WIDTH, subsequent_indent="  ", **whole).replace("\0", " ")  # type: ignore[arg-type]


class MemoryWriter:
    def __init__(self, source: ScriptModel, flow: ValueFlow, spelling: Spelling) -> None:
        self._source, self._flow, self._spelling = source, flow, spelling

    def types(self) -> Iterator[str]:
        slots_of = self._flow.slots_of
        declared = {slot for name, slots in slots_of.items() if name for slot in slots}
        for name, own in slots_of.items():
            slots = [slot for slot in own if name or slot not in declared]
            if name or slots:
                yield form(
                    ["chunk-type", self._spelling.type(name), *map(self._spelling.slot, slots)]
                )

    def chunks(self) -> Iterator[str]:
        """Yield `add-dm` and `define-chunks` in turns, so that no chunk is named too early."""
        source, turns = self._source, dict[PyactrChunk, int]()
        for chunk in self._flow.chunks:
            turn = max((turns[v] for _, v in chunk if isinstance(v, PyactrChunk)), default=0)
            turns[chunk] = turn + (turn % 2 != (chunk in source.memory))
        for turn, chunks in groupby(sorted(turns, key=turns.__getitem__), turns.__getitem__):
            lines = (f"\n ({self._name(chunk)} {self._description(chunk)})" for chunk in chunks)
            yield f"({'add-dm' if turn % 2 else 'define-chunks'}{''.join(lines)})"

    def buffers(self) -> Iterator[str]:
        for buffer, chunk in self._source.contents.items():
            slots = self._description(chunk, buffer)
            yield (
                f"(goal-focus ({slots}))"
                if buffer == "goal"
                else f"(set-buffer-chunk '{buffer} '({slots}))"
            )

    def similarities(self) -> Iterator[str]:
        source, lines = self._source, []
        for *pair, value in source.simulation.similarities:
            names = [self._spelling.value("", part) for part in pair]
            if all(name[0].isalpha() for name in names) and None not in pair:
                lines.append(f"\n ({' '.join(names)} {number(value)})")
            else:
                text = f"The similarity of {' and '.join(names)} is left out"
                source.remarks.append(f"{text}: ACT-R has similarities only for chunks.")
        if lines:
            yield f"(set-similarities{''.join(lines)})"

    def _name(self, chunk: PyactrChunk) -> str:
        return self._spelling.value("", chunk)

    def _description(self, chunk: PyactrChunk, buffer: str = "") -> str:
        spelling, wanted = self._spelling, self._flow.wanted(chunk.typename, buffer)
        if not buffer:
            wanted = [slot for slot in wanted if slot in declared_in(chunk)]
        slots: dict[str, Filler] = dict(iter(chunk))
        slots |= {slot: None for slot in wanted if slot in self._flow.padded and slot not in slots}
        pairs = [f"{spelling.slot(slot)} {spelling.value(slot, v)}" for slot, v in slots.items()]
        return " ".join([f"isa {spelling.type(chunk.typename)}"] * bool(chunk.typename) + pairs)


class HistoryWriter:
    def __init__(self, source: ScriptModel) -> None:
        self._source, self._values = source, source.parameters
        start, learns = source.simulation.start, self._values["baselevel_learning"]
        used = source.memory.items() if learns else ()
        self._pasts = {c: np.sort(np.minimum(times - start, 0))[::-1] for c, times in used}
        long = sum(len(past) for past in self._pasts.values() if len(past) > KEPT_TIMES)
        self.is_shortened = long > MOST_TIMES and not self._values["optimized_learning"]

    def forms(self, spelling: Spelling) -> Iterator[str]:
        source = self._source
        if self._values["subsymbolic"] and not self._values["baselevel_learning"]:
            for chunk in filter(source.activations.__contains__, source.memory):
                level = number(finite(source.activations[chunk]))
                yield f"(sdp {spelling.value('', chunk)} :base-level {level})"
        for chunk, past in self._pasts.items():
            if len(past) > 1 or past.any():
                yield form(["sdp", spelling.value("", chunk), *self._uses(past)])

    def worst_error(self) -> float:
        """How far the shortening moves any base level, a second after the start."""
        decay, errors = self._values["decay"], [0.0]
        for ages in (1 - past for past in self._pasts.values() if len(past) > KEPT_TIMES):
            terms, older = ages**-decay, len(ages) - KEPT_TIMES
            even = np.linspace(ages[KEPT_TIMES - 1], ages[-1], 2 * older + 1)[1::2] ** -decay
            errors.append(abs(np.log((terms[:KEPT_TIMES].sum() + even.sum()) / terms.sum())))
        return max(errors)

    def _uses(self, past: Times) -> list[str]:
        count = f":reference-count {len(past)}"
        if self._values["optimized_learning"]:  # pyactr measures from the latest use.
            return [f":creation-time {number(past[0])}", count]
        kept = past[:KEPT_TIMES] if self.is_shortened else past
        listed = f"({' '.join(map(number, kept))})".split()
        words = [f":creation-time {number(past[-1])}", *[count] * (len(kept) < len(past))]
        return [*words, ":reference-list", *listed]
