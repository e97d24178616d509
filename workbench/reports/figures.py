"""Figures as files that are fit for a paper."""

import io
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from textwrap import fill
from threading import Lock
from typing import TYPE_CHECKING, Any

from workbench.errors import FileError
from workbench.files import write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FIGURE_KINDS = ("png", "svg", "pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555")

_DPI = 300
_LETTERS_AN_INCH = 15.5  # In a legend.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",  # Text stays editable.
    "svg.hashsalt": "workbench",  # With no date either, the same figure gives the same file.
    "pdf.fonttype": 42,  # Embedded TrueType. Publishers refuse the default, Type 3.
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_drawing = Lock()  # matplotlib's style is shared by all threads.


def new_figure(width_inches: float = 7, height_inches: float = 4) -> "Figure":
    from matplotlib.figure import Figure  # Slow to import, and seldom needed.

    return Figure(figsize=(width_inches, height_inches), layout="constrained")


def with_warnings(figure: "Figure", warnings: Sequence[str]) -> "Figure":
    """Write a result's caveats above its plots, and return the figure, which grows to hold them."""
    if warnings:
        room = int(figure.get_figwidth() * _LETTERS_AN_INCH)
        text = "\n".join(fill(f"Warning: {warning}", room) for warning in warnings)
        figure.set_figheight(figure.get_figheight() + 0.14 * (text.count("\n") + 1))
        figure.suptitle(text, x=0.01, ha="left", fontsize=8, color=PALETTE[1])
    return figure


def figure_bytes(figure: "Figure", kind: str) -> bytes:
    """Render a figure. Text is shown as written: a pair of dollar signs makes no formula."""
    from matplotlib import rc_context
    from matplotlib.text import Text
    from matplotlib.ticker import LogFormatter

    data = io.BytesIO()
    with _drawing, rc_context(_STYLE):
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), LogFormatter):  # It writes formulas.
                axis.set_major_formatter("{x:,g}")
                axis.set_minor_formatter(LogFormatter())
        for text in figure.findobj(Text):
            text.set_parse_math(False)
        figure.savefig(data, format=kind, dpi=_DPI, metadata=_UNDATED.get(kind))
    return data.getvalue()


def save_figure(figure: "Figure", path: str | Path) -> None:
    """Write a figure as a file that is fit for a paper.

    Parameters
    ----------
    figure
        Any matplotlib figure.
    path
        The file, which is replaced if it exists. It ends in .png, .svg or .pdf.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.save_figure(workbench.results_figure(results), "fan.svg")
    """
    path = Path(path)
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FIGURE_KINDS:
        raise FileError(path, "This is no name for a figure. End it in .png, .svg or .pdf.")
    write_atomically(path, figure_bytes(figure, kind))


def figure_formats(figure: "Figure", name: str) -> dict[str, bytes]:
    """Return the contents of a figure's PNG and PDF, by their file names."""
    return {f"{name}.{kind}": figure_bytes(figure, kind) for kind in ("png", "pdf")}


def line_style(number: int) -> dict[str, Any]:
    """Return the colour and dashes of the nth line. The dashes change once the colours run out."""
    dashes = ("-", "--", ":", "-.")[number // len(PALETTE) % 4]
    return {"color": PALETTE[number % len(PALETTE)], "linestyle": dashes}


def episode_axes(figure: "Figure", count: int) -> list["Axes"]:
    """Add `count` plots over episodes to a figure, in rows of up to three."""
    across = 2 if count == 4 else min(count, 3)
    every = [figure.add_subplot(ceil(count / across), across, at + 1) for at in range(count)]
    for axes in every:
        axes.set_xlabel("Episode")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params("x", nbins=7 - across, steps=[1, 2, 5, 10], integer=True)
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(labelsize=8)
        axes.xaxis.label.set_fontsize(9)
        axes.yaxis.label.set_fontsize(9)
    return every


def add_legend(
    figure: "Figure", keys: Sequence[Any], labels: Sequence[str], note: str = ""
) -> None:
    """Add a legend below the plots, and make the figure taller to hold it."""
    room = int(figure.get_figwidth() * _LETTERS_AN_INCH)
    labels = [fill(label, room - 8, max_lines=3) or " " for label in labels]
    across = max(1, min(len(labels), room // (max(map(len, labels), default=0) + 7)))
    note = fill(note, room)
    lines = ceil(sum(label.count("\n") + 1 for label in labels) / across) + note.count("\n")
    figure.set_figheight(figure.get_figheight() + 0.17 * lines)
    legend = figure.legend(
        keys,
        [" "] * len(keys),  # Given here, a label that starts with _ would be dropped.
        loc="outside lower center",
        ncols=across,
        frameon=False,
        fontsize=8,
        title=note or None,
        title_fontsize=8,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
