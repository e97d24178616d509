"""The learning curves of one seed or several: the exploring episodes and the greedy tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QObject, Slot
from PySide6.QtWidgets import QCheckBox

from workbench.gui.jobs.training import CurveGrowth
from workbench.gui.shared import theme
from workbench.gui.shared.chart import (
    LEVEL,
    Axes,
    Chart,
    Legend,
    Line,
    Numbers,
    Stroke,
    numbered_stroke,
    range_of,
)
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.widgets import Panel, container, row
from workbench.learning.agents.base import Arrays
from workbench.learning.interface import AS_WRITTEN, ReferenceKind
from workbench.reports.figures import Plot
from workbench.reports.run_figures import (
    SHARES,
    TITLES,
    GrowingCurve,
    curves_plot,
    run_plot,
    smoothing_window,
)
from workbench.reports.run_tables import curves_table
from workbench.tables import Table
from workbench.training.runs.run import Run, reference_levels

GREEDY, EXPLORING, EPISODES = "Greedy tests", "Training, mean", "Each episode"
MEAN, REFERENCE = "Mean and range", "Reference"
_BINS, _FEWEST_EPISODES = 300, 8  # On the axis.
_SMOOTHING = 25  # Smoothed tests are averaged over this part of the axis.
_EARLY = 15  # A task that is learned in less than this part of the run gets a logarithmic axis.
_STROKES = {
    GREEDY: Stroke("blue", 2),
    EXPLORING: Stroke("orange", 1.3),
    EPISODES: Stroke("orange", 0, 0.18),
    MEAN: Stroke("text", 0, 0.12),
    REFERENCE: LEVEL,
}
_TIPS = {
    GREEDY: "Tests between episodes, in which the agent always takes its best choice.",
    EXPLORING: "The mean of the latest training episodes, in which the agent also explores.",
    EPISODES: "The range of single training episodes.",
    MEAN: "The mean of the seeds' greedy tests, in a band from the lowest to the highest.",
}


class SeedCurves:
    """One seed's episodes and tests so far, and the lines that they make."""

    def __init__(self) -> None:
        self.episodes: defaultdict[str, GrowingCurve] = defaultdict(GrowingCurve)
        self.tests: defaultdict[str, GrowingCurve] = defaultdict(GrowingCurve)
        self.lines: dict[tuple[str, str], Line] = {}  # By measure, and kind of line.
        self.size, self.is_over = 0, False

    def extend(self, growth: CurveGrowth) -> None:
        for own, new in (self.episodes, growth.episodes), (self.tests, growth.evaluations):
            for name, values in new.items():
                own[name].extend(values)
        self.size, self.is_over, self.lines = self.episodes["steps"].size, growth.is_over, {}

    def draw(self, edges: Numbers, window: int, test_window: int, is_alone: bool) -> None:
        """Work out the lines, with a point at each of these episodes that has been reached.

        The windows say over how many episodes training and the tests are averaged.
        """
        if self.lines or not self.size:
            return
        ends = np.append(edges[: edges.searchsorted(self.size)], self.size)
        # The window is narrow at first, so that it does not smear out quick learning.
        starts = np.maximum(ends - np.minimum(window, ends // 3 + 1), 0)
        for name, series in self.episodes.items():
            if is_alone:
                self.lines[name, EPISODES] = Line(_STROKES[EPISODES], ends, *series.extremes(ends))
            self.lines[name, EXPLORING] = Line(
                _STROKES[EXPLORING], ends, series.means(starts, ends)
            )
        tested = self.tests["episode"].values
        last = np.unique(tested.searchsorted(ends, "right"))
        last = last[last > 0]
        first = np.concatenate([[0], last[:-1]])[: len(last)]
        at = tested[last - 1]
        since = at - np.minimum(test_window, at // 3 + 1)
        first = np.minimum(first, tested.searchsorted(since, "right"))
        for name in self.episodes.keys() & self.tests.keys():
            means = self.tests[name].means(first, last)
            self.lines[name, GREEDY] = Line(_STROKES[GREEDY], at, means)


class CurvesPanel(Panel):
    """The Learning curves panel."""

    def __init__(self) -> None:
        self.charts = {name: Chart(title, "episode", "green") for name, title in TITLES.items()}
        self.legend, self.log = Legend(), QCheckBox("Log axis")
        self.log.setToolTip("Spread out the first episodes, to see quick learning.")
        self.smooth = QCheckBox("Smooth")
        self.smooth.setToolTip("Draw the mean of the latest greedy tests, in place of each one.")
        self.export = ExportButton("curves", table=self._table)
        self.export.setFlat(True)
        self.export.exports.add_plot("Figure", self._plot)
        tools = row(self.smooth, self.log, self.export, spacing=theme.PAD)
        self.tools = container(tools)  # For the header.
        self.tools.hide()
        parts = row(*self.charts.values(), self.legend)
        for chart in self.charts.values():
            parts.setStretchFactor(chart, 1)
        placeholder = "Press Train to see steps, return and accuracy, episode by episode."
        super().__init__(placeholder, container(parts), "chart-line")
        self.seeds: dict[int, SeedCurves] = {}
        self._run: Run | None = None  # The one that is marked and exported.
        self._levels: dict[str, float] = {}
        self._kind, self._span = AS_WRITTEN, 0
        self._edges = np.empty(0, int)
        self._ranges: dict[str, tuple[float, float]] = {}
        self._chosen: set[QObject] = set()  # The boxes that the user has set, which then stay so.
        self.legend.switched.connect(self._draw_afresh)
        for box in (self.smooth, self.log):
            box.clicked.connect(self._choose)
        self.currentChanged.connect(self._offer_tools)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Hide):
            self._offer_tools()
        return super().event(event)

    @Slot()
    def _offer_tools(self) -> None:
        self.tools.setVisible(self.isVisible() and self.is_filled())

    def clear(self) -> None:
        self.seeds, self._run, self._span, self._levels = {}, None, 0, {}
        self._suggest(self.log, False)
        self.set_filled(False)

    def extend(self, growth: Sequence[CurveGrowth], planned: int | None) -> None:
        """Draw further episodes of runs that are planned to have so many, if that is known."""
        count = len(self.seeds)
        for each in growth:
            self.seeds.setdefault(each.seed, SeedCurves()).extend(each)
        if len(self.seeds) != count:
            self._suggest(self.smooth, len(self.seeds) > 1)
            self._name_lines()
        done = max(seed.size for seed in self.seeds.values())
        # The axis is the whole run, unless that would leave too little to see.
        span = planned or 20 * 2 ** max(0, ceil(np.log2(max(1, done) / 20)))
        while planned and span >= 50 and done < span / 10:
            span = ceil(span / 5)
        if span == self._span:
            self._draw()
        else:
            self._span = span
            self._draw_afresh()
        self.set_filled(True)

    def show_reference(self, levels: dict[str, float], kind: ReferenceKind) -> None:
        """Set the reference's level in each chart, for the next drawing."""
        self._levels = {name: level for name, level in levels.items() if name in kind.measures}
        if kind != self._kind:
            self._kind = kind
            self._name_lines()

    def show_runs(self, runs: Sequence[Run], chosen: Run) -> None:
        """Draw finished runs that differ in their seeds, and mark where one of them learned."""
        self.clear()
        self._run, summary = chosen, chosen.summary
        span = max(run.summary.episodes for run in runs)
        self._suggest(self.log, _EARLY * max(10, summary.learned_at or span) < span)
        levels = reference_levels(chosen.evaluations, summary.reference)
        self.show_reference(levels, summary.reference.kind)
        growth = [CurveGrowth(r.summary.seed, r.curves, r.evaluations, True) for r in runs]
        self.extend(growth, max(_FEWEST_EPISODES, span))

    def _name_lines(self) -> None:
        keys = {name: _STROKES[name] for name in (GREEDY, EXPLORING, EPISODES, REFERENCE)}
        tips = _TIPS | {REFERENCE: f"The {self._kind.title}."}
        if len(self.seeds) > 1:
            seeds = {f"Seed {seed}": numbered_stroke(at, 2) for at, seed in enumerate(self.seeds)}
            tips |= {name: f"{name}'s greedy tests." for name in seeds}
            others = {MEAN: _STROKES[MEAN], EXPLORING: Stroke("muted", 1, 0.4), REFERENCE: LEVEL}
            keys = seeds | others
        self.legend.show_keys(keys, tips)

    def _suggest(self, box: QCheckBox, is_on: bool) -> None:
        if box not in self._chosen:
            box.setChecked(is_on)

    @Slot()
    def _choose(self) -> None:
        self._chosen.add(self.sender())
        self._draw_afresh()

    @Slot()
    def _draw_afresh(self) -> None:
        spread = np.geomspace if self.log.isChecked() else np.linspace
        self._edges = np.unique(spread(1, max(2, self._span), _BINS).round().astype(int))
        self._ranges = {}
        for seed in self.seeds.values():
            seed.lines = {}
        first = next(iter(self.seeds.values()), SeedCurves())
        for name, chart in self.charts.items():
            chart.setVisible(name in first.episodes and name not in self._kind.hidden_curves)
        self._draw()

    def _draw(self) -> None:
        test_window = self._span // _SMOOTHING * self.smooth.isChecked()
        for seed in self.seeds.values():
            seed.draw(self._edges, smoothing_window(self._span), test_window, len(self.seeds) == 1)
        is_log, learned = self.log.isChecked(), self._run and self._run.summary.learned_at
        label = f"learned at {learned:,}" if learned else ""
        if self._run and len(self.seeds) > 1:
            label = f"seed {self._run.summary.seed} {label}"
        for name, chart in self.charts.items():
            if not chart.isHidden():
                lines = list(self._lines(name))
                level = None if REFERENCE in self.legend.hidden else self._levels.get(name)
                x, y = (int(is_log), max(2, self._span)), self._range(name, lines, level)
                mark, label = (learned, label) if learned else None, ""
                chart.plot(lines, Axes(x, y, is_log, name in SHARES, level, mark))

    def _lines(self, name: str) -> Iterator[Line]:
        """Yield a measure's lines that are switched on, from the back to the front."""
        hidden = self.legend.hidden
        if len(self.seeds) == 1:
            (seed,) = self.seeds.values()
            kinds = (kind for kind in (EPISODES, EXPLORING, GREEDY) if kind not in hidden)
            yield from filter(None, (seed.lines.get((name, kind)) for kind in kinds))
            return
        shown = [
            (numbered_stroke(at, 1.4), seed)
            for at, (number, seed) in enumerate(self.seeds.items())
            if f"Seed {number}" not in hidden and seed.size
        ]
        for stroke, seed in shown if EXPLORING not in hidden else ():
            is_behind = (name, GREEDY) in seed.lines
            faint = Stroke(stroke.hue, 1, 0.25) if is_behind else stroke
            yield seed.lines[name, EXPLORING]._replace(stroke=faint)
        tests = [(stroke, seed, seed.lines.get((name, GREEDY))) for stroke, seed in shown]
        tested = [(stroke, seed, line) for stroke, seed, line in tests if line and len(line.x)]
        yield from (line._replace(stroke=stroke) for stroke, _, line in tested)
        if len(tested) > 1 and MEAN not in hidden:
            # A seed that has ended keeps its last value. One that has not is waited for.
            x = max((line.x for *_, line in tested), key=lambda x: x[-1])
            x = x[x <= min((n.x[-1] for _, s, n in tested if not s.is_over), default=x[-1])]
            values = np.array([np.interp(x, line.x, line.y) for *_, line in tested])
            yield Line(_STROKES[MEAN], x, values.max(axis=0), values.min(axis=0))
            yield Line(Stroke("text", 2), x, values.mean(axis=0))

    def _range(self, name: str, lines: Sequence[Line], level: float | None) -> tuple[float, float]:
        """Return a chart's y range. It seldom changes, and single episodes may lie outside it."""
        if name in SHARES:
            return -0.06, 1.06
        values = [line.y for line in lines if line.low is None] or [line.y for line in lines]
        low, high = needed = range_of([*values, np.array([] if level is None else [level])])
        old, slack = self._ranges.get(name, (np.inf, -np.inf)), 0.06 * (high - low)
        if low + slack < old[0] or high - slack > old[1]:
            self._ranges[name] = needed
        return self._ranges[name]

    def _exported(self) -> tuple[Arrays, Arrays]:
        """Return the episodes and the tests of the marked seed, or of the first."""
        seed = self.seeds[self._run.summary.seed if self._run else min(self.seeds)]
        episodes = {name: series.values.copy() for name, series in seed.episodes.items()}
        tests = {name: series.values.copy() for name, series in seed.tests.items()}
        return episodes | {"steps": episodes["steps"].astype(int)}, tests

    def _plot(self) -> Plot:
        if self._run:
            return replace(run_plot(self._run), warnings=self._run.warnings)
        episodes, tests = self._exported()
        return curves_plot(episodes, self._levels, self._kind, tests, None)

    def _table(self) -> Table:
        table = curves_table(self._exported()[0])
        return self._run.annotated(table) if self._run else table
