"""What can be on the screen."""

import re
from math import atan, degrees
from typing import NamedTuple

from workbench.engine.parameters import Parameters
from workbench.language.values import TRUE, Slots, Text

CHARACTER_WIDTH, TEXT_HEIGHT, LINE_HEIGHT = 7, 10, 12  # Pixels, in ACT-R's virtual window.

_RUNS = re.compile(r"[^\W_]+|(?:[^\w\s]|_)+")


class Feature(NamedTuple):
    """One thing to see: its location chunk, and the chunk that attending to it gives."""

    kind: str
    location: Slots
    content: Slots


def eye_distance(params: Parameters) -> int:
    """From the eyes to the screen, in pixels."""
    return round(params.viewing_distance * params.pixels_per_inch)


def visual_angle(pixels: float, distance: float) -> float:
    return degrees(2 * atan(pixels / (2 * distance)))


def text_features(text: str, x: int, y: int, color: str, distance: int) -> list[Feature]:
    """Cut text whose top left corner is at x, y into words and runs of punctuation."""
    features = []
    for row, line in enumerate(text.split("\n")):
        for run in _RUNS.finditer(line):
            width = CHARACTER_WIDTH * len(run[0])
            looks = {"COLOR": color, "HEIGHT": TEXT_HEIGHT, "WIDTH": width}
            size = visual_angle(width, distance) * visual_angle(TEXT_HEIGHT, distance)
            location = {
                "KIND": "TEXT",
                "VALUE": "TEXT",
                "SCREEN-X": x + 1 + CHARACTER_WIDTH * run.start() + round(width / 2),
                "SCREEN-Y": y + 6 + LINE_HEIGHT * row,
                "DISTANCE": distance,
                "SIZE": round(size, 2),
            }
            content = {"VALUE": Text(run[0]), "TEXT": TRUE}
            features.append(Feature("TEXT", location | looks, content | looks))
    return features


def centred(text: str, x: int, y: int) -> tuple[int, int]:
    """Return the top left corner that puts the centre of a line of text at x, y."""
    return x - 1 - round(CHARACTER_WIDTH * len(text) / 2), y - 6
