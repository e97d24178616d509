"""Runs side by side. Those that differ only in seed form a group, with a band over its seeds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.confidence import summarise
from workbench.errors import WorkbenchError
from workbench.learning.agents.base import Arrays
from workbench.names import counted
from workbench.project import Project
from workbench.project.differences import condition_of, contrasts
from workbench.reports.figures import Plot, Subplot
from workbench.reports.run_figures import TITLES, measure_axis
from workbench.reports.style import Style
from workbench.tables import Table, make_table, notebook_html
from workbench.training.runs.file import RUNS, load_run, read_curves
from workbench.training.runs.run import MEASURES, Run, RunSummary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Band = Literal["confidence", "range"]
BANDS: dict[Band, str] = {
    "confidence": "the 95% confidence interval of the mean (Student's t)",
    "range": "the range from the lowest seed to the highest",
}
COMPARED = {
    "steps": TITLES["steps"],
    "return": "Return in training",
    "accuracy": TITLES["accuracy"],
    "greedy_return": "Return of the greedy policy",
    "exploration": TITLES["exploration"],
    "queries": TITLES["queries"],
}
_BLOCKS, _MOST_KEYS = 100, 28
_BAND_KEYS: dict[Band, str] = {"confidence": "95% CI over seeds", "range": "Range of the seeds"}


class MeanCurve(NamedTuple):
    """A learning curve over seeds. Each array has a number for each block of episodes."""

    first: NDArray[Any]
    last: NDArray[Any]
    seeds: NDArray[Any]  # How many got through the block. With one, the band is NaN.
    mean: NDArray[Any]
    low: NDArray[Any]
    high: NDArray[Any]

    @property
    def middle(self) -> NDArray[Any]:
        return (self.first + self.last) / 2


class ComparedRun(NamedTuple):
    """One of the runs that are compared. If it is stored, only what is needed is read."""

    source: Run | Path
    summary: RunSummary

    def project(self) -> Project:
        return (self.source if isinstance(self.source, Run) else load_run(self.source)).project

    def records(self) -> tuple[Arrays, Arrays]:
        source = self.source
        return (
            (source.curves, source.evaluations) if isinstance(source, Run) else read_curves(source)
        )


def mean_curves(
    members: Sequence[ComparedRun], band: Band, most: int | None
) -> tuple[int, dict[str, MeanCurve]]:
    """Return the size of a block, and the mean curves. Only one run at a time is in memory."""
    longest = max(member.summary.episodes for member in members)
    longest = min(longest, max(1, most or longest))
    block = ceil(longest / _BLOCKS)
    edges = np.append(np.arange(0, longest, block), longest)
    means: dict[str, list[NDArray[Any]]] = {}
    for member in members:
        curves, evaluations = member.records()
        summary = member.summary
        ends = np.minimum(edges, summary.episodes)
        series = {name: (values, ends) for name, values in curves.items() if name in COMPARED}
        tested = np.searchsorted(evaluations["episode"], ends, "right")
        series["greedy_return"] = evaluations["return"], tested
        for name in summary.reference.kind.hidden_curves:
            del series[name]
        for name, (values, bounds) in series.items():
            row = _block_means(values, bounds)
            means.setdefault(name, []).append(np.where(edges[1:] <= summary.episodes, row, np.nan))
    names = (name for name in COMPARED if name in means)
    return block, {name: _over_seeds(np.array(means[name]), edges, band) for name in names}


def _block_means(values: NDArray[Any], bounds: NDArray[Any]) -> NDArray[Any]:
    """Return the mean of each block, or NaN for one with no values."""
    sizes = np.diff(bounds)
    means, filled = np.full(len(sizes), np.nan), sizes > 0
    if filled.any():
        sums = np.add.reduceat(values[: bounds[-1]], bounds[:-1][filled], dtype=float)
        means[filled] = sums / sizes[filled]
    return means


def _over_seeds(means: NDArray[Any], edges: NDArray[Any], band: Band) -> MeanCurve:
    """Average block means, which have a row for each seed."""
    kept = ~np.isnan(means).all(axis=0)
    means = means[:, kept]
    if band == "confidence":
        mean, margin, seeds = summarise(means.T)
        low, high = mean - margin, mean + margin
    else:
        seeds, mean = (~np.isnan(means)).sum(axis=0), np.nanmean(means, axis=0)
        low, high = (np.where(seeds > 1, edge(means, 0), np.nan) for edge in (np.nanmin, np.nanmax))
    return MeanCurve(edges[:-1][kept] + 1, edges[1:][kept], seeds, mean, low, high)


class RunGroup(NamedTuple):
    """Runs that differ only in their seeds."""

    label: str
    settings: dict[str, Any]  # Those in which the groups differ.
    runs: tuple[RunSummary, ...]  # One for each seed.
    block: int  # Episodes.
    curves: dict[str, MeanCurve]

    def reference_level(self, measure: str) -> float | None:
        """Return what the reference gets on a measure, as a mean over the seeds."""
        name = measure.removeprefix("greedy_")
        if name not in MEASURES or name not in self.runs[0].reference.kind.measures:
            return None
        field = "total_reward" if name == "return" else name
        return fmean(getattr(run.reference, field) for run in self.runs)

    def figures(self) -> dict[str, Any]:
        """Return the group's summary statistics. The median is over the runs that learned."""
        learned = [run.learned_at for run in self.runs if run.learned_at is not None]
        returns = [run.greedy.total_reward for run in self.runs if run.greedy]
        return {
            "seeds": len(self.runs),
            "unfinished": sum(run.status != "finished" for run in self.runs),
            "learned": len(learned),
            "median_learned_at": median(learned) if learned else None,
            "greedy_return": fmean(returns) if returns else None,
            "block": self.block,
        }


