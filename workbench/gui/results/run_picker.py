"""All of a project's runs, under their groups, to tick those that are compared."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.gui.shared import theme
from workbench.gui.shared.plots import legend_icon
from workbench.gui.shared.widgets import Label, button, column, row
from workbench.reports import wording
from workbench.reports.comparison import RunGroup
from workbench.training.runs.file import ListedRun
from workbench.training.runs.run import RunSummary

_TICKS = Qt.CheckState.Unchecked, Qt.CheckState.Checked
_MOST_UNFOLDED = 30  # With more runs than this, only the groups are seen at first.


class RunPicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.filter = QLineEdit(placeholderText="Filter by name, task, agent or note")
        self.filter.setAccessibleName("Filter")
        self.filter.setClearButtonEnabled(True)
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("Runs to compare")
        self.tree.setHeaderLabels(["Run", "Learned at", "Started"])
        self.tree.setUniformRowHeights(True)
        self.tree.setIconSize(QSize(24, 12))
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.all, self.none = button("Tick &All Shown", self._all), button("&None", self._none)
        self._count = Label(colour="muted", wrap=False)
        self.setLayout(column(self.filter, self.tree, row(self.all, self.none, self._count)))
        self._runs: list[tuple[ListedRun, QTreeWidgetItem]] = []
        self._headings: dict[str, QTreeWidgetItem] = {}
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._announce)
        self.filter.textChanged.connect(self._filter)
        self.tree.itemChanged.connect(self._notice)

    def show_runs(self, runs: Sequence[ListedRun], ticked: Collection[str]) -> None:
        """List these runs, and tick those whose file names are in `ticked`."""
        self.tree.clear()
        self._runs, self._headings = [], {}
        for run in runs:
            summary = run.summary
            result = f"{summary.learned_at:,}" if summary.learned_at else "never"
            cells = [
                ", ".join(filter(None, [f"seed {summary.seed}", summary.name])),
                result if run.state == "finished" else run.state,
                f"{summary.started:%d %b %H:%M}",
            ]
            item = QTreeWidgetItem(self._heading(summary), cells)
            item.setToolTip(0, theme.tooltip(wording.run_tip(run)))
            item.setCheckState(0, _TICKS[run.path.name in ticked])
            self._runs.append((run, item))
        self.tree.addTopLevelItems(list(reversed(self._headings.values())))
        for heading in self._headings.values():
            heading.setFirstColumnSpanned(True)
            heading.setExpanded(len(runs) <= _MOST_UNFOLDED)
        for at, widest in enumerate(["interrupted", "00 May 00:00"], 1):
            self.tree.setColumnWidth(at, self.fontMetrics().horizontalAdvance(widest) + 12)
        self._filter()
        self._announce()

    def _heading(self, summary: RunSummary) -> QTreeWidgetItem:
        title = ", ".join(filter(None, [summary.task, summary.agent]))
        key = summary.condition or title  # Older runs do not say which group they are in.
        if key not in self._headings:
            self._headings[key] = heading = QTreeWidgetItem([title])
            heading.setFlags(heading.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        return self._headings[key]

    def show_groups(self, groups: Sequence[RunGroup]) -> None:
        """Mark the headings with their lines, and with the labels that tell them apart."""
        self.tree.blockSignals(True)
        for heading in self._headings.values():
            heading.setIcon(0, QIcon())
        for number, group in enumerate(groups):
            if item := self._headings.get(group.runs[0].condition):
                task = group.runs[0].task
                item.setIcon(0, legend_icon(number))
                item.setText(0, group.label if task in group.label else f"{task}: {group.label}")
        self.tree.blockSignals(False)

    def ticked(self) -> list[Path]:
        """Return the files of the ticked runs, oldest first."""
        return [run.path for run, item in self._runs if item.checkState(0) == _TICKS[True]]

    @Slot()
    def _filter(self) -> None:
        words = self.filter.text().lower().split()
        for heading in self._headings.values():
            heading.setHidden(True)
        for run, item in self._runs:
            above = item.parent()
            assert above
            text = f"{above.text(0)} {wording.run_tip(run)}".lower() if words else ""
            item.setHidden(not (matches := all(word in text for word in words)))
            if matches:
                above.setHidden(False)

    @Slot()
    def _all(self) -> None:
        self._tick((item for _, item in self._runs if not item.isHidden()), True)

    @Slot()
    def _none(self) -> None:
        self._tick((item for _, item in self._runs), False)

    def _tick(self, items: Iterable[QTreeWidgetItem], on: bool) -> None:
        for item in items:
            item.setCheckState(0, _TICKS[on])

    @Slot()
    def _notice(self) -> None:
        """Report a change just once, though a click on a heading changes many items."""
        self._soon.start()

    @Slot()
    def _announce(self) -> None:
        self._soon.stop()
        self._count.setText(f" {len(self.ticked()):,} of {len(self._runs):,} ticked")
        self.changed.emit()
