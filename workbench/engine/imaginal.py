"""The imaginal module: a goal-like buffer whose requests take time."""

from collections.abc import Callable
from typing import ClassVar

from workbench.engine.chunks import EMPTY
from workbench.engine.clock import Action, ms
from workbench.engine.module import Core, Module, Service, slots
from workbench.engine.parameters import ParameterGroup, seconds
from workbench.engine.trace import LOW
from workbench.language.architecture import BufferKind
from workbench.language.values import TRUE, Slots, Value
from workbench.settings import setting


class ImaginalParameters(ParameterGroup):
    imaginal_delay: float = seconds(0.2, "Imaginal delay", "Time to make or change a chunk.")
    vidt: bool = setting(False, "Variable imaginal delay", "Apply :randomize-time to that delay.")


class Imaginal(Module):
    NAME = "IMAGINAL"
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {"Imaginal": ImaginalParameters}
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "IMAGINAL": BufferKind(
            "What the model has in mind about the problem. Filling it takes time.", modifiable=True
        ),
        "IMAGINAL-ACTION": BufferKind(
            "A request calls a function that works on the imaginal buffer. It holds no chunk."
        ),
    }
    CHUNK_TYPES: ClassVar[dict[str, Slots]] = {
        "GENERIC-ACTION": slots("action slots result"),
        "SIMPLE-ACTION": slots("action slots", simple=TRUE),
    }

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.buffer = core.buffers["IMAGINAL"]
        self.requests["IMAGINAL"] = Service(self._request)
        self.modifications["IMAGINAL"] = Service(self._request_change)
        self._actions = core.buffers["IMAGINAL-ACTION"]
        self.requests["IMAGINAL-ACTION"] = Service(self._request_action)
        # Calls a function or a command with a list of arguments.
        self.call: Callable[[Value, Value], Value] | None = None

    def configure(self) -> None:
        self._delay_ms = ms(self.params.imaginal_delay)

    def _request(self, chunk: Slots) -> None:
        self._begin("request", self._create, chunk, -1000)

    def _request_change(self, changes: Slots) -> None:
        if self.buffer.chunk is EMPTY:
            self.clock.alert("module-mod-request called with no chunk in buffer IMAGINAL")
        else:
            self._begin("modification request", self._modify, changes, 0)

    def _begin(self, kind: str, finish: Action, chunk: Slots, priority: int) -> None:
        if self._accepts(kind, self.buffer.name):
            delay_ms = self._draw_delay()
            # Even with no delay, a new chunk arrives after those of the rule's other requests.
            self.clock.after(delay_ms, finish, chunk, priority - bool(priority and not delay_ms))

    def _accepts(self, kind: str, buffer: str) -> bool:
        """Become busy with a request, unless another is under way."""
        if self.buffer.busy:
            self.clock.warn(
                f"Imaginal {kind} made to the {buffer} buffer while the imaginal module was busy."
                " New request ignored."
            )
            return False
        self.buffer.busy = self._actions.busy = True
        self.buffer.error = self._actions.error = False
        return True

    def _draw_delay(self) -> int:
        return self.random.vary(self._delay_ms) if self.params.vidt else self._delay_ms

    def _create(self, chunk: Slots) -> None:
        self.set_buffer(self.buffer, self.names.resolved(chunk), None, True)
        self.set_free()

    def _modify(self, changes: Slots) -> None:
        self.modify_buffer(self.buffer, changes)
        self.clock.then(self.set_free)

    def set_free(self, _: None = None) -> None:
        """The command `set-imaginal-free`."""
        self.buffer.busy = self._actions.busy = False

    def set_error(self) -> None:
        """The command `set-imaginal-error`."""
        for buffer in (self.buffer, self._actions):
            buffer.error = True
            buffer.fail()

    def _request_action(self, request: Slots) -> None:
        action, names = request.get("ACTION"), request.get("SLOTS")
        if not self.buffer.busy:
            if action is None:
                self.clock.alert("An imaginal-action request requires an action.")
                return
            if names is not None and not (
                isinstance(names, tuple) and self.core.model.slots.issuperset(names)
            ):
                self.clock.alert(
                    "An imaginal-action request which specifies slots requires valid slot names."
                )
                return
        if self._accepts("request", self._actions.name) and self.call:
            result = self.call(action, names)
            if request.get("SIMPLE"):
                self.clock.after(0, self._clear)
                self.clock.after(self._draw_delay(), self._finish_action, result, -1000)

    def _clear(self, _: None) -> None:
        self.clock.log(LOW, self.NAME, "CLEAR-BUFFER IMAGINAL")
        self.buffer.clear()

    def _finish_action(self, result: Value) -> None:
        chunk = self.core.slots_of(result)
        if chunk is None:
            self.set_error()
        else:
            self.set_buffer(self.buffer, chunk, result, True)
        self.set_free()
