"""Stored sweeps. A file has a line of JSON for the plan, and gains one as each cell ends.

While a sweep runs nothing is written twice, so a crash can spoil only the line under way.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from workbench.errors import FileError, SettingError
from workbench.experiments.sweeps.plan import Plan, make_plan, tasks_in
from workbench.experiments.sweeps.results import Cell, Sweep, SweepHeader
from workbench.experiments.sweeps.values import spell_value
from workbench.project import Project, project_text
from workbench.project.file import parse_project
from workbench.project.formats import with_earlier_defaults
from workbench.project.results import Caveat, project_caveats, versions
from workbench.project.store import ResultKind, results_folder, spare_folder

MAX_BYTES = 2**30


class _FirstLine(BaseModel, defer_build=True):
    format: int
    summary: SweepHeader
    project: str


class _Line(BaseModel, strict=True, allow_inf_nan=False, defer_build=True):
    settings: dict[str, Any]
    seed: int
    measures: dict[str, int | float | None]
    caveats: tuple[Caveat, ...] = ()
    error: str | None


class _Sweeps(ResultKind[SweepHeader, Sweep]):
    noun, suffix, format, header = "sweep", ".actrsweep", 2, SweepHeader

    def file_name(self, result: Sweep) -> str:
        """Return a name that depends only on the plan, so that running it again resumes it."""
        plan, basis = result.plan, result.header.condition
        title = re.sub(r"[^\w.]+", "-", " ".join(axis.key for axis in plan.axes)).strip("-.")
        return f"{title or 'seeds':.60}-{basis}-{_digest(plan.axes, plan.seeds):.6}{self.suffix}"

    def encode(self, result: Sweep) -> bytes:
        text = project_text(result.project)
        first = _FirstLine(format=self.format, summary=result.header, project=text)
        return first.model_dump_json().encode() + _cell_lines(result, result.ended())

    def read_header(self, path: Path) -> SweepHeader:
        return self._first_line(path).summary

    def load(self, path: str | Path) -> Sweep:
        first = self._first_line(path := Path(path))
        header = first.summary
        with self.reading(path):
            project = replace(parse_project(first.project, path), name=header.project_name)
            try:
                project = with_earlier_defaults(project) if first.format == 1 else project
                plan = make_plan(project, header.vary, header.seeds, header.of)
            except SettingError:
                raise ValueError from None
        _add_stored_cells(sweep := Sweep(plan, header, path), path)
        return sweep

    def _first_line(self, path: Path) -> _FirstLine:
        with self.reading(path), path.open("rb") as file:
            if (status := path.stat()).st_size > MAX_BYTES:
                raise FileError(path, "The sweep is over the limit of 1 GB. Run smaller ones.")
            raw = json.loads(file.readline())
            self.check_format(path, raw["format"])
            if raw["format"] == 1:  # It had no header of the common kind.
                started = datetime.fromtimestamp(status.st_mtime).astimezone()
                lacking = {"task": "", "seed": raw["seeds"][0], "started": started}
                raw["summary"] = raw | lacking | {"project_name": raw["name"], "name": ""}
            return _FirstLine.model_validate(raw)


SWEEPS = _Sweeps()


def load_sweep(path: str | Path, trust: bool = False) -> Sweep:
    """Read a sweep from its file.

    Parameters
    ----------
    path
        The file.
    trust
        Whether its Python may run, should it be continued.

    Returns
    -------
    Sweep
        The cells that had ended.

    Examples
    --------
    >>> vary = {":lf": [0.5, 0.7]}
    >>> results = workbench.sweep("fan-effect", vary, participants=2, workers=0)
    >>> workbench.load_sweep(results.path).complete
    True
    """
    sweep = SWEEPS.load(path)
    if trust:
        sweep.plan = replace(sweep.plan, project=sweep.project.trusting())
    return sweep


def stored_sweeps(project: Project) -> list[Path]:
    """List the files of a project's sweeps.

    Parameters
    ----------
    project
        The project.

    Returns
    -------
    list of Path
        Those that were worked on last come last.

    Examples
    --------
    >>> vary = {":lf": [0.5, 0.7]}
    >>> results = workbench.sweep("fan-effect", vary, participants=2, workers=0)
    >>> workbench.stored_sweeps(workbench.open_project("fan-effect"))[-1] == results.path
    True
    """
    return sorted(SWEEPS.paths(project), key=lambda path: path.stat().st_mtime)


def begin_sweep(plan: Plan, fresh: bool = False, folder: Path | None = None) -> Sweep:
    """Return the plan's stored sweep, with every cell that it or another sweep has finished.

    Only sweeps of the very same project by the very same program count. `fresh` takes no cell,
    and moves the plan's earlier sweep to the deleted results.
    """
    sweep = Sweep(plan, _new_header(plan))
    folder = folder or results_folder(plan.project)
    path = folder / SWEEPS.file_name(sweep)
    # Python code may read files of its own, so its results cannot be known to hold still.
    has_code = any(plan.project.task_called(name).code for name in tasks_in(plan))
    has_code |= bool(plan.project.agent_code) and plan.of != "participants"
    for earlier in filter(Path.exists, (spare_folder(folder) / path.name, path)):
        with suppress(FileError):  # A damaged one is put away too.
            stored = SWEEPS.load(earlier)
            if not (fresh or (has_code and stored.complete)):
                sweep = replace(stored, plan=plan)
                break
        SWEEPS.delete(earlier)
    for other in () if fresh or has_code else folder.glob(f"*-{sweep.header.condition}-*"):
        if not sweep.complete:
            with suppress(FileError):
                _add_stored_cells(sweep, other)
    sweep.failures.clear()  # They get another try.
    with SWEEPS.locked(sweep.header, path):
        return SWEEPS.store_as(sweep, path)


def continue_sweep(stored: Sweep) -> Sweep:
    """Return a stored sweep, ready to be finished. Another version's cells are kept apart."""
    assert stored.path
    if stored.versions != versions() and not stored.complete:
        return begin_sweep(stored.plan, folder=stored.path.parent)
    stored.failures.clear()
    return stored


