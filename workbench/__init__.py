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
    "learning.audit.findings": "Finding",
    "project": "Project example_names open_project save_project",
    "project.assistance": "Assistant",
    "project.checking": "check_project",
    "project.renaming": "rename",
    "project.export": "export_model",
    "studies.analysis.auditing": "audit_run",
    "studies.calls": "run_model train finish resume",
    "studies.reporting.comparison": "compare",
    "studies.debugging.breakpoints": "Breakpoints",
    "studies.debugging.debugger": "debug debug_episode",
    "studies.debugging.difference": "first_difference",
    "studies.debugging.transitions": "transitions",
    "studies.experiments.calls": "simulate fit",
    "studies.experiments.figure": "results_figure",
    "studies.reporting.figures": "save_figure",
    "studies.analysis.induction": "induce Induction",
    "studies.reporting.report": "save_report",
    "studies.runs.run": "Run",
    "studies.reporting.run_figures": "curves_figure history_figure",
    "studies.runs.file": "load_run latest_run stored_runs save_run",
    "studies.runs.listing": "list_runs label_run delete_run undelete_run",
    "studies.reporting.run_tables": "run_table runs_table",
    "studies.training.seeds": "train_all with_seeds",
    "studies.pyactr_import.importing": "import_pyactr",
    "studies.suite": "run_suite",
    "studies.sweeps.figures": "sweep_figure",
    "studies.sweeps.file": "load_sweep stored_sweeps",
    "studies.sweeps.results": "Sweep",
    "studies.sweeps.running": "sweep resume_sweep",
    "studies.reporting.tidy": "save_csv",
    "studies.training.training": "Training",
    "tables.exporting": "trials_table means_table lexicon_table",
    "tables.importing": "import_trials import_human_data import_lexicon",
    "tables.reading": "read_table parse_table",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)
