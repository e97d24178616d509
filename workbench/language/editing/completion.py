"""Finds the words that could be typed at a place in a model."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from workbench.language.editing import glossary
from workbench.language.editing.source import SourceText
from workbench.language.editing.uses import Use, uses
from workbench.language.editing.vocabulary import Vocabulary, Word, words
from workbench.language.edits import Edit
from workbench.language.layout import RULES
from workbench.language.lisp.evaluator import BUILT_IN
from workbench.language.reader import Node

MOST_OFFERED = 100
_STAND_IN = "x"  # For the word being typed, which may not yet look like what it will be.


class Completion(NamedTuple):
    """The words that are offered to replace the text from `start` up to `end`."""

    start: int
    end: int
    words: list[Word]
    is_free: bool = True  # Whether what is typed could stay as it is, like a slot's new value.


def complete(source: SourceText, offset: int, vocabulary: Vocabulary) -> Completion:
    start, end = source.word_at(offset)
    typed = source.text[start:offset].lower()
    if source.context(offset).inside != "code":
        return Completion(start, end, [])
    end = end if typed else offset  # A word that only follows the place is another one.
    stand_in = ":" * typed.startswith(":") + _STAND_IN + " "
    if (command := source.edited(Edit(start, end, stand_in)).command_at(start)) is None:
        return Completion(start, end, [])
    found = list(uses(command, vocabulary.index.slots))
    use = next((use for use in found if use.node.start == start), None)
    fitting = _fitting(command, found, use, start, typed, vocabulary)
    is_free = use is not None and use.kind in ("chunk", "quoted") and use.slot != "CMD"
    best = _best(fitting, typed)
    others = [word for word in best if word.text.lower() != typed]
    return Completion(start, end, others, is_free or others != best)


def _best(fitting: Iterable[Word], typed: str) -> list[Word]:
    """Return the words that start with what was typed, then those with a part that does."""
    starting: dict[str, Word] = {}
    others: dict[str, Word] = {}
    for word in fitting:
        text = word.text.lower()
        if text.removeprefix('"').startswith(typed):
            starting.setdefault(word.text, word)
            if len(starting) == MOST_OFFERED:
                break
        elif len(typed) > 1 and (text[1:].startswith(typed) or f"-{typed}" in text):
            others.setdefault(word.text, word)
    return list(islice((starting | others).values(), MOST_OFFERED))


def _fitting(
    command: Node, found: list[Use], use: Use | None, at: int, typed: str, vocabulary: Vocabulary
) -> Iterator[Word]:
    if command.value and command.value[0].start == at:
        yield from (Word(name.lower(), usage) for name, (usage, _) in glossary.COMMANDS.items())
        return
    if use and use.defines and use.kind != "variable":
        return  # A new name is being made up.
    in_rule = command.head in RULES
    on_the_left = use is None or use.kind in ("slot", "query", "parameter")
    if use:
        yield from _words_for(use, vocabulary)
    if in_rule and on_the_left and any(item.start == at for item in command.value):
        yield from _headers(command, at, vocabulary)
    if in_rule and (typed[:1] == "=" or (use and use.kind in ("chunk", "quoted"))):
        yield from _variables(found)
    if use and use.kind in ("chunk", "quoted"):
        yield from _chunks(typed, vocabulary)


def _words_for(use: Use, vocabulary: Vocabulary) -> Iterator[Word]:
    index, parameters = vocabulary.index, vocabulary.parameters.get(use.within)
    if parameters and use.kind == "argument":
        choices = parameters[use.slot].choices if use.slot in parameters else ()
        is_list = use.slot.startswith(":DO-NOT-")
        yield from words(vocabulary.buffers, "buffer") if is_list else ()
        yield from (Word(choice, "value") for choice in choices)
    elif parameters and use.kind == "parameter":
        yield from (Word(name.lower(), each.title) for name, each in parameters.items())
    elif use.kind in ("slot", "query", "parameter"):
        yield from vocabulary.slots(use.within, use.chunk_type)
        yield from [Word("isa", "chunk type")] * (use.kind == "slot" and not use.chunk_type)
    elif use.slot:
        yield from vocabulary.values(use.within, use.slot)
    elif use.kind == "type":
        yield from vocabulary.types(use.within)
    elif use.kind == "rule":
        yield from words(index.rules, "rule")
    elif use.kind == "buffer":
        yield from words(vocabulary.buffers, "buffer")
    elif use.kind == "function":
        yield from words([*index.functions, *sorted(BUILT_IN)], "function")


def _headers(rule: Node, at: int, vocabulary: Vocabulary) -> Iterator[Word]:
    arrow = next((item.start for item in rule.value if item.value == "==>"), None)
    yield from vocabulary.headers(acting=arrow is not None and arrow < at)
    if arrow is None:
        yield Word("==>", "then")


def _variables(found: list[Use]) -> Iterator[Word]:
    for use in found:
        if use.kind == "variable":
            place = f"{use.buffer}.{use.slot}".lower() if use.slot else "variable"
            yield from words([use.name], place)
    tested = (use.name[:-1] for use in found if use.kind == "header" and use.name[0] == "=")
    yield from words((name for name in tested if name != "=="), "the buffer's chunk")


def _chunks(typed: str, vocabulary: Vocabulary) -> Iterator[Word]:
    part = typed.upper()  # Sifting first saves printing each of very many names.
    yield from words((name for name in vocabulary.index.chunks if part in name), "chunk")
    if typed:
        yield from words(("T", *vocabulary.architecture.chunks), "built-in chunk")
