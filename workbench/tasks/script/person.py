"""Shows a script's windows to a person, and passes on their keys and clicks."""

import time
from collections.abc import Callable
from typing import Final

from workbench.engine import Simulation
from workbench.engine.simulation import BREAK, NO_EVENTS
from workbench.engine.vision.screen import Window
from workbench.tasks.scene import PersonResponse, PersonWindow, click_windows, scene_of
from workbench.tasks.script.dispatcher import Unsupported, Values

_MOST_WAITS_FOR_NOBODY: Final = 30_000  # Of a millisecond each.
_NOBODY: Final = (
    "The script keeps waiting for a person, but no window can be opened here."
    " Run it with `workbench script` on a desktop."
)


class PersonLink:
    """Joins a session to the window in which a person answers, if there is one."""

    def __init__(self, signal: Callable[[str, Values], None]) -> None:
        self.window: PersonWindow | None = None
        self.has_shown = False
        self.vain_waits = 0  # Since the last run.
        self._signal = signal
        self._responses: list[PersonResponse] = []  # Not yet passed on.
        self._is_answering = False

    def is_available(self) -> bool:
        return self.window is not None and self.window.is_available()

    def is_awaited(self, simulation: Simulation) -> bool:
        """Return whether a window shows something, while the model has nothing to answer with."""
        is_shown = any(window.items for window in _visible_windows(simulation))
        is_for_model = simulation.core.devices or simulation.vision.screen.features
        return is_shown and not is_for_model and self.is_available()

    def show(self, simulation: Simulation) -> None:
        assert self.window
        # A response's time must not wait for a picture.
        if not (self._is_answering or self._responses):
            scene = scene_of(simulation, simulation.core.clock.now)
            self._responses += self.window.exchange(scene)
            self.has_shown = True

    def process_events(self, simulation: Simulation) -> None:
        """Show the visible windows, and pass on what the person has done."""
        if self._is_answering or not _visible_windows(simulation):
            return
        if not self.is_available():
            self.vain_waits += 1
            if self.vain_waits > _MOST_WAITS_FOR_NOBODY:
                raise Unsupported(_NOBODY)
            time.sleep(0.001)
            return
        self.show(simulation)
        responses, self._responses, self._is_answering = self._responses, [], True
        try:
            for kind, key, place in responses:
                if kind == "key":
                    self._signal("output-key", (None, key))
                else:
                    click_windows(simulation, *place)
                    self._signal("click-mouse", (None, list(place), None))
        finally:
            self._is_answering = False

    def advance(self, simulation: Simulation, limit_ms: int, in_full: bool) -> str:
        """Run the model in real time, and return why it stopped."""
        clock = simulation.core.clock
        self.show(simulation)
        origin_ms = time.perf_counter() * 1000 - clock.now
        while True:
            now_ms = min(limit_ms, round(time.perf_counter() * 1000 - origin_ms))
            reason = simulation.advance(now_ms)
            if reason == BREAK or now_ms == limit_ms or (reason == NO_EVENTS and not in_full):
                return reason
            clock.now = now_ms
            self.process_events(simulation)


def _visible_windows(simulation: Simulation) -> list[Window]:
    windows = simulation.core.command_state.windows.open.values()
    return [window for window in windows if window.visible]
