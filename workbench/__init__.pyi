# The public names. Type checkers and editors read this file, and so does __init__.py.

from .debugger.breakpoints import Breakpoints
from .debugger.debugger import Debugger, debug, debug_episode
from .debugger.traces import first_difference, transitions
from .engine import Simulation, compile_model
from .errors import WorkbenchError
from .exchange.lisp_export import export_model
from .exchange.pyactr.importing import import_pyactr
from .exchange.scripts.importing import import_script
from .exchange.tables.exporting import lexicon_table, means_table, people_table, trials_table
from .exchange.tables.importing import import_human_data, import_lexicon, import_trials
from .exchange.tables.reading import parse_table, read_table
from .experiments.calls import compare_models, fit, fit_each, recover, simulate
from .experiments.cross_validation import ModelComparison
from .experiments.individual.results import IndividualFits
from .experiments.recovery import Recovery
from .experiments.results import Fit, Results, TradeOffs
from .experiments.stored import delete_result, label_result, list_results, load_result, save_result
from .experiments.sweeps.file import load_sweep, stored_sweeps
from .experiments.sweeps.results import Sweep
from .experiments.sweeps.running import resume_sweep, sweep
from .gui.participate.alone import participate
from .jobs import Cancelled, Progress
from .project import Project, example_names, open_project, save_project
from .project.assistance import Assistant
from .project.checking import check_project
from .project.renaming import rename
from .project.store import undelete_result
from .reports.comparison import RunComparison, compare
from .reports.contents import contents
from .reports.experiment_figure import results_figure
from .reports.figures import save_figure
from .reports.fit_figures import recovery_figure, trade_off_figure
from .reports.report import save_report
from .reports.run_figures import curves_figure, history_figure
from .reports.run_tables import run_table, runs_table
from .reports.sweep_figures import sweep_figure
from .tables import save_csv
from .training.audit.auditing import audit_run
from .training.audit.findings import Finding
from .training.calls import finish, resume, run_model, train, train_all, with_seeds
from .training.induction.induction import Induction, induce
from .training.runs.file import (
    delete_run,
    label_run,
    latest_run,
    list_runs,
    load_run,
    save_run,
    stored_runs,
    undelete_run,
)
from .training.runs.run import Run
from .training.suite import SuiteResults, run_suite
from .training.training import Training

__all__ = [
    "Assistant",
    "Breakpoints",
    "Cancelled",
    "Debugger",
    "Finding",
    "Fit",
    "IndividualFits",
    "Induction",
    "ModelComparison",
    "Progress",
    "Project",
    "Recovery",
    "Results",
    "Run",
    "RunComparison",
    "Simulation",
    "SuiteResults",
    "Sweep",
    "TradeOffs",
    "Training",
    "WorkbenchError",
    "audit_run",
    "check_project",
    "compare",
    "compare_models",
    "compile_model",
    "contents",
    "curves_figure",
    "debug",
    "debug_episode",
    "delete_result",
    "delete_run",
    "example_names",
    "export_model",
    "finish",
    "first_difference",
    "fit",
    "fit_each",
    "history_figure",
    "import_human_data",
    "import_lexicon",
    "import_pyactr",
    "import_script",
    "import_trials",
    "induce",
    "label_result",
    "label_run",
    "latest_run",
    "lexicon_table",
    "list_results",
    "list_runs",
    "load_result",
    "load_run",
    "load_sweep",
    "means_table",
    "open_project",
    "parse_table",
    "participate",
    "people_table",
    "read_table",
    "recover",
    "recovery_figure",
    "rename",
    "results_figure",
    "resume",
    "resume_sweep",
    "run_model",
    "run_suite",
    "run_table",
    "runs_table",
    "save_csv",
    "save_figure",
    "save_project",
    "save_report",
    "save_result",
    "save_run",
    "simulate",
    "stored_runs",
    "stored_sweeps",
    "sweep",
    "sweep_figure",
    "trade_off_figure",
    "train",
    "train_all",
    "transitions",
    "trials_table",
    "undelete_result",
    "undelete_run",
    "with_seeds",
]
