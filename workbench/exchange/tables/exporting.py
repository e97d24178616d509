"""A project's trials, human data and lexicons as tables, which `importing` reads back."""

from collections.abc import Mapping
from typing import TypeVar

from workbench.errors import SettingError, suggest
from workbench.exchange.tables import flat
from workbench.exchange.tables.trials import TrialList, kind_in
from workbench.project import Project
from workbench.project.lexicon import FREQUENCY
from workbench.tables import Table, make_table
from workbench.tasks.measures import Measure
from workbench.tasks.measuring import kept_people, measures_with_people

T = TypeVar("T")


def trials_table(project: Project, task: str | None = None, where: TrialList = "trials") -> Table:
    """Return a task's trials as a table that `import_trials` reads back.

    Parameters
    ----------
    project
        The project.
    task
        The task: by default the chosen one.
    where
        Which of its lists.

    Returns
    -------
    pandas.DataFrame
        A row for each trial. A cell is missing where the trial has the default.

    Examples
    --------
    >>> project = workbench.open_project("fan-effect")
    >>> workbench.trials_table(project)["condition"].unique().tolist()
    ['target', 'foil']
    """
    return make_table(*flat.flattened(kind_in(where), getattr(project.task_called(task), where)))


def means_table(project: Project, name: str, task: str | None = None) -> Table:
    """Return people's means on a measure as a table that `import_human_data` reads back.

    Parameters
    ----------
    project
        The project.
    name
        The measure.
    task
        The task that has it: by default the chosen one.

    Returns
    -------
    pandas.DataFrame
        A row for each condition, with its mean and standard error. Times are in seconds.

    Examples
    --------
    >>> project = workbench.open_project("fan-effect")
    >>> len(workbench.means_table(project, "Response time"))
    18
    """
    measures = {each.name: each for each in measures_with_people(project.task_called(task))}
    return measure_table(_called(name, measures, "measure"))


def measure_table(measure: Measure) -> Table:
    """Return the means that a measure has in `human`."""
    unit = " (s)" if measure.is_time else ""
    rows = ((*point.at, point.mean, point.error) for point in measure.human)
    return make_table([*measure.by, f"{measure.of}{unit}", f"se{unit}"], rows)


def people_table(project: Project, task: str | None = None, excluded: bool = False) -> Table:
    r"""Return people's trials, with the column names of the model's.

    Parameters
    ----------
    project
        The project.
    task
        The task that has them: by default the chosen one.
    excluded
        Whether to include those that are left out, with a column `excluded` that says why.

    Returns
    -------
    pandas.DataFrame
        A row for each trial. `attrs["excluded"]` counts those that are left out, by reason.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> table = workbench.parse_table("subject,rt\nAB,540\nAB,4100\nCD,610\n")
    >>> project = workbench.import_human_data(project, table).project.changed(slowest=2)
    >>> trials = workbench.people_table(project)
    >>> trials["rt"].tolist(), trials.attrs["excluded"]
    ([0.54, 0.61], {'too slow': 1})
    """
    people = project.task_called(task).people
    if not people.data:
        raise SettingError("", "The task has no trials of people. Import some.")
    kept = kept_people(people)
    table = make_table((*people.columns, "excluded"), people.marked()) if excluded else kept.table
    table.attrs["excluded"] = dict(kept.excluded)
    return table


def lexicon_table(project: Project, name: str) -> Table:
    r"""Return a lexicon as a table that `import_lexicon` reads back.

    Parameters
    ----------
    project
        The project.
    name
        The lexicon.

    Returns
    -------
    pandas.DataFrame
        A row for each word. The frequencies' heading names their scale, unless that is linear.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> table = workbench.parse_table("word,frequency\nferry,80\nnewt,2\n")
    >>> imported = workbench.import_lexicon(project, table, name="english")
    >>> workbench.lexicon_table(imported.project, "english")["frequency"].tolist()
    [80, 2]
    """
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
