"""Gives a model the trials that a person had, in that person's order."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from numpy.random import Generator, default_rng

from workbench.errors import SettingError
from workbench.project import Project
from workbench.tasks.measures import Measure, level, spelling
from workbench.tasks.measuring import lacking_columns, measures_of
from workbench.tasks.people import Row, trials_text
from workbench.tasks.schedule import Schedule
from workbench.tasks.screens import Trial
from workbench.tasks.task import Block, ModelTask

REPLICAS = 20  # Participants who are simulated with a person's values, to judge the fit.

_BEFORE_NAME = ", participant "  # In the name of the task that has a person's trials.


class Step(NamedTuple):
    """One of a person's trials, as far as the data tell which of the task's it was."""

    block: str
    repetition: object  # Where this or the block changes, a new run of a block begins.
    candidates: tuple[int, ...]  # Places in the task's list.
    stimulus: str  # If the task lacks it, one candidate stands in wherever it comes again.


class TrialSequence(NamedTuple):
    """A person's trials. It has no `steps` if the task cannot be told what to show."""

    person: str
    rows: list[Row]  # Without the trials that the task has nothing like.
    steps: list[Step]
    unknown: Counter[str]  # How many of those there were, by the value that the task lacks.

    @property
    def stand_ins(self) -> int:
        """How many of the trials could be more than one of the task's."""
        return sum(len(step.candidates) > 1 for step in self.steps)

    def cut_to_length(self, rows: list[Row]) -> list[Row]:
        """Return a simulated participant's rows, as far as the person got."""
        return rows if self.steps else rows[: len(self.rows)]

    def project(self, project: Project, random: Generator) -> Project:
        """Return the project with this sequence as its chosen task. `random` picks any stand-ins.

        The task that it came from stays, as the model may test slots that only other trials have.
        """
        name = f"{project.task_name}{_BEFORE_NAME}{self.person}"
        task = self._task(project.model_task, random)
        return project.replaced({("tasks", name): task, ("training", "task"): name})

    def _task(self, task: ModelTask, random: Generator) -> ModelTask:
        if not self.steps:
            return task
        instructions = {block.name: block.instructions for block in task.blocks}
        blocks: list[Block] = []
        for (name, _), run in groupby(self.steps, lambda step: step[:2]):
            is_again = blocks and blocks[-1].name == name
            text = "" if is_again else instructions.get(name, "")
            blocks.append(Block(name=name, instructions=text, draw=len(list(run))))
        trials, copies = [], dict[tuple[int, str], Trial]()
        for step, place in zip(self.steps, self._dealt(task, random), strict=True):
            if (key := (place, step.block)) not in copies:
                update = {"block": step.block, "copies": 1}
                copies[key] = task.trials[place].model_copy(update=update)
            trials.append(copies[key])
        fixed = {"in_order": True, "repeat": 1, "shuffle": False, "shuffle_blocks": False}
        listed = {"trials": tuple(trials), "blocks": tuple(blocks), "draw": None, "held_out": ()}
        return task.model_copy(update=fixed | listed)

    def _dealt(self, task: ModelTask, random: Generator) -> Iterator[int]:
        """Yield a candidate for each step. Like the task, it uses all before it repeats one."""
        is_random = Schedule(task).is_random
        decks: dict[tuple[int, ...], list[int]] = {}
        chosen: dict[tuple[tuple[int, ...], str], int] = {}
        for _, _, candidates, stimulus in self.steps:
            if len(candidates) == 1:
                yield candidates[0]
                continue
            if not stimulus or (candidates, stimulus) not in chosen:
                if not decks.get(candidates):
                    deck = [at for at in candidates[::-1] for _ in range(task.trials[at].copies)]
                    if task.replace and not stimulus:
                        deck = random.choice(deck, len(deck)).tolist()
                    decks[candidates] = random.permutation(deck).tolist() if is_random else deck
                chosen[candidates, stimulus] = decks[candidates].pop()
            yield chosen[candidates, stimulus]


def fitted_measures(task: ModelTask) -> list[Measure]:
    """Return the measures that count in the fit of each person."""
    return [each for each in _usable_measures(task) if each.weight]


def _usable_measures(task: ModelTask) -> Iterator[Measure]:
    """Yield the measures of a column that people have, grouped only by columns that they have."""

    def is_had(name: str) -> bool:
        return not lacking_columns(Measure(name="column", of=name, by=()), task.people.columns)

    for each in measures_of(task):
        if is_had(each.of):
            yield each.model_copy(update={"by": tuple(filter(is_had, each.by)), "human": ()})


