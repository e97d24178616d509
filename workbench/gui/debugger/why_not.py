"""The conflict set, and each condition of one rule with what it expects and finds."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QHeaderView

from workbench.debugger.moment import Moment, verdict_on
from workbench.debugger.wording import CONDITION_HEADINGS, condition_rows
from workbench.errors import Diagnostic
from workbench.gui.debugger.inspection import InspectedMoment, Inspection
from workbench.gui.shared import theme
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, column, container, row, split
from workbench.language.values import spell

_NARROW = 33  # Lines of text.


class WhyNotPanel(Panel):
    """The Why not panel: which rules match, and which conditions of a chosen rule fail."""

    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self.headline, self.verdict = Label(role="heading"), Label()
        self.warning = Label(colour="orange")
        self.warning.hide()
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.keep = QCheckBox("Stay on this rule")
        self.keep.setToolTip("Keep asking about this rule while you move through the run.")
        self.rules = TextTable(("Rule", "", "Utility"), wide=0, name="Conflict set")
        self.conditions = TextTable(CONDITION_HEADINGS, wide=1, name="Conditions")
        for at in range(2, len(CONDITION_HEADINGS)):  # Long values must leave room for the rest.
            self.conditions.horizontalHeader().setSectionResizeMode(
                at, QHeaderView.ResizeMode.Interactive
            )
            self.conditions.setColumnWidth(at, 5 * self.conditions.fontMetrics().height())
        self.conditions.setWordWrap(True)
        self.conditions.verticalHeader().setSectionResizeMode(
            QHeaderView.ResizeMode.ResizeToContents
        )
        halves = split({self.rules: 750, self.conditions: 1250})
        top = row(self.headline, self.keep, stretch=0)
        content = column(top, self.verdict, self.warning, halves, margin=3, stretch=3)
        placeholder = "Press Step or Run to see which rules match, and what the others lack."
        super().__init__(placeholder, container(content), "circle-question-mark")
        self.rules.itemSelectionChanged.connect(self._ask)
        self.conditions.itemSelectionChanged.connect(self._tell_cause)
        self.keep.toggled.connect(self._keep)
        inspection.opened.connect(self.clear)
        inspection.shown.connect(self._show)

    @Slot(object)
    def _show(self, view: InspectedMoment) -> None:
        moment, diagnosis, _ = view
        self.set_filled(True)
        self.headline.setText(moment.headline)
        hint = "Click a rule to see why it does not match now, or go back to an earlier moment."
        hint = hint if moment.rules else "The model has no rules."
        self.verdict.setText(verdict_on(diagnosis, moment) if diagnosis else hint)
        recording = self._inspection.recording
        is_over = moment.step == len(recording) - 1 and not (moment.stalled or moment.rule)
        firings = Counter(map(spell, recording.firings())) if is_over else None
        for table in (self.rules, self.conditions):
            table.blockSignals(True)
            table.clearSelection()
        self.rules.setHorizontalHeaderLabels(["Rule", "", moment.value_name])
        self.rules.show_rows(_rule_rows(moment, firings))
        self.conditions.show_rows(condition_rows(diagnosis) if diagnosis else [])
        self.rules.setColumnHidden(2, len({each.value for each in moment.rules}) == 1)
        self.conditions.setVisible(diagnosis is not None)
        if diagnosis:
            self.rules.selectRow([cells[0] for cells in self.rules.rows].index(diagnosis.rule))
            self._colour([condition.holds for condition in diagnosis.conditions])
        for table in (self.rules, self.conditions):
            table.blockSignals(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow panel, leave out the expected values, which the conditions mostly show."""
        super().resizeEvent(event)
        self.conditions.setColumnHidden(2, self.width() < _NARROW * self.fontMetrics().height())

    def show_warnings(self, warnings: Sequence[Diagnostic]) -> None:
        """Show the model's first warning here, as the Problems panel is in another workspace."""
        self.warning.setVisible(bool(warnings))
        if warnings:
            more = f" Problems lists {len(warnings) - 1:,} more." * (len(warnings) > 1)
            self.warning.setText(f"Warning, line {warnings[0].line}: {warnings[0].message}{more}")

    def _colour(self, holding_up: list[bool | None]) -> None:
        colours = theme.colours()
        for down, holds in enumerate(holding_up):
            colour = {True: colours.text, False: colours.red, None: colours.muted}[holds]
            for across in range(len(CONDITION_HEADINGS)):
                if item := self.conditions.item(down, across):
                    item.setForeground(QColor(colours.green if holds and not across else colour))
        if False in holding_up and (item := self.conditions.item(holding_up.index(False), 0)):
            self.conditions.scrollToItem(item)

    @Slot()
    def _ask(self) -> None:
        if chosen := self.rules.selectedItems():
            self._inspection.ask_about(self.rules.rows[chosen[0].row()][0])

    @Slot()
    def _tell_cause(self) -> None:
        view, chosen = self._inspection.view, self.conditions.selectedItems()
        if view and view.diagnosis and chosen:
            cause = view.diagnosis.conditions[chosen[0].row()].cause
            self.verdict.setText(cause or verdict_on(view.diagnosis, view.moment))

    @Slot(bool)
    def _keep(self, keeps: bool) -> None:
        inspection = self._inspection
        inspection.keeps_rule = keeps
        if keeps and inspection.view and inspection.view.diagnosis:
            inspection.rule = inspection.view.diagnosis.rule


def _rule_rows(moment: Moment, firings: Counter[str] | None) -> list[tuple[str, str, str]]:
    """Return a row for each rule: first the conflict set, or if it is empty, the nearest rules.

    At the end of a run that has not stalled, they have how often each fired instead.
    """
    if firings is None:
        remarks = {diagnosis.rule: f"lacks {len(diagnosis.lacks)}" for diagnosis in moment.nearest}
    else:
        remarks = {each.rule: f"fired {firings[each.rule]:,}\u00d7" for each in moment.rules}
    rank = {rule: at for at, rule in enumerate(remarks)}
    return [
        (rule, remarks.get(rule, state), "" if value is None else f"{value:.3f}")
        for rule, state, value in sorted(moment.rules, key=lambda r: rank.get(r.rule, len(rank)))
    ]
