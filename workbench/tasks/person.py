"""A person on a task. The task's own presenter shows it and scores it, as it does for a model."""

import ast
import secrets
from collections.abc import Sequence
from itertools import count

from workbench.engine import Program, compile_model
from workbench.engine.clock import MAX, MIN, Event
from workbench.engine.simulation import DECISION, LONGEST_RUN_S
from workbench.engine.speech import Speech
from workbench.errors import WorkbenchError
from workbench.tasks.model_on_task import ModelOnTask
from workbench.tasks.people import People, Row, trials_text
from workbench.tasks.scene import PersonResponse, Scene, click_windows, scene_of
from workbench.tasks.script.presenter import ScriptPresenter
from workbench.tasks.script.source import parse_call
from workbench.tasks.script.task import ScriptTask
from workbench.tasks.task import ModelTask

NO_MODEL = "(define-model person)"

_LAST_SCREEN_MS = 1000  # How long feedback on the last trial stays.
_FURTHER_RESPONSE_MS = 1000  # How long a script's run waits for another key.


class PersonOnTask:
    """Runs a task with no rule ever firing. Whoever holds it keeps the time, in milliseconds.

    A table task needs no `program`. A Python task or a script may act on the model, so it does.
    """

    def __init__(
        self,
        task: ModelTask,
        program: Program | None = None,
        trusted: bool = False,
        seed: int | None = None,
    ) -> None:
        self.task = _with_human(task) if isinstance(task, ScriptTask) else _without_trees(task)
        self._model = ModelOnTask(program or compile_model(NO_MODEL), self.task, trusted=trusted)
        self._model.reseed(secrets.randbits(48) if seed is None else seed)
        self._presenter, self._clock = self._model.presenter, self._model.clock
        self._simulation = self._model.simulation
        if isinstance(self._presenter, ScriptPresenter):
            self._presenter.person = self._await_person
        self.now_ms, self.scene = 0, Scene()
        self.has_sounds = self.has_typed_speech = False
        self._over_at_ms: int | None = None
        self._waiting: Event | None = None  # Keeps a script's run from ending for lack of events.
        self._may_end_run = False
        self._answered: tuple[int, Scene] | None = None  # When, and what was on the screen.

    def start(self) -> None:
        self._model.start()
        self.advance(0)

    def close(self) -> None:
        self._presenter.close()

    @property
    def awaits_speech(self) -> bool:
        return self._presenter.awaits_speech

    @property
    def is_over(self) -> bool:
        if self._over_at_ms is None:
            return False
        has_lingered = self.now_ms >= self._over_at_ms + _LAST_SCREEN_MS
        return has_lingered or self._presenter.timed_out or not self.scene.drawings

    def advance(self, time_ms: int) -> None:
        """Let the task run up to a time.

        `now_ms` is then that time, or the earlier one at which the screen changed or a script's run
        ended. The holder's clock must be set back to it.
        """
        before_ms, before = self.now_ms, self.scene
        self.now_ms = max(time_ms, before_ms)
        self._run_to(self.now_ms)
        if self.scene.drawings != before.drawings or set(self.scene.sounds) - set(before.sounds):
            self.now_ms = max(self._clock.now, before_ms)
        if self._has_finished_run():
            self._clock.cancel(self._waiting)
            self._answered, self.now_ms = None, self._clock.now
            self._run_to(self.now_ms)
        if self._over_at_ms is None and self._presenter.is_over:
            self._over_at_ms = self.now_ms

    def _run_to(self, time_ms: int) -> None:
        while self._presenter.advance(time_ms, True) == DECISION:
            pass
        self.scene = scene_of(self._simulation, time_ms)
        self.has_sounds |= bool(self.scene.sounds)

    def respond(self, response: PersonResponse) -> None:
        """Take a response at `now_ms`."""
        self._answered = self.now_ms, self.scene
        self._clock.after(max(0, self.now_ms - self._clock.now), self._deliver, response, MAX)
        self.advance(self.now_ms)

    def _deliver(self, response: PersonResponse) -> None:
        motor, speech = self._simulation.motor, self._simulation.module(Speech)
        assert motor.on_key and motor.on_click and speech.on_speech
        if response.kind == "key":
            motor.on_key(response.text)
        elif response.kind == "click":
            click_windows(self._simulation, *response.place)
            motor.on_click(*response.place)
        else:
            self.has_typed_speech = True
            speech.on_speech(response.text)

    def _await_person(self, until_ms: int, has_condition: bool) -> None:
        """Keep a script's run going, which would end at once with no rule firing."""
        self._clock.cancel(self._waiting)
        delay_ms = min(until_ms - self._clock.now, round(LONGEST_RUN_S * 1000))
        self._waiting = self._clock.maintain(delay_ms, id, None, MIN)
        self._answered, self._may_end_run = None, not has_condition

    def _has_finished_run(self) -> bool:
        """Return whether a response has left the screen blank, or unchanged for a while."""
        if not (self._answered and self._may_end_run and self._clock.queue == [self._waiting]):
            return False
        (time_ms, then), now = self._answered, self.scene
        is_done = now == then and self.now_ms >= time_ms + _FURTHER_RESPONSE_MS
        return is_done or bool(then.drawings and not now.drawings)

    def trials(self, name: str) -> tuple[tuple[str, ...], list[Row]]:
        """Return the columns and the rows, as those of a simulated participant.

        A trial that was broken off is left out.
        """
        rows = [{**row, "participant": name} for row in self._presenter.rows()]
        if self.task.code is None and self._presenter.awaits_answer and not self._presenter.is_over:
            del rows[-1:]
        recorded = (column for row in rows for column in row)
        return tuple(dict.fromkeys([*self.task.columns(), *recorded])), rows


