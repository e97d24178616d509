"""Makes a project whose task is a script, and whose model is the one that the script runs."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import Any

from workbench.engine.commands.table import pairs
from workbench.errors import ModelError, SettingError, WorkbenchError
from workbench.exchange.scripts.sample import UNREAD, ScriptSample, sample_script
from workbench.files import read_text, storable
from workbench.jobs import Progress
from workbench.language.architecture import HOOKS
from workbench.language.edits import set_parameter
from workbench.language.values import Slots, Value
from workbench.project import Project
from workbench.project.schema import ProjectSettings
from workbench.settings import validate
from workbench.tables import Table, make_table
from workbench.tasks.measures import Measure
from workbench.tasks.people import Row
from workbench.tasks.python.user_code import UntrustedError
from workbench.tasks.script.files import Folders, script_path
from workbench.tasks.script.presenter import SEVERAL
from workbench.tasks.script.running import FAILURES, ScriptRun, StallGuard
from workbench.tasks.script.session import CURRENT_SESSION, Session
from workbench.tasks.script.source import ScriptError, possible_calls
from workbench.tasks.script.task import COLUMN_SETTINGS, NOT_THE_SCRIPTS, ScriptTask

_ANY_LENGTH_S = 1e9


@dataclass(frozen=True)
class ScriptProject:
    """A `project` with a script as its task, one participant's `sample`, and `notes` to read."""

    project: Project
    sample: ScriptSample | None  # None if the script failed.
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<ScriptProject {self.project.name}: {meaning(self.task)}>"

    @property
    def task(self) -> ScriptTask:
        task = self.project.task
        assert isinstance(task, ScriptTask)
        return task

    @property
    def trials(self) -> Table:
        """The trial table of that participant."""
        rows = self.sample.table(self.task) if self.sample else []
        columns = list(dict.fromkeys(name for row in rows for name in row))
        return make_table(columns, [[*map(row.get, columns)] for row in rows])


def meaning(task: ScriptTask) -> str:
    """Return a task's settings that say what the result means, where they are not defaults."""
    given = {name: getattr(task, name) for name in UNREAD}
    return ", ".join(f"{n}={v}" for n, v in given.items() if n == "rows" or v != UNREAD[n])


