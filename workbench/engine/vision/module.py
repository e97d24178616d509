"""Finding locations, shifting attention, and noticing that the screen has changed."""

from collections.abc import Sequence
from math import radians, tan
from typing import ClassVar

from workbench.engine.chunks import EMPTY, Tests
from workbench.engine.clock import MIN, Event, ms
from workbench.engine.module import Core, Module, Service, constants, slots
from workbench.engine.trace import HIGH, LOW, MEDIUM
from workbench.engine.vision.features import Feature, eye_distance
from workbench.engine.vision.visicon import Sight, Visicon, is_place
from workbench.language.architecture import BufferKind
from workbench.language.values import TRUE, Slots, Value, show

COLORS = """black white gray light-gray dark-gray red green blue light-blue cyan magenta yellow pink
purple brown dark-red dark-green dark-blue dark-cyan dark-magenta dark-yellow"""

_COMMANDS = ("MOVE-ATTENTION", "CLEAR", "CLEAR-SCENE-CHANGE", "CLEAR-ALL-FINSTS")
_STAGES = dict.fromkeys(("MODALITY", "PREPARATION", "PROCESSOR", "EXECUTION"), ("FREE", "BUSY"))
_LOCATION = "screen-x screen-y distance kind color value height width size"
_OBJECT = "screen-pos value status color height width"
_LINE_ENDS = " end1-x end1-y end2-x end2-y"
_DEFAULT_SEARCH: Tests = (("=", "SCREEN-X", "LOWEST"), ("=", ":ATTENDED", "NEW"))
_AUTO_ATTEND_MS = _CLEAR_MS = 50


