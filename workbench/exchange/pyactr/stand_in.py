"""What a script gets when it imports pyactr: the calls that build a model, and no simulator.

The names and arguments are those of pyactr's documentation. Everything is only recorded.
"""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import NDArray

from workbench.exchange.pyactr.notation import PyactrChunk, filler, read_chunk, read_rule
from workbench.exchange.pyactr.parameters import DEFAULTS

Times = NDArray[np.float64]


class ACTRError(Exception):
    pass


class Registry:
    """What the script has made. A process runs one script, so this is shared."""

    types: ClassVar[dict[str, list[str]]] = {}
    named: ClassVar[dict[str, PyactrChunk]] = {}
    models: ClassVar[list["ACTRModel"]] = []
    on_run: ClassVar[Callable[["Simulation"], NoReturn]]


def chunktype(cls_name: str, field_names: str | Iterable[str], defaults: Any = None) -> None:
    names = field_names.replace(",", " ").split() if isinstance(field_names, str) else field_names
    Registry.types[cls_name] = list(dict.fromkeys([*Registry.types.get(cls_name, ()), *names]))


def makechunk(nameofchunk: Any = "", typename: str = "", **slots: Any) -> PyactrChunk:
    return _new_chunk(str(nameofchunk), typename, slots)


def chunkstring(name: Any = "", string: str = "") -> PyactrChunk:
    return _new_chunk(str(name), *read_chunk(string, Registry.named))


def _new_chunk(name: str, typename: str, slots: dict[str, Any]) -> PyactrChunk:
    if typename:  # The type gains any new slots, but its earlier chunks do not.
        chunktype(typename, slots)
    chunk = PyactrChunk(typename, dict.fromkeys(Registry.types.get(typename, ())) | slots, name)
    if name:
        Registry.named[name] = chunk
    return chunk


class DecMem(dict[PyactrChunk, Any]):
    """Each chunk, with the time or the times of its uses."""

    def __init__(self, data: Any = None) -> None:
        super().__init__(data if isinstance(data, Mapping) else ())
        self.activations: dict[PyactrChunk, Any] = {}
        if data is not None and not isinstance(data, Mapping):
            self.add(data)

    def add(self, element: PyactrChunk | Iterable[PyactrChunk], time: Any = 0) -> None:
        if isinstance(element, set | frozenset):  # Its order would differ from run to run.
            element = sorted(element, key=repr)
        for chunk in [element] if isinstance(element, PyactrChunk) else element:
            if not isinstance(chunk, PyactrChunk):
                raise ACTRError(f"only chunks can be added to memory, not {chunk!r:.40}")
            self[chunk] = np.append(self.times(chunk), _listed(time))

    def add_activation(self, element: PyactrChunk, activation: Any) -> None:
        self.activations[element] = activation

    def times(self, chunk: PyactrChunk) -> Times:
        return _listed(self.get(chunk, ()))


def _listed(times: Any) -> Times:
    """Return times as an array, since a frequent word has millions."""
    listed = times if isinstance(times, Real | np.ndarray) else list(times)
    return np.asarray(listed, float).ravel()


class Buffer(set[PyactrChunk]):
    def __init__(self, delay: Any = 0, finst: Any = 0) -> None:
        super().__init__()
        self.delay, self.finst, self.state = delay, finst, "free"

    def add(self, elem: PyactrChunk, time: Any = 0, harvest: Any = None) -> None:
        if not isinstance(elem, PyactrChunk):
            raise ACTRError(f"only a chunk can go into a buffer, not {elem!r:.40}")
        self.clear()
        super().add(elem)

    def clear(self, time: Any = 0, harvest: Any = None) -> None:
        super().clear()

    def show(self, attr: str = "") -> None:
        """It only prints."""


class Environment:
    def __init__(
        self,
        size: Any = (640, 360),
        simulated_display_resolution: Any = (1366, 768),
        simulated_screen_size: Any = (50, 28),
        viewing_distance: Any = 50,
        focus_position: Any = None,
    ) -> None:
        self.size, self.stimulus = size, None
        self.current_focus = list(focus_position or (size[0] / 2, size[1] / 2))

    def environment_process(
        self, stimuli: Any = None, triggers: Any = None, times: Any = 1, start_time: Any = 0
    ) -> None:
        """Scripts only name it. Its arguments come with the simulation's."""


