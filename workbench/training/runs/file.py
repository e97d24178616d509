"""Stored runs: one safetensors file each, with arrays and JSON and nothing that can be run."""

import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import safetensors.numpy
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open

from workbench.errors import FileError
from workbench.files import data_folder, write_atomically
from workbench.learning.agents.base import Arrays
from workbench.learning.controller import Controller
from workbench.learning.goal_view import GoalView
from workbench.learning.search.report import SearchReport
from workbench.project import Project, open_project, project_text
from workbench.project.formats import with_earlier_defaults
from workbench.training.audit.findings import Finding
from workbench.training.runs.checks import check_curves, check_run
from workbench.training.runs.run import Run, RunSummary
from workbench.training.value_history import history_of
from workbench.training.value_table import ValueTable

RUN_SUFFIX = ".actrrun"
FORMAT = 2
# The longest run that can be set up has 2 GB of curves, and the largest project is 32 MB.
MOST_MB = {"file": 8192, "header": 32, "text": 256}

# A run, its file, or a project or example that stands for its latest run.
RunName = Run | Project | str | Path

_log = logging.getLogger(__name__)


class _Details(BaseModel, defer_build=True):
    """All that is neither an array nor in the summary."""

    project: str
    table: tuple[tuple[str, ...], tuple[str, ...], tuple[tuple[str, ...], ...]]
    env: dict[str, Any]
    controller: Controller | None = None
    goals: GoalView | None = None
    findings: tuple[Finding, ...] = ()
    search: SearchReport | None = None


def runs_folder(project: Project) -> Path:
    """`NAME.runs` beside the project, or in the user's data folder if it has no file."""
    if project.path:
        return project.path.with_suffix(".runs")
    return data_folder() / f"{project.name}.runs"


def spare_folder(folder: Path) -> Path:
    """Where runs go when their own folder cannot be written."""
    fingerprint = sha256(bytes(folder.resolve())).hexdigest()[:12]
    return data_folder() / "spare" / f"{folder.stem:.60}-{fingerprint}.runs"


def run_name(run: Run) -> str:
    """The same at any point of its training. Names sort by time, even those of quick stages."""
    summary = run.summary
    title = re.sub(r"[^\w-]+", "_", f"{summary.task:.40}-{summary.agent}-seed{summary.seed}")
    time = f"{summary.started:%Y%m%d-%H%M%S}{summary.started.microsecond // 1000:03}"
    return f"{time}-{title}-{summary.fingerprint:.6}{RUN_SUFFIX}"


def store_run(run: Run, project: Project) -> Run:
    """Add a run to its project's."""
    return store_as(run, runs_folder(project) / run_name(run))


def store_as(run: Run, path: Path) -> Run:
    """Save a run there, or if that cannot be done, in the spare folder."""
    spare = spare_folder(path.parent) / path.name
    try:
        run = save_run(run, path)
    except FileError as error:
        try:
            return save_run(run, spare)
        except FileError:
            raise error from None
    with suppress(OSError):
        spare.unlink()  # An earlier state, which would hide this one.
    return run


def save_run(run: Run, path: str | Path) -> Run:
    groups = {"curves": run.curves, "evaluations": run.evaluations, "agent": run.agent_state}
    groups["history"] = run.table.history.to_arrays() if run.table.history else {}
    arrays = {f"{group}.{name}": a for group, named in groups.items() for name, a in named.items()}
    arrays["table.values"] = run.table.values
    details: dict[str, Any] = {
        "project": run.project_text,
        "controller": run.controller,
        "table": run.table[:3],
        "env": run.environment_state,
        "goals": run.goals,
        "search": run.search,
        "findings": [finding.model_dump() for finding in run.findings],
    }
    arrays["details"] = np.frombuffer(json.dumps(details).encode(), np.uint8)
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    summary = run.summary.model_dump_json()
    checksums = {name: crc32(array.data) for name, array in contiguous.items()}
    checksums["summary"] = crc32(summary.encode())
    header = {"format": str(FORMAT), "summary": summary, "checksums": json.dumps(checksums)}
    write_atomically(Path(path), safetensors.numpy.save(contiguous, header))
    return replace(run, path=Path(path))


def stored_runs(project: Project) -> list[Path]:
    """Oldest first."""
    folder = runs_folder(project)
    places = folder, spare_folder(folder)
    found = {path.name: path for place in places for path in place.glob(f"*{RUN_SUFFIX}")}
    return [found[name] for name in sorted(found) if not name.startswith("._")]  # macOS's own.


