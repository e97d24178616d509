"""Figures: what one shows, how its panels are laid out, and its file.

A `Plot` only describes a figure, so it is cheap to make. The window, the terminal and Python all
draw it here, with the user's `FigureOptions`.
"""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise, takewhile
from math import ceil, inf, log
from pathlib import Path
from string import ascii_uppercase
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from workbench.errors import FileError, SettingError, suggest
from workbench.files import write_atomically
from workbench.project.results import Caveat, notes_among
from workbench.reports.style import FIXED_PARAMETERS, FigureOptions, Style
from workbench.settings import validate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIGURE_KINDS = ("png", "svg", "pdf")
_MOST_PANELS = 24  # That are drawn unless the user names them.

Draw: TypeAlias = Callable[["Axes", Style], object]

_PAGE_WIDTH, _LEAST_DPI = 7.0, 300
_SQUEEZE = 0.62  # How much narrower than it likes a panel may be, before it takes another row.
_NARROWEST = 2.1  # Inches.
_STRIP = 0.3  # The height of a strip of residuals, as a share of its panel's.
_LOWEST_STRIP = 0.08  # Inches for each point of the text's size. Three ticks need that.
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_drawing = RLock()  # matplotlib's settings are shared by all threads.


class Subplot(NamedTuple):
    """One panel of a figure.

    `draw` fills the axes and sets their labels. Whatever it gives a `label` joins the figure's
    one legend. It may run in a worker thread, and more than once.
    """

    name: str  # By which the user chooses it.
    draw: Draw
    title: str = ""
    note: str = ""  # In small print under the title.
    residuals: Draw | None = None  # Draws a strip below, with the same x axis.


@dataclass(frozen=True)
class Plot:
    """A figure that is yet to be drawn.

    Attributes
    ----------
    name
        A short word for it, by which the terminal and Python choose it.
    title, caption
        Shown above and below it in the window and in reports. Neither is in its file.
    subplots
        Its panels.
    panel_size
        The width and height, in inches, that suit one panel.
    columns
        How many panels belong side by side, if that matters.
    warnings
        The result's caveats.
    """

    name: str
    title: str
    subplots: Sequence[Subplot]
    caption: str = ""
    panel_size: tuple[float, float] = (3.4, 2.6)
    columns: int = 0
    warnings: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"<Plot {self.name}: {', '.join(each.name for each in self.subplots):.200}>"

    def figure(self, **options: Any) -> "Figure":
        """Draw it as a matplotlib figure. The keywords are those of `FigureOptions`."""
        return draw_plot(self, Style(validate(FigureOptions, options, "figure")))

    def with_caveats(self, warnings: Sequence[str], caveats: Sequence[Caveat] = ()) -> "Plot":
        """Return a copy with a result's warnings, and whatever else its caption must say.

        The counts of exclusions are the user's own doing, so they go in the caption.
        """
        counts = notes_among(caveats)
        caption = [self.caption, *counts]
        if (count := len(self.subplots)) > _MOST_PANELS:
            caption.append(f"Of {count:,} panels, the first {_MOST_PANELS} are drawn by default.")
        others = [text for text in warnings if text not in counts]
        return replace(self, warnings=others, caption=" ".join(filter(None, caption)))

    def chosen(self, options: FigureOptions) -> list[Subplot]:
        """Return the panels that the options name, in that order, or else all."""
        known = {each.name.casefold(): each for each in self.subplots}
        names = [name.casefold() for name in options.panels]
        for name in names:
            if name not in known:
                remedy = suggest(name, known, f"Its panels are: {'; '.join(known):.400}.")
                raise SettingError("figure.panels", f"There is no panel {name:.80}. {remedy}")
        return [known[name] for name in names] or list(self.subplots[:_MOST_PANELS])

    def layout(self, options: FigureOptions, room: float = _PAGE_WIDTH) -> "Layout":
        """Arrange the panels in the options' width, or else in at most `room` inches."""
        subplots = self.chosen(options)
        (wide, high), (width, height) = self.panel_size, options.inches
        count = max(1, len(subplots))
        most = max(1, int((width or room) / max(_NARROWEST, _SQUEEZE * wide)))
        # Four panels are two and two, not three and one.
        columns = ceil(count / ceil(count / most))
        if width and height:  # Then the panels keep their shape as well as they can.
            shapes = {n: (width / n) / (height / ceil(count / n)) for n in range(1, count + 1)}
            columns = min(shapes, key=lambda n: abs(log(shapes[n] * high / wide)))
        elif 0 < self.columns <= most:
            columns = self.columns
        columns = min(count, options.columns or columns)
        width = width or min(room, columns * wide)
        high *= min(1.0, width / columns / wide) ** 0.5
        rows = [subplots[at : at + columns] for at in range(0, len(subplots), columns)]
        strips = [options.residuals and any(each.residuals for each in row) for row in rows]
        strip = max(_STRIP * high, _LOWEST_STRIP * options.font_size)
        return Layout(rows, strips, columns, width, high, strip)


