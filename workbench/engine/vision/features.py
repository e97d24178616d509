"""What can be on the screen."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from math import atan, degrees

from workbench.engine.vision.parameters import VisionParameters
from workbench.language.values import TRUE, Slots, Text, single, widen

CHARACTER_WIDTH, TEXT_HEIGHT, LINE_HEIGHT = 7, 10, 12  # Pixels, in ACT-R's virtual window.

_HUNDREDTH = 0.009999999776482582  # The 32-bit float nearest to 0.01.
_RUNS = re.compile(r"w+|p+")  # Of word characters, or of punctuation.


@dataclass(frozen=True, slots=True)
class Feature:
    """One thing to see."""

    kind: str
    location: Slots  # The chunk that finding it gives.
    content: Slots  # The chunk that attending to it gives.
    traits: Slots  # What a search tests: both together, so `value` is the word itself.


def eye_distance(params: VisionParameters) -> int:
    """From the eyes to the screen, in pixels."""
    return round(widen(widen(params.viewing_distance) * widen(params.pixels_per_inch)))


def visual_angle(pixels: float, distance: float) -> float:
    return degrees(2 * atan(pixels / (2 * distance)))


def _hundredths(number: float) -> float:
    """Round as ACT-R does, by a 32-bit product: 0.2 becomes 0.19999999."""
    return single(round(number * 100) * _HUNDREDTH)


def text_features(text: str, x: int, y: int, color: str, distance: int) -> list[Feature]:
    """Cut text whose top left corner is at x, y into words and runs of punctuation."""
    return [
        _word(word, x + CHARACTER_WIDTH * column, y + LINE_HEIGHT * row, color, distance)
        for row, line in enumerate(text.split("\n"))
        for column, word in _columns(line)
    ]


def _columns(line: str) -> Iterator[tuple[int, str]]:
    """Each run with its column.

    In ACT-R an indent or an extra blank also widens the gaps that follow, up to the next run of
    more than one character.
    """
    end = extra = shift = 0
    kinds = ("w" if c.isalpha() or c.isdecimal() else " " if c.isspace() else "p" for c in line)
    for run in _RUNS.finditer("".join(kinds)):
        if gap := run.start() - end:
            shift += extra
            extra += gap - 1 if end else gap
        yield run.start() + shift, line[run.start() : run.end()]
        end = run.end()
        if len(run[0]) > 1:
            extra = 0


def _word(word: str, left: int, top: int, color: str, distance: int) -> Feature:
    width = CHARACTER_WIDTH * len(word)
    across, down = _to_centre(word)
    looks = {"COLOR": color, "HEIGHT": TEXT_HEIGHT, "WIDTH": width}
    location = {
        "KIND": "TEXT",
        "VALUE": "TEXT",
        "SCREEN-X": left + across,
        "SCREEN-Y": top + down,
        "DISTANCE": distance,
        "SIZE": _hundredths(visual_angle(width, distance) * visual_angle(TEXT_HEIGHT, distance)),
        **looks,
    }
    content = {"VALUE": Text(word), "TEXT": TRUE, **looks}
    return Feature("TEXT", location, content, location | content)


def _to_centre(text: str) -> tuple[int, int]:
    return 1 + round(CHARACTER_WIDTH * len(text) / 2), 1 + TEXT_HEIGHT // 2


def centred(text: str, x: int, y: int) -> tuple[int, int]:
    """Return the top left corner that puts the centre of a line of text at x, y."""
    across, down = _to_centre(text)
    return x - across, y - down
