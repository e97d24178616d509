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
_EXPORTS = {
    "engine": "Simulation compile_model",
    "errors": "WorkbenchError",
    "training.audit.findings": "Finding",
    "project": "Project example_names open_project save_project",
    "project.assistance": "Assistant",
    "project.checking": "check_project",
    "project.renaming": "rename",
    "exchange.lisp_export": "export_model",
    "training.audit.auditing": "audit_run",
    "training.calls": "run_model train finish resume train_all with_seeds",
    "reports.comparison": "compare",
    "debugger.breakpoints": "Breakpoints",
    "debugger.debugger": "debug debug_episode",
    "debugger.difference": "first_difference",
    "debugger.transitions": "transitions",
    "experiments.calls": "simulate fit",
    "reports.experiment_figure": "results_figure",
    "reports.figures": "save_figure",
    "training.induction.induction": "induce Induction",
    "reports.report": "save_report",
    "training.runs.run": "Run",
    "reports.run_figures": "curves_figure history_figure",
    "training.runs.file": "load_run latest_run stored_runs save_run "
    "list_runs label_run delete_run undelete_run",
    "reports.run_tables": "run_table runs_table",
    "jobs": "Progress Cancelled",
    "exchange.pyactr.importing": "import_pyactr",
    "training.suite": "run_suite",
    "reports.sweep_figures": "sweep_figure",
    "experiments.sweeps.file": "load_sweep stored_sweeps",
    "experiments.sweeps.results": "Sweep",
    "experiments.sweeps.running": "sweep resume_sweep",
    "tables": "save_csv",
    "training.training": "Training",
    "exchange.tables.exporting": "trials_table means_table lexicon_table",
    "exchange.tables.importing": "import_trials import_human_data import_lexicon",
    "exchange.tables.reading": "read_table parse_table",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