@dataclass(frozen=True)
class RunComparison:
    """Groups of runs with their mean learning curves, as `compare` returns them.

    Attributes
    ----------
    groups
        Each has a `label`, its own `settings`, its `runs` and its mean `curves`.
    band
        What the band around each mean shows.
    repeats
        How many runs were left out, as another has the same settings and seed.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> workbench.compare([run]).groups_table()["seeds"].tolist()
    [1]
    """

    groups: tuple[RunGroup, ...]
    band: Band
    repeats: int  # Runs that were left out, as another has the same settings and seed.

    def __repr__(self) -> str:
        runs = counted(sum(len(group.runs) for group in self.groups), "run")
        return f"<RunComparison of {runs} in {counted(len(self.groups), 'group')}>"

    def _repr_html_(self) -> str:
        table = self.groups_table()
        return notebook_html(self, table, table.attrs.get("warnings", ()))

    @property
    def measures(self) -> list[str]:
        return [name for name in COMPARED if any(name in group.curves for group in self.groups)]

    @property
    def differing(self) -> list[str]:
        return list(dict.fromkeys(key for group in self.groups for key in group.settings))

    @property
    def warnings(self) -> list[str]:
        """Each caveat that was stored with any of the runs, once."""
        caveats = (c.text for group in self.groups for run in group.runs for c in run.caveats)
        return list(dict.fromkeys(caveats))

    @property
    def caption(self) -> str:
        sizes = sorted({group.block for group in self.groups})
        size = f"{sizes[0]:,}" + f" to {sizes[-1]:,}" * (len(sizes) > 1)
        text = f"Lines are means over seeds, in blocks of {size} episode{'s' * (size != '1')}."
        if any(len(group.runs) > 1 for group in self.groups):
            text += f" A band is {BANDS[self.band]}."
        else:
            text += " Each has one seed, so there is no band."
        if any(len({run.episodes for run in group.runs}) > 1 for group in self.groups):
            text += " A run that ended early counts only as far as it got."
        if len(self.groups) > _MOST_KEYS:
            text += f" The legend names the first {_MOST_KEYS} of {len(self.groups):,} groups."
        if self.repeats:
            text += f" Repeats of a seed count once ({self.repeats} left out)."
        return text

    def table(self) -> Table:
        """Return a data frame with a row for each block of each curve."""
        keys = self.differing
        rows = (
            (group.label, *map(group.settings.get, keys), measure, *numbers)
            for group in self.groups
            for measure, curve in group.curves.items()
            for numbers in zip(*(column.tolist() for column in curve), strict=True)
        )
        edge = "ci95" if self.band == "confidence" else "range"
        numbers = "first_episode", "last_episode", "seeds", "mean", f"{edge}_low", f"{edge}_high"
        table = make_table(["group", *keys, "measure", *numbers], rows)
        table.attrs["warnings"] = self.warnings
        return table

    def groups_table(self) -> Table:
        """Return a data frame with a row for each group."""
        keys = self.differing
        rows = [(g.label, *map(g.settings.get, keys), *g.figures().values()) for g in self.groups]
        return make_table(["group", *keys, *self.groups[0].figures()], rows)

    def in_words(self) -> tuple[list[str], list[list[str]]]:
        """Return the headings and rows of a table of the groups, for reading."""
        keys, rows = self.differing, []
        for group in self.groups:
            seeds, unfinished, learned, at, earned, _ = group.figures().values()
            rows.append(
                [
                    group.label,
                    f"{seeds}" + f" ({unfinished} unfinished)" * bool(unfinished),
                    f"{learned} of {seeds}",
                    "" if at is None else f"{at:,.1f}".removesuffix(".0"),
                    "" if earned is None else f"{earned:.3f}",
                    *(str(group.settings.get(key, "")) for key in keys),
                ]
            )
        headings = "Group", "Seeds", "Learned", "At (median)", "Greedy return (mean)"
        return [*headings, *keys], rows

    def runs_table(self) -> Table:
        """Return a data frame with a row for each run, group by group and seed by seed."""
        rows = [
            (
                g.label,
                r.seed,
                r.status,
                r.episodes,
                r.learned_at,
                r.greedy and r.greedy.total_reward,
            )
            for g in self.groups
            for r in g.runs
        ]
        columns = "group", "seed", "status", "episodes", "learned_at", "greedy_return"
        return make_table(columns, rows)

    def plot(self, log_episodes: bool = False, heavier: int | None = None) -> Plot:
        """Return the plot of each group's mean curves. The group `heavier` stands out."""
        panels = [
            Subplot(COMPARED[m], partial(self._draw, m, log_episodes, heavier))
            for m in self.measures
        ]
        title = "Learning curves"
        return Plot("curves", title, panels, self.caption, (3.0, 2.3), warnings=self.warnings)

    def figure(self, log_episodes: bool = False, **options: Any) -> "Figure":
        """Draw `plot` as a matplotlib figure. The keywords are figure options, such as `width`."""
        return self.plot(log_episodes).figure(**options)

    def _draw(
        self, measure: str, log: bool, heavier: int | None, axes: "Axes", style: Style
    ) -> None:
        scale = measure_axis(measure, COMPARED[measure], axes, style)
        for at, group in enumerate(self.groups):
            if curve := group.curves.get(measure):
                looks: dict[str, Any] = style.line(at) | {
                    "marker": "o" if len(curve.mean) == 1 else ""
                }
                looks |= {"linewidth": 2.8, "zorder": 4} if at == heavier else {}
                # A legend of more would leave no room for the plots. The table names them all.
                label = f"{group.label} (n = {len(group.runs)})" * (at < _MOST_KEYS)
                axes.plot(curve.middle, scale * curve.mean, label=label, **looks)
                if len(group.runs) > 1:
                    edges = curve.middle, scale * curve.low, scale * curve.high
                    axes.fill_between(*edges, color=looks["color"], alpha=0.18, linewidth=0)
        self._draw_references(measure, scale, axes, style)
        if any(len(group.runs) > 1 for group in self.groups):
            axes.fill_between(
                [], [], color=style.muted, alpha=0.25, lw=0, label=_BAND_KEYS[self.band]
            )
        axes.margins(x=0)
        style.label_episodes(axes, log)

    def _draw_references(self, measure: str, scale: float, axes: "Axes", style: Style) -> None:
        """Draw one line for groups with the same task and rewards, which share a reference."""
        levels: dict[tuple[Any, ...], list[float]] = {}
        for group in self.groups:
            if (level := group.reference_level(measure)) is not None:
                problem = (v for k, v in group.settings.items() if not k.startswith("agent"))
                levels.setdefault(tuple(problem), []).append(level)
        title = self.groups[0].runs[0].reference.kind.title
        for level in {round(fmean(each), 3) for each in levels.values()}:
            style.draw_level(axes, scale * level, title[:1].upper() + title[1:])


