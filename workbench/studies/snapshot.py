"""A moment of a running model, in the model's own words. It is safe to hand to another thread."""

from typing import NamedTuple

from workbench.engine import Simulation
from workbench.engine.procedural.conditions import buffer_state
from workbench.language.values import spell
from workbench.tasks.presenter import Presenter
from workbench.tasks.trees import Tree


class BufferView(NamedTuple):
    name: str
    state: str  # Of its module: free, busy or error.
    content: str  # Empty, full or failure.
    slots: tuple[tuple[str, str], ...]


class Snapshot(NamedTuple):
    seconds: float
    screen: tuple[tuple[str, int, int, str], ...]  # Text, its top left corner, and its colour.
    centre: tuple[int, int]
    focus: tuple[float, float] | None
    keys: tuple[str, ...]  # Pressed so far.
    buffers: tuple[BufferView, ...]
    choice: str  # What is about to be done, if a choice has just been made.
    stack: tuple[str, ...] = ()  # Top first.
    trees: tuple[Tree, ...] = ()  # The structure so far, in as many pieces as it has.


def take_snapshot(simulation: Simulation, presenter: Presenter, choice: str = "") -> Snapshot:
    task = presenter.task
    buffers = tuple(
        BufferView(
            name.lower(),
            buffer_state(buffer, "STATE").lower(),
            buffer_state(buffer, "BUFFER").lower(),
            tuple((spell(slot), spell(value)) for slot, value in buffer.chunk.items()),
        )
        for name, buffer in simulation.buffers.items()
    )
    return Snapshot(
        simulation.time,
        tuple(presenter.on_screen()),
        (task.centre_x, task.centre_y),
        getattr(simulation.vision, "focus", None),
        tuple(key for _, key in presenter.presses[-12:]),
        buffers,
        choice,
        presenter.structure.stack(),
        presenter.structure.trees(),
    )
