"""The terminal commands. Results go to standard output, everything else to standard error."""

from importlib import import_module
from typing import Annotated

import typer

# Each module's commands, in the order of the help.
_COMMANDS = {
    "projects": "examples new check export",
    "renaming": "rename",
    "running": "run",
    "script": "script",
    "participating": "participate",
    "debugging": "why diff",
    "training": "train resume",
    "results": "runs compare report",
    "stored": "results show apply label delete undelete restore-project",
    "figures": "figure",
    "findings": "audit induce",
    "experiments": "simulate fit",
    "fit_checks": "recover trade-offs compare-models",
    "sweeping": "sweep sweeps",
    "suite": "suite",
    "study": "study study-shuttle",
    "importing": "import",
    "script_task": "import-script",
    "tables": "table",
}
_HOMES = {name: module for module, names in _COMMANDS.items() for name in names.split()}
_ALIASES = {f"{name}-run": name for name in ("label", "delete", "undelete")}
_HOMES |= dict.fromkeys(_ALIASES, "stored")
_FUNCTIONS = {"import": "import_script", **_ALIASES}  # The others are named after their commands.


def app_for(word: str = "") -> typer.Typer:
    """Return the terminal's program. If `word` names a command, load only that, to start sooner."""
    app = typer.Typer(
        help="ACT-R Workbench. With no command, or with just a FILE, it opens the window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_options)
    if word == "--version":
        return app
    from workbench.cli.common import reporting_errors

    for name in [word] if word in _HOMES else _HOMES:
        module = import_module(f"workbench.cli.{_HOMES[name]}")
        if name == "table":
            app.add_typer(module.app, name=name)
        else:
            function = getattr(module, _FUNCTIONS.get(name, name.replace("-", "_")))
            # A script has options of its own.
            settings = {"ignore_unknown_options": name == "script"}
            add = app.command(name, hidden=name in _ALIASES, context_settings=settings)
            add(reporting_errors(function))
    return app


def _options(
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if show_version:
        from importlib.metadata import version

        from workbench.compiled import is_compiled

        print(version("actr-workbench"))
        engine = "compiled" if is_compiled() else "not compiled, so models run more slowly"
        print(f"The engine is {engine}.")
        raise typer.Exit


def __getattr__(name: str) -> typer.Typer:
    """Give `app`, with every command, only to those who ask for it."""
    if name != "app":
        raise AttributeError(f"module 'workbench.cli' has no attribute {name!r}")
    return app_for()
