"""Choosing what to run on the suite, and the table that comes of it."""

from math import prod

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from workbench.errors import WorkbenchError
from workbench.gui.shared import dialogs
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, button, column, ok_or_cancel, row
from workbench.learning.agents import AGENTS, DEFAULT_AGENT
from workbench.names import counted
from workbench.project.examples import SUITE
from workbench.project.levels import LEVELS
from workbench.tables import save_csv
from workbench.training.suite import DEFAULT_SEEDS, HEADINGS, SuiteResults

_NAME = Qt.ItemDataRole.UserRole


class CheckList(QListWidget):
    """A list of names with a check box each. `texts` gives what is shown for each name."""

    def __init__(self, title: str, texts: dict[str, str], ticked: list[str]) -> None:
        super().__init__()
        self.setWordWrap(True)
        self.setAccessibleName(title)
        for name, text in texts.items():
            QListWidgetItem(text, self).setData(_NAME, name)
        self.tick(ticked)

    def _items(self) -> list[QListWidgetItem]:
        return [self.item(at) for at in range(self.count())]

    def tick(self, names: list[str]) -> None:
        for item in self._items():
            is_on = item.data(_NAME) in names
            item.setCheckState(Qt.CheckState.Checked if is_on else Qt.CheckState.Unchecked)

    @Slot()
    def toggle_all(self) -> None:
        self.tick([] if self.ticked() else [item.data(_NAME) for item in self._items()])

    def ticked(self) -> list[str]:
        return [i.data(_NAME) for i in self._items() if i.checkState() == Qt.CheckState.Checked]


class SuiteDialog(QDialog):
    """Asks which agents, models and levels of the suite to run."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Run the Suite")
        agents = {name: name for name in AGENTS} | {"custom": "custom (this project's)"}
        self.agents = CheckList("Agents", agents, [DEFAULT_AGENT])
        self.models = CheckList("Models", {name: name for name in SUITE}, list(SUITE))
        self.levels = CheckList("Levels", {k: f"{k}: {text}" for k, text in LEVELS.items()}, ["A"])
        self.seeds = QSpinBox(minimum=1, maximum=1000, value=DEFAULT_SEEDS)
        self.episodes = QSpinBox(maximum=10**7)
        self.episodes.setSpecialValueText("each task's own")
        numbers = QFormLayout()
        numbers.addRow("&Seeds", self.seeds)
        numbers.addRow("&Episodes", self.episodes)
        self.count, buttons = Label(colour="muted", wrap=False), ok_or_cancel(self)
        self.start = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.start.setText("Run")
        lists = row(
            column(Label("Agents"), self.agents),
            column(Label("Models"), self.models, button("All or None", self.models.toggle_all)),
            column(Label("Levels"), self.levels, numbers),
        )
        self.levels.setSpacing(4)
        footer = row(self.count, buttons, stretch=0)
        self.setLayout(column(lists, footer, margin=10))
        self.start.setDefault(True)
        for ticks in (self.agents, self.models, self.levels):
            ticks.itemChanged.connect(self._count)
        self.seeds.valueChanged.connect(self._count)
        self._count()
        self.resize(760, 580)

    @property
    def runs(self) -> int:
        lists = self.agents, self.models, self.levels
        return self.seeds.value() * prod(len(each.ticked()) for each in lists)

    @Slot()
    def _count(self) -> None:
        runs = self.runs
        self.start.setEnabled(runs > 0)
        said = f"{counted(runs, 'run')}, on all cores."
        self.count.setText(said if runs else "Tick an agent, a model and a level.")


class SuiteResultsDialog(QDialog):
    """Shows the suite's results as a table, and saves them as CSV."""

    def __init__(self, parent: QWidget, results: SuiteResults) -> None:
        super().__init__(parent)
        self.setWindowTitle("Suite Results")
        self._results = results
        self.table = TextTable(HEADINGS, [each.cells() for each in results.rows], wide=0)
        self.table.horizontalHeader().setMinimumSectionSize(70)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.summary = QPlainTextEdit("\n".join([*results.totals(), *results.warnings()]))
        self.summary.setReadOnly(True)
        self.summary.setAccessibleName("Totals and warnings")
        self.summary.setFixedHeight(6 * self.fontMetrics().lineSpacing())
        self.save = button("Save as CSV…", self._save)
        footer = row(None, self.save, button("Close", self.reject))
        self.setLayout(column(self.table, self.summary, footer, margin=10))
        self.resize(950, 640)

    @Slot()
    def _save(self) -> None:
        if path := dialogs.file_to_save(self, dialogs.folder_of() / "suite.csv", "CSV (*.csv)"):
            try:
                save_csv(self._results.table(), path)
            except WorkbenchError as error:
                dialogs.show_exception(self, error)
