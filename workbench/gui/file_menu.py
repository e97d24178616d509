"""New, Open, Save and their kin."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.errors import FileError, WorkbenchError
from workbench.files import read_text
from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.preferences import Preferences
from workbench.gui.runner import Runner
from workbench.project import SUFFIX, Project, example_names, open_project, save_project
from workbench.project.file import new_project

FIRST_EXAMPLE = "lexical-decision"
SAVE, DISCARD = "Save", "Don't Save"


class FileMenu(QObject):
    moved = Signal(object)  # It has a new file. This carries the project as it was.

    def __init__(
        self,
        window: QWidget,
        menu: QMenu,
        document: Document,
        runner: Runner,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self._runner = runner
        keys = QKeySequence.StandardKey
        menu.addAction("&New", keys.New, self.new)
        menu.addAction("&Open…", keys.Open, self.choose_and_open)
        self.recent = menu.addMenu("Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.examples = menu.addMenu("Open &Example")
        for name in example_names():
            self.examples.addAction(name).setData(name)
        for submenu in (self.recent, self.examples):
            submenu.triggered.connect(self._open_entry)
        menu.addSeparator()
        menu.addAction("&Save", keys.Save, self.save)
        menu.addAction("Save &As…", QKeySequence("Ctrl+Shift+S"), self.save_as)
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)

    def open_at_start(self, file: str | None) -> None:
        """Open the file asked for, or else the last one used, or else an example."""
        recent = [path for path in self._preferences.recent[:1] if path.exists()]
        if not any(map(self.open, [file] if file else recent)):
            self.open(FIRST_EXAMPLE)

    @Slot()
    def new(self) -> None:
        if self.may_leave():
            self._document.open(new_project())

    @Slot()
    def choose_and_open(self) -> None:
        kinds = f"Projects and models (*{SUFFIX} *.lisp *.POMDP *.pomdp)"
        if path := dialogs.file_to_open(self._window, self.folder(), kinds):
            self.open(path)

    def open(self, name: str | Path) -> bool:
        try:
            open_project(name)  # A file that cannot be opened must not close the present one.
            if not self.may_leave():
                return False
            project = open_project(name)  # Leaving may have saved to this very file.
        except FileError as error:
            dialogs.show_error(self._window, dialogs.in_words(error))
            return False
        self._document.open(project)
        if project.path:
            self._preferences.remember(project.path)
        return True

    @Slot(QAction)
    def _open_entry(self, action: QAction) -> None:
        self.open(action.data())

    @Slot()
    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._preferences.recent:
            self.recent.addAction(str(path).replace("&", "&&")).setData(str(path))
        if not self._preferences.recent:
            self.recent.addAction("Nothing yet").setEnabled(False)

    def folder(self) -> Path:
        return dialogs.folder_of(self._document.project.path, *self._preferences.recent)

    @Slot()
    def save(self) -> bool:
        project = self._document.project
        if not project.path or project.path.suffix.lower() != SUFFIX:
            return self.save_as()
        if _changed_on_disk(project):
            question = f"{project.path.name} has been changed by another program or window."
            answer = dialogs.ask(self._window, question, ["Save As…", "Overwrite"])
            if answer != "Overwrite":
                return answer != dialogs.CANCEL and self.save_as()
        return self._write(project.path)

    @Slot()
    def save_as(self) -> bool:
        suggestion = self.folder() / f"{self._document.project.name}{SUFFIX}"
        path = dialogs.file_to_save(self._window, suggestion, f"Projects (*{SUFFIX})")
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        try:
            before = self._document.as_shown()
            saved = save_project(before, path)
        except WorkbenchError as error:
            dialogs.show_error(self._window, dialogs.in_words(error))
            return False
        self._document.saved_as(saved)
        self._preferences.remember(path.absolute())
        if saved.path != before.path:
            self.moved.emit(before)
        return True

    def may_leave(self, closing: bool = False) -> bool:
        """Offer to save any changes. If the user goes ahead, whatever is running is stopped."""
        self._document.settle()
        if self._runner.job and not closing:
            question = "Something is still running. A training run is stored, and can be resumed."
            if dialogs.ask(self._window, question, ["Stop It"]) == dialogs.CANCEL:
                return False
        if self._document.modified:
            question = f"Save the changes to {self._document.project.name}?"
            answer = dialogs.ask(self._window, question, [SAVE, DISCARD])
            if answer == dialogs.CANCEL or (answer == SAVE and not self.save()):
                return False
        self._runner.stop_and_wait()
        return True


def _changed_on_disk(project: Project) -> bool:
    with suppress(FileError):
        return project.path is not None and read_text(project.path) != project.source
    return False
