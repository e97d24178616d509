"""Stored runs: writing and reading their files, and finding and listing them."""

import json
import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from workbench.errors import FileError
from workbench.learning.agents.base import Arrays
from workbench.learning.controller import Controller
from workbench.learning.goal_view import GoalView
from workbench.learning.search.report import SearchReport
from workbench.project import Project, open_project, project_text
from workbench.project.formats import with_earlier_defaults
from workbench.project.store import Listed, ResultKind, undelete_result
from workbench.training.audit.findings import Finding
from workbench.training.runs.run import MEASURES, Run, RunSummary
from workbench.training.value_history import history_of
from workbench.training.value_table import ValueTable

# A run, its file, or a project or example that stands for its latest run.
RunName = Run | Project | str | Path

_EVALUATED = ("episode", "solved", "return", *(f"reference_{name}" for name in MEASURES))
_LARGEST = 1e100  # Far beyond any return, and safe to square and add up.

_log = logging.getLogger(__name__)


class _Details(BaseModel, defer_build=True):
    """All of a run that is neither an array nor in its header."""

    project: str
    table: tuple[tuple[str, ...], tuple[str, ...], tuple[tuple[str, ...], ...]]
    env: dict[str, Any]
    controller: Controller | None = None
    goals: GoalView | None = None
    findings: tuple[Finding, ...] = ()
    search: SearchReport | None = None


class _Runs(ResultKind[RunSummary, Run]):
    noun, suffix, format, header = "run", ".actrrun", 2, RunSummary

    def file_name(self, result: Run) -> str:
        return result.summary.file_stem(result.summary.agent) + self.suffix

    def encode(self, result: Run) -> bytes:
        table = result.table
        groups = {
            "curves": result.curves,
            "evaluations": result.evaluations,
            "agent": result.agent_state,
            "history": table.history.to_arrays() if table.history else {},
            "table": {"values": table.values},
        }
        details: dict[str, Any] = {
            "project": result.project_text,
            "controller": result.controller,
            "table": table[:3],
            "env": result.environment_state,
            "goals": result.goals,
            "search": result.search,
            "findings": [finding.model_dump() for finding in result.findings],
        }
        arrays = {f"{group}.{n}": a for group, named in groups.items() for n, a in named.items()}
        return self.archived(result.summary, json.dumps(details).encode(), arrays)

    def load(self, path: str | Path) -> Run:
        with self.opened(path := Path(path)) as file:
            details, recorded = _Details.model_validate_json(file.details()), file.group("history.")
            _, actions, states = details.table
            values = file.array("table.values").reshape(len(states), len(actions))
            run = Run(
                file.summary,
                details.project,
                file.group("curves."),
                file.group("evaluations."),
                ValueTable(*details.table, values, history_of(recorded) if recorded else None),
                file.group("agent."),
                details.env,
                path,
                details.findings,
                details.controller,
                details.goals,
                details.search,
            )
            _check_run(run)
        return run if file.format > 1 else _upgraded(run)


RUNS = _Runs()


def _upgraded(run: Run) -> Run:
    """Spell out the defaults that a run of format 1 was trained with."""
    try:
        return replace(run, project_text=project_text(with_earlier_defaults(run.project)))
    except FileError:
        return run  # Its curves can still be shown. The fault is reported if its project is used.


def load_run(path: str | Path) -> Run:
    """Read a run from its file.

    Parameters
    ----------
    path
        The file.

    Returns
    -------
    Run
        The run. None of its Python is run.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, episodes=20)
    >>> workbench.load_run(run.path).summary.episodes
    20
    """
    return RUNS.load(path)


def save_run(run: Run, path: str | Path) -> Run:
    """Write a run to a file.

    Parameters
    ----------
    run
        The run.
    path
        The file.

    Returns
    -------
    Run
        The run with that `path`.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, episodes=20)
    >>> workbench.save_run(run, "copy.actrrun").path.name
    'copy.actrrun'
    """
    return RUNS.save(run, path)


def stored_runs(project: Project) -> list[Path]:
    """List the files of a project's runs.

    Parameters
    ----------
    project
        The project.

    Returns
    -------
    list of Path
        Oldest first.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, episodes=20)
    >>> workbench.stored_runs(project)[-1] == run.path
    True
    """
    return RUNS.paths(project)


def label_run(path: str | Path, name: str | None = None, note: str | None = None) -> Run:
    """Give a stored run a name, a note or both.

    Parameters
    ----------
    path
        The run's file.
    name, note
        The new texts. One that is not given stays as it is.

    Returns
    -------
    Run
        The run as it is now stored.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, episodes=20)
    >>> workbench.label_run(run.path, name="pilot").summary.name
    'pilot'
    """
    return RUNS.label(path, name, note)


def delete_run(path: str | Path) -> Path:
    """Move a run to the folder `deleted` beside it.

    Parameters
    ----------
    path
        The run's file.

    Returns
    -------
    Path
        Where it now is, for `undelete_run`.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, episodes=20)
    >>> workbench.delete_run(run.path).parent.name
    'deleted'
    """
    return RUNS.delete(path)


