"""ACT-R Workbench from Python.

>>> import workbench
>>> run = workbench.train("lexical-decision", task="1-stim", seed=1)
>>> run.summary.greedy.rules
('retrieving', 'lexeme-retrieved', 'finished')
"""

from importlib import import_module
from typing import Any

from workbench.compiled import prefer_compiled

prefer_compiled()

# Imported on first use, so that each command loads only what it needs.
_HOMES = {
    "WorkbenchError": "errors",
    "Simulation": "engine",
    "compile_model": "engine",
    "Project": "project",
    "example_names": "project",
    "open_project": "project",
    "save_project": "project",
    "check_project": "project.checking",
    "run_model": "studies.calls",
    "train": "studies.calls",
    "finish": "studies.calls",
    "resume": "studies.calls",
    "train_all": "studies.seeds",
    "with_seeds": "studies.seeds",
    "Training": "studies.training",
    "Run": "studies.run",
    "load_run": "studies.run_file",
    "latest_run": "studies.run_file",
    "stored_runs": "studies.run_file",
    "audit_run": "studies.auditing",
    "Finding": "learning.audit.findings",
    "induce": "studies.induction",
    "Induction": "studies.induction",
    "list_runs": "studies.run_list",
    "label_run": "studies.run_list",
    "delete_run": "studies.run_list",
    "undelete_run": "studies.run_list",
    "save_run": "studies.run_file",
    "compare": "studies.comparison",
    "save_report": "studies.report",
    "save_figure": "studies.figures",
    "save_csv": "studies.tidy",
    "run_table": "studies.run_tables",
    "runs_table": "studies.run_tables",
    "curves_figure": "studies.run_figures",
    "history_figure": "studies.run_figures",
    "debug": "studies.debugging.debugger",
    "debug_episode": "studies.debugging.debugger",
    "Breakpoints": "studies.debugging.breakpoints",
    "first_difference": "studies.debugging.difference",
    "transitions": "studies.debugging.transitions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
