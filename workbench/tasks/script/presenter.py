"""Lets a script be the task of a model that is run from outside, by an agent or the debugger."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from numpy.random import Generator

from workbench.engine import Program, Simulation
from workbench.engine.clock import MIN
from workbench.engine.commands import COMMANDS
from workbench.engine.commands.table import pairs
from workbench.engine.procedural.runtime import Break
from workbench.engine.randomness import RandomStream
from workbench.engine.simulation import DECISION, TIME_LIMIT
from workbench.language.layout import layout_of
from workbench.language.values import Value
from workbench.tasks.people import Row
from workbench.tasks.presenter import Presenter
from workbench.tasks.script.dispatcher import Unsupported, Values
from workbench.tasks.script.files import Folders, LispText, read_lisp
from workbench.tasks.script.models import LoadedModel, loaded_model
from workbench.tasks.script.paths import EACH, Keys, Position, parts_of
from workbench.tasks.script.rows import RowReader
from workbench.tasks.script.running import FAILURES, Abandoned, ScriptRun, ScriptThread, StallGuard
from workbench.tasks.script.session import CURRENT_SESSION, Session
from workbench.tasks.script.source import ScriptError
from workbench.tasks.script.task import ScriptTask
from workbench.tasks.trees import StructureSlots

SCRIPT_OVER = "Stopped because the script has ended"
SEVERAL = "The script runs more than one model, and a project has one. Name a call that runs one."

_MODEL = Path("the model")


def with_late_forms(program: Program) -> Program:
    """Return a model that loads although some forms need the script. Each reset runs those."""
    notes = replace(program.model.notes, may_skip=True)
    return replace(program, model=replace(program.model, notes=notes))


class RunRequest(NamedTuple):
    """A script's call of `actr.run` or its kin."""

    until_ms: int
    check: Callable[[], None] | None  # It is called between events, and may raise `Break`.
    is_idle: bool  # Whether the model had nothing to do.


class TaskSession(Session):
    """A session on the project's own simulation, which it never builds or runs itself."""

    def __init__(
        self, presenter: "ScriptPresenter", script: ScriptRun, thread: ScriptThread, seed: int
    ) -> None:
        self._presenter, self._script, self._thread, self._seed = presenter, script, thread, seed
        self._random = RandomStream()
        self._random.seed(seed)
        # Whether the model is no longer as it was reset.
        self._is_changed = bool(presenter.model.simulation.core.model.notes.late)
        self._is_idle = False
        self._model_name = ""
        super().__init__(Folders(script.folder))

    def _open(self) -> None:
        self._use(self._build())
        self._connect(self.simulation)
        self._settle()

    def _build(self) -> LoadedModel:
        return self._presenter.model

    @property
    def random(self) -> RandomStream:
        if not self.simulation.has_own_seed:
            return self._random
        self._is_changed = (
            True  # As in ACT-R, it is the model's stream, which a reset starts again.
        )
        return self.core.random

    def watch(self) -> None:
        """Leave the trace to whoever runs the task."""

    def call(self, name: str, values: Values) -> Any:
        if self._thread.is_abandoned:
            raise Abandoned
        return super().call(name, values)

    def _call_model(self, name: str, values: Values) -> Any:
        if not ((command := COMMANDS.get(name.upper())) and command.reads):
            self._is_changed = True
            self._presenter.note_change()
        return super()._call_model(name, values)

    def _guarded(self, name: str, function: Callable[..., Any], values: Values) -> Any:
        """Call one of the script's commands. Its error ends the run, or a result would hide it."""
        token = CURRENT_SESSION.set(self)
        if self.is_running:
            self._script.timer.start()
        try:
            return function(*values)
        except Break:
            raise
        except FAILURES as error:
            raise self._script.explained(error, self.simulation.time) from None
        finally:
            CURRENT_SESSION.reset(token)

    def _signal(self, name: str, values: Values) -> None:
        self._presenter.note_signal(name, values)
        super()._signal(name, values)

    def load(self, name: str, _compile: object = False) -> bool:
        """Reset the project's model in place of loading one. Any other Lisp is evaluated."""
        self._require_rest("load a file")
        if source := self._presenter.lisp_code(str(name), self.folders):
            self._is_changed = True
            self._load_code(Path(name), source, [f.node for f in layout_of(source.text).forms])
            return True
        if self.has_run and name != self._model_name:
            raise Unsupported(SEVERAL)
        self._path, self._model_name = _MODEL, name
        if self._windows.open:
            self.call("close-all-exp-windows", ())
        self._restart(keeps_variables=False)
        return True

    def _reload(self, _compile: object = False) -> bool | None:
        return self.load(self._model_name) if self._path else None

    def _reset_simulation(self) -> None:
        if self._is_changed:
            self.simulation.reset_in_run()
        self._is_changed = bool(self.core.model.notes.late)

    def _amend(self, more: LispText, what: str) -> None:
        """Do nothing for rules and functions: they are in the project's model."""
        if what.startswith(":"):
            remedy = "Set it in the model, and list it in the task's ignored_parameters."
            raise Unsupported(f"A task's script cannot change {what}. {remedy}")

    def _set_parameters(self, words: tuple[Value, ...]) -> Value:
        kept = [pair for pair in pairs(words) if pair[0] not in self._presenter.ignored]
        super()._set_parameters(tuple(word for pair in kept for word in pair))
        return words[1::2]

    # A person, whose time is the simulation's

    @property
    def hears_only_speech(self) -> bool:
        return "output-speech" in self._monitors and "output-key" not in self._monitors

    def _has_person(self) -> bool:
        return self._presenter.person is not None

    def _responder(self) -> str | None:
        is_humans = self._has_person() and not self.simulation.vision.screen.windows
        return None if is_humans else self.core.model_name

    def _time(self, of_model: object = True) -> int:
        return super()._time(of_model or self._has_person())

    def _process_events(self) -> None:
        if self._has_person() and not self.is_running:
            self._advance(self.core.clock.now + 1, None)

    def _run_n_events(self, count: int, _real_time: object = False) -> list[Any]:
        raise Unsupported("A task's script cannot count events. Use actr.run(0) or a longer run.")

    def _schedule_after(self, module: str | None, action: str, options: Any = None) -> list[Any]:
        raise Unsupported("A task's script cannot wait for a module. Schedule it for a time.")

    def _run_to(self, limit_ms: int, in_full: bool) -> list[Any]:
        clock = self.core.clock
        self._is_idle = clock.is_idle()
        # With an event at the end, the clock never leaps past where its host wants to stop.
        end = clock.maintain(limit_ms - clock.now, id, None, MIN) if in_full else None
        try:
            return super()._run_to(limit_ms, in_full)
        finally:
            if not self._thread.is_abandoned:
                clock.cancel(end)

    def _advance(self, limit_ms: int, check: Callable[[], None] | None) -> str:
        self._is_changed = True
        self._script.note_stack()
        is_idle = self.core.clock.is_idle() if check else self._is_idle
        if person := self._presenter.person:
            person(limit_ms, check is not None)
            is_idle = False
        reason: str = self._thread.pause(RunRequest(limit_ms, check, is_idle))
        self._script.timer.start()
        return reason


