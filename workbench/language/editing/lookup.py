"""Finds the word at a place, its other uses and its definition."""

import re
from collections.abc import Iterator

from workbench.language.editing.source import LETTER, SourceText
from workbench.language.editing.uses import Use, uses
from workbench.language.printer import print_value
from workbench.language.reader import Node

_MOST_SEARCHED = 500  # Commands or entries that have a word, in search of its definition.


def use_at(source: SourceText, offset: int) -> Use | None:
    if source.context(offset).inside != "code" or not (command := source.command_at(offset)):
        return None
    touching = [use for use in uses(command) if use.node.start <= offset <= use.node.end]
    return touching[-1] if touching else None


def commands_with(source: SourceText, name: str) -> Iterator[Node]:
    """Yield each command, or entry of a list, that contains a word."""
    pattern = re.compile(rf"{re.escape(print_value(name))}(?!{LETTER})", re.IGNORECASE)
    at = 0
    while found := pattern.search(source.text, at):
        at, start = found.end(), found.start()
        is_word = source.word_at(start)[0] == start and source.context(start).inside == "code"
        if is_word and (command := source.command_at(start)):
            at = max(at, command.end)
            yield command


def definition(source: SourceText, kind: str, name: str) -> Use | None:
    """Return the definition of a rule, chunk, type or slot, or if it has none, its first use."""
    first, name = None, name.upper()
    if kind == "rule":
        rule = source.rule_named(name)
        return rule and Use("rule", rule.value[1], True)
    for _, command in zip(range(_MOST_SEARCHED), commands_with(source, name), strict=False):
        for use in uses(command):
            if use.node.value == name and kind in (use.kind, "quoted"):
                if use.defines:
                    return use
                first = first or use
    return first


def definition_at(source: SourceText, offset: int) -> Use | None:
    """Return the definition of the word at a place. That of a variable is where it is bound."""
    use = use_at(source, offset)
    if use is None or not use.name:
        return None
    if use.kind == "variable" and (command := source.command_at(offset)):
        for other in uses(command):
            if (other.defines and other.name == use.name) or other.name == f"{use.name}>":
                return other
    elif use.kind in ("rule", "chunk", "type", "slot", "quoted"):
        return use if use.defines else definition(source, use.kind, use.name)
    elif use.kind == "function":
        for command in commands_with(source, use.name):
            if command.head == "DEFUN" and [n.value for n in command.value[1:2]] == [use.name]:
                return Use("function", command.value[1], True)
    return None
