"""What all kinds of task have in common.

A task is a `TableTask` (`table.py`), or a `PythonTask`, `ScriptTask` or `PomdpTask`, each in its
folder's `task.py`. A model performs all but the last, so they share the settings of `ModelTask`.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, ClassVar, Literal, Self, TypeVar
from weakref import finalize

from pydantic import ValidationInfo, field_validator, model_validator

from workbench.errors import Diagnostic, WorkbenchError, suggest
from workbench.settings import Settings, setting
from workbench.tasks.measures import Measure
from workbench.tasks.people import People
from workbench.tasks.screens import (
    COLUMNS,
    MAX_SCREENS,
    PIXEL_BOUNDS,
    REWARD_BOUNDS,
    SECONDS_BOUNDS,
    TIMES_BOUNDS,
    Screen,
    Trial,
)

T = TypeVar("T")

PROGRAM_EPISODES = 1000  # An episode of a program is a whole participant.

# The settings of a trial that become columns of the trial table, where a task uses them.
_PROPERTIES = "color", "shape", "x", "y", "width", "height", "sound", "timeout", "feedback"


def cached_per_task(function: Callable[["ModelTask"], T]) -> Callable[["ModelTask"], T]:
    """Cache a function's result for as long as its task lives. Tasks are too large to hash."""
    results: dict[int, T] = {}

    @wraps(function)
    def cached(task: "ModelTask") -> T:
        if id(task) not in results:
            results[id(task)] = function(task)
            finalize(task, results.pop, id(task), None)
        return results[id(task)]

    return cached


def episodes_setting(default: int) -> Any:
    return setting(default, "Episodes", "The length of a training run.", ge=1, le=10**8)


class Block(Settings):
    name: str = setting(..., "Name", "It has the trials that name it, and those that name none.")
    instructions: str = setting(
        "", "Instructions", "Shown first, until space or the time-out.", max_length=10_000
    )
    repeat: int = setting(1, "Repetitions", "How many times in a row it is run.", **TIMES_BOUNDS)
    draw: int | None = setting(None, "Trials drawn", "By default, as in the task.", **TIMES_BOUNDS)
    shuffle: bool | None = setting(None, "Shuffle", "By default, as in the task.")


class Task(Settings):
    """Something that an agent can be trained on."""

    TITLE: ClassVar[str]  # The name of this kind, as it reads after "a".
    TEXT: ClassVar[str] = ""  # The setting that holds the task's own text, if its kind has one.
    LANGUAGE: ClassVar[str] = "Model"  # What the editor shows while the task is chosen.

    episodes: int = episodes_setting(15_000)

    @classmethod
    def form_fields(cls) -> set[str]:
        """Return the settings that the Task workspace offers for this kind."""
        return set(cls.model_fields)

    @property
    def code(self) -> str | None:
        """The Python that it runs, to which the user must agree first."""
        return None

    def uses(self, key: str) -> bool:
        """Return whether a part of the project, such as `model` or `rewards`, has any effect."""
        return True

    def why_not(self, work: str) -> str:
        """Return why work that needs rules, such as "debug", is impossible, or "" if it is not."""
        return ""

    def require_rules(self, work: str) -> None:
        """Raise the reason that `why_not` gives, if any."""
        if reason := self.why_not(work):
            raise WorkbenchError(reason)

    def why_not_simulate(self) -> str:
        """Return why no participants can be simulated, or "" if they can."""
        return ""

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Return the problems in the task's own text, by the lines of that text."""
        return ()

    def prepare(self, check_in: Callable[[], None] = lambda: None) -> None:
        """Do any long work that training needs first. `check_in` may raise to cancel it."""


