"""What the commands share: arguments, error reporting and Ctrl+C."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.errors import Diagnostic, FileError, SettingError, WorkbenchError
from workbench.experiments.sweeps.values import parse_value
from workbench.files import check_unused
from workbench.jobs import Cancelled, Progress
from workbench.project import SUFFIX, Project, open_project
from workbench.project.checking import check_project, has_errors
from workbench.project.relevance import Work, changed_for

FAULTY_FILE, WRONG_CALL, INTERRUPTED = 1, 2, 130

File = Annotated[
    str, typer.Argument(metavar="FILE", help="A project, a model, a POMDP or an example's name.")
]
TaskName = Annotated[str | None, typer.Option("--task", metavar="NAME", help="One of its tasks.")]
Changes = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Change a setting or a :parameter this once."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Workers = Annotated[
    int | None,
    typer.Option(min=1, max=1024, metavar="N", help="Local processes; by default one a core."),
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
Trust = Annotated[bool, typer.Option("--trust", help="Agree to run a Python task or agent.")]
ActrHome = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", exists=True, file_okay=False, help="What ACT-R: means in a file's name."
    ),
]


def tell(message: object) -> None:
    print(message, file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"warning: {warning}")


def reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    """Wrap a command, so that an error gives a message and an exit status."""

    @wraps(command)
    def guarded(**arguments: Any) -> None:
        for stream in (sys.stdout, sys.stderr):
            # The name of a file or a folder need not be UTF-8.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        try:
            command(**arguments)
        except WorkbenchError as error:
            place = f"{arguments['file']}: " if "file" in arguments else ""
            tell(error if isinstance(error, FileError) else f"{place}error: {error}")
            raise typer.Exit(FAULTY_FILE) from None
        except Cancelled:
            tell("Stopped. Nothing was written.")
            raise typer.Exit(INTERRUPTED) from None

    return guarded


def report(file: str, diagnostics: list[Diagnostic], show: Callable[[str], None] = tell) -> None:
    """Show diagnostics, and exit if any is an error."""
    for diagnostic in diagnostics:
        show(f"{file}:{diagnostic}")
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise typer.Exit(FAULTY_FILE)


def prepare(
    file: str,
    assignments: list[str] | None,
    work: Sequence[Work],
    trust: bool = False,
    **options: Any,
) -> Project:
    """Open a project, apply the command's options to it, and check it. See `changed_for`."""
    project = open_project(file)
    if model := options.pop("model_name", None):  # Another model's errors must not matter.
        with wrong_call():
            project = project.changed(model_name=model)
    if has_errors(project):
        report(file, check_project(project))
    changes = {key: value for key, value in options.items() if value is not None}
    changes |= parse_changes(assignments)
    with wrong_call():
        project = changed_for(project, changes, *work)
    report(file, check_project(project, "train" in work or not work))
    return project.trusting() if trust else project


def check_outputs(overwrite: bool, *outputs: tuple[Path | None, Sequence[str]]) -> None:
    """Check the files that a command is asked to write, each given with its possible suffixes.

    Every command calls this before its work, so that a slip costs neither that work nor a file.
    """
    given = [(path, kinds) for path, kinds in outputs if path]
    for at, (path, kinds) in enumerate(given):
        if kinds and path.suffix.lower()[1:] not in kinds:
            raise typer.BadParameter(f"{path} must end in .{' or .'.join(kinds)}.")
        if path.resolve() in (earlier.resolve() for earlier, _ in given[:at]):
            raise typer.BadParameter(f"{path} is named twice. Give each file its own name.")
        if not overwrite:
            check_unused(path)


def assignment_parts(assignment: str, option: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals:
        raise typer.BadParameter(f"{assignment} has no value. Write KEY=VALUE.", param_hint=option)
    return key.strip(), text


def parse_changes(assignments: list[str] | None) -> dict[str, Any]:
    """Return the keys and values that were given with `--set`."""
    pairs = (assignment_parts(each, "--set") for each in assignments or ())
    return {key: parse_value(text) for key, text in pairs}


def project_path(path: Path) -> Path:
    """Return the path of a new project, with the usual suffix if it has none."""
    return path if path.suffix else path.parent / f"{path.name}{SUFFIX}"


@contextmanager
def wrong_call() -> Iterator[None]:
    """Report a refused setting as a fault of the command, and not of the file."""
    try:
        yield
    except SettingError as error:
        tell(f"error: {error}")
        raise typer.Exit(WRONG_CALL) from None


@contextmanager
def cancel_on_interrupt(progress: Progress) -> Iterator[Progress]:
    """Let Ctrl+C cancel the work, so that it stops between batches and nothing is lost."""
    previous = signal.signal(signal.SIGINT, lambda *_: progress.cancel(hurry=progress.cancelled))
    try:
        yield progress
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def progress_bar(hidden: bool = False) -> Iterator[Progress]:
    """Yield a `Progress` that is drawn on a terminal, and that Ctrl+C cancels."""
    from rich import console
    from rich import progress as bars

    stderr, message = console.Console(stderr=True), ""
    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
    hidden = hidden or not stderr.is_terminal
    bar = bars.Progress(
        "{task.description}", *columns, console=stderr, transient=True, disable=hidden
    )
    line = bar.add_task("", visible=False)

    def show(progress: Progress) -> None:
        nonlocal message
        if message != (message := progress.message) and message:
            tell(message)
        if not hidden:
            unit, done, total = progress.unit.capitalize(), progress.done, progress.total
            bar.update(line, description=unit, completed=done, total=total, visible=True)

    with cancel_on_interrupt(Progress(show)) as progress, bar:
        yield progress
