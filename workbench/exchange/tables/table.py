"""A table of text cells, whose columns can be read as numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from workbench.errors import FileError, suggest
from workbench.exchange.tables.numbers import (
    Ambiguous,
    Mark,
    Number,
    is_missing,
    is_number,
    mark_shown_by,
    read_number,
)

_NO_NUMBER = frozenset({"", "NA", "NaN", "nan", "#N/A", "#NULL!"})
_RESPELT = re.compile(r"-?(?!0\d)[\d.,]*(?:,\d+|\.\d*0|\d[eE][+-]\d+)|-?\.\d+")


@dataclass(frozen=True)
class Table:
    """Every cell is text, as it was written, until a column is read as numbers."""

    source: str
    headings: tuple[str, ...]
    columns: Sequence[Sequence[str]] = field(repr=False)
    lines: Sequence[int] = field(repr=False)  # Of each row, in the file.
    heading_row: int = 0  # Its line, or 0 if there is none.
    separator: str = ""  # A key of `SEPARATORS`, unless it came from a workbook.
    sheet: str = ""
    sheets: tuple[str, ...] = ()
    decimal: Mark | None = None  # If it was chosen.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, heading: str) -> Sequence[str]:
        return self.columns[self.find(heading)]

    def find(self, heading: str) -> int:
        """A column's position, by its heading or else its number."""
        for names in (self.headings, [each.casefold() for each in self.headings]):
            for wanted in (heading, heading.casefold()):
                if wanted in names:
                    return names.index(wanted)
        if heading in (numbers := [str(at + 1) for at in range(len(self.headings))]):
            return numbers.index(heading)
        remedy = suggest(
            heading, self.headings, f"The columns are {', '.join(self.headings):.300}."
        )
        raise FileError(self.source, f"There is no column called {heading}. {remedy}")

    def fault(self, problem: str, row: int | None = None, column: int | None = None) -> FileError:
        line = self.heading_row or 1 if row is None else self.lines[row]
        place = "" if column is None else f"Column {self.headings[column]:.40}: "
        return FileError(self.source, place + problem, line, (column or 0) + 1)

    def numbers(self, column: int, strict: bool = True) -> list[Number | None]:
        """None stands for a missing value or, unless `strict`, for any other text."""
        cells = self.columns[column]
        distinct = dict.fromkeys(cells)
        mark = self.decimal or mark_shown_by(list(distinct)[:1000]) or self._usual_mark(distinct)
        for cell in distinct:
            try:
                number = distinct[cell] = read_number(cell.strip(), mark)
            except Ambiguous as error:
                raise self.fault(str(error), cells.index(cell), column) from None
            if strict and number is None and not is_missing(cell.strip()):
                problem = f"“{cell:.40}” is not a number. Write one like 12.5, or empty the cell."
                raise self.fault(problem, cells.index(cell), column)
        return [distinct[cell] for cell in cells]

    def respelt(self, column: int) -> Sequence[str]:
        """A column of labels. If they are mostly numbers, 2,50 becomes 2.5, but 007 stays."""
        cells = self.columns[column]
        labels = set(cells) - _NO_NUMBER
        odd = [cell for cell in labels if _RESPELT.fullmatch(cell[:40]) or cell != cell.strip()]
        if not odd and labels.issuperset(cells):
            return cells
        if sum(map(is_number, labels)) <= len(labels) / 2:
            return [cell.strip() for cell in cells] if odd else cells
        numbers = dict(zip(cells, self.numbers(column, strict=False), strict=True))
        new = {c: f"{n.value:.15g}" if (n := numbers[c]) else c.strip() for c in odd}
        marked = [new.get(cell, cell) for cell in labels if "." in cell or "," in cell]
        if len(set(marked)) < len(marked):  # Items 1.1 and 1.10 are not the same.
            new = {}
        new |= dict.fromkeys(_NO_NUMBER, "")
        return [new.get(cell, cell) for cell in cells]

    def _usual_mark(self, cells: dict[str, None]) -> Mark | None:
        """For a column that does not show its own: the other columns', or else the separator's."""
        has_commas = any("," in cell for cell in cells)
        if self.separator == "semicolon":
            return self._mark_shown or ("comma" if has_commas else None)
        if self.sheet and not has_commas:
            return "point"
        return self._mark_shown or (None if has_commas else "point")

    @cached_property
    def _mark_shown(self) -> Mark | None:
        """Only columns of numbers count: among stimuli, 1,2 may be a pair of digits."""
        samples = ([cell for cell in cells[:200] if not is_missing(cell)] for cells in self.columns)
        numeric = (s for s in samples if all(read_number(cell, "point") for cell in s))
        return mark_shown_by(cell for sample in numeric for cell in sample)
