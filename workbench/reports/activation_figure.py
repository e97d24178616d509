"""A chunk's activation over time, for a paper."""

from typing import TYPE_CHECKING

from workbench.debugger.memory import ActivationCurve
from workbench.reports.figures import PALETTE, new_figure
from workbench.tables import Table, make_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def activation_figure(curve: ActivationCurve) -> "Figure":
    figure = new_figure(5, 3)
    axes = figure.add_subplot(title=curve.chunk, xlabel="Time (s)", ylabel="Activation")
    axes.spines[["top", "right"]].set_visible(False)
    axes.plot(curve.seconds, curve.activation, color=PALETTE[0], label="Activation, without noise")
    if curve.base_level != curve.activation:
        axes.plot(curve.seconds, curve.base_level, color=PALETTE[2], label="Base level")
    if curve.threshold is not None:
        axes.axhline(curve.threshold, color=PALETTE[1], linestyle="--", label="Threshold")
    axes.legend(frameon=False, fontsize=8)
    return figure


def activation_table(curve: ActivationCurve) -> Table:
    points = zip(curve.seconds, curve.base_level, curve.activation, strict=True)
    rows = [(curve.chunk, *point) for point in points]
    return make_table(("chunk", "seconds", "base_level", "activation"), rows)
