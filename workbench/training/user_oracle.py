"""Puts an agent's questions to the user."""

from collections.abc import Callable, Sequence

from workbench.errors import WorkbenchError
from workbench.learning.snapshot import HIDDEN, Snapshot

# Shown the situation and the actions offered, it returns the index of one of them, or None to
# leave the rest of the episode to the agent. It is called in the thread that trains.
Ask = Callable[[Snapshot, Sequence[str]], int | None]


def ask_user(
    ask: Ask | None, snapshot: Snapshot, actions: Sequence[str], offered: Sequence[int]
) -> int | None:
    """One of the `offered` actions, or None."""
    if ask is None:
        problem = "The oracle is the user, but there is nobody to ask here."
        raise WorkbenchError(f"{problem} Choose another oracle, or set Training.ask.")
    # An oracle who saw a POMDP's state would give advice that the agent cannot follow.
    seen = snapshot._replace(buffers=tuple(b for b in snapshot.buffers if b.name != HIDDEN))
    answer = ask(seen, [actions[action] for action in offered])
    return None if answer is None else offered[answer]
