"""Imports a script, in a process of its own and within a time limit."""

import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from workbench.errors import FileError
from workbench.exchange.pyactr.script import compile_script, run_script
from workbench.exchange.pyactr.source import ScriptModel
from workbench.exchange.pyactr.stimuli import task_of
from workbench.exchange.pyactr.writing import ModelWriter, Note
from workbench.files import storable
from workbench.jobs import Progress, WorkerLost
from workbench.jobs.local import LocalPool
from workbench.names import counted
from workbench.project import Project
from workbench.project.schema import ProjectSettings

DEFAULT_SECONDS = 30.0
WARNING = "Importing runs the script, and a script can do whatever you can do on this computer."

_WRITING_SECONDS = 60  # Allowed on top of the script's own time.


class ImportedScript(NamedTuple):
    project: Project
    notes: list[Note]
    rules: dict[str, str]  # The project's name for each of the script's rules that it runs.
    left_out: int  # Of its rules.
    chunks: int  # In memory.
    has_errors: bool  # If so, the notes list them.

    def summary(self) -> str:
        counts = len(self.rules), self.chunks, len(self.project.model_task.screens)
        text = ", ".join(map(counted, counts, ("rule", "chunk", "screen")))
        return text + f"; {counted(self.left_out, 'rule')} left out" * bool(self.left_out)


def import_pyactr(
    script: str | Path,
    *,
    trust: bool = False,
    time_limit: float = DEFAULT_SECONDS,
    arguments: Sequence[str] = (),
) -> ImportedScript:
    r"""Run a pyactr script up to its first simulation, and return its model as a project.

    Parameters
    ----------
    script
        A Python file or a Jupyter notebook.
    trust
        Whether you agree to run it. It can do whatever you can do on this computer.
    time_limit
        How many seconds it may take.
    arguments
        Its command-line arguments.

    Returns
    -------
    ImportedScript
        The `project`, the new names of its `rules`, and `notes` on where it may differ.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("model.py").write_text(
    ...     "import pyactr\n"
    ...     "model = pyactr.ACTRModel()\n"
    ...     "model.productionstring('the end', '=g> step last ==> ~g>')"
    ... )
    >>> workbench.import_pyactr("model.py", trust=True).rules
    {'the end': 'the-end'}
    """
    if not trust:
        compile_script(Path(script))  # A file that cannot run is better told of first.
        remedy = "If you trust it, add --trust in the terminal, or trust=True in Python."
        raise FileError(script, f"{WARNING} {remedy}")
    return import_trusted(Path(script), Progress(), time_limit, arguments)


def import_trusted(
    script: Path,
    progress: Progress,
    seconds: float = DEFAULT_SECONDS,
    arguments: Sequence[str] = (),
) -> ImportedScript:
    """Run the script in a process of its own, and return what it defines as a project."""
    compile_script(script)
    deadline = time.monotonic() + seconds + _WRITING_SECONDS

    def check_time(_: Progress) -> None:
        if time.monotonic() > deadline:
            raise FileError(
                script, "The import took too long, and was stopped. Raise the time limit."
            )
        progress.check()

    try:
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            LocalPool(1, attempts=1) as pool,
        ):
            job = script.resolve(), seconds, arguments, Path(scratch)
            return pool.map(_import_here, [job], Progress(check_time))[0]
    except WorkerLost:
        problem = "The script ended its own process, or ran out of memory. Try it in Python."
        raise FileError(script, problem) from None


def _import_here(job: tuple[Path, float, Sequence[str], Path], _: Progress) -> ImportedScript:
    path = job[0]
    simulation, remarks = run_script(*job)
    try:
        source = ScriptModel(simulation, remarks)
        task = task_of(simulation, remarks)
        writer = ModelWriter(source)
        text, notes = writer.write(storable(path.stem), storable(path.name), task)
    except Exception as error:  # A script can leave anything at all in its model.
        problem = f"The script ran, but the importer cannot convert its model ({error!s:.200})."
        remedy = "If it works with pyactr 0.3, the fault is the importer's: please report it."
        raise FileError(path, f"{problem} {remedy}") from error
    settings: dict[str, Any] = {
        "description": f"Imported from the pyactr script {path.name}.",
        "model": text.encode(errors="replace").decode(),
        "tasks": {"stimuli": task} if task else {},
    }
    project = Project(ProjectSettings(**settings), storable(path.stem))
    notes += [
        Note(f"Line {d.line} of the model: {d.message}") for d in project.checked().diagnostics
    ]
    rules = {rule.name: writer.rules.name(rule) for rule in source.rules}
    left_out = len(source.all_rules) - len(rules)
    return ImportedScript(
        project, notes, rules, left_out, len(source.memory), project.checked().has_errors
    )
