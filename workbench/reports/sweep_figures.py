"""A sweep's figures for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.experiments.sweeps.results import Sweep
from workbench.experiments.sweeps.view import SweepView, view_of
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LABELS = 12


def sweep_figure(
    sweep: Sweep,
    measure: str | None = None,
    across: str | None = None,
    by: str | None = None,
    held: Mapping[str, Any] | None = None,
    heat_map: bool = False,
    **options: Any,
) -> "Figure":
    """Draw a sweep's means as lines with 95% intervals over seeds, or as a heat map.

    Parameters
    ----------
    sweep
        The sweep.
    measure
        One of `sweep.measures`: by default the first.
    across, by
        The settings that go across, and that make the lines or the heat map's rows.
    held
        The value of each other varied setting.
    heat_map
        Whether to draw a heat map.
    **options
        Any of the figure options, such as `width`.

    Returns
    -------
    matplotlib.figure.Figure
        For `save_figure`, or to change further.

    Examples
    --------
    >>> vary = {":lf": [0.5, 0.7]}
    >>> results = workbench.sweep("fan-effect", vary, participants=2, workers=0)
    >>> workbench.sweep_figure(results).axes[0].get_xlabel()
    ':lf'
    """
    view = view_of(sweep, measure, across, by, held)
    return (heat_plot if heat_map else lines_plot)([view]).figure(**options)


def lines_plot(views: Sequence[SweepView]) -> Plot:
    """Return a plot of lines, with a panel for each view."""
    subplots = [Subplot(view.title, partial(_draw_lines, view), note=view.held) for view in views]
    caption = max((view.note for view in views), key=len)
    size = (3.4, 2.6) if len(views) > 1 else (5.0, 3.2)
    return Plot("lines", "Means over seeds", subplots, caption, size, warnings=views[0].warnings)


def heat_plot(views: Sequence[SweepView]) -> Plot:
    """Return a plot of heat maps, with a panel for each view."""
    subplots = [
        Subplot(
            view.title,
            partial(_draw_heat_map, view),
            note=". ".join(filter(None, [view.held, view.tile_note])),
        )
        for view in views
    ]
    return Plot("heat-map", "Heat map", subplots, "", (5.0, 3.2), warnings=views[0].warnings)


def _in_unit(view: SweepView, style: Style) -> SweepView:
    """Return a view with any times in the unit that the user chose."""
    if not view.is_time:
        return view
    mean, margin, people = map(style.times, (view.mean, view.margin, view.people))
    return replace(
        view, title=style.time_label(view.title), mean=mean, margin=margin, people=people
    )


def _draw_lines(view: SweepView, axes: "Axes", style: Style) -> None:
    view = _in_unit(view, style)
    for at, (level, x, mean, margin, is_partial) in enumerate(view.lines()):
        label = f"{view.by.key} {level}" if view.by.key else "Mean"
        interval = mean - margin, mean + margin
        style.draw_model(axes, x, mean, interval, label, "95% CI", view.is_joined, at)
        if is_partial.any():
            looks: dict[str, Any] = style.line(at) | {
                "linestyle": "none",
                "mfc": style.paper.background,
            }
            axes.plot(x[is_partial], mean[is_partial], marker="o", ms=6, zorder=4, **looks)
    if view.partial.any():
        axes.plot([], [], "o", c=style.muted, mfc="none", label="Some seeds have no value")
    style.draw_people(axes, view.positions, view.people, joined=False, colour=style.ink)
    style.label_conditions(axes, view.ticks())
    axes.set(xlabel=view.across_title, ylabel=view.title)


def _draw_heat_map(view: SweepView, axes: "Axes", style: Style) -> None:
    view = _in_unit(view, style)
    image = axes.imshow(view.mean, style.colour_map, aspect="auto", interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, label=view.title).outline.set_visible(False)
    style.label_conditions(axes, list(enumerate(view.across.labels)))
    rows = list(enumerate(map(style.text, view.by.labels)))
    axes.set_yticks(*zip(*rows[:: ceil(len(rows) / _MOST_LABELS)], strict=True))
    axes.yaxis.set_visible(bool(view.by.key))
    axes.set(xlabel=view.across.key, ylabel=view.by.key, xlim=image.get_extent()[:2])
    axes.spines[:].set_visible(False)
    has_room = 7 * view.mean.shape[1] <= style.letters_in(style.panel_width) - 8
    for (y, x), mean in np.ndenumerate(view.mean) if has_room and len(rows) <= _MOST_LABELS else ():
        is_light = np.dot(image.to_rgba(mean)[:3], (0.3, 0.6, 0.1)) > 0.5
        colour = style.ink if np.isnan(mean) else "black" if is_light else "white"
        axes.text(x, y, view.tile(y, x), c=colour, ha="center", va="center", size=style.small)
