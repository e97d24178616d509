"""A chunk's activation and the rules' utilities over time, for a paper."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from workbench.debugger.memory import ActivationCurve
from workbench.debugger.utilities import UtilityCurve
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style
from workbench.tables import Table, make_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def activation_plot(curve: ActivationCurve) -> Plot:
    """Return the plot of a chunk's activation, its base level and the threshold."""

    def draw(axes: "Axes", style: Style) -> None:
        axes.plot(curve.seconds, curve.activation, label="Activation, without noise")
        if curve.base_level != curve.activation:
            axes.plot(curve.seconds, curve.base_level, label="Base level", **style.line(2))
        if curve.threshold is not None:
            style.draw_level(axes, curve.threshold, "Threshold")
        axes.set(xlabel="Time (s)", ylabel="Activation")

    subplot = Subplot("Activation", draw, curve.chunk)
    return Plot("activation", "Activation", [subplot], panel_size=(5, 2.8))


def activation_table(curve: ActivationCurve) -> Table:
    points = zip(curve.seconds, curve.base_level, curve.activation, strict=True)
    rows = [(curve.chunk, *point) for point in points]
    return make_table(("chunk", "seconds", "base_level", "activation"), rows)


def utilities_plot(curves: Mapping[str, UtilityCurve]) -> Plot:
    """Return the plot of these rules' utilities."""

    def draw(axes: "Axes", style: Style) -> None:
        for at, (rule, curve) in enumerate(curves.items()):
            axes.step(*curve, where="post", label=rule, **style.line(at))
        axes.set(xlabel="Time (s)", ylabel="Utility, without noise")

    return Plot("utilities", "Utilities", [Subplot("Utility", draw)], panel_size=(5, 2.8))


def utilities_table(curves: Mapping[str, UtilityCurve]) -> Table:
    rows = [(rule, *point) for rule, curve in curves.items() for point in zip(*curve, strict=True)]
    return make_table(("rule", "seconds", "utility"), rows)
