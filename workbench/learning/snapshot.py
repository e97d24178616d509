"""A moment of a running model, in the model's own words. It is safe to hand to another thread."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from workbench.engine import Simulation
from workbench.engine.audio.module import Audio
from workbench.engine.procedural.conditions import buffer_state
from workbench.engine.vision.features import centred
from workbench.engine.vision.items import Drawing, TextItem
from workbench.language.values import show, spell
from workbench.tasks.presenter import Presenter
from workbench.tasks.trees import Tree

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.pomdp_environment import PomdpEnv

HIDDEN = "hidden"  # The name of the row that shows a POMDP's state.
_CENTRE = (160, 106)
_CLICK_SHOWN_MS = 500


class BufferView(NamedTuple):
    name: str
    state: str  # Of its module: free, busy or error.
    content: str  # Empty, full or failure.
    slots: tuple[tuple[str, str], ...]


class Snapshot(NamedTuple):
    seconds: float
    screen: tuple[Drawing, ...]
    focus: tuple[float, float] | None
    keys: tuple[str, ...]  # Pressed so far.
    buffers: tuple[BufferView, ...]
    choice: str  # What is about to be done, if a choice has just been made.
    stack: tuple[str, ...] = ()  # Top first.
    trees: tuple[Tree, ...] = ()  # The structure so far, in as many pieces as it has.
    said: tuple[str, ...] = ()  # Aloud, so far.
    has_clock: bool = True
    cursor: tuple[float, float] | None = None  # If there is a mouse.
    click: tuple[float, float] | None = None  # If there has just been one.
    sounds: tuple[str, ...] = ()  # Those that can still be heard, oldest first.


def take_snapshot(simulation: Simulation, presenter: Presenter, choice: str = "") -> Snapshot:
    buffers = tuple(
        BufferView(
            name.lower(),
            buffer_state(buffer, "STATE").lower(),
            buffer_state(buffer, "BUFFER").lower(),
            tuple((spell(slot), spell(value)) for slot, value in buffer.chunk.items()),
        )
        for name, buffer in simulation.buffers.items()
        if name != "IMAGINAL-ACTION"  # It holds nothing, and has the state of imaginal.
    )
    screen, now, cursor = simulation.vision.screen, simulation.clock.now, simulation.motor.cursor
    click, audicon = screen.last_click, simulation.module(Audio).audicon
    return Snapshot(
        simulation.time,
        tuple(screen.drawings()),
        simulation.vision.focus,
        tuple(key for _, key in presenter.presses[-12:]),
        buffers,
        choice,
        presenter.structure.stack(),
        presenter.structure.trees(),
        tuple(words for _, words in presenter.utterances[-12:]),
        cursor=cursor.position[:2] if "MOUSE" in simulation.core.devices else None,
        click=click[1:] if click and now - click[0] <= _CLICK_SHOWN_MS else None,
        sounds=tuple(
            f"{spell(sound.content)} Hz" if sound.kind == "TONE" else show(sound.content, False)
            for sound in reversed(audicon.sounds)
            if sound.onset <= now <= sound.offset + audicon.decay_ms
            and sound.location not in ("SELF", "INTERNAL")
        ),
    )


def pomdp_snapshot(env: PomdpEnv, choice: str = "") -> Snapshot:
    """Picture a POMDP: its last observation is on the screen, and the rest is like buffers."""
    (seen,), pomdp = env.interface.words(env.observation), env.pomdp
    rows: dict[str, dict[str, str]] = {HIDDEN: {"state": pomdp.states[env.state]}, "last step": {}}
    if env.history:
        action, _ = env.history[-1]
        rows["last step"] = {"action": pomdp.actions[action], "reward": f"{env.reward:g}"}
    buffers = tuple(
        BufferView(name, "", "full" if slots else "empty", tuple(slots.items()))
        for name, slots in rows.items()
    )
    screen = (TextItem(seen, *centred(seen, *_CENTRE)).drawing(),)
    return Snapshot(0.0, screen, None, (), buffers, choice, has_clock=False)
