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
_SLOT_NAME = re.compile(r"[^\W\d][\w-]*")
_NO_GO = re.compile(r"\s*no[\W_]*go\s*", re.IGNORECASE)


def spoken(words: str) -> str:
    """Return words in the form in which they are compared, ignoring case and spacing."""
    return " ".join(normalize("NFC", words).lower().split())


class Item(Settings):
    text: str = setting("", "Text", "What is shown.", max_length=10_000)
    x: int | None = setting(
        None, "x", "Its left edge; by default it is centred.", "px", **PIXEL_BOUNDS
    )
    y: int | None = setting(
        None, "y", "Its top edge; by default it is centred.", "px", **PIXEL_BOUNDS
    )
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
    key: str | None = setting(
        None, "Correct key", "With one, the screen is scored. Write none if no response is right."
    )
    say: str | None = setting(
        None, "Correct words", "What should be said aloud, in place of a key.", max_length=1000
    )
    also: tuple[Item, ...] = setting((), "More items", "Further text on the same screen.")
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

    @field_validator("say", mode="before")
    @classmethod
    def _words(cls, words: Any) -> Any:
        return spoken(level(words)) or None if isinstance(words, str | int | float) else words

    @model_validator(mode="after")
    def _one_answer(self) -> Self:
        if self.key and self.say:
            raise ValueError("A screen has a correct key or correct words, not both. Remove one.")
        return self

    @property
    def answer(self) -> str | None:
        """The correct key or words, or `NO_RESPONSE`. None if the screen is not scored."""
        return self.key or self.say

    @property
    def is_no_go(self) -> bool:
        """Whether it is right not to respond."""
        return self.answer == NO_RESPONSE and not self.say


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
        return bool(self.text or self.also or self.answer) or not (self.screens or self.word_list())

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
        """Return all its text in order, in lower case, as ACT-R ignores case."""
        earlier = [item.text for screen in self.screens for item in (screen, *screen.also)]
        texts = [*earlier, *self.word_list(), self.text, *(item.text for item in self.also)]
        return tuple(text.lower() for text in texts if text)
