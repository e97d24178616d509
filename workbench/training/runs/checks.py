"""What must hold of a run that was read from a file, before anything is done with it."""

import numpy as np

from workbench.learning.agents.base import Arrays
from workbench.learning.controller import Controller
from workbench.training.runs.run import MEASURES, Run, RunSummary
from workbench.training.value_table import ValueTable

_EVALUATED = ("episode", "solved", "return", *(f"reference_{name}" for name in MEASURES))
_LARGEST = 1e100  # Far beyond any return, and safe to square and add up.


def check_run(run: Run) -> None:
    """Raise ValueError or KeyError unless its parts agree with each other."""
    check_curves(run.summary, run.curves, run.evaluations)
    _check_table(run.table)
    rows = range(len(run.table.states))
    _require(all(finding.row is None or finding.row in rows for finding in run.findings))
    if run.controller:
        _check_controller(run.controller)


def check_curves(summary: RunSummary, curves: Arrays, evaluations: Arrays) -> None:
    episodes = evaluations["episode"]
    _require(summary.episodes <= summary.planned_episodes)
    _require({curves[name].shape for name in (*MEASURES, *curves)} == {(summary.episodes,)})
    _require(
        {evaluations[name].shape for name in (*_EVALUATED, *evaluations)} == {(episodes.size,)}
    )
    for values in (*curves.values(), *evaluations.values()):
        _require(values.dtype.kind == "i" or values.dtype == np.float64)
        _require(-_LARGEST < values.min(initial=0) <= values.max(initial=0) < _LARGEST)
    _require(episodes.dtype.kind == "i" and (np.diff(episodes, prepend=0) > 0).all())
    _require(episodes.max(initial=0) <= summary.episodes)
    _require(("queries" in curves) <= (summary.queries is not None))


def _check_table(table: ValueTable) -> None:
    _require(table.actions and table.values.dtype == np.float64)
    _require(set(map(len, table.states)) <= {len(table.features)})
    if history := table.history:
        _require(all(-1 <= row < len(table.states) for row in history.rows))
        for sample in history.samples:
            _require(sample.shape[1:] == (len(table.actions),) and sample.dtype == np.float64)


def _check_controller(controller: Controller) -> None:
    actions, regions, edges = controller
    numbers = {region.number for region in regions}
    _require(actions and all(len(region.actions) == len(actions) for region in regions))
    _require(all({edge.source, edge.target} <= numbers for edge in edges))
    shares = [n for r in regions for n in (r.share, r.first, r.explores, r.belief, *r.actions)]
    shares += [n for edge in edges for n in (edge.probability, edge.share)]
    _require(all(-0.001 <= share <= 1.001 for share in shares))


def _require(holds: object) -> None:
    if not holds:
        raise ValueError