class Vision(Module):
    NAME = "VISION"
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "VISUAL-LOCATION": BufferKind({"ATTENDED": (TRUE, None, "NEW")}, (":ATTENDED", ":NEAREST")),
        "VISUAL": BufferKind(
            {
                **_STAGES,
                "SCENE-CHANGE": (TRUE, None),
                "LAST-COMMAND": ("NONE", "FIND-LOCATION", *_COMMANDS),
            },
            commands=_COMMANDS,
        ),
    }
    CHUNK_TYPES: ClassVar[dict[str, Slots]] = {
        "VISUAL-LOCATION": slots(_LOCATION),
        "LINE-LOCATION": slots(_LOCATION + _LINE_ENDS),
        "SET-VISLOC-DEFAULT": slots(_LOCATION) | {"SET-VISLOC-DEFAULT": TRUE},
        "VISUAL-OBJECT": slots(_OBJECT),
        "TEXT": slots(_OBJECT, text=TRUE),
        "OVAL": slots(_OBJECT, oval=TRUE),
        "LINE": slots(_OBJECT + _LINE_ENDS, line=TRUE),
        "MOVE-ATTENTION": slots("screen-pos scale", cmd="MOVE-ATTENTION"),
        "CLEAR-SCENE-CHANGE": slots(cmd="CLEAR-SCENE-CHANGE"),
        "CLEAR-ALL-FINSTS": slots(cmd="CLEAR-ALL-FINSTS"),
    }
    CHUNKS: ClassVar[dict[str, Slots]] = (
        constants(COLORS, "COLOR")
        | constants("move-attention start-tracking assign-finst", "CMD")
        | constants("clear-scene-change clear-all-finsts", "CMD")
        | constants("""find-location new current current-x current-y current-distance lowest
            highest clockwise counterclockwise text line oval box char-primitive""")
    )

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.where, self.what = core.buffers["VISUAL-LOCATION"], core.buffers["VISUAL"]
        self.where.copying = True
        self.visicon = Visicon(core)
        self.requests["VISUAL-LOCATION"] = Service(start=self._find)
        self.requests["VISUAL"] = Service(start=self._obey)
        self.commands["SET-VISLOC-DEFAULT"] = self._set_default_search
        self.commands["ATTEND-VISUAL-COORDINATES"] = self._rest_attention
        params = self.params
        self.distance = eye_distance(params)
        self._radius = 2 * self.distance * tan(radians(params.visual_movement_tolerance / 2))
        self._latency_ms = ms(params.visual_attention_latency)
        self._onset_span_ms = ms(params.visual_onset_span)
        unstuff = params.unstuff_visual_location
        self._unstuff_ms = self._onset_span_ms if unstuff is True else ms(unstuff)
        self.reset()

    def reset(self) -> None:
        self.visicon.reset()
        self.held = False  # Set while a rule with a visual request waits to fire.
        self._next_screen: Sequence[Feature] | None = None
        self._update_queued = False
        self._default_search = _DEFAULT_SEARCH
        self._place: Slots | None = None  # Where attention rests, and that chunk's name.
        self._place_name = ""
        self._attended: Sight | None = None
        self._located: Sight | None = None
        self._stuffed: Slots | None = None
        self._unstuffing: Event | None = None
        self._scene_changed_at: int | None = None
        self._preparing = self._processing = self._executing = False
        self._last_command = "NONE"

    def _set_default_search(self, *tests: tuple[str, str, Value]) -> None:
        self._default_search = tuple(test for test in tests if test[1] != "SET-VISLOC-DEFAULT")

    def _rest_attention(self, x: float, y: float) -> None:
        self._place = {"SCREEN-X": x, "SCREEN-Y": y, "DISTANCE": self.distance}
        self._place_name = self.names.new("VISUAL-LOCATION")
        self.names.made[self._place_name] = self._place

    # The screen

    def show(self, features: Sequence[Feature]) -> None:
        """Replace everything on the screen."""
        self._next_screen = features
        self._queue_update(-100)

    def release(self) -> None:
        """Let through a change of screen that was held back."""
        self.held = False
        if self._next_screen is not None:
            self._queue_update(MIN)

    def _queue_update(self, priority: int) -> None:
        if not (self._update_queued or self.held):
            self._update_queued = True
            self.clock.after(0, self._update, None, priority)

    def _update(self, _: None) -> None:
        clock, visicon, features = self.clock, self.visicon, self._next_screen
        self._update_queued = False
        clock.log(HIGH, self.NAME, "proc-display")
        if self.held or features is None:
            return
        self._next_screen = None
        # Every feature is replaced, which passes any :scene-change-threshold.
        self._scene_changed_at = clock.now if features or visicon.sights else None
        visicon.replace(features)
        place = self._place
        if place and not self._executing and (self._attended or visicon.near(place, self._radius)):
            self._executing = self.what.busy = True
            clock.after(self.random.vary(self._latency_ms), self._encode, False)
        self._stuff()
        clock.log(MEDIUM, self.NAME, "visicon-update")

    def _stuff(self) -> None:
        where = self.where
        replace = self.params.overstuff_visual_location and self._is_stuffed()
        if where.chunk is not EMPTY and not replace:
            return
        if sight := self.visicon.find(self._default_search, self._place):
            if replace:
                where.erase()
            self.set_buffer(where, sight.location, sight.name, False)
            self._located, self._stuffed = sight, sight.location
            if self.params.unstuff_visual_location is not False:
                self.clock.cancel(self._unstuffing)
                self._unstuffing = self.clock.maintain(
                    self._unstuff_ms, self._queue_unstuffing, None, 0, self._is_stuffed
                )

    def _is_stuffed(self) -> bool:
        return self.where.chunk is self._stuffed and not self.where.requested

    def _queue_unstuffing(self, _: None) -> None:
        self.clock.after(0, self._unstuff)

    def _unstuff(self, _: None) -> None:
        self.clock.log(HIGH, self.NAME, "ERASE-BUFFER VISUAL-LOCATION")
        self.where.erase()

    # Where

    def _find(self, tests: Tests) -> None:
        clock, where = self.clock, self.where
        if ("=", "SET-VISLOC-DEFAULT", TRUE) in tests:
            clock.log(MEDIUM, self.NAME, "Set-visloc-default")
            self._set_default_search(*tests)
            return
        clock.log(MEDIUM, self.NAME, "Find-location")
        self._last_command = "FIND-LOCATION"
        sight = self.visicon.find(tests, self._place)
        where.error = sight is None
        if sight is None:
            where.fail()
            clock.then(self._announce_failure)
            return
        self.set_buffer(where, sight.location, sight.name, True)
        self._located = sight
        if self.params.auto_attend:
            if clock.trace:
                clock.log(HIGH, self.NAME, f"automatically attending VISICON-ID{sight.number}")
            self._processing = self.what.busy = True
            clock.after(_AUTO_ATTEND_MS, self._auto_attend, where.chunk_name)

    def _announce_failure(self, _: None) -> None:
        self.clock.log(LOW, self.NAME, "find-loc-failure")

    def _auto_attend(self, location: str) -> None:
        if self.clock.trace:
            self.clock.log(MEDIUM, self.NAME, f"Move-attention {location}")
        self._move_attention(location)

    # What

    def _obey(self, request: Slots) -> None:
        clock = self.clock
        command = request.get("CMD") or ("CLEAR" if "CLEAR" in request else None)
        if command == "MOVE-ATTENTION":
            location = request.get("SCREEN-POS")
            if clock.trace:
                scale = show(request.get("SCALE"))
                clock.log(HIGH, self.NAME, f"Move-attention {show(location)} {scale}")
            self._move_attention(location)
        elif command == "CLEAR":
            clock.log(LOW, self.NAME, "CLEAR")
            self._place = self._attended = self._scene_changed_at = None
            self.where.error = self.what.error = False
            self._preparing = self.what.busy = True
            self._last_command = command
            clock.after(_CLEAR_MS, self._finish_clearing)
        elif command == "CLEAR-SCENE-CHANGE":
            clock.log(MEDIUM, self.NAME, command)
            self._scene_changed_at = None
        elif command == "CLEAR-ALL-FINSTS":
            clock.log(MEDIUM, self.NAME, command)
            self.visicon.finsts.clear()
        else:
            clock.warn(f"Invalid command {show(command)} sent to the visual buffer")

    def _finish_clearing(self, _: None) -> None:
        self.clock.log(HIGH, self.NAME, "CHANGE-STATE LAST NONE PREP FREE PROC FREE")
        self._preparing = self._processing = False
        self.what.busy = self._executing
        self._last_command = "NONE"

    def _move_attention(self, location: Value) -> None:
        clock, place = self.clock, self.core.slots_of(location)
        if self._executing:
            now = show(clock.now / 1000)
            clock.warn(f"Attention shift requested at {now} while one was already in progress.")
        elif not is_place(place):
            clock.warn(
                f"Invalid chunk {show(location)} in move-attention request: it has no position."
            )
        else:
            self._place, self._place_name, self._attended = place, location, None
            self._executing = self._processing = self.what.busy = True
            self.what.error = False
            self._last_command = "MOVE-ATTENTION"
            clock.after(self.random.vary(self._latency_ms), self._encode, True)

    def _encode(self, requested: bool) -> None:
        clock, what, place, name = self.clock, self.what, self._place, self._place_name
        if clock.trace:
            clock.log(MEDIUM, self.NAME, f"Encoding-complete {name} NIL")
        self._executing = self._processing = False
        what.busy = self._preparing
        self._attended = sight = self.visicon.at(place, self._radius) if place else None
        what.error = sight is None
        if sight is None:
            what.fail(requested)
            clock.maintain(0, self._announce_nothing)
            return
        self.visicon.mark(sight)
        seen = {**sight.feature.content, "SCREEN-POS": self.names.aliases.get(name, name)}
        self.set_buffer(what, seen, self.names.new(sight.feature.kind), requested)

    def _announce_nothing(self, _: None) -> None:
        self.clock.log(MEDIUM, self.NAME, "No visual-object found")

    def query(self, buffer: str, name: str) -> Value:
        if name == "ATTENDED":
            here = self.where.chunk is not EMPTY and self._located in self.visicon.sights
            return self.visicon.status(self._located) if here and self._located else "NONE"
        if name == "SCENE-CHANGE":
            since = self._scene_changed_at
            fresh = since is not None and self.clock.now - since <= self._onset_span_ms
            return TRUE if fresh else None
        if name == "LAST-COMMAND":
            return self._last_command
        stages = {"PREPARATION": self._preparing, "PROCESSOR": self._processing}
        stages |= {"EXECUTION": self._executing, "MODALITY": self.what.busy}
        return "BUSY" if stages[name] else "FREE"

    def holds(self, buffer: str, name: str, value: Value) -> bool:
        answer = self.query(buffer, name)
        return bool(answer == value or (value is None and answer == "NEW"))