class TrialMatcher:
    """Finds people's trials among a task's, by the columns that the two have in common.

    A trial is left out if the task has none in its condition, or in a group of a fitted measure.
    Any other column only narrows the choice, where it can.
    """

    def __init__(self, task: ModelTask) -> None:
        self._task = task
        self._usual: list[tuple[str, object]] = [
            (run.block, run.repetition) for run in Schedule(task).passes(None) for _ in run.trials
        ]
        self._blocks = {spelling(block.name): block.name for block in task.block_list()}
        self._places: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        for place, trial in enumerate(task.trials):
            for column, value in _description(trial):
                if spelt := spelling(value):
                    self._places[column][spelt].add(place)
        grouped = ("condition", *(by for each in fitted_measures(task) for by in each.columns[1:]))
        self._required = [name for name in grouped if name in self._places and name != "stimulus"]
        self._columns = list(dict.fromkeys([*self._required, *self._places]))
        self._found: dict[tuple[Any, ...], tuple[int, ...] | str] = {}

    def sequence(self, person: str) -> TrialSequence:
        """Return the sequence of one of the task's people."""
        rows = self._task.people.rows()[person]
        if not (self._task.HAS_FIXED_COLUMNS and self._task.trials):
            return TrialSequence(person, list(rows), [], Counter())
        sequence = TrialSequence(person, [], [], Counter())
        for _, group in groupby(rows, lambda row: row["trial"]):
            own = list(group)
            words = [level(each.get("stimulus")) for each in own if each.get("word")]
            row = own[-1] | ({"stimulus": " ".join(words)} if len(set(words)) > 1 else {})
            block, repetition = self._usual[min(len(sequence.steps), len(self._usual) - 1)]
            if name := level(row.get("block")):  # Exclusions and measures may go by it.
                block, repetition = self._blocks.get(spelling(name), name), None
            key = block, row.get("key"), _was_right(row), *map(row.get, self._columns)
            if key not in self._found:
                self._found[key] = self._candidates(row, block)
            if isinstance(found := self._found[key], str):
                sequence.unknown[found] += 1
                continue
            repetition = row.get("repetition") or repetition
            sequence.steps.append(Step(block, repetition, found, spelling(row.get("stimulus"))))
            sequence.rows.extend(own)
        return sequence

    def _candidates(self, row: Row, block: str) -> tuple[int, ...] | str:
        """Return the trials that a row could be, or else the value that none of them has."""
        trials = self._task.trials
        places = set(range(len(trials)))
        for column in self._columns:
            if value := spelling(row.get(column)):
                narrowed = places & self._places[column].get(value, set())
                if not narrowed and column in self._required:
                    return f"{column} {row[column]}"
                places = narrowed or places
        places = {at for at in places if trials[at].block in ("", block)} or places
        rewarded = self._places["correct_key"].get(spelling(row.get("key")))
        if rewarded and (was_right := _was_right(row)) is not None:
            # In a guessing game, only the outcome tells which answer was the right one.
            places = (places & rewarded if was_right else places - rewarded) or places
        return tuple(sorted(places))


def own_project(project: Project, sequence: TrialSequence, values: dict[str, float]) -> Project:
    """Return a project with one person's values, sequence and trials, which can be saved."""
    columns, training = project.model_task.people.columns, project.settings.training
    data = trials_text(columns, (list(map(row.get, columns)) for row in sequence.rows))
    own = sequence.project(project.for_participants().changed(values), default_rng(training.seed))
    measures = list(_usable_measures(project.model_task))
    alone = {"data": data, "skip_people": (), "lowest_accuracy": None}
    people = own.model_task.people.model_copy(update=alone)
    own = own.with_task({"people": people, "measures": measures})
    return own.replaced({("experiment", "participants"): REPLICAS})


def person_of(project: Project) -> str:
    """Return the name of the person for whom `own_project` made a project, or else ""."""
    task, _, person = project.task_name.partition(_BEFORE_NAME)
    return person if task in project.settings.tasks else ""


def counterpart(then: Project, now: Project) -> Project:
    """Return the project that `then` must be compared with, to find what has changed in `now`.

    That is `now` itself, unless `then` is one person's. It then gets their values and trials too.
    """
    task, _, person = then.task_name.partition(_BEFORE_NAME)
    if person_of(then) and then.task_name not in now.settings.tasks:
        with suppress(SettingError):  # The task or a rule is gone, which the comparison names.
            study = now.changed(task=task, seed=then.settings.training.seed)
            if person in study.model_task.people.rows():
                values = {e.name: then.value_of(e.name) for e in then.settings.experiment.free}
                return own_project(study, TrialMatcher(study.model_task).sequence(person), values)
    return now


def _was_right(row: Row) -> bool | None:
    outcome = row.get("reward") if row.get("correct") is None else row["correct"]
    return outcome > 0 if isinstance(outcome, int | float) else None


def _description(written: Trial) -> Iterator[tuple[str, object]]:
    """Yield the columns and values by which a trial can be known, the most telling first."""
    trial = written.as_scored()
    screens = (*trial.screens, trial)
    scored = [screen for screen in screens if screen.answer] or [trial]
    yield "condition", trial.condition
    for text in (" ".join(scored[-1].description()), " ".join(trial.word_list())):
        yield "stimulus", text
    for item in (item for screen in screens for item in (*screen.also, screen)):
        yield from ((name.lower(), value) for name, value in item.slots.items())
    yield "color", scored[-1].color
    yield "correct_key", scored[-1].answer
