"""The chosen task's tables or program, with the preview, and the project's lexicons."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.gui.shared.document import Document
from workbench.gui.shared.python_editor import SCRIPT, PythonEditor
from workbench.gui.shared.widgets import Label, column
from workbench.gui.tables.lexicon_panel import LexiconPanel
from workbench.gui.tables.people_panel import PeoplePanel
from workbench.gui.tables.sheets import TaskSheet
from workbench.gui.tables.task_grid import TaskGrid
from workbench.gui.task.script_result import ScriptResultPanel
from workbench.gui.task.trial_preview import TrialPreview
from workbench.project import Project
from workbench.tasks.screens import Screen, Trial
from workbench.tasks.task import Block

_USUAL = "text", "key", "condition"
_SHEETS = (
    TaskSheet(
        "trials",
        Trial,
        "Each row is a trial.\nType above, paste cells from a spreadsheet, or import a file.",
        _USUAL,
    ),
    TaskSheet(
        "blocks",
        Block,
        "Each row is a block. It has the trials whose Block column names it, and those that name"
        " none.\nWith no rows here, the names in that column make the blocks.",
        ("name", "instructions", "repeat", "draw", "shuffle"),
    ),
    TaskSheet(
        "screens", Screen, "These come after the trials, such as a last FINISHED.", _USUAL[:2]
    ),
    TaskSheet(
        "held_out",
        Trial,
        "These trials are never shown in training. They test what carries over to new stimuli.",
        _USUAL,
    ),
)
_TITLES = {"trials": "Trials", "blocks": "Blocks", "screens": "Screens", "held_out": "Held out"}


class TaskTabs(QWidget):
    """A tab for each part of a task. Only those of the chosen task's kind are shown."""

    task_changed = Signal()  # Another task, or another project, is now shown.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._task: tuple[str, type] | None = None  # Its name and its kind.
        self.tabs, self.preview = QTabWidget(), TrialPreview()
        self.tables = {sheet.name: TaskGrid(document, sheet) for sheet in _SHEETS}
        self.python, self.lexicons = PythonEditor(document), LexiconPanel(document)
        self.people = PeoplePanel(document)
        self.script, self.result = PythonEditor(document, SCRIPT), ScriptResultPanel(document)
        self._pomdp = Label("This task is a POMDP. Its text is in the Model workspace.", "muted")
        self._pomdp.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.wide: list[QWidget] = [self.lexicons, self.people]  # These take the whole page.
        # By the setting that each shows.
        self._pages: dict[str, QWidget] = {
            **self.tables,
            "python": self.python,
            "call": self.result,
            "script": self.script,
            "pomdp": self._pomdp,
            "people": self.people,
        }
        self.setLayout(column(self.tabs, self.preview))
        for name, grid in self.tables.items():
            self.tabs.addTab(grid, _TITLES[name])
            grid.view.selectionModel().currentRowChanged.connect(self._show_preview)
        self.tabs.addTab(self.python, "Python")
        self.tabs.addTab(self.result, "Result")
        self.tabs.addTab(self.script, "Script")
        self.tabs.addTab(self._pomdp, "POMDP")
        self.tabs.addTab(self.people, "People")
        self.tabs.addTab(self.lexicons, "Lexicons")
        self.tabs.currentChanged.connect(self._show_preview)
        document.opened.connect(self._forget)
        document.changed.connect(self._show)
        document.stepped.connect(self._reveal)
        self._show()

    @Slot()
    def _forget(self) -> None:
        self._task = None

    @Slot()
    def _show(self) -> None:
        project, tabs = self._document.project, self.tabs
        counts: dict[QWidget, tuple[str, int]] = {
            grid: (_TITLES[name], len(grid.model.rows)) for name, grid in self.tables.items()
        }
        counts[self.lexicons] = "Lexicons", len(project.settings.lexicons)
        for widget, (title, count) in counts.items():
            tabs.setTabText(tabs.indexOf(widget), f"{title} ({count:,})" if count else title)
        if (task := (project.task_name or "task", type(project.task))) != self._task:
            self._task = task
            self.task_changed.emit()
            shown = [page for n, page in self._pages.items() if n in project.task.form_fields()]
            for widget in self._pages.values():
                tabs.setTabVisible(tabs.indexOf(widget), widget in shown)
            filled = (grid for grid in self.tables.values() if grid in shown and grid.model.rows)
            tabs.setCurrentWidget(next(filled, shown[0]))
        self._show_preview()

    def showEvent(self, event: object) -> None:
        self._show_preview()

    @Slot()
    def _show_preview(self) -> None:
        grid = self.tabs.currentWidget()
        has_screens = isinstance(grid, TaskGrid) and grid is not self.tables["blocks"]
        self.preview.setVisible(has_screens)
        if isinstance(grid, TaskGrid) and has_screens and self.isVisible():
            rows, at = grid.model.rows, grid.view.currentIndex().row()
            shown = rows[min(at, len(rows) - 1)] if rows else None
            self.preview.show_row(self._document.project.model_task, shown)

    @Slot(int)
    def go_to_trial(self, row: int) -> None:
        self.tables["trials"].view.go_to(row)

    @Slot(object)
    def _reveal(self, before: Project) -> None:
        """Bring what was undone or redone into sight."""
        now = self._document.project
        for name, lexicon in now.settings.lexicons.items():
            if lexicon != before.settings.lexicons.get(name):
                self.tabs.setCurrentWidget(self.lexicons)
                return self.lexicons.choose(name)
        if now.task_name == before.task_name and now.model_task.people != before.model_task.people:
            return self.tabs.setCurrentWidget(self.people)
        for name, grid in self.tables.items() if now.task_name == before.task_name else ():
            if (old := getattr(before.model_task, name)) != (new := grid.model.rows):
                self.tabs.setCurrentWidget(grid)
                changed = (
                    at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a is not b
                )
                return grid.view.go_to(next(changed, min(len(old), len(new))))
