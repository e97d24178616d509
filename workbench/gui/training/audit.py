"""What the audit found in a run, grouped by cause. A finding leads to its state and its rule."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QHeaderView, QTableWidget

from workbench.gui.shared import theme
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import (
    Label,
    Panel,
    button,
    column,
    holding,
    row,
    split,
    tone_icon,
)
from workbench.gui.training.verdict import RemedyButton
from workbench.reports.wording import audit_verdict, search_verdict
from workbench.training.audit.findings import Cause, causes_of
from workbench.training.runs.run import Run

_MOST_LISTED = 100  # Findings of one cause.
_PLACEHOLDER = "After training, whatever is wrong with what was learned is listed here."


class AuditPanel(Panel):
    """The Audit panel: a table of causes, each with its remedy, beside the chosen one's cases."""

    finding_chosen = Signal(object)
    remedy_chosen = Signal(object, object)  # The run and the remedy.
    audit_wanted = Signal(object)  # A run that has none yet.
    counted = Signal(int)

    def __init__(self) -> None:
        self.summary = Label(colour="muted", wrap=False, role="small")
        self.causes = _wrapping(TextTable(("Finding", "What to do", ""), name="Findings"), 0, 1)
        self.cases = _wrapping(TextTable(("What happens", "When"), name="Cases"), 0, 1)
        self.audit = button("Audit now", self._audit, "clipboard-list")
        halves = split({self.causes: 1150, self.cases: 850})
        content = holding(column(halves, self.summary, margin=theme.TIGHT, stretch=0))
        super().__init__(_PLACEHOLDER, content, "clipboard-list", self.audit)
        self.audit.hide()
        self.causes.itemSelectionChanged.connect(self._show_cases)
        self.cases.itemSelectionChanged.connect(self._choose)
        self._run: Run | None = None
        self._causes: list[Cause] = []

    def clear(self) -> None:
        self._run, self._causes = None, []
        self.causes.clearSelection()
        self.causes.show_rows([])
        self.placeholder.setText(_PLACEHOLDER)
        self.audit.hide()
        self.set_filled(False)
        self.counted.emit(0)

    def show_run(self, run: Run) -> None:
        self.clear()
        self._run, self._causes, summary = run, causes_of(run.findings), run.summary
        text = _summary(run)
        self.summary.setText(text)
        self.summary.setToolTip(theme.tooltip(text))
        self.placeholder.setText("No findings. " * summary.is_audited + text)
        self.audit.setVisible(
            not (summary.is_audited or summary.resumable or summary.status == "failed")
        )
        self.causes.show_rows([(_title(cause), cause.remedy.text, "") for cause in self._causes])
        widths = [0]
        for at, cause in enumerate(self._causes):
            if title := self.causes.item(at, 0):
                title.setIcon(tone_icon(cause.gravity))
            if cause.remedy.action:
                mend = RemedyButton()
                mend.offer(run, cause.remedy)
                mend.chosen.connect(self.remedy_chosen)
                self.causes.setCellWidget(at, 2, cell := holding(row(mend, margin=theme.TIGHT)))
                mend.show()
                widths.append(cell.sizeHint().width())
        self.causes.setColumnWidth(2, max(widths) + 2)
        self.causes.selectRow(0)
        self.set_filled(bool(self._causes))
        self.counted.emit(len(self._causes))

    def _cause(self) -> Cause | None:
        chosen = self.causes.selectedItems()
        return self._causes[chosen[0].row()] if chosen and self._causes else None

    @Slot()
    def _show_cases(self) -> None:
        self.cases.clearSelection()
        if self._run and (cause := self._cause()):
            table, findings = self._run.table, cause.findings[:_MOST_LISTED]
            rows = [each.row for each in findings if each.row is not None]
            names = dict(zip(rows, table.brief_names(rows), strict=True))
            states = ["" if each.row is None else names[each.row] for each in findings]
            problems = [each.problem or each.message for each in findings]
            self.cases.show_rows(list(zip(problems, states, strict=True)))
            self.cases.setColumnHidden(1, not any(states))

    @Slot()
    def _choose(self) -> None:
        if (cause := self._cause()) and (chosen := self.cases.selectedItems()):
            self.finding_chosen.emit(cause.findings[chosen[0].row()])

    @Slot()
    def _audit(self) -> None:
        self.audit_wanted.emit(self._run)


def _wrapping(table: TextTable, *wide: int) -> TextTable:
    """Make these columns share the width, and the rows as tall as their text."""
    table.setWordWrap(True)
    table.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
    across, down, modes = table.horizontalHeader(), table.verticalHeader(), QHeaderView.ResizeMode
    across.setMinimumSectionSize(0)
    for at in range(table.columnCount()):
        across.setSectionResizeMode(at, modes.Stretch if at in wide else modes.Fixed)
    down.setSectionResizeMode(modes.ResizeToContents)
    down.setMinimumSectionSize(2 * table.fontMetrics().height() + theme.GAP)
    return table


def _title(cause: Cause) -> str:
    return cause.title + f" ({len(cause.findings):,})" * (len(cause.findings) > 1)


def _summary(run: Run) -> str:
    summary, text = run.summary, "This run has not been audited."
    if run.search and summary.is_audited:
        text = search_verdict(run.search, summary.verified)
    elif summary.audit:
        verdict = audit_verdict(summary.audit)
        text = f"{verdict[0].upper()}{verdict[1:]}."
    if summary.added_features:
        text += f" Features added in training: {', '.join(summary.added_features)}."
    return text
