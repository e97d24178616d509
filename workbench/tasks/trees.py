"""Trees: as a task writes them, like (NP (Det a) (N boy)), and as a running model builds them."""

import re
from itertools import count
from typing import NamedTuple

from workbench.engine import Simulation
from workbench.language.values import Slots, Text, Value, spell

MAX_DEPTH = 100
_MOST_NODES = 20_000

_TOKENS = re.compile(r"[()]|[^\s()]+")
_EXAMPLE = "Write it like (NP (Det a) (N boy))."


class Tree(NamedTuple):
    """A label with the trees below it. A word has none."""

    label: str
    children: tuple["Tree", ...] = ()

    def __str__(self) -> str:
        if not self.children:
            return self.label
        return f"({self.label} {' '.join(map(str, self.children))})"

    def leaves(self) -> list[str]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self.label]

    def folded(self) -> "Tree":
        """Return the tree in lower case, as ACT-R ignores the case of symbols and strings."""
        return Tree(self.label.lower(), tuple(child.folded() for child in self.children))


def read_tree(text: str) -> Tree:
    """Return the tree in a bracketed text. Raises `ValueError`, with a message for the user."""
    unclosed: list[list[Tree]] = [[]]
    for token in _TOKENS.findall(text):
        if token == "(":
            unclosed.append([])
            if len(unclosed) > MAX_DEPTH:
                raise ValueError(f"The tree is over {MAX_DEPTH} levels deep. Use a smaller one.")
        elif token != ")":
            unclosed[-1].append(Tree(token))
        elif len(unclosed) == 1:
            raise ValueError("The tree has a ) too many. Remove it.")
        else:
            node = _node(unclosed.pop())
            unclosed[-1].append(node)
    if len(unclosed) > 1:
        raise ValueError("The tree has a ( that is never closed. Add a ).")
    if len(unclosed[0]) != 1 or not unclosed[0][0].children:
        raise ValueError(f"The whole tree must be inside one pair of brackets. {_EXAMPLE}")
    return unclosed[0][0]


def _node(parts: list[Tree]) -> Tree:
    if len(parts) < 2 or parts[0].children:
        raise ValueError(f"Each pair of brackets needs a label, then its contents. {_EXAMPLE}")
    return Tree(parts[0].label, tuple(parts[1:]))


class StructureSlots(NamedTuple):
    """Where a model holds its stack and its trees."""

    stack: tuple[tuple[str, str], ...] = ()  # The buffer and slot of each entry, top first.
    label: tuple[str, str] | None = None  # The buffer where nodes are built, and their label slot.
    children: tuple[str, ...] = ()
    parent: str = ""


class StructureReader:
    """Reads the stack and the trees that a running model has built.

    A node is a chunk with a label: the one in the buffer, or one that has left for memory.
    Its children are what its own slots name, then the nodes that name it as their parent.
    """

    def __init__(self, simulation: Simulation, slots: StructureSlots) -> None:
        self._buffers, self._memory = simulation.buffers, simulation.memory
        self._names, self._clock = simulation.core.names, simulation.clock
        self.slots = slots
        self.begin()

    def begin(self) -> None:
        """Leave out whatever is in memory now, and a node that an earlier trial left behind."""
        self._older = len(self._memory.chunks)
        label = self.slots.label
        self._left = self._buffers[label[0]].chunk if label and self._clock.now else None

    def stack(self) -> tuple[str, ...]:
        values = (self._buffers[buffer].chunk.get(slot) for buffer, slot in self.slots.stack)
        return tuple(_word(value) for value in values if value is not None)

    def trees(self) -> tuple[Tree, ...]:
        """Return the pieces that are not yet joined, oldest first.

        A finished structure is one tree.
        """
        if self.slots.label is None:
            return ()
        buffer, label = self.slots.label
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
        return [node[slot] for slot in self.slots.children if slot in node]

    def _children(self, nodes: dict[Value, Slots]) -> dict[Value, list[Value]]:
        children = {name: self._named_children(slots) for name, slots in nodes.items()}
        for name, slots in nodes.items():
            parent = slots.get(self.slots.parent)
            if parent in nodes and name not in children[parent]:
                children[parent].append(name)
        return children


def _word(value: Value) -> str:
    return value.spelling if isinstance(value, Text) else spell(value)
