"""The main window."""

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Slot
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QScrollArea, QWidget

from workbench.errors import ModelError, SettingError
from workbench.files import data_folder
from workbench.gui.controls import Controls
from workbench.gui.debugger.debugging import Debugging
from workbench.gui.debugger.menu import DebugMenu
from workbench.gui.editor.commands import EditorCommands
from workbench.gui.editor.editor import ModelEditor
from workbench.gui.experiment.menu import FitMenu
from workbench.gui.files.menu import FileMenu
from workbench.gui.help.menu import HelpMenu
from workbench.gui.menus import EditMenu, ViewMenu, add_groups
from workbench.gui.results.menu import ResultsMenu
from workbench.gui.results.results_list import ResultsList
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.preferences import Preferences
from workbench.gui.shared.runner import Runner
from workbench.gui.training.analyse_menu import AnalyseMenu
from workbench.gui.training.display import RunDisplay
from workbench.gui.workspaces.base import Deck, Tab
from workbench.gui.workspaces.switcher import Workspaces
from workbench.language.editing.lookup import definition
from workbench.training.runs.run import Run

_USUAL_SIZE = QSize(1600, 950)


class MainWindow(QMainWindow):
    """The main window. It owns the menus and whatever several workspaces share."""

    def __init__(self) -> None:
        self.preferences = Preferences.load()
        theme.apply(self.preferences.scheme, self.preferences.text_percent)
        super().__init__()
        self.document = document = Document(self)
        self.runner = Runner(self, document)
        self.editor = ModelEditor(document)
        self.display = RunDisplay(self, document, self.runner, self.editor)
        self.runs = ResultsList(document)
        self.commands = EditorCommands(self.editor, document)
        self.debugging = Debugging(
            self, document, self.runner, self.display, self.editor, lambda: self.runs.current
        )
        self.workspaces = Workspaces(self)
        self.setCentralWidget(self.workspaces)
        self.setStatusBar(self.display.progress)
        self._make_menus()
        self._connect()
        self._store = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat, self)
        self.wants_whole_screen = False  # At the first start, on a small screen.
        geometry = self._store.value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.resize((self.screen().availableSize() * 0.9).boundedTo(_USUAL_SIZE))
            self.wants_whole_screen = self.size() != _USUAL_SIZE
        self.workspaces.restore_layouts(self._store)

    def start(self, file: str | None) -> None:
        """Open a file, or else the last one. If there is neither, show the welcome page."""
        self.files.open_at_start(file)
        if not (file or self.document.project.path or self.document.modified):
            self.workspaces.show_welcome()

    def _make_menus(self) -> None:
        bar, document, runner = self.menuBar(), self.document, self.runner
        self.files = FileMenu(self, bar.addMenu("&File"), document, runner, self.preferences)
        self.edits = EditMenu(self, bar.addMenu("&Edit"))
        self.views = ViewMenu(self, bar.addMenu("&View"))
        add_groups(bar.addMenu("&Model"), self.commands.for_model)
        self.controls = Controls(self, bar.addMenu("&Run"))
        self.debug = DebugMenu(self, bar.addMenu("De&bug"), self.debugging)
        self.fitting = FitMenu(self, bar.addMenu("F&it"))
        self.fitting.began.connect(self.workspaces.fit.show_job)
        self.fitting.finished.connect(self.workspaces.fit.take_result)
        self.results = ResultsMenu(self, bar.addMenu("Resu&lts"), document, runner, self.runs)
        self.analyse = AnalyseMenu(self, bar.addMenu("&Analyse"), document, runner, self.runs)
        self.help = HelpMenu(self, bar.addMenu("&Help"))

    def _connect(self) -> None:
        self.document.opened.connect(self.display.clear)
        self.document.opened.connect(self.runs.show_project)
        self.document.changed.connect(self._show_title)
        self.help.welcome_wanted.connect(self.workspaces.show_welcome)
        self.files.template_opened.connect(self.workspaces.task.show_template)
        self.files.scripts.opened.connect(self.workspaces.task.show_script)
        self.files.moved.connect(self.runs.follow_move)
        self.runner.stored.connect(self.runs.add_result)
        self.runner.failed.connect(self.report)
        self.display.wanted.connect(self.workspaces.raise_panel)
        self.runs.opened.connect(self._show_stored_run)
        self.runs.resume_asked.connect(self.runner.resume_run)
        self.runs.failed.connect(self.report)
        self.runs.emptied.connect(self.display.clear)
        self.analyse.sweep.triggered.connect(self.workspaces.results.new_sweep)
        self.results.participant_asked.connect(self.debugging.debug_participant)
        self.runs.debug_asked.connect(self.debugging.choose_episode)
        self.debugging.inspection.failed.connect(self.report)
        self.editor.breakpoint_toggled.connect(self.debug.breakpoints.toggle_rule)
        self.commands.wanted.connect(self.go_to_text)
        self.analyse.applied.connect(self.go_to_text)
        for speaker in (self.commands, self.runs, self.analyse):
            speaker.said.connect(self.say)

    def editor_tab(self) -> Tab:
        """Return a tab for the editor, which several workspaces show."""
        return Tab("Model", self.editor, settings=["model", "tasks.*.pomdp", "learning.withheld"])

    @Slot(str)
    def say(self, text: str) -> None:
        """Put a message in the status bar."""
        self.display.progress.say(text)

    @Slot(object)
    def show_panel(self, panel: QWidget | str) -> None:
        self.workspaces.show_panel(panel)

    @Slot(str)
    def go_to_setting(self, key: str) -> None:
        self.workspaces.show_setting(key)

    @Slot()
    def go_to_text(self) -> None:
        self.show_panel(self.editor)
        self.editor.ensureCursorVisible()
        self.editor.setFocus()

    @Slot(int, int)
    def go_to_line(self, line: int, column: int = 1) -> None:
        self.go_to_text()
        self.editor.go_to(line, column)

    @Slot(str, str)
    def go_to_definition(self, kind: str, name: str) -> None:
        """Show where the model defines a "rule", a "chunk" or a "type"."""
        if found := self.editor.is_lisp and definition(self.editor.source, kind, name):
            self.go_to_line(self.editor.line_of(found.node.start))

    @Slot(str)
    def go_to_rule(self, name: str) -> None:
        self.go_to_definition("rule", name)

    @Slot(object)
    def report(self, error: Exception) -> None:
        """Tell the user of an error, with its place in sight."""
        if isinstance(error, ModelError):
            first = next(d for d in error.diagnostics if d.severity == "error")
            self.show_panel("Problems")
            self.go_to_line(first.line, first.column)
            text = f"The model cannot run yet.\n\nLine {first.line}: {first.message}"
        else:
            text = dialogs.error_message(error)
            if isinstance(error, SettingError):
                self.go_to_setting(error.key)
        dialogs.show_error(self, text)

    @Slot()
    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.document.project.name}[*] - ACT-R Workbench")
        self.setWindowModified(self.document.modified)

    @Slot(object)
    def _show_stored_run(self, run: Run) -> None:
        self.display.clear()
        self.display.show_run(run)

    def tab_order(self) -> list[QWidget]:
        """Return the controls in the order in which Tab visits them: rail, toolbar, deck by deck.

        Qt's own order is that in which panels happened to be built or moved.
        """
        found, widget = [], self.nextInFocusChain()
        while widget and widget is not self:
            takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
            if takes_tab and widget.isVisible() and widget.isEnabled() and widget.window() is self:
                found.append(widget)
            widget = widget.nextInFocusChain()
        return sorted(found, key=_place_on_screen)

    def focusNextPrevChild(self, forward: bool) -> bool:
        order, focus = self.tab_order(), self.focusWidget()
        if focus not in order:
            return super().focusNextPrevChild(forward)
        reason = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        order[(order.index(focus) + (1 if forward else -1)) % len(order)].setFocus(reason)
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.files.may_leave(closing=True))
        if event.isAccepted():
            self.debugging.inspection.close()
            self._store.setValue("geometry", self.saveGeometry())
            self.workspaces.save_layouts(self._store)
            self._store.sync()


def _place_on_screen(widget: QWidget) -> list[tuple[int, int]]:
    """Return a key that sorts widgets as they are read. Those in one deck or page are equal."""
    key: list[tuple[int, int]] = []
    while parent := widget.parentWidget():
        if isinstance(parent, Deck | QScrollArea):
            key.clear()
        else:  # What is lower comes later, but in a row the tops need not be level.
            layout = parent.layout()
            in_row = isinstance(layout, QBoxLayout) and layout.direction().name == "LeftToRight"
            key.insert(0, (0 if in_row else widget.y(), widget.x()))
        widget = parent
    return key
