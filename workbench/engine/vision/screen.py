"""The screen: windows of items, and how a change to them reaches the visicon."""

from collections.abc import Callable, Iterable, Sequence
from typing import Final

from workbench.engine.chunks import modified
from workbench.engine.module import Core
from workbench.engine.vision.features import Feature, area
from workbench.engine.vision.items import (
    ButtonItem,
    Drawing,
    FeatureItem,
    ImageItem,
    ScreenItem,
    View,
)
from workbench.engine.vision.visicon import Visicon, VisiconEntry, is_place
from workbench.errors import SimulationError
from workbench.language.values import NUMBERS, TRUE, Slots, Text, Value, show

_POSITION: Final = ("SCREEN-X", "SCREEN-Y", "DISTANCE")


class Window:
    """ACT-R's experiment window. A model sees it from `Display.install` until its next reset."""

    def __init__(
        self,
        title: str = "",
        x: int = 300,
        y: int = 300,
        width: int = 300,
        height: int = 300,
        visible: bool = True,
    ) -> None:
        self.title, self.visible = title, visible
        self.x, self.y, self.width, self.height = x, y, width, height
        self.items: Sequence[ScreenItem] = ()  # Replaced, never changed in place.
        self.display: Display | None = None
        self.view = View(x, y, 0)

    def add(self, *items: ScreenItem) -> None:
        distinct = items if len(items) == 1 else tuple(dict.fromkeys(items))
        new = [item for item in distinct if item not in self.items]
        self.items = [*self.items, *new]
        if self.display:
            self.display.update(self, (), new)

    def remove(self, *items: ScreenItem) -> None:
        self.items = [item for item in self.items if item not in items]
        if self.display:
            self.display.update(self, items, ())

    def show(self, items: Sequence[ScreenItem]) -> None:
        """Replace all that is in the window."""
        self.items = items
        if self.display:
            self.display.update(self, None, items)

    def clear(self) -> None:
        self.show(())

    def change(self, item: ScreenItem, **changes: Value) -> bool:
        """Change fields of an item, which stays the same thing for a model.

        Like ACT-R, do nothing and return False if the change would add or remove a feature, or
        if the item is text of several words.
        """
        before = {name: getattr(item, name) for name in changes}
        count = len(item.features(self.view))
        _assign(item, changes)
        features = item.features(self.view)
        if len(features) != count or count > (2 if isinstance(item, ButtonItem) else 1):
            _assign(item, before)
            return False
        if self.display and item in self.items:
            self.display.modify(item, features)
        return True

    def close(self) -> None:
        if self.display:
            self.display.uninstall(self)
        self.clear()

    def item_at(self, x: float, y: float) -> ButtonItem | ImageItem | None:
        """Return what a click at a place in the window hits. Of several, it is the last added."""
        if 0 <= x <= self.width and 0 <= y <= self.height:
            for item in reversed(self.items):
                if (
                    isinstance(item, ButtonItem) or (isinstance(item, ImageItem) and item.clickable)
                ) and (0 <= x - item.x <= item.width and 0 <= y - item.y <= item.height):
                    return item
        return None

    def click(self, x: float, y: float) -> None:
        item = self.item_at(x, y)
        if isinstance(item, ButtonItem):
            if item.action:
                item.action()
            elif self.display:
                self.display.warn_of_click("Button with no valid action clicked")
        elif item is not None:
            across, down = round(x - item.x), round(y - item.y)
            if item.action:
                item.action(across, down)
            elif self.display:
                self.display.warn_of_click(
                    f'Image "{item.text}" with no valid action clicked at position {across},{down}'
                )


def _assign(item: ScreenItem, values: Slots) -> None:
    for name, value in values.items():
        setattr(item, name, value)
    item.forget_features()


