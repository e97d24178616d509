"""Shows any result: its answer first, then its caveats, figures and tables."""

from bisect import bisect
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from PySide6.QtCore import QModelIndex, QSize, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QLayout,
    QSizePolicy,
    QTableView,
    QTabWidget,
    QWidget,
)

from workbench.engine.simulation import LONGEST_RUN_S
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.figure_view import FigureView
from workbench.gui.shared.table_views import Index, TableModel, set_up_for_reading
from workbench.gui.shared.widgets import (
    Card,
    EmptyState,
    Headline,
    Label,
    button,
    column,
    container,
    icon_button,
    row,
    scrolling,
)
from workbench.project.results import Result
from workbench.reports.contents import Source, contents
from workbench.reports.figures import Plot
from workbench.reports.parts import Contents, NamedTable, Rows, cell_text, number_columns
from workbench.tables import guarded, save_csv

_MOST_ROWS = 45  # That a table on the page shows without scrolling.
_ROOM_FOR_CAVEATS = 330  # Letters, above the tabs. The other caveats lead the page.


class _RowsModel(TableModel):
    """Aligns columns of numbers to the right."""

    numeric: frozenset[int] = frozenset()

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        flags = Qt.AlignmentFlag
        return flags.AlignVCenter | (
            flags.AlignRight if column in self.numeric else flags.AlignLeft
        )

    def headerData(self, at: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(at)
        return super().headerData(at, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(index.column())
        return super().data(index, role)


class ResultTable(QTableView):
    """One of a result's tables. It is made in a worker thread, when it first comes into sight."""

    def __init__(self, table: NamedTable) -> None:
        super().__init__(showGrid=False)
        self.table = table
        self.rows: Sequence[Sequence[Any]] = ()
        self.content = _RowsModel(self)
        self.setModel(self.content)
        set_up_for_reading(self, table.title)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + theme.GAP)
        self.horizontalHeader().setMaximumSectionSize(60 * self.fontMetrics().averageCharWidth())
        self._jobs, self._is_asked = JobQueue(self), False
        if not (table.is_long or table.people_of):
            self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)

    def show_table(self, table: NamedTable) -> None:
        self.table, self._is_asked = table, False
        self._jobs.discard()
        if table.words:  # Those are at hand.
            self._is_asked = True
            self._fill(table.words())
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._is_asked:
            self._is_asked, read = True, self.table.rows
            self._jobs.submit(Job(lambda progress: read()), self._fill, self._fail, "read")

    def _fill(self, found: Rows) -> None:
        headings, rows = found
        self.rows = rows
        self.content.numeric = number_columns(rows)
        self.content.fill(headings, range(len(rows)), lambda down, at: cell_text(rows[down][at]))
        self.resizeColumnsToContents()
        for at in range(len(headings)):
            self.setColumnWidth(at, self.columnWidth(at) + theme.PAD)
            is_blank = bool(self.table.trials_of) and all(each[at] in (None, "") for each in rows)
            self.setColumnHidden(at, is_blank)
        self.updateGeometry()

    def _fail(self, error: Exception) -> None:
        self._fill((["This table cannot be shown"], [[dialogs.error_message(error)]]))

    def sizeHint(self) -> QSize:
        across, down = self.horizontalHeader(), self.verticalHeader()
        height = across.sizeHint().height() + down.defaultSectionSize() * min(
            len(self.rows), _MOST_ROWS
        )
        bars = self.horizontalScrollBar().sizeHint().height()
        return QSize(max(200, across.length() + bars), height + bars)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, 30)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and not self.table.is_long:
            return self.copy()
        return super().keyPressEvent(event)

    @Slot()
    def copy(self) -> None:
        """Put the table on the clipboard, in the form that spreadsheets paste."""
        rows = [self.content.headings, *self.rows]
        cells = ((guarded(" ".join(cell_text(cell).split())) for cell in each) for each in rows)
        QApplication.clipboard().setText("\n".join(map("\t".join, cells)))


def _nothing_yet() -> QWidget:
    return EmptyState("Figures and tables will appear here.", "chart-scatter")


