"""What an editor shows about a project: problems, names, completion, help and definitions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, get_args

from pydantic.fields import FieldInfo

from workbench.engine import Parameters
from workbench.engine.architecture import ARCHITECTURE
from workbench.engine.declarative.parameters import ChunkParameters
from workbench.engine.parameters import parameter_name, to_lisp
from workbench.engine.procedural.parameters import RuleParameters
from workbench.errors import Diagnostic, SettingError
from workbench.language.editing.completion import Completion, complete
from workbench.language.editing.explanation import Explanation, explain
from workbench.language.editing.index import Indexer, NameIndex
from workbench.language.editing.lookup import definition_at
from workbench.language.editing.source import SourceText
from workbench.language.editing.vocabulary import Parameter, Vocabulary
from workbench.language.model import Model
from workbench.language.values import spell
from workbench.project.checking import setting_errors, text_diagnostics
from workbench.project.project import Project
from workbench.settings import unit_of

_indexer = Indexer()  # Only a cache: most of a text is as it was at the last review.


@dataclass(frozen=True)
class Review:
    """The result of checking a project. It is small enough to come from another process."""

    diagnostics: tuple[Diagnostic, ...] = ()
    setting_errors: Sequence[SettingError] = ()
    params: Parameters = field(default_factory=Parameters)
    names: NameIndex = field(default_factory=NameIndex)
    buffers: dict[str, set[str]] = field(default_factory=dict)  # Those used, with their slots.


def review(project: Project) -> Review:
    diagnostics, errors = text_diagnostics(project), setting_errors(project)
    program = project.checked()
    buffers = _buffers_used(program.model)
    return Review(diagnostics, errors, program.params, index_of(project), buffers)


def _buffers_used(model: Model) -> dict[str, set[str]]:
    """Return the buffers that a model's rules test or act on, each with the slots named there."""
    used: dict[str, set[str]] = {}
    for clause in (clause for rule in model.productions for clause in rule.clauses):
        slots = (test.slot.lower() for test in clause.tests if isinstance(test.slot, str))
        used.setdefault(clause.buffer.lower(), set()).update(slots)
    return used


def index_of(project: Project) -> NameIndex:
    """Return the names in the model's text, and those that its lexicons and its task supply."""
    index = _indexer.index(SourceText(project.model))
    for lexicon in project.settings.lexicons.values():
        slots, name = dict.fromkeys(lexicon.slots), lexicon.type.upper()
        index.types[name] = None
        for names in (index.slots, index.type_slots[name], index.buffer_slots["RETRIEVAL"]):
            names |= slots
    return index


class Assistant:
    """The editor's help: completions, explanations and definitions at a place in a model.

    Places are counted in characters of `project.model`.

    Parameters
    ----------
    project
        The project whose model is asked about.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> place = project.model.index("form =letters")
    >>> "form" in [word.text for word in workbench.Assistant(project).complete(place).words]
    True
    """

    def __init__(self, project: Project) -> None:
        self.source, self.vocabulary = SourceText(project.model), vocabulary_of(index_of(project))

    def complete(self, offset: int) -> Completion:
        return complete(self.source, offset, self.vocabulary)

    def explain(self, offset: int) -> Explanation | None:
        return explain(self.source, offset, self.vocabulary)

    def definition(self, offset: int) -> int | None:
        found = definition_at(self.source, offset)
        return found.node.start if found else None


def vocabulary_of(index: NameIndex) -> Vocabulary:
    return Vocabulary(index, ARCHITECTURE, _parameters())


@cache
def _parameters() -> dict[str, dict[str, Parameter]]:
    kinds: dict[str, Any] = {"SGP": Parameters, "SPP": RuleParameters, "SDP": ChunkParameters}
    return {
        command: {
            name.upper(): parameter
            for field, declared in kind.model_fields.items()
            for name, parameter in _described(field, declared)
        }
        for command, kind in kinds.items()
    }


def _described(field: str, declared: FieldInfo) -> Iterator[tuple[str, Parameter]]:
    defaults = {parameter_name(field): declared.default}
    if field == "sources":  # One declaration serves every buffer.
        defaults = {
            ":ga" if buffer == "GOAL" else f":{buffer}-activation": declared.default.get(buffer, 0)
            for buffer in ARCHITECTURE.buffers
        }
    kinds = (declared.annotation, *get_args(declared.annotation))
    choices = ("t", "nil") * (bool in kinds) + tuple(k for k in kinds if isinstance(k, str))
    for name, default in defaults.items():
        unit, written = unit_of(declared), spell(to_lisp(None if default == () else default))
        yield (
            name,
            Parameter(declared.title or "", declared.description or "", written, unit, choices),
        )
