"""The form that sets up a sweep."""

from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget

from workbench.errors import SettingError
from workbench.experiments.sweeps.plan import MAX_CELLS, Plan, default_kind, make_plan
from workbench.experiments.sweeps.wording import KINDS
from workbench.gui.jobs.pool_form import PoolChoice, PoolRows
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import button, column, container, row, scrolling
from workbench.gui.sweeps.axis_row import AxisRow, SweepableSetting, choices_for
from workbench.project import Project

_SEEDS = 5


class SweepForm(QWidget):
    """Asks which settings to vary, over how many seeds, and on which cores or cluster."""

    changed = Signal()

    def __init__(self, document: Document, pool: PoolChoice) -> None:
        super().__init__()
        self._document = document
        self._choices: list[SweepableSetting] = []
        self.kind = QComboBox()
        for kind, title in KINDS.items():
            self.kind.addItem(title, kind)
        self.rows: list[AxisRow] = []
        self._list = column(spacing=10)
        self.add = button("&Vary Another Setting", self._add_blank)
        self._scroll = scrolling(container(column(self._list, row(self.add, None), None)))
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.seeds = QSpinBox(minimum=1, maximum=MAX_CELLS, value=_SEEDS)
        top, bottom = QFormLayout(), QFormLayout()
        top.addRow("S&weep of", self.kind)
        bottom.addRow("See&ds", self.seeds)
        self.pool = PoolRows(self, bottom, pool)
        self.setLayout(column(top, self._scroll, bottom, spacing=10))
        self.kind.currentIndexChanged.connect(self.offer)
        self.seeds.valueChanged.connect(self.changed)

    def start_over(self) -> None:
        """Suggest a first sweep: the parameter that a fit would change, or the learning rate."""
        project = self._document.project
        kind = default_kind(project)
        if kind == "participants":
            free = project.settings.experiment.free[:1]
            rows = [
                (f.name, ", ".join(map("{:.4g}".format, np.linspace(f.low, f.high, 5))))
                for f in free
            ]
        else:
            rows = [("agent.alpha", "0.001, 0.01, 0.1")] * hasattr(project.agent_settings, "alpha")
        self._fill(kind, rows or [("", "")], _SEEDS)

    def show_plan(self, plan: Plan) -> None:
        rows = [(axis.key, ", ".join(axis.labels)) for axis in plan.axes]
        first = self._document.project.settings.training.seed
        if plan.seeds != tuple(range(first, first + len(plan.seeds))):
            rows.append(("seed", ", ".join(map(str, plan.seeds))))
        self._fill(plan.of, rows, len(plan.seeds))

    def plan(self, project: Project) -> Plan:
        vary = [(each.key, each.values.text()) for each in self.rows]
        if any(text.strip() and not key for key, text in vary):
            raise SettingError("", "Some values have no setting. Choose one above them.")
        seeds = 1 if any(key == "seed" for key, _ in vary) else self.seeds.value()
        return make_plan(project, [v for v in vary if v[0]], seeds, self.kind.currentData())

    def _fill(self, kind: str, rows: list[tuple[str, str]], seeds: int) -> None:
        for each in self.rows[:]:
            self._drop(each)
        self.kind.setCurrentIndex(self.kind.findData(kind))
        self.seeds.setValue(seeds)
        for key, values in rows:
            self._add(key, values)
        self.offer()

    def _add(self, key: str, values: str) -> None:
        added = AxisRow(self._choices, key, values)
        added.changed.connect(self.changed)
        added.removed.connect(self._remove)
        self._list.addWidget(added)
        self.rows.append(added)
        fields = [f for each in self.rows for f in (each.setting, each.values, each.remove)]
        for before, after in pairwise([self.kind, *fields, self.add, self.seeds]):
            self.setTabOrder(before, after)

    def _drop(self, dropped: AxisRow) -> None:
        self.rows.remove(dropped)
        dropped.hide()
        dropped.deleteLater()

    @Slot()
    def _add_blank(self) -> None:
        self._add("", "")
        self.rows[-1].setting.setFocus()
        QTimer.singleShot(30, self, self._scroll_down)  # Once the row has been laid out.

    @Slot()
    def _scroll_down(self) -> None:
        self._scroll.ensureWidgetVisible(self.add)

    @Slot()
    def _remove(self) -> None:
        self.add.setFocus()
        self._drop(next(each for each in self.rows if each is self.sender()))
        self.changed.emit()

    @Slot()
    def offer(self) -> None:
        """Bring the lists of settings up to date with the project."""
        document = self._document
        self._choices = choices_for(
            document.project, document.review.params, self.kind.currentData()
        )
        for each in self.rows:
            each.offer(self._choices)
        self.changed.emit()
