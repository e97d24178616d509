"""The names that a text defines and uses. It copes with mistakes, and with missing brackets."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from workbench.bulk import uncollected
from workbench.language.editing.source import SourceText
from workbench.language.editing.uses import Use, conditions, uses
from workbench.language.layout import RULES
from workbench.language.printer import print_value

_MOST_VALUES = 200  # Of one slot.

Names = dict[str, None]  # A set that keeps the order of the text.
Fact = tuple[str, str, str]  # A table of the index, a key in it or "", and a name.


def _table() -> dict[str, Names]:
    return defaultdict(dict)


@dataclass
class NameIndex:
    """The names of a model's rules, chunks, types, slots and values, in the order of the text."""

    rules: Names = field(default_factory=dict)
    chunks: Names = field(default_factory=dict)  # Those that are defined.
    stored: Names = field(default_factory=dict)  # Those that are in memory.
    slots: Names = field(default_factory=dict)
    types: Names = field(default_factory=dict)
    buffers: Names = field(default_factory=dict)  # Those that the text adds.
    functions: Names = field(default_factory=dict)
    type_slots: dict[str, Names] = field(default_factory=_table)
    parents: dict[str, Names] = field(default_factory=_table)
    buffer_slots: dict[str, Names] = field(default_factory=_table)
    values: dict[str, Names] = field(default_factory=_table)  # As written.
    testers: dict[str, Names] = field(default_factory=_table)  # Rules, by place.

    def slots_of(self, chunk_type: str) -> Names:
        """Return a chunk type's slots, including those that it inherits."""
        family = [chunk_type]
        slots: Names = {}
        for name in family:
            slots |= self.type_slots.get(name, {})
            family += [parent for parent in self.parents.get(name, ()) if parent not in family]
        return slots


class Indexer:
    """Indexes one version of a text after another, reading only the commands that changed."""

    def __init__(self) -> None:
        self._facts: dict[str, list[Fact]] = {}

    @uncollected()
    def index(self, source: SourceText) -> NameIndex:
        index, earlier, self._facts = NameIndex(), self._facts, {}
        tables = vars(index)
        for piece in source.pieces():
            text = source.head(piece.command).value + source.text[piece.start : piece.end]
            if (facts := earlier.get(text)) is None:
                command = source.read(piece)
                facts = list(dict.fromkeys(_facts(command.head or "", uses(command))))
                if command.head in RULES:
                    facts += [("testers", each.place, each.rule) for each in conditions(command)]
                elif command.head in ("DEFINE-MODULE", "DEFUN") and len(command.value) > 1:
                    table = "functions" if command.head == "DEFUN" else "buffers"
                    facts.append((table, "", str(command.value[1].value)))
            self._facts[text] = facts
            for table, key, name in facts:
                names = tables[table][key] if key else tables[table]
                if table != "values" or len(names) < _MOST_VALUES:
                    names[name] = None
        return index


def _facts(command: str, found: Iterable[Use]) -> Iterator[Fact]:
    for use in found:
        kind, name = use.kind, use.name
        if kind == "chunk" and use.slot and use.node.value is not None:
            yield "values", use.slot, print_value(use.node.value)
        elif not name:
            continue
        elif kind == "slot" and name[0] not in "=?+*@!-:":  # Those start a half-typed header.
            yield "slots", "", name
            if use.defines:
                yield "type_slots", use.within, name
            elif use.within or command == "ADD-DM":
                yield "buffer_slots", use.buffer or "RETRIEVAL", name
        elif use.defines and kind in ("rule", "type", "chunk"):
            yield f"{kind}s", "", name
            if kind == "chunk" and command.startswith("ADD-DM"):
                yield "stored", "", name
        elif kind == "type" and command == "CHUNK-TYPE":
            yield "parents", use.within, name
