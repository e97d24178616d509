"""The task that is a POMDP: its text, and where its episodes end."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from pydantic import field_validator

from workbench.errors import Diagnostic, SettingError
from workbench.settings import setting
from workbench.tasks.pomdp.model import Pomdp
from workbench.tasks.pomdp.reader import NamedSet, read_pomdp
from workbench.tasks.pomdp.solver import UNDISCOUNTED, solve
from workbench.tasks.pomdp.tokens import PomdpError
from workbench.tasks.task import Task

_read = lru_cache(maxsize=2)(read_pomdp)


class PomdpTask(Task):
    """A POMDP, which takes the place of the model, its screens and the rewards."""

    TITLE = LANGUAGE = "POMDP"
    TEXT = "pomdp"

    pomdp: str = setting(
        ..., "POMDP", "The text of a .POMDP file. The task is then that, with no model or screens."
    )
    end_states: tuple[str, ...] = setting(
        (), "End states", "A POMDP's episode ends on arriving in one of these states."
    )
    end_actions: tuple[str, ...] = setting(
        (), "End actions", "A POMDP's episode ends with one of these actions."
    )

    @field_validator("end_states", "end_actions", mode="before")
    @classmethod
    def _names_or_numbers(cls, names: Any) -> Any:
        if isinstance(names, str | int):
            return str(names).replace(",", " ").split()
        return [str(name) for name in names] if isinstance(names, list) else names

    def uses(self, key: str) -> bool:
        return key in ("learning", "learning.step_cap")

    def why_not(self, work: str) -> str:
        return f"The task is a POMDP, which has no rules to {work}. It can only be trained on."

    def why_not_simulate(self) -> str:
        return "A POMDP has no trials to simulate. Choose another task."

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """Return at most one problem, as reading stops at the first fault."""
        try:
            if _read(self.pomdp).discount < 1:
                return ()
        except PomdpError as error:
            return (error.diagnostic,)
        lines = enumerate(self.pomdp.split("\n"), 1)
        line = next(number for number, words in lines if "discount" in words.split("#")[0])
        return (Diagnostic(line, 1, "warning", UNDISCOUNTED),)

    def prepare(self, check_in: Callable[[], None] = lambda: None) -> None:
        solve(self.tables(), check_in)

    def tables(self) -> Pomdp:
        """Return the POMDP as arrays. Raises `PomdpError` or `SettingError` if it has faults."""
        return _episodic(self.pomdp, self.end_states, self.end_actions)


@lru_cache(maxsize=2)  # Runs on the same task then share one solution.
def _episodic(text: str, end_states: tuple[str, ...], end_actions: tuple[str, ...]) -> Pomdp:
    pomdp = _read(text)
    return pomdp.ending(
        _indices(NamedSet("states", pomdp.states), end_states, "end_states"),
        _indices(NamedSet("actions", pomdp.actions), end_actions, "end_actions"),
    )


def _indices(axis: NamedSet, names: tuple[str, ...], key: str) -> list[int]:
    indices = []
    for name in names:
        if (index := axis.find(name)) is None:
            raise SettingError(key, axis.unknown(name))
        indices.append(index)
    return indices
