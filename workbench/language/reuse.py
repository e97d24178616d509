"""Remembers the productions that were read without a remark, as an edit changes few of them."""

from typing import NamedTuple

from workbench.language.architecture import BufferKind
from workbench.language.clauses import symbols_in
from workbench.language.model import Call, Clause, Production, Span
from workbench.language.productions import claim_name, parse_production
from workbench.language.reader import Node, read
from workbench.language.scope import Scope
from workbench.language.values import Slots

_MOST_KNOWN = 5000
_LONGEST = 20_000  # Characters.


class _Known(NamedTuple):
    production: Production
    start: int
    # What it needs of the forms above it.
    buffers: dict[str, BufferKind]
    types: dict[str, Slots]
    slots: set[str]
    chunks: set[str]
    # What it adds.
    new_chunks: list[str]
    loose: list[str]

    def fits(self, scope: Scope) -> bool:
        return (
            self.slots <= scope.slots
            and self.chunks <= scope.chunks
            and self.buffers.items() <= scope.buffers.items()
            and scope.has_types(self.types)
        )


_known: dict[str, _Known] = {}  # By text.


def read_production(node: Node, scope: Scope) -> Production:
    """Return a form's production, from the cache if its text is known. `node` may be skimmed."""
    text = scope.report.text
    source = text[node.start : node.end]
    if (known := _known.get(source)) and known.fits(scope):
        production = _moved(
            known.production, node.start - known.start, scope.report.line_of(node.start)
        )
        claim_name(production.name, Node(None, *production.name_span), scope)
        scope.chunks.update(known.new_chunks)
        scope.loose.update(known.loose)
        _known[source] = _Known(production, node.start, *known[2:])
        return production
    is_skimmed = len(node.value) == 1 and source.endswith(")") and source.startswith("(")
    remarks = scope.report.count
    production = parse_production(read(text, *node[1:])[0] if is_skimmed else node, scope)
    if is_skimmed and scope.report.count == remarks and len(source) <= _LONGEST:
        if len(_known) >= _MOST_KNOWN:
            _known.clear()
        _known[source] = _describe(production, node.start, scope)
    return production


def _describe(production: Production, start: int, scope: Scope) -> _Known:
    known = _Known(production, start, {}, {}, set(), set(), [], [])
    for part in (*production.conditions, *production.actions):
        chunks, loose = symbols_in(part, scope)
        known.new_chunks.extend(chunks)
        known.loose.extend(loose)
        if isinstance(part, Call):
            continue
        known.buffers[part.buffer] = scope.buffers[part.buffer]
        if part.type_name:
            known.types[part.type_name] = scope.types.get(part.type_name, {})
        if type(part.chunk) is str:
            known.chunks.add(part.chunk)
        if part.kind != "?":
            known.slots.update(s for _, s, _ in part.tests if type(s) is str and s[:1] != ":")
    return known


def _moved(production: Production, by: int, line: int) -> Production:
    if not by and line == production.line:
        return production
    conditions, actions = (
        tuple([_moved_part(part, by) for part in side])
        for side in (production.conditions, production.actions)
    )
    name_span = _shifted(production.name_span, by)
    return Production(
        production.name, conditions, actions, production.documentation, line, name_span
    )


def _moved_part(part: Clause | Call, by: int) -> Clause | Call:
    if isinstance(part, Call):
        return Call(
            part.kind,
            part.expression,
            part.variable,
            part.safe,
            _shifted(part.span, by),
            part.variables,
        )
    spans = tuple([span and (span[0] + by, span[1] + by) for span in part.spans])
    header = _shifted(part.header, by)
    return Clause(part.kind, part.buffer, part.tests, part.chunk, spans, header, part.type_name)


def _shifted(span: Span, by: int) -> Span:
    return span[0] + by, span[1] + by
