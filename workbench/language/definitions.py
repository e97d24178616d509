"""Reads the forms that define chunks, and the arguments that stand for one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from workbench.language.model import ChunkDefinition, DefineChunks
from workbench.language.reader import DEFINERS, SKIMMED, Node, TextError, read
from workbench.language.scope import Scope, form, symbol
from workbench.language.values import Slots, Text, names_a_chunk


@dataclass(slots=True)
class _Piece:
    """Some entries of a list of chunks."""

    chunks: list[ChunkDefinition] = field(default_factory=list)
    unnamed: list[int] = field(default_factory=list)  # These bear their type's name, for now.
    names: set[str] = field(default_factory=set)
    mentioned: set[str] = field(default_factory=set)
    # What it needs of the forms above it.
    types: dict[str, Slots] = field(default_factory=dict)
    slots: set[str] = field(default_factory=set)

    def fits(self, scope: Scope) -> bool:
        return (
            self.slots <= scope.slots
            and self.names.isdisjoint(scope.chunks)
            and scope.has_types(self.types)
        )


# Those that were read without a remark, by their text, as an edit changes few of them.
_known: dict[str, _Piece] = {}
_met: dict[str, _Piece] = {}  # In the text that is being read.


def forget_other_chunks() -> None:
    """Drop from the cache every chunk that is not in the text which was just read."""
    global _known, _met
    _known, _met = _met, {}


def define_chunks(node: Node, arguments: Sequence[Node], scope: Scope) -> DefineChunks:
    """Read `add-dm` or `define-chunks`. Each chunk may refer to any other in the same form."""
    if len({item.is_form or item.value is SKIMMED for item in arguments}) > 1:
        scope.warn(node, "ACT-R takes bare names or lists here, not both. Put each name in ( ).")
    pieces: list[_Piece] = []
    for is_skimmed, items in groupby(arguments, lambda item: item.value is SKIMMED):
        if is_skimmed:
            pieces += (_recall(item, scope) for item in items)
        else:
            pieces.append(_read_piece(items, scope))
    chunks: list[ChunkDefinition] = []
    for piece in pieces:
        first = len(chunks)
        chunks += piece.chunks
        for at in piece.unnamed:
            type_name, slots = piece.chunks[at]
            chunks[first + at] = ChunkDefinition(scope.new_name(type_name), slots)
    scope.chunks.update(*(piece.mentioned for piece in pieces))
    if store := node.head == "ADD-DM":
        scope.stored.update([chunk.name for chunk in chunks])
    return DefineChunks(tuple(chunks), store)


def _recall(node: Node, scope: Scope) -> _Piece:
    report, remarks = scope.report, scope.report.count
    text = report.text[node.start : node.end]
    if (piece := _known.get(text)) and piece.fits(scope):
        scope.chunks.update(piece.names)
    else:
        piece = _read_piece(read(report.text, node.start, node.end), scope)
    if report.count == remarks:
        _met[text] = piece
    return piece


def _read_piece(items: Iterable[Node], scope: Scope) -> _Piece:
    piece = _Piece()
    for item in items:
        try:
            name, body = _name_and_body(item)
            if name and not _claim(name, scope):
                continue
            slots = scope.slot_values(body)
        except TextError as error:
            scope.report.add(error.node, error.message)
            scope.leave_unread(item)
            continue
        type_name = body[1].value if body and body[0].value == "ISA" else "CHUNK"
        if name:
            piece.names.add(name.value)
        else:
            piece.unnamed.append(len(piece.chunks))
        piece.chunks.append(ChunkDefinition(name.value if name else type_name, _filled(slots)))
        piece.mentioned.update(filter(names_a_chunk, slots.values()))
        piece.types[type_name] = scope.types.get(type_name, {})
        piece.slots.update(slots)
    return piece


def written_chunk(node: Node, scope: Scope) -> str | Slots:
    """Read a chunk's name, or `([isa type] slot value ...)`."""
    if not node.is_form:
        return scope.known(node, scope.chunks, "chunk")
    slots = _filled(scope.slot_values(form(node, "(slot value ...)")))
    scope.loose.update(filter(names_a_chunk, slots.values()))
    return slots


def computed_chunk(node: Node, scope: Scope) -> str | Slots:
    """Read a quoted chunk, or the idiom `(car (define-chunks ...))`."""
    if node.head in ("QUOTE", "CAR", "FIRST") and len(node.value) == 2:
        inner: Node = node.value[1]
        if node.head == "QUOTE":
            return written_chunk(inner, scope)
        if inner.head in DEFINERS:
            statement = define_chunks(inner, inner.value[1:], scope)
            scope.statements.append(statement)
            if statement.chunks:
                return statement.chunks[0].name
    raise TextError(node, "Expected a chunk here. Write 'name or '(slot value ...).")


def _name_and_body(node: Node) -> tuple[Node | None, list[Node]]:
    """Split `([name ["doc"]] [isa type] slot value ...)`, or a bare name."""
    if not node.is_form:
        return node, []
    items = form(node, "(name isa type slot value)")
    isa = next((at for at, item in enumerate(items[:3]) if item.value == "ISA"), None)
    if isa == 2 and not isinstance(items[1].value, Text):
        raise TextError(items[2], "isa must come straight after the chunk's name. Move it there.")
    start = len(items) % 2 if isa is None else isa
    return items[0] if start else None, items[start:]


def _claim(node: Node, scope: Scope) -> bool:
    name = symbol(node, "the name of the chunk")
    if name not in scope.chunks:
        scope.chunks.add(name)
        return True
    if name in scope.architecture.chunks:
        problem = f"ACT-R has its own chunk called {name.lower()}, so this is ignored. Rename it."
    else:
        problem = (
            f"{name.lower()} is defined or used as a value further up, so this is ignored."
            " Rename it, or move it before its first use."
        )
    scope.ignore(node, problem)
    return False


def _filled(slots: Slots) -> Slots:
    return {slot: value for slot, value in slots.items() if value is not None}