class ModelTask(Task):
    """A task that a model performs: trials to draw from, and screens that every episode shows."""

    # Whether the columns of its trial table are all known before it runs.
    HAS_FIXED_COLUMNS: ClassVar[bool] = True

    trials: tuple[Trial, ...] = setting(
        (), "Trials", "What an episode shows, before the screens.", max_length=MAX_SCREENS
    )
    blocks: tuple[Block, ...] = setting(
        (), "Blocks", "Run in order. With none, the trials are one block.", max_length=1000
    )
    repeat: int = setting(
        1, "Repetitions", "How many times the blocks are gone through.", **TIMES_BOUNDS
    )
    shuffle: bool = setting(False, "Shuffle trials", "Put each block's trials in a new order.")
    shuffle_blocks: bool = setting(False, "Shuffle blocks", "Put the blocks in a new order.")
    replace: bool = setting(False, "Draw with replacement", "A trial may be drawn more than once.")
    in_order: bool = setting(
        False, "Draw in order", "A draw takes the next trials of the list, not a random sample."
    )
    draw: int | None = setting(
        None, "Trials drawn", "How many trials each block draws afresh. By default, all.", ge=1
    )
    held_out: tuple[Trial, ...] = setting(
        (),
        "Held-out trials",
        "Never shown in training. They test what carries over to new stimuli.",
        max_length=MAX_SCREENS,
    )
    screens: tuple[Screen, ...] = setting(
        (), "Screens", "Shown in order in every episode, after any trials.", max_length=MAX_SCREENS
    )
    advance: Literal["correct-key", "any-key", "time"] = setting(
        "correct-key", "Next screen on", "What brings the next screen, besides the time-out."
    )
    timeout: float = setting(
        2.0,
        "Screen time-out",
        "The longest that a screen stays up, or 0 for no limit. The last one's ends the episode.",
        "s",
        **SECONDS_BOUNDS,
    )
    feedback_right: str = setting(
        "", "Feedback if right", "Shown after a right answer.", max_length=10_000
    )
    feedback_wrong: str = setting(
        "", "Feedback if wrong", "Shown after a wrong or missing answer.", max_length=10_000
    )
    feedback_time: float = setting(
        1.0, "Feedback time", "How long feedback stays up.", "s", gt=0, le=86_400
    )
    gap: float = setting(0.0, "Gap", "A blank screen after each trial.", "s", **SECONDS_BOUNDS)
    reward_right: float | None = setting(
        None, "Reward if right", "ACT-R's reward for a right answer.", **REWARD_BOUNDS
    )
    reward_wrong: float | None = setting(
        None, "Reward if wrong", "ACT-R's reward for a wrong or missing answer.", **REWARD_BOUNDS
    )
    reset_model: bool = setting(
        False, "Reset before each trial", "Each trial meets a fresh model, as after ACT-R's reset."
    )
    moving_window: bool = setting(
        False, "Moving window", "Show each word at its place in the sentence, not at the centre."
    )
    centre_x: int = setting(160, "Centre x", "Where text is centred.", "px", **PIXEL_BOUNDS)
    centre_y: int = setting(106, "Centre y", "Where text is centred.", "px", **PIXEL_BOUNDS)
    measures: tuple[Measure, ...] = setting(
        (), "Measures", "What is averaged over simulated trials, with people's data.", max_length=50
    )
    people: People = setting(People(), "People", "People's trials, and the exclusions.")

    @model_validator(mode="after")
    def _time_needs_a_timeout(self) -> Self:
        if self.advance == "time" and not self.timeout:
            raise ValueError("Screens that advance by time need a timeout. Give one.")
        return self

    @model_validator(mode="after")
    def _no_go_needs_a_timeout(self) -> Self:
        for screen in self.every_screen():
            if screen.is_no_go and not self.timeout_of(screen):
                whose = "it" if screen.timeout == 0 else "it or the task"
                raise ValueError(
                    f"The no-go screen “{screen.text:.40}” has no time-out, so it could never be"
                    f" right. Give {whose} a timeout above 0."
                )
        return self

    @field_validator("blocks")
    @classmethod
    def _blocks_exist(cls, blocks: tuple[Block, ...], fields: ValidationInfo) -> tuple[Block, ...]:
        names = dict.fromkeys(block.name for block in blocks)
        for number, trial in enumerate(fields.data.get("trials", ()) if blocks else (), 1):
            if trial.block and trial.block not in names:
                remedy = suggest(trial.block, names, "Add that block.")
                raise ValueError(f"Trial {number} is in {trial.block}, which is no block. {remedy}")
        return blocks

    @field_validator("draw")
    @classmethod
    def _enough_to_draw(cls, draw: int | None, fields: ValidationInfo) -> int | None:
        if draw and {"trials", "blocks", "replace"} <= fields.data.keys():
            cls.model_construct(**fields.data, draw=draw).check_draws()
        return draw

    @model_validator(mode="after")
    def _blocks_can_be_drawn(self) -> Self:
        self.check_draws()
        return self

    def check_draws(self) -> None:
        sizes: Counter[str] = Counter()
        for trial in self.trials:
            sizes[trial.block] += trial.copies
        shown = 0
        for block in self.block_list():
            count = sizes[""] + (sizes[block.name] if block.name else 0)
            draw = block.draw or self.draw
            if draw and draw > count and not (self.replace and count):
                place = f" in the block {block.name}" if block.name else ""
                problem = f"There are too few trials ({count}){place} to draw {draw}."
                raise ValueError(f"{problem} Add some, or draw fewer.")
            shown += (draw or count or 1) * block.repeat * self.repeat
        if max(shown, sizes.total()) > MAX_SCREENS:
            raise ValueError(f"That makes more than {MAX_SCREENS:,} trials. Use fewer.")

    @field_validator("measures")
    @classmethod
    def _told_apart(cls, measures: tuple[Measure, ...]) -> tuple[Measure, ...]:
        for name, count in Counter(measure.name for measure in measures).items():
            if count > 1:
                raise ValueError(f"Two measures are called {name}. Rename one.")
        return measures

    @field_validator("held_out")
    @classmethod
    def _never_trained_on(
        cls, held_out: tuple[Trial, ...], fields: ValidationInfo
    ) -> tuple[Trial, ...]:
        trained = {trial.stimulus() for trial in fields.data.get("trials", ()) if held_out}
        for trial in held_out:
            if trial.stimulus() in trained:
                text = " ".join(trial.stimulus())
                raise ValueError(f"“{text:.80}” is also among the trials. Remove one of the two.")
        return held_out

    def block_list(self) -> tuple[Block, ...]:
        """Return its blocks: if it declares none, those that its trials name, or one nameless."""
        named = dict.fromkeys(trial.block for trial in self.trials if trial.block)
        return self.blocks or tuple(Block(name=name) for name in named or [""])

    def timeout_of(self, screen: Screen) -> float:
        """Return the longest that a screen stays up, in seconds, or 0 for no limit."""
        return self.timeout if screen.timeout is None else screen.timeout

    def every_screen(self) -> Iterator[Screen]:
        """Yield the screens of its trials, held-out ones too, and then the closing screens."""
        for trial in map(Trial.as_scored, (*self.trials, *self.held_out)):
            yield from (trial, *trial.screens)
        yield from self.screens

    @property
    def is_scored(self) -> bool:
        """Whether it has answers to judge a model by."""
        return any(screen.answer for screen in self.every_screen()) or self.scores_trees

    @property
    def scores_held_out(self) -> bool:
        trials = map(Trial.as_scored, self.held_out)
        screens = (screen for trial in trials for screen in (trial, *trial.screens))
        return any(s.answer for s in screens) or any(trial.tree for trial in self.held_out)

    @property
    def has_spoken_answers(self) -> bool:
        return any(screen.say for screen in self.every_screen())

    @property
    def has_clicks(self) -> bool:
        """Whether a click is the right answer anywhere."""
        return any(screen.click for screen in self.every_screen())

    @cached_per_task
    def slot_names(self) -> tuple[str, ...]:
        """Return the extra columns of all that it shows, in the order of their first use."""
        items = (item for screen in self.every_screen() for item in (screen, *screen.also))
        return tuple(dict.fromkeys(name.lower() for item in items for name in item.slots))

    @property
    def scores_trees(self) -> bool:
        return any(trial.tree for trial in (*self.trials, *self.held_out))

    @cached_per_task
    def used_properties(self) -> tuple[str, ...]:
        """Return the settings, such as `color`, that some trial gives its own screen."""
        fields, trials = Trial.model_fields, (*self.trials, *self.held_out)
        return tuple(
            name
            for name in _PROPERTIES
            if any(getattr(trial, name) != fields[name].default for trial in trials)
        )

    def columns(self) -> tuple[str, ...]:
        """Return the columns that its trial table is sure to have."""
        return (*COLUMNS, *dict.fromkeys((*self.used_properties(), *self.slot_names())))
