"""The vision module: what models may ask of it, and how a change of screen reaches it."""

from typing import ClassVar, Final

from workbench.engine.clock import MIN
from workbench.engine.module import (
    STAGE_QUERIES,
    Core,
    Module,
    Service,
    constants,
    slots,
    stage_state,
)
from workbench.engine.parameters import ParameterGroup
from workbench.engine.trace import HIGH, MEDIUM
from workbench.engine.vision.attention import Attention
from workbench.engine.vision.parameters import VisionParameters
from workbench.engine.vision.screen import Display
from workbench.engine.vision.search import REQUEST_PARAMETERS
from workbench.engine.vision.tracking import Tracking
from workbench.engine.vision.visicon import Visicon, position
from workbench.engine.vision.what import COMMANDS, What
from workbench.engine.vision.where import Where
from workbench.language.architecture import BufferKind
from workbench.language.values import TRUE, Slots, Value

COLORS: Final = """black white gray light-gray dark-gray red green blue light-blue cyan magenta
yellow pink purple brown dark-red dark-green dark-blue dark-cyan dark-magenta dark-yellow"""

_LOCATION: Final = "screen-x screen-y distance kind color value height width size"
_OBJECT: Final = "screen-pos value status color height width"
_LINE_ENDS: Final = " end1-x end1-y end2-x end2-y"


class Vision(Module):
    NAME = "VISION"
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {"Vision": VisionParameters}
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "VISUAL-LOCATION": BufferKind(
            "Where something is on the screen. A request looks for a place.",
            {"ATTENDED": (TRUE, None, "NEW")},
            REQUEST_PARAMETERS,
            slots=tuple(slots(_LOCATION)),
            stuffed=True,
        ),
        "VISUAL": BufferKind(
            "What the model sees where it attends. A request moves its attention.",
            {
                **STAGE_QUERIES,
                "SCENE-CHANGE": (TRUE, None),
                "LAST-COMMAND": ("NONE", "FIND-LOCATION", "SET-VISLOC-DEFAULT", *COMMANDS),
            },
            commands=COMMANDS,
            slots=(*slots(_OBJECT), "TEXT"),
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
        "START-TRACKING": slots(cmd="START-TRACKING"),
        "MOVE-ATTENTION": slots("screen-pos scale", cmd="MOVE-ATTENTION"),
        "ASSIGN-FINST": slots("object location", cmd="ASSIGN-FINST"),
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
        self.visicon = Visicon(core)
        self._attention = attention = Attention(self, self.visicon)
        self._tracking = Tracking(self, self.visicon, attention)
        what = What(core, self.visicon, attention, self._tracking)
        self._where = where = Where(self, self.visicon, attention)
        self.distance = attention.distance
        self.screen = Display(core, self.visicon, self.distance, self._process)
        self.requests["VISUAL-LOCATION"] = Service(where.accept, where.find)
        self.requests["VISUAL"] = Service(what.accept, what.obey)
        self.commands["SET-VISLOC-DEFAULT"] = where.set_default
        self.commands["ADD-WORD-CHARACTERS"] = self.screen.add_word_characters
        self.commands["ATTEND-VISUAL-COORDINATES"] = attention.rest_at
        self.finish_encoding = attention.finish_encoding
        self.reset()

    def configure(self) -> None:
        self.visicon.configure(self.params)
        self._attention.configure(self.params)
        self._where.configure(self.params)

    def reset(self) -> None:
        self.visicon.reset()
        self._attention.reset()
        self._where.reset()
        self.screen.reset()

    @property
    def focus(self) -> tuple[float, float] | None:
        """Where attention rests or is moving to, in pixels."""
        place = self._attention.place
        return None if place is None else position(place)

    def remove_finsts(self, set_new: bool = False, restuff: bool = False) -> None:
        """The command `remove-visual-finsts`."""
        self.visicon.finsts.clear()
        for entry in self.visicon.entries:
            entry.was_attended = False
            if set_new:
                entry.onset = self.clock.now
        if restuff and not self._attention.tracked:
            self._where.stuff()

    def release(self) -> None:
        """Let through a change of screen that was held back."""
        self.visicon.held = False
        if self.visicon.coming is not None:
            self.clock.after(0, self._update, None, MIN)

    def _process(self, _: None) -> None:
        if self.clock.trace:
            self.clock.log(HIGH, self.NAME, "proc-display")
        self._update(None)

    def _update(self, _: None) -> None:
        clock, entries = self.clock, self.visicon.coming
        if self.visicon.held or entries is None:
            return
        self.visicon.update(entries)
        if tracked := self._attention.tracked:
            self._tracking.follow(tracked)
        self._attention.look_again()
        if not self._attention.tracked:
            self._where.stuff()
        if clock.trace:
            clock.then(self._announce_update)

    def _announce_update(self, _: None) -> None:
        self.clock.log(MEDIUM, self.NAME, "visicon-update")

    def query(self, buffer: str, name: str) -> Value:
        attention = self._attention
        if name == "ATTENDED":
            return self._where.attended()
        if name == "SCENE-CHANGE":
            return TRUE if self.visicon.has_just_changed() else None
        if name == "LAST-COMMAND":
            return attention.last_command
        return stage_state(
            name,
            attention.buffer.busy,
            attention.preparing,
            attention.processing,
            attention.executing,
        )

    def holds(self, buffer: str, name: str, value: Value) -> bool:
        answer = self.query(buffer, name)
        return bool(answer == value or (value is None and answer == "NEW"))
