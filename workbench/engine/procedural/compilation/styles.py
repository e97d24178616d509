"""Which pairs may join. Every buffer has a style, and each one that is used must allow the pair."""

from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import Final

from workbench.engine.procedural.compilation.parent import BufferUse, buffers_of, tests_of, use_of
from workbench.language.bindings import buffer_variable, variables_in
from workbench.language.model import Production, SlotTest


class Style(Enum):
    GOAL = auto()
    IMAGINAL = auto()
    RETRIEVAL = auto()
    PERCEPTUAL = auto()
    MOTOR = auto()


# A new rule lists its conditions and its actions in this order, which shows in the trace.
_STYLES: Final = {
    "RETRIEVAL": Style.RETRIEVAL,
    "GOAL": Style.GOAL,
    "VISUAL": Style.PERCEPTUAL,
    "VISUAL-LOCATION": Style.PERCEPTUAL,
    "MANUAL": Style.MOTOR,
    "AURAL": Style.PERCEPTUAL,
    "AURAL-LOCATION": Style.PERCEPTUAL,
    "VOCAL": Style.MOTOR,
    "IMAGINAL-ACTION": Style.MOTOR,
    "IMAGINAL": Style.IMAGINAL,
    "TEMPORAL": Style.PERCEPTUAL,
}

EMPTY_BUFFER: Final = SlotTest("=", "BUFFER", "EMPTY")
_BUSY, _FREE = SlotTest("=", "STATE", "BUSY"), SlotTest("=", "STATE", "FREE")


def style_of(buffer: str) -> Style:
    return _STYLES.get(buffer, Style.MOTOR)


def is_written_by_rules(buffer: str) -> bool:
    """Whether the first rule's text tells what the second one will find in the buffer."""
    return style_of(buffer) in (Style.GOAL, Style.IMAGINAL)


def in_order(buffers: Collection[str]) -> list[str]:
    return [b for b in _STYLES if b in buffers] + [b for b in buffers if b not in _STYLES]


def may_join(first: Production, second: Production, not_harvested: Collection[str]) -> bool:
    for buffer in buffers_of(first, second):
        a, b = use_of(first, buffer), use_of(second, buffer)
        if not (a.match or a.acts or b.match or b.acts):
            continue
        if a.clear or b.clear or _queries_differ(a, b):
            return False
        if not b.query and names_unmade_chunk(first, second, buffer):
            return False  # With a query, ACT-R finds this out only when it defines the new rule.
        if not _ALLOWS[style_of(buffer)](a, b, buffer not in not_harvested):
            return False
    return True


def names_unmade_chunk(first: Production, second: Production, buffer: str) -> bool:
    """Whether the new rule would need the name of a chunk that it has yet to make."""
    if not (use_of(first, buffer).request and is_written_by_rules(buffer)):
        return False
    return buffer_variable(buffer) in variables_in((second.conditions, second.actions))


def _queries_differ(a: BufferUse, b: BufferUse) -> bool:
    """Both queries must hold at once in the new rule, unless a request comes between them."""
    if not (a.query and b.query) or a.request or a.change:
        return False
    return set(a.query.tests) != set(b.query.tests)


def _asks_only(use: BufferUse, *tests: SlotTest) -> bool:
    return set(tests_of(use.query)).issubset(tests)


def _waits(use: BufferUse) -> bool:
    """Whether a rule does no more than find that a request is still under way."""
    return not (use.match or use.acts) and _asks_only(use, _BUSY, EMPTY_BUFFER)


def _shares_a_chunk(a: BufferUse, b: BufferUse, harvested: bool) -> bool:
    """What goal and imaginal have in common: the two rules' work must merge into one action."""
    if (a.modify and a.change) or (b.modify and b.change):
        return False
    if harvested and a.only_reads and b.match:
        return False
    if harvested and b.only_reads and (a.request or a.change or tests_of(a.modify)):
        return False  # One rule cannot both write a chunk and then harvest it.
    return not (b.request if a.request else a.modify and b.change)


def _goal(a: BufferUse, b: BufferUse, harvested: bool) -> bool:
    return not (a.query or b.query) and _shares_a_chunk(a, b, harvested)


def _imaginal(a: BufferUse, b: BufferUse, harvested: bool) -> bool:
    if (a.request and a.change) or (b.request and b.change):
        return False
    if a.request or a.change:
        follows = not b.request and _asks_only(b, _FREE) if b.match else _waits(b)
        if not follows:
            return False
    return _shares_a_chunk(a, b, harvested)


def _retrieval(a: BufferUse, b: BufferUse, _: bool) -> bool:
    if a.update or b.update:
        return False
    if a.request:
        return bool(b.match) or _asks_only(b, _BUSY, EMPTY_BUFFER)
    return not (a.match and b.match)


def _perceptual(a: BufferUse, b: BufferUse, harvested: bool) -> bool:
    if a.update or b.update:
        return False
    return _waits(b) if a.request else not (harvested and a.match and b.match)


def _motor(a: BufferUse, b: BufferUse, _: bool) -> bool:
    if a.match or b.match:
        return False
    return not a.request or (not b.request and _asks_only(b, _BUSY))


_ALLOWS: Final[dict[Style, Callable[[BufferUse, BufferUse, bool], bool]]] = {
    Style.GOAL: _goal,
    Style.IMAGINAL: _imaginal,
    Style.RETRIEVAL: _retrieval,
    Style.PERCEPTUAL: _perceptual,
    Style.MOTOR: _motor,
}
