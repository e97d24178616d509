"""The middle of the window: the pages on which a project is edited, or the welcome page."""

from collections.abc import Callable

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from workbench.experiments.results import Fit, Results
from workbench.gui.editor.commands import EditorCommands
from workbench.gui.editor.editor import ModelEditor
from workbench.gui.experiment.page import ExperimentPage
from workbench.gui.layout import Room
from workbench.gui.shared.document import Document
from workbench.gui.task.page import TaskPage
from workbench.gui.training.settings_pages import LearningPage, TimingPage
from workbench.project import Project
from workbench.project.project import KeyPath


class PageTabs(QTabWidget):
    """The Model, Task, Learning, Timing and Experiment pages, as tabs."""

    wanted = Signal()  # The user is being taken to one of them.

    def __init__(self, document: Document, experiment: ExperimentPage) -> None:
        super().__init__(documentMode=True)
        self._document, self.experiment = document, experiment
        self.editor, self.task = ModelEditor(document), TaskPage(document)
        self.commands = EditorCommands(self.editor, document)
        self.learning, self.timing = LearningPage(document), TimingPage(document)
        self.addTab(self.editor, "Model")
        self.addTab(self.task, "Task")
        self.addTab(self.learning, "Learning")
        self.addTab(self.timing, "Timing")
        self.addTab(experiment, "Experiment")
        document.changed.connect(self._show_kind)
        document.stepped.connect(self._reveal)

    @property
    def needs_room(self) -> bool:
        """Whether the page in front has tables or plots that need most of the window."""
        return self.currentWidget() in (self.task, self.experiment)

    def bring_forward(self, page: QWidget) -> None:
        self.setCurrentWidget(page)
        self.wanted.emit()

    @Slot(object)
    def show_experiment(self, result: Results | Fit) -> None:
        self.experiment.show_result(result)
        self.bring_forward(self.experiment)

    @Slot()
    def leave_experiment(self) -> None:
        """Switch from the Experiment page, which does not fit beside the debugger, to the model."""
        if self.currentWidget() is self.experiment:
            self.bring_forward(self.editor)

    @Slot()
    def _show_kind(self) -> None:
        task = self._document.project.task
        self.setTabText(self.indexOf(self.editor), task.LANGUAGE)
        self.setTabEnabled(self.indexOf(self.timing), task.uses("model"))

    @Slot(object)
    def _reveal(self, before: Project) -> None:
        """Bring forward the page that shows what an undo or a redo has just changed."""
        now = self._document.project
        if self.currentWidget() is self.experiment and self.experiment.shows_change(before):
            pass
        elif now.settings.experiment != before.settings.experiment:
            self.bring_forward(self.experiment)
        elif (now.model, now.text) != (before.model, before.text):
            on_timing = self.currentWidget() is self.timing
            if not (on_timing and now.checked().params != before.checked().params):
                self.go_to_text()
        elif self.currentWidget() is self.editor and _only_withheld_differs(before, now):
            pass  # The editor shows that too.
        elif (now.settings.tasks, now.settings.lexicons) != (
            before.settings.tasks,
            before.settings.lexicons,
        ):
            self.bring_forward(self.task)
        elif (now.task_name, now.agent_name) == (before.task_name, before.agent_name):
            self.go_to_settings()

    @Slot()
    def go_to_text(self) -> None:
        self.bring_forward(self.editor)
        self.editor.ensureCursorVisible()
        self.editor.setFocus()

    @Slot(int)
    @Slot(int, int)
    def go_to(self, line: int, column: int = 1) -> None:
        self.go_to_text()
        self.editor.go_to(line, column)

    @Slot(str)
    def go_to_task(self, name: str) -> None:
        self._document.choose("task", name)
        self.bring_forward(self.task)

    @Slot()
    def go_to_settings(self) -> None:
        self.bring_forward(self.learning)

    def go_to_setting(self, key: str) -> None:
        group = key.partition(".")[0]
        pages = {"tasks": self.task, "lexicons": self.task, "experiment": self.experiment}
        self.bring_forward(pages.get(group, self.learning))

    @Slot(str, object)
    def observe(self, feature: str, found: tuple[str, ...]) -> None:
        """Add a feature to those that the agent observes, which by default are `found`."""
        self._document.commit_edits()
        problem = self._document.project.settings.learning
        features = tuple(dict.fromkeys([*(problem.observe or found), feature]))
        changes: dict[KeyPath, object] = {("learning", "observe"): features}
        if not problem.observe and problem.masking is None:  # A list would turn it off.
            changes["learning", "masking"] = True
        self._document.change(changes)
        self.go_to_settings()
        self.learning.ensureWidgetVisible(self.learning.problem.fields["observe"])


def _only_withheld_differs(before: Project, now: Project) -> bool:
    return before.replaced({("learning", "withheld"): now.settings.learning.withheld}) == now


class CentralStack(QStackedWidget):
    """The window's central widget, which shows either the pages or the welcome page."""

    room_wanted = Signal(object)

    def __init__(self, pages: PageTabs, make_welcome: Callable[[], QWidget]) -> None:
        super().__init__()
        self._pages, self._make_welcome = pages, make_welcome
        self.welcome: QWidget | None = None
        self.addWidget(pages)
        pages.currentChanged.connect(self.show_pages)
        pages.wanted.connect(self.leave_welcome)

    @Slot()
    def show_welcome(self) -> None:
        if self.welcome is None:
            self.welcome = self._make_welcome()
            self.addWidget(self.welcome)
        self.setCurrentWidget(self.welcome)
        self.welcome.setFocus()
        self.room_wanted.emit(Room.ALL)

    @Slot()
    def leave_welcome(self) -> None:
        if self.currentWidget() is self.welcome:
            self.show_pages()

    @Slot()
    def show_pages(self) -> None:
        self.setCurrentWidget(self._pages)
        self.room_wanted.emit(Room.WIDE if self._pages.needs_room else Room.USUAL)