def compare(
    runs: Iterable[Run | str | Path], band: Band = "confidence", episodes: int | None = None
) -> RunComparison:
    """Compare the learning curves of runs. Those that differ only in seed form a group.

    Parameters
    ----------
    runs
        Runs, or their files.
    band
        What the band around a mean shows: its 95% "confidence" interval, or the seeds' "range".
    episodes
        Where the curves are to end: by default with the longest run.

    Returns
    -------
    RunComparison
        The groups, with their tables and figure.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> runs = [workbench.train(project, episodes=20, alpha=alpha) for alpha in (0.01, 0.1)]
    >>> [group.label for group in workbench.compare(runs).groups]
    ['alpha 0.01', 'alpha 0.1']
    """
    if band not in BANDS:
        raise WorkbenchError(f"There is no band called {band}. Choose {' or '.join(BANDS)}.")
    conditions: dict[str, dict[int, ComparedRun]] = {}
    count = 0
    for run in runs:
        member = (
            ComparedRun(run, run.summary)
            if isinstance(run, Run)
            else ComparedRun(Path(run), RUNS.read_header(Path(run)))
        )
        if (summary := member.summary).episodes:
            count += 1
            seeds = conditions.setdefault(summary.condition or condition_of(member.project()), {})
            rival = seeds.get(summary.seed, member)
            seeds[summary.seed] = max(member, rival, key=lambda each: each.summary.episodes)
    if not conditions:
        raise WorkbenchError("There are no runs with finished episodes to compare. Train some.")
    grouped = [[seeds[seed] for seed in sorted(seeds)] for seeds in conditions.values()]
    settings = contrasts([members[0].project() for members in grouped])
    groups = tuple(
        RunGroup(
            label, own, tuple(m.summary for m in members), *mean_curves(members, band, episodes)
        )
        for label, own, members in zip(_labels(grouped, settings), settings, grouped, strict=True)
    )
    return RunComparison(groups, band, count - sum(map(len, grouped)))