def import_script(
    path: str | Path,
    call: str = "",
    *,
    trust: bool = False,
    actr_home: str | Path | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> ScriptProject:
    """Make a project of an experiment that was written for ACT-R's `actr.py`.

    Parameters
    ----------
    path
        The script. Its text becomes the task, and the model that it runs the project's.
    call
        The call that runs one participant, such as `"task(20, 8)"`. With none, the whole script.
    trust
        Agree to run the script, which could do anything on this computer.
    actr_home
        What `ACT-R:` means in a file's name.
    progress
        For cancelling it.
    **settings
        What the result means, such as `rows` and `rt`. The others are guessed.

    Returns
    -------
    ScriptProject
        Its `project`, the `trials` of one participant, and `notes` to read.

    Examples
    --------
    >>> imported = workbench.import_script("odd_or_even.py", "experiment(1)", trust=True)
    >>> len(imported.trials), imported.task.correct
    (8, 'results[*].correct')
    """
    path, progress = script_path(path), progress or Progress()
    text, folder = read_text(path), path.absolute().parent
    if not trust:
        raise UntrustedError("task")
    task = validate(ScriptTask, {"script": text, "call": call, "folder": str(folder)})
    home = Path(actr_home).absolute() if actr_home else None
    model, ignored, notes = _model_of(task, Folders(folder, home), progress)
    task = task.model_copy(update={"ignored_parameters": ignored})
    name = storable(path.stem)
    project = Project(ProjectSettings(model=model, tasks={name: task}), name).trusting()
    try:
        sample = sample_script(project.changed(time_limit=_ANY_LENGTH_S), 1, progress)
    except (ScriptError, ModelError) as error:
        return ScriptProject(project.with_task(settings), None, (*notes, str(error)))
    if (needed := 4 * ceil(sample.seconds)) > project.settings.experiment.time_limit:
        project = project.changed(time_limit=needed)
    guess = sample.guess(
        project.with_task({"rows": settings["rows"]}).value_of("rows") if "rows" in settings else ""
    )
    if "answer" in settings:
        guess["correct"] = ""
    if (due := guess["rows_due"]) and due != _rows_of_another(project, guess["rows"], progress):
        guess["rows_due"] = None
    project = project.with_task(guess | settings)
    imported = ScriptProject(project, sample, ())
    if measures := _measures_for(imported.task, sample.table(imported.task)):
        imported = replace(imported, project=project.with_task({"measures": measures}))
    return replace(imported, notes=(*notes, *_advice(imported, guess, settings, progress)))


def _measures_for(task: ScriptTask, rows: list[Row]) -> list[Measure]:
    """Return something to measure in a task that has neither times nor scores."""
    if task.rt or task.is_scored or task.measures:
        return []
    if all(isinstance(row.get("value"), int | float) for row in rows):
        return [Measure(name="Value", of="value")]
    commonest = Counter(str(row["key"]) for row in rows if row.get("key")).most_common(1)
    return [Measure(name=f"Share of {key}", of="key", equals=key) for key, _ in commonest]


def _rows_of_another(project: Project, rows: str, progress: Progress) -> int | None:
    try:
        return sample_script(project, 2, progress).row_choices.get(rows)
    except ScriptError:
        return None


def _advice(
    imported: ScriptProject, guess: dict[str, Any], given: dict[str, Any], progress: Progress
) -> list[str]:
    task, notes = imported.task, []
    if guessed := [n for n in ("rows", *COLUMN_SETTINGS) if guess[n] and n not in given]:
        notes.append(f"Guessed: {', '.join(guessed)}. Check that against the trial table.")
    if not task.is_scored:
        notes.append("No row is scored. To train, give correct, or response and answer.")
    assert imported.sample
    if sample_script(imported.project, 1, progress).table(task) != imported.sample.table(task):
        notes.append(
            "The same seed gave other trials a second time, so results cannot be repeated and the"
            " debugger cannot step back. The script must not read the real clock, nor draw its"
            " random numbers from other libraries than random, numpy and actr."
        )
    return notes


class _WatchedSession(Session):
    """A script's usual session, which notes the model and the parameters of each run."""

    def __init__(self, folders: Folders, script: ScriptRun, progress: Progress) -> None:
        super().__init__(folders)
        self.prints, self._script, self._progress = False, script, progress
        self._stalls, self._elapsed_ms = StallGuard(), 0
        self.texts: set[str] = set()
        self.given: dict[str, set[Value]] = {}  # The values that the script has set.
        self.at_every_run: Slots | None = None

    def _set_parameters(self, words: tuple[Value, ...]) -> Value:
        for name, value in pairs(words):
            self.given.setdefault(name, set()).add(value)
        return super()._set_parameters(words)

    def _guarded(self, name: str, function: Callable[..., Any], values: Sequence[Any]) -> Any:
        self._script.timer.start()
        try:
            return function(*values)
        except FAILURES as error:
            raise self._script.explained(error, self.simulation.time) from None

    def _advance(self, limit_ms: int, check: Callable[[], None] | None) -> str:
        def between_events() -> None:
            self._progress.check()
            if check:
                check()

        self.texts.add(self._model.source.text)
        so_far = self._written if self.at_every_run is None else self.at_every_run
        self.at_every_run = dict(so_far.items() & self._written.items())
        self._progress.check()
        clock, start_ms = self.core.clock, self.core.clock.now
        self._stalls.note_run(self._elapsed_ms + start_ms, clock.is_idle())
        reason = super()._advance(limit_ms, between_events)
        self._elapsed_ms += clock.now - start_ms  # A reset puts the clock back.
        self._script.timer.start()
        return reason


def _model_of(
    task: ScriptTask, folders: Folders, progress: Progress
) -> tuple[str, tuple[str, ...], list[str]]:
    """Run the script. Return its model, with the parameters that it always sets, and notes."""
    script = ScriptRun(task, 1, len)
    session = _WatchedSession(folders, script, progress)
    token = CURRENT_SESSION.set(session)
    script.timer.start()
    try:
        script.load()
        script.call()
    except FAILURES as error:
        progress.check()
        if not session.texts:  # Otherwise the model may only be unfinished.
            raise script.explained(error, 0) from None
    finally:
        CURRENT_SESSION.reset(token)
    if not session.texts:
        calls = ", ".join(possible_calls(task.script))
        problem = f"{task.call or 'The script by itself'} runs no model."
        raise SettingError("call", f"{problem} Name the call that runs one participant: {calls}.")
    text, *others = session.texts
    if others:
        raise WorkbenchError(SEVERAL)
    steady = session.at_every_run or {}
    given = {n: values for n, values in session.given.items() if n not in NOT_THE_SCRIPTS}
    moved = [name for name, values in given.items() if name in steady and values == {steady[name]}]
    for name in moved:
        if name not in HOOKS:  # Those are in the text already.
            text = set_parameter(text, name, steady[name]).apply(text)
    notes = []
    if moved:
        names = ", ".join(moved).lower()
        notes.append(f"The script's values of {names} are now in the model. Change them there.")
    if varied := ", ".join(name.lower() for name in given if name not in moved):
        notes.append(f"The script varies {varied}, so it wins over the model, a fit and a sweep.")
    return text, tuple(map(str.lower, moved)), notes
