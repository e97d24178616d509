"""Stored runs: one safetensors file each, with arrays and JSON and nothing that can be run."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import safetensors.numpy
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open

from workbench.errors import FileError
from workbench.files import data_folder, write_atomically
from workbench.learning.agents.base import Arrays
from workbench.learning.audit.findings import Finding
from workbench.learning.controller import Controller
from workbench.project import Project, open_project
from workbench.studies.goal_view import GoalView
from workbench.studies.run import MEASURES, Run, RunSummary
from workbench.studies.value_table import ValueTable

RUN_SUFFIX = ".actrrun"
FORMAT = 1


def runs_folder(project: Project) -> Path:
    """`NAME.runs` beside the project, or in the user's data folder if it has no file."""
    if project.path:
        return project.path.with_suffix(".runs")
    return data_folder() / f"{project.name}.runs"


def run_name(run: Run) -> str:
    """A file name of its own. Names sort by time, finely enough to keep quick stages in order."""
    summary = run.summary
    title = re.sub(r"[^\w-]+", "_", f"{summary.task:.40}-{summary.agent}-seed{summary.seed}")
    time = f"{summary.started:%Y%m%d-%H%M%S}{summary.started.microsecond // 1000:03}"
    return f"{time}-{title}-{uuid4().hex[:6]}{RUN_SUFFIX}"


def store_run(run: Run, project: Project) -> Run:
    """Add a run to its project's, or if that folder cannot be written, to the user's data."""
    name = run_name(run)
    try:
        return save_run(run, runs_folder(project) / name)
    except FileError:
        return save_run(run, runs_folder(replace(project, path=None)) / name)


def save_run(run: Run, path: Path) -> Run:
    groups = {"curves": run.curves, "evaluations": run.evaluations, "agent": run.agent_state}
    arrays = {f"{group}.{name}": a for group, named in groups.items() for name, a in named.items()}
    arrays["table.values"] = run.table.values
    details: dict[str, Any] = {
        "project": run.project_text,
        "controller": run.controller,
        "table": run.table[:3],
        "env": run.environment_state,
        "goals": run.goals,
        "findings": [finding.model_dump() for finding in run.findings],
    }
    arrays["details"] = np.frombuffer(json.dumps(details).encode(), np.uint8)
    header = {"format": str(FORMAT), "summary": run.summary.model_dump_json()}
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    write_atomically(path, safetensors.numpy.save(contiguous, header))
    return replace(run, path=path)


def stored_runs(project: Project) -> list[Path]:
    """Oldest first."""
    return sorted(runs_folder(project).glob(f"*{RUN_SUFFIX}"))


def latest_run(project: Project, stopped: bool = False) -> Run:
    """With `stopped`, the latest that was stopped."""
    paths = reversed(stored_runs(project))
    if path := next((p for p in paths if not stopped or read_summary(p).status == "stopped"), None):
        return load_run(path)
    problem = "It has no stopped run." if stopped else "It has no runs yet."
    raise FileError(project.path or project.name, f"{problem} Train an agent first.")


def find_run(name: Run | str | Path, stopped: bool = False) -> Run:
    """A run, its file, or a project or example that stands for its latest run."""
    if isinstance(name, Run):
        return name
    is_run = Path(name).suffix.lower() == RUN_SUFFIX
    return load_run(name) if is_run else latest_run(open_project(name), stopped)


def read_summary(path: Path) -> RunSummary:
    with _opened(path) as (_, summary):
        return summary


def load_run(path: str | Path) -> Run:
    path = Path(path)
    with _opened(path) as (file, summary):
        names = file.keys()

        def group(prefix: str) -> Arrays:
            inside = [name for name in names if name.startswith(prefix)]
            return {name.removeprefix(prefix): file.get_tensor(name) for name in inside}

        details = json.loads(file.get_tensor("details").tobytes())
        features, actions, states = details["table"]
        values = file.get_tensor("table.values").reshape(len(states), len(actions))
        table = ValueTable(tuple(features), tuple(actions), tuple(map(tuple, states)), values)
        findings = tuple(map(Finding.model_validate, details.get("findings", ())))
        arrays = group("curves."), group("evaluations.")
        run = Run(
            summary, details["project"], *arrays, table, group("agent."), details["env"], path
        )
        drawn = details.get("controller")
        controller = TypeAdapter(Controller).validate_python(drawn) if drawn else None
        credited = details.get("goals")
        goals = TypeAdapter(GoalView).validate_python(credited) if credited else None
        return _whole(replace(run, findings=findings, controller=controller, goals=goals))


def _whole(run: Run) -> Run:
    """Raise ValueError unless a run's parts agree with each other."""
    curves = {run.curves[name].shape for name in (*MEASURES, *run.curves)}
    evaluated = ("episode", "solved", "return", *(f"reference_{name}" for name in MEASURES))
    evaluations = {run.evaluations[name].shape for name in evaluated}
    rows = range(len(run.table.states))
    if (
        curves != {(run.summary.episodes,)}
        or evaluations != {(run.evaluations["episode"].size,)}
        or not isinstance(run.project_text, str)
        or any(finding.row is not None and finding.row not in rows for finding in run.findings)
    ):
        raise ValueError
    return run


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, RunSummary]]:
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata()
            if int(header["format"]) > FORMAT:
                raise FileError(path, "A newer ACT-R Workbench saved this run. Update to open it.")
            yield file, RunSummary.model_validate_json(header["summary"])
    except OSError:
        raise FileError(path, "The run cannot be read. Check its name and permissions.") from None
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        cause = "The run is damaged. Use a backup, or train it again."
        if path.suffix.lower() != RUN_SUFFIX:
            cause = f"This is not a run. The name of a run's file ends in {RUN_SUFFIX}."
        raise FileError(path, cause) from None
