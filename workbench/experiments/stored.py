"""The files of simulations and fits, and calls that work on stored results of every kind."""

import logging
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from pydantic import BaseModel, RootModel
from pydantic_core import to_json

from workbench.errors import FileError, WorkbenchError
from workbench.experiments.comparison import Comparison
from workbench.experiments.cross_validation import ComparedModel, ComparisonHeader, ModelComparison
from workbench.experiments.individual.results import INDIVIDUAL_FITS, IndividualFits
from workbench.experiments.participants import Stall
from workbench.experiments.recovery import RecoveredValue, Recovery, RecoveryHeader
from workbench.experiments.results import Estimate, Fit, Results, SimulationHeader
from workbench.experiments.sweeps.file import SWEEPS
from workbench.project import Project, project_text
from workbench.project.file import parse_project
from workbench.project.results import Result
from workbench.project.store import MOST_MB, Archive, Listed, ResultKind, project_of
from workbench.training.runs.file import RUNS, list_runs

R = TypeVar("R", bound=Result)

_OF_A_FIT = "estimates", "evaluations", "people", "resamples", "method", "assumptions"
_ROWS_A_PART = 20_000  # Of a trial table, so that no part is over the limit for text.

_log = logging.getLogger(__name__)


class _Details(BaseModel, defer_build=True, ser_json_inf_nan="constants"):
    """All of a simulation or a fit but its header and its trials."""

    project: str
    project_name: str
    comparisons: tuple[Comparison, ...]
    columns: tuple[str, ...]
    unfinished: int
    stalls: tuple[Stall, ...]
    estimates: tuple[Estimate, ...] = ()
    evaluations: int = 0
    people: int = 0
    resamples: tuple[tuple[float, ...], ...] = ()
    method: str = ""
    assumptions: str = ""


class _RecoveryDetails(BaseModel, defer_build=True):
    project: str
    project_name: str
    values: tuple[RecoveredValue, ...]
    method: str


class _ComparisonDetails(BaseModel, defer_build=True):
    projects: tuple[str, str]
    project_names: tuple[str, str]
    models: tuple[ComparedModel, ComparedModel]
    participants: tuple[str, ...]
    margin: float
    method: str


class _Rows(RootModel[list[tuple[bool | int | float | str | None, ...]]], defer_build=True):
    pass


def _archived(kind: ResultKind[SimulationHeader, Any], results: Results, **more: Any) -> bytes:
    details = _Details.model_construct(
        project=project_text(results.project),
        project_name=results.project.name,
        comparisons=results.comparisons,
        columns=results.columns,
        unfinished=results.unfinished,
        stalls=results.stalls,
        **more,
    )
    parts = {}
    for at in range(0, len(results.rows), _ROWS_A_PART):
        packed = zlib.compress(to_json(results.rows[at : at + _ROWS_A_PART]), 1)
        parts[f"trials.{at:09}"] = np.frombuffer(packed, np.uint8)
    return kind.archived(results.header, details.model_dump_json().encode(), parts)


def _project(text: str, name: str, path: Path) -> Project:
    return replace(parse_project(text, path), name=name)


def _unpacked(file: Archive[SimulationHeader], path: Path) -> tuple[Results, _Details]:
    details, rows = _Details.model_validate_json(file.details()), []
    for _, part in sorted(file.group("trials.").items()):
        try:
            text = zlib.decompressobj().decompress(part.tobytes(), MOST_MB["text"] * 2**20)
        except zlib.error:
            raise ValueError from None
        rows += _Rows.model_validate_json(text).root
    fits_columns = set(map(len, rows)) <= {len(details.columns)}
    places = ((c.at, each.measure.by) for each in details.comparisons for c in each.conditions)
    if not fits_columns or any(len(at) != len(by) for at, by in places):
        raise ValueError
    project = _project(details.project, details.project_name, path)
    numbers = details.comparisons, details.columns, rows, details.unfinished, details.stalls
    return Results(file.summary, project, *numbers), details


class _Simulations(ResultKind[SimulationHeader, Results]):
    noun, suffix, format, header = "simulation", ".actrsim", 1, SimulationHeader

    def encode(self, result: Results) -> bytes:
        return _archived(self, result)

    def load(self, path: str | Path) -> Results:
        with self.opened(path := Path(path)) as file:
            return replace(_unpacked(file, path)[0], path=path)


class _Fits(ResultKind[SimulationHeader, Fit]):
    noun, suffix, format, header = "fit", ".actrfit", 1, SimulationHeader

    def encode(self, result: Fit) -> bytes:
        more = {name: getattr(result, name) for name in _OF_A_FIT}
        return _archived(self, result.results, **more)

    def load(self, path: str | Path) -> Fit:
        with self.opened(path := Path(path)) as file:
            results, details = _unpacked(file, path)
            if len({len(each.others) for each in details.estimates}) != 1:
                raise ValueError
            more = {name: getattr(details, name) for name in _OF_A_FIT}
            return Fit(results=results, path=path, **more)


class _Recoveries(ResultKind[RecoveryHeader, Recovery]):
    noun, suffix, format, header = "recovery", ".actrrecovery", 1, RecoveryHeader

    def encode(self, result: Recovery) -> bytes:
        details = _RecoveryDetails(
            project=project_text(result.project),
            project_name=result.project.name,
            values=result.values,
            method=result.method,
        )
        return self.archived(result.header, details.model_dump_json().encode(), {})

    def load(self, path: str | Path) -> Recovery:
        with self.opened(path := Path(path)) as file:
            details = _RecoveryDetails.model_validate_json(file.details())
            project = _project(details.project, details.project_name, path)
            return Recovery(file.summary, project, details.values, details.method, path)


