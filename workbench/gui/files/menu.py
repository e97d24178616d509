"""The File menu: New, Open, Save, and the questions before a project is left."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Signal, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from workbench.errors import FileError, WorkbenchError
from workbench.files import remove_drafts, unused
from workbench.gui.files.autosave import Autosave
from workbench.gui.files.importer import PyactrImporter
from workbench.gui.files.lisp_actions import LispActions
from workbench.gui.files.notices import Choices, Notices
from workbench.gui.files.scripts import open_script, wants_model
from workbench.gui.files.watcher import FileWatcher
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.preferences import Preferences
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.widgets import set_icon
from workbench.gui.task.script_import import ScriptImporter
from workbench.jobs import Progress
from workbench.project import SUFFIX, open_project, save_project
from workbench.project.examples import GROUPS, TEMPLATES
from workbench.project.file import new_project, parse_project, project_text
from workbench.project.recovery import UnsavedWork, unsaved_work
from workbench.tasks.script.files import LispDriver

_MANY_TRIALS = 5000
FIRST_EXAMPLE = "lexical-decision"
SAVE, SAVE_AS, DISCARD = "Save", "Save As…", "Don't Save"

_PROBLEMS = {
    "shared": "is open in another window. Until that closes, save changes under another name.",
    "changed": "has been changed by another program or window, and differs from what you see.",
    "missing": "has been moved or deleted. Your work is still here.",
}


class FileMenu(QObject):
    moved = Signal(object)  # It has a new file. This carries the project as it was.
    template_opened = Signal(str)  # What to know before changing its trials.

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
        self._runner, self._preparing, self._text = runner, JobQueue(self), ""
        self._script: Path | None = None  # The last that was opened.
        document.opened.connect(self._preparing.discard)
        self.notices, self.watcher = Notices(window), FileWatcher(self, document)
        self.autosave = Autosave(window, document, self.watcher, self.notices)
        self.watcher.problem_changed.connect(self._show_problem)
        self.watcher.reloaded.connect(self._say_reloaded)
        keys = QKeySequence.StandardKey
        set_icon(menu.addAction("&New", keys.New, self.new), "file-plus")
        set_icon(menu.addAction("&Open…", keys.Open, self.choose_and_open), "folder-open")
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
        self.recover.aboutToShow.connect(self._list_unsaved)
        self.recover.triggered.connect(self._recover_entry)
        menu.addSeparator()
        save, save_as = (partial(self._prepare, each) for each in (self.save, self.save_as))
        set_icon(menu.addAction("&Save", keys.Save, save), "save")
        menu.addAction("Save &As…", QKeySequence("Ctrl+Shift+S"), save_as)
        menu.addSeparator()
        self.importer = PyactrImporter(window, menu, runner, self.folder, self.open)
        self.scripts = ScriptImporter(window, document, runner, self.may_leave)
        self.lisp = LispActions(window, menu, document)
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)

    def open_at_start(self, file: str | None) -> None:
        """Open the file asked for, or work that a crash left, the last file used, or an example."""
        is_recovered = not file and self._offer(unsaved_work())
        recent = [path for path in self._preferences.recent[:1] if path.exists()]
        if not (is_recovered or (self.open(file) if file else any(map(self._open, recent)))):
            self._open(FIRST_EXAMPLE)
        if unsaved_work():
            self.notices.post(
                "unsaved_work", "Work that was never saved is kept under File > Recover."
            )

    @Slot()
    def new(self) -> None:
        if self.may_leave():
            self._document.open(new_project())

    @Slot()
    def choose_and_open(self) -> None:
        kinds = f"Projects, models and scripts (*{SUFFIX} *.lisp *.py *.POMDP *.pomdp)"
        if path := dialogs.file_to_open(self._window, self.folder(), kinds):
            self.open(path)

    def open(self, name: str | Path) -> bool:
        if Path(name).suffix.lower() == ".py" and Path(name).is_file():
            self._script = Path(name).absolute()
            open_script(self._window, Path(name), self.scripts.start)
            return False  # The project that was open stays open.
        if not self._open(name):
            return False
        if path := self._document.project.path:
            self._offer(o for o in unsaved_work() if o.path and o.path.resolve() == path.resolve())
        elif advice := TEMPLATES.get(str(name)):
            self.template_opened.emit(advice)
        return True

    def _open(self, name: str | Path) -> bool:
        try:
            open_project(name)  # A file that cannot be opened must not close the present one.
            if not self.may_leave():
                return False
            project = open_project(name)  # Leaving may have saved to this very file.
        except LispDriver as driver:
            return wants_model(self._window, driver) and self._open(driver.model)
        except FileError as error:
            dialogs.show_exception(self._window, error)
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
            self.recent.addAction(str(path).replace("&", "&&")).setData(path)
        if not self._preferences.recent:
            self.recent.addAction("Nothing yet").setEnabled(False)

    def folder(self) -> Path:
        return dialogs.folder_of(
            self._document.project.path, self._script, *self._preferences.recent
        )

    @Slot()
    def _list_unsaved(self) -> None:
        self.recover.clear()
        for work in (found := unsaved_work()):
            title = f"{work.name}, {work.time:%d %B %Y, %H:%M}".replace("&", "&&")
            self.recover.addAction(title).setData(str(work.file))
        if not found:
            self.recover.addAction("No unsaved work was left by a crash").setEnabled(False)

    @Slot(QAction)
    def _recover_entry(self, action: QAction) -> None:
        self.notices.post("unsaved_work", "")
        self._offer(work for work in unsaved_work() if str(work.file) == action.data())

    def _offer(self, found: Iterable[UnsavedWork]) -> bool:
        """Offer these copies in turn, and return whether one was recovered."""
        return any(self.autosave.offer(work, self.may_leave) for work in found)

    @Slot()
    def _show_problem(self) -> None:
        path, problem = self._document.project.path, self.watcher.problem
        choices: dict[str, Choices] = {
            "changed": {"Load That Version": self._reload, "Keep Mine…": self.save},
            "missing": {"Find It…": self._find_moved},
        }
        text = f"{path.name} {_PROBLEMS[problem]}" if path and problem else ""
        self.notices.post("file", text, {**choices.get(problem, {}), SAVE_AS: self.save_as})

    @Slot()
    def _reload(self) -> None:
        try:
            self.watcher.reload()
        except FileError as error:
            dialogs.show_exception(self._window, error)

    @Slot()
    def _say_reloaded(self) -> None:
        if not self.watcher.problem:
            text = "The file was changed elsewhere and has been loaded again. Undo takes that back."
            self.notices.post("file", text)

    @Slot()
    def _find_moved(self) -> None:
        """Ask where the file has moved to, and keep the unsaved changes."""
        before = self._document.project
        assert before.path
        kinds = f"The moved file (*{before.path.suffix})"
        if path := dialogs.file_to_open(self._window, Path.home(), kinds):
            self._document.move_to(path.absolute())
            self.watcher.follow(self.watcher.known)
            self._preferences.remember(path.absolute())
            self.moved.emit(before)

    def _prepare(self, save: Callable[[], object]) -> None:
        """Save. A large project's text takes seconds to make and check, so a worker does that."""
        self._document.commit_edits()
        project = self._document.project
        trials = sum(len(getattr(task, "trials", ())) for task in project.settings.tasks.values())
        if trials < _MANY_TRIALS:
            save()
            return

        def check(progress: Progress) -> str:
            return parse_project(project_text(project), project.name).source  # Which is cached.

        def finish(text: object) -> None:  # After an error, saving meets it again and reports it.
            self._text = text if isinstance(text, str) else ""
            save()
            self._text = ""

        self._preparing.submit(Job(check), finish, finish, "save")

    def _save_and_wait(self) -> bool:
        """Save before leaving. Meanwhile the window is redrawn, but takes no input."""
        saved, flags = list[bool](), QEventLoop.ProcessEventsFlag
        self._prepare(lambda: saved.append(self.save()))
        while self._preparing.is_pending("save"):
            QCoreApplication.processEvents(flags.ExcludeUserInputEvents | flags.WaitForMoreEvents)
        return any(saved)

    @Slot()
    def save(self) -> bool:
        path = self._document.project.path
        if not path or path.suffix.lower() != SUFFIX:
            return self.save_as()
        if problem := self.watcher.look():
            anyway = {"changed": ["Overwrite"], "missing": ["Save It There Again"]}.get(problem, [])
            answer = dialogs.ask(
                self._window, f"{path.name} {_PROBLEMS[problem]}", [SAVE_AS, *anyway]
            )
            if answer not in anyway:
                return answer == SAVE_AS and self.save_as()
        return self._write(path)

    @Slot()
    def save_as(self) -> bool:
        suggestion = self.folder() / f"{self._document.project.name}{SUFFIX}"
        if self.watcher.problem in ("shared", "changed"):
            suggestion = unused(suggestion)
        path = dialogs.file_to_save(self._window, suggestion, f"Projects (*{SUFFIX})")
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        try:
            before = self._document.as_shown()
            with self.watcher.locking(path):
                saved = save_project(replace(before, source=self._text or before.source), path)
        except WorkbenchError as error:
            dialogs.show_exception(self._window, error)
            return False
        self._document.saved_as(saved)
        self.watcher.follow()
        remove_drafts(path)
        self._preferences.remember(path.absolute())
        if saved.path != before.path:
            self.moved.emit(before)
        return True

    def may_leave(self, closing: bool = False) -> bool:
        """Offer to save any changes. If the user goes ahead, whatever is running is stopped."""
        self._document.commit_edits()
        jobs = [job for queue in self._queues(closing) for job in queue.jobs]
        question, answers = "", ["Stop It"]
        if titles := [job.title for job in jobs if job.title and not job.resumable]:
            question = f"{' '.join(titles)}\n\nThis has not finished, and cannot be resumed."
            answers.insert(0, "Let It Finish")  # The default.
        elif jobs and not closing:
            question = "Training is still going on. Its run is stored, and can be resumed."
        if question and dialogs.ask(self._window, question, answers) != "Stop It":
            return False
        if self._document.modified:
            question = f"Save the changes to {self._document.project.name}?"
            answer = dialogs.ask(self._window, question, [SAVE, DISCARD])
            if answer == dialogs.CANCEL or (answer == SAVE and not self._save_and_wait()):
                return False
        for queue in self._queues(closing):
            queue.stop_and_wait()
        if closing:
            self.autosave.discard()
            self.watcher.release()
        return True

    def _queues(self, closing: bool) -> Iterable[JobQueue]:
        """Return those that leaving would stop. A sweep goes on when another project is opened."""
        return self._window.findChildren(JobQueue) if closing else [self._runner]
