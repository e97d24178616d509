"""What the audit found in a run, grouped by cause. A finding leads to its state and its rule."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QHeaderView, QTableWidget

from workbench.gui.shared import theme
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, button, column, container, row, tone_icon
from workbench.gui.training.verdict import RemedyButton
from workbench.reports.wording import audit_verdict, search_verdict
from workbench.training.audit.findings import Cause, Finding, causes_of
from workbench.training.runs.run import Run

_MOST_LISTED = 50  # Findings of one cause.
_PLACEHOLDER = "After training, whatever is wrong with what was learned is listed here."


class AuditPanel(Panel):
    """The Audit panel: a row for each cause with its remedy, and under the chosen one its cases."""

    finding_chosen = Signal(object)
    remedy_chosen = Signal(object, object)  # The run and the remedy.
    audit_wanted = Signal(object)  # A run that has none yet.
    counted = Signal(int)

    def __init__(self) -> None:
        self.summary = Label(colour="muted", wrap=False, role="small")
        self.table = table = TextTable(("Finding", "What to do", ""), wide=1, name="Findings")
        table.setWordWrap(True)
        table.setAlternatingRowColors(False)
        table.setVerticalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        across, modes = table.horizontalHeader(), QHeaderView.ResizeMode
        across.setMinimumSectionSize(0)
        across.setSectionResizeMode(0, modes.Stretch)
        across.setSectionResizeMode(2, modes.Fixed)
        table.verticalHeader().setSectionResizeMode(modes.ResizeToContents)
        self.audit = button("Audit now", self._audit, "clipboard-list")
        content = container(column(table, self.summary, stretch=0))
        super().__init__(_PLACEHOLDER, content, "clipboard-list", self.audit)
        self.audit.hide()
        table.itemSelectionChanged.connect(self._choose)
        self._run: Run | None = None
        self._rows: list[tuple[Cause, Finding | None]] = []  # None for the cause's own row.

    def clear(self) -> None:
        self._run, self._rows = None, []
        self.table.clearSelection()
        self.table.clearSpans()
        self.table.show_rows([])
        self.placeholder.setText(_PLACEHOLDER)
        self.audit.hide()
        self.set_filled(False)
        self.counted.emit(0)

    def show_run(self, run: Run) -> None:
        self.clear()
        self._run, causes, summary = run, causes_of(run.findings), run.summary
        text = _summary(run)
        self.summary.setText(f"{text} Click a finding for its cases.")
        self.summary.setToolTip(theme.tooltip(text))
        self.placeholder.setText("No findings. " * summary.is_audited + text)
        self.audit.setVisible(
            not (summary.is_audited or summary.resumable or summary.status == "failed")
        )
        self._rows = [(c, each) for c in causes for each in (None, *c.findings[:_MOST_LISTED])]
        self._fill(run)
        self._open(causes[0] if len(causes) == 1 else None)
        self.set_filled(bool(causes))
        self.counted.emit(len(causes))

    def _fill(self, run: Run) -> None:
        table, width = self.table, 0
        states = [each.row for _, each in self._rows if each and each.row is not None]
        names = dict(zip(states, run.table.brief_names(states), strict=True))
        table.show_rows(
            [
                (_case(finding, names), "", "")
                if finding
                else (_title(cause), cause.remedy.text, "")
                for cause, finding in self._rows
            ]
        )
        for at, (cause, finding) in enumerate(self._rows):
            first = table.item(at, 0)
            assert first
            if finding:
                table.setSpan(at, 0, 1, 3)
                first.setIcon(theme.icon("corner-down-right", "muted"))
                continue
            first.setIcon(tone_icon(cause.gravity))
            mend = RemedyButton()
            mend.offer(run, cause.remedy)
            mend.chosen.connect(self.remedy_chosen)
            table.setCellWidget(at, 2, cell := container(row(mend, margin=theme.TIGHT)))
            mend.setVisible(bool(cause.remedy.action))
            cell.setMinimumHeight(mend.sizeHint().height() + theme.GAP)
            width = max(width, cell.sizeHint().width())
        table.setColumnWidth(2, width + theme.GAP)

    def _open(self, cause: Cause | None) -> None:
        """Show the cases of this cause, and of no other."""
        for at, (own, finding) in enumerate(self._rows):
            self.table.setRowHidden(at, finding is not None and own is not cause)

    @Slot()
    def _choose(self) -> None:
        if self._rows and (chosen := self.table.selectedItems()):
            cause, finding = self._rows[chosen[0].row()]
            self._open(cause)
            if finding:
                self.finding_chosen.emit(finding)

    @Slot()
    def _audit(self) -> None:
        self.audit_wanted.emit(self._run)


def _case(finding: Finding, state_names: dict[int, str]) -> str:
    if not finding.problem:
        return finding.message
    return finding.problem + ("" if finding.row is None else f" State: {state_names[finding.row]}.")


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
