"""Renames a rule, chunk, chunk type, slot or variable, and nothing that only looks alike."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from workbench.bulk import uncollected
from workbench.errors import WorkbenchError, suggest
from workbench.language.editing.index import Indexer
from workbench.language.editing.source import LETTER, SourceText
from workbench.language.editing.uses import Use, uses
from workbench.language.editing.vocabulary import Vocabulary
from workbench.language.edits import Edit, apply_all
from workbench.language.productions import is_header
from workbench.language.reader import Node, is_plain_symbol
from workbench.language.scope import MODIFIERS

Renamable = Literal["rule", "chunk", "type", "slot", "variable"]
KINDS: tuple[Renamable, ...] = get_args(Renamable)

_RESERVED = ("T", "ISA", *MODIFIERS)
_UNCLAIMED_TYPES = ("QUERY-SLOTS", "CONSTANT-CHUNKS")  # No module reads or fills their slots.


class Renamed(NamedTuple):
    """A model's text after a renaming, and how many places changed."""

    text: str
    kinds: frozenset[str]  # What the name stood for in the places that changed.
    places: int


@uncollected()
def rename_in_text(
    text: str,
    old: str,
    new: str,
    vocabulary: Vocabulary,
    kind: str | None = None,
    rule: str | int | None = None,
) -> Renamed:
    """Rename something throughout a model's text, or raise `WorkbenchError`.

    For a variable, `rule` is the name of its rule, or an offset inside it.
    """
    source, name = SourceText(text), old.upper()
    if name.startswith("=") and not new.startswith("="):
        new = f"={new}"
    found: dict[str, dict[str, list[Use]]] = {n: defaultdict(list) for n in (name, new.upper())}
    unclear: list[Use] = []  # Lisp may hand these to ACT-R as anything.
    is_variable = name.startswith("=")
    for command in _rules(source, name, rule) if is_variable else _mentioning(source, *found):
        words = list(uses(command))
        for use in words:
            if type(use.node.value) is str and use.node.value in found:
                found[use.node.value][use.kind].append(use)
        if any(use.kind == "function" and use.name.endswith("-FCT") for use in words):
            unclear += [use for use in words if use.kind == "quoted" and use.name == name]
    kinds = {kind := _kind(source, name, kind, found[name])}
    if unclear and sum(bool(found[name][each]) for each in KINDS) > 1:
        line = text.count("\n", 0, unclear[0].node.start) + 1
        raise WorkbenchError(
            f"{old} names several things, and the Lisp on line {line} could mean any of them."
            " Use Find and Replace."
        )
    is_both = found[name]["slot"] and found[name]["chunk"]
    if kind in ("slot", "chunk") and is_both and _has_variable_slots(source):
        kinds = {"slot", "chunk"}  # The value is there to name the slot.
    changed = [use for each in kinds for use in found[name][each]]
    for each in sorted(kinds):
        _check_old(name, each, found[name][each], vocabulary)
        _check_new(new, each, name, found[new.upper()], vocabulary)
    if "chunk" in kinds or not found[name]["chunk"]:
        changed += found[name]["quoted"]
    edits = [Edit(use.node.start, use.node.end, new) for use in changed]
    return Renamed(apply_all(text, edits), frozenset(kinds), len(edits))


def _mentioning(source: SourceText, *names: str) -> Iterator[Node]:
    words = re.compile(rf"(?<!{LETTER})(?:{'|'.join(map(re.escape, names))})(?!{LETTER})")
    for piece in source.pieces():
        text = source.text[piece.start : piece.end].upper()
        if "\\" in text or "|" in text or (any(n in text for n in names) and words.search(text)):
            yield source.read(piece)


def _has_variable_slots(source: SourceText) -> bool:
    found = (use for rule in source.rules_in(0, len(source.text)) for use in uses(rule))
    return any(use.kind == "variable" and use.buffer and not use.slot for use in found)


def _rules(source: SourceText, name: str, rule: str | int | None) -> Iterator[Node]:
    if isinstance(rule, int):
        return filter(None, [source.command_at(rule)])
    rules = list(source.rules_in(0, len(source.text)))
    names = [str(each.value[1].value) for each in rules]
    if rule and rule.upper() not in names:
        raise WorkbenchError(f"There is no rule called {rule}. {suggest(rule, names)}".strip())
    having = {
        title: each
        for title, each in zip(names, rules, strict=True)
        if (rule or title).upper() == title and any(use.name == name for use in uses(each))
    }
    if len(having) > 1:
        some = ", ".join(list(having)[:5]).lower()
        raise WorkbenchError(f"Several rules have {name.lower()}, such as {some}. Say which rule.")
    return iter(having.values())


def _kind(source: SourceText, name: str, kind: str | None, found: dict[str, list[Use]]) -> str:
    if kind not in (None, *KINDS):
        raise WorkbenchError(f"A {kind} cannot be renamed. The kinds are {', '.join(KINDS)}.")
    kinds = [each for each in KINDS if found[each] and kind in (None, each)]
    if len(kinds) > 1:
        raise WorkbenchError(f"{name.lower()} is a {' and a '.join(kinds)}. Say which kind.")
    if not kinds:
        index = Indexer().index(source)
        known = [*index.rules, *index.types, *index.slots, *list(index.chunks)[:5000]]
        remedy = suggest(name, set(known) - {name}, "Check the name.")
        what = kind or ("variable" if name[:1] == "=" else "rule, chunk, type or slot")
        raise WorkbenchError(f"There is no {what} called {name.lower()}. {remedy}")
    return kinds[0]


def _is_built_in(name: str, kind: str, vocabulary: Vocabulary) -> bool:
    types = vocabulary.architecture.chunk_types
    if kind == "slot":
        return any(name in slots for each, slots in types.items() if each not in _UNCLAIMED_TYPES)
    if kind == "variable":
        return name[1:] in vocabulary.buffers
    return name in {"type": types, "chunk": (*vocabulary.architecture.chunks, "T")}.get(kind, ())


def _check_old(name: str, kind: str, found: list[Use], vocabulary: Vocabulary) -> None:
    """Refuse to rename what is ACT-R's. A declared slot is the model's if no module uses it."""
    types = vocabulary.architecture.chunk_types
    is_own = (
        kind == "slot"
        and any(use.defines for use in found)
        and not any(vocabulary.is_module_buffer(u.buffer) or u.chunk_type in types for u in found)
    )
    if _is_built_in(name, kind, vocabulary) and not is_own:
        raise WorkbenchError(
            f"ACT-R has its own {kind} called {name.lower()}, so a new name could change what the"
            " model does. To change some of its uses, use Find and Replace."
        )


def _check_new(
    new: str, kind: str, old: str, found: dict[str, list[Use]], vocabulary: Vocabulary
) -> None:
    name = new.upper()
    is_word = is_plain_symbol(name) and name not in _RESERVED and not is_header(Node(name, 0, 0))
    if not is_word or name[0] in (":" if kind == "variable" else ":="):
        example = "=first-word" if kind == "variable" else "first-word"
        raise WorkbenchError(f"“{new:.60}” cannot be a name. Write one word, such as {example}.")
    taken = found[kind] or (kind == "chunk" and found["quoted"])
    if name != old and (taken or _is_built_in(name, kind, vocabulary)):
        owner = "This rule" if kind == "variable" else "The model"
        raise WorkbenchError(
            f"{owner if taken else 'ACT-R'} has a {kind} called {new} already. Choose another name."
        )