def store_cells(sweep: Sweep, cells: Iterable[Cell]) -> None:
    """Append cells to a sweep's file."""
    assert sweep.path
    try:
        with sweep.path.open("ab") as file:
            file.write(_cell_lines(sweep, cells))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        problem = f"The sweep cannot be stored ({error.strerror}). Mend that, and resume it."
        raise FileError(sweep.path, problem) from None


def _new_header(plan: Plan) -> SweepHeader:
    project = plan.project
    return SweepHeader(
        task=project.task_name,
        seed=plan.seeds[0],
        condition=_digest(plan.of, project.changed(seed=0).settings.model_dump_json(), versions()),
        caveats=project_caveats(project),
        of=plan.of,
        vary={axis.key: list(axis.values) for axis in plan.axes},
        seeds=list(plan.seeds),
        project_name=project.name,
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def _cell_lines(sweep: Sweep, cells: Iterable[Cell]) -> bytes:
    lines = (
        {
            "settings": sweep.plan.settings(cell.point),
            "seed": cell.seed,
            "measures": cell.measures,
            "caveats": cell.caveats,
            "error": cell.error or None,
        }
        for cell in cells
    )
    # The line break comes first, to part these from a line that a crash cut short.
    return "".join("\n" + json.dumps(line) for line in lines).encode()


def _add_stored_cells(sweep: Sweep, path: Path) -> None:
    """Add those of a file's cells that are whole, and belong to the sweep's plan."""
    axes = sweep.plan.axes
    places = {axis.key: {label: at for at, label in enumerate(axis.labels)} for axis in axes}
    with SWEEPS.reading(path), path.open("rb") as file:
        file.readline()
        for text in file:
            with suppress(ValidationError, KeyError):
                line = _Line.model_validate_json(text)
                if list(line.settings) == list(places):
                    point = tuple(places[k][spell_value(v)] for k, v in line.settings.items())
                    sweep.add(Cell(point, line.seed, line.measures, line.error or "", line.caveats))