class ScriptPresenter(Presenter):
    """Runs the script afresh for each episode, and scores the rows that it gives.

    Rows in a list that is empty when the model first runs are scored as they are added, so that an
    agent hears of an error at once. All are scored again at the end.
    """

    task: ScriptTask

    def __init__(
        self, task: ScriptTask, simulation: Simulation, ends: bool, structure_slots: StructureSlots
    ) -> None:
        super().__init__(task, simulation, ends, structure_slots)
        self.advance = self._advance
        source = LispText.of(_MODEL, simulation.program.model.notes.text)
        self.model = loaded_model(source, simulation)
        self.ignored, self.rows_due = task.ignored(), task.rows_due
        self._reader = RowReader(task)
        self._lisp_code: dict[str, LispText | None] = {}
        self._thread = ScriptThread(bool)
        self._request: RunRequest | None = None
        self._verdicts: list[tuple[str, bool]] = []
        self._is_live = self._has_failed = False
        self.script: ScriptRun | None = None
        self._session: TaskSession | None = None
        # If a person does the task, this hears each run's end, and whether it has a condition.
        self.person: Callable[[int, bool], object] | None = None

    @property
    def pays(self) -> bool:
        return False

    @property
    def is_over(self) -> bool:
        return self._request is None

    @property
    def awaits_speech(self) -> bool:
        return bool(self._session and self._session.hears_only_speech)

    @property
    def draws(self) -> bool:
        return True

    def every_feature(self) -> None:
        return None

    def rows(self) -> Iterator[Row]:
        has_rows = self.script and (self.is_over or self._is_live) and not self._has_failed
        return iter(self._reader.table(self.script.variables()) if self.script and has_rows else ())

    def verdicts(self) -> Iterator[tuple[str, bool]]:
        return iter(self._verdicts)

    def verdicts_after(self, right: int, failed: int) -> list[bool]:
        """Judge rows as soon as they are added. Those that come all at the end have no moment."""
        if self.task.trials_per_row > 1 or self._has_failed or not self.script:
            return []
        if self.is_over:  # The script may have sorted its rows, so only their counts tell.
            is_one_new = len(self._verdicts) == right + failed + 1
            return [sum(is_right for _, is_right in self._verdicts) > right] * is_one_new
        if not self._is_live:
            return []
        names = self.script.variables()
        new = range(right + failed, len(parts_of(names.get(self._reader.path.steps[0]))))
        try:
            return [self._reader.score(names, (Position(at),))[1] != 0 for at in new]
        except ScriptError:  # It is raised when the rows are scored.
            return []

    def close(self) -> None:
        self._thread.abandon()

    def start(self, random: Generator | None = None) -> None:
        self.close()
        self._forget()
        self._verdicts, self._request, self._has_failed = [], None, False
        self.screen, self._scored_rows, self._stalls = 0, 0, StallGuard()
        self._is_live = self._is_changed = self._has_news = False
        self._count_trials(0, owed=1)
        seed = int(random.integers(2**32, 2**63)) if random else 2**32
        self._thread = thread = ScriptThread(lambda: self._play(script, session))
        self.script = script = ScriptRun(self.task, seed, partial(self._write, thread))
        self._session = session = TaskSession(self, script, thread, seed)
        self._resume(None)
        steps, names = self._reader.path.steps, script.variables()
        if self._request and self.task.is_scored and steps[1:] == (EACH,):
            self._is_live = type(rows := names.get(steps[0])) is list and not rows

    def _play(self, script: ScriptRun, session: TaskSession) -> None:
        CURRENT_SESSION.set(session)
        script.timer.start()
        try:
            script.load()
            script.call()
        except FAILURES as error:
            if not (isinstance(error, SystemExit) and not error.code):
                raise script.explained(error, self._simulation.time) from None

    def _write(self, thread: ScriptThread, text: str) -> None:
        if not thread.is_abandoned:
            self._clock.write(text)

    def lisp_code(self, name: str, folders: Folders) -> LispText | None:
        """Return the text of a Lisp file, unless it has a model or is no longer there."""
        if name not in self._lisp_code:
            source = read_lisp(path, folders) if (path := folders.find(name)) else None
            self._lisp_code[name] = None if source and layout_of(source.text).models else source
        return self._lisp_code[name]

    def note_change(self) -> None:
        """Count what the script does to the model as a new screen."""
        self.screen += 1
        self._is_open = self._is_changed = True

    def note_signal(self, name: str, values: Sequence[Any]) -> None:
        if name in ("output-key", "output-speech", "click-mouse"):
            self._is_open, self._has_news = False, True
            if name != "click-mouse":
                responses = self.presses if name == "output-key" else self.utterances
                responses.append((self._clock.now, values[1]))

    def _advance(self, limit_ms: int, pause: bool = False) -> str:
        """Run as `Simulation.advance` does. At the end of each of its runs, the script goes on."""
        try:
            while request := self._request:
                reason = self._run(request, min(limit_ms, request.until_ms), pause)
                is_early = reason == TIME_LIMIT and limit_ms < request.until_ms
                if is_early and self._clock.is_idle():
                    reason, is_early = self._run(request, request.until_ms, pause), False
                if self._has_news and self._is_live:
                    self._score_new_rows()
                if reason == DECISION or is_early:
                    return reason
                self._resume(reason)
        except ScriptError:
            self._fail()
            raise
        return SCRIPT_OVER

    def _run(self, request: RunRequest, limit_ms: int, pause: bool) -> str:
        simulation, check = self._simulation, request.check
        if check is None:
            return simulation.advance(limit_ms, pause)
        watcher = simulation.between_events
        simulation.between_events = partial(_both, check, watcher) if watcher else check
        try:
            return simulation.advance(limit_ms, pause)
        finally:
            simulation.between_events = watcher

    def _resume(self, reason: str | None) -> None:
        self._request, self._is_changed = None, False
        self._request = request = self._thread.resume(reason)
        self._has_news = True
        if request is None:
            self._score_all_rows()
        else:
            self._stalls.note_run(self._clock.now, request.is_idle and not self._is_changed)

    def _fail(self) -> None:
        self._request, self._has_failed = None, True
        self.close()

    def _score_new_rows(self) -> None:
        assert self.script
        self._has_news, names = False, self.script.variables()
        count = len(parts_of(names.get(self._reader.path.steps[0])))
        new = [(Position(at),) for at in range(self._scored_rows, count)]
        self._score_rows(names, new, owed=1)

    def _score_all_rows(self) -> None:
        assert self.script
        self._verdicts = []
        self.correct = self.wrong = self.missed = self._scored_rows = 0
        if self.task.is_scored:
            names = self.script.variables()
            self._score_rows(names, keys := self._reader.keys(names), owed=int(not keys))
        # A script may end at once when its model is silent. Those trials stay unanswered, so that
        # an agent pays for giving up as it does on any task.
        self.missed = 0

    def _score_rows(self, names: dict[str, Any], rows: Sequence[Keys], owed: int) -> None:
        each = self.task.trials_per_row
        for keys in rows:
            stimulus, share, is_silent = self._reader.score(names, keys)
            if share is not None:
                right = round(share * each)
                self.correct += right
                if is_silent:
                    self.missed += each - right
                else:
                    self.wrong += each - right
                self._verdicts.append((stimulus or self.task.call, share > 0))
        self._scored_rows += len(rows)
        self._count_trials(self._scored_rows, owed)

    def _count_trials(self, rows: int, owed: int) -> None:
        """Until the script ends, more answers are owed: those that are due, or else one."""
        due = self.rows_due
        lacking = max(0, due - rows) if due else owed
        self.trials = self.correct + self.wrong + self.missed
        self.trials += lacking * self.task.trials_per_row * self.task.is_scored


def _both(first: Callable[[], object], second: Callable[[], object]) -> None:
    first()
    second()
