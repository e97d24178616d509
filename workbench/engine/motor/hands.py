"""Carries out movements: how long each takes, and what it does to the keyboard and the mouse."""

from collections.abc import Callable
from typing import cast

from workbench.engine.clock import ms
from workbench.engine.module import Core
from workbench.engine.motor.keyboard import HOME, KEYS, LAST_CELL, LAYOUT
from workbench.engine.motor.mouse import BUTTONS, Cursor, Point
from workbench.engine.motor.movements import Cell, Movement, fitts_time, reached
from workbench.engine.motor.stages import Effector, Handlers
from workbench.engine.trace import HIGH, MEDIUM
from workbench.engine.vision.module import Vision
from workbench.language.values import Value, show, widen


class Hands(Effector[Movement]):
    NAME = "MOTOR"

    def __init__(self, core: Core, handlers: Handlers) -> None:
        super().__init__(core, handlers)
        self.on_key: Callable[[str], object] | None = None
        self.on_click: Callable[[Value, Value], object] | None = None  # Gets the cursor's x, y.
        self.on_move: Callable[[Value, Value], object] | None = None
        self.last_button = ""  # The finger of the last click.
        self.cursor = Cursor(core)
        self._screen = cast(Vision, core.modules["VISUAL"]).screen
        self.reset()

    def configure(self) -> None:
        self.set_times(self.params.motor_feature_prep_time, self.params.motor_initiation_time)
        usual = () if self.random.spread else KEYS.values()
        self._timings = {(m.style, m.r): self._timing(m) for m, _ in usual}

    def reset(self) -> None:
        super().reset()
        self.cursor.reset()
        # A request is planned from where the prepared movements will leave the hand.
        # These two are replaced, never changed in place.
        self.postures = self.heading_for = HOME

    def _timing(self, movement: Movement) -> tuple[int, int]:
        """When a movement takes effect and when it ends, from its start."""
        params, start = self.params, widen(self.initiation_s)
        burst = widen(params.motor_burst_time)  # Sums in 32 bits decide a half millisecond.
        if movement.style == "PUNCH":
            return ms(start + widen(params.key_closure_time)), ms(widen(start + burst) + burst)
        coefficient = params.peck_fitts_coeff if movement.finger else params.cursor_fitts_coeff
        reach = widen(fitts_time(coefficient, movement.r, movement.width, params.min_fitts_time))
        recoils = movement.style == "PECK-RECOIL"
        reach = max(burst, reach) if recoils else reach
        arrival = widen(start + max(burst if movement.finger else 0, self.vary(reach)))
        recoil = max(burst, self.vary(reach)) if recoils else 0
        return ms(arrival), ms(widen(arrival + burst) + recoil)

    def commit(self, action: Movement) -> None:
        if action.goal is None:
            return
        if action.style == "CURSOR-PLY":
            self.cursor.heading_for = action.goal
        else:
            self.heading_for = self.heading_for | {action.hand: action.goal}

    def perform(self, action: Movement, requested_at: int) -> int:
        style, hand, finger, r, theta, _, goal = action
        effect_ms, finish_ms = self._timings.get((style, r)) or self._timing(action)
        clock = self.clock
        if style == "CURSOR-PLY":
            for delay_ms, point in self.cursor.path(action, effect_ms):
                clock.after(delay_ms, self._push_cursor, point)
            return finish_ms
        if finger:
            device, _, fingers = self.postures[hand]
            cell = (goal.fingers if goal else fingers)[finger]
            if style == "PECK-RECOIL":
                cell = reached(cell, r, theta)
            if device not in self.core.devices:
                clock.after(effect_ms, self._strike_desk, requested_at)
            elif device == "MOUSE":
                clock.after(effect_ms, self._click, cell)
            elif key := LAYOUT.get(cell):
                clock.after(effect_ms, self._strike_key, key)
            else:
                clock.after(effect_ms, self._miss, (action, cell))
        if goal:
            clock.after(effect_ms, self._arrive, action)
        return finish_ms

    def _arrive(self, movement: Movement) -> None:
        style, hand, _, r, theta, _, goal = movement
        if self.clock.trace and style == "HAND-PLY":
            self.clock.log(HIGH, self.NAME, f"MOVE-A-HAND {hand} {show(r)} {show(theta)}")
        self.postures = self.postures | {hand: goal}

    def _strike_desk(self, requested_at: int) -> None:
        self.clock.then(self._output_nothing, requested_at)

    def _output_nothing(self, requested_at: int) -> None:
        self.clock.log(MEDIUM, self.NAME, f"MOTOR-ACTION-PERFORMED {show(requested_at / 1000)}")

    def _strike_key(self, key: str) -> None:
        self.clock.then(self._output_key, key)

    def _miss(self, stroke: tuple[Movement, Cell]) -> None:
        """Between keys there is a warning. Beyond the keyboard's edge there is nothing."""
        movement, cell = stroke
        if 0 <= cell[0] <= LAST_CELL[0] and 0 <= cell[1] <= LAST_CELL[1]:
            model, style, hand = self.core.model_name, movement.style, movement.hand
            self.clock.alert(
                "Keyboard device did not get signaled with a valid keyboard location for normal"
                f" actions: ((MODEL {model}) (STYLE {style}) (HAND {hand}) (LOC {show(cell)}))"
            )

    def _output_key(self, key: str) -> None:
        if self.clock.trace:
            self.clock.log(HIGH, "KEYBOARD", f"output-key {self.core.model_name} {key}")
        if self.on_key:
            self.on_key(key.lower())

    def _click(self, cell: Cell) -> None:
        if button := BUTTONS.get(cell):
            self.clock.then(self._output_click, button)
        else:
            self.clock.alert(f"Invalid MOUSE cursor click finger position {show(cell)}.")

    def _output_click(self, button: str) -> None:
        point = self.cursor.position
        if self.clock.trace:
            text = f"click-mouse {self.core.model_name} {show(point)} {button}"
            self.clock.log(HIGH, "MOUSE", text)
        self.last_button = button
        self._screen.click(point.x, point.y)
        if self.on_click:
            self.on_click(point.x, point.y)

    def _push_cursor(self, point: Point) -> None:
        self.cursor.position = point
        self.clock.then(self._output_move, point)

    def _output_move(self, point: Point) -> None:
        if self.clock.trace:
            self.clock.log(HIGH, "MOUSE", f"move-cursor {self.core.model_name} mouse {show(point)}")
        if self._screen.cursor:
            self._screen.show_cursor(point.x, point.y)
        if self.on_move:
            self.on_move(point.x, point.y)