class ACTRModel:
    MODEL_PARAMETERS = DEFAULTS
    chunktype, chunkstring = staticmethod(chunktype), staticmethod(chunkstring)

    def __init__(self, environment: Environment | None = None, **model_parameters: Any) -> None:
        self._environment = environment
        self.model_parameters = {**DEFAULTS, "buffer_spreading_activation": {}, **model_parameters}
        self.goals: dict[str, Buffer] = {}
        self.retrievals: dict[str, Buffer] = {}
        self.decmems: dict[str, DecMem] = {}
        self.visbuffers: dict[str, Buffer] = {}  # What is seen, and then where.
        self.productions: dict[str, dict[str, Any]] = {}
        self._similarities: list[tuple[Any, Any, float]] = []
        self._simulation: Simulation | None = None
        Registry.models.append(self)

    @property
    def goal(self) -> Buffer:
        return next(iter(self.goals.values())) if self.goals else self.set_goal("g")

    @goal.setter
    def goal(self, name: str) -> None:
        self.set_goal(name)

    @property
    def retrieval(self) -> Buffer:
        buffers = self.retrievals
        return next(iter(buffers.values())) if buffers else self.set_retrieval("retrieval")

    @retrieval.setter
    def retrieval(self, name: str) -> None:
        self.set_retrieval(name)

    @property
    def decmem(self) -> DecMem:
        return next(iter(self.decmems.values())) if self.decmems else self.set_decmem()

    @decmem.setter
    def decmem(self, data: Any) -> None:
        self.set_decmem(data)

    def set_goal(self, name: str, delay: Any = 0) -> Buffer:
        self.goals[name] = Buffer(delay)
        return self.goals[name]

    def set_retrieval(self, name: str) -> Buffer:
        self.retrievals[name] = Buffer()
        return self.retrievals[name]

    def set_decmem(self, data: Any = None) -> DecMem:
        self.decmems["decmem"] = DecMem(data)
        return self.decmems["decmem"]

    def visualBuffer(
        self,
        name_visual: str,
        name_visual_location: str,
        default_harvest: Any = None,
        finst: Any = 4,
    ) -> tuple[Buffer, Buffer]:
        self.visbuffers = {name_visual: Buffer(), name_visual_location: Buffer(finst=finst)}
        return self.visbuffers[name_visual], self.visbuffers[name_visual_location]

    def set_similarities(self, chunk: Any, otherchunk: Any, value: Any) -> None:
        self._similarities.append((filler(chunk), filler(otherchunk), float(value)))

    def productionstring(
        self, name: Any = "", string: str = "", utility: Any = 0, reward: Any = None
    ) -> dict[str, Any]:
        name = str(name) or f"rule-{len(self.productions) + 1}"
        rule = read_rule(name, string, Registry.named)
        self.productions[name] = {"rule": rule, "utility": utility, "reward": reward}
        return self.productions[name]

    def set_productions(self, *rules: Any) -> None:
        raise ACTRError("rules that are Python functions cannot be imported. Use productionstring")

    def simulation(
        self,
        realtime: bool = False,
        trace: bool = True,
        gui: bool = True,
        initial_time: Any = 0,
        environment_process: Any = None,
        **display: Any,
    ) -> "Simulation":
        self._simulation = Simulation(self, float(initial_time), environment_process, display)
        return self._simulation


class Simulation:
    """The script goes no further than its first step."""

    current_event = None

    def __init__(
        self, model: ACTRModel, start: float = 0, process: Any = None, display: Any = None
    ) -> None:
        self.model, self.start, self.process, self.display = model, start, process, display or {}
        self.environment, self.similarities = model._environment, model._similarities

    def show_time(self) -> float:
        return self.start

    def run(self, max_time: Any = 1) -> NoReturn:
        self.step()

    def step(self) -> NoReturn:
        Registry.on_run(self)

    def steps(self, count: int) -> NoReturn:
        self.step()


def unrun_simulation() -> Simulation | None:
    """Return the last model with rules, as far as it was set up, for a script that runs none."""
    model = next((model for model in reversed(Registry.models) if model.productions), None)
    return (model._simulation or Simulation(model)) if model else None
