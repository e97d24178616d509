"""Says what the word at a place means."""

from textwrap import dedent
from typing import NamedTuple

from workbench.language.editing import glossary
from workbench.language.editing.lookup import definition, definition_at, use_at
from workbench.language.editing.source import SourceText
from workbench.language.editing.uses import Use
from workbench.language.editing.vocabulary import Vocabulary
from workbench.language.layout import RULES
from workbench.language.values import Text

_MOST_LINES, _MOST_COLUMNS, _MOST_NAMES = 16, 100, 12


class Explanation(NamedTuple):
    """The help that the editor shows for a word."""

    title: str
    text: str
    code: str = ""  # From the model, or a pattern to follow.


def explain(source: SourceText, offset: int, vocabulary: Vocabulary) -> Explanation | None:
    start, end = source.word_at(offset)
    word = source.text[start:end].upper()
    if source.context(offset).inside != "code":
        return None
    use = use_at(source, offset)
    if source.text[start - 1 : start] == "(" and (
        use is None or use.kind in ("command", "function")
    ):
        name = "P" if word in RULES else word.removesuffix("-FCT")
        if name in glossary.COMMANDS:
            usage, effect = glossary.COMMANDS[name]
            return Explanation(word.lower(), effect, f"({f'{name.lower()} {usage}'.strip()})")
    if use is None or not use.name:
        return None
    if use.kind == "header":
        return _header(source, use, vocabulary)
    if use.kind in ("parameter", "argument"):
        return _parameter(use.slot or use.name, use.within, vocabulary)
    if use.kind in ("query", "answer"):
        query = use.slot or use.name
        answers = _listed([w.text for w in vocabulary.values(use.within, query)])
        meaning = glossary.QUERIES.get(query)
        return (
            Explanation(query.lower(), f"{meaning}\nIt is one of: {answers}") if meaning else None
        )
    if use.kind == "variable":
        return _variable(use, definition_at(source, offset))
    if use.kind == "slot":
        return _slot(use.name, vocabulary)
    return _defined(source, use, vocabulary)


def _header(source: SourceText, use: Use, vocabulary: Vocabulary) -> Explanation | None:
    name, buffer = use.name, use.name[1:-1]
    if name == "==>" or name in glossary.CALLS:
        return Explanation(name.lower(), glossary.CALLS.get(name, ("", glossary.ARROW))[1])
    rule = source.command_at(use.node.start)
    before = [item.value for item in (rule.value if rule else ()) if item.start < use.node.start]
    signs = glossary.ACTIONS if "==>" in before else glossary.CONDITIONS
    if buffer not in vocabulary.buffers or name[0] not in signs:
        return None
    about = vocabulary.buffers[buffer].description
    return Explanation(name.lower(), f"{signs[name[0]][1]}\n{buffer.lower()}: {about}")


def _parameter(name: str, within: str, vocabulary: Vocabulary) -> Explanation | None:
    if name in glossary.REQUEST_PARAMETERS:
        return Explanation(name.lower(), glossary.REQUEST_PARAMETERS[name][0])
    overrides = within not in vocabulary.parameters
    declared = vocabulary.parameters["SGP" if overrides else within]
    if not (parameter := declared.get(name.removesuffix("-VALUE") if overrides else name)):
        return None
    title = f"{name.lower()}  {parameter.title}"
    if overrides:
        return Explanation(title, f"Stands in for {name[:-6].lower()}, in this request only.")
    facts = [parameter.description, f"Default: {parameter.default}"]
    facts += [f"Unit: {parameter.unit}"] * bool(parameter.unit)
    facts += [f"Values: {', '.join(parameter.choices)}"] * bool(parameter.choices)
    return Explanation(title, "\n".join(facts))


def _variable(use: Use, bound: Use | None) -> Explanation:
    if bound is None:
        text = "Nothing gives this variable a value. Bind it in a condition, as in: slot =name."
    elif bound.kind == "header":
        text = f"The name of the chunk in the {bound.name[1:-1].lower()} buffer."
    elif bound.slot:
        text = f"Has the value of the slot {bound.slot} in the {bound.buffer} buffer."
    else:
        text = "Has the value that !bind! computes."
    return Explanation(f"variable {use.name.lower()}", text.capitalize() if bound else text)


def _slot(name: str, vocabulary: Vocabulary) -> Explanation:
    index, built_in = vocabulary.index, vocabulary.architecture.chunk_types
    types = [each for each, slots in index.type_slots.items() if name in slots]
    types = types or [each for each, slots in built_in.items() if name in slots]
    facts = [f"Of the chunk types: {_listed(types).lower()}" if types else "No chunk type has it."]
    if values := list(index.values.get(name, ())):
        facts.append(f"Values in this model: {_listed(values)}")
    return Explanation(f"slot {name.lower()}", "\n".join(facts))


def _defined(source: SourceText, use: Use, vocabulary: Vocabulary) -> Explanation | None:
    index, architecture, name = vocabulary.index, vocabulary.architecture, use.name
    kind = "chunk" if use.kind == "quoted" else use.kind
    names = {"chunk": index.chunks, "rule": index.rules, "type": index.types}.get(kind)
    if names is None:
        return None
    title = f"{'chunk type' if kind == 'type' else kind} {name.lower()}"
    found = use if use.defines else definition(source, kind, name) if name in names else None
    if found and found.defines and (command := source.command_at(found.node.start)):
        shown = command.value[-1] if kind == "chunk" else command
        line = source.text.count("\n", 0, found.node.start) + 1
        facts = [f"Defined on line {line:,}."]
        if kind == "chunk":
            facts.append("It is in memory." if name in index.stored else "It is not in memory.")
        facts += [item.value.spelling for item in command.value[2:3] if type(item.value) is Text]
        code = "" if use.defines or not shown.is_form else _excerpt(source, shown.start, shown.end)
        return Explanation(title, " ".join(facts), code)
    if kind == "type" and name in architecture.chunk_types:
        slots = _listed(list(architecture.chunk_types[name])).lower() or "none"
        return Explanation(title, f"One of ACT-R's own. Its slots: {slots}")
    if kind != "chunk":
        return None
    if name == "T" or name in architecture.chunks:
        return Explanation(title, "One of ACT-R's own.")
    return Explanation(title, "It has no definition, so it is a chunk without slots.")


def _excerpt(source: SourceText, start: int, end: int) -> str:
    lines = dedent(" " * source.column(start) + source.text[start:end]).split("\n")
    shown = [line[:_MOST_COLUMNS] for line in lines[:_MOST_LINES]]
    return "\n".join(shown + ["…"] * (len(lines) > _MOST_LINES))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMES] + ["…"] * (len(names) > _MOST_NAMES))
