"""The learning curves of several seeds, as means over blocks of episodes with a band."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.confidence import summarise
from workbench.learning.agents.base import Arrays
from workbench.project import Project
from workbench.reports.run_figures import TITLES
from workbench.training.runs.file import load_run, read_curves
from workbench.training.runs.run import Run, RunSummary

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
_BLOCKS = 100


class Curve(NamedTuple):
    """Each array has a number for each block of episodes."""

    first: NDArray[Any]
    last: NDArray[Any]
    seeds: NDArray[Any]  # How many got through the block. With one, the band is NaN.
    mean: NDArray[Any]
    low: NDArray[Any]
    high: NDArray[Any]

    @property
    def middle(self) -> NDArray[Any]:
        return (self.first + self.last) / 2


class Member(NamedTuple):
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
    members: Sequence[Member], band: Band, most: int | None
) -> tuple[int, dict[str, Curve]]:
    """The size of a block, and the curves. Only one run at a time is in memory."""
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
    """NaN for a block with no values."""
    sizes = np.diff(bounds)
    means, filled = np.full(len(sizes), np.nan), sizes > 0
    if filled.any():
        sums = np.add.reduceat(values[: bounds[-1]], bounds[:-1][filled], dtype=float)
        means[filled] = sums / sizes[filled]
    return means


def _over_seeds(means: NDArray[Any], edges: NDArray[Any], band: Band) -> Curve:
    """`means` has a row for each seed."""
    kept = ~np.isnan(means).all(axis=0)
    means = means[:, kept]
    if band == "confidence":
        mean, margin, seeds = summarise(means.T)
        low, high = mean - margin, mean + margin
    else:
        seeds, mean = (~np.isnan(means)).sum(axis=0), np.nanmean(means, axis=0)
        low, high = (np.where(seeds > 1, edge(means, 0), np.nan) for edge in (np.nanmin, np.nanmax))
    return Curve(edges[:-1][kept] + 1, edges[1:][kept], seeds, mean, low, high)
