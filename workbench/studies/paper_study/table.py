"""The table that sets our numbers beside the paper's."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import inf
from statistics import median
from typing import NamedTuple

from workbench.learning.evaluation import is_solved
from workbench.studies.paper_study import results as paper
from workbench.tables import Table, make_table
from workbench.training.runs.run import Run

_UNREPORTED = ("not given",) * len(paper.TASKS)


class PaperRow(NamedTuple):
    agent: str
    measure: str
    task: str
    paper: str
    ours: str  # Over the seeds: for a number, the median and the range.
    each_seed: tuple[str, ...]


Cells = tuple[str, tuple[str, ...]]  # `ours` and `each_seed`.
Measure = Callable[[list[Run]], Cells]


def comparison(runs: Sequence[Run]) -> list[PaperRow]:
    return [
        PaperRow(title, name, task, figure, *measure(paper.select(runs, agent, task)))
        for agent, title in paper.AGENT_TITLES.items()
        for name, figures, measure in _measures(agent)
        for task, figure in zip(paper.TASKS, figures, strict=True)
    ]


def _measures(agent: str) -> Iterator[tuple[str, Sequence[str], Measure]]:
    """Yield each measure's name, the paper's figures, and how to take ours."""
    if agent == "q":
        perfect = _numbers(lambda run: run.summary.reference.steps)
        yield "Steps in a perfect episode", _figures(paper.PERFECT_STEPS), perfect
    yield "Episodes run", _figures(paper.EPISODES), _numbers(lambda run: run.summary.episodes)
    yield "Steps in training settle at", _figures(paper.SETTLED[agent]), _settled("steps")
    yield "Accuracy in training settles at", _UNREPORTED, _settled("accuracy")
    yield "Greedy policy learned at", _UNREPORTED, _numbers(lambda run: run.summary.learned_at)
    yield "Solved at the end", _UNREPORTED, _solved
    if agent == "q":
        non_zero = _numbers(paper.non_zero_states)
        yield "States with a non-zero value", _figures(paper.NON_ZERO_STATES), non_zero
        yield "Spurious states", _figures(paper.SPURIOUS_STATES), _audited("spurious")
    else:
        chosen = [f"{rule} {count} of {states}" for rule, count, states in paper.MOST_CHOSEN]
        yield "Most chosen, the paper's states", chosen, _most_chosen(papers_states=True)
        yield "Most chosen, all our states", _UNREPORTED, _most_chosen(papers_states=False)
        yield "Spurious states", _UNREPORTED, _audited("spurious")
    yield "Spurious on the greedy path", _UNREPORTED, _audited("spurious_on_path")
    yield "Aliased states", _UNREPORTED, _audited("aliased")


def _figures(numbers: Sequence[int | None]) -> list[str]:
    return ["unstable" if number is None else _number(number) for number in numbers]


def _number(number: float) -> str:
    return "never" if number == inf else f"{number:,.1f}".removesuffix(".0")


def _spread(numbers: list[float]) -> str:
    low, high = _number(min(numbers)), _number(max(numbers))
    return low if low == high else f"{_number(median(numbers))} ({low} to {high})"


def _numbers(take: Callable[[Run], int | None]) -> Measure:
    def measure(runs: list[Run]) -> Cells:
        numbers = [inf if number is None else number for number in map(take, runs)]
        return _spread(numbers), tuple("never" if n == inf else str(n) for n in numbers)

    return measure


def _settled(curve: str) -> Measure:
    return _numbers(lambda run: paper.settled_at(run, curve))


def _audited(count: str) -> Measure:
    def measure(runs: list[Run]) -> Cells:
        audits = [run.summary.audit for run in runs]
        if not all(audits):
            return "not audited", ("",) * len(runs)
        ours, each = _numbers(lambda run: getattr(run.summary.audit, count))(runs)
        is_exact = all(audit and audit.complete and not audit.unjudged for audit in audits)
        return ours if is_exact else f"at least {ours}", each

    return measure


def _solved(runs: list[Run]) -> Cells:
    solved = [
        bool(s.greedy and is_solved(s.greedy, s.reference)) for s in (r.summary for r in runs)
    ]
    return f"{sum(solved)} of {len(runs)} seeds", tuple("yes" if s else "no" for s in solved)


def _most_chosen(papers_states: bool) -> Measure:
    def measure(runs: list[Run]) -> Cells:
        """The action that leads on most seeds, and its count on every seed."""
        tallies = [paper.choices(run, papers_states) for run in runs]
        leaders, states = [tally.most_common(1)[0] for tally in tallies], tallies[0].total()
        [(action, seeds)] = Counter(name for name, _ in leaders).most_common(1)
        counts = _spread([tally[action] for tally in tallies])
        ours = f"{action} {counts} of {states}; first on {seeds} of {len(runs)} seeds"
        return ours, tuple(f"{name} {count} of {states}" for name, count in leaders)

    return measure


def as_table(rows: Sequence[PaperRow]) -> Table:
    seeds = [f"seed {seed}" for seed in range(1, len(rows[0].each_seed) + 1)]
    return make_table(
        [*PaperRow._fields[:-1], *seeds], [(*row[:-1], *row.each_seed) for row in rows]
    )


def as_text(rows: Sequence[PaperRow]) -> str:
    """Return aligned columns under a heading for each agent."""
    width = max(len(row.measure) for row in rows) + 2
    papers = max(len(row.paper) for row in rows) + 2
    lines = []
    for before, row in zip([None, *rows], rows, strict=False):
        if not before or before.agent != row.agent:
            lines += [
                "",
                f"{row.agent:<{width + 2}}Task    {'Paper':<{papers}}Ours: median (range)",
            ]
        name = row.measure if row.task == paper.TASKS[0] else ""
        lines.append(f"  {name:<{width}}{row.task:<8}{row.paper:<{papers}}{row.ours}")
    return "\n".join(lines[1:])
