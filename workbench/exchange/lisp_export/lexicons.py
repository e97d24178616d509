"""Prints the chunks and slots that a project gives its model."""

from collections.abc import Iterator

from workbench.engine.architecture import ARCHITECTURE
from workbench.language.layout import Layout
from workbench.language.model import Command, DefineChunks
from workbench.language.printer import print_value
from workbench.language.reader import atoms_in
from workbench.project.lexicon_chunks import given_types
from workbench.project.project import Project

_PER_FORM = 500  # Lisp is slow to compile a very long form.


def missing_types(project: Project, layout: Layout) -> list[str]:
    """Declare each type and slot that the model may use here without declaring it."""
    types = [[w.value for w in atoms_in(form)] for form in layout.own if form.head == "CHUNK-TYPE"]
    declared = {*ARCHITECTURE.chunk_types, *(words[1] for words in types)}
    known = {slot for words in types for slot in words[2:]}
    wanted: dict[str, dict[str, None]] = {}
    for name, slots in given_types(project.settings.lexicons):
        if name not in declared or not known.issuperset(slots):
            name = f"{name}-LEXICON" if name in declared else name
            wanted.setdefault(name, {}).update(dict.fromkeys(slots))
    if not known.issuperset(columns := [slot.upper() for slot in project.model_task.slot_names()]):
        wanted["STIMULUS-COLUMNS"] = dict.fromkeys(columns)
    model = project.checked().model
    undeclared = model.slots.difference(known, *ARCHITECTURE.chunk_types.values())
    for name in model.notes.assumed_types:  # Which slots are whose is not known, and not needed.
        wanted.setdefault(name, dict.fromkeys(sorted(undeclared)))
    return [print_value(("CHUNK-TYPE", name, *slots)) for name, slots in wanted.items()]


def lexicon_forms(project: Project) -> Iterator[str]:
    own = len(project.checked().model.statements)
    for statement in project.program().model.statements[own:]:
        match statement:
            case DefineChunks(chunks, _):
                command = "ADD-DM"
                entries = [(n, *(x for pair in slots.items() for x in pair)) for n, slots in chunks]
            case Command(command, arguments):
                entries = list(arguments)
        for at in range(0, len(entries), _PER_FORM):
            lines = "".join(f"\n {print_value(entry)}" for entry in entries[at : at + _PER_FORM])
            yield f"({command.lower()}{lines})"
