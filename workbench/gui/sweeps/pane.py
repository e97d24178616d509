"""A sweep's results, with the choice of the measure and the settings that its figures show."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from workbench.errors import WorkbenchError
from workbench.experiments.sweeps import wording
from workbench.experiments.sweeps.results import EVERY, Sweep, with_profiles
from workbench.experiments.sweeps.values import in_words
from workbench.experiments.sweeps.view import SweepView, ranked, view_of
from workbench.gui.results.result_view import ResultView
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, button, column, container, row
from workbench.gui.sweeps.table import SweepTable
from workbench.reports.parts import with_caveats
from workbench.reports.sweep_contents import sweep_contents

_IN_A_ROW = 3


class SweepPane(ResultView):
    """Shows a sweep, stored or under way."""

    said = Signal(str)

    def __init__(self, document: Document, *buttons: QWidget) -> None:
        self.measure, self.across, self.by = map(_chooser, ("Measure", "Across", "By"))
        self.held: dict[str, QComboBox] = {}
        self._choosers = QGridLayout()
        self._choosers.setContentsMargins(theme.PAD, 0, 0, 0)
        self._choosers.setHorizontalSpacing(theme.WIDE)
        self._places: dict[QComboBox, QWidget] = {}
        self.table, self.use = SweepTable(), button("Use These Settings", self._use, "check")
        hint = Label("A click on a heading sorts. Choose a row to use its settings.", "muted")
        self.table_page = container(
            column(self.table, row(hint, self.use, stretch=0), margin=theme.TIGHT)
        )
        self.table_page.setAccessibleName("Combinations")
        super().__init__(*buttons, controls=container(self._choosers), pages=[self.table_page])
        self._document, self._staleness = document, ""
        self.sweep: Sweep | None = None
        for box in (self.measure, self.across, self.by):
            self._place(box, box.accessibleName())
        self.table.selectionModel().selectionChanged.connect(self._enable)
        self.table.model().modelReset.connect(self._enable)

    def show_sweep(self, sweep: Sweep) -> None:
        """Show a sweep. If it goes on filling in, `refresh` shows what is new."""
        if not self.sweep or sweep.plan.axes != self.sweep.plan.axes:
            for box in self.held.values():
                place = self._places.pop(box)
                self._choosers.removeWidget(place)
                place.hide()
                place.deleteLater()
            self.held = {axis.key: _chooser(axis.key) for axis in sweep.plan.axes}
            for axis in sweep.plan.axes:
                self.held[axis.key].addItems(axis.labels)
                self._place(self.held[axis.key], f"At {axis.key}")
            self.across.clear()
            self.by.clear()
        self.sweep, self._staleness = sweep, sweep.staleness(self._document.project)
        self.refresh()

    def view(self) -> SweepView:
        """Return what the drop-down lists have chosen."""
        assert self.sweep
        chosen = self.across.currentData(), self.by.currentData()
        rest = [axis for axis in self.sweep.plan.axes if axis.key not in chosen]
        held = {axis.key: axis.values[self.held[axis.key].currentIndex()] for axis in rest}
        return view_of(self.sweep, self.measure.currentData(), *chosen, held)

    @Slot()
    def refresh(self) -> None:
        if (sweep := self.sweep) is None:
            return
        self._offer(sweep)
        found = sweep_contents(sweep, self.view() if sweep.cells else None)
        warnings = [*filter(None, [self._staleness]), *sweep.warnings]
        detail = f"{wording.headline(sweep)}.\n{sweep.header.note:.600}".strip()
        self.show_contents(with_caveats(found, warnings), detail, [sweep])
        self.table.show_sweep(sweep)
        self._enable()

    def _place(self, box: QComboBox, title: str) -> None:
        self._places[box] = container(row(Label(title, "muted"), box, stretch=1, spacing=theme.GAP))
        box.activated.connect(self.refresh)

    def _offer(self, sweep: Sweep) -> None:
        keys = [axis.key for axis in ranked(sweep.plan.axes) if len(axis.values) > 1]
        names = with_profiles(sweep.measures)
        _list(self.measure, {name: wording.measure_title(name) for name in names})
        is_profile = (self.measure.currentData() or "").endswith(EVERY)
        _list(self.across, {key: key for key in keys if not is_profile})
        _list(self.by, {key: key for key in keys if key != self.across.currentData()})
        chosen = self.across.currentData(), self.by.currentData()
        boxes = self.measure, self.across, self.by, *(self.held[k] for k in keys if k not in chosen)
        shown = [box for box in boxes if box.count()]
        for box, place in self._places.items():
            if box in shown:
                self._choosers.addWidget(place, *divmod(shown.index(box), _IN_A_ROW))
            place.setVisible(box in shown)
        for at in range(_IN_A_ROW):
            self._choosers.setColumnStretch(at, 1)

    @Slot()
    def _enable(self) -> None:
        self.use.setEnabled(bool(self.table.point))

    @Slot()
    def _use(self) -> None:
        sweep, point = self.sweep, self.table.point
        assert sweep and point
        try:
            self._document.set_project(sweep.apply_to(self._document.as_shown(), point))
        except WorkbenchError as error:
            return dialogs.show_exception(self, error)
        settings = in_words(sweep.plan.settings(point))
        self.said.emit(f"The project now has {settings}. Undo takes it back.")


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
