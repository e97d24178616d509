"""The conditions that a search has found so far, and whether they are verified."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal, Slot

from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, button, column, holding, row
from workbench.learning.search.report import SearchReport
from workbench.reports.wording import search_verdict
from workbench.training.runs.run import Run


class ConditionsPanel(Panel):
    """The Conditions panel."""

    rule_chosen = Signal(str)
    induction_wanted = Signal()

    def __init__(self) -> None:
        self.verdict, self.notes = Label(), Label(colour="muted")
        self.table = TextTable(("Rule", "Conditions found"), name="Conditions found")
        self.table.cellClicked.connect(self._choose)
        self.review = button("Review and Apply…", self._review)
        heading = row(self.verdict, self.review, stretch=0)
        heading.setAlignment(self.review, Qt.AlignmentFlag.AlignTop)
        placeholder = "Train the agent search. The conditions that it finds will be listed here."
        super().__init__(placeholder, holding(column(heading, self.notes, self.table, margin=4)))

    def show_search(self, search: SearchReport) -> None:
        """Show a search that is still under way."""
        self._show(search, search_verdict(search), [search.stuck])
        self.review.setEnabled(False)

    def show_run(self, run: Run) -> None:
        if search := run.search:
            notes = [finding.message for finding in run.findings]
            notes += [] if run.summary.is_audited else [search.stuck]
            self._show(search, search_verdict(search, run.summary.verified), notes)
            self.review.setEnabled(run.summary.status != "failed")

    def _show(self, search: SearchReport, verdict: str, notes: Sequence[str]) -> None:
        self.verdict.setText(verdict)
        self.notes.say(" ".join(notes))
        self.table.show_rows(
            [(rule, "   ".join(tests) or "none") for rule, tests in search.conditions]
        )
        self.set_filled(True)

    @Slot()
    def _review(self) -> None:
        self.induction_wanted.emit()

    @Slot(int, int)
    def _choose(self, at: int, _: int) -> None:
        self.rule_chosen.emit(self.table.rows[at][0])
