"""Reads the forms that define chunks, and the arguments that stand for one."""

from collections.abc import Sequence

from workbench.language.model import ChunkDefinition, DefineChunks
from workbench.language.reader import Node, TextError
from workbench.language.scope import Scope, form, names_a_chunk, symbol
from workbench.language.values import Slots, Text

_DEFINERS = ("ADD-DM", "DEFINE-CHUNKS")


def define_chunks(node: Node, arguments: Sequence[Node], scope: Scope) -> DefineChunks:
    """`add-dm` or `define-chunks`. Each chunk may refer to any other in the same form."""
    if len({item.is_form for item in arguments}) > 1:
        scope.warn(node, "ACT-R takes bare names or lists here, not both. Put each name in ( ).")
    entries = []
    for item in arguments:
        try:
            name, body = _name_and_body(item)
            if name is None or _claim(name, scope):
                entries.append((name, body, _filled(scope.slot_values(body))))
        except TextError as error:
            scope.report.add(error.node, error.message)
    chunks = [
        ChunkDefinition(name.value if name else scope.new_name(_type_name(body)), slots)
        for name, body, slots in entries
    ]
    store = node.head == "ADD-DM"
    for chunk in chunks:
        scope.mention(chunk.slots.values())
        if store:
            scope.stored.add(chunk.name)
    return DefineChunks(tuple(chunks), store)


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
        if inner.head in _DEFINERS:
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
    scope.warn(node, problem)
    return False


def _type_name(body: Sequence[Node]) -> str:
    return body[1].value if body and body[0].value == "ISA" else "CHUNK"


def _filled(slots: Slots) -> Slots:
    return {slot: value for slot, value in slots.items() if value is not None}
