"""The terminal commands. Results go to standard output, everything else to standard error."""

from importlib.metadata import version
from typing import Annotated

import typer

from workbench.cli import (
    debugging,
    experiments,
    findings,
    importing,
    projects,
    renaming,
    results,
    running,
    study,
    sweeping,
    tables,
    training,
)
from workbench.cli.common import reporting_errors

app = typer.Typer(
    help="ACT-R Workbench. With no command, or with just a FILE, it opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for command in (
    projects.examples,
    projects.new,
    projects.check,
    projects.export,
    renaming.rename,
    running.run,
    debugging.why,
    debugging.diff,
    training.train,
    training.resume,
    results.runs,
    results.compare,
    results.report,
    results.label_run,
    results.delete_run,
    results.undelete_run,
    results.restore_project,
    findings.audit,
    findings.induce,
    experiments.simulate,
    experiments.fit,
    sweeping.sweep,
    sweeping.sweeps,
    study.study,
    study.study_shuttle,
):
    app.command()(reporting_errors(command))
app.command("import")(reporting_errors(importing.import_script))
app.add_typer(tables.app, name="table")


@app.callback(invoke_without_command=True)
def options(
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if show_version:
        print(version("actr-workbench"))
        raise typer.Exit