class ResultView(QWidget):
    """A result's answer and caveats, over its main figure and short tables. The rest have tabs.

    `buttons` stand beside the answer, `controls` above the figures, and `pages` are further tabs.
    `empty` makes what stands in for figures and tables while there are none.
    """

    trial_activated = Signal(object, int, object)  # A simulation, a participant, and a time.
    row_clicked = Signal(str, QModelIndex)  # In the table of that name.
    person_activated = Signal(object, str)  # Individual fits, and a person's name.

    def __init__(
        self,
        *buttons: QWidget,
        controls: QWidget | None = None,
        pages: Sequence[QWidget] = (),
        empty: Callable[[], QWidget] = _nothing_yet,
    ) -> None:
        super().__init__()
        self.contents = Contents("")
        self.figures: dict[str, FigureView] = {}
        self.tables: dict[str, ResultTable] = {}
        self.export = ExportButton()
        self.export.setIcon(theme.icon("download"))
        self.headline = Headline(*buttons, self.export)
        self.warnings = _selectable("orange")
        self.warnings.setContentsMargins(theme.PAD, 0, theme.PAD, 0)
        self.warnings.hide()
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self._pages, self._empty = pages, empty
        self._shape: object = None
        self._texts: dict[str, Label] = {}
        parts = self.headline, self.warnings, *filter(None, [controls]), Card("", self.tabs)
        self.setLayout(column(*parts, stretch=len(parts) - 1, spacing=theme.GAP))

    def show_result(self, result: Result, detail: str = "") -> None:
        """Show a result of any kind. Under its answer goes `detail`, or else what it is."""
        self.show_contents(contents(result), detail or result_title(result), [result])

    def show_contents(
        self, shown: Contents, detail: str = "", results: Sequence[Source] = ()
    ) -> None:
        """Show these contents, and offer a report of `results`. A page like the last stays put."""
        self.contents = shown
        warnings = [text for text in shown.warnings if text not in shown.notes]
        is_doubtful = warnings and shown.gravity != "bad"
        detail = "\n".join(filter(None, [detail, *shown.notes]))
        self.headline.say(shown.answer, detail, "warning" if is_doubtful else shown.gravity)
        lines = [f"• {text}" for text in warnings] if warnings[1:] else warnings
        above = max(1, bisect(list(accumulate(map(len, lines))), _ROOM_FOR_CAVEATS))
        self.warnings.say("\n".join(lines[:above]))
        shape = (
            [(p.name, p.title) for p in shown.plots],
            [(t.name, t.is_long) for t in shown.tables],
        )
        if shape != self._shape:
            self._shape = shape
            self._build(shown)
        self._texts["caveats"].say("\n".join(lines[above:]))
        self._texts["method"].say(shown.method)
        self._texts["method heading"].setVisible(bool(shown.method))
        for plot in shown.plots:
            self.figures[plot.name].show_plot(plot)
            self._texts[f"figure {plot.name}"].say(plot.caption)
        for table in shown.tables:
            self.tables[table.name].show_table(table)
            self._texts[f"table {table.name}"].say(_note(table))
        if not self.export.exports.isVisible():  # A sweep that fills in must not close it.
            self.export.exports.empty()
            self.export.exports.add_contents(shown, results)
        self.export.setEnabled(bool(shown.plots or shown.tables))

    def _build(self, shown: Contents) -> None:
        if (focused := self.window().focusWidget()) and self.tabs.isAncestorOf(focused):
            self.headline.setFocus()  # Or it would pass to the far end of the window.
        while page := self.tabs.widget(0):
            self.tabs.removeTab(0)
            page.hide()
            if page not in self._pages:
                page.deleteLater()
        self.figures, self.tables = {}, {}
        self._texts = {
            "caveats": _selectable("orange"),
            "method heading": Label("Method", role="heading"),
            "method": _selectable("muted"),
        }
        short = [table for table in shown.tables if not (table.is_long or table.people_of)]
        sections: list[QWidget | QLayout] = [
            self._texts["caveats"],
            *(self._table_section(table) for table in short if table.leads),
            *map(self._figure_section, shown.plots[:1]),
            *(self._table_section(table) for table in short if not table.leads),
            column(self._texts["method heading"], self._texts["method"]),
        ]
        if shown.plots or shown.tables:
            self._add_page("Overview", *sections)
        else:
            page = container(column(*sections, self._empty(), stretch=len(sections)))
            self.tabs.addTab(page, "Overview")
        for plot in shown.plots[1:]:
            self._add_page(plot.title, self._figure_section(plot))
        for page in self._pages:
            self.tabs.addTab(page, page.accessibleName())
        for table in shown.tables:
            if table not in short:
                view, note = self._table_parts(table)
                page = container(column(view, note, margin=theme.TIGHT, stretch=0))
                at = 1 if table.people_of else self.tabs.count()
                self.tabs.insertTab(at, page, table.title.replace("&", "&&"))

    def _add_page(self, title: str, *sections: QWidget | QLayout) -> None:
        page = scrolling(container(column(*sections, None, margin=theme.PAD, spacing=theme.WIDE)))
        page.setAccessibleName(title)
        page.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # A bar that came and went would change the width, and so the figure's height, for ever.
        page.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.tabs.addTab(page, title.replace("&", "&&"))

    def _figure_section(self, plot: Plot) -> QLayout:
        self.figures[plot.name] = view = FigureView(on_page=True)
        self._texts[f"figure {plot.name}"] = caption = _selectable("muted")
        edit = button("Edit and Export…", partial(self._edit, plot.name), "sliders-horizontal")
        edit.setFlat(True)
        edit.setAccessibleName(f"Edit and export the figure {plot.title}")
        return column(_heading(plot.title, edit), view, caption)

    def _table_section(self, table: NamedTable) -> QLayout:
        view, note = self._table_parts(table)
        copy = icon_button(f"Copy the table {table.title}", view.copy, "copy")
        save = icon_button(
            f"Export the table {table.title}", partial(self._save, table.name), "download"
        )
        return column(_heading(table.title, copy, save), row(view, None), note)

    def _table_parts(self, table: NamedTable) -> tuple[ResultTable, Label]:
        self.tables[table.name] = view = ResultTable(table)
        self._texts[f"table {table.name}"] = note = _selectable("muted")
        view.activated.connect(self._activate)
        view.clicked.connect(partial(self.row_clicked.emit, table.name))
        return view, note

    def _edit(self, name: str) -> None:
        self.export.exports.edit(self.contents.plot(name))

    def _save(self, name: str) -> None:
        self.export.exports.save(name, "csv", lambda: self.tables[name].table.make, save_csv)

    @Slot(QModelIndex)
    def _activate(self, index: QModelIndex) -> None:
        view = self.sender()
        assert isinstance(view, ResultTable)
        if fits := view.table.people_of:
            self.person_activated.emit(fits, fits.people[index.row()].participant)
        elif (results := view.table.trials_of) and view.rows:
            trial = dict(zip(results.columns, view.rows[index.row()], strict=True))
            onset = trial.get("onset")  # A Python task may have none, or anything by that name.
            is_time = isinstance(onset, float) and 0 <= onset <= LONGEST_RUN_S
            self.trial_activated.emit(results, trial["participant"], onset if is_time else None)


def result_title(result: Result) -> str:
    """Return what a result is and when it was made, with the user's name and note."""
    header = result.header
    title = f"{header.name} ({header.title})" if header.name else header.title
    return f"{title}, {header.started:%d %b %H:%M}\n{header.note:.600}".strip()


def _note(table: NamedTable) -> str:
    hint = "Double-click a trial to open it in the debugger." * bool(table.trials_of)
    hint += "Double-click a person to simulate them." * bool(table.people_of)
    return f"{table.note} {hint}".strip()


def _heading(title: str, *tools: QWidget) -> QBoxLayout:
    heading = Label(title, role="heading")
    heading.setWordWrap(False)
    heading.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return row(heading, *tools, None, spacing=theme.GAP)


def _selectable(colour: str) -> Label:
    label = Label(colour=colour)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label
