"""The visual-location buffer: locations that are asked for, and those that offer themselves."""

from operator import attrgetter
from typing import Final

from workbench.engine.chunks import EMPTY, Tests
from workbench.engine.clock import Event, ms
from workbench.engine.module import Module
from workbench.engine.trace import HIGH, LOW, MEDIUM
from workbench.engine.vision.attention import Attention
from workbench.engine.vision.parameters import VisionParameters
from workbench.engine.vision.search import Finder, LocationSearch, search_for
from workbench.engine.vision.visicon import Visicon, VisiconEntry
from workbench.language.values import Slots, Value

_SERIAL: Final = attrgetter("serial")
_LEFTMOST_NEW: Final = search_for((("=", "SCREEN-X", "LOWEST"), ("=", ":ATTENDED", "NEW")))


class Where:
    def __init__(self, vision: Module, visicon: Visicon, attention: Attention) -> None:
        self._clock, self._names, self._vision = vision.clock, vision.names, vision
        self._visicon, self._attention, self._random = visicon, attention, vision.random
        self._finder = Finder(vision.core, visicon, attention)
        self._buffer = vision.core.buffers["VISUAL-LOCATION"]
        self._buffer.copying = True
        self.reset()

    def configure(self, params: VisionParameters) -> None:
        self._auto_attends, self._overstuffs = params.auto_attend, params.overstuff_visual_location
        unstuff = params.unstuff_visual_location
        span = params.visual_onset_span if unstuff is True else unstuff
        self._unstuff_ms = None if unstuff is False else ms(span)

    def reset(self) -> None:
        self._default = _LEFTMOST_NEW
        self._stuffed: Slots | None = None
        self._unstuffing: Event | None = None

    def set_default(self, *tests: tuple[str, str, Value]) -> None:
        """The command `set-visloc-default`."""
        self._default = search_for(tests)

    def accept(self, tests: Tests) -> None:
        """Take delivery of a request. A new default goes ahead of the instant's other events."""
        if (search := search_for(tests)).sets_default:
            self._clock.after(0, self._change_default, search, 9)

    def _change_default(self, search: LocationSearch) -> None:
        self._clock.log(MEDIUM, "VISION", "Set-visloc-default")
        self._default = search
        self._attention.last_command = "SET-VISLOC-DEFAULT"
        if not self._visicon.held:
            self.stuff()

    def find(self, tests: Tests) -> None:
        clock, buffer, search = self._clock, self._buffer, search_for(tests)
        if search.sets_default:
            return
        if clock.trace:
            clock.log(MEDIUM, "VISION", "Find-location")
        self._attention.last_command = "FIND-LOCATION"
        entries = self._finder.find(search)
        buffer.error = not entries
        if not entries:
            buffer.fail()
            clock.then(self._announce_failure)
            return
        entry = self._random.pick(entries)
        if not self._is_lost(entry):
            self._put(entry, True)
        if self._auto_attends:
            clock.then(self._attend, (entry, buffer.chunk_name))

    def _is_lost(self, entry: VisiconEntry) -> bool:
        """Return whether ACT-R has deleted an entry's location, and if so warn as it does."""
        if entry.is_lost:
            name, alert = f"#:{entry.name}", self._clock.alert
            alert(f"Chunk {name} does not exist in attempt to set CHUNK-VISUAL-TSTAMP.")
            alert(
                f"schedule-set-buffer-chunk called with an invalid chunk name or chunk-spec {name}"
            )
        return entry.is_lost

    def _put(self, entry: VisiconEntry, requested: bool) -> None:
        self._names.origins[entry.name] = entry
        self._vision.set_buffer(self._buffer, entry.feature.location, entry.name, requested)

    def _announce_failure(self, _: None) -> None:
        self._clock.log(LOW, "VISION", "find-loc-failure")

    def _attend(self, found: tuple[VisiconEntry, str]) -> None:
        if self._clock.trace:
            self._clock.log(HIGH, "VISION", f"automatically attending VISICON-ID{found[0].serial}")
        if found[0].is_lost:
            self._clock.alert("Auto-attend failed because visual-location buffer was empty.")
        else:
            self._attention.attend_soon(found[1])

    def stuff(self) -> None:
        """Put a location in the buffer unasked, if there is room for one."""
        buffer, clock = self._buffer, self._clock
        if buffer.chunk is not EMPTY and not (self._overstuffs and self._is_stuffed()):
            return
        if entries := self._finder.find(self._default):
            if len(entries) > 1:
                entries = sorted(entries, key=_SERIAL)
            entry = self._random.pick(entries)
            if self._is_lost(entry):
                return
            if buffer.chunk is EMPTY:
                self._put(entry, False)
            elif buffer.chunk == entry.feature.location:
                entry.is_lost = True  # ACT-R merges the two, and later deletes the chunk.
                return
            else:
                self._overwrite(entry)
            self._stuffed = entry.feature.location
            if self._unstuff_ms is not None:
                clock.cancel(self._unstuffing)
                self._unstuffing = clock.maintain(
                    self._unstuff_ms, self._queue_unstuffing, None, 0, self._is_stuffed
                )

    def _overwrite(self, entry: VisiconEntry) -> None:
        buffer = self._buffer
        self._clock.log(LOW, "VISION", f"OVERWRITE-BUFFER-CHUNK {buffer.name} {entry.name} NIL")
        buffer.erase()
        self._names.origins[entry.name] = entry
        buffer.put(entry.feature.location, entry.name, False)

    def _is_stuffed(self) -> bool:
        return self._buffer.chunk is self._stuffed and not self._buffer.requested

    def _queue_unstuffing(self, _: None) -> None:
        self._clock.after(0, self._unstuff)

    def _unstuff(self, _: None) -> None:
        self._clock.log(HIGH, "VISION", "ERASE-BUFFER VISUAL-LOCATION")
        self._buffer.erase()

    def attended(self) -> Value:
        """The status of the location in the buffer. An empty buffer has none, not even nil."""
        if self._buffer.chunk is EMPTY:
            return "NONE"
        entry = self._names.origin(self._buffer.chunk_name)
        return entry and self._visicon.status(entry)
