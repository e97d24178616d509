"""A task: trials to draw from, and screens that every episode shows."""

import json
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
from workbench.tasks.trees import read_tree

MAX_SCREENS = 100_000
_PIXELS: dict[str, Any] = {"ge": -100_000, "le": 100_000}
_SECONDS: dict[str, Any] = {"ge": 0, "le": 86_400}


class Item(Settings):
    text: str = setting("", "Text", "What is shown.", max_length=10_000)
    x: int | None = setting(None, "x", "Its left edge; by default it is centred.", "px", **_PIXELS)
    y: int | None = setting(None, "y", "Its top edge; by default it is centred.", "px", **_PIXELS)
    color: str = setting("black", "Colour", "One of ACT-R's colour names.")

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
    """It shows its `screens`, then its words one at a time, then its own text."""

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


class Task(Settings):
    trials: tuple[Trial, ...] = setting(
        (), "Trials", "What an episode shows, before the screens.", max_length=MAX_SCREENS
    )
    draw: int | None = setting(
        None,
        "Trials drawn",
        "How many trials each episode draws afresh, none twice. By default, all.",
        ge=1,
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
    centre_x: int = setting(160, "Centre x", "Where text is centred.", "px", **_PIXELS)
    centre_y: int = setting(106, "Centre y", "Where text is centred.", "px", **_PIXELS)
    episodes: int = setting(15_000, "Episodes", "The length of a training run.", ge=1, le=10**8)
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

    @field_validator("draw")
    @classmethod
    def _enough_to_draw(cls, draw: int | None, fields: ValidationInfo) -> int | None:
        if draw and "trials" in fields.data and draw > (count := len(fields.data["trials"])):
            raise ValueError(
                f"There are too few trials ({count}) to draw {draw}. Add some, or draw fewer."
            )
        return draw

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
