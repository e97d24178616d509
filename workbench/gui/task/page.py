"""The Task page: the chosen task's tables, with its settings and its order beside them."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Slot
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from workbench.gui.shared.document import Document
from workbench.gui.shared.settings_form import FormPage, SettingsForm
from workbench.gui.shared.widgets import column
from workbench.gui.task.bar import TaskBar
from workbench.gui.task.trial_order import TrialOrder
from workbench.tasks.kinds import KINDS, TASK_FIELDS

if TYPE_CHECKING:
    from workbench.gui.tables.task_grid import TaskGrid
    from workbench.gui.task.tabs import TaskTabs

_GROUPS = {
    "Order": ("repeat", "shuffle", "shuffle_blocks", "draw", "replace", "in_order", "reset_model"),
    "Feedback and reward": (
        "feedback_right", "feedback_wrong", "feedback_time", "reward_right", "reward_wrong",
    ),
    "Place": ("moving_window", "centre_x", "centre_y"),
}  # fmt: skip
_NARROW, _SIDE = 820, 360  # Pixels. On a narrow page, what is at the side joins the tabs.


class TaskPage(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.bar = TaskBar(document)
        self.copy, self.rename, self.delete = self.bar.copy, self.bar.rename, self.bar.delete
        elsewhere = {"episodes", *(kind.TEXT for kind in KINDS)}.union(*_GROUPS.values())
        self.form = self._form(
            "Task settings", [*(n for n in TASK_FIELDS if n not in elsewhere), "episodes"]
        )
        self.forms = [
            self.form,
            *(self._form(title, list(names)) for title, names in _GROUPS.items()),
        ]
        self.settings, self.order, self._side = FormPage(), TrialOrder(document), QTabWidget()
        self.settings.fill(*self.forms)
        self.settings.parts.setStretch(len(self.forms), 1)
        self._side.addTab(self.settings, "Settings")
        self._side.addTab(self.order, "Order")
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.addWidget(self._side)
        self.setLayout(layout := column(self.bar, self._splitter))
        layout.setSpacing(0)
        layout.setStretch(1, 1)
        self.bar.added.connect(self._go_to_content)
        document.changed.connect(self._show)
        self._show()

    def _form(self, title: str, names: list[str]) -> SettingsForm:
        return SettingsForm(
            title,
            TASK_FIELDS,
            self._document,
            lambda project: project.task,
            lambda project, name, value: project.with_task({name: value}),
            names,
        )

    @cached_property
    def content(self) -> "TaskTabs":
        """The tables and editors. They are built when first needed, so the window opens sooner."""
        from workbench.gui.task.tabs import TaskTabs

        content = TaskTabs(self._document)
        self._splitter.insertWidget(0, content)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([10 * _SIDE, _SIDE])
        content.tabs.currentChanged.connect(self._arrange)
        self.order.row_chosen.connect(content.go_to_trial)
        return content

    @property
    def tables(self) -> dict[str, "TaskGrid"]:
        return self.content.tables

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 200)

    def showEvent(self, event: object) -> None:
        self._arrange()

    def resizeEvent(self, event: object) -> None:
        if self.isVisible():
            self._arrange()

    @Slot()
    def _arrange(self) -> None:
        content, is_narrow = self.content, self.width() < _NARROW
        home = content.tabs if is_narrow else self._side
        for title, part in ("Settings", self.settings), ("Order", self.order):
            if home.indexOf(part) < 0:
                home.addTab(part, title)
        task = self._document.project.task
        home.setTabVisible(home.indexOf(self.order), "trials" in task.form_fields())
        self._side.setVisible(
            not is_narrow and content.tabs.currentWidget() is not content.lexicons
        )
        upright = Qt.Orientation.Vertical if is_narrow else Qt.Orientation.Horizontal
        content.lexicons.splitter.setOrientation(upright)

    @Slot()
    def _go_to_content(self) -> None:
        shown = self.content.tabs.currentWidget()
        getattr(shown, "view", getattr(shown, "source", shown)).setFocus()

    @Slot()
    def _show(self) -> None:
        wanted = self._document.project.task.form_fields()
        for form in self.forms:
            form.show_only(wanted)
            form.setVisible(not wanted.isdisjoint(form.fields))
        if self.isVisible():
            self._arrange()
