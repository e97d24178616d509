"""A task as a list of screens."""

import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from workbench.engine.motor.keyboard import KEYS
from workbench.engine.vision.features import centred
from workbench.engine.vision.module import COLORS
from workbench.errors import FileError, SettingError, suggest
from workbench.files import read_text
from workbench.settings import Settings, setting, validate

MAX_SCREENS = 100_000
_PIXELS: dict[str, Any] = {"ge": -100_000, "le": 100_000}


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

    @field_validator("key")
    @classmethod
    def _known_key(cls, key: str | None) -> str | None:
        if key is not None and key.lower() not in KEYS:
            remedy = suggest(key, KEYS, "Use a letter, a digit, space or return.")
            raise ValueError(f"The keyboard has no key {key!r}. {remedy}")
        return key and key.lower()


class Task(Settings):
    screens: tuple[Screen, ...] = setting((), "Screens", "Shown in order.", max_length=MAX_SCREENS)
    advance: Literal["correct-key", "any-key", "time"] = setting(
        "correct-key", "Next screen on", "What brings the next screen, besides the time-out."
    )
    timeout: float = setting(
        2.0,
        "Screen time-out",
        "The longest that a screen stays up, or 0 for no limit. The last one's ends the episode.",
        "s",
        ge=0,
        le=86_400,
    )
    centre_x: int = setting(160, "Centre x", "Where text is centred.", "px", **_PIXELS)
    centre_y: int = setting(106, "Centre y", "Where text is centred.", "px", **_PIXELS)
    episodes: int = setting(15_000, "Episodes", "The length of a training run.", ge=1, le=10**8)

    @model_validator(mode="after")
    def _time_needs_a_timeout(self) -> Self:
        if self.advance == "time" and not self.timeout:
            raise ValueError("Screens that advance by time need a timeout. Give one.")
        return self

    def layout(self, screen: Screen) -> list[tuple[str, int, int, str]]:
        """Each item of a screen with its top left corner and its colour."""
        placed = []
        for item in (screen, *screen.also):
            x, y = centred(item.text, self.centre_x, self.centre_y)
            x, y = x if item.x is None else item.x, y if item.y is None else item.y
            placed.append((item.text, x, y, item.color))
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
