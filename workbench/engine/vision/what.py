"""The requests of the visual buffer."""

from collections.abc import Callable
from typing import Final

from workbench.engine.module import Core, command_of
from workbench.engine.trace import LOW, MEDIUM
from workbench.engine.vision.attention import Attention
from workbench.engine.vision.tracking import Tracking
from workbench.engine.vision.visicon import Visicon, is_place
from workbench.language.values import Slots, Value, show

COMMANDS: Final = (
    "MOVE-ATTENTION",
    "CLEAR",
    "CLEAR-SCENE-CHANGE",
    "CLEAR-ALL-FINSTS",
    "ASSIGN-FINST",
    "START-TRACKING",
)


class What:
    def __init__(
        self, core: Core, visicon: Visicon, attention: Attention, tracking: Tracking
    ) -> None:
        self._core, self._clock = core, core.clock
        self._visicon, self._attention = visicon, attention
        self._actions: dict[Value, Callable[[Slots], None]] = {
            "MOVE-ATTENTION": self._move_attention,
            "CLEAR": self._clear,
            "CLEAR-SCENE-CHANGE": self._clear_scene_change,
            "CLEAR-ALL-FINSTS": self._clear_all_finsts,
            "ASSIGN-FINST": self._assign_finst,
            "START-TRACKING": tracking.start,
        }

    def accept(self, request: Slots) -> None:
        """Take delivery of a request, and warn if it will be ignored."""
        self._attention.last_command = command_of(request) or self._attention.last_command
        if self._clock.trace:
            for fault in self._faults(request):
                self._clock.alert(fault)

    def obey(self, request: Slots) -> None:
        if not self._faults(request):
            self._actions[command_of(request)](request)

    def _faults(self, request: Slots) -> list[str]:
        command = command_of(request)
        if command == "MOVE-ATTENTION":
            name = request.get("SCREEN-POS")
            return [] if is_place(self._core.slots_of(name)) else _no_place(name)
        if command is None:
            written = "".join(f"    {slot} {show(value)}\n" for slot, value in request.items())
            return [f"Invalid request sent to the visual buffer\n{written}"]
        if command not in COMMANDS or (command == "CLEAR" and len(request) > 1):
            return [f"Invalid command {show(command)} sent to the visual buffer"]
        if command == "ASSIGN-FINST" and "OBJECT" not in request and "LOCATION" not in request:
            return ["An object or location is required for an assign-finst request"]
        return []

    def _move_attention(self, request: Slots) -> None:
        self._attention.move(request["SCREEN-POS"], request.get("SCALE"))

    def _clear(self, _: Slots) -> None:
        self._clock.log(LOW, "VISION", "CLEAR")
        self._attention.clear()
        self._visicon.changed_at = None
        self._core.buffers["VISUAL-LOCATION"].error = False

    def _clear_scene_change(self, _: Slots) -> None:
        self._clock.log(LOW, "VISION", "CLEAR-SCENE-CHANGE")
        self._visicon.changed_at = None

    def _clear_all_finsts(self, _: Slots) -> None:
        self._clock.log(LOW, "VISION", "CLEAR-ALL-FINSTS")
        self._visicon.finsts.clear()

    def _assign_finst(self, request: Slots) -> None:
        slot = "OBJECT" if "OBJECT" in request else "LOCATION"
        name = show(request[slot])
        self._clock.log(MEDIUM, "VISION", f"assign-finst {slot} {name}")
        entry = self._core.names.origin(name)
        if entry and entry in self._visicon.entries:
            self._visicon.mark(entry)
        elif entry and self._core.params.delete_visicon_chunks:
            self._clock.alert(
                f"Chunk #:VISICON-ID{entry.serial} does not exist"
                " in attempt to set CHUNK-VISUAL-NEW-P."
            )
        elif not entry:
            self._clock.warn(
                f"{name} does not name an object or feature in the current visicon."
                " No finst created."
            )


def _no_place(name: Value) -> list[str]:
    """ACT-R's warnings about a screen-pos that is no location."""
    faults = []
    if name is None:
        faults.append(
            "MOVE-ATTENTION command to :VISION module requires a value for the SCREEN-POS slot."
        )
    if type(name) is not str:
        faults.append(
            f"Chunk {show(name)} does not exist in attempt to access CHUNK-VIS-LOC-SLOTS."
        )
    return [
        *faults,
        f"screen-pos value {show(name)} in a move-attention request was not a valid chunk",
    ]
