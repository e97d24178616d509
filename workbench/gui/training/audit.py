"""What the audit found in a run. A finding leads to its state and its rule."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.gui.shared import theme
from workbench.gui.shared.widgets import Label, Panel, button, column, holding, row
from workbench.reports.wording import audit_verdict, search_verdict
from workbench.training.audit.findings import Finding
from workbench.training.runs.run import Run

_MOST_LISTED = 500


class AuditPanel(Panel):
    """The Audit panel: a run's spurious choices, aliased states and other findings."""

    finding_chosen = Signal(object)
    feature_wanted = Signal(str, object)  # With the features that the run had.
    audit_wanted = Signal(object)  # A run that has none yet.
    counted = Signal(int)

    def __init__(self) -> None:
        self.verdict, self.list = Label(), QListWidget()
        self.observe = button("Observe this feature", self._observe)
        self.audit = button("Audit now", self._audit)
        heading = row(self.verdict, self.observe, self.audit, stretch=0)
        placeholder = (
            "After each training run, spurious choices and aliased states are listed here."
        )
        super().__init__(placeholder, holding(column(heading, self.list, margin=4)))
        self.list.setAccessibleName("Findings")
        self.list.setWordWrap(True)
        self.list.setAlternatingRowColors(True)
        self.list.setSpacing(1)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.currentRowChanged.connect(self._offer_feature)
        self.list.itemClicked.connect(self._choose)
        self.list.itemActivated.connect(self._choose)
        self._run: Run | None = None

    def clear(self) -> None:
        self._run = None
        self.list.clear()
        self.set_filled(False)
        self.counted.emit(0)

    def show_run(self, run: Run) -> None:
        self.clear()
        self._run, summary = run, run.summary
        if not summary.reference.kind.has_rules:
            return
        text = "This run has not been audited."
        if run.search and summary.is_audited:
            text = search_verdict(run.search, summary.verified)
        if summary.audit:
            verdict = audit_verdict(summary.audit)
            text = f"{verdict[0].upper()}{verdict[1:]}."
        if summary.held_out_accuracy is not None:
            text += f"  Accuracy on held-out trials: {summary.held_out_accuracy:.1%}."
        if summary.added_features:
            text += f"  Features added in training: {', '.join(summary.added_features)}."
        self.verdict.setText(text)
        self.audit.setVisible(
            not (summary.is_audited or summary.resumable or summary.status == "failed")
        )
        for finding in run.findings[:_MOST_LISTED]:
            item = QListWidgetItem(finding.message, self.list)
            if finding.kind == "reward":
                item.setForeground(QColor(theme.colours().red))
        self._offer_feature()
        self.set_filled(True)
        self.counted.emit(len(run.findings))

    def _current(self) -> Finding | None:
        at = self.list.currentRow()
        return self._run.findings[at] if self._run and at >= 0 else None

    @Slot()
    def _offer_feature(self) -> None:
        finding = self._current()
        self.observe.setVisible(bool(finding and finding.feature))
        if finding and finding.feature:
            self.observe.setText(f"Observe {finding.feature}".replace("&", "&&"))

    @Slot()
    def _choose(self) -> None:
        if finding := self._current():
            self.finding_chosen.emit(finding)

    @Slot()
    def _observe(self) -> None:
        if self._run and (finding := self._current()) and finding.feature:
            self.feature_wanted.emit(finding.feature, self._run.table.features)

    @Slot()
    def _audit(self) -> None:
        self.audit_wanted.emit(self._run)
