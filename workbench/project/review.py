"""What an editor shows about a project. It is small enough to come from another process."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.engine import Parameters
from workbench.errors import Diagnostic, SettingError
from workbench.language.editing.index import Index, Indexer
from workbench.language.editing.source import Source
from workbench.project.checking import setting_errors, text_diagnostics
from workbench.project.project import Project

_indexer = Indexer()  # Only a cache: most of a text is as it was at the last review.


@dataclass(frozen=True)
class Review:
    diagnostics: tuple[Diagnostic, ...] = ()
    setting_errors: Sequence[SettingError] = ()
    params: Parameters = field(default_factory=Parameters)
    names: Index = field(default_factory=Index)


def review(project: Project) -> Review:
    diagnostics, errors = text_diagnostics(project), setting_errors(project)
    return Review(diagnostics, errors, project.checked().params, index_of(project))


def index_of(project: Project) -> Index:
    """The names in the model's text, and those that its lexicons and its task supply."""
    index = _indexer.index(Source(project.model))
    for lexicon in project.settings.lexicons.values():
        slots, name = dict.fromkeys(lexicon.slots), lexicon.type.upper()
        index.types[name] = None
        for names in (index.slots, index.type_slots[name], index.buffer_slots["RETRIEVAL"]):
            names |= slots
    return index
