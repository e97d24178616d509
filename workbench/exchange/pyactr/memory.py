"""The forms that declare types, chunks and their similarities."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from textwrap import fill

from workbench.exchange.pyactr.chunks import Chunk, Filler
from workbench.exchange.pyactr.flow import Flow
from workbench.exchange.pyactr.source import Source
from workbench.exchange.pyactr.spelling import Spelling, number

_WIDTH = 78


def form(words: Iterable[str]) -> str:
    """Names and numbers, on as many lines as they need. No one of the `words` is parted."""
    text = "(" + " ".join(word.replace(" ", "\0") for word in words) + ")"
    whole = {"break_on_hyphens": False, "break_long_words": False}
    return fill(text, _WIDTH, subsequent_indent="  ", **whole).replace("\0", " ")  # type: ignore[arg-type]


class MemoryWriter:
    def __init__(self, source: Source, flow: Flow, spelling: Spelling) -> None:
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
        """Those in memory and those outside it take turns, so that none is named too early."""
        source, turns = self._source, dict[Chunk, int]()
        for chunk in self._flow.chunks:
            turn = max((turns[v] for _, v in chunk if isinstance(v, Chunk)), default=0)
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

    def _name(self, chunk: Chunk) -> str:
        return self._spelling.value("", chunk)

    def _description(self, chunk: Chunk, buffer: str = "") -> str:
        spelling, wanted = self._spelling, self._flow.wanted(chunk.typename, buffer)
        slots: dict[str, Filler] = dict(iter(chunk))
        slots |= {slot: None for slot in wanted if slot in self._flow.hollow and slot not in slots}
        pairs = [f"{spelling.slot(slot)} {spelling.value(slot, v)}" for slot, v in slots.items()]
        return " ".join([f"isa {spelling.type(chunk.typename)}"] * bool(chunk.typename) + pairs)