def latest_run(project: Project) -> Run:
    """One that cannot be read is passed over, with a warning."""
    paths = stored_runs(project)
    for path in reversed(paths):
        try:
            return load_run(path)
        except FileError as error:
            _log.warning("%s: warning: %s It is passed over.", path, error.problem)
    problem = "None of its runs can be read." if paths else "It has no runs yet."
    raise FileError(project.path or project.name, f"{problem} Train an agent first.")


def is_run_file(name: str | Path) -> bool:
    return Path(name).suffix.lower() == RUN_SUFFIX


def find_run(name: RunName, trust: bool = False) -> Run:
    """With `trust`, the Python tasks that it holds may be run."""
    if isinstance(name, str | Path):
        name = load_run(name) if is_run_file(name) else open_project(name)
    run = replace(latest_run(name), trusted=name.trusted) if isinstance(name, Project) else name
    return run.trusting() if trust else run


def read_summary(path: Path) -> RunSummary:
    with _opened(path) as file:
        return file.summary


def read_curves(path: Path) -> tuple[Arrays, Arrays]:
    """A run's `curves` and `evaluations`, without the rest."""
    with _opened(path) as file:
        curves, evaluations = file.group("curves."), file.group("evaluations.")
        check_curves(file.summary, curves, evaluations)
        return curves, evaluations


def load_run(path: str | Path) -> Run:
    path = Path(path)
    with _opened(path) as file:
        details, recorded = file.details(), file.group("history.")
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
        check_run(run)
    return run if file.format > 1 else _upgraded(run)


def _upgraded(run: Run) -> Run:
    """Spell out the defaults that a run of format 1 was trained with."""
    try:
        return replace(run, project_text=project_text(with_earlier_defaults(run.project)))
    except (
        FileError
    ):  # Its curves can still be shown. The fault is reported if its project is used.
        return run


class _Reader:
    """Raises ValueError for a part that is not as it was written. Older files cannot tell."""

    def __init__(self, path: Path, file: Any) -> None:
        self._path, self._file = path, file
        header = file.metadata()
        self.format = int(header["format"])
        if self.format > FORMAT:
            raise FileError(path, "A newer ACT-R Workbench saved this run. Update to open it.")
        self._checksums = dict(json.loads(header.get("checksums", "{}")))
        if self._checksums and self._checksums.keys() != {"summary", *file.keys()}:
            raise ValueError
        self._verify("summary", header["summary"].encode())
        self.summary = RunSummary.model_validate_json(header["summary"])

    def _verify(self, name: str, data: Any) -> None:
        if self._checksums and self._checksums[name] != crc32(data):
            raise ValueError

    def array(self, name: str) -> Any:
        if self._file.get_slice(name).get_dtype().startswith(("BF", "F4", "F6_", "F8", "C")):
            raise ValueError  # Kinds of number that no run has, and that numpy may lack.
        array = self._file.get_tensor(name)
        self._verify(name, array.data)
        return array

    def group(self, prefix: str) -> Arrays:
        names = self._file.keys()
        return {n.removeprefix(prefix): self.array(n) for n in names if n.startswith(prefix)}

    def details(self) -> _Details:
        (size,) = self._file.get_slice("details").get_shape()
        _check_size(self._path, "text", size)
        return _Details.model_validate_json(self.array("details").tobytes())


def _check_size(path: Path, part: str, size: int) -> None:
    if size > MOST_MB[part] * 2**20:
        problem = f"The run's {part} is over the limit of {MOST_MB[part]:,} MB, so it is damaged."
        raise FileError(path, f"{problem} Use a backup, or train it again.")


@contextmanager
def _opened(path: Path) -> Iterator[_Reader]:
    try:
        if not path.is_file():
            raise OSError
        _check_size(path, "file", size := path.stat().st_size)
        with path.open("rb") as start:
            header = int.from_bytes(start.read(8), "little")
        if header > size:
            raise ValueError
        _check_size(path, "header", header)
        with safe_open(path, "numpy") as file:
            yield _Reader(path, file)
    except OSError:
        raise FileError(path, "The run cannot be read. Check its name and permissions.") from None
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        cause = "The run is damaged. Use a backup, or train it again."
        if not is_run_file(path):
            cause = f"This is not a run. The name of a run's file ends in {RUN_SUFFIX}."
        raise FileError(path, cause) from None