class Layout(NamedTuple):
    """Where a figure's panels go. Lengths are in inches."""

    rows: list[list[Subplot]]
    strips: list[bool]  # Whether each row has residuals below it.
    columns: int
    width: float
    panel_height: float
    strip_height: float

    @property
    def height(self) -> float:
        """The height of all the panels, without the legend and the warnings."""
        return max(1.0, self.panel_height * len(self.rows) + self.strip_height * sum(self.strips))


@contextmanager
def _settings(parameters: dict[Any, Any]) -> Iterator[None]:
    from matplotlib import rc_context  # Slow to import, and seldom needed.

    with _drawing, rc_context(parameters):
        _add_fonts()
        yield


@cache
def _add_fonts() -> None:
    """Offer the window's typeface, for computers that have no Arial."""
    from font_roboto import font_files
    from matplotlib.font_manager import fontManager

    for face in ("Roboto", "RobotoBold"):
        fontManager.addfont(font_files[face])


def new_figure(width_inches: float = 7, height_inches: float = 4) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width_inches, height_inches), layout="constrained")


def draw_plot(plot: Plot, style: Style) -> "Figure":
    """Draw a plot. Unless the options give a height, the figure grows to hold its words."""
    options = style.options
    layout = plot.layout(options)
    style.panel_width = max(0.5, layout.width / layout.columns - 0.07 * options.font_size)
    with _settings(style.parameters()):
        figure = new_figure(layout.width, options.inches[1] or layout.height)
        figure.get_layout_engine().set(w_pad=0.06, h_pad=0.05)  # type: ignore[union-attr, call-arg]
        rows = _draw_panels(figure, layout, style)
        _add_titles(figure, rows, style)
        _drop_repeated_labels(rows)
        squeeze = min(1.0, ((options.inches[1] or inf) - 0.3) / layout.height)
        height = max(0.7, squeeze * layout.panel_height - 0.6)
        for axes in figure.axes:
            axes.set_xlabel(style.wrapped(style.text(axes.get_xlabel()), style.panel_width + 0.4))
            axes.set_ylabel(style.wrapped(style.text(axes.get_ylabel()), height))
            axes.tick_params(labelsize=style.small, labelfontfamily=options.font)
        figure.align_ylabels()
        extra = sum(max(_extra_depth(panel.lowest) for panel in row) for row in rows)
        extra += _add_legend(figure, style) + _add_heading(figure, plot, style)
        figure.set_figheight(options.inches[1] or round(layout.height + extra, 1))
        _keep_text_plain(figure)
        figure.set_dpi(options.dpi)
    return figure


class _Panel(NamedTuple):
    subplot: Subplot
    axes: "Axes"
    lowest: "Axes"  # Its strip of residuals, if it has one.


