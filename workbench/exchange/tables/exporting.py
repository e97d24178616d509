"""A project's trials, human data and lexicons as tables, which `importing` reads back."""

from collections.abc import Mapping
from typing import TypeVar

from workbench.errors import SettingError, suggest
from workbench.exchange.tables import flat
from workbench.exchange.tables.trials import TrialList, kind_in
from workbench.project import Project
from workbench.project.lexicon import FREQUENCY
from workbench.tables import Table, make_table

T = TypeVar("T")


def trials_table(project: Project, task: str | None = None, where: TrialList = "trials") -> Table:
    return make_table(*flat.flattened(kind_in(where), getattr(project.task_called(task), where)))


def means_table(project: Project, name: str, task: str | None = None) -> Table:
    measures = {each.name: each for each in project.task_called(task).measures}
    measure = _called(name, measures, "measure")
    unit = " (s)" if measure.is_time else ""
    rows = ((*point.at, point.mean, point.error) for point in measure.human)
    return make_table([*measure.by, f"{measure.of}{unit}", f"se{unit}"], rows)


def lexicon_table(project: Project, name: str) -> Table:
    """The frequencies' heading names their scale, unless that is linear."""
    lexicon = _called(name, project.settings.lexicons, "lexicon")
    columns, rows, _ = lexicon.table
    scaled = FREQUENCY if lexicon.scale == "linear" else f"{FREQUENCY} ({lexicon.scale})"
    typed = ([row[0], *map(flat.slot_cell, row[1:])] for row in rows)
    return make_table([scaled if each == FREQUENCY else each for each in columns], typed)


def _called(name: str, named: Mapping[str, T], what: str) -> T:
    if name not in named:
        remedy = suggest(name, named, f"There are: {', '.join(named) or 'none'}.")
        raise SettingError("", f"There is no {what} called {name}. {remedy}")
    return named[name]