def _without_trees(task: ModelTask) -> ModelTask:
    """Return the task without its trees, which only a model builds."""
    trials = [
        trial.model_copy(update={"tree": "", "words": " ".join(trial.word_list())})
        if trial.tree
        else trial
        for trial in task.trials
    ]
    return task.model_copy(update={"trials": tuple(trials)})


def _with_human(task: ScriptTask) -> ScriptTask:
    """Give the call `human=True`, if its function has that parameter as the tutorial's do."""
    if not (call := parse_call(task.call)):
        return task
    for node in ast.parse(task.script).body:
        if isinstance(node, ast.FunctionDef) and node.name == ast.unparse(call.func):
            names = [parameter.arg for parameter in (*node.args.args, *node.args.kwonlyargs)]
            if "human" in names[: len(call.args)]:
                call.args[names.index("human")] = ast.Constant(True)
            elif "human" in names:
                others = [keyword for keyword in call.keywords if keyword.arg != "human"]
                call.keywords = [*others, ast.keyword("human", ast.Constant(True))]
    return task.model_copy(update={"call": ast.unparse(call)})


def keys_in_words(task: ModelTask) -> str:
    """Return a sentence that names the keys, with what each stands for if that is simple."""
    trials = [trial for trial in task.trials if trial.key]
    for name in "text", "color", "shape", "sound", "condition":
        pairs = sorted({(str(trial.key), getattr(trial, name) or "") for trial in trials})
        meanings = {meaning for _, meaning in pairs}
        if all(meanings) and len(meanings) == len(pairs) == len(dict(pairs)) > 1 and len(pairs) < 9:
            return f"Press {', '.join(f'{key} for {meaning}' for key, meaning in pairs)}."
    keys = sorted({each.key for each in (*trials, *task.screens) if each.key})
    return f"The keys are {', '.join(keys)}." if 1 < len(keys) < 12 else "Use keys or the mouse."


def unused_name(people: People) -> str:
    """Return a name for the next person, such as p3."""
    taken = people.rows()
    return next(name for number in count(len(taken) + 1) if (name := f"p{number}") not in taken)


def check_name(people: People, name: str) -> None:
    if not name.strip():
        raise WorkbenchError("The participant has no name. Give one, such as p1.")
    if name.casefold() in map(str.casefold, people.rows()):
        raise WorkbenchError(f"The people's trials already have {name}. Choose another name.")


def with_trials(people: People, columns: Sequence[str], rows: Sequence[Row]) -> str:
    """Return the setting `people.data` with more rows, and with any columns that they bring."""
    filled = [column for column in columns if any(row.get(column) is not None for row in rows)]
    every = list(dict.fromkeys([*people.columns, *filled]))
    earlier = [row for own in people.rows().values() for row in own]
    return trials_text(every, ([row.get(column) for column in every] for row in [*earlier, *rows]))
