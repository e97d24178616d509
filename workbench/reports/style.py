"""How figures look: the options that users set, and the marks that all figures share."""

import re
from collections.abc import Sequence
from math import ceil, inf
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import field_validator, model_validator

from workbench.settings import Settings, setting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")
PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4}

_ON_DARK = ("#56B4E9", "#FF8440", "#3CC79F", "#DD95BD", "#F0E442", "#8F9BFF", "#BBBBBB")
_GREYS = ("#000000", "#777777", "#AAAAAA")
_DASHES, _MARKERS = ("-", "--", ":", "-."), "o^DvPX"
_FONTS = {
    "sans-serif": ["Arial", "Roboto"],
    "serif": ["Times New Roman", "Liberation Serif", "DejaVu Serif"],
}
_LETTER = 0.54  # A letter's mean width, as a share of the font's size.
_MOST_PIXELS = 100_000_000


class FigureOptions(Settings):
    """What a user can change in any figure."""

    width: float | None = setting(
        None, "Width", "Of the whole figure. By default, automatic. That is up to 7 inches.", gt=0
    )
    height: float | None = setting(
        None, "Height", "Of the whole figure. By default, automatic.", gt=0
    )
    size_unit: Literal["in", "cm", "mm"] = setting("in", "Unit", "Of the width and the height.")
    dpi: int = setting(300, "Resolution", "Of a PNG file.", "dpi", ge=50, le=1200)
    panels: tuple[str, ...] = setting((), "Panels", "Those to draw, by name. With none, all are.")
    columns: int | None = setting(
        None, "Columns", "Panels side by side. By default, automatic.", ge=1, le=12
    )
    letters: bool = setting(False, "Letter the panels", "Mark them A, B, C and so on.")
    residuals: bool = setting(True, "Residuals", "Draw the model less people, below the means.")
    legend: bool = setting(True, "Legend", "Name the lines, points and error bars.")
    warnings: bool = setting(True, "Warnings", "Write the result's caveats above the panels.")
    title: str = setting("", "Title", "A heading for the whole figure.", max_length=300)
    labels: dict[str, str] = setting(
        {}, "Labels", "Other words for any title, axis, condition or entry of the legend."
    )
    font: Literal["sans-serif", "serif"] = setting("sans-serif", "Font", "Like Arial, or Times.")
    font_size: float = setting(9.0, "Text size", "Of the axes' titles.", "pt", ge=4, le=32)
    time_unit: Literal["ms", "s"] = setting("ms", "Times in", "The unit of response times.")
    share_unit: Literal["proportion", "percent"] = setting(
        "proportion", "Shares as", "The unit of accuracy and of other shares of trials."
    )
    palette: Literal["colour", "grey"] = setting(
        "colour", "Palette", "Colours that colour-blind readers can tell apart, or greys for print."
    )
    colours: tuple[str, ...] = setting(
        (), "Colours", "Your own, as #RRGGBB: for the model and people, or for each line in turn."
    )

    @field_validator("colours")
    @classmethod
    def _hexadecimal(cls, colours: tuple[str, ...]) -> tuple[str, ...]:
        for colour in colours:
            if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
                raise ValueError(f"“{colour:.30}” is not a colour. Write it like #0072B2.")
        return colours

    @model_validator(mode="after")
    def _printable(self) -> Self:
        unit, sides = PER_INCH[self.size_unit], self.inches
        if any(side and not 1 <= side <= 60 for side in sides):
            limits = f"{unit:g} and {60 * unit:g} {self.size_unit}"
            raise ValueError(f"The width and the height must be between {limits}.")
        if (sides[0] or 7) * (sides[1] or 7) * self.dpi**2 > _MOST_PIXELS:
            raise ValueError("That is over 100 million pixels. Lower the size or the resolution.")
        return self

    @property
    def inches(self) -> tuple[float | None, float | None]:
        """The width and the height, where they are given."""
        unit = PER_INCH[self.size_unit]
        return self.width and self.width / unit, self.height and self.height / unit


class Paper(NamedTuple):
    """The colours that a figure is drawn on and with. A file is white; the window has its own."""

    background: str = "#ffffff"
    ink: str = "#1b1e22"
    muted: str = "#5f666f"
    is_dark: bool = False


WHITE = Paper()


