"""The answers, figures and tables of a training run, and of several compared."""

from functools import partial
from statistics import median

from workbench.names import counted
from workbench.reports.comparison import RunComparison
from workbench.reports.parts import Contents, NamedTable
from workbench.reports.run_figures import run_plot
from workbench.reports.run_tables import run_table
from workbench.training.runs.run import Run
from workbench.training.verdict import verdict_of


def run_contents(run: Run) -> Contents:
    """Return a run's verdict, curves and tables."""
    titles = {"curves": "Episodes", "evaluations": "Evaluations", "values": "Values"}
    titles |= {"history": "History"} | ({"findings": "Findings"} if run.summary.is_audited else {})
    tables = [NamedTable("outcome", "At the end", lambda: run.annotated(run._overview()))]
    tables += [NamedTable(n, text, partial(run_table, run, n), True) for n, text in titles.items()]
    verdict = verdict_of(run)
    return Contents(verdict.sentence, [run_plot(run)], tables, gravity=verdict.gravity)


def comparison_contents(comparison: RunComparison) -> Contents:
    """Return how many of the runs learned and how soon, with their mean curves."""
    runs = [run for group in comparison.groups for run in group.runs]
    learned = [run.learned_at for run in runs if run.learned_at is not None]
    answer = f"{len(learned):,} of {counted(len(runs), 'run')} learned"
    figures = {group.label: group.figures() for group in comparison.groups}
    sure = {k: f["median_learned_at"] for k, f in figures.items() if f["learned"] == f["seeds"]}
    if len(figures) == 1 and learned:
        answer += f", at a median of episode {median(learned):,.0f}"
    elif [*sure.values()].count(min(sure.values(), default=None)) == 1:
        label = min(sure, key=sure.__getitem__)
        answer += f". Soonest with every seed: {label}, at a median of episode {sure[label]:,.0f}"
    tables = [
        NamedTable("groups", "Groups", comparison.groups_table, words=comparison.in_words),
        NamedTable("runs", "Runs", comparison.runs_table, is_long=True),
        NamedTable("curves", "Curves", comparison.table, is_long=True),
    ]
    return Contents(f"{answer}.", [comparison.plot()], tables)
