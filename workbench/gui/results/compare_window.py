"""Runs overlaid, with bands over their seeds and a table of what differs."""

from collections.abc import Collection, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, Slot
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QSpinBox,
    QWidget,
)

from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.results.run_picker import RunPicker
from workbench.gui.shared import dialogs
from workbench.gui.shared.export import Drawing, ExportButton
from workbench.gui.shared.plots import OverlayPlot, PlotLine, legend_icon
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, column, holding, row, split
from workbench.reports.comparison import COMPARED, RunComparison, compare
from workbench.reports.run_figures import SHARES
from workbench.tables import Table
from workbench.training.runs.file import ListedRun

_PROMISE = (
    "Tick runs to overlay them here.\n"
    "Runs that differ only in seed form a group, which is drawn with a band."
)


class CompareWindow(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Compare Runs")
        self.comparison: RunComparison | None = None
        self.reading = JobQueue(self)
        self.picker = RunPicker()
        self.plots = {name: OverlayPlot(title, name in SHARES) for name, title in COMPARED.items()}
        self._grid, self.caption = QGridLayout(), Label(colour="muted")
        self._grid.setSpacing(4)
        self.groups = TextTable(["RunGroup"])
        self.groups.setAccessibleName("Groups, and the settings in which they differ")
        self.groups.setIconSize(QSize(24, 12))
        self.groups.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.groups.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.groups.setSelectionMode(TextTable.SelectionMode.ExtendedSelection)
        figure = column(self._grid, self.caption)
        figure.setStretch(0, 1)
        results = split({holding(figure): 480, self.groups: 140}, down=True)
        self.panel = Panel(_PROMISE, results)
        right = holding(column(self._options(), self.panel))
        parts = split({self.picker: 360, right: 890})
        self.setLayout(column(parts, margin=8))
        self.resize((self.screen().availableSize() * 0.94).boundedTo(QSize(1500, 900)))
        self.picker.changed.connect(self._compare)
        self.reading.failed.connect(self._show_error)
        self.groups.itemSelectionChanged.connect(self._emphasise)
        for keys in (QKeySequence(QKeySequence.StandardKey.Close), QKeySequence("Esc")):
            QShortcut(keys, self).activated.connect(self.close)

    def _options(self) -> QLayout:
        self.band = QComboBox()
        self.band.addItem("95% confidence interval", "confidence")
        self.band.addItem("Range of the seeds", "range")
        self.episodes = QSpinBox(maximum=10**8, singleStep=100)
        self.episodes.setSpecialValueText("all")
        self.episodes.setKeyboardTracking(False)
        self.episodes.setToolTip("Show only the first so many episodes. 0 shows all.")
        self.log = QCheckBox("&Log scale of episodes")
        self.export = ExportButton()
        self.export.exports.add_figure("Figure", "comparison", self._figure)
        self.export.exports.add_table("Curves", "comparison-curves", self._curves)
        self.export.exports.add_table("Groups", "comparison-groups", self._groups)
        self.band.currentIndexChanged.connect(self._compare)
        self.episodes.valueChanged.connect(self._compare)
        self.log.toggled.connect(self._draw)
        band, episodes = QLabel("&Band"), QLabel("&Episodes", indent=12)
        band.setBuddy(self.band)
        episodes.setBuddy(self.episodes)
        return row(
            band, self.band, episodes, self.episodes, QLabel(" "), self.log, None, self.export
        )

    def show_runs(self, runs: Sequence[ListedRun], ticked: Collection[str] | None = None) -> None:
        """List these runs. Unless others are named, the same files stay ticked."""
        kept = {path.name for path in self.picker.ticked()}
        self.picker.show_runs(runs, kept if ticked is None else set(ticked))

    @Slot()
    def _compare(self) -> None:
        self.reading.discard()
        self.export.setEnabled(False)
        if paths := self.picker.ticked():
            self.panel.placeholder.setText("Reading the runs…")
            band, episodes = self.band.currentData(), self.episodes.value() or None
            job = Job(lambda progress: compare(paths, band, episodes))
            self.reading.submit(job, self._show, key="compare")
        else:
            self._say(_PROMISE)

    def _say(self, text: str) -> None:
        self.comparison = None
        self.picker.show_groups(())
        self.panel.placeholder.setText(text)
        self.panel.set_filled(False)

    @Slot(object)
    def _show_error(self, error: Exception) -> None:
        self._say(dialogs.error_message(error))

    @Slot(object)
    def _show(self, comparison: RunComparison) -> None:
        self.comparison, measures = comparison, comparison.measures
        across = 2 if len(measures) <= 4 else 3
        for plot in self.plots.values():
            self._grid.removeWidget(plot)
            plot.hide()
        for at, name in enumerate(measures):
            self._grid.addWidget(self.plots[name], *divmod(at, across))
            self.plots[name].show()
        self.caption.setText("\n".join([*comparison.warnings, comparison.caption]))
        self._list(comparison)
        self._draw()
        self.export.setEnabled(True)
        self.panel.set_filled(True)

    def _list(self, comparison: RunComparison) -> None:
        self.picker.show_groups(comparison.groups)
        headings, rows = comparison.in_words()
        self.groups.show_rows([])
        self.groups.setColumnCount(len(headings))
        self.groups.setHorizontalHeaderLabels(headings)
        self.groups.show_rows(list(rows))
        for number in range(len(comparison.groups)):
            if item := self.groups.item(number, 0):
                item.setIcon(legend_icon(number))
        self.groups.resizeColumnsToContents()
        self.groups.setColumnWidth(0, min(320, self.groups.columnWidth(0)))

    @Slot()
    def _draw(self) -> None:
        groups = self.comparison.groups if self.comparison else ()
        for name, plot in self.plots.items():
            curves = ((n, g.curves[name]) for n, g in enumerate(groups) if name in g.curves)
            lines = [PlotLine(n, c.middle, c.mean, (c.low, c.high)) for n, c in curves]
            plot.draw(lines, self.log.isChecked())

    @Slot()
    def _emphasise(self) -> None:
        chosen = self.groups.currentRow() if self.groups.selectedItems() else None
        for plot in self.plots.values():
            plot.emphasise(chosen)

    def _figure(self) -> Drawing:
        assert self.comparison
        return partial(self.comparison.figure, self.log.isChecked())

    def _curves(self) -> Table:
        assert self.comparison
        return self.comparison.table()

    def _groups(self) -> Table:
        assert self.comparison
        return self.comparison.groups_table()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.comparison:
            self._list(self.comparison)
