"""Turns requests to the manual buffer into movements."""

from math import atan2, hypot
from typing import ClassVar, Final

from workbench.engine.module import Core, constants, slots
from workbench.engine.motor.hands import Hands
from workbench.engine.motor.keyboard import HOME, KEYPAD, STROKES
from workbench.engine.motor.mouse import ON_MOUSE, point_of
from workbench.engine.motor.movements import (
    FINGER_STYLES,
    FINGERS,
    HANDS,
    Movement,
    Posture,
    features_to_prepare,
    reached,
)
from workbench.engine.motor.parameters import MotorParameters
from workbench.engine.motor.stages import command_buffer
from workbench.engine.parameters import ParameterGroup
from workbench.engine.trace import LOW, MEDIUM
from workbench.errors import SimulationError
from workbench.language.architecture import BufferKind
from workbench.language.values import NUMBERS, Slots, Text, Value, show, spell

# Each command with its slots, in the order that the trace shows them.
_SLOTS: Final[dict[str, tuple[str, ...]]] = {
    "PRESS-KEY": ("KEY",),
    "PUNCH": ("HAND", "FINGER"),
    "PECK": ("HAND", "FINGER", "R", "THETA"),
    "PECK-RECOIL": ("HAND", "FINGER", "R", "THETA"),
    "PREPARE": ("STYLE", "HAND", "FINGER", "R", "THETA"),
    "EXECUTE": (),
    "HAND-TO-HOME": ("HAND",),
    "HAND-TO-KEYPAD": (),
    "HAND-TO-MOUSE": (),
    "MOVE-CURSOR": ("OBJECT", "LOC", "HAND"),
    "CLICK-MOUSE": (),
}
_REQUIRED: Final = {name: _SLOTS[name] for name in ("PRESS-KEY", *FINGER_STYLES)} | {
    "PREPARE": ("STYLE",)
}
# Known by name, so that asking for one gives a clear refusal.
_UNSUPPORTED: Final = {
    "POINT-HAND-AT-KEY": ("HAND", "TO-KEY", "OFFSETS"),
    "HAND-TO-JOYSTICK1": (),
    "HAND-TO-JOYSTICK2": (),
}
_CLICK: Final = Movement("PUNCH", "RIGHT", "INDEX")
_HAND_TARGET_WIDTH: Final = 4  # In keys.
_FARTHEST: Final = 1e6

# Key names as a rule's symbols and strings, which saves printing them.
_STROKES_BY_VALUE: Final = {
    value: stroke for name, stroke in STROKES.items() for value in (name.upper(), name.encode())
}


