"""The parts that any result is shown as: an answer, figures and tables."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import isnan
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

from workbench.errors import WorkbenchError, suggest
from workbench.experiments.individual.results import IndividualFits
from workbench.experiments.results import Results
from workbench.project.results import Caveat, notes_among
from workbench.reports.figures import Plot
from workbench.tables import Table, aligned, column_values

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows: TypeAlias = tuple[Sequence[str], Sequence[Sequence[Any]]]  # Headings, and the rows.
Named = TypeVar("Named", Plot, "NamedTable")

_WIDTH = 100  # Of a paragraph in the terminal.
MOST_SHORT = 40  # Rows of a table that is shown among the figures.
_NUMBERS = re.compile(r"[-+<>]?\d(?:[-+\d.,e% ]|to|of)*")
_SAMPLE = 30  # Rows that decide whether a column holds numbers.


class NamedTable(NamedTuple):
    """A table that is yet to be made. Its functions may run in a worker thread."""

    name: str  # A short word, by which the terminal and Python choose it.
    title: str
    make: Callable[[], Table]
    is_long: bool = False  # Then it has a tab of its own in the window.
    note: str = ""
    leads: bool = False  # Whether it comes before the figures.
    words: Callable[[], Rows] | None = None  # Gives it for reading, quickly and without pandas.
    trials_of: Results | None = None  # If these are its trials, each opens in the debugger.
    people_of: IndividualFits | None = None  # If these are its people, each can be simulated.

    def rows(self) -> Rows:
        """Return its headings and rows, for reading."""
        if self.words:
            return self.words()
        table = self.make()
        columns = [column_values(table, at) for at in range(table.shape[1])]
        headings = [str(name).replace("_", " ") for name in table.columns]
        return [name[:1].upper() + name[1:] for name in headings], list(zip(*columns, strict=True))

    def text(self) -> str:
        """Return it as the terminal prints it."""
        headings, rows = self.rows()
        lines = aligned([headings, *(list(map(cell_text, row)) for row in rows)], "  ")
        return "\n".join(filter(None, [self.title, lines, fill(self.note, _WIDTH)]))


def cell_text(value: Any) -> str:
    """Return a table's cell as it is read. Its file has every digit."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if isnan(value) else f"{value:.2g}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    return "" if value is None else str(value)


def number_columns(rows: Sequence[Sequence[Any]]) -> frozenset[int]:
    """Return the columns that hold only numbers and intervals, and so are aligned to the right."""
    sample = [[cell_text(cell) for cell in cells] for cells in rows[:_SAMPLE]]
    return frozenset(
        at
        for at, texts in enumerate(zip(*sample, strict=True))
        if all(map(_NUMBERS.fullmatch, filter(None, texts)))
    )


@dataclass(frozen=True)
class Contents:
    """A result's answer, figures and tables, as `contents` returns them.

    Attributes
    ----------
    answer
        What came of it, in a sentence.
    plots, tables
        Each has a `name`, which `figure` and `table` take.
    method
        How it was made.
    warnings
        Its caveats.
    notes
        Those of the warnings that only count what the user chose to leave out.
    """

    answer: str
    plots: Sequence[Plot] = ()
    tables: Sequence[NamedTable] = ()
    method: str = ""
    warnings: Sequence[str] = ()
    gravity: Literal["plain", "good", "warning", "bad"] = "plain"  # Of the answer.
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        plots, tables = ([each.name for each in part] for part in (self.plots, self.tables))
        return f"<Contents: {self.answer} Figures: {plots}. Tables: {tables}.>"

    def text(self) -> str:
        """Return the answer, the short tables and the method, as the terminal prints them."""
        tables = (each.text() for each in self.tables if not each.is_long)
        return "\n\n".join(filter(None, [self.answer, *tables, fill(self.method, _WIDTH)]))

    def plot(self, name: str | None = None) -> Plot:
        """Return one of the plots: by default the first."""
        return _named("figure", name, self.plots)

    def figure(self, name: str | None = None, **options: Any) -> "Figure":
        """Draw one of the plots with matplotlib. The keywords are figure options."""
        return self.plot(name).figure(**options)

    def table(self, name: str | None = None) -> Table:
        """Return one of the tables as a data frame: by default the first."""
        return _named("table", name, self.tables).make()


def _named(what: str, name: str | None, known: Sequence[Named]) -> Named:
    names = [each.name for each in known]
    if not known:
        raise WorkbenchError(f"This result has no {what}.")
    if name is not None and name not in names:
        remedy = suggest(name, names, f"Its {what}s are {', '.join(names)}.")
        raise WorkbenchError(f"This result has no {what} called {name:.80}. {remedy}")
    return known[0 if name is None else names.index(name)]


def with_caveats(
    found: Contents, warnings: Sequence[str], caveats: Sequence[Caveat] = ()
) -> Contents:
    """Return contents that carry these warnings, also in their figures."""
    plots = [plot.with_caveats(warnings, caveats) for plot in found.plots if plot.subplots]
    return replace(found, plots=plots, warnings=warnings, notes=notes_among(caveats))
