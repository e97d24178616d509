"""A sweep's figures for a paper."""

from collections.abc import Mapping
from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.experiments.sweeps.results import Sweep
from workbench.experiments.sweeps.view import SweepView, view_of
from workbench.reports.figures import add_legend, line_style, new_figure, with_warnings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MARKERS = "osdp"
_MOST_LABELS = 12


def sweep_figure(
    sweep: Sweep,
    measure: str | None = None,
    across: str | None = None,
    by: str | None = None,
    held: Mapping[str, Any] | None = None,
    heat_map: bool = False,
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
    return (heat_figure if heat_map else lines_figure)(view_of(sweep, measure, across, by, held))


def lines_figure(view: SweepView) -> "Figure":
    figure = new_figure()
    axes = figure.subplots()
    keys: list[Any] = []
    labels = []
    for at, (label, x, mean, margin, partial) in enumerate(view.lines()):
        style: dict[str, Any] = line_style(at) | {"marker": _MARKERS[at % len(_MARKERS)]}
        points: dict[str, Any] = style | {"linestyle": "none"}
        keys.append(
            axes.errorbar(x, mean, margin, capsize=3, **(style if view.is_joined else points))
        )
        labels.append(f"{view.by.key} {label}")
        axes.plot(x[partial], mean[partial], mfc="white", zorder=3, **points)
    if np.isfinite(view.people).any():
        keys.append(axes.plot(view.positions, view.people, "x", c="black", zorder=4)[0])
        labels.append("people")
    if view.by.key:
        add_legend(figure, keys, labels, view.note)
    axes.set_xticks(*zip(*view.ticks(), strict=True))
    axes.tick_params("x", labelsize=7 if len(view.ticks()) > _MOST_LABELS else None)
    axes.set(xlabel=view.across_title, ylabel=view.title)
    axes.set_title(view.held, size="medium")
    axes.spines[["top", "right"]].set_visible(False)
    return with_warnings(figure, view.warnings)


def heat_figure(view: SweepView) -> "Figure":
    figure = new_figure()
    axes = figure.subplots()
    image = axes.imshow(view.mean, "viridis", aspect="auto", interpolation="nearest")
    figure.colorbar(image, label=view.title)
    for axis, ours in ((axes.xaxis, view.across), (axes.yaxis, view.by)):
        shown = list(enumerate(ours.labels))[:: ceil(len(ours.values) / _MOST_LABELS)]
        axis.set_ticks(*zip(*shown, strict=True))
        axis.set_visible(bool(ours.key))
        axis.set_label_text(ours.key)
    light = np.interp(0.55, (0, 1), image.get_clim())
    for (y, x), mean in np.ndenumerate(view.mean) if max(view.mean.shape) <= _MOST_LABELS else ():
        colour = "white" if mean < light else "black"
        axes.text(x, y, view.tile(y, x), c=colour, ha="center", va="center", size=8)
    axes.set_title("\n".join(filter(None, [view.held, view.tile_note])), size="medium")
    return with_warnings(figure, view.warnings)
