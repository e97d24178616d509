"""New, Open, Save and their kin."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.errors import FileError, WorkbenchError
from workbench.files import remove_drafts, unused
from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.files.autosave import Autosave
from workbench.gui.files.home_file import HomeFile
from workbench.gui.files.importer import Importer
from workbench.gui.files.lisp_actions import LispActions
from workbench.gui.files.notices import Choices, Notices
from workbench.gui.preferences import Preferences
from workbench.gui.runner import Runner
from workbench.project import SUFFIX, open_project, save_project
from workbench.project.examples import GROUPS
from workbench.project.file import new_project
from workbench.project.recovery import Orphan, orphans

FIRST_EXAMPLE = "lexical-decision"
SAVE, SAVE_AS, DISCARD = "Save", "Save As…", "Don't Save"

_TROUBLES = {
    "shared": "is open in another window. Until that closes, save changes under another name.",
    "changed": "has been changed by another program or window, and differs from what you see.",
    "missing": "has been moved or deleted. Your work is still here.",
}


class FileMenu(QObject):
    moved = Signal(object)  # It has a new file. This carries the project as it was.

    def __init__(
        self,
        window: QMainWindow,
        menu: QMenu,
        document: Document,
        runner: Runner,
        preferences: Preferences,
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._preferences = window, document, preferences
        self._runner = runner
        self.notices, self.home = Notices(window), HomeFile(self, document)
        self.autosave = Autosave(window, document, self.home, self.notices)
        self.home.trouble_changed.connect(self._show_trouble)
        self.home.reloaded.connect(self._say_reloaded)
        keys = QKeySequence.StandardKey
        menu.addAction("&New", keys.New, self.new)
        menu.addAction("&Open…", keys.Open, self.choose_and_open)
        self.recent = menu.addMenu("Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.examples = menu.addMenu("Open &Example")
        for title, names in GROUPS.items():
            group = self.examples.addMenu(title)
            for name in names:
                group.addAction(name).setData(name)
        for submenu in (self.recent, self.examples):
            submenu.triggered.connect(self._open_entry)
        self.recover = menu.addMenu("Re&cover")
        self.recover.aboutToShow.connect(self._list_orphans)
        self.recover.triggered.connect(self._recover_entry)
        menu.addSeparator()
        menu.addAction("&Save", keys.Save, self.save)
        menu.addAction("Save &As…", QKeySequence("Ctrl+Shift+S"), self.save_as)
        self.importer = Importer(window, menu, runner, self)
        self.lisp = LispActions(window, menu, document)
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)

    def open_at_start(self, file: str | None) -> None:
        """Open the file asked for, or work that a crash left, the last file used, or an example."""
        is_recovered = not file and self._offer(orphans())
        recent = [path for path in self._preferences.recent[:1] if path.exists()]
        if not (is_recovered or (self.open(file) if file else any(map(self._open, recent)))):
            self._open(FIRST_EXAMPLE)
        if orphans():
            self.notices.post("orphans", "Work that was never saved is kept under File > Recover.")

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
        if not self._open(name):
            return False
        if path := self._document.project.path:
            self._offer(o for o in orphans() if o.path and o.path.resolve() == path.resolve())
        return True

    def _open(self, name: str | Path) -> bool:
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
    def _list_orphans(self) -> None:
        self.recover.clear()
        for orphan in (found := orphans()):
            title = f"{orphan.name}, {orphan.time:%d %B %Y, %H:%M}".replace("&", "&&")
            self.recover.addAction(title).setData(str(orphan.file))
        if not found:
            self.recover.addAction("No unsaved work was left by a crash").setEnabled(False)

    @Slot(QAction)
    def _recover_entry(self, action: QAction) -> None:
        self.notices.post("orphans", "")
        self._offer(orphan for orphan in orphans() if str(orphan.file) == action.data())

    def _offer(self, found: Iterable[Orphan]) -> bool:
        """Whether one of these was recovered."""
        return any(self.autosave.offer(orphan, self.may_leave) for orphan in found)

    @Slot()
    def _show_trouble(self) -> None:
        path, trouble = self._document.project.path, self.home.trouble
        choices: dict[str, Choices] = {
            "changed": {"Load That Version": self._reload, "Keep Mine…": self.save},
            "missing": {"Find It…": self._find_moved},
        }
        text = f"{path.name} {_TROUBLES[trouble]}" if path and trouble else ""
        self.notices.post("file", text, {**choices.get(trouble, {}), SAVE_AS: self.save_as})

    @Slot()
    def _reload(self) -> None:
        try:
            self.home.reload()
        except FileError as error:
            dialogs.show_error(self._window, dialogs.in_words(error))

    @Slot()
    def _say_reloaded(self) -> None:
        if not self.home.trouble:
            text = "The file was changed elsewhere and has been loaded again. Undo takes that back."
            self.notices.post("file", text)

    @Slot()
    def _find_moved(self) -> None:
        """The project gets a new home, and keeps its unsaved changes."""
        before = self._document.project
        assert before.path
        kinds = f"The moved file (*{before.path.suffix})"
        if path := dialogs.file_to_open(self._window, Path.home(), kinds):
            self._document.move_to(path.absolute())
            self.home.follow(self.home.known)
            self._preferences.remember(path.absolute())
            self.moved.emit(before)

    @Slot()
    def save(self) -> bool:
        path = self._document.project.path
        if not path or path.suffix.lower() != SUFFIX:
            return self.save_as()
        if trouble := self.home.look():
            anyway = {"changed": ["Overwrite"], "missing": ["Save It There Again"]}.get(trouble, [])
            answer = dialogs.ask(
                self._window, f"{path.name} {_TROUBLES[trouble]}", [SAVE_AS, *anyway]
            )
            if answer not in anyway:
                return answer == SAVE_AS and self.save_as()
        return self._write(path)

    @Slot()
    def save_as(self) -> bool:
        suggestion = self.folder() / f"{self._document.project.name}{SUFFIX}"
        if self.home.trouble in ("shared", "changed"):
            suggestion = unused(suggestion)
        path = dialogs.file_to_save(self._window, suggestion, f"Projects (*{SUFFIX})")
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        try:
            before = self._document.as_shown()
            with self.home.claiming(path):
                saved = save_project(before, path)
        except WorkbenchError as error:
            dialogs.show_error(self._window, dialogs.in_words(error))
            return False
        self._document.saved_as(saved)
        self.home.follow()
        remove_drafts(path)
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
        if closing:
            self.autosave.discard()
            self.home.release()
            self._document.background.close()
        return True
