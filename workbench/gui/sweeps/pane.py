"""A sweep's results as lines, a heat map and a table, with the choice of what they show."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QComboBox, QGridLayout, QPlainTextEdit, QTabWidget, QWidget

from workbench.experiments.sweeps import wording
from workbench.experiments.sweeps.results import EVERY, Sweep, with_profiles
from workbench.experiments.sweeps.view import SweepView, ranked, view_of
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.widgets import Label, Panel, button, column, holding, row
from workbench.gui.sweeps.heat_map import HeatMap
from workbench.gui.sweeps.lines import LinesPlot
from workbench.gui.sweeps.table import SweepTable
from workbench.reports.sweep_figures import heat_plot, lines_plot

_PLACEHOLDER = (
    "Choose what to vary, and press Start.\n"
    "The results will fill in here as lines, a heat map and a table."
)
_IN_A_ROW, _MOST_FAULTS = 3, 200


class ResultsPane(Panel):
    """The results on the right of the Sweep window."""

    settings_chosen = Signal(object)  # A point, whose settings are to go into the project.

    def __init__(self) -> None:
        self.sweep: Sweep | None = None
        self.measure, self.across, self.by = (
            _chooser(name) for name in ("Measure", "Across", "By")
        )
        self.held: dict[str, QComboBox] = {}
        self._choosers = QGridLayout()
        self._choosers.setHorizontalSpacing(14)
        self._places: dict[QComboBox, QWidget] = {}
        self.lines, self.heat_map, self.table = LinesPlot(), HeatMap(), SweepTable()
        self.faults = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.tabs = QTabWidget()
        pages = self.lines, self.heat_map, self.table, self.faults
        for page, title in zip(pages, ("&Lines", "&Heat map", "&Table", ""), strict=True):
            self.tabs.addTab(page, title)
        self.heading, self.warnings = Label(wrap=False), Label(colour="red")
        self.use = button("Use These Settin&gs", self._use)
        self.use.setToolTip("Put the settings of the chosen tile or row into the project.")
        self.export = ExportButton()
        menu = self.export.exports
        menu.add_figure("Lines", "sweep-lines", lambda: lines_plot([self.view()]).figure)
        menu.add_figure("Heat Map", "sweep-heat-map", lambda: heat_plot([self.view()]).figure)
        menu.add_table("Each Cell", "sweep-cells", lambda: self._shown().to_frame())
        menu.add_table("Means", "sweep-means", lambda: self._shown().means_frame())
        top = row(self.heading, self.use, self.export, stretch=0)
        super().__init__(
            _PLACEHOLDER, holding(column(top, self.warnings, self._choosers, self.tabs))
        )
        for box, title in ((self.measure, "&Measure"), (self.across, "&Across"), (self.by, "&By")):
            self._place(box, title)
        self.tabs.currentChanged.connect(self.refresh)
        for view in (self.table, self.heat_map.tiles):
            view.selectionModel().selectionChanged.connect(self._enable)
            view.model().modelReset.connect(self._enable)

    def show_sweep(self, sweep: Sweep | None) -> None:
        """Show a sweep. If it goes on filling in, `refresh` shows what is new."""
        self.sweep = sweep
        for box in self.held.values():
            place = self._places.pop(box)
            self._choosers.removeWidget(place)
            place.hide()
            place.deleteLater()
        self.held = {}
        for axis in sweep.plan.axes if sweep else ():
            self.held[axis.key] = box = _chooser(axis.key)
            box.addItems(axis.labels)
            self._place(box, f"At {axis.key}".replace("&", "&&"))
        self.across.clear()
        self.by.clear()
        self.refresh()

    def view(self) -> SweepView:
        sweep, chosen = self._shown(), (self.across.currentData(), self.by.currentData())
        rest = [axis for axis in sweep.plan.axes if axis.key not in chosen]
        held = {axis.key: axis.values[self.held[axis.key].currentIndex()] for axis in rest}
        return view_of(sweep, self.measure.currentData(), *chosen, held)

    @Slot()
    def refresh(self) -> None:
        sweep = self.sweep
        self.placeholder.setText("The first results will appear here." if sweep else _PLACEHOLDER)
        self.set_filled(bool(sweep and (sweep.cells or sweep.failures)))
        if sweep is None:
            return
        self.heading.setText(wording.subject(sweep.plan))
        self.warnings.say("\n".join(sweep.warnings))
        self._offer(sweep)
        self.tabs.setTabText(3, f"&Failures ({len(sweep.failures):,})")
        for at, content in enumerate([sweep.cells] * 3 + [sweep.failures]):
            if self.tabs.isTabVisible(at) != bool(content):
                self.tabs.setTabVisible(at, bool(content))
        self.export.setEnabled(bool(sweep.cells))
        page = self.tabs.currentWidget()
        if page is self.faults:
            text = "\n\n".join(wording.faults(sweep)[:_MOST_FAULTS])
            if text != self.faults.toPlainText():
                self.faults.setPlainText(text)
        elif page is self.table:
            self.table.show_sweep(sweep)
        elif sweep.cells:
            (self.lines if page is self.lines else self.heat_map).show_view(self.view())
        self._enable()

    def _shown(self) -> Sweep:
        assert self.sweep
        return self.sweep

    def _place(self, box: QComboBox, title: str) -> None:
        label = Label(title)
        label.setBuddy(box)
        self._places[box] = holding(row(label, box, stretch=1))
        box.activated.connect(self.refresh)

    def _offer(self, sweep: Sweep) -> None:
        keys = [axis.key for axis in ranked(sweep.plan.axes) if len(axis.values) > 1]
        _list(
            self.measure,
            {name: wording.measure_title(name) for name in with_profiles(sweep.measures)},
        )
        is_profile = (self.measure.currentData() or "").endswith(EVERY)
        _list(self.across, {key: key for key in keys if not is_profile})
        _list(self.by, {key: key for key in keys if key != self.across.currentData()})
        rest = [
            key for key in keys if key not in (self.across.currentData(), self.by.currentData())
        ]
        boxes = self.measure, self.across, self.by, *(self.held[key] for key in rest)
        shown = [box for box in boxes if box.count()]
        for box, place in self._places.items():
            if box in shown:
                self._choosers.addWidget(place, *divmod(shown.index(box), _IN_A_ROW))
            place.setVisible(box in shown)
            place.setEnabled(self.tabs.currentWidget() in (self.lines, self.heat_map))

    def _point(self) -> tuple[int, ...] | None:
        return getattr(self.tabs.currentWidget(), "point", None)

    @Slot()
    def _enable(self) -> None:
        self.use.setEnabled(bool(self._point()))

    @Slot()
    def _use(self) -> None:
        if point := self._point():
            self.settings_chosen.emit(point)


def _chooser(name: str) -> QComboBox:
    box = QComboBox(maxVisibleItems=20, minimumContentsLength=8)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setAccessibleName(name)
    return box


def _list(box: QComboBox, titles: dict[str, str]) -> None:
    """Fill a drop-down list with these entries, and keep its choice if that is among them."""
    if list(titles) != [box.itemData(at) for at in range(box.count())]:
        chosen = box.currentData()
        box.clear()
        for name, title in titles.items():
            box.addItem(title, name)
        box.setCurrentIndex(max(0, box.findData(chosen)))
