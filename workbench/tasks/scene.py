"""What a person is shown in a task, and what a person does in it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from workbench.engine import Simulation
from workbench.engine.audio.module import Audio
from workbench.engine.vision.items import Drawing
from workbench.engine.vision.screen import Window
from workbench.language.values import show

Frame = tuple[float, float, float, float]  # Left, top, width and height, in the task's pixels.

_SHORTEST_SOUND_MS = 400  # A caption must stay long enough to be read.
_WIDEST = 100_000  # A table task's window covers any screen, and has no frame.


class Scene(NamedTuple):
    """The screen at one moment. `sounds` are in words, as no sound can be played."""

    drawings: tuple[Drawing, ...] = ()
    frames: tuple[Frame, ...] = ()  # Of a script's windows.
    sounds: tuple[str, ...] = ()


class PersonResponse(NamedTuple):
    """A key's name, the place of a click, or words that were typed in place of being spoken."""

    kind: Literal["key", "click", "speech"]
    text: str = ""
    place: tuple[int, int] = (0, 0)


class PersonWindow(Protocol):
    """Where a person takes part in a script that keeps its own time."""

    def is_available(self) -> bool:
        """Return whether there is a screen to open it on."""

    def exchange(self, scene: Scene) -> Sequence[PersonResponse]:
        """Show a scene, and return what the person has done since the last call."""


def windows_of(simulation: Simulation) -> list[Window]:
    """Return the windows that a person sees: the visible ones, and those made for the model."""
    opened = simulation.core.command_state.windows.open.values()
    visible = [window for window in opened if window.visible]
    return list(dict.fromkeys([*simulation.vision.screen.windows, *visible]))


def scene_of(simulation: Simulation, now_ms: int) -> Scene:
    windows = windows_of(simulation)
    drawings = [item.drawing(each.x, each.y) for each in windows for item in each.items]
    drawings += [item.drawing() for item in simulation.vision.screen.features.values()]
    sounds = (
        f"{show(sound.content, quote=False)}{' Hz' * (sound.kind == 'TONE')}"
        for sound in simulation.module(Audio).audicon.sounds
        if sound.onset <= now_ms < max(sound.offset, sound.onset + _SHORTEST_SOUND_MS)
    )
    frames = ((w.x, w.y, w.width, w.height) for w in windows if w.width < _WIDEST)
    return Scene(tuple(drawings), tuple(frames), tuple(sounds))


def click_windows(simulation: Simulation, x: int, y: int) -> None:
    """Press the button or the image at a place on the screen, if there is one."""
    for window in windows_of(simulation):
        window.click(x - window.x, y - window.y)
