"""A task: trials to draw from, and screens that every episode shows."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any, Literal, Self
from unicodedata import normalize

from pydantic import ValidationInfo, field_validator, model_validator

from workbench.engine.motor.keyboard import KEYS
from workbench.engine.vision.features import centred
from workbench.engine.vision.module import COLORS
from workbench.errors import FileError, SettingError, suggest
from workbench.files import read_text
from workbench.settings import Settings, setting, validate
from workbench.tasks.measures import Measure, level
from workbench.tasks.trees import read_tree

MAX_SCREENS = 100_000
_PIXELS: dict[str, Any] = {"ge": -100_000, "le": 100_000}
_SECONDS: dict[str, Any] = {"ge": 0, "le": 86_400}
_REWARD: dict[str, Any] = {"ge": -1e6, "le": 1e6}
_TIMES: dict[str, Any] = {"ge": 1, "le": MAX_SCREENS}

# The columns of every trial table, and the slots of everything that is seen.
COLUMNS = tuple(
    "participant trial block repetition condition word stimulus onset correct_key key correct rt"
    " reward".split()
)
TAKEN_NAMES = frozenset(COLUMNS).union(
    "isa value text color height width size kind distance screen-x screen-y screen-pos".split()
)
_SLOT_NAME = re.compile(r"[^\W\d][\w-]*")


class Item(Settings):
    text: str = setting("", "Text", "What is shown.", max_length=10_000)
    x: int | None = setting(None, "x", "Its left edge; by default it is centred.", "px", **_PIXELS)
    y: int | None = setting(None, "y", "Its top edge; by default it is centred.", "px", **_PIXELS)
    color: str = setting("black", "Colour", "One of ACT-R's colour names.")
    slots: dict[str, str | int | float] = setting(
        {},
        "More columns",
        "Each becomes a slot of what is seen, and a column of the trial table.",
        max_length=100,
    )

    @field_validator("slots")
    @classmethod
    def _slot_names(cls, slots: dict[str, Any]) -> dict[str, Any]:
        for name in slots:
            if name.lower() in TAKEN_NAMES:
                raise ValueError(f"The name {name} is in use already. Rename the column.")
            if not _SLOT_NAME.fullmatch(name):
                remedy = "Use letters, digits and hyphens, and start with a letter."
                raise ValueError(f"“{name:.40}” cannot be the name of a slot. {remedy}")
        return slots

    @field_validator("color")
    @classmethod
    def _known_color(cls, color: str) -> str:
        if color.lower() not in COLORS.split():
            raise ValueError(
                f"{color!r} is not a colour. {suggest(color, COLORS.split(), 'Use black.')}"
            )
        return color.lower()


class Screen(Item):
    key: str | None = setting(None, "Correct key", "With one, the screen is a scored trial.")
    also: tuple[Item, ...] = setting((), "More items", "Further text on the same screen.")
    timeout: float | None = setting(
        None, "Time-out", "This screen's own, in place of the task's.", "s", **_SECONDS
    )

    @field_validator("key")
    @classmethod
    def _known_key(cls, key: str | None) -> str | None:
        if key is not None and key.lower() not in KEYS:
            remedy = suggest(key, KEYS, "Use a letter, a digit, space or return.")
            raise ValueError(f"The keyboard has no key {key!r}. {remedy}")
        return key and key.lower()


class Trial(Screen):
    """It shows its `screens`, then its words one at a time, then its own text, then feedback."""

    condition: str = setting("", "Condition", "Results are grouped by this.", max_length=1000)
    block: str = setting("", "Block", "The block that it is in. By default, every block.")
    copies: int = setting(1, "Copies", "How many times it counts in the list of trials.", **_TIMES)
    feedback: str = setting(
        "", "Feedback", "Shown afterwards, whatever the response was.", max_length=10_000
    )
    reward: float | None = setting(
        None, "Reward", "For the correct key. By default, the task's.", **_REWARD
    )
    screens: tuple[Screen, ...] = setting(
        (), "Earlier screens", "Shown first, such as a cross or a prime.", max_length=1000
    )
    words: str = setting(
        "",
        "Words",
        "Shown one at a time; space brings the next. By default, the words of the tree.",
        max_length=10_000,
    )
    tree: str = setting(
        "",
        "Correct tree",
        "What the model should build, such as (NP (Det a) (N boy)).",
        max_length=100_000,
    )

    @field_validator("condition", "block", mode="before")
    @classmethod
    def _spelt(cls, name: Any) -> Any:
        return level(name) if isinstance(name, int | float) else name

    @field_validator("tree")
    @classmethod
    def _one_tree(cls, tree: str) -> str:
        if tree:
            read_tree(tree)
        return tree

    def word_list(self) -> list[str]:
        return self.words.split() or (read_tree(self.tree).leaves() if self.tree else [])

    def has_own_screen(self) -> bool:
        """A trial with nothing else to show is a blank screen."""
        return bool(self.text or self.also or self.key) or not (self.screens or self.word_list())

    def stimulus(self) -> tuple[str, ...]:
        """All its text, in order. ACT-R ignores case."""
        earlier = [item.text for screen in self.screens for item in (screen, *screen.also)]
        texts = [*earlier, *self.word_list(), self.text, *(item.text for item in self.also)]
        return tuple(text.lower() for text in texts if text)


class Block(Settings):
    name: str = setting(..., "Name", "It has the trials that name it, and those that name none.")
    instructions: str = setting(
        "", "Instructions", "Shown first, until space or the time-out.", max_length=10_000
    )
    repeat: int = setting(1, "Repetitions", "How many times in a row it is run.", **_TIMES)
    draw: int | None = setting(None, "Trials drawn", "By default, as in the task.", **_TIMES)
    shuffle: bool | None = setting(None, "Shuffle", "By default, as in the task.")


class Task(Settings):
    trials: tuple[Trial, ...] = setting(
        (), "Trials", "What an episode shows, before the screens.", max_length=MAX_SCREENS
    )
    blocks: tuple[Block, ...] = setting(
        (), "Blocks", "Run in order. With none, the trials are one block.", max_length=1000
    )
    repeat: int = setting(1, "Repetitions", "How many times the blocks are gone through.", **_TIMES)
    shuffle: bool = setting(False, "Shuffle trials", "Put each block's trials in a new order.")
    shuffle_blocks: bool = setting(False, "Shuffle blocks", "Put the blocks in a new order.")
    replace: bool = setting(False, "Draw with replacement", "A trial may be drawn more than once.")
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
        **_SECONDS,
    )
    feedback_right: str = setting(
        "", "Feedback if right", "Shown after a trial's correct key.", max_length=10_000
    )
    feedback_wrong: str = setting(
        "", "Feedback if wrong", "Shown after a wrong key, or none.", max_length=10_000
    )
    feedback_time: float = setting(
        1.0, "Feedback time", "How long feedback stays up.", "s", gt=0, le=86_400
    )
    gap: float = setting(0.0, "Gap", "A blank screen after each trial.", "s", **_SECONDS)
    reward_right: float | None = setting(
        None, "Reward if right", "ACT-R's reward for a trial's correct key.", **_REWARD
    )
    reward_wrong: float | None = setting(
        None, "Reward if wrong", "ACT-R's reward for a wrong key, or none.", **_REWARD
    )
    moving_window: bool = setting(
        False, "Moving window", "Show each word at its place in the sentence, not at the centre."
    )
    centre_x: int = setting(160, "Centre x", "Where text is centred.", "px", **_PIXELS)
    centre_y: int = setting(106, "Centre y", "Where text is centred.", "px", **_PIXELS)
    episodes: int = setting(15_000, "Episodes", "The length of a training run.", ge=1, le=10**8)
    measures: tuple[Measure, ...] = setting(
        (), "Measures", "What is averaged over simulated trials, with people's data.", max_length=50
    )
    python: str | None = setting(
        None,
        "Python task",
        "A program that takes the place of trials and screens. It runs only if you agree.",
        max_length=1_000_000,
    )
    pomdp: str | None = setting(
        None, "POMDP", "The text of a .POMDP file. The task is then that, with no model or screens."
    )
    end_states: tuple[str, ...] = setting(
        (), "End states", "A POMDP's episode ends on arriving in one of these states."
    )
    end_actions: tuple[str, ...] = setting(
        (), "End actions", "A POMDP's episode ends with one of these actions."
    )

    @field_validator("end_states", "end_actions", mode="before")
    @classmethod
    def _names_or_numbers(cls, names: Any) -> Any:
        if isinstance(names, str | int):
            return str(names).replace(",", " ").split()
        return [str(name) for name in names] if isinstance(names, list) else names

    @model_validator(mode="after")
    def _time_needs_a_timeout(self) -> Self:
        if self.advance == "time" and not self.timeout:
            raise ValueError("Screens that advance by time need a timeout. Give one.")
        return self

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.python is not None and (self.pomdp is not None or self.held_out):
            raise ValueError("A Python task has no POMDP and no held-out trials. Remove those.")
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
        """Its blocks. If it declares none, those that its trials name, or else a nameless one."""
        named = dict.fromkeys(trial.block for trial in self.trials if trial.block)
        return self.blocks or tuple(Block(name=name) for name in named or [""])

    def slot_names(self) -> tuple[str, ...]:
        """The extra columns of all that it shows, in the order of their first use."""
        trials = (*self.trials, *self.held_out)
        screens = (*(s for trial in trials for s in (trial, *trial.screens)), *self.screens)
        items = (item for screen in screens for item in (screen, *screen.also))
        return tuple(dict.fromkeys(name.lower() for item in items for name in item.slots))

    @property
    def scores_trees(self) -> bool:
        return any(trial.tree for trial in (*self.trials, *self.held_out))

    def layout(self, screen: Screen) -> list[tuple[str, int, int, str]]:
        """Each item of a screen with its top left corner and its colour."""
        placed = []
        for item in (screen, *screen.also):
            text = normalize("NFC", item.text)  # Or an accent would be a thing to see by itself.
            x, y = centred(text, self.centre_x, self.centre_y)
            x, y = x if item.x is None else item.x, y if item.y is None else item.y
            placed.append((text, x, y, item.color))
        return placed


def read_screens(path: Path) -> Task:
    """Read a `.task.json` file: screens that advance on any key or at a fixed pace."""
    try:
        raw = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        problem = f"This is not valid JSON ({error.msg}). Correct it at this place."
        raise FileError(path, problem, error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise FileError(path, "This is nested too deeply or has a huge number. Fix it.") from None
    match raw:
        case {"screens": list(screens), "advance": "key"}:
            pace = {"advance": "any-key", "timeout": 0}
        case {"screens": list(screens), "advance": {"after": seconds}}:
            pace = {"advance": "time", "timeout": seconds}
        case _:
            shape = '{"screens": [[{"text": "a", "x": 0, "y": 0}]], "advance": "key"}'
            raise FileError(path, f"This is not a list of screens. Write it like {shape}.")
    try:
        return validate(Task, {"screens": [{"also": items} for items in screens], **pace})
    except SettingError as error:
        raise FileError(path, str(error).replace(".also", "", 1)) from None
