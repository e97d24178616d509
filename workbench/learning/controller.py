"""A picture of a learned controller, in words. It is safe to hand to another thread."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from workbench.learning.interface import Interface, Observation
from workbench.tasks.pomdp.model import Array

Link: TypeAlias = tuple[int, Observation]  # An action, and what was observed next.
START = -1  # In place of an action, before an episode's first observation.

_LEAST_USE = 0.01  # What is used in fewer of the rewarded episodes than this is left out.
_MOST_EDGES = 100


class Region(NamedTuple):
    number: int  # From 1. Regions are numbered anew whenever the policy is refitted.
    share: float  # Of all steps.
    first: float  # The chance that an episode starts here.
    actions: tuple[float, ...]  # The chance of each.
    explores: float  # The chance of exploring instead.
    belief: float  # That the agent is here now. It is 0 between episodes.


class Edge(NamedTuple):
    source: int  # The numbers of two regions.
    target: int
    action: str
    observation: str
    probability: float  # Of going to the target after this action and observation.
    share: float  # Of all moves.


class Controller(NamedTuple):
    actions: tuple[str, ...]
    regions: tuple[Region, ...]  # Those in use. There are none until something has been learned.
    edges: tuple[Edge, ...]  # The most used first.


def draw_controller(
    interface: Interface,
    links: Sequence[Link],
    action_counts: Array,
    move_counts: Array,
    explores: Array,
    belief: Array | None,
) -> Controller:
    """Return the picture of a controller.

    The counts are by region and action, and by link, region and next region.
    """
    begins = np.array([action == START for action, _ in links[: len(move_counts)]], bool)
    firsts, uses = move_counts[begins, 0].sum(axis=0), action_counts.sum(axis=1)
    least = _LEAST_USE * firsts.sum()
    in_use = uses > least
    regions = tuple(
        Region(
            at + 1,
            float(uses[at] / uses.sum()),
            float(firsts[at] / (firsts.sum() or 1)),
            tuple((action_counts[at] / uses[at]).tolist()),
            float(explores[at]),
            0.0 if belief is None else float(belief[at]),
        )
        for at in np.flatnonzero(in_use).tolist()
    )
    moves = move_counts * ~begins[:, None, None]
    shown = (moves > least) & in_use[:, None] & in_use
    return Controller(interface.actions, regions, _edges(interface, links, moves, shown))


def _edges(
    interface: Interface, links: Sequence[Link], moves: Array, shown: Array
) -> tuple[Edge, ...]:
    most_used = np.argwhere(shown)[np.argsort(-moves[shown], kind="stable")[:_MOST_EDGES]]
    total = moves.sum()
    return tuple(
        Edge(
            source + 1,
            target + 1,
            interface.actions[links[link][0]],
            ", ".join(interface.words(links[link][1])),
            float(moves[link, source, target] / moves[link, source].sum()),
            float(moves[link, source, target] / total),
        )
        for link, source, target in most_used.tolist()
    )
