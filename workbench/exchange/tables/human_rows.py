"""The rows of people's data that are kept, whose each is, and why the others are left out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

import numpy as np

from workbench.errors import SettingError, suggest
from workbench.exchange.tables.columns import FILE, find_column, source_of, table_error
from workbench.exchange.tables.human_values import Column, Mask, combined, group_names
from workbench.exchange.tables.numbers import NO_VALUE
from workbench.exchange.tables.programs import program_of
from workbench.files import storable
from workbench.tables import LINE, Table
from workbench.tasks.measures import folded, level

_TOTALS = frozenset("mean average avg median total".split())
_SUMMARIES = _TOTALS.union("sd se sem stdev sum min max".split())  # These may be names.


class Rows:
    """A table's columns, and which of its rows are kept. `rows[at]` is a column on those rows."""

    def __init__(
        self,
        table: Table,
        only: Mapping[str, str | Collection[str]],
        values: Mapping[str, Mapping[str, str]],
    ) -> None:
        """Keep `only` rows with certain values, and replace `values`. Both go by heading."""
        if table.index.name != LINE:
            table = table.set_axis(range(1, len(table) + 1)).rename_axis(LINE)
        self.table, self.columns = table, [Column.of(table, at) for at in range(table.shape[1])]
        self.program, self.left_out = program_of(self.columns), Counter[str]()
        self.kept: Mask = np.ones(len(table), bool)
        self.chosen_by = [find_column(table, heading) for heading in only]
        for at, wanted in zip(self.chosen_by, only.values(), strict=True):
            names = wanted if isinstance(wanted, list | tuple | set) else [wanted]
            self.keep(
                self.columns[at].passing(_cells_called(self[at], names).__contains__), "not chosen"
            )
        self._replaced = {find_column(table, heading): new for heading, new in values.items()}
        for at, changes in self._replaced.items():
            _cells_called(self[at], changes)
            self._replace(at, changes)
        events = self.program.prepare(self.columns, self.kept)
        for reason, rows in events.items():
            self.keep(rows, reason)
        self.are_events: Mask = np.logical_and.reduce([np.ones_like(self.kept), *events.values()])

    def __getitem__(self, at: int) -> Column:
        return self.columns[at].on(self.kept)

    def keep(self, rows: Mask, reason: str) -> None:
        """Leave out all but these rows, and count them."""
        self.left_out += {reason: int((self.kept & ~rows).sum())}
        self.kept = self.kept & rows

    def check_any_kept(self) -> None:
        if not self.kept.any():
            counts = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
            problem = f"No row is a trial (left out: {counts}). Choose other columns."
            raise table_error(self.table, problem)

    def passing(self, places: Iterable[int], test: Callable[[str], object]) -> Mask:
        """Return whether each row, kept or not, passes a test in any of these columns."""
        found = (self.columns[at].passing(test) for at in places)
        return np.logical_or.reduce([np.zeros(len(self.kept), bool), *found])

    def replace_alike(self, models: Iterable[int], places: Iterable[int]) -> None:
        """Replace values as in other columns, in those that have no replacements of their own."""
        for model in self._replaced.keys() & models:
            for at in set(places) - self._replaced.keys():
                self._replace(at, self._replaced[model])

    def _replace(self, at: int, changes: Mapping[str, str]) -> None:
        new = {folded((level(old),)): level(value) for old, value in changes.items()}
        self.columns[at] = self.columns[at].map(lambda cell: new.get(folded((cell,)), cell))

    @property
    def files(self) -> Column:
        """Each row's file."""
        if self.table.attrs.get("is_folder"):
            return self.columns[find_column(self.table, FILE)]
        name = storable(Path(source_of(self.table)).name)
        return Column(self.table, 0, self.columns[0].rows, np.zeros(len(self.kept), int), [name])

    def participants(self, places: list[int], notes: list[str]) -> Column:
        """Return each row's participant, named by these columns, and leave out summaries."""
        files = self.files
        stems = {file: file.rpartition(".")[0] or file for file in files.values}
        if not places:
            return files.map(lambda _: storable(Path(source_of(self.table)).stem) or "1")
        names = joined_labels([group_names(self.columns[at], notes, str.casefold) for at in places])
        names = names.map(lambda name: "" if name in NO_VALUE else stems.get(name, name))
        in_file: dict[int, set[str]] = defaultdict(set)
        for row in np.unique(combined([files, names]), return_index=True)[1]:
            in_file[files.codes[row]] |= {names.values[names.codes[row]]} - {"", "NA"}
        # A program may write the name only once, or the person may have typed none.
        sole = [
            "" if len(in_file[code]) > 1 else [*in_file[code], stems[file]][0]
            for code, file in enumerate(files.values)
        ]
        if any(sole):
            whole = files.with_values(sole).cells
            names = names.with_cells(np.where(whole == "", names.cells, whole))
        counts = Counter(name for own in in_file.values() for name in own)
        if shared := [name for name, count in counts.items() if count > 1]:
            notes.append(f"Several files are of the participant {', '.join(shared):.100}.")
        totals = {name for name in names.values if name.lower() in _SUMMARIES}
        others = set(names.values) - totals
        are_numbered = all(any(map(str.isdigit, name)) for name in others - {""})
        if others and (are_numbered or not _TOTALS.isdisjoint(map(str.lower, totals))):
            self.keep(~names.passing(totals.__contains__), "summaries")
        return names


def joined_labels(columns: list[Column]) -> Column:
    """Return one column with the labels of several, joined by spaces."""
    first, *others = columns
    for other in others:
        first = first.with_cells(first.cells + " " + other.cells).map(str.strip)
    return first


def _cells_called(column: Column, names: Iterable[object]) -> set[str]:
    """Return the values of a column that the user names. Refuse a name that it lacks."""
    cells = defaultdict(list)
    for cell in column.values:
        cells[folded((cell,))].append(cell)
    for name in map(level, names):
        if folded((name,)) not in cells:
            remedy = suggest(name, column.values, f"It has {', '.join(column.values):.200}.")
            raise SettingError(column.heading, f"No row has the value {name}. {remedy}")
    return {cell for name in names for cell in cells[folded((level(name),))]}
