"""Production compilation."""

from typing import TYPE_CHECKING

from workbench.engine.procedural.rule import Selection

if TYPE_CHECKING:
    from workbench.engine.procedural.module import Procedural


class Compilation:
    def __init__(self, procedural: "Procedural") -> None:
        self._procedural = procedural

    def reset(self) -> None:
        pass

    def note_firing(self, selection: Selection) -> None:
        raise NotImplementedError
