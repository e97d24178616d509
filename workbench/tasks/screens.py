"""What is shown: items, the screens that hold them, and trials of several screens."""

import re
from typing import Any, Self
from unicodedata import normalize

from pydantic import field_validator, model_validator

from workbench.engine.motor.keyboard import KEYS
from workbench.engine.vision.module import COLORS
from workbench.errors import suggest
from workbench.settings import Settings, setting
from workbench.tasks.measures import level
from workbench.tasks.trees import read_tree

MAX_SCREENS = 100_000
NO_RESPONSE = "none"  # In place of a correct key.
PIXEL_BOUNDS: dict[str, Any] = {"ge": -100_000, "le": 100_000}
SECONDS_BOUNDS: dict[str, Any] = {"ge": 0, "le": 86_400}
REWARD_BOUNDS: dict[str, Any] = {"ge": -1e6, "le": 1e6}
TIMES_BOUNDS: dict[str, Any] = {"ge": 1, "le": MAX_SCREENS}

# The columns of every trial table, and the slots of everything that is seen.
COLUMNS = tuple(
    "participant trial block repetition condition word stimulus onset correct_key key correct rt"
    " reward".split()
)
TAKEN_NAMES = frozenset(COLUMNS).union(
    "isa value text color height width size kind distance screen-x screen-y screen-pos".split()
)
SHAPES = ("button", "circle", "square", "triangle", "diamond", "line")
_TONE = re.compile(r"([0-9]{1,6}(?:\.[0-9]{1,3})?) ?hz")
_DIGITS = re.compile(r"[0-9]{1,9}")
_SLOT_NAME = re.compile(r"[^\W\d][\w-]*")
_NO_GO = re.compile(r"\s*no[\W_]*go\s*", re.IGNORECASE)


def spoken(words: str) -> str:
    """Return words in the form in which they are compared, ignoring case and spacing."""
    return " ".join(normalize("NFC", words).lower().split())


def sound_of(written: str) -> tuple[str, str | int | float]:
    """Return the kind of a sound, which is tone, digit or word, and its content."""
    if tone := _TONE.fullmatch(written.lower()):
        return "tone", float(tone[1]) if "." in tone[1] else int(tone[1])
    return ("digit", int(written)) if _DIGITS.fullmatch(written) else ("word", written)


class Item(Settings):
    text: str = setting("", "Text", "What is shown.", max_length=10_000)
    x: int | None = setting(
        None, "x", "Its left edge; by default it is centred.", "px", **PIXEL_BOUNDS
    )
    y: int | None = setting(
        None, "y", "Its top edge; by default it is centred.", "px", **PIXEL_BOUNDS
    )
    color: str = setting("black", "Colour", "One of ACT-R's colour names.")
    shape: str | None = setting(
        None, "Shape", f"One of {', '.join(SHAPES)}. Any text is written on it."
    )
    width: int | None = setting(
        None, "Width", "Of the shape. A line runs this far to the right.", "px", **PIXEL_BOUNDS
    )
    height: int | None = setting(
        None, "Height", "Of the shape. A line runs this far down.", "px", **PIXEL_BOUNDS
    )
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

    @field_validator("shape")
    @classmethod
    def _known_shape(cls, shape: str | None) -> str | None:
        if shape is not None and shape.lower() not in SHAPES:
            remedy = suggest(shape, SHAPES, f"Use one of {', '.join(SHAPES)}.")
            raise ValueError(f"{shape!r:.40} is not a shape. {remedy}")
        return shape and shape.lower()

    @model_validator(mode="after")
    def _sized_as_a_shape(self) -> Self:
        for side in (self.width, self.height):
            if side is not None and self.shape is None:
                raise ValueError("Only a shape has a width and a height. Give the shape first.")
            if side is not None and side < 1 and self.shape != "line":
                raise ValueError(f"A {self.shape} cannot measure {side} pixels. Use 1 or more.")
        return self

    @property
    def label(self) -> str:
        """What it is called in results: its text, or else its colour and its shape."""
        return self.text or (f"{self.color} {self.shape}" if self.shape else "")