def _draw_panels(figure: "Figure", layout: Layout, style: Style) -> list[list[_Panel]]:
    both = layout.panel_height, layout.strip_height
    heights = [height for strip in layout.strips for height in both[: 1 + strip]] or [1]
    grid = figure.add_gridspec(len(heights), layout.columns, height_ratios=heights)
    top, rows = 0, list[list[_Panel]]()
    for row, has_strip in zip(layout.rows, layout.strips, strict=True):
        rows.append([])
        for across, subplot in enumerate(row):
            below = subplot.residuals if has_strip else None
            span = 1 + (has_strip and not below)
            axes = lowest = figure.add_subplot(grid[top : top + span, across])
            subplot.draw(axes, style)
            if below:
                lowest = _add_strip(axes, figure.add_subplot(grid[top + 1, across]), below, style)
            rows[-1].append(_Panel(subplot, axes, lowest))
        top += 1 + has_strip
    return rows


def _add_titles(figure: "Figure", rows: list[list[_Panel]], style: Style) -> None:
    """Write titles, and notes above them. A note on a run of like panels is written only once."""
    from matplotlib.transforms import offset_copy

    size, letters = style.options.font_size, iter(ascii_uppercase * style.options.letters)
    last = None
    for row in rows:
        titles = (
            "  ".join(filter(None, [next(letters, ""), style.text(p.subplot.title)])) for p in row
        )
        wrapped = [style.wrapped(title, style.panel_width + 0.2, size) for title in titles]
        lift = 5 + 1.4 * size * max(len(title.splitlines()) for title in wrapped)
        notes = [(panel.subplot.note, panel.axes.get_ylabel()) for panel in row]
        for at, (panel, title) in enumerate(zip(row, wrapped, strict=True)):
            panel.axes.set_title(title, y=1, pad=5)
            if notes[at] != last:
                last = notes[at]
                width = style.panel_width * sum(1 for _ in takewhile(last.__eq__, notes[at:]))
                text = style.wrapped(style.text(last[0]), width + 0.1)
                looks: dict[str, Any] = {"size": style.small, "weight": "normal", "c": style.muted}
                note = panel.axes.set_title(text, loc="center", x=0, y=1, ha="left", **looks)
                place = offset_copy(panel.axes.transAxes, figure, y=lift, units="points")
                note.set_transform(place)


def _drop_repeated_labels(rows: list[list[_Panel]]) -> None:
    """Label an axis that neighbours share only at the figure's edge."""

    def upwards(panel: _Panel) -> object:
        return [(axes.get_ylabel(), axes.get_ylim()) for axes in (panel.axes, panel.lowest)]

    repeats = [b for row in rows for a, b in pairwise(row) if upwards(a) == upwards(b)]
    for axes in (axes for panel in repeats for axes in (panel.axes, panel.lowest)):
        axes.set_ylabel("")
        axes.tick_params(labelleft=False)
    for upper, lower in pairwise(rows):
        for a, b in zip(upper, lower, strict=False):
            if a.lowest.get_xlabel() == b.lowest.get_xlabel():
                a.lowest.set_xlabel("")


def _add_strip(axes: "Axes", strip: "Axes", draw: Draw, style: Style) -> "Axes":
    """Draw residuals below a panel, and move its x axis down to them."""
    draw(strip, style)
    strip.set(xlim=axes.get_xlim(), xlabel=axes.get_xlabel())
    axes.set_xlabel("")
    axes.tick_params(labelbottom=False)
    return strip


def _extra_depth(axes: "Axes") -> float:
    """Return how many inches more than one line the labels below a panel take."""
    labels = axes.get_xticklabels()
    if not any(label.get_rotation() or "\n" in label.get_text() for label in labels):
        return 0.0
    return max(label.get_window_extent().height for label in labels) / axes.figure.dpi - 0.1


