"""The latest retrieval: its candidates, term by term, against the threshold."""

from bisect import bisect_right

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QTableWidgetItem

from workbench.debugger.wording import (
    CANDIDATE_HEADINGS,
    SHARE_HEADINGS,
    candidate_rows,
    retrieval_heading,
    share_rows,
)
from workbench.gui.debugger.inspection import InspectedMoment, Inspection
from workbench.gui.shared.export import ExportMenu
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, button, column, container, row
from workbench.tables import Table, make_table


class RetrievalPanel(Panel):
    """The Retrieval panel: each candidate chunk with the terms of its activation."""

    chunk_chosen = Signal(str)

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.heading, self.table = Label(), TextTable(CANDIDATE_HEADINGS, wide=0, name="Candidates")
        self.table.setToolTip("Double-click a chunk to plot its activation.")
        self.shares = TextTable(SHARE_HEADINGS, wide=1, name="Shares of spreading and mismatch")
        self.table.itemSelectionChanged.connect(self._show_shares)
        self.earlier, self.later = button("Earlier", self._earlier), button("Later", self._later)
        top = row(self.heading, self.earlier, self.later, stretch=0)
        placeholder = "Press Run to see each retrieval's candidates and their activation."
        content = container(column(top, self.table, self.shares, margin=3))
        super().__init__(placeholder, content, "archive-restore")
        ExportMenu(self, "retrieval", table=self._table).offer_on(self.table)
        self.table.itemActivated.connect(self._choose)
        inspection.opened.connect(self.clear)
        inspection.shown.connect(self._show)

    def _so_far(self) -> int:
        return bisect_right(self._inspection.recording.retrievals, self._inspection.step)

    @Slot(object)
    def _show(self, view: InspectedMoment) -> None:
        retrieval, count = view.moment.retrieval, len(self._inspection.recording.retrievals)
        self.set_filled(True)
        self.heading.setText(
            f"{self._so_far():,} of {count:,}. {retrieval_heading(retrieval)}"
            if retrieval
            else f"No retrieval has been requested {'yet' if count else 'in this run'}."
        )
        self.table.show_rows(candidate_rows(retrieval) if retrieval else [])
        self._show_shares()
        self.earlier.setEnabled(self._so_far() > 1)
        self.later.setEnabled(self._so_far() < count)

    @Slot()
    def _show_shares(self) -> None:
        """Show the shares of the selected candidate, or else of the best."""
        view, rows = self._inspection.view, self.table.rows
        retrieval = view.moment.retrieval if view else None
        at = min(max(0, self.table.currentRow()), len(rows) - 1)
        self.shares.show_rows(share_rows(retrieval, rows[at][0]) if retrieval and rows else [])
        self.shares.setVisible(bool(self.shares.rows))

    def _go(self, number: int) -> None:
        if 0 <= number < len(steps := self._inspection.recording.retrievals):
            self._inspection.go_to(steps[number])

    @Slot()
    def _earlier(self) -> None:
        self._go(self._so_far() - 2)

    @Slot()
    def _later(self) -> None:
        self._go(self._so_far())

    @Slot(QTableWidgetItem)
    def _choose(self, item: QTableWidgetItem) -> None:
        self.chunk_chosen.emit(self.table.rows[item.row()][0])

    def _table(self) -> Table:
        view = self._inspection.view
        retrieval = view.moment.retrieval if view else None
        columns = ("chunk", "base_level", "spreading", "mismatch", "noise", "activation")
        return make_table(
            columns, [(*t, t.activation) for t in (retrieval.candidates if retrieval else ())]
        )
