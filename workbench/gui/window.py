"""The main window: it makes the parts and connects them."""

from importlib.metadata import version

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QTabWidget

from workbench.errors import ModelError, SettingError
from workbench.gui import dialogs, theme
from workbench.gui.controls import Controls
from workbench.gui.display import Display
from workbench.gui.document import Document
from workbench.gui.editor.editor import ModelEditor
from workbench.gui.file_menu import FileMenu
from workbench.gui.forms.pages import LearningPage, TimingPage
from workbench.gui.forms.task_page import TaskPage
from workbench.gui.layout import Layout
from workbench.gui.panels.outline import OutlinePanel
from workbench.gui.panels.problems import ProblemsPanel
from workbench.gui.panels.runs import RunsPanel
from workbench.gui.preferences import Preferences
from workbench.gui.runner import Runner
from workbench.gui.tools.menu import AnalyseMenu
from workbench.learning.audit.findings import Finding
from workbench.learning.features import tested_places
from workbench.studies.run import Run


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        self.preferences = Preferences.load()
        theme.apply_scheme(self.preferences.scheme)
        super().__init__()
        self.document = document = Document(self)
        self.runner = Runner(self, document)
        self.display = display = Display(self, self.runner)
        self.editor, self.task_page = ModelEditor(document), TaskPage(document)
        self.learning_page, self.timing_page = LearningPage(document), TimingPage(document)
        self.pages = QTabWidget(documentMode=True)
        self.pages.addTab(self.editor, "Model")
        self.pages.addTab(self.task_page, "Task")
        self.pages.addTab(self.learning_page, "Learning")
        self.pages.addTab(self.timing_page, "Timing")
        self.setCentralWidget(self.pages)
        self.setStatusBar(display.progress)
        self.outline, self.problems = OutlinePanel(document), ProblemsPanel(document)
        self.runs = RunsPanel(document)
        self.arrangement = Layout(
            self,
            left={"Outline": self.outline, "Runs": self.runs},
            top={"Screen": display.screen, "Buffers": display.buffers},
            middle={
                "Q-values": display.values,
                "Stack and tree": display.structure,
                "Goals": display.goals,
                "Controller": display.controller,
            },
            bottom={
                "Learning curves": display.curves,
                "Trace": display.trace,
                "Problems": self.problems,
                "Audit": display.audit,
                "Credit": display.credit,
            },
        )
        self._make_menus()
        self._connect()
        self.arrangement.restore()
        display.question.hide()

    def _make_menus(self) -> None:
        bar = self.menuBar()
        self.files = FileMenu(self, bar.addMenu("&File"), self.document, self.preferences)
        edit, keys = bar.addMenu("&Edit"), QKeySequence.StandardKey
        edit.addAction("&Undo", keys.Undo, self.editor.undo)
        edit.addAction("&Redo", keys.Redo, self.editor.redo)
        edit.addSeparator()
        edit.addAction("Cu&t", keys.Cut, self.editor.cut)
        edit.addAction("&Copy", keys.Copy, self.editor.copy)
        edit.addAction("&Paste", keys.Paste, self.editor.paste)
        self.controls = Controls(bar.addMenu("&Run"), self.document, self.runner)
        self.addToolBar(self.controls)
        self.addToolBarBreak()
        self.addToolBar(self.display.question)
        analyse = bar.addMenu("&Analyse")
        self.analyse = AnalyseMenu(self, analyse, self.document, self.runner, self.runs)
        self._make_view_menu(bar.addMenu("&View"))
        bar.addMenu("&Help").addAction("&About", self._about)

    def _make_view_menu(self, menu: QMenu) -> None:
        pages = QActionGroup(self)
        for at in range(self.pages.count()):
            action = pages.addAction(menu.addAction(self.pages.tabText(at)))
            action.setShortcut(QKeySequence(f"Ctrl+{at + 1}"))
            action.setData(at)
        pages.triggered.connect(self._choose_page)
        menu.addSeparator()
        menu.addActions([dock.toggleViewAction() for dock in self.arrangement.docks.values()])
        menu.addAction("&Reset Layout", self.arrangement.reset)
        self.schemes, colours = QActionGroup(self), menu.addMenu("&Colours")
        for scheme in ("system", "light", "dark"):
            action = self.schemes.addAction(colours.addAction(f"&{scheme.title()}"))
            action.setCheckable(True)
            action.setChecked(scheme == self.preferences.scheme)
            action.setData(scheme)
        self.schemes.triggered.connect(self._choose_scheme)

    def _connect(self) -> None:
        self.document.opened.connect(self.display.clear)
        self.document.opened.connect(self.runs.show_project)
        self.document.changed.connect(self._show_project)
        self.files.leaving.connect(self.runner.stop_and_wait)
        self.files.moved.connect(self.runs.follow_move)
        self.runner.stored.connect(self.runs.add_run)
        self.runner.failed.connect(self.report)
        self.runner.state_changed.connect(self._show_state)
        self.display.wanted.connect(self.arrangement.bring_forward)
        self.runs.opened.connect(self._show_stored_run)
        self.runs.resume_asked.connect(self.runner.resume_run)
        self.runs.failed.connect(self.report)
        audit = self.display.audit
        audit.finding_chosen.connect(self._go_to_finding)
        audit.feature_wanted.connect(self._observe)
        audit.audit_wanted.connect(self.runner.resume_run)
        audit.counted.connect(self._count_findings)
        self.outline.line_chosen.connect(self._go_to)
        self.outline.task_chosen.connect(self._go_to_task)
        self.problems.place_chosen.connect(self._go_to)
        self.problems.setting_chosen.connect(self._go_to_settings)
        self.problems.counted.connect(self._count_problems)
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_scheme)

    @Slot(object)
    def report(self, error: Exception) -> None:
        if isinstance(error, ModelError):
            first = next(d for d in error.diagnostics if d.severity == "error")
            self.arrangement.bring_forward(self.problems)
            self._go_to(first.line, first.column)
            text = f"The model cannot run yet.\n\nLine {first.line}: {first.message}"
        else:
            text = dialogs.in_words(error)
            if isinstance(error, SettingError):
                self._go_to_settings()
        dialogs.show_error(self, text)

    @Slot()
    def _show_project(self) -> None:
        self.setWindowTitle(f"{self.document.project.name}[*] - ACT-R Workbench")
        self.setWindowModified(self.document.modified)
        is_pomdp = self.document.project.is_pomdp
        self.pages.setTabText(self.pages.indexOf(self.editor), "POMDP" if is_pomdp else "Model")
        self.pages.setTabEnabled(self.pages.indexOf(self.timing_page), not is_pomdp)

    @Slot()
    def _show_state(self) -> None:
        self.runs.setEnabled(self.runner.job is None)  # The panels belong to the job.

    @Slot(object)
    def _show_stored_run(self, run: Run) -> None:
        self.display.clear()
        self.display.show_run(run)

    @Slot(int)
    @Slot(int, int)
    def _go_to(self, line: int, column: int = 1) -> None:
        self.pages.setCurrentWidget(self.editor)
        self.editor.go_to(line, column)
        self.editor.setFocus()

    @Slot(str)
    def _go_to_task(self, name: str) -> None:
        self.controls.choose_task(name)
        self.pages.setCurrentWidget(self.task_page)

    @Slot()
    def _go_to_settings(self) -> None:
        self.pages.setCurrentWidget(self.learning_page)

    @Slot(int)
    def _count_problems(self, count: int) -> None:
        self.arrangement.show_count("Problems", count)

    @Slot(int)
    def _count_findings(self, count: int) -> None:
        self.arrangement.show_count("Audit", count)

    @Slot(object)
    def _go_to_finding(self, finding: Finding) -> None:
        self.arrangement.bring_forward(self.display.values)
        self.display.values.view.point_at(finding.row)
        if finding.kind == "reward":
            self._go_to_settings()
        elif finding.rule:
            self.outline.go_to_rule(finding.rule)

    @Slot(str)
    def _observe(self, feature: str) -> None:
        self.document.settle()
        project = self.document.project
        observed = project.settings.learning.observe or tested_places(project.checked().model)
        features = tuple(dict.fromkeys([*map(str, observed), feature]))
        self.document.change({("learning", "observe"): features})
        self._go_to_settings()
        self.learning_page.ensureWidgetVisible(self.learning_page.problem.fields["observe"])

    @Slot(QAction)
    def _choose_page(self, action: QAction) -> None:
        self.pages.setCurrentIndex(action.data())
        self.pages.currentWidget().setFocus()

    @Slot(QAction)
    def _choose_scheme(self, action: QAction) -> None:
        self.preferences.scheme = action.data()
        self.preferences.save()
        self._apply_scheme()

    @Slot()
    def _apply_scheme(self) -> None:
        theme.apply_scheme(self.preferences.scheme)

    @Slot()
    def _about(self) -> None:
        dialogs.show_message(
            self,
            f"ACT-R Workbench {version('actr-workbench')}\n\n"
            "Write ACT-R models, train agents to order their rules, and watch them learn.",
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.files.may_leave())
        if event.isAccepted():
            self.arrangement.remember()