class Style:
    """The colours, units and marks with which one figure is drawn.

    Attributes
    ----------
    model, people
        Their colours, which are the same in every figure.
    panel_width
        About how many inches a panel's axes are wide.
    texts
        Every label that has been drawn, as it was before the user's rewording.
    """

    def __init__(self, options: FigureOptions, paper: Paper = WHITE) -> None:
        self.options, self.paper = options, paper
        self.ink, self.muted = paper.ink, paper.muted
        usual = _GREYS if options.palette == "grey" else _ON_DARK if paper.is_dark else PALETTE
        self.colours = (*options.colours, *usual[len(options.colours) :])
        self.model, self.people = self.colours[:2]
        self.colour_map = "Greys" if options.palette == "grey" else "viridis"
        self.small = 0.88 * options.font_size
        self.panel_width = 3.0
        self.texts: dict[str, None] = {}

    def line(self, number: int) -> dict[str, Any]:
        """Return the colour and dashes of the nth line. Greys always differ in their dashes."""
        turn, at = divmod(number, len(self.colours))
        dashes = number if self.options.palette == "grey" else turn
        return {"color": self.colours[at], "linestyle": _DASHES[dashes % len(_DASHES)]}

    def times(self, seconds: ArrayLike) -> NDArray[Any]:
        """Return times in the unit that the user chose."""
        return np.asarray(seconds, float) * (1000 if self.options.time_unit == "ms" else 1)

    def time_label(self, name: str) -> str:
        return f"{name} ({self.options.time_unit})"

    def shares(self, shares: ArrayLike) -> NDArray[Any]:
        """Return proportions in the unit that the user chose."""
        return np.asarray(shares, float) * (100 if self.options.share_unit == "percent" else 1)

    def share_label(self, name: str) -> str:
        return name + " (%)" * (self.options.share_unit == "percent")

    def draw_model(
        self,
        axes: "Axes",
        x: ArrayLike,
        y: ArrayLike,
        interval: tuple[ArrayLike, ArrayLike] | None = None,
        label: str = "Model",
        bars: str = "95% CI",
        joined: bool = True,
        number: int = 0,
    ) -> None:
        """Draw filled points with broad pale bars, which the legend calls `bars`.

        `number` gives each of several series its own colour and shape.
        """
        looks = self.line(number) | {"marker": _MARKERS[number % len(_MARKERS)], "zorder": 3}
        looks |= {"elinewidth": 5, "ecolor": (looks["color"], 0.3)}
        _draw_points(axes, x, y, interval, label, bars, joined, looks)

    def draw_people(
        self,
        axes: "Axes",
        x: ArrayLike,
        y: ArrayLike,
        interval: tuple[ArrayLike, ArrayLike] | None = None,
        label: str = "People",
        bars: str = "±1 SE",
        joined: bool = True,
        colour: str = "",
    ) -> None:
        """Draw hollow squares with capped whiskers, which the legend calls `bars`."""
        looks = {"color": colour or self.people, "marker": "s", "mfc": self.paper.background}
        sizes = {"linestyle": (0, (3, 2)), "linewidth": 1, "elinewidth": 0.9, "capsize": 2.5}
        _draw_points(axes, x, y, interval, label, bars, joined, looks | sizes)

    def draw_level(self, axes: "Axes", level: float, label: str = "") -> None:
        """Draw a dashed line across, such as a reference or zero."""
        axes.axhline(level, color=self.muted, linestyle=(0, (4, 3)), lw=0.9, label=label, zorder=1)

    def draw_diagonal(self, axes: "Axes") -> None:
        """Draw the line of perfect agreement, over the whole range of what is plotted."""
        ends = min(axes.dataLim.min), max(axes.dataLim.max)
        axes.plot(ends, ends, color=self.muted, lw=0.8, label="Perfect", zorder=1)

    def text(self, text: str) -> str:
        """Return a label as the user has reworded it."""
        if text:
            self.texts[text] = None
        return self.options.labels.get(text, text)

    def wrapped(self, text: str, inches: float, size: float = 0, lines: int = 3) -> str:
        """Break a text into lines that fit a width."""
        room = max(8, self.letters_in(inches, size))
        if len(text) <= room:
            return text
        text = text.replace(" = ", "\0=\0")  # No line ends between a name and its value.
        is_cut = max(map(len, text.split() or [""])) > room  # Then a hyphen is the best place.
        text = fill(text, room, max_lines=lines, placeholder="…", break_on_hyphens=is_cut)
        return text.replace("\0", " ")

    def letters_in(self, inches: float, size: float = 0) -> int:
        return int(inches * 72 / (_LETTER * (size or self.small)))

    def label_conditions(self, axes: "Axes", ticks: Sequence[tuple[float, str]]) -> None:
        """Name places across, and leave a margin. Crowded words wrap or slant; numbers thin out."""
        places, texts = zip(*sorted(ticks), strict=True)
        are_numbers = all(re.fullmatch(r"[-+.\de]+", text) for text in texts)
        labels = list(texts if are_numbers else map(self.text, texts))
        span = places[-1] - places[0]
        margin = max(0.5 * span / max(1, len(places) - 1), 0.04 * span) or 1
        axes.set_xlim(places[0] - margin, places[-1] + margin)
        scale = self.panel_width / (span + 2 * margin)  # Inches a unit.
        room = self.letters_in(scale * np.diff(places).min(initial=2 * margin + span))
        longest = max(map(len, labels))
        words = max(len(word) for label in labels for word in label.split() or [""])
        slant: dict[str, Any] = {}
        if are_numbers:
            needed = (longest + 1) * _LETTER * self.small / 72
        elif words <= room and longest <= 3 * room:
            labels, needed = [fill(label, room) for label in labels], 0
        else:
            lines = 1 + (room >= 7)
            labels = [
                fill(label, 30 - 4 * lines, max_lines=lines, placeholder="…") for label in labels
            ]
            angle = 40 if room >= 3 else 90
            slant = {"rotation": angle, "ha": "right", "va": "center", "rotation_mode": "anchor"}
            needed = 1.05 * self.small / 72
        kept, last = [], -inf
        for place, label in zip(places, labels, strict=True):
            if (place - last) * scale >= needed:
                kept.append((last := place, label))
        axes.set_xticks(*zip(*kept, strict=True), **slant)

    def label_episodes(self, axes: "Axes", log: bool = False) -> None:
        axes.set_xlabel("Episode")
        if log:
            axes.set_xscale("log")
        else:
            axes.xaxis.set_major_formatter("{x:,.0f}")
            most = max(2, ceil(self.letters_in(self.panel_width) / 8))
            axes.locator_params("x", nbins=most, steps=[1, 2, 5, 10], integer=True)

    def parameters(self) -> dict[Any, Any]:
        """Return matplotlib's settings for this style."""
        paper, size = self.paper, self.options.font_size
        found: dict[str, Any] = {
            "font.family": [self.options.font, "DejaVu Sans"],  # The second has more symbols.
            "font.size": size,
            "axes.titlesize": size,
            "axes.titleweight": "bold",
            "axes.titlelocation": "left",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.7,
            "axes.formatter.useoffset": False,
            "axes.prop_cycle": f"cycler(color={list(self.colours)})",
            "lines.linewidth": 1.3,
            "lines.markersize": 4.5,
            "legend.frameon": False,
            "legend.fontsize": self.small,
        }
        found |= dict.fromkeys(("figure.facecolor", "axes.facecolor"), paper.background)
        found |= dict.fromkeys(("text.color", "axes.labelcolor"), paper.ink)
        found["axes.edgecolor"] = paper.muted
        for tick in ("xtick", "ytick"):
            looks = {"color": paper.muted, "labelcolor": paper.ink, "labelsize": self.small}
            looks |= {"major.width": 0.7, "major.size": 3}
            found |= {f"{tick}.{key}": value for key, value in looks.items()}
        return found | FIXED_PARAMETERS


FIXED_PARAMETERS: dict[Any, Any] = {f"font.{kind}": names for kind, names in _FONTS.items()} | {
    "text.parse_math": False,
    "svg.fonttype": "none",  # Text stays editable.
    "svg.hashsalt": "workbench",  # With no date either, the same figure gives the same file.
    "pdf.fonttype": 42,  # Embedded TrueType. Publishers refuse the default, Type 3.
    "savefig.bbox": "standard",  # A user's matplotlibrc must not change the size.
}


def _draw_points(
    axes: "Axes",
    x: ArrayLike,
    y: ArrayLike,
    interval: tuple[ArrayLike, ArrayLike] | None,
    label: str,
    bars: str,
    joined: bool,
    looks: dict[str, Any],
) -> None:
    y, reach = np.asarray(y, float), None
    if interval is not None and np.isfinite(edges := np.asarray(interval, float)).any():
        reach, label = np.abs(edges - y), label and f"{label} ({bars})"
    if np.isfinite(y).any():
        looks |= {} if joined else {"linestyle": "none"}
        axes.errorbar(x, y, reach, label=label, **looks)
