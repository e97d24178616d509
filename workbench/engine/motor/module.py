"""Movements are prepared feature by feature, then initiated, then executed one at a time."""

from collections import deque
from collections.abc import Callable
from math import log2, pi
from typing import ClassVar

from workbench.engine.clock import ms
from workbench.engine.module import Core, Module, Service, constants, slots
from workbench.engine.motor.keyboard import KEYS, Stroke
from workbench.engine.trace import HIGH, LOW, MEDIUM
from workbench.language.architecture import BufferKind
from workbench.language.values import Slots, Value, show

_COMMANDS = ("PRESS-KEY", "PUNCH", "CLEAR")
_STAGES = dict.fromkeys(("MODALITY", "PREPARATION", "PROCESSOR", "EXECUTION"), ("FREE", "BUSY"))
_HOME = {(stroke.hand, stroke.finger): stroke for stroke in KEYS.values() if not stroke.r}
_CLEAR_MS = 50


def features_to_prepare(last: Stroke | None, stroke: Stroke) -> int:
    """A change of style, hand or finger means preparing that feature and all below it."""
    features = 5 if stroke.r else 3
    if last is None or bool(last.r) != bool(stroke.r):
        return features
    if last.hand != stroke.hand:
        return features - 1
    if last.finger != stroke.finger:
        return features - 2
    return (abs(last.r - stroke.r) >= 2) + (abs(last.theta - stroke.theta) >= pi / 4)


class Motor(Module):
    NAME = "MOTOR"
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "MANUAL": BufferKind({**_STAGES, "LAST-COMMAND": ("NONE", *_COMMANDS)}, commands=_COMMANDS)
    }
    CHUNK_TYPES: ClassVar[dict[str, Slots]] = {
        "PRESS-KEY": slots("key", cmd="PRESS-KEY"),
        "PUNCH": slots("hand finger", cmd="PUNCH"),
    }
    CHUNKS: ClassVar[dict[str, Slots]] = constants("press-key punch", "CMD") | constants(
        "left right index ring pinkie thumb middle"
    )

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.buffer = core.buffers["MANUAL"]
        self.requests["MANUAL"] = Service(start=self._obey)
        self.on_key: Callable[[str], object] | None = None
        self._feature_ms = ms(self.params.motor_feature_prep_time)
        self._initiation_ms = ms(self.params.motor_initiation_time)
        self._timings = {stroke: self._timing(stroke) for stroke in KEYS.values()}
        self._waiting: deque[tuple[Stroke, int]] = deque()
        self.reset()

    def reset(self) -> None:
        self._preparing = self._processing = self._executing = False
        self._last: Stroke | None = None
        self._last_command = "NONE"
        self._waiting.clear()

    def _timing(self, stroke: Stroke) -> tuple[int, int]:
        """When the key goes down and when the movement ends, from its start."""
        p = self.params
        if not stroke.r:
            start = p.motor_initiation_time
            return ms(start + p.key_closure_time), ms(start + 2 * p.motor_burst_time)
        reach = max(p.min_fitts_time, p.peck_fitts_coeff * log2(stroke.r + 0.5))
        start = p.motor_initiation_time
        return ms(start + reach), ms(start + p.motor_burst_time + 2 * reach)

    def _obey(self, request: Slots) -> None:
        clock = self.clock
        command = request.get("CMD") or ("CLEAR" if "CLEAR" in request else None)
        if command == "PRESS-KEY":
            key = show(request.get("KEY"), False)
            clock.log(LOW, self.NAME, f"PRESS-KEY KEY {key}")
            if "KEYBOARD" not in self.core.devices:
                clock.warn(
                    "No keyboard device installed for motor module.  Press-key action ignored."
                )
            elif stroke := KEYS.get(key.lower()):
                self._prepare(stroke, command)
            else:
                clock.warn(f'No press-key mapping available for key "{key}".')
        elif command == "PUNCH":
            hand, finger = request.get("HAND"), request.get("FINGER")
            clock.log(LOW, self.NAME, f"PUNCH HAND {show(hand)} FINGER {show(finger)}")
            if stroke := _HOME.get((hand, finger)):  # type: ignore[arg-type]
                self._prepare(stroke, command)
        elif command == "CLEAR":
            clock.log(MEDIUM, self.NAME, "CLEAR")
            self._last = None
            self._waiting.clear()
            self._preparing = self.buffer.busy = True
            clock.after(_CLEAR_MS, self._finish_clearing)

    def _finish_clearing(self, _: None) -> None:
        self.clock.log(HIGH, self.NAME, "CHANGE-STATE LAST NONE PREP FREE PROC FREE")
        self._preparing = self._processing = False
        self.buffer.busy = self._executing
        self._last_command = "NONE"

    def _prepare(self, stroke: Stroke, command: str) -> None:
        clock = self.clock
        self._last_command = command
        if self._preparing:
            clock.warn(f"Module :MOTOR jammed at time {show(clock.now / 1000)}")
            return
        self._preparing = self._processing = self.buffer.busy = True
        delay_ms = self._feature_ms * features_to_prepare(self._last, stroke)
        self._last = stroke
        clock.after(delay_ms, self._prepared, (stroke, clock.now))

    def _log_stage(self, stage: str, requested_at: int) -> None:
        self.clock.log(HIGH, self.NAME, f"{stage} {show(requested_at / 1000)}")

    def _prepared(self, movement: tuple[Stroke, int]) -> None:
        if self.clock.trace:
            self._log_stage("PREPARATION-COMPLETE", movement[1])
        self._preparing = False
        if self._executing:
            self._waiting.append(movement)
        else:
            self._execute(movement)

    def _execute(self, movement: tuple[Stroke, int]) -> None:
        stroke, requested_at = movement
        self._executing = self._processing = self.buffer.busy = True
        down_ms, finish_ms = self._timings[stroke]
        self.clock.after(self._initiation_ms, self._initiated, requested_at)
        self.clock.after(down_ms, self._strike, stroke.key)
        self.clock.after(finish_ms, self._finish, requested_at)

    def _initiated(self, requested_at: int) -> None:
        if self.clock.trace:
            self._log_stage("INITIATION-COMPLETE", requested_at)
        self._processing = False

    def _strike(self, key: str) -> None:
        self.clock.then(self._press, key)

    def _press(self, key: str) -> None:
        if self.clock.trace:
            self.clock.log(HIGH, "KEYBOARD", f"output-key {self.core.model_name} {key}")
        if self.on_key:
            self.on_key(key)

    def _finish(self, requested_at: int) -> None:
        if self.clock.trace:
            self._log_stage("FINISH-MOVEMENT", requested_at)
        self._executing = False
        self.buffer.busy = self._preparing or self._processing
        if self._waiting:
            self._execute(self._waiting.popleft())

    def query(self, buffer: str, name: str) -> Value:
        if name == "LAST-COMMAND":
            return self._last_command
        stages = {"PREPARATION": self._preparing, "PROCESSOR": self._processing}
        stages |= {"EXECUTION": self._executing, "MODALITY": self.buffer.busy}
        return "BUSY" if stages[name] else "FREE"
