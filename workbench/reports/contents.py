"""What there is to show of any result. The window, the terminal and Python all read this."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias, cast

from workbench.experiments.cross_validation import ModelComparison
from workbench.experiments.individual.results import IndividualFits
from workbench.experiments.individual.sequences import person_of
from workbench.experiments.recovery import Recovery
from workbench.experiments.results import Fit, Results
from workbench.experiments.stored import kind_of, load_result
from workbench.experiments.sweeps.results import Sweep
from workbench.project.results import Result
from workbench.reports import experiment_contents
from workbench.reports.comparison import RunComparison, compare
from workbench.reports.parts import Contents, with_caveats
from workbench.reports.run_contents import comparison_contents, run_contents
from workbench.reports.side_by_side import side_by_side
from workbench.reports.sweep_contents import sweep_contents
from workbench.training.runs.file import RUNS
from workbench.training.runs.run import Run

Source: TypeAlias = Result | str | Path

# Each kind's heading, and the function that gives its contents without the caveats. That must be
# quick, so it draws nothing and makes no table yet.
_KINDS: dict[type[Result], tuple[str, Callable[[Any], Contents]]] = {
    Run: ("Training run", run_contents),
    Sweep: ("Sweep", sweep_contents),
    Results: ("Simulation", experiment_contents.simulation_contents),
    Fit: ("Group fit", experiment_contents.fit_contents),
    IndividualFits: ("Each person", experiment_contents.individual_contents),
    Recovery: ("Recovery", experiment_contents.recovery_contents),
    ModelComparison: ("Comparison", experiment_contents.models_contents),
}


def result_heading(result: Result) -> str:
    """Return what a result is in a word or two, as its tab or its part of a report is called."""
    person = person_of(result.project) if isinstance(result, Results) else ""
    return f"Participant {person:.20}" if person else _KINDS[type(result)][0]


def contents(result: Source | Sequence[Source] | RunComparison) -> Contents:
    """Return the answer, the figures and the tables of any result.

    Parameters
    ----------
    result
        A result of any kind, its file, or what `compare` returned. A list of results is compared.

    Returns
    -------
    Contents
        Its `figure(name, **options)` draws a figure, and its `table(name)` gives a data frame.

    Examples
    --------
    >>> found = workbench.contents(workbench.simulate("fan-effect", participants=3, workers=0))
    >>> [table.name for table in found.tables]
    ['means', 'trials', 'quantiles']
    >>> workbench.save_figure(found.figure("means", width=170, size_unit="mm"), "fan.pdf")
    """
    if isinstance(result, Result):
        return with_caveats(_KINDS[type(result)][1](result), result.warnings, result.header.caveats)
    if isinstance(result, RunComparison):
        return with_caveats(comparison_contents(result), result.warnings)
    if isinstance(result, str | Path):
        return contents(load_result(result))
    if all(kind_of(each) is RUNS for each in result):
        return contents(compare(cast(Any, result)))
    found = side_by_side([r if isinstance(r, Result) else kind_of(r).load(r) for r in result])
    return with_caveats(found, found.warnings)
