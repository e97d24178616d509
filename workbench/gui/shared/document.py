"""The open project, whether it has unsaved changes, and undo and redo for all of it."""

import time
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal, Slot

from workbench.errors import WorkbenchError
from workbench.files import storable
from workbench.gui.jobs.large_text import LargeTextQueue
from workbench.language.editing.vocabulary import Vocabulary
from workbench.language.edits import Edit, difference
from workbench.project import Project
from workbench.project.assistance import Review, review, vocabulary_of
from workbench.project.project import KeyPath
from workbench.project.schema import ProjectSettings

_MOST_STEPS, _MOST_CHARACTERS = 500, 50_000_000
_BURST_S = 1.0  # Typing without a longer pause than this is undone as one step.


class _Stack:
    """A stack of settings. To save memory, model texts below the top are kept as differences."""

    def __init__(self) -> None:
        self.top: ProjectSettings | None = None
        self._below: deque[tuple[ProjectSettings, Edit]] = deque(maxlen=_MOST_STEPS - 1)

    def push(self, settings: ProjectSettings) -> None:
        if old := self.top:
            edit = difference(settings.model, old.model)
            self._below.append((old.model_copy(update={"model": ""}), edit))
            while self._characters() > _MOST_CHARACTERS:
                self._below.popleft()
        self.top = settings

    def _characters(self) -> int:
        tables = {id(x.words): x.words for each, _ in self._below for x in each.lexicons.values()}
        return sum(map(len, [*tables.values(), *(edit.text for _, edit in self._below)]))

    def pop(self) -> ProjectSettings | None:
        top, self.top = self.top, None
        if top and self._below:
            rest, edit = self._below.pop()
            self.top = rest.model_copy(update={"model": edit.apply(top.model)})
        return top


class UndoHistory:
    """The project's earlier and undone settings. A burst of typing is one step."""

    def __init__(self) -> None:
        self._past, self._future = _Stack(), _Stack()
        self._typed_at = -_BURST_S

    def record(self, before: ProjectSettings, typed: bool) -> None:
        now = time.monotonic()
        if not typed or now - self._typed_at > _BURST_S:
            self._past.push(before)
        self._typed_at = now if typed else -_BURST_S
        self._future = _Stack()

    def step(self, present: ProjectSettings, back: bool) -> ProjectSettings:
        """Return the settings one step back or on, or the present ones if there are none."""
        source, target = (self._past, self._future) if back else (self._future, self._past)
        self._typed_at = -_BURST_S
        if source.top:
            target.push(present)
        return source.pop() or present


def _raise(error: Exception) -> None:
    raise error


class Document(QObject):
    """The open project. Every edit goes through it, so that it can be shown and undone."""

    opened = Signal()  # Another project has taken this one's place. `changed` follows.
    trusted = Signal()  # The user has agreed to run some Python.
    changed = Signal()
    reviewed = Signal()  # `review` is new: with `changed`, or for a large text some time later.
    stepped = Signal(object)  # After an undo or a redo. This carries the project before it.
    entry_errors_changed = Signal()
    commit_requested = Signal()  # Editors must now hand over whatever is half typed.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = Project(ProjectSettings())
        self._saved: Project | None = self.project
        self._differs_from_disk = False
        self.entry_errors: dict[object, str] = {}  # Entries in forms that could not be accepted.
        self._history = UndoHistory()
        self.background, self.review = LargeTextQueue(self), Review()
        self.last_step = "", self.review  # "Undone" or "Redone", and the review before it.
        self.changed.connect(self._ask_for_review)

    @Slot()
    def _ask_for_review(self) -> None:
        self.background.call("review", review, self.project, self._take_review, _raise)

    def _take_review(self, found: Review) -> None:
        self.review = found
        self.reviewed.emit()

    @property
    def is_reviewed(self) -> bool:
        """Whether `review` is of the project as it is now."""
        return not self.background.is_pending("review")

    @property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.review.names)

    @property
    def edited(self) -> bool:
        """Whether the project has changed since it was opened or saved."""
        return self.project != self._saved

    @property
    def modified(self) -> bool:
        """Whether closing the project would lose something."""
        return self._differs_from_disk or self.edited

    def set_differs_from_disk(self, differs: bool) -> None:
        """Record whether the project's file no longer holds what was saved to it."""
        if differs != self._differs_from_disk:
            self._differs_from_disk = differs
            self.changed.emit()

    def open(self, project: Project, is_saved: bool = True) -> None:
        self.project, self._saved = project, project if is_saved else None
        self._differs_from_disk = False
        self.entry_errors.clear()
        self._history, self.review = UndoHistory(), Review()
        self.opened.emit()
        self.changed.emit()
        if not self.is_reviewed:
            self.reviewed.emit()  # Nothing of the last project may stay in the panels.

    def saved_as(self, project: Project) -> None:
        self.project = self._saved = project
        self._differs_from_disk = False
        self.changed.emit()

    def move_to(self, path: Path) -> None:
        self.project = replace(self.project, name=storable(path.stem), path=path)
        self.changed.emit()

    def set_project(self, project: Project, typed: bool = False) -> None:
        """Replace the project with an edited one, as a step that can be undone."""
        if project != self.project:
            self._history.record(self.project.settings, typed)
            self.project = project
            self.changed.emit()

    def change(self, changes: Mapping[KeyPath, Any], typed: bool = False) -> None:
        """Change settings. If a value is not allowed, raise `SettingError` and change nothing."""
        self.set_project(self.project.replaced(changes), typed)

    def choose(self, what: Literal["task", "agent"], name: str) -> None:
        self.commit_edits()  # What is half typed belongs to the one chosen until now.
        self.change({("training", what): name})

    def restore(self, settings: ProjectSettings) -> None:
        self.commit_edits()
        self.set_project(replace(self.project, settings=settings))

    @Slot()
    def undo(self) -> None:
        self._step(back=True)

    @Slot()
    def redo(self) -> None:
        self._step(back=False)

    def _step(self, back: bool) -> None:
        self.commit_edits()
        before, self.last_step = self.project, ("Undone" if back else "Redone", self.review)
        self.project = replace(before, settings=self._history.step(before.settings, back))
        if self.project != before:
            self.changed.emit()
            self.stepped.emit(before)

    def set_entry_error(self, entry: object, problem: str) -> None:
        """Record why an entry in a form was refused. An empty `problem` clears the record."""
        if problem != self.entry_errors.get(entry, ""):
            self.entry_errors = {
                e: p for e, p in (self.entry_errors | {entry: problem}).items() if p
            }
            self.entry_errors_changed.emit()

    def trust(self, code: str) -> None:
        self.project = self.project.trusting(code)
        self.trusted.emit()

    def commit_edits(self) -> None:
        """Make every editor write what is half typed in it into the project."""
        self.commit_requested.emit()

    def as_shown(self) -> Project:
        """Commit all edits and return the project. Raise an error if a form refused an entry."""
        self.commit_edits()
        if self.entry_errors:
            raise WorkbenchError(
                "\n".join(["Correct this entry first.", *self.entry_errors.values()])
            )
        return self.project