class Display:
    """All that is before a model: its windows, and the features that are in none."""

    def __init__(
        self, core: Core, visicon: Visicon, distance: int, process: Callable[[None], None]
    ) -> None:
        self._core, self._visicon, self._process = core, visicon, process
        self._distance = distance
        self.windows: list[Window] = []
        self.features: dict[str, FeatureItem] = {}  # By their ids.
        self.cursor: FeatureItem | None = None  # If the model can see it.
        self.word_characters = ""
        self.last_click: tuple[int, float, float] | None = None  # Its time, x and y.

    def reset(self) -> None:
        for window in self.windows:
            window.display = None
        self.windows.clear()
        self.features.clear()
        self.word_characters = ""
        self.last_click = self.cursor = None

    def add_word_characters(self, *characters: str) -> None:
        """Let punctuation count as part of a word, in text that is shown from now on."""
        self.word_characters += "".join(characters)

    def drawings(self) -> list[Drawing]:
        """Return how everything on the screen looks, from the back to the front."""
        framed = [item.drawing(each.x, each.y) for each in self.windows for item in each.items]
        return framed + [item.drawing() for item in self.features.values()]

    # Windows

    def install(self, window: Window) -> None:
        """Let the model see a window, and give it the keyboard and the microphone."""
        if window.display is self:
            return
        if window.display:
            window.display.uninstall(window)
        window.display = self
        self.windows.append(window)
        devices = self._core.devices
        devices.add("KEYBOARD")
        devices.add("MICROPHONE")
        if self._core.params.needs_mouse:
            devices.add("MOUSE")
        if window.items:
            self.update(window, (), sorted(window.items, key=lambda item: item.drawing()[1:3]))

    def uninstall(self, window: Window) -> None:
        if window.display is self:
            self.update(window, None, ())
            self.windows.remove(window)
            window.display = None

    def click(self, x: float, y: float) -> None:
        """Pass a click at a place on the screen to the windows."""
        self.last_click = self._core.clock.now, x, y
        for window in self.windows[:]:
            window.click(x - window.x, y - window.y)

    def warn_of_click(self, problem: str) -> None:
        clock = self._core.clock
        clock.alert(f"{problem} at time {show(clock.now / 1000)}.")

    def update(
        self,
        window: Window | None,
        removed: Sequence[ScreenItem] | None,
        added: Sequence[ScreenItem],
    ) -> None:
        """Take some of a window's items off the screen, or with None all, and put others on."""
        visicon = self._visicon
        before = visicon.entries if visicon.coming is None else visicon.coming
        entries = []
        for entry in before:
            if entry.window is not window or (removed is not None and entry.item not in removed):
                entries.append(entry)
        has_changed = len(entries) < len(before)
        if added:
            view = self._view(window)
            for item in added:
                for feature in item.features(view):
                    entries.append(visicon.new_entry(feature, item, window))
                    has_changed = True
        if has_changed:
            self._plan(entries)

    def modify(self, item: ScreenItem, features: list[Feature]) -> None:
        """Give an item's entries new features, at the next update of the visicon."""
        visicon = self._visicon
        entries = visicon.entries[:] if visicon.coming is None else visicon.coming
        own = sorted((e for e in entries if e.item is item), key=lambda entry: entry.number)
        visicon.modifications.update(zip(own, features, strict=False))
        if own:
            self._plan(entries)

    def _plan(self, entries: list[VisiconEntry]) -> None:
        if self._visicon.coming is None:
            self._core.clock.after(0, self._process, None, -100)
        self._visicon.coming = entries

    def _view(self, window: Window | None) -> View:
        if window is None:
            return View(0, 0, self._distance)
        x, y, distance, characters = window.view
        if (
            x != window.x
            or y != window.y
            or distance != self._distance
            or characters != self.word_characters
        ):
            window.view = View(window.x, window.y, self._distance, self.word_characters)
        return window.view

    def show_cursor(self, x: Value, y: Value) -> None:
        """Let the model see the mouse's cursor here."""
        place: Slots = {"SCREEN-X": x, "SCREEN-Y": y, "DISTANCE": self._distance}
        if item := self.cursor:
            _assign(item, {"location": item.location | place})
            self.modify(item, item.features(self._view(None)))
            return
        location: Slots = {"KIND": "CURSOR", "VALUE": "CURSOR", **place, "SIZE": 1.0}
        content: Slots = {"VALUE": Text("mouse"), "CURSOR": TRUE}
        self.cursor = FeatureItem(location, content, "CURSOR", "VISUAL-LOCATION", ("VALUE", "KIND"))
        self.update(None, (), [self.cursor])

    def hide_cursor(self) -> None:
        if self.cursor:
            self.update(None, [self.cursor], ())
            self.cursor = None

    # Features with slots of their own

    def feature(self, description: Iterable[tuple[str, Value]]) -> FeatureItem:
        """Make a feature as `add-visicon-features` does, from slots with one value or two.

        Of two values, the first is the location's and the second the object's.
        """
        given = list(description)
        location, content = _split(given)
        kinds = location.pop("ISA", None), content.pop("ISA", None)
        types = self._core.model.chunk_types
        for kind in kinds:
            if kind is not None and kind not in types:
                raise SimulationError(f"A feature cannot be of the unknown type {show(kind)}.")
        self._check_slots(location | content)
        location = modified({}, types.get(kinds[0], {}) | location)
        content = modified({}, types.get(kinds[1], {}) | content)
        if not is_place(location):
            raise SimulationError("A feature needs numbers for screen-x and screen-y.")
        location.setdefault("DISTANCE", self._distance)
        location.setdefault("SIZE", _size(location))
        if kinds[1] and kinds[1] != kinds[0]:
            location.setdefault("KIND", kinds[1])
        self._make_chunks(location, content)
        written = tuple([slot for slot, _ in given])
        return FeatureItem(location, content, kinds[1] or "CHUNK", kinds[0] or "CHUNK", written)

    def add_features(self, *items: FeatureItem) -> list[str]:
        """Put features on the screen, outside any window, and return their ids."""
        first = self._visicon.made
        ids = [f"VISICON-ID{first + place}" for place in range(len(items))]
        self.features.update(zip(ids, items, strict=True))
        self.update(None, (), items)
        return ids

    def modify_feature(self, name: Value, description: Iterable[tuple[str, Value]]) -> bool:
        """Change slots of a feature. Return whether there is such a feature."""
        if (item := self.features.get(name)) is None:
            return False
        of_location, of_content = _split(description)
        self._check_slots(of_location | of_content)
        location = modified(item.location, of_location)
        if not is_place(location):
            raise SimulationError("A feature needs numbers for screen-x and screen-y.")
        if "SIZE" not in of_location and ("WIDTH" in of_location or "HEIGHT" in of_location):
            location["SIZE"] = _size(location)
        self._make_chunks(of_location, of_content)
        _assign(item, {"location": location, "content": modified(item.content, of_content)})
        self.modify(item, item.features(self._view(None)))
        return True

    def delete_feature(self, name: Value) -> bool:
        if (item := self.features.pop(name, None)) is None:
            return False
        self.update(None, (item,), ())
        return True

    def delete_all_features(self) -> None:
        """Empty the visicon. As in ACT-R, the model no longer sees what is in windows either."""
        self.features.clear()
        self._plan([])

    def _check_slots(self, slots: Slots) -> None:
        for slot in slots:
            if slot.startswith(":"):
                raise SimulationError(f"{slot.lower()} is not supported in a feature. Remove it.")

    def _make_chunks(self, *chunks: Slots) -> None:
        core = self._core
        symbols = [value for chunk in chunks for value in chunk.values() if type(value) is str]
        for symbol in symbols:
            core.note_symbol(symbol)
        core.create_missing_chunks(symbols)


def _split(description: Iterable[tuple[str, Value]]) -> tuple[Slots, Slots]:
    """Return the slots of a feature's location, and those of its object."""
    location: Slots = {}
    content: Slots = {}
    for slot, value in description:
        if isinstance(value, tuple) and len(value) == 2:
            for chunk, part in zip((location, content), value, strict=True):
                if part is not None:
                    chunk[slot] = part
        else:
            location[slot] = value
            if slot not in _POSITION:
                content[slot] = value
    return location, content


def _size(location: Slots) -> float:
    sides: list[Value] = [location.get(slot) for slot in ("WIDTH", "HEIGHT", "DISTANCE")]
    if all(type(side) in NUMBERS for side in sides) and sides[2]:
        return area(sides[0], sides[1], sides[2])
    return 1.0