undelete_run = undelete_result


def latest_run(project: Project) -> Run:
    """Read a project's newest run. One that cannot be read is passed over, with a warning.

    Parameters
    ----------
    project
        The project.

    Returns
    -------
    Run
        The run.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, episodes=20)
    >>> workbench.latest_run(project).path == run.path
    True
    """
    paths = stored_runs(project)
    for path in reversed(paths):
        try:
            return load_run(path)
        except FileError as error:
            _log.warning("%s: warning: %s It is passed over.", path, error.problem)
    problem = "None of its runs can be read." if paths else "It has no runs yet."
    raise FileError(project.path or project.name, f"{problem} Train an agent first.")


def find_run(name: RunName, trust: bool = False) -> Run:
    """Return the run that a name stands for. With `trust`, its Python tasks may be run."""
    if isinstance(name, str | Path):
        name = load_run(name) if RUNS.owns(name) else open_project(name)
    run = replace(latest_run(name), trusted=name.trusted) if isinstance(name, Project) else name
    return run.trusting() if trust else run


def read_curves(path: Path) -> tuple[Arrays, Arrays]:
    """Read a run's `curves` and `evaluations`, without the rest."""
    with RUNS.opened(path) as file:
        curves, evaluations = file.group("curves."), file.group("evaluations.")
        _check_curves(file.summary, curves, evaluations)
        return curves, evaluations


@dataclass(frozen=True)
class ListedRun(Listed[RunSummary]):
    """A stored run as a list shows it."""

    continued: bool = False  # A stage of a curriculum whose next stage is in the list too.

    @property
    def unfinished(self) -> bool:
        """Whether it is waiting to be resumed."""
        return self.summary.resumable and not (self.running or self.continued)

    @property
    def state(self) -> str:
        if self.running:
            return "running"
        return "interrupted" if self.summary.checkpoint else self.summary.status


class RunList(NamedTuple):
    runs: list[ListedRun]  # Oldest first.
    damaged: list[FileError]


def list_runs(project: Project, deleted: bool = False) -> RunList:
    """List a project's runs with their summaries. Only the header of each file is read.

    Parameters
    ----------
    project
        The project.
    deleted
        Whether to list the deleted runs instead.

    Returns
    -------
    RunList
        The `runs`, oldest first, and an error for each `damaged` file.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, episodes=20)
    >>> workbench.list_runs(project).runs[-1].summary.episodes
    20
    """
    listed, damaged = RUNS.listing(project, deleted)
    earlier = {stage.file for run in listed for stage in run.summary.earlier}
    runs = [ListedRun(r.path, r.summary, r.running, r.path.name in earlier) for r in listed]
    return RunList(runs, damaged)


def _check_run(run: Run) -> None:
    """Raise ValueError or KeyError unless the run's parts agree with each other."""
    _check_curves(run.summary, run.curves, run.evaluations)
    _check_table(run.table)
    rows = range(len(run.table.states))
    _require(all(finding.row is None or finding.row in rows for finding in run.findings))
    if run.controller:
        _check_controller(run.controller)


def _check_curves(summary: RunSummary, curves: Arrays, evaluations: Arrays) -> None:
    episodes = evaluations["episode"]
    _require(summary.episodes <= summary.planned_episodes)
    _require({curves[name].shape for name in (*MEASURES, *curves)} == {(summary.episodes,)})
    _require(
        {evaluations[name].shape for name in (*_EVALUATED, *evaluations)} == {(episodes.size,)}
    )
    for values in (*curves.values(), *evaluations.values()):
        _require(values.dtype.kind == "i" or values.dtype == np.float64)
        _require(-_LARGEST < values.min(initial=0) <= values.max(initial=0) < _LARGEST)
    _require(episodes.dtype.kind == "i" and (np.diff(episodes, prepend=0) > 0).all())
    _require(episodes.max(initial=0) <= summary.episodes)
    _require(("queries" in curves) <= (summary.queries is not None))


def _check_table(table: ValueTable) -> None:
    _require(table.actions and table.values.dtype == np.float64)
    _require(set(map(len, table.states)) <= {len(table.features)})
    if history := table.history:
        _require(all(-1 <= row < len(table.states) for row in history.rows))
        for sample in history.samples:
            _require(sample.shape[1:] == (len(table.actions),) and sample.dtype == np.float64)


def _check_controller(controller: Controller) -> None:
    actions, regions, edges = controller
    numbers = {region.number for region in regions}
    _require(actions and all(len(region.actions) == len(actions) for region in regions))
    _require(all({edge.source, edge.target} <= numbers for edge in edges))
    shares = [n for r in regions for n in (r.share, r.first, r.explores, r.belief, *r.actions)]
    shares += [n for edge in edges for n in (edge.probability, edge.share)]
    _require(all(-0.001 <= share <= 1.001 for share in shares))


def _require(holds: object) -> None:
    if not holds:
        raise ValueError
