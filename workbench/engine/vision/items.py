"""What a task can put on the screen: text, lines, buttons, images, shapes and its own features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import atan, degrees
from typing import NamedTuple

from workbench.engine.vision.features import (
    CHARACTER_WIDTH,
    FONT_SIZE,
    LINE_HEIGHT,
    Feature,
    box_feature,
    font_metrics,
    text_features,
)
from workbench.language.values import NUMBERS, TRUE, Slots, Text, Value, show

_UNSIZED = 10  # Pixels: how large a feature without a size is drawn.


class View(NamedTuple):
    """What an item's features depend on, apart from the item."""

    x: int  # The top left corner of its window.
    y: int
    distance: int  # From the eyes, in pixels.
    word_characters: str = ""  # Punctuation that counts as part of a word.


class Drawing(NamedTuple):
    """How an item looks, in pixels of the screen. A line runs from x, y by its width and height."""

    text: str
    x: float
    y: float
    color: str
    shape: str  # Text, line, button, image, or the kind of a shape or a feature.
    width: float
    height: float
    font_size: int = FONT_SIZE


@dataclass(eq=False)
class ScreenItem:
    """One thing in a window. Its place is in pixels from the window's top left corner."""

    slots: Slots = field(default_factory=dict, kw_only=True)  # Added to each of its features.
    _view: View | None = field(default=None, init=False, repr=False)
    _features: list[Feature] = field(default_factory=list, init=False, repr=False)

    def features(self, view: View) -> list[Feature]:
        """Return what a model sees of it. A task shows the same item often, so they are kept."""
        if view is not self._view:
            if view != self._view:
                found, slots = self._lay_out(view), self.slots
                self._features = [f.with_slots(slots) for f in found] if slots else list(found)
            self._view = view
        return self._features

    def forget_features(self) -> None:
        self._view = None

    def drawing(self, left: int = 0, top: int = 0) -> Drawing:
        """Return how it looks in a window whose top left corner is at the given place."""
        raise NotImplementedError

    def _lay_out(self, view: View) -> Sequence[Feature]:
        raise NotImplementedError


@dataclass(eq=False)
class TextItem(ScreenItem):
    text: str
    x: int = 0
    y: int = 0
    color: str = "BLACK"
    font_size: int = FONT_SIZE

    def drawing(self, left: int = 0, top: int = 0) -> Drawing:
        step, _, line_height = font_metrics(self.font_size)
        lines = self.text.split("\n")
        size = step * max(map(len, lines)), line_height * len(lines)
        color = self.color.lower()
        return Drawing(self.text, left + self.x, top + self.y, color, "text", *size, self.font_size)

    def _lay_out(self, view: View) -> Sequence[Feature]:
        x, y = view.x + self.x, view.y + self.y
        return text_features(
            self.text, x, y, self.color, view.distance, self.font_size, view.word_characters
        )


@dataclass(eq=False)
class LineItem(ScreenItem):
    start: tuple[int, int]
    end: tuple[int, int]
    color: str = "BLACK"

    def drawing(self, left: int = 0, top: int = 0) -> Drawing:
        (x1, y1), (x2, y2) = self.start, self.end
        return Drawing("", left + x1, top + y1, self.color.lower(), "line", x2 - x1, y2 - y1)

    def _lay_out(self, view: View) -> Sequence[Feature]:
        return (_line_feature(*self.start, *self.end, self.color, view),)


@lru_cache(maxsize=10_000, typed=True)
def _line_feature(x1: int, y1: int, x2: int, y2: int, color: str, view: View) -> Feature:
    angle = 90 if y1 == y2 else -round(degrees(atan((x2 - x1) / (y2 - y1))))
    # ACT-R adds the window's x, not its y, to the line's screen-y.
    centre = view.x + (x1 + x2) // 2, view.x + (y1 + y2) // 2
    ends: Slots = {
        "END1-X": view.x + x1,
        "END1-Y": view.y + y1,
        "END2-X": view.x + x2,
        "END2-Y": view.y + y2,
    }
    size = abs(x2 - x1), abs(y2 - y1)
    content = {"VALUE": angle, "LINE": TRUE, **ends}
    return box_feature("LINE", angle, centre, size, color, view.distance, content)


