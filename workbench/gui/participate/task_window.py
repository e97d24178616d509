"""The window in which a person does a project's task: instructions, the task, and the trials."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QRectF, Qt, QTimer, Slot
from PySide6.QtWidgets import QDialog, QLineEdit, QStackedLayout, QWidget

from workbench.errors import WorkbenchError
from workbench.files import write_atomically
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.participate.stage import SOUNDS, TIMING, Stage
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.export import ExportButton
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.trust import confirm_trust
from workbench.gui.shared.widgets import (
    Card,
    Headline,
    Label,
    button,
    captioned,
    column,
    container,
    primary_button,
    row,
)
from workbench.names import counted
from workbench.project import Project
from workbench.project.store import results_folder
from workbench.tables import Table, make_table, rows_csv
from workbench.tasks.people import Row
from workbench.tasks.person import PersonOnTask, check_name, keys_in_words, unused_name, with_trials
from workbench.tasks.scene import PersonResponse

_READY_MS = 1500
_SLOW_MS = 10  # A gap between two looks at the clock that is worth a warning.
_TYPE = "Type your answer, then press Enter"


class TaskWindow(QDialog):
    """Runs a task for a person. `keep` is given the project with their trials, if they add them."""

    def __init__(
        self,
        parent: QWidget | None,
        project: Project,
        keep: Callable[[Project], object] | None = None,
        name: str = "",
    ) -> None:
        super().__init__(parent)
        self._project, self._keep, task = project, keep, project.model_task
        if not (task.trials or task.screens or task.code):
            raise WorkbenchError("This task shows nothing to a person. Give it trials or screens.")
        program = None if task.code is None else project.program()
        self.person = PersonOnTask(task, program, not project.needs_trust)
        self.columns: tuple[str, ...] = ()
        self.rows: list[Row] = []
        self.longest_gap_ms = 0.0
        self._is_kept = False
        self._opened, self._writer, self._not_stored = datetime.now(), JobQueue(self), ""
        self._writer.ended.connect(self._note_outcome)
        self._origin = self._looked = 0.0  # The task's time 0, and the last look at the clock.
        self._typed: str | None = None  # While words are typed, the task's clock stands still.
        self._timer = QTimer(self, interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._ready = QTimer(self, interval=_READY_MS, singleShot=True)
        self._ready.timeout.connect(self._begin)
        self.setWindowTitle(f"Do the Task: {project.task_name}")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.resize(900, 680)
        self.name = QLineEdit(name or unused_name(task.people), maxLength=60)
        self.name.setAccessibleName("Participant")
        self.stage = Stage()
        if task.code is None or "centre_x" in task.form_fields():
            self.stage.area = QRectF(0, 0, 2 * task.centre_x, 2 * task.centre_y)
        self.stage.responded.connect(self._take)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(self._first_page())
        self._pages.addWidget(self.stage)

    def _first_page(self) -> QWidget:
        how = keys_in_words(task := self._project.model_task)
        may_sound = task.code is not None or any(s.sound or s.say for s in task.every_screen())
        sounds = [("Sounds and speech", SOUNDS)] * may_sound
        self.start = primary_button("&Start", self._get_ready, "play")
        self.start.setDefault(True)
        words = column(
            Label("Do the task yourself", role="title"),
            Label(self._project.settings.description),
            Label(f"{how} Your trials are scored as the model's are. Esc stops."),
            Label(f"Your trials are saved as you go, in {self._file().parent}.", "muted"),
            *(
                column(Label(title, role="heading"), Label(text, "muted"))
                for title, text in [("Timing", TIMING), *sounds]
            ),
            row(captioned("&Participant", self.name), None, self.start, spacing=theme.GAP),
            margin=theme.WIDE,
            spacing=theme.PAD,
        )
        card = Card("", container(words))
        card.setFixedWidth(84 * self.fontMetrics().averageCharWidth())
        return container(column(None, row(None, card, None), None))

    @property
    def table(self) -> Table:
        return make_table(self.columns, ([r.get(c) for c in self.columns] for r in self.rows))

    def _file(self) -> Path:
        name = re.sub(r"[^\w-]+", "_", self.name.text().strip())
        return results_folder(self._project) / "people" / f"{self._opened:%Y%m%d-%H%M%S}-{name}.csv"

    def _store(self) -> None:
        """Write the trials so far, in a thread: a slow disk must not hold the task up."""
        self.columns, self.rows = self.person.trials(self.name.text().strip())
        path, columns = self._file(), self.columns
        cells = ([row.get(name) for name in columns] for row in self.rows)
        if self.rows:
            job = Job(lambda progress: write_atomically(path, rows_csv(columns, cells)))
            self._writer.submit(job, key="trials")

    @Slot(object)
    def _note_outcome(self, job: Job) -> None:
        self._not_stored = f"The trials are not saved. {job.error}" if job.error else ""

    # The task

    @Slot()
    def _get_ready(self) -> None:
        try:
            check_name(self._project.model_task.people, self.name.text().strip())
        except WorkbenchError as error:
            dialogs.show_exception(self, error)
            return
        self._pages.setCurrentWidget(self.stage)
        self.stage.setFocus()
        self.stage.show_footnote("Get ready")
        self._ready.start()

    @Slot()
    def _begin(self) -> None:
        self.stage.show_footnote("")
        self._timer.start()
        self._step(self.person.start)
        self._origin = self._looked = perf_counter()

    def _time_ms(self) -> int:
        return round((perf_counter() - self._origin) * 1000)

    def _step(self, act: Callable[..., object], *values: object) -> None:
        """Move the task on. A new screen counts from when it has been drawn."""
        person, before_ms = self.person, self.person.now_ms
        try:
            act(*values)
        except WorkbenchError as error:
            self._finish(str(error))
            return
        if self.stage.present(person.scene) or person.now_ms < before_ms:
            self._origin = perf_counter() - person.now_ms / 1000
        self._looked = perf_counter()
        self.stage.show_footnote(_TYPE if person.awaits_speech else "")
        if person.is_over:
            self._finish()

    @Slot()
    def _tick(self) -> None:
        if self._typed is None:
            self.longest_gap_ms = max(self.longest_gap_ms, (perf_counter() - self._looked) * 1000)
            self._step(self.person.advance, self._time_ms())

    @Slot(object)
    def _take(self, response: PersonResponse) -> None:
        time_ms = self._time_ms()
        if not self._timer.isActive():
            return
        if self._typed is None:
            self._step(self.person.advance, time_ms)
        if not self._timer.isActive():
            return
        if response.kind == "key" and (self._typed is not None or self.person.awaits_speech):
            self._type(response.text)
        elif self._typed is None:
            self._step(self._respond, response)

    def _respond(self, response: PersonResponse) -> None:
        self.person.respond(response)
        with suppress(WorkbenchError):  # A script may have no table until it ends.
            self._store()  # Before the next screen is drawn, so that it adds to no response time.

    def _type(self, key: str) -> None:
        """Words count from their first letter, as speech does from its onset."""
        typed = self._typed or ""
        if key not in ("return", "enter"):
            letter = " " if key == "space" else key * (len(key) == 1)
            self._typed = typed[:-1] if key == "delete" else typed + letter
            self.stage.show_footnote(f"{self._typed}|")
        elif typed.strip():
            self._typed, self._origin = None, perf_counter() - self.person.now_ms / 1000
            self._step(self._respond, PersonResponse("speech", typed.strip()))

    # Afterwards

    def _finish(self, problem: str = "") -> None:
        self._timer.stop()
        self._ready.stop()
        is_whole = self.person.is_over
        try:
            self._store()
        except WorkbenchError as error:
            problem = problem or str(error)
        self._writer.wait()
        problem = problem or self._not_stored
        self.person.close()
        self.add = primary_button("&Add to People's Trials", self._add, "user-plus")
        self.export = ExportButton(f"{self.name.text().strip()}-trials", table=lambda: self.table)
        self.headline = Headline(self.export, *[self.add] * bool(self._keep))
        self.add.setAutoDefault(False)  # A key that was meant for the task must do nothing here.
        for each in self.add, self.export:
            each.setEnabled(bool(self.rows))
        is_slow = self.longest_gap_ms > _SLOW_MS
        self.headline.say(
            ("" if is_whole else "Stopped early. ") + _summary(self.rows),
            problem or " ".join(self._remarks()),
            "bad" if problem else "good" if is_whole and not is_slow else "warning",
        )
        shown = [
            name for name in self.columns if any(r.get(name) not in (None, "") for r in self.rows)
        ]
        cells = [["" if r.get(name) is None else r[name] for name in shown] for r in self.rows]
        trials = TextTable(shown or ["trial"], name="Your trials")
        trials.show_rows(cells)
        close = button("Close", self.reject)
        close.setAutoDefault(False)
        parts = self.headline, Card("", trials), row(None, close)
        page = container(column(*parts, margin=theme.PAD, stretch=1, spacing=theme.GAP))
        self._pages.setCurrentIndex(self._pages.addWidget(page))
        trials.setFocus()

    def _remarks(self) -> list[str]:
        remarks = [
            f"This program was never more than {max(1, round(self.longest_gap_ms))} ms late in"
            " looking for a response. The screen and the keyboard add their own delays."
        ]
        remarks += ["Sounds were read, not heard."] * self.person.has_sounds
        return remarks + ["Words were typed, not spoken."] * self.person.has_typed_speech

    @Slot()
    def _add(self) -> None:
        assert self._keep
        try:
            self._keep(self.project_with_trials())
        except WorkbenchError as error:
            dialogs.show_exception(self, error)
            return
        self._is_kept = True
        self.accept()

    def project_with_trials(self) -> Project:
        data = with_trials(self._project.model_task.people, self.columns, self.rows)
        return self._project.changed({"people.data": data})

    def reject(self) -> None:
        """Stop the task, and show the trials so far. Ask before closing without them."""
        if self._pages.currentWidget() is self.stage:
            self._finish()
            return
        if self.rows and self._keep and not self._is_kept:
            question = "These trials have not been added to the project."
            question += f" {self._not_stored or f'They stay in {self._file()}.'}"
            if dialogs.ask(self, question, ["Close Without Them"]) != "Close Without Them":
                return
        super().reject()


def _summary(rows: list[Row]) -> str:
    scores = [row["correct"] for row in rows if row.get("correct") is not None]
    times = [row["rt"] for row in rows if isinstance(row.get("rt"), int | float)]
    parts = [counted(len(rows), "trial")]
    parts += [f"{sum(scores) / len(scores):.0%} correct"] if scores else []
    parts += [f"{sum(times) / len(times):.3f} s on average"] if times else []
    return ", ".join(parts) + "."


def do_task(parent: QWidget, document: Document) -> None:
    """Let a person do the open project's task."""
    if confirm_trust(parent, document, document.as_shown(), with_agent=False):
        window = TaskWindow(parent, document.project, document.set_project)
        window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        window.open()
