"""The main window."""

from PySide6.QtCore import Slot
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow

from workbench.errors import ModelError, SettingError
from workbench.gui.controls import Controls
from workbench.gui.debugger.debugging import Debugging
from workbench.gui.debugger.menu import DebugMenu
from workbench.gui.editor.outline import OutlinePanel
from workbench.gui.editor.problems import ProblemsPanel
from workbench.gui.experiment.page import ExperimentPage
from workbench.gui.files.menu import FileMenu
from workbench.gui.help.menu import HelpMenu
from workbench.gui.help.welcome import Welcome
from workbench.gui.layout import DockLayout
from workbench.gui.menus import EditMenu, ViewMenu, fill_model_menu
from workbench.gui.pages import CentralStack, PageTabs
from workbench.gui.results.menu import ResultsMenu
from workbench.gui.results.runs_panel import RunsPanel
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.preferences import Preferences
from workbench.gui.shared.runner import Runner
from workbench.gui.training.analyse_menu import AnalyseMenu
from workbench.gui.training.display import RunDisplay
from workbench.training.audit.findings import Finding
from workbench.training.runs.run import Run


class MainWindow(QMainWindow):
    """The main window, which creates the pages, panels and menus, and connects their signals."""

    def __init__(self) -> None:
        self.preferences = Preferences.load()
        theme.apply(self.preferences.scheme)
        super().__init__()
        self.document = document = Document(self)
        self.runner = Runner(self, document)
        self.display = display = RunDisplay(self, self.runner)
        self.runs = RunsPanel(document)
        self.pages = PageTabs(document, ExperimentPage(document, self.runner, self.runs))
        self.centre = CentralStack(self.pages, lambda: Welcome(self.files, self.help))
        self.setCentralWidget(self.centre)
        self.setStatusBar(display.progress)
        self.outline, self.problems = OutlinePanel(document), ProblemsPanel(document)
        self.debugging = debugging = Debugging(
            self, document, self.runner, display, self.pages.editor, lambda: self.runs.current
        )
        self.arrangement = DockLayout(
            self,
            left={"Outline": self.outline, "Runs": self.runs},
            top={"Screen": display.screen, "Buffers": display.buffers},
            middle={
                "Q-values": display.values,
                "Conditions": display.conditions,
                "Why not": debugging.why_not,
                "Retrieval": debugging.retrieval,
                "Memory": debugging.memory,
                "Rule graph": display.graph,
                "Stack and tree": display.structure,
                "Goals": display.goals,
                "Controller": display.controller,
            },
            bottom={
                "Learning curves": display.curves,
                "Timeline and trace": debugging.run_panel,
                "Problems": self.problems,
                "Audit": display.audit,
                "Credit": display.credit,
            },
        )
        self._make_menus()
        self._connect()
        self.arrangement.restore()
        display.question.hide()

    def start(self, file: str | None) -> None:
        """Open a file, or else the last one. If there is neither, show the welcome page."""
        self.files.open_at_start(file)
        if not (file or self.document.project.path or self.document.modified):
            self.centre.show_welcome()

    def _make_menus(self) -> None:
        bar = self.menuBar()
        self.files = FileMenu(
            self, bar.addMenu("&File"), self.document, self.runner, self.preferences
        )
        commands = self.pages.commands
        self.edits = EditMenu(bar.addMenu("&Edit"), self.document, commands)
        fill_model_menu(bar.addMenu("&Model"), commands)
        commands.wanted.connect(self.pages.go_to_text)
        commands.said.connect(self.display.progress.say)
        self.controls = Controls(bar.addMenu("&Run"), self.document, self.runner, self.debugging)
        self.addToolBar(self.controls)
        self.addToolBarBreak()
        self.addToolBar(self.display.question)
        self.debug = DebugMenu(self, bar.addMenu("De&bug"), self.debugging)
        results = bar.addMenu("Resu&lts")
        self.results = ResultsMenu(self, results, self.document, self.runner, self.runs)
        analyse = bar.addMenu("&Analyse")
        self.analyse = AnalyseMenu(self, analyse, self.document, self.runner, self.runs)
        self.views = ViewMenu(bar.addMenu("&View"), self.pages, self.arrangement, self.preferences)
        self.help = HelpMenu(self, bar.addMenu("&Help"))

    def _connect(self) -> None:
        self.document.opened.connect(self.display.clear)
        self.document.opened.connect(self.runs.show_project)
        self.document.changed.connect(self._show_title)
        self.document.opened.connect(self.centre.show_pages)
        self.runner.began.connect(self.centre.leave_welcome)
        self.help.welcome_wanted.connect(self.centre.show_welcome)
        self.centre.room_wanted.connect(self.arrangement.make_room)
        self.files.moved.connect(self.runs.follow_move)
        self.runner.stored.connect(self.runs.add_result)
        self.runs.experiment_opened.connect(self.pages.show_experiment)
        self.runner.failed.connect(self.report)
        self.runner.state_changed.connect(self._show_state)
        self.display.wanted.connect(self.arrangement.bring_forward)
        self.runs.opened.connect(self._show_stored_run)
        self.runs.resume_asked.connect(self.runner.resume_run)
        self.runs.failed.connect(self.report)
        self.runs.said.connect(self.display.progress.say)
        self.runs.emptied.connect(self.display.clear)
        self.runs.debug_asked.connect(self.debugging.choose_episode)
        self.pages.experiment.debug_asked.connect(self.debugging.debug_participant)
        self.debugging.wanted.connect(self.pages.leave_experiment)
        self.debugging.wanted.connect(self.arrangement.bring_forward)
        self.debugging.inspection.failed.connect(self.report)
        self.pages.editor.breakpoint_toggled.connect(self.debug.breakpoints.toggle_rule)
        self.display.graph.graph.rule_chosen.connect(self.outline.go_to_rule)
        self.display.conditions.rule_chosen.connect(self.outline.go_to_rule)
        self.display.conditions.induction_wanted.connect(self.analyse.induce.trigger)
        audit = self.display.audit
        audit.finding_chosen.connect(self._go_to_finding)
        audit.feature_wanted.connect(self.pages.observe)
        audit.audit_wanted.connect(self.runner.resume_run)
        audit.counted.connect(self._count_findings)
        self.outline.line_chosen.connect(self.pages.go_to)
        self.outline.task_chosen.connect(self.pages.go_to_task)
        self.problems.place_chosen.connect(self.pages.go_to)
        self.problems.setting_chosen.connect(self.pages.go_to_settings)
        self.problems.counted.connect(self._count_problems)
        self.pages.experiment.said.connect(self.display.progress.say)
        self.analyse.applied.connect(self.pages.go_to_text)
        self.analyse.said.connect(self.display.progress.say)

    @Slot(object)
    def report(self, error: Exception) -> None:
        if isinstance(error, ModelError):
            first = next(d for d in error.diagnostics if d.severity == "error")
            self.arrangement.bring_forward(self.problems)
            self.pages.go_to(first.line, first.column)
            text = f"The model cannot run yet.\n\nLine {first.line}: {first.message}"
        else:
            text = dialogs.error_message(error)
            if isinstance(error, SettingError):
                self.pages.go_to_setting(error.key)
        dialogs.show_error(self, text)

    @Slot()
    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.document.project.name}[*] - ACT-R Workbench")
        self.setWindowModified(self.document.modified)

    @Slot()
    def _show_state(self) -> None:
        self.runs.setEnabled(self.runner.job is None)  # The panels belong to the job.

    @Slot(object)
    def _show_stored_run(self, run: Run) -> None:
        self.display.clear()
        self.display.show_run(run)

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
            self.pages.go_to_settings()
        elif finding.rule:
            self.outline.go_to_rule(finding.rule)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.files.may_leave(closing=True))
        if event.isAccepted():
            self.debugging.inspection.close()
            self.arrangement.remember()
