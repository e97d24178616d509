"""The order in which a participant would get the trials."""

from numpy.random import default_rng
from PySide6.QtCore import QModelIndex, Signal, Slot
from PySide6.QtWidgets import QHeaderView, QTableView

from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import TableModel, set_up_for_reading
from workbench.gui.shared.widgets import Label, Panel, button, column, container, row
from workbench.names import counted
from workbench.tasks.schedule import Schedule
from workbench.tasks.table import TableTask
from workbench.tasks.task import ModelTask

_HEADINGS = "Block", "Row", "Shows", "Condition"


class TrialOrder(Panel):
    row_chosen = Signal(int)

    def __init__(self, document: Document) -> None:
        self.model, self.view = TableModel(), QTableView()
        self.summary, self.another = Label(), button("Another", self._draw_again)
        top = row(self.summary, self.another, stretch=0)
        content = container(column(top, self.view, margin=6))
        super().__init__("The order of the trials will appear here, once there are some.", content)
        self._document, self._draws = document, 0
        self._task: ModelTask = TableTask()
        self.steps: list[tuple[str, int]] = []  # Each trial's block, and its place in the task.
        view, header = self.view, self.view.horizontalHeader()
        self.model.setParent(self)
        view.setModel(self.model)
        set_up_for_reading(view, "The order of the trials")
        view.verticalHeader().show()
        self.model.fill(_HEADINGS, (), self._text)
        for at, width in enumerate((80, 50, 0, 80)):
            header.resizeSection(at, width)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        view.selectionModel().currentRowChanged.connect(self._chose)
        document.changed.connect(self._follow)

    def showEvent(self, event: object) -> None:
        self._follow()

    @Slot()
    def _follow(self) -> None:
        if self.isVisible() and self._document.project.model_task is not self._task:
            self._show()

    @Slot()
    def _draw_again(self) -> None:
        self._draws += 1
        self._show()

    def _show(self) -> None:
        task = self._document.project.model_task
        schedule = Schedule(task)
        passes = schedule.passes(default_rng(self._draws))
        repeats = any(each.repetition > 1 for each in passes)
        names = (
            f"{each.block} #{each.repetition}".strip() if repeats else each.block for each in passes
        )
        self._task = task
        self.steps = [(n, at) for n, each in zip(names, passes, strict=True) for at in each.trials]
        self.model.fill(_HEADINGS, range(1, len(self.steps) + 1), self._text)
        self.view.setColumnHidden(0, len(passes) < 2)
        self.view.setColumnHidden(3, not any(trial.condition for trial in task.trials))
        blocks = f" in {len(passes):,} blocks" if len(passes) > 1 else ""
        how = "This is one possible order." if schedule.is_random else "The order is always this."
        self.summary.setText(f"{counted(len(self.steps), 'trial')}{blocks}. {how}")
        self.another.setVisible(schedule.is_random)
        self.set_filled(bool(task.trials))

    def _text(self, row: int, column: int) -> str:
        block, place = self.steps[row]
        trial = self._task.trials[place]
        shows = trial.text or " ".join(trial.stimulus())
        return (block, str(place + 1), shows[:200], trial.condition)[column]

    @Slot(QModelIndex)
    def _chose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(self.steps[index.row()][1])
