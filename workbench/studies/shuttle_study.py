"""The study of Cai, Liao & Carin (2009): the dual-policy agent on Shuttle."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from workbench.files import check_writable, write_all
from workbench.jobs import Progress
from workbench.project import Project, open_project
from workbench.reports.figures import figure_formats, new_figure
from workbench.reports.style import PALETTE
from workbench.studies import Study, finished_runs
from workbench.tables import aligned, csv_bytes, make_table
from workbench.tasks.pomdp.model import Array
from workbench.training.calls import with_seeds
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DEFAULT_SEEDS = 5


class Exploration(NamedTuple):
    """One condition of the study: how the agent explores."""

    cost: float | None  # Of a query. None explores at random.
    u1: float | None = None
    fixed_rate: float | None = None

    @property
    def settings(self) -> dict[str, Any]:
        oracle = {"oracle": "none"} if self.cost is None else {"cost": self.cost}
        return oracle | {"u1": self.u1, "fixed_rate": self.fixed_rate}

    def length(self, most: int | None = None) -> int:
        """Return the number of episodes in a run."""
        own = 3000 if self.cost is None else 100
        return min(own, most or own)

    @property
    def panel(self) -> str:
        return "Random" if self.cost is None else f"Oracle, cost {self.cost:g}"

    @property
    def label(self) -> str:
        return f"Dual, u1 = {self.u1:g}" if self.u1 else f"Fixed rate {self.fixed_rate:g}"


# The longest first, so that no core is left with a long run at the end.
CONDITIONS = (
    *(Exploration(None, u1) for u1 in (2, 20, 200)),
    *(Exploration(None, fixed_rate=rate) for rate in (0, 1)),
    *(Exploration(cost, u1) for cost in (1, 3) for u1 in (2, 10, 20)),
    *(Exploration(cost, fixed_rate=rate) for cost in (1, 3) for rate in (0.158, 0.657, 1)),
)


class ShuttleRow(NamedTuple):
    """Means over the seeds of one condition."""

    exploration: str
    agent: str
    value: float  # Of the final policy.
    optimum: float
    return_while_learning: float  # Net of the cost of queries.
    queries: float
    final_rate: float  # Of exploration, over the last episodes.


def run_study(
    folder: Path,
    seeds: int = DEFAULT_SEEDS,
    episodes: int | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Train, then write the figures and the table. A cancelled study writes nothing.

    `episodes` is the most that any run has, for a quick look.
    """
    check_writable(folder)  # Now, and not after minutes of training.
    projects = [p for c in CONDITIONS for p in with_seeds(project_of(c, episodes), seeds)]
    runs = finished_runs(projects, workers, scheduler, progress)
    groups = [(c, runs[at * seeds : (at + 1) * seeds]) for at, c in enumerate(CONDITIONS)]
    rows = [summarise(*group) for group in groups]
    contents = figure_files(groups) | {"table.csv": csv_bytes(make_table(ShuttleRow._fields, rows))}
    headings = "Exploration", "Agent", "Value", "Optimum", "While learning", "Queries", "Rate"
    cells = [headings, *((*row[:2], *(f"{number:.2f}" for number in row[2:])) for row in rows)]
    return Study(rows, write_all(folder, contents), runs, cells, aligned(cells))


def project_of(condition: Exploration, episodes: int | None = None) -> Project:
    return open_project("shuttle").changed(condition.settings, episodes=condition.length(episodes))


def summarise(condition: Exploration, runs: Sequence[Run]) -> ShuttleRow:
    last = 100 if condition.cost is None else 10
    return ShuttleRow(
        condition.panel,
        condition.label,
        fmean(run.evaluations["return"][-1] for run in runs),
        runs[0].summary.reference.total_reward,
        fmean(run.curves["return"].mean() for run in runs),
        fmean(run.curves["queries"].sum() for run in runs),
        fmean(run.curves["exploration"][-last:].mean() for run in runs),
    )


Group = tuple[Exploration, Sequence[Run]]

_MEASURES = ("Return while learning, less the optimum", "Value of the policy, less the optimum")
_COLOURS = (*PALETTE[:5], "black")
_POINTS = 25  # Each is the mean of a block of episodes.


def figure_files(groups: Sequence[Group]) -> dict[str, bytes]:
    """Return the two figures' files, by name: exploring at random, and asking an oracle."""
    random = _figure([group for group in groups if group[0].cost is None])
    oracle = _figure([group for group in groups if group[0].cost is not None])
    return figure_formats(random, "figure-1-random") | figure_formats(oracle, "figure-2-oracle")


def _figure(groups: Sequence[Group]) -> "Figure":
    panels = list(dict.fromkeys(condition.panel for condition, _ in groups))
    figure = new_figure(11, 1 + 3.2 * len(panels))
    grid = figure.subplots(len(panels), 3, sharex=True, sharey="col", squeeze=False)
    for row, panel in zip(grid, panels, strict=True):
        here = [group for group in groups if group[0].panel == panel]
        for group, colour in zip(here, _COLOURS, strict=False):
            _draw(row, *group, colour)
        for axes, measure in zip(row, (*_MEASURES, "Share of steps exploring"), strict=True):
            axes.axhline(0, color="grey", linewidth=0.6, zorder=0)
            axes.set(title=panel, ylabel=measure)
            axes.spines[["top", "right"]].set_visible(False)
    for axes in grid[-1]:
        axes.set(xlabel="Episode", xlim=(0, groups[0][1][0].summary.episodes))
    figure.suptitle(f"Shuttle, after Cai et al. with changes: means of {len(groups[0][1])} seeds")
    entries = grid[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=6, frameon=False)
    return figure


def _draw(row: Sequence["Axes"], condition: Exploration, runs: Sequence[Run], colour: str) -> None:
    optimum = runs[0].summary.reference.total_reward
    episodes = _blocks(np.arange(1, runs[0].summary.episodes + 1))
    returns, rates = (
        _blocks(np.mean([run.curves[name] for run in runs], axis=0))
        for name in ("return", "exploration")
    )
    values = np.mean([run.evaluations["return"] for run in runs], axis=0)
    tested = runs[0].evaluations["episode"]
    lines = (episodes, returns - optimum), (tested, values - optimum), (episodes, rates)
    for axes, line in zip(row, lines, strict=True):
        axes.plot(*line, "-" if condition.u1 else "--", color=colour, label=condition.label)


def _blocks(values: Array) -> Array:
    return np.array([block.mean() for block in np.array_split(values, min(_POINTS, len(values)))])