class _Comparisons(ResultKind[ComparisonHeader, ModelComparison]):
    noun, suffix, format, header = "comparison", ".actrcompare", 1, ComparisonHeader

    def encode(self, result: ModelComparison) -> bytes:
        details = _ComparisonDetails(
            projects=(project_text(result.project), project_text(result.other)),
            project_names=(result.project.name, result.other.name),
            models=result.models,
            participants=result.participants,
            margin=result.margin,
            method=result.method,
        )
        return self.archived(result.header, details.model_dump_json().encode(), {})

    def load(self, path: str | Path) -> ModelComparison:
        with self.opened(path := Path(path)) as file:
            details = _ComparisonDetails.model_validate_json(file.details())
            project, other = map(_project, details.projects, details.project_names, [path] * 2)
            numbers = details.models, details.participants, details.margin
            return ModelComparison(file.summary, project, other, *numbers, details.method, path)


SIMULATIONS, FITS = _Simulations(), _Fits()
KINDS: tuple[ResultKind[Any, Any], ...] = (
    RUNS,
    SWEEPS,
    SIMULATIONS,
    FITS,
    INDIVIDUAL_FITS,
    _Recoveries(),
    _Comparisons(),
)


def is_result_file(name: str | Path) -> bool:
    return any(kind.owns(name) for kind in KINDS)


def kind_of(result: Result | str | Path) -> ResultKind[Any, Any]:
    """Return the kind of a result, or of its file."""
    if isinstance(result, Fit | Results):
        return FITS if isinstance(result, Fit) else SIMULATIONS
    if isinstance(result, Result):
        return next(kind for kind in KINDS if isinstance(result.header, kind.header))
    for kind in KINDS:
        if kind.owns(result):
            return kind
    suffixes = ", ".join(kind.suffix for kind in KINDS)
    raise FileError(
        result, f"This is no stored result. Name a file that ends in one of {suffixes}."
    )


def keep(result: R) -> R:
    """Add a new result to its project's. If no folder can take it, warn and leave `path` None."""
    kind = kind_of(result)
    try:
        return kind.store(result, result.project)
    except FileError as error:
        _log.warning("%s: warning: The %s is not stored. %s", error.path, kind.noun, error.problem)
        return result


class ResultList(NamedTuple):
    results: list[Listed[Any]]  # Oldest first.
    damaged: list[FileError]


def list_results(project: Project, deleted: bool = False) -> ResultList:
    """List a project's runs, sweeps, simulations and fits, reading only their headers.

    Parameters
    ----------
    project
        Whose results to list.
    deleted
        Whether to list the deleted ones instead.

    Returns
    -------
    ResultList
        `results`, oldest first, each with its `path` and its header as `summary`; and `damaged`,
        an error for each file that cannot be read.

    Examples
    --------
    >>> path = workbench.simulate("fan-effect", participants=1).path
    >>> workbench.list_results(workbench.open_project("fan-effect")).results[-1].path == path
    True
    """
    lists: list[tuple[Sequence[Listed[Any]], list[FileError]]] = [list_runs(project, deleted)]
    lists += [kind.listing(project, deleted) for kind in KINDS if kind is not RUNS]
    listed = [entry for entries, _ in lists for entry in entries]
    listed.sort(key=lambda entry: entry.summary.started.timestamp())
    return ResultList(listed, [error for _, errors in lists for error in errors])


def load_result(path: str | Path, project: Project | None = None) -> Any:
    """Read a stored run, sweep, simulation or fit.

    Parameters
    ----------
    path
        Its file.
    project
        If this differs from the result's own, its `warnings` say so. By default it is the
        project in whose folder the file is.

    Returns
    -------
    Run, Sweep, Results or Fit

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=1)
    >>> workbench.load_result(results.path) == results
    True
    """
    result = kind_of(path).load(path)
    project = project or project_of(Path(path))
    return result.checked_against(project) if project else result


def run_of(results: Results | IndividualFits, folders: Iterable[Path]) -> Path | None:
    """Return the file of the run whose agent chose for these participants, if one did."""
    if results.header.agent is None:
        return None
    name = Path(results.header.run or "").name
    for path in (folder / name for folder in folders):
        if path.is_file():
            return path
    problem = "The run whose agent chose for these participants is not stored with them."
    raise WorkbenchError(f"{problem} Bring it back, or simulate again.")


def save_result(result: R, path: str | Path) -> R:
    """Write a run, sweep, simulation or fit to a file.

    Parameters
    ----------
    result
        The result.
    path
        The file.

    Returns
    -------
    Run, Sweep, Results or Fit
        The result with that `path`.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> copy = workbench.save_result(results, "copy" + results.path.suffix)
    >>> copy.path.stem
    'copy'
    """
    kind = kind_of(result)
    if not kind.owns(path):
        raise FileError(path, f"The name of a {kind.noun}'s file must end in {kind.suffix}.")
    return kind.save(result.with_header(caveats=result.header.with_staleness("").caveats), path)


def label_result(path: str | Path, name: str | None = None, note: str | None = None) -> Any:
    """Give a stored run, sweep, simulation or fit a name, a note or both.

    Parameters
    ----------
    path
        The result's file.
    name, note
        The new texts. One that is not given stays as it is.

    Returns
    -------
    Run, Sweep, Results or Fit
        The result as it is now stored.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.label_result(results.path, name="pilot").header.name
    'pilot'
    """
    return kind_of(path).label(path, name, note)


def delete_result(path: str | Path) -> Path:
    """Move a stored run, sweep, simulation or fit to the folder `deleted` beside it.

    Parameters
    ----------
    path
        The result's file.

    Returns
    -------
    Path
        Where it now is, for `undelete_result`.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.delete_result(results.path).parent.name
    'deleted'
    """
    return kind_of(path).delete(path)