class Motor(Hands):
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {"Hands": MotorParameters}
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "MANUAL": command_buffer("The hands. A request presses a key or uses the mouse.", _SLOTS)
    }
    CHUNK_TYPES: ClassVar[dict[str, Slots]] = {
        command: slots(" ".join(names), cmd=command)
        for command, names in (_SLOTS | _UNSUPPORTED).items()
    } | {"MOTOR-COMMAND": slots(cmd=Text("motor action"))}
    CHUNKS: ClassVar[dict[str, Slots]] = constants(
        " ".join((*_SLOTS, *_UNSUPPORTED)), "CMD"
    ) | constants(" ".join(HANDS + FINGERS))
    NO_COMMAND = "Invalid command to motor module does not specify the cmd slot."
    CLEAR_DETAIL = MEDIUM

    def __init__(self, core: Core) -> None:
        handlers = {
            "PRESS-KEY": self._press_key,
            "PREPARE": self._prepare_only,
            "EXECUTE": self._execute_last,
            "HAND-TO-HOME": self._hand_to_home,
            "HAND-TO-KEYPAD": self._hand_to_keypad,
            "HAND-TO-MOUSE": self._hand_to_mouse,
            "MOVE-CURSOR": self._move_cursor,
            "CLICK-MOUSE": self._click_mouse,
        }
        super().__init__(core, handlers | dict.fromkeys(FINGER_STYLES, self._move_finger))
        self.commands["START-HAND-AT-MOUSE"] = self._start_hand_at_mouse
        self.commands["SET-CURSOR-POSITION"] = self._set_cursor_position

    def _set_cursor_position(self, x: Value, y: Value) -> None:
        self.cursor.place(x, y)
        if self._screen.cursor:
            self._screen.show_cursor(self.cursor.position[0], self.cursor.position[1])

    def _start_hand_at_mouse(self) -> None:
        self.core.devices.add("MOUSE")
        self.postures = self.heading_for = self.postures | {"RIGHT": ON_MOUSE}

    def refuse(self, command: Value) -> None:
        if command in _UNSUPPORTED:
            raise self._error(f"{spell(command)} is not supported. Use another command.")
        super().refuse(command)

    def _error(self, problem: str) -> SimulationError:
        return SimulationError(f"In the manual request at {self.clock.now / 1000} s, {problem}")

    def _announce(self, title: str, request: Slots, names: tuple[str, ...]) -> None:
        if self.clock.trace:
            given = (f"{name} {show(request[name], False)}" for name in names if name in request)
            self.clock.log(LOW, self.NAME, f"{title} {' '.join(given)}")

    def is_well_formed(self, command: str, request: Slots) -> bool:
        for name in _REQUIRED.get(command, ()):
            if name not in request:
                self.warn_of_missing(command, name)
                if command != "PREPARE":
                    self.clock.warn(
                        f"{command} request aborted because feature {name} is missing or"
                        " specified multiple times"
                    )
                return False
        return True

    def _begin(self, movement: Movement) -> None:
        if not self.jammed():
            self.prepare(movement, features_to_prepare(self.last, movement))

    # Fingers

    def _press_key(self, request: Slots) -> None:
        clock, key = self.clock, request["KEY"]
        if clock.trace:
            self._announce("PRESS-KEY", request, ("KEY",))
        if "KEYBOARD" not in self.core.devices:
            clock.alert("No keyboard device installed for motor module.  Press-key action ignored.")
            return
        stroke = _STROKES_BY_VALUE.get(key) or STROKES.get(show(key, False))
        if stroke is None:
            clock.alert(f'No press-key mapping available for key "{show(key, False)}".')
            return
        movement, expected = stroke
        posture = self.heading_for[movement.hand]
        if posture.device != "KEYBOARD":
            clock.alert(
                f"The {movement.hand} hand in a press-key action is not on the keyboard."
                "  Press-key action ignored."
            )
            return
        if posture is not expected and posture != expected:
            clock.alert("Hand not at correct starting position for press-key action.")
        self._begin(movement)

    def _move_finger(self, request: Slots) -> None:
        style = request["CMD"]
        self._announce(style, request, _SLOTS[style])
        self._begin(self._finger_movement(style, request))

    def _finger_movement(self, style: str, request: Slots) -> Movement:
        hand, finger = (
            self._one_of(request, "HAND", HANDS),
            self._one_of(request, "FINGER", FINGERS),
        )
        if style == "PUNCH":
            return Movement(style, hand, finger)
        r, theta = self._number(request, "R", 0), self._number(request, "THETA", -_FARTHEST)
        if style == "PECK-RECOIL" or not (hand and finger):
            return Movement(style, hand, finger, r, theta)
        device, cell, fingers = self.heading_for[hand]
        x, y = reached((fingers[finger][0] - cell[0], fingers[finger][1] - cell[1]), r, theta)
        moved = fingers | {finger: (cell[0] + x, cell[1] + y)}
        return Movement(style, hand, finger, r, theta, goal=Posture(device, cell, moved))

    def _one_of(self, request: Slots, slot: str, allowed: tuple[str, ...]) -> str:
        value = request.get(slot, "")
        if slot in request and value not in allowed:
            known = ", ".join(allowed).lower()
            raise self._error(f"{slot.lower()} cannot be {spell(value)}. Use one of {known}.")
        return value

    def _number(self, request: Slots, slot: str, least: float) -> float:
        value: Value = request.get(slot)
        if type(value) not in NUMBERS or not least <= value <= _FARTHEST:
            raise self._error(f"{slot.lower()} cannot be {spell(value)}. Use a number such as 1.")
        return float(value)

    def _prepare_only(self, request: Slots) -> None:
        style = self._one_of(request, "STYLE", FINGER_STYLES)
        self._announce(f"PREPARE {style}", request, _SLOTS[style])
        movement = self._finger_movement(style, request)
        self.prepare(movement, features_to_prepare(self.last, movement), run=False)  # Never jams.

    def _execute_last(self, _: Slots) -> None:
        self.clock.log(MEDIUM, self.NAME, "EXECUTE")
        last = self.last
        if last is None:
            self.clock.warn("Motor Module has no movement to EXECUTE.")
        elif self._preparing:
            self.clock.warn("Motor Module cannot EXECUTE features being prepared.")
        elif last.style in FINGER_STYLES and not (last.hand and last.finger):
            raise self._error("the movement is only partly prepared. Prepare a hand and a finger.")
        else:
            self.run(last)

    # Hands

    def _hand_to_home(self, request: Slots) -> None:
        self._announce("HAND-TO-HOME", request, ("HAND",))
        hand = self._one_of(request, "HAND", HANDS) or "RIGHT"
        if "KEYBOARD" in self.core.devices:
            self._move_hand("HAND-TO-HOME", hand, HOME[hand], "home position")
        else:
            self.clock.alert("Keyboard device is not installed. Cannot move hand to home position.")

    def _hand_to_keypad(self, _: Slots) -> None:
        self.clock.log(LOW, self.NAME, "HAND-TO-KEYPAD")
        if "KEYBOARD" in self.core.devices:
            self._move_hand("HAND-TO-KEYPAD", "RIGHT", KEYPAD, "keypad position")
        else:
            self.clock.alert(
                "Keyboard device is not installed. Cannot move right hand to keypad position."
            )

    def _hand_to_mouse(self, _: Slots) -> None:
        self.clock.log(LOW, self.NAME, "HAND-TO-MOUSE")
        if "MOUSE" in self.core.devices:
            self._move_hand("HAND-TO-MOUSE", "RIGHT", ON_MOUSE, "mouse device")
        else:
            self.clock.warn("HAND-TO-mouse requested but no mouse device available.")

    def _move_hand(self, command: str, hand: str, goal: Posture, place: str) -> None:
        start = self.heading_for[hand]
        if start == goal or start.device == goal.device == "MOUSE":
            self.clock.warn(f"{command} requested but hand already is (or will be) at the {place}.")
            return
        x, y = goal.cell[0] - start.cell[0], goal.cell[1] - start.cell[1]
        self._begin(
            Movement("HAND-PLY", hand, "", hypot(x, y), atan2(y, x), _HAND_TARGET_WIDTH, goal)
        )

    # The mouse

    def _click_mouse(self, _: Slots) -> None:
        self.clock.log(LOW, self.NAME, "CLICK-MOUSE")
        if "MOUSE" not in self.core.devices:
            self.clock.warn("CLICK-MOUSE requested but no mouse device available.")
        elif self.heading_for["RIGHT"].device != "MOUSE":
            self.clock.warn("CLICK-MOUSE requested when hand not at mouse!")
        else:
            self._begin(_CLICK)

    def _move_cursor(self, request: Slots) -> None:
        self._announce("MOVE-CURSOR", request, _SLOTS["MOVE-CURSOR"])
        hand = self._one_of(request, "HAND", HANDS) or "RIGHT"
        if self.heading_for[hand].device != "MOUSE":
            self.clock.alert("Hand is not on a cursor device in request to move-cursor.")
        elif not self.jammed():
            self._point_at(hand, request.get("OBJECT"), request.get("LOC"))

    def _point_at(self, hand: str, thing: Value, location: Value) -> None:
        warn, slots_of, start = self.clock.warn, self.core.slots_of, self.cursor.heading_for
        name = location if thing is None else thing
        if name is None:
            warn(f"NIL specification passed to a PM command MOVE-CURSOR: (NIL {hand})")
            return
        target = slots_of(name) or {}
        goal = point_of(target if thing is None else slots_of(target.get("SCREEN-POS")))
        if goal is None:
            self.clock.alert(
                f"No valid location could be generated from {show(thing)} or {show(location)}"
                " when trying to move a cursor."
            )
        elif goal == start:
            warn(f"Move-cursor action aborted because cursor is at requested target {name}")
        else:
            if goal.z != start.z:
                warn(
                    "Move-cursor request has different (or missing) z coordinates for start"
                    f" {show(start)} and target {show(goal)} locations, but motor module assumes"
                    " a cursor moves in only two dimensions."
                )
            self._begin(self.cursor.aim(hand, goal, target))