def _labels(
    grouped: Sequence[Sequence[ComparedRun]], settings: Sequence[dict[str, Any]]
) -> list[str]:
    """Label each group with its runs' name, or else with as many settings as tell it apart."""
    labels, taken = [], Counter[str]()
    for members, told in zip(grouped, telling_settings(settings), strict=True):
        first, names = members[0].summary, {m.summary.name for m in members} - {""}
        usual = told or ", ".join(filter(None, [first.task, first.agent]))
        label = names.pop() if len(names) == 1 else usual
        taken[label] += 1
        labels.append(f"{label} ({taken[label]})" if taken[label] > 1 else label)
    return labels


def telling_settings(settings: Sequence[dict[str, Any]]) -> list[str]:
    """Word each group's differing settings, but only as many as tell it from the others."""
    telling: list[str] = []
    for key in dict.fromkeys(key for own in settings for key in own):
        before, after = (
            {tuple(map(own.get, some)) for own in settings} for some in (telling, [*telling, key])
        )
        telling += [key] * (len(after) > len(before))
    return [
        ", ".join(filter(None, (_told(key, own[key], settings) for key in telling if key in own)))
        for own in settings
    ]


def _told(key: str, value: Any, settings: Sequence[dict[str, Any]]) -> str:
    """Word a setting for a label. Of a list, name only the items that some other group lacks."""
    name = key.rpartition(".")[2]
    if key in ("learning.observe", "learning.withheld"):
        lists = [set(own[key].split(", ")) for own in settings if key in own]
        if shared := set.intersection(*lists):
            extra = [item for item in value.split(", ") if item not in shared]
            return f"{name} also {', '.join(extra)}" if extra else f"{name} no more"
    return str(value) if key in ("task", "agent") else f"{name} {value}"
