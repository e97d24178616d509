"""A project's runs as a list: naming them, deleting them and bringing them back."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from workbench.errors import FileError, WorkbenchError
from workbench.files import unused, write_atomically
from workbench.project import Project
from workbench.training.runs.file import (
    RUN_SUFFIX,
    is_run_file,
    load_run,
    read_summary,
    runs_folder,
    save_run,
    spare_folder,
    stored_runs,
)
from workbench.training.runs.lock import holding, is_being_trained
from workbench.training.runs.run import LONGEST_NAME, LONGEST_NOTE, Run, RunSummary

_BIN = "deleted"


class ListedRun(NamedTuple):
    path: Path
    summary: RunSummary
    running: bool = False  # In some window or terminal, right now.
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
    """It reads only the head of each file."""
    summaries, damaged = {}, []
    for path in _deleted_runs(project) if deleted else stored_runs(project):
        try:
            summaries[path] = read_summary(path)
        except FileError as error:
            damaged.append(error)
    earlier = {stage.file for summary in summaries.values() for stage in summary.earlier}
    runs = [ListedRun(p, s, is_being_trained(s), p.name in earlier) for p, s in summaries.items()]
    return RunList(runs, damaged)


def label_run(path: str | Path, name: str | None = None, note: str | None = None) -> Run:
    """Give a stored run a name, a note or both. They are kept in its file."""
    labels = {"name": name and " ".join(name.split()), "note": note}
    for (key, text), most in zip(labels.items(), (LONGEST_NAME, LONGEST_NOTE), strict=True):
        if text and len(text) > most:
            raise WorkbenchError(f"The {key} is over the limit of {most:,} characters. Shorten it.")
    given = {k: t.encode(errors="replace").decode() for k, t in labels.items() if t is not None}
    with holding(read_summary(Path(path)), path):
        run = load_run(path)  # Not before: its training may have ended during the wait.
        return save_run(replace(run, summary=run.summary.model_copy(update=given)), path)


def copy_run(path: Path, folder: Path) -> Path:
    try:
        write_atomically(folder / path.name, path.read_bytes())
    except OSError as error:
        raise FileError(path, f"The run cannot be copied ({error.strerror}).") from None
    return folder / path.name


def delete_run(path: str | Path) -> Path:
    """Move a run, even a damaged one, to the folder `deleted` beside it. Return where it is."""
    path = Path(path)
    if not (is_run_file(path) and path.is_file()):
        raise FileError(path, f"There is no such run. Name a file that ends in {RUN_SUFFIX}.")
    try:
        summary = read_summary(path)
    except FileError:
        summary = None
    with holding(summary, path) if summary else nullcontext():
        return _move(path, path.parent / _BIN)


def _deleted_runs(project: Project) -> list[Path]:
    folder = runs_folder(project)
    places = folder / _BIN, spare_folder(folder) / _BIN
    return sorted(path for place in places for path in place.glob(f"*{RUN_SUFFIX}"))


def undelete_run(path: str | Path) -> Path:
    """`path` is what `delete_run` returned."""
    path = Path(path).absolute()
    if path.parent.name != _BIN:
        raise FileError(path, f"This run has not been deleted. Name one in the folder {_BIN}.")
    return _move(path, path.parent.parent)


def _move(path: Path, folder: Path) -> Path:
    try:
        folder.mkdir(exist_ok=True)
        return path.rename(unused(folder / path.name))
    except OSError as error:
        problem = f"The run cannot be moved ({error.strerror}). Check its folder's permissions."
        raise FileError(path, problem) from None
