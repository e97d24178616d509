"""What a model sees of the items on the screen, measured as in ACT-R's virtual window."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import atan, degrees

from workbench.engine.vision.parameters import VisionParameters
from workbench.language.values import TRUE, Slots, Text, Value, single, widen

FONT_SIZE = 12
CHARACTER_WIDTH, TEXT_HEIGHT, LINE_HEIGHT = 7, 10, 12  # Pixels, at that size.

_HUNDREDTH = 0.009999999776482582  # The 32-bit float nearest to 0.01.
_RUNS = re.compile(r"w+|p+")  # Of word characters, or of punctuation.


@dataclass(frozen=True, slots=True)
class Feature:
    """One thing to see."""

    kind: str
    location: Slots  # The chunk that finding it gives.
    content: Slots  # The chunk that attending to it gives.
    traits: Slots  # What a search tests: both together, so `value` is the word itself.
    location_kind: str = "VISUAL-LOCATION"

    def with_slots(self, slots: Slots) -> "Feature":
        """Return it with more slots, in its location and its object alike."""
        if not slots:
            return self
        location, content, traits = self.location | slots, self.content | slots, self.traits | slots
        return Feature(self.kind, location, content, traits, self.location_kind)


def eye_distance(params: VisionParameters) -> int:
    """From the eyes to the screen, in pixels."""
    return round(widen(widen(params.viewing_distance) * widen(params.pixels_per_inch)))


def visual_angle(pixels: float, distance: float) -> float:
    return degrees(2 * atan(pixels / (2 * distance)))


@lru_cache(maxsize=10_000)
def area(width: float, height: float, distance: float) -> float:
    """Return a size in square degrees. ACT-R rounds by a 32-bit product: 0.2 is 0.19999999."""
    exact = visual_angle(width, distance) * visual_angle(height, distance)
    return single(round(exact * 100) * _HUNDREDTH)


def font_metrics(size: int) -> tuple[int, int, int]:
    """Return the width and the height of a character, and the height of a line, in pixels."""
    height = round(size * TEXT_HEIGHT / FONT_SIZE)
    line_height = (5 * height + (2 if height < TEXT_HEIGHT else 1)) // 4
    return round(size * CHARACTER_WIDTH / FONT_SIZE), height, line_height


@lru_cache(maxsize=10_000)  # Experiments show the same text again and again.
def text_features(
    text: str,
    x: int,
    y: int,
    color: str,
    distance: int,
    font_size: int = FONT_SIZE,
    word_characters: str = "",
) -> tuple[Feature, ...]:
    """Cut text whose top left corner is at x, y into words and runs of punctuation."""
    step, height, line_height = font_metrics(font_size)
    features = []
    for row, line in enumerate(text.split("\n")):
        middle = y + line_height * row + round(line_height / 2)
        for column, word in _columns(line, word_characters):
            width = step * len(word)
            centre = x + step * column + 1 + round(width / 2), middle
            content = {"VALUE": Text(word), "TEXT": TRUE}
            features.append(
                box_feature("TEXT", "TEXT", centre, (width, height), color, distance, content)
            )
    return tuple(features)


def _columns(line: str, word_characters: str) -> Iterator[tuple[int, str]]:
    """Each run with its column.

    In ACT-R an indent or an extra blank also widens the gaps that follow, up to the next run of
    more than one character.
    """
    end = extra = shift = 0
    kinds = (
        "w" if c.isalpha() or c.isdecimal() or c in word_characters else " " if c.isspace() else "p"
        for c in line
    )
    for run in _RUNS.finditer("".join(kinds)):
        if gap := run.start() - end:
            shift += extra
            extra += gap - 1 if end else gap
        yield run.start() + shift, line[run.start() : run.end()]
        end = run.end()
        if len(run[0]) > 1:
            extra = 0


def box_feature(
    kind: str,
    value: Value,
    centre: tuple[int, int],
    size: tuple[int, int],
    color: str | None,
    distance: int,
    content: Slots,
) -> Feature:
    """Return the feature of a rectangle. `value` is its location's, and `content` its object's."""
    width, height = size
    looks: Slots = {"COLOR": color} if color else {}
    looks |= {"HEIGHT": height, "WIDTH": width}
    location = {
        "KIND": kind,
        "VALUE": value,
        "SCREEN-X": centre[0],
        "SCREEN-Y": centre[1],
        "DISTANCE": distance,
        "SIZE": area(width, height, distance),
        **looks,
    }
    content = content | looks
    return Feature(kind, location, content, location | content)


def centred(text: str, x: int, y: int) -> tuple[int, int]:
    """Return the top left corner that puts the centre of a line of text at x, y."""
    return x - 1 - round(CHARACTER_WIDTH * len(text) / 2), y - LINE_HEIGHT // 2
