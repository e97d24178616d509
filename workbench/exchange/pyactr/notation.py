"""pyactr's chunks and rules, and how the strings in which they are written are read."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

# Numbers are text too. None is an empty slot.
Filler: TypeAlias = "str | PyactrChunk | None"
_ARROW = re.compile(r"\s*==>")
_HEADER = re.compile(r"\s*([=?+~*@!])\s*(\w+)\s*>")
_PAIR = re.compile(
    r"""\s*(?P<slot>\w++)\s*(?P<modifier>[~<>]?)\s*
    (?:=\s*(?P<variable>[^\s'">]+)|'(?P<single>[^']*)'|"(?P<double>[^"]*)"|(?P<bare>[^\s'"=>]+))""",
    re.VERBOSE,
)


class PyactrChunk:
    """Two chunks are equal if their filled slots are, whatever their names and types."""

    def __init__(self, typename: str, slots: Mapping[str, Any], name: str = "") -> None:
        self.typename, self._name = typename, name
        fillers = {slot: filler(value) for slot, value in slots.items()}
        self._slots = {slot: value for slot, value in fillers.items() if value is not None}
        self._content = frozenset(self._slots.items())
        self._declared = frozenset(slots)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PyactrChunk) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def __iter__(self) -> Iterator[tuple[str, "str | PyactrChunk"]]:
        return iter(self._slots.items())

    def __getattr__(self, slot: str) -> Filler:
        if slot.startswith("_"):
            raise AttributeError(slot)
        return self._slots.get(slot)

    def _asdict(self) -> dict[str, Filler]:
        return dict.fromkeys(sorted(self._declared)) | self._slots

    def __repr__(self) -> str:
        return f"{self.typename}({', '.join(f'{slot}= {value}' for slot, value in self)})"


def name_of(chunk: PyactrChunk) -> str:
    """Return a chunk's name. It is no attribute, because `chunk.name` is a slot."""
    return chunk._name


def declared_in(chunk: PyactrChunk) -> frozenset[str]:
    """Return a chunk's slots, filled or empty: those that its type had when it was made."""
    return chunk._declared


def filler(value: Any) -> Filler:
    if value is None or isinstance(value, PyactrChunk):
        return value
    return None if (text := str(value)) == "None" else text


class NotationError(ValueError):
    pass


class Var(NamedTuple):
    name: str


class BufferTest(NamedTuple):
    slot: str
    value: "Filler | Var"
    modifier: str = ""  # Or ~, < or >.


@dataclass
class ScriptClause:
    kind: str
    buffer: str
    typename: str = ""
    tests: list[BufferTest] = field(default_factory=list)


@dataclass
class ScriptRule:
    name: str
    text: str
    utility: float = 0.0
    reward: float | None = None
    conditions: list[ScriptClause] = field(default_factory=list)
    actions: list[ScriptClause] = field(default_factory=list)
    fault: str = ""  # Why it cannot be carried over.

    def clauses(self, kinds: str, buffer: str = "", acts: bool = False) -> Iterator[ScriptClause]:
        """Yield the rule's conditions, or its actions, of these kinds."""
        side = self.actions if acts else self.conditions
        return (c for c in side if c.kind in kinds and buffer in ("", c.buffer))


def read_chunk(text: str, named: Mapping[str, PyactrChunk]) -> tuple[str, dict[str, Any]]:
    """Return the type and the slots of a chunk."""
    clause = ScriptClause("", "")
    _expect_end(text, _read_pairs(text, 0, clause, named))
    if any(test.modifier or isinstance(test.value, Var) for test in clause.tests):
        raise NotationError("a chunk cannot hold a variable or a test")
    return clause.typename, {test.slot: test.value for test in clause.tests}


def read_rule(name: str, text: str, named: Mapping[str, PyactrChunk]) -> ScriptRule:
    """Read a rule. A bare word means the chunk that has that name just now, if there is one."""
    rule = ScriptRule(name, text)
    try:
        at = _read_clauses(text, 0, rule.conditions, named)
        if not (arrow := _ARROW.match(text, at)):
            _expect_end(text, at)
            raise NotationError("it has no ==>")
        _expect_end(text, _read_clauses(text, arrow.end(), rule.actions, named))
    except NotationError as error:
        rule.fault = str(error)
    return rule


def _read_clauses(
    text: str, at: int, into: list[ScriptClause], named: Mapping[str, PyactrChunk]
) -> int:
    while header := _HEADER.match(text, at):
        into.append(ScriptClause(header[1], header[2]))
        at = _read_pairs(text, header.end(), into[-1], named)
    return at


def _read_pairs(text: str, at: int, clause: ScriptClause, named: Mapping[str, PyactrChunk]) -> int:
    while pair := _PAIR.match(text, at):
        at, slot, word = pair.end(), pair["slot"], pair[pair.lastgroup or ""]
        if slot == "isa":
            clause.typename = word
        elif pair["variable"]:
            clause.tests.append(BufferTest(slot, Var(word), pair["modifier"]))
        else:
            # pyactr takes ~name for text, so it does not rule the chunk out.
            is_chunk = (
                pair["bare"] in named and not pair["modifier"] and clause.kind not in ("?", "!")
            )
            clause.tests.append(
                BufferTest(slot, named[word] if is_chunk else filler(word), pair["modifier"])
            )
    return at


def _expect_end(text: str, at: int) -> None:
    if rest := " ".join(text[at : at + 200].split()) or text[at:].strip():
        raise NotationError(f"its text cannot be read from “{rest:.30}” on")