@dataclass(eq=False)
class ButtonItem(ScreenItem):
    text: str = ""
    x: int = 0
    y: int = 0
    width: int = 60
    height: int = 18
    color: str = "GRAY"
    action: Callable[[], object] | None = None

    def drawing(self, left: int = 0, top: int = 0) -> Drawing:
        size = self.width, self.height
        return Drawing(self.text, left + self.x, top + self.y, self.color.lower(), "button", *size)

    def _lay_out(self, view: View) -> list[Feature]:
        x, y = centre = _centre(self, view)
        content: Slots = {"VALUE": Text(self.text), "OVAL": TRUE} if self.text else {"OVAL": TRUE}
        size = self.width, self.height
        features = [box_feature("OVAL", "OVAL", centre, size, self.color, view.distance, content)]
        lines = self.text.split("\n")
        for row, line in enumerate(lines):
            left = x - round(CHARACTER_WIDTH * len(line) / 2) - 1
            top = y + LINE_HEIGHT * row - LINE_HEIGHT * len(lines) // 2
            features += text_features(
                line, left, top, "BLACK", view.distance, FONT_SIZE, view.word_characters
            )
        return features


@dataclass(eq=False)
class ImageItem(ScreenItem):
    """A model sees only its `text`. Its `action` gets the place of a click within it."""

    text: str
    file: str = ""
    x: int = 0
    y: int = 0
    width: int = 50
    height: int = 50
    action: Callable[[int, int], object] | None = None
    clickable: bool = True

    def drawing(self, left: int = 0, top: int = 0) -> Drawing:
        size = self.width, self.height
        return Drawing(self.text, left + self.x, top + self.y, "gray", "image", *size)

    def _lay_out(self, view: View) -> list[Feature]:
        content = {"VALUE": Text(self.text), "IMAGE": TRUE}
        centre, size = _centre(self, view), (self.width, self.height)
        return [box_feature("IMAGE", "IMAGE", centre, size, None, view.distance, content)]


@dataclass(eq=False)
class ShapeItem(ScreenItem):
    """A filled shape. Its name is the `kind` of its location and the `value` of both chunks."""

    shape: str
    x: int = 0
    y: int = 0
    width: int = 30
    height: int = 30
    color: str = "BLACK"

    def drawing(self, left: int = 0, top: int = 0) -> Drawing:
        color, shape = self.color.lower(), self.shape.lower()
        return Drawing("", left + self.x, top + self.y, color, shape, self.width, self.height)

    def _lay_out(self, view: View) -> list[Feature]:
        shape, centre, size = self.shape, _centre(self, view), (self.width, self.height)
        seen = box_feature(shape, shape, centre, size, self.color, view.distance, {"VALUE": shape})
        return [replace(seen, kind="VISUAL-OBJECT")]


@dataclass(eq=False)
class FeatureItem(ScreenItem):
    """A feature with whatever slots a task gives it. Its place is on the screen, not a window."""

    location: Slots
    content: Slots
    kind: str = "CHUNK"  # The chunk types of the object and the location, which name their chunks.
    location_kind: str = "CHUNK"
    written: tuple[str, ...] = ()  # Its slots as they were given, which `print-visicon` follows.

    def drawing(self, left: int = 0, top: int = 0) -> Drawing:
        slots = self.location | self.content
        sides: list[Value] = [slots.get("WIDTH"), slots.get("HEIGHT")]
        width, height = (side if type(side) in NUMBERS else _UNSIZED for side in sides)
        x, y = self.location["SCREEN-X"] - width / 2, self.location["SCREEN-Y"] - height / 2
        kind = show(slots.get("KIND", "FEATURE"), False)
        color = show(slots.get("COLOR", "BLACK"), False)
        text = show(slots["VALUE"], False) if "VALUE" in slots else ""
        return Drawing(text, x, y, color.lower(), kind.lower(), width, height)

    def _lay_out(self, view: View) -> list[Feature]:
        traits = self.location | self.content
        return [Feature(self.kind, self.location, self.content, traits, self.location_kind)]


def _centre(box: ButtonItem | ImageItem | ShapeItem, view: View) -> tuple[int, int]:
    return view.x + box.x + round(box.width / 2), view.y + box.y + round(box.height / 2)