class Screen(Item):
    key: str | None = setting(
        None, "Correct key", "With one, the screen is scored. Write none if no response is right."
    )
    say: str | None = setting(
        None, "Correct words", "What should be said aloud, in place of a key.", max_length=1000
    )
    click: str | None = setting(
        None,
        "Correct click",
        "What should be clicked, in place of a key: its text, or a colour and a shape.",
        max_length=10_000,
    )
    sound: str | None = setting(
        None,
        "Sound",
        "Played as the screen appears: words, a digit, or a tone such as 800 Hz.",
        max_length=1000,
    )
    tone_time: float = setting(0.5, "Tone length", "How long a tone lasts.", "s", **SECONDS_BOUNDS)
    also: tuple[Item, ...] = setting((), "More items", "Further text or shapes on the same screen.")
    timeout: float | None = setting(
        None, "Time-out", "This screen's own, in place of the task's.", "s", **SECONDS_BOUNDS
    )

    @field_validator("key")
    @classmethod
    def _known_key(cls, key: str | None) -> str | None:
        if key is not None and key.lower() not in (*KEYS, NO_RESPONSE):
            remedy = suggest(key, KEYS, "Use a letter, a digit, space, return or none.")
            if len(key) > 2 and key.isalpha():
                remedy += " If it is to be spoken, give it as the correct words (say)."
            raise ValueError(f"The keyboard has no key {key!r}. {remedy}")
        return key and key.lower()

    @field_validator("say", "click", mode="before")
    @classmethod
    def _words(cls, words: Any) -> Any:
        return spoken(level(words)) or None if isinstance(words, str | int | float) else words

    @field_validator("sound", mode="before")
    @classmethod
    def _spelt_sound(cls, sound: Any) -> Any:
        return level(sound).strip() or None if isinstance(sound, str | int | float) else sound

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if self.key and self.say:
            raise ValueError("A screen has a correct key or correct words, not both. Remove one.")
        if self.click and (self.key or self.say):
            raise ValueError("A screen with a correct click has no other answer. Remove one.")
        labels = dict.fromkeys(map(spoken, self.labels())) if self.click else {}
        if self.click and self.click not in labels:
            remedy = f"Use one of {', '.join(labels):.200}." if labels else "Add it first."
            raise ValueError(f"There is no “{self.click:.40}” on this screen to click. {remedy}")
        return self

    @property
    def answer(self) -> str | None:
        """The correct key, words or click, or `NO_RESPONSE`. None if the screen is not scored."""
        return self.key or self.say or self.click

    def labels(self) -> list[str]:
        """Return what each of its items is called."""
        return [label for item in (self, *self.also) if (label := item.label)]

    def description(self) -> list[str]:
        """Return all that it shows and plays, in words."""
        return [*self.labels(), self.sound] if self.sound else self.labels()

    @property
    def is_no_go(self) -> bool:
        """Whether it is right not to respond."""
        return self.key == NO_RESPONSE


class Trial(Screen):
    """One trial: its `screens`, then its words one at a time, then its own text, then feedback."""

    condition: str = setting(
        "",
        "Condition",
        "Results are grouped by this. If it is no-go, the correct key is none by default.",
        max_length=1000,
    )
    block: str = setting("", "Block", "The block that it is in. By default, every block.")
    copies: int = setting(
        1, "Copies", "How many times it counts in the list of trials.", **TIMES_BOUNDS
    )
    feedback: str = setting(
        "", "Feedback", "Shown afterwards, whatever the response was.", max_length=10_000
    )
    reward: float | None = setting(
        None, "Reward", "For the right answer. By default, the task's.", **REWARD_BOUNDS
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
        """Return whether it ends with a screen. With nothing else to show, that is a blank one."""
        has_content = self.text or self.shape or self.sound or self.also or self.answer
        return bool(has_content) or not (self.screens or self.word_list())

    def as_scored(self) -> Self:
        """Return the trial as it is scored: a no-go trial without an answer gets the key none."""
        if not _NO_GO.fullmatch(self.condition) or self.tree:
            return self
        if self.answer or any(screen.answer for screen in self.screens):
            return self
        no_key = {"key": NO_RESPONSE}
        if self.has_own_screen() or self.words.split():
            return self.model_copy(update=no_key)
        *earlier, last = self.screens
        return self.model_copy(update={"screens": (*earlier, last.model_copy(update=no_key))})

    def stimulus(self) -> tuple[str, ...]:
        """Return all that it shows and plays, in order, in lower case, as ACT-R ignores case."""
        earlier = [part for screen in self.screens for part in screen.description()]
        return tuple(text.lower() for text in (*earlier, *self.word_list(), *self.description()))
