"""What hands and voice share: an action is prepared, then initiated, then executed."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, Generic, TypeAlias, TypeVar

from mypy_extensions import mypyc_attr

from workbench.engine.clock import ms
from workbench.engine.module import (
    CLEARED,
    STAGE_QUERIES,
    Core,
    Module,
    Service,
    command_of,
    stage_state,
)
from workbench.engine.trace import HIGH
from workbench.language.architecture import BufferKind
from workbench.language.values import Slots, Value, show, widen

A = TypeVar("A")
Handlers: TypeAlias = Mapping[Value, Callable[[Slots], None]]  # By command.


def command_buffer(description: str, commands: Iterable[str]) -> BufferKind:
    commands = (*commands, "CLEAR")
    return BufferKind(
        description, {**STAGE_QUERIES, "LAST-COMMAND": ("NONE", *commands)}, commands=commands
    )


@mypyc_attr(allow_interpreted_subclasses=True)
class Effector(Module, Generic[A]):
    """One action can be prepared while another runs. Prepared actions wait their turn."""

    NO_COMMAND: ClassVar[str]  # The warning for a request without `cmd`.
    CLEAR_DETAIL: ClassVar[int]

    def __init__(self, core: Core, handlers: Handlers) -> None:
        super().__init__(core)
        (name,) = self.BUFFERS
        self.buffer = core.buffers[name]
        self.requests[name] = Service(self._receive, self._obey)
        self._handlers = {**handlers, "CLEAR": self._clear}
        self._waiting: deque[tuple[A, int]] = deque()
        self._rejected: list[Slots] = []  # From their delivery until they would have started.
        self._used = True

    def set_times(self, feature_s: float, initiation_s: float) -> None:
        """Set the time to prepare each feature of an action, and the time to initiate one."""
        self._feature_s, self.initiation_s = widen(feature_s), initiation_s
        self._initiation_ms = ms(initiation_s)
        self._preparation_ms = [ms(count * self._feature_s) for count in range(6)]

    def reset(self) -> None:
        if self._used:
            self._used = self._preparing = self._processing = self._executing = False
            self._initiating = False
            self._runs_when_ready = True
            self.last: A | None = None  # The action prepared most recently, and when.
            self._last_at = 0
            self._last_command = "NONE"
            self._waiting.clear()
            self._rejected.clear()

    def perform(self, action: A, requested_at: int) -> int:
        """Queue what an action does to the world, and return how many milliseconds it lasts."""
        raise NotImplementedError

    def commit(self, action: A) -> None:
        """Take note that an action is ready and only waits for its turn."""

    def vary(self, seconds: float) -> float:
        """Apply :randomize-time to a time that is not yet rounded."""
        n = self.random.spread
        return seconds * (n - 1 + 2 * self.random.uniform()) / n if n and seconds else seconds

    def is_well_formed(self, command: str, request: Slots) -> bool:
        """Check a request's slots while its rule fires, and warn of what is wrong."""
        raise NotImplementedError

    def _receive(self, request: Slots) -> None:
        command = command_of(request)
        self._used = True
        if command in self._handlers:
            self._last_command = command
            if command == "CLEAR" or self.is_well_formed(command, request):
                return
        elif command is None:
            self.clock.alert(self.NO_COMMAND)
        else:
            self.refuse(command)
        self._rejected.append(request)

    def _obey(self, request: Slots) -> None:
        if self._rejected and request in self._rejected:
            self._rejected.remove(request)
        else:
            self._handlers[request.get("CMD") or "CLEAR"](request)

    def refuse(self, command: Value) -> None:
        buffer = self.buffer.name.lower()
        self.clock.alert(f"Invalid command {show(command)} sent to the {buffer} buffer")

    def warn_of_missing(self, command: str, slot: str) -> None:
        self.clock.alert(
            f"{command} command to :{self.NAME} module requires a value for the {slot} slot."
        )

    def _clear(self, _: Slots) -> None:
        self.clock.log(self.CLEAR_DETAIL, self.NAME, "CLEAR")
        self.last = None
        self._waiting.clear()
        self._preparing = self.buffer.busy = True
        self.clock.after(self._preparation_ms[1], self._finish_clearing)

    def _finish_clearing(self, _: None) -> None:
        self.clock.log(HIGH, self.NAME, CLEARED)
        self._preparing = self._processing = False
        self.buffer.busy = self._executing
        self._last_command = "NONE"

    def jammed(self) -> bool:
        """Say whether a request comes too soon, and warn if so."""
        if self._preparing:
            self.clock.warn(f"Module :{self.NAME} jammed at time {show(self.clock.now / 1000)}")
        return self._preparing

    def prepare(self, action: A, features: int, run: bool = True) -> None:
        clock = self.clock
        self._preparing = self._processing = self.buffer.busy = True
        self.last, self._last_at, self._runs_when_ready = action, clock.now, run
        if self.random.spread:
            delay_ms = ms(self.vary(features * self._feature_s))
        else:
            delay_ms = self._preparation_ms[features]
        clock.after(delay_ms, self._prepared, clock.now)

    def _log_stage(self, stage: str, requested_at: int) -> None:
        self.clock.log(HIGH, self.NAME, f"{stage} {show(requested_at / 1000)}")

    def _prepared(self, requested_at: int) -> None:
        if self.clock.trace:
            self._log_stage("PREPARATION-COMPLETE", requested_at)
        self._preparing = False
        if not (self._runs_when_ready or self._initiating):
            self._processing = False
        if self._runs_when_ready and self.last is not None:  # A clear may have dropped it.
            self.run(self.last)
        else:
            self.buffer.busy = self._executing or self._processing

    def run(self, action: A) -> None:
        """Carry out the action prepared last, as soon as those before it are done."""
        self.commit(action)
        if self._executing:
            self._waiting.append((action, self._last_at))
        else:
            self._execute(action, self._last_at)

    def _execute(self, action: A, requested_at: int) -> None:
        self._executing = self._initiating = self._processing = self.buffer.busy = True
        self.clock.after(self._initiation_ms, self._initiated, requested_at)
        self.clock.after(self.perform(action, requested_at), self._finish, requested_at)

    def _initiated(self, requested_at: int) -> None:
        if self.clock.trace:
            self._log_stage("INITIATION-COMPLETE", requested_at)
        self._initiating = self._processing = False

    def _finish(self, requested_at: int) -> None:
        if self.clock.trace:
            self._log_stage("FINISH-MOVEMENT", requested_at)
        self._executing = False
        self.buffer.busy = self._preparing or self._processing
        if self._waiting:
            self._execute(*self._waiting.popleft())

    def query(self, buffer: str, name: str) -> Value:
        if name == "LAST-COMMAND":
            return self._last_command
        busy = self.buffer.busy
        return stage_state(name, busy, self._preparing, self._processing, self._executing)
