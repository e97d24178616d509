"""The words that fit each place in a model: the engine's own, and those of the text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from workbench.language.architecture import GOAL_LIKE, Architecture, BufferKind
from workbench.language.editing import glossary
from workbench.language.editing.index import NameIndex
from workbench.language.editing.uses import buffer_of
from workbench.language.printer import print_value

# The built-in type of what each perceptual or motor buffer holds, and of what it is asked.
_HOLDS = {
    "VISUAL-LOCATION": ("VISUAL-LOCATION", "VISUAL-LOCATION"),
    "VISUAL": ("VISUAL-OBJECT", "MOTOR-COMMAND"),
    "MANUAL": ("", "MOTOR-COMMAND"),
    "AURAL-LOCATION": ("AUDIO-EVENT", "AUDIO-EVENT"),
    "AURAL": ("SOUND", "SOUND"),
    "VOCAL": ("", "SPEECH-COMMAND"),
    "TEMPORAL": ("TIME", "TIME"),
}


class Parameter(NamedTuple):
    """What the editor says about a parameter of `sgp`, `spp` or `sdp`."""

    title: str
    description: str
    default: str
    unit: str = ""
    choices: tuple[str, ...] = ()


class Word(NamedTuple):
    """A word that the editor can suggest."""

    text: str  # As it is written in a model.
    note: str  # What it is, in a few words.


@dataclass(frozen=True)
class Vocabulary:
    """The words known to a model. Each method yields the likeliest first, and may repeat one."""

    index: NameIndex
    architecture: Architecture
    parameters: Mapping[str, Mapping[str, Parameter]]  # By command, then by name.

    @property
    def buffers(self) -> dict[str, BufferKind]:
        return {**self.architecture.buffers, **dict.fromkeys(self.index.buffers, GOAL_LIKE)}

    def is_module_buffer(self, buffer: str) -> bool:
        """Whether a buffer's slots are defined by a module, and not by the modeller."""
        return buffer in _HOLDS

    def headers(self, acting: bool) -> Iterator[Word]:
        for sign, (note, _) in (glossary.ACTIONS if acting else glossary.CONDITIONS).items():
            for name, kind in self.buffers.items():
                if sign != "*" or kind.modifiable:
                    yield Word(f"{sign}{name.lower()}>", note)
        for call in glossary.CALLS if acting else glossary.CALLS_IN_CONDITIONS:
            yield Word(call.lower(), glossary.CALLS[call][0])

    def slots(self, header: str = "", chunk_type: str = "") -> Iterator[Word]:
        """Yield the slots or queries that fit under a header such as `=GOAL>` or `?MANUAL>`."""
        index, buffer, built_in = self.index, buffer_of(header), self.architecture.chunk_types
        kind = self.buffers.get(buffer, GOAL_LIKE)
        if header[:1] == "?":
            yield from words(kind.queries, "query")
            return
        own = [*index.slots_of(chunk_type), *built_in.get(chunk_type, ())]
        yield from words(own, f"slot of {chunk_type.lower()}")
        asking = header[:1] == "+"
        if buffer in _HOLDS:
            yield from words(built_in.get(_HOLDS[buffer][asking], ()), "slot")
        yield from words(index.buffer_slots.get(buffer, ()), "slot")
        if buffer not in _HOLDS:
            yield from words(index.slots, "slot")
        yield from words(kind.request_parameters if asking else (), "request parameter")

    def types(self, header: str = "") -> Iterator[Word]:
        kind = self.buffers.get(buffer_of(header), GOAL_LIKE)
        yield from words(kind.commands if header[:1] == "+" else (), "command")
        yield from words(self.index.types, "chunk type")
        yield from words(self.architecture.chunk_types, "built-in type")

    def values(self, header: str, slot: str) -> Iterator[Word]:
        """Yield the values that are known to go with a slot, a query or a request parameter."""
        kind = self.buffers.get(buffer_of(header), GOAL_LIKE)
        if header[:1] == "?":
            yield from words(kind.queries.get(slot, ()), "answer")
        elif slot == "ISA":
            yield from self.types(header)
        elif slot == "CMD" and kind.commands:
            yield from words(kind.commands, "command")
        elif slot in glossary.REQUEST_PARAMETERS:
            yield from (Word(w, "value") for w in glossary.REQUEST_PARAMETERS[slot][1].split())
        else:
            note = f"value of {slot.lower()}"
            yield from (Word(text, note) for text in self.index.values.get(slot, ()))
            yield Word("nil", "the slot is empty")


def words(names: Iterable[str | None], note: str) -> Iterator[Word]:
    return (Word(print_value(name), note) for name in names)
