"""Reads the stack and the trees that a running model has built."""

from itertools import count
from typing import NamedTuple

from workbench.engine import Simulation
from workbench.language.values import Slots, Text, Value, spell
from workbench.tasks.trees import MAX_DEPTH, Tree

_MOST_NODES = 20_000


class Holders(NamedTuple):
    """Where a model holds its stack and its trees."""

    stack: tuple[tuple[str, str], ...] = ()  # The buffer and slot of each entry, top first.
    label: tuple[str, str] | None = None  # The buffer where nodes are built, and their label slot.
    children: tuple[str, ...] = ()
    parent: str = ""


class Structure:
    """A node is a chunk with a label: the one in the buffer, or one that has left for memory.

    Its children are what its own slots name, then the nodes that name it as their parent.
    """

    def __init__(self, simulation: Simulation, holders: Holders) -> None:
        self._buffers, self._memory = simulation.buffers, simulation.memory
        self._names, self._clock = simulation.core.names, simulation.clock
        self.holders = holders
        self.begin()

    def begin(self) -> None:
        """Leave out whatever is in memory now, and a node that an earlier trial left behind."""
        self._older = len(self._memory.chunks)
        label = self.holders.label
        self._left = self._buffers[label[0]].chunk if label and self._clock.now else None

    def stack(self) -> tuple[str, ...]:
        values = (self._buffers[buffer].chunk.get(slot) for buffer, slot in self.holders.stack)
        return tuple(_word(value) for value in values if value is not None)

    def trees(self) -> tuple[Tree, ...]:
        """The pieces that are not yet joined, oldest first. A finished structure is one tree."""
        if self.holders.label is None:
            return ()
        buffer, label = self.holders.label
        nodes = self._nodes(buffer, label)
        children = self._children(nodes)
        attached = {child for below in children.values() for child in below}
        drawn = count()

        def tree(name: Value, depth: int) -> Tree:
            if name not in nodes:
                return Tree(_word(name))
            endless = depth > MAX_DEPTH or next(drawn) > _MOST_NODES  # Links can form a ring.
            below = () if endless else tuple(tree(child, depth + 1) for child in children[name])
            return Tree(_word(nodes[name][label]), below)

        return tuple(tree(name, 1) for name in nodes if name not in attached)

    def _nodes(self, buffer: str, label: str) -> dict[Value, Slots]:
        chunks = {chunk.name: chunk.slots for chunk in self._memory.chunks[self._older :]}
        if held := self._buffers[buffer].chunk:
            chunks[self._buffers[buffer].chunk_name] = held
        nodes = {name: c for name, c in chunks.items() if label in c and c is not self._left}
        waiting = list(nodes.values())
        for node in waiting:  # A child may have merged with an older chunk.
            for name in self._named_children(node):
                if name not in nodes and label in (slots := self._names.slots(name) or {}):
                    nodes[name] = slots
                    waiting.append(slots)
        return nodes

    def _named_children(self, node: Slots) -> list[Value]:
        return [node[slot] for slot in self.holders.children if slot in node]

    def _children(self, nodes: dict[Value, Slots]) -> dict[Value, list[Value]]:
        children = {name: self._named_children(slots) for name, slots in nodes.items()}
        for name, slots in nodes.items():
            parent = slots.get(self.holders.parent)
            if parent in nodes and name not in children[parent]:
                children[parent].append(name)
        return children


def _word(value: Value) -> str:
    return value.spelling if isinstance(value, Text) else spell(value)