def _add_legend(figure: "Figure", style: Style) -> float:
    """Add one legend below the panels, where it hides nothing. Return its height in inches."""
    keys: dict[str, Any] = {}
    for axes in figure.axes:
        drawn: list[Any] = [*axes.containers, *axes.lines, *axes.patches, *axes.collections]
        for key in drawn:
            # matplotlib's own listing would drop a user's label that starts with _.
            if (label := key.get_label()) and not str(label).startswith(_UNLABELLED):
                keys.setdefault(str(label), key)
    if not (keys and style.options.legend):
        return 0.0
    width = figure.get_figwidth()
    labels = [style.wrapped(style.text(label), width - 0.6) or " " for label in keys]
    fitting = (
        count
        for count in range(len(labels), 1, -1)
        if _legend_letters(labels, count) <= style.letters_in(width)
    )
    legend = figure.legend(
        list(keys.values()),
        [" "] * len(keys),
        loc="outside lower center",
        ncols=ceil(len(labels) / ceil(len(labels) / next(fitting, 1))),
        columnspacing=1.4,
        handletextpad=0.5,
        handleheight=1.6,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    return legend.get_window_extent().height / figure.dpi + 0.05


_UNLABELLED = ("_child", "_container", "_nolegend_")


def _legend_letters(labels: list[str], columns: int) -> int:
    """Return about how many letters wide a legend is. It is filled column by column."""
    down = ceil(len(labels) / columns)
    return sum(max(map(len, labels[at : at + down])) + 6 for at in range(0, len(labels), down))


def _add_heading(figure: "Figure", plot: Plot, style: Style) -> float:
    """Write the user's title and the result's caveats. Return their height in inches."""
    options, width = style.options, figure.get_figwidth() - 0.1
    warnings = plot.warnings if options.warnings else ()
    lines = [style.wrapped(f"Warning: {text}", width, lines=12) for text in warnings]
    size = style.small if lines else 1.15 * options.font_size
    if options.title:
        lines.insert(0, style.wrapped(options.title, width, 1.1 * size))
    if not lines:
        return 0.0
    looks: dict[str, Any] = {"x": 0.01, "ha": "left"} if warnings else {"weight": "bold"}
    heading = figure.suptitle("\n".join(lines), size=size, **looks)
    return heading.get_window_extent().height / figure.dpi + 0.08


def _keep_text_plain(figure: "Figure") -> None:
    """Show text as it is written: a pair of dollar signs makes no formula."""
    from matplotlib.text import Text
    from matplotlib.ticker import LogFormatter

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), LogFormatter):  # It writes formulas.
            axis.set_major_formatter("{x:,g}")
            axis.set_minor_formatter(LogFormatter())
    for text in figure.findobj(Text):
        text.set_parse_math(False)


def figure_pixels(figure: "Figure", dpi: float) -> Any:
    """Render a figure as an array of rows of RGBA pixels."""
    import numpy as np
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    with _settings(FIXED_PARAMETERS):
        figure.set_dpi(dpi)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        return np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]


def figure_bytes(figure: "Figure", kind: str, dpi: float = 0) -> bytes:
    """Render a figure as the contents of a PNG, SVG or PDF file."""
    data = io.BytesIO()
    with _settings(FIXED_PARAMETERS):
        _keep_text_plain(figure)
        dpi = dpi or max(figure.dpi, _LEAST_DPI)
        figure.savefig(data, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return data.getvalue()


def save_figure(figure: "Figure", path: str | Path, dpi: float = 0) -> None:
    """Write a figure as a file that is fit for a paper, at exactly its size.

    Parameters
    ----------
    figure
        Any matplotlib figure.
    path
        The file, which is replaced if it exists. It ends in .png, .svg or .pdf.
    dpi
        The resolution of a PNG: by default the figure's own, and at least 300.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.save_figure(workbench.results_figure(results), "fan.svg")
    """
    path = Path(path)
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FIGURE_KINDS:
        raise FileError(path, "This is no name for a figure. End it in .png, .svg or .pdf.")
    write_atomically(path, figure_bytes(figure, kind, dpi))


def figure_formats(figure: "Figure", name: str) -> dict[str, bytes]:
    """Return the contents of a figure's PNG and PDF, by their file names."""
    return {f"{name}.{kind}": figure_bytes(figure, kind) for kind in ("png", "pdf")}
