"""Stored sweeps. A file has a line of JSON for the plan, and gains one as each cell ends.

Nothing that was written is ever written again, so a crash can spoil only the line under way.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from workbench.errors import FileError, SettingError
from workbench.experiments.sweeps.plan import Plan, make_plan
from workbench.experiments.sweeps.results import Cell, Sweep
from workbench.experiments.sweeps.values import spell_value
from workbench.files import check_writable, write_atomically
from workbench.jobs.installation import installation
from workbench.project import Project, project_text
from workbench.project.file import parse_project
from workbench.project.formats import with_earlier_defaults
from workbench.project.store import results_folder, spare_folder

SWEEP_SUFFIX = ".actrsweep"
FORMAT = 2
MAX_BYTES = 2**30


class _Header(BaseModel, strict=True, defer_build=True):
    format: int
    of: str
    vary: dict[str, list[Any]]
    seeds: list[int]
    versions: dict[str, str]
    name: str
    project: str


class _Line(BaseModel, strict=True, allow_inf_nan=False, defer_build=True):
    settings: dict[str, Any]
    seed: int
    measures: dict[str, int | float | None]
    error: str | None


def begin_sweep(plan: Plan, fresh: bool = False, folder: Path | None = None) -> Sweep:
    """The plan's stored sweep, with every cell that it or another sweep has finished before.

    Only sweeps of the very same project by the very same program count. `fresh` takes none.
    """
    basis = _digest(
        plan.of, plan.project.changed(seed=0).settings.model_dump_json(), installation()
    )
    title = re.sub(r"[^\w.]+", "-", " ".join(axis.key for axis in plan.axes)).strip("-.")
    name = f"{title or 'seeds':.60}-{basis}-{_digest(plan.axes, plan.seeds):.6}{SWEEP_SUFFIX}"
    path = (folder or _writable_folder(plan.project)) / name
    sweep = Sweep(plan, installation(), path)
    if path.exists() and not fresh:
        _fill(sweep, _lines(path)[1:])
    else:
        write_atomically(path, _header(sweep).encode())
    own = len(sweep.cells)
    for other in () if fresh else path.parent.glob(f"*-{basis}-*{SWEEP_SUFFIX}"):
        if other != path and not sweep.complete:
            with suppress(FileError):
                _fill(sweep, _lines(other)[1:])
    sweep.failures.clear()  # They get another try.
    store_cells(sweep, list(sweep.cells.values())[own:])
    return sweep


def continue_sweep(stored: Sweep) -> Sweep:
    """A stored sweep, ready to be finished. Another version's cells are kept apart from ours."""
    assert stored.path
    if stored.versions != installation() and not stored.complete:
        return begin_sweep(stored.plan, folder=stored.path.parent)
    stored.failures.clear()
    return stored


def store_cells(sweep: Sweep, cells: Iterable[Cell]) -> None:
    assert sweep.path
    # The line break comes first, to part these from a line that a crash cut short.
    if text := "".join("\n" + json.dumps(sweep.cell_json(cell)) for cell in cells):
        try:
            with sweep.path.open("ab") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            problem = f"The sweep cannot be stored ({error.strerror}). Mend that, and resume it."
            raise FileError(sweep.path, problem) from None


def stored_sweeps(project: Project) -> list[Path]:
    """Those that were worked on last come last."""
    folders = results_folder(project), spare_folder(results_folder(project))
    paths = [path for folder in folders for path in folder.glob(f"*{SWEEP_SUFFIX}")]
    return sorted(paths, key=lambda path: path.stat().st_mtime)


def load_sweep(path: str | Path, trust: bool = False) -> Sweep:
    """`trust` agrees to run its project's Python task, should the sweep be continued."""
    path = Path(path)
    first, *lines = _lines(path) or [b""]
    try:
        raw = json.loads(first)
        if raw["format"] > FORMAT:
            raise FileError(path, "A newer ACT-R Workbench saved this sweep. Update to open it.")
        header = _Header.model_validate(raw)
        project = replace(parse_project(header.project, path), name=header.name)
        if header.format == 1:
            project = with_earlier_defaults(project)
        plan = make_plan(
            project.trusting() if trust else project, header.vary, header.seeds, header.of
        )
    except (ValueError, TypeError, KeyError, RecursionError, SettingError):
        raise FileError(path, "This is no sweep, or it is damaged. Run the sweep again.") from None
    sweep = Sweep(plan, header.versions, path)
    _fill(sweep, lines)
    return sweep


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def _writable_folder(project: Project) -> Path:
    folder = results_folder(project)
    try:
        check_writable(folder)
    except FileError:
        return spare_folder(folder)
    return folder


def _header(sweep: Sweep) -> str:
    plan = sweep.plan
    return _Header(
        format=FORMAT,
        of=plan.of,
        vary={axis.key: list(axis.values) for axis in plan.axes},
        seeds=list(plan.seeds),
        versions=sweep.versions,
        name=plan.project.name,
        project=project_text(plan.project),
    ).model_dump_json()


def _lines(path: Path) -> list[bytes]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FileError(path, "The sweep is over the limit of 1 GB. Run smaller ones.")
        return path.read_bytes().splitlines()
    except OSError as error:
        problem = f"The sweep cannot be read ({error.strerror}). Check its name and permissions."
        raise FileError(path, problem) from None


def _fill(sweep: Sweep, lines: list[bytes]) -> None:
    """Add the cells that belong to its plan."""
    axes = sweep.plan.axes
    places = {axis.key: {label: at for at, label in enumerate(axis.labels)} for axis in axes}
    for line in _whole(lines):
        if list(line.settings) == list(places):
            with suppress(KeyError):
                point = tuple(places[k][spell_value(v)] for k, v in line.settings.items())
                sweep.add(Cell(point, line.seed, dict(line.measures), line.error or ""))


def _whole(lines: list[bytes]) -> Iterator[_Line]:
    for line in lines:
        with suppress(ValidationError):
            yield _Line.model_validate_json(line)
