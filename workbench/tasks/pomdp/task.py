"""The POMDP of a task: its text, and where its episodes end."""

from functools import lru_cache

from workbench.errors import Diagnostic, SettingError
from workbench.tasks.pomdp.header import Axis
from workbench.tasks.pomdp.model import Pomdp
from workbench.tasks.pomdp.reader import read_pomdp
from workbench.tasks.pomdp.tokens import PomdpError

UNDISCOUNTED = "With a discount of 1, this POMDP cannot be solved or trained on. Set it below 1."
_read = lru_cache(maxsize=2)(read_pomdp)


def diagnose(text: str) -> tuple[Diagnostic, ...]:
    """Reading stops at the first fault, so there is at most one."""
    try:
        pomdp = _read(text)
    except PomdpError as error:
        return (error.diagnostic,)
    if pomdp.discount < 1:
        return ()
    line = next(
        n for n, words in enumerate(text.split("\n"), 1) if "discount" in words.split("#")[0]
    )
    return (Diagnostic(line, 1, "warning", UNDISCOUNTED),)


@lru_cache(maxsize=2)  # Runs on the same task then share one solution.
def episodic_pomdp(
    text: str, end_states: tuple[str, ...], end_actions: tuple[str, ...], key: str
) -> Pomdp:
    """Raises `PomdpError` or `SettingError`. `key` is the task's, for messages."""
    pomdp = _read(text)
    return pomdp.ending(
        _indices(Axis("states", pomdp.states), end_states, f"{key}.end_states"),
        _indices(Axis("actions", pomdp.actions), end_actions, f"{key}.end_actions"),
    )


def _indices(axis: Axis, names: tuple[str, ...], key: str) -> list[int]:
    indices = []
    for name in names:
        if (index := axis.find(name)) is None:
            raise SettingError(key, axis.unknown(name))
        indices.append(index)
    return indices
