"""A run's numbers, and a list of runs, as tidy tables."""

from collections.abc import Callable, Iterable, Iterator
from math import inf
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError, suggest
from workbench.learning.agents.base import Arrays
from workbench.tables import Table, make_table
from workbench.training.runs.file import ListedRun
from workbench.training.runs.run import Run
from workbench.training.value_table import ValueTable


def curves_table(curves: Arrays) -> Table:
    """Return a table with a row for each training episode."""
    return _columns(
        {"episode": np.arange(1, len(curves["steps"]) + 1)} | dict(sorted(curves.items()))
    )


def _columns(arrays: Arrays) -> Table:
    import pandas as pd

    return pd.DataFrame(arrays)


def values_table(table: ValueTable) -> Table:
    """Return a row for each action in each state. One that is not offered there has no value."""

    def rows() -> Iterator[tuple[Any, ...]]:
        for row, (state, values) in enumerate(zip(table.states, table.values, strict=True)):
            greedy = int(values.argmax())
            for at, value in enumerate(values.tolist()):
                yield row + 1, *state, table.actions[at], _offered(value), at == greedy

    return make_table(["state", *table.features, "action", "value", "greedy"], rows())


def history_table(table: ValueTable, row: int | None = None) -> Table:
    """Return a row for each sample of each value: of one state, or of all."""
    chosen = table.recorded_rows() if row is None else [row]
    rows = (
        (row + 1, *table.states[row], action, episode, _offered(value))
        for row in chosen
        for episodes, values in [table.history_of(row)]
        for action, course in zip(table.actions, values.T.tolist(), strict=True)
        for episode, value in zip(episodes.tolist(), course, strict=True)
    )
    return make_table(["state", *table.features, "action", "episode", "value"], rows)


def _offered(value: float) -> float | None:
    return None if value == -inf else value


def findings_table(run: Run) -> Table:
    if not run.summary.is_audited:  # An empty table would say that nothing is wrong.
        raise WorkbenchError("This run has no audit, so there are no findings to export.")
    table, blank = run.table, (None,) * (1 + len(run.table.features))
    rows = (
        (
            finding.kind,
            *(blank if finding.row is None else (finding.row + 1, *table.states[finding.row])),
            finding.rule,
            finding.feature,
            finding.message,
        )
        for finding in run.findings
    )
    return make_table(
        ["kind", "state", *table.features, "rule", "missing_feature", "message"], rows
    )


TABLES: dict[str, Callable[[Run], Table]] = {
    "curves": lambda run: curves_table(run.curves),
    "evaluations": lambda run: _columns(
        {name: run.evaluations[name] for name in ("episode", *sorted(run.evaluations))}
    ),
    "values": lambda run: values_table(run.table),
    "history": lambda run: history_table(run.table),
    "findings": findings_table,
}


def run_table(run: Run, name: str) -> Table:
    """Return one of a run's tables.

    Parameters
    ----------
    run
        The run.
    name
        "curves", "evaluations", "values", "history" or "findings".

    Returns
    -------
    pandas.DataFrame
        A row for each episode, test, value, sample of a value, or finding of the audit.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> curves = workbench.run_table(run, "curves")
    >>> len(curves), "return" in curves
    (50, True)
    """
    if name not in TABLES:
        remedy = suggest(name, TABLES, f"The tables are {', '.join(TABLES)}.")
        raise WorkbenchError(f"A run has no table called {name}. {remedy}")
    return run.annotated(TABLES[name](run))


def runs_table(runs: Iterable[ListedRun]) -> Table:
    """Return a table with a row for each stored run.

    Parameters
    ----------
    runs
        The `runs` of `list_runs`.

    Returns
    -------
    pandas.DataFrame
        Each run's task, agent, seed, results and file.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> run = workbench.train(project, task="1-stim", episodes=20)
    >>> listed = workbench.list_runs(project).runs
    >>> workbench.runs_table(listed)["task"].tolist()
    ['1-stim']
    """
    plain = "task agent seed episodes planned_episodes steps cpu_seconds learned_at".split()
    outcome = {"return": "total_reward", "steps": "steps", "accuracy": "accuracy"}
    parts = {
        f"{who}_{name}": (who, key)
        for who in ("greedy", "reference")
        for name, key in outcome.items()
    }
    parts |= {
        name: ("audit", name) for name in ("states", "spurious", "spurious_on_path", "aliased")
    }
    last = "held_out_accuracy queries condition note".split()
    rows = [
        (
            summary.name,
            run.state,
            summary.started.isoformat(timespec="seconds"),
            *(getattr(summary, name) for name in plain),
            *(getattr(getattr(summary, part), name, None) for part, name in parts.values()),
            *(getattr(summary, name) for name in last),
            run.path.name,
        )
        for run in runs
        for summary in [run.summary]
    ]
    return make_table(["name", "status", "started", *plain, *parts, *last, "file"], rows)
