"""Tracking: both visual buffers follow the attended object as it moves or changes."""

from typing import Final

from workbench.engine.chunks import EMPTY
from workbench.engine.module import Module
from workbench.engine.trace import HIGH, MEDIUM
from workbench.engine.vision.attention import Attention
from workbench.engine.vision.visicon import Visicon, VisiconEntry
from workbench.language.values import Slots

_PRIORITY: Final = 10


class Tracking:
    def __init__(self, vision: Module, visicon: Visicon, attention: Attention) -> None:
        self._visicon, self._attention = visicon, attention
        self._clock, self._names = vision.clock, vision.names
        self._where, self._what = vision.core.buffers["VISUAL-LOCATION"], attention.buffer
        self._location = ""  # The name of the location chunk that is kept up to date.

    def start(self, _: Slots) -> None:
        attention = self._attention
        self._clock.log(MEDIUM, "VISION", "START-TRACKING")
        if attention.seen is None:
            self._clock.alert("Request to track object but nothing is currently being attended.")
            return
        self._location = ""
        attention.tracked = attention.seen
        attention.executing = self._what.busy = True
        self.follow(attention.seen)

    def follow(self, entry: VisiconEntry) -> None:
        """Bring the buffers up to date with the tracked object, or stop if it has gone."""
        clock, where, names = self._clock, self._where, self._names
        if entry not in self._visicon.entries:
            self._attention.lose_track(self._location)
            clock.log(HIGH, "VISION", "CLEAR-BUFFER VISUAL")
            self._what.clear()
            return
        self._attention.follow(entry)
        names.origins[entry.name] = entry
        names.made[entry.name] = entry.feature.location
        if where.chunk is EMPTY:
            clock.after(0, self._set_location, entry, _PRIORITY)
        elif where.chunk_name == self._location or (
            not self._location and names.origin(where.chunk_name) is entry
        ):
            self._location = where.chunk_name
            clock.after(0, self._modify_location, entry, _PRIORITY)
        name = names.new(entry.feature.kind)
        names.origins[name] = entry
        if self._what.chunk is EMPTY:
            clock.after(0, self._set_object, (entry, name), _PRIORITY)
        else:
            clock.after(0, self._modify_object, entry, _PRIORITY)

    def _object(self, entry: VisiconEntry) -> Slots:
        where = self._where
        is_there = where.chunk is not EMPTY and where.chunk_name == self._location
        return {"SCREEN-POS": where.chunk_name if is_there else entry.name, **entry.feature.content}

    def _set_location(self, entry: VisiconEntry) -> None:
        self._clock.log(HIGH, "VISION", f"SET-BUFFER-CHUNK VISUAL-LOCATION {entry.name} NIL")
        # A copy, or it would be taken for a stuffed location, and withdrawn.
        self._where.put(entry.feature.location.copy(), entry.name, False)
        self._location = self._where.chunk_name

    def _modify_location(self, entry: VisiconEntry) -> None:
        self._clock.log(HIGH, "VISION", "MOD-BUFFER-CHUNK VISUAL-LOCATION")
        self._where.modify(entry.feature.location)
        self._names.rewritten.add(self._where.chunk_name)

    def _set_object(self, named: tuple[VisiconEntry, str]) -> None:
        entry, name = named
        self._clock.log(HIGH, "VISION", f"SET-BUFFER-CHUNK VISUAL {name} NIL")
        self._what.put(self._object(entry), name, False)

    def _modify_object(self, entry: VisiconEntry) -> None:
        self._clock.log(HIGH, "VISION", "MOD-BUFFER-CHUNK VISUAL")
        self._what.modify(self._object(entry))
