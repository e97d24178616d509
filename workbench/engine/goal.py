"""The goal module, and the goal-like modules that a model declares."""

from typing import ClassVar

from workbench.engine.clock import MAX
from workbench.engine.module import Core, Module, Service
from workbench.language.architecture import BufferKind
from workbench.language.values import Slots


class Goal(Module):
    """Makes or changes a chunk on request, at once."""

    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "GOAL": BufferKind(
            "What the model is doing now. Matching it does not clear it.", modifiable=True
        )
    }

    def __init__(self, core: Core, name: str = "GOAL") -> None:
        super().__init__(core)
        self.name = name
        self.buffer = core.buffers[name]
        self.requests[name] = Service(start=self._create, priority=-1000)
        self.modifications[name] = Service(start=self._modify, priority=20)
        self.pending: str | Slots | None = None  # What `goal-focus` has queued.
        if name == "GOAL":
            self.commands["GOAL-FOCUS"] = self.focus

    def reset(self) -> None:
        self.pending = None

    def focus(self, goal: str | Slots) -> None:
        """Queue the setting of the goal to a named chunk, or to a new one with these slots."""
        self.pending = goal
        self.clock.after(0, self._focus, goal, MAX)

    def _focus(self, goal: str | Slots) -> None:
        self.pending = None
        if isinstance(goal, str):
            self.set_buffer(self.buffer, self.names.slots(goal) or {}, goal, False)
            self.buffer.source = self.core.memory.named.get(goal)
        else:
            self.set_buffer(self.buffer, goal, None, False)

    def _create(self, chunk: Slots) -> None:
        self.set_buffer(self.buffer, self.names.resolved(chunk), None, True)

    def _modify(self, changes: Slots) -> None:
        self.modify_buffer(self.buffer, changes)
