"""The imaginal module: a goal-like buffer whose requests take time."""

from typing import ClassVar

from workbench.engine.chunks import EMPTY
from workbench.engine.clock import Action, ms
from workbench.engine.module import Core, Module, Service
from workbench.engine.parameters import ParameterGroup, seconds
from workbench.language.architecture import BufferKind
from workbench.language.values import Slots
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
        )
    }

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.buffer = core.buffers["IMAGINAL"]
        self.requests["IMAGINAL"] = Service(self._request)
        self.modifications["IMAGINAL"] = Service(self._request_change)

    def configure(self) -> None:
        self._delay_ms = ms(self.params.imaginal_delay)

    def _request(self, chunk: Slots) -> None:
        self._begin("request", self._create, chunk, -1000)

    def _request_change(self, changes: Slots) -> None:
        if self.buffer.chunk is EMPTY:
            self.clock.alert("module-mod-request called with no chunk in buffer IMAGINAL")
        else:
            self._begin("modification request", self._modify, changes, 0)

    def _begin(self, kind: str, finish: Action, slots: Slots, priority: int) -> None:
        if self.buffer.busy:
            self.clock.warn(
                f"Imaginal {kind} made to the IMAGINAL buffer while the imaginal module was busy."
                " New request ignored."
            )
            return
        self.buffer.busy = True
        delay_ms = self.random.vary(self._delay_ms) if self.params.vidt else self._delay_ms
        # Even with no delay, a new chunk arrives after those of the rule's other requests.
        self.clock.after(delay_ms, finish, slots, priority - bool(priority and not delay_ms))

    def _create(self, chunk: Slots) -> None:
        self.set_buffer(self.buffer, self.names.resolved(chunk), None, True)
        self.buffer.busy = False

    def _modify(self, changes: Slots) -> None:
        self.modify_buffer(self.buffer, changes)
        self.clock.then(self._free)

    def _free(self, _: None) -> None:
        self.buffer.busy = False
