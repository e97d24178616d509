"""The temporal module: a counter whose ticks grow longer and noisier."""

from typing import ClassVar, Final

from workbench.engine.clock import MIN, Event, ms
from workbench.engine.module import Core, Module, Service, slots
from workbench.engine.parameters import LARGEST, ParameterGroup, number
from workbench.engine.trace import HIGH, MEDIUM
from workbench.language.architecture import BufferKind
from workbench.language.values import NUMBERS, Slots, widen
from workbench.settings import setting

_SHORTEST_TICK: Final = 0.001


def _clears(request: Slots) -> bool:
    return "TICKS" not in request and (request.get("CMD") == "CLEAR" or "CLEAR" in request)


class TemporalParameters(ParameterGroup):
    time_master_start_increment: float = setting(
        0.011, "First tick", "Length of the temporal module's first tick.", "s", gt=0, le=LARGEST
    )
    time_mult: float = number(1.1, "Tick growth", "Each tick's length over the last one's.", gt=0)
    time_noise: float = number(0.015, "Tick noise", "Noise, as a share of a tick's length.", gt=0)
    record_ticks: bool = setting(True, "Record ticks", "Show each tick as a request.")


class Temporal(Module):
    NAME = "TEMPORAL"
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {"Sense of time": TemporalParameters}
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "TEMPORAL": BufferKind(
            "The model's sense of time, in ticks. A request starts the count.",
            commands=("CLEAR",),
            slots=("TICKS",),
        )
    }
    CHUNK_TYPES: ClassVar[dict[str, Slots]] = {"TIME": slots(ticks=0)}

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.buffer = core.buffers["TEMPORAL"]
        self.requests["TEMPORAL"] = Service(
            self._request, self._start, -1000, also=Service(start=self._stop)
        )
        self.reset()

    def reset(self) -> None:
        self._ticks = 0  # A rule that changes the slot does not change the count.
        self._first_length: float | None = None
        self._next_tick: Event | None = None

    def _request(self, request: Slots) -> None:
        if self._first_length is None:
            self._first_length = self._noisy(
                ms(self.params.time_master_start_increment) / 1000, 5.0
            )
        if "TICKS" in request:
            self.clock.cancel(self._next_tick)
            self._ticks = 0
            self._schedule(self._noisy(self._first_length))
        elif not _clears(request):
            self.clock.alert("Invalid request made to the temporal module.")

    def _noisy(self, length: float, factor: float = 1.0) -> float:
        """Each length builds on the last, so ACT-R's 32-bit rounding adds up and has to be kept."""
        length = widen(length)
        noise = self.random.single_noise(widen(factor * widen(self.params.time_noise)) * length)
        return max(_SHORTEST_TICK, widen(length + noise))

    def _schedule(self, length: float) -> None:
        self._next_tick = self.clock.after(round(widen(length * 1000)), self._tick, length, MIN)

    def _start(self, request: Slots) -> None:
        if "TICKS" in request:
            self.set_buffer(self.buffer, {"TICKS": 0}, None, True)

    def _stop(self, request: Slots) -> None:
        if _clears(request):
            self.clock.log(HIGH, self.NAME, "Clear")
            self.clock.cancel(self._next_tick)

    def _tick(self, length: float) -> None:
        self._ticks += 1
        if self.clock.trace:
            self.clock.log(HIGH, self.NAME, f"Incrementing time ticks to {self._ticks}")
        if type(self.buffer.chunk.get("TICKS")) not in NUMBERS:
            return
        if self.params.record_ticks:
            self.clock.log(MEDIUM, self.NAME, "MODULE-MOD-REQUEST TEMPORAL")
        self.clock.log(MEDIUM, self.NAME, "MOD-BUFFER-CHUNK TEMPORAL")
        self.buffer.modify({"TICKS": self._ticks})
        self._schedule(self._noisy(widen(self.params.time_mult) * length))
