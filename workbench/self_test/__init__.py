"""`workbench self-test`: tries every part of an installation, in a folder that is then deleted."""

import os
import time
from collections.abc import Callable
from contextlib import chdir
from tempfile import TemporaryDirectory

import typer


def self_test() -> None:
    """Try every part of this installation, the window included. It touches none of your files."""
    from workbench.self_test import checks  # Every other command imports this file.
    from workbench.gui.self_test import WindowChecks  # isort: skip

    window = WindowChecks()
    # The window comes first, as it does for users: on Windows, torch has failed to load after Qt.
    by_name: dict[str, Callable[[], str]] = {
        "window": window.open,
        "workspaces": window.visit_workspaces,
        "tabular agent": lambda: window.train("q"),
        "neural agent": lambda: window.train("dqn"),
        "save and reopen": window.save_and_reopen,
        "manual": window.read_manual,
        "closing": window.close,
        "examples": checks.examples,
        "search": checks.search,
        "sweep": checks.sweep,
        "cluster": checks.cluster,
        "people's trials": checks.peoples_trials,
        "fit": checks.fit,
        "each person": checks.each_person,
        "recovery": checks.recovery,
        "comparison": checks.comparison,
        "Python task": checks.python_task,
        "script": checks.script,
        "script as task": checks.script_task,
        "pyactr import": checks.pyactr_import,
        "debugger": checks.debugger,
        "figures": checks.figures,
        "report": checks.report,
        "modules": checks.modules,
        "engine": checks.engine,
    }
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
        os.environ["WORKBENCH_DATA"] = scratch
        failed = [name for name, check in by_name.items() if not _passes(name, check)]
    print(f"Failed: {', '.join(failed)}." if failed else f"All {len(by_name)} checks passed.")
    raise typer.Exit(1 if failed else 0)


def _passes(name: str, check: Callable[[], str]) -> bool:
    began = time.perf_counter()
    try:
        passed, found = True, check()
    except Exception as error:
        passed, found = False, f"{type(error).__name__}: {error}"
    seconds = time.perf_counter() - began
    print(f"{'ok' if passed else 'FAILED':7}{name:16}{seconds:5.1f} s  {found}", flush=True)
    return passed
