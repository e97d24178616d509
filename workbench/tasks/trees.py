"""Trees, and the brackets that they are written in: (S (NP (Det a) (N boy)) (VP (V sleeps)))."""

import re
from typing import NamedTuple

MAX_DEPTH = 100

_TOKENS = re.compile(r"[()]|[^\s()]+")
_EXAMPLE = "Write it like (NP (Det a) (N boy))."


class Tree(NamedTuple):
    """A word is a tree without children."""

    label: str
    children: tuple["Tree", ...] = ()

    def __str__(self) -> str:
        if not self.children:
            return self.label
        return f"({self.label} {' '.join(map(str, self.children))})"

    def leaves(self) -> list[str]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self.label]

    def folded(self) -> "Tree":
        """In lower case, for comparing: ACT-R ignores the case of symbols and strings."""
        return Tree(self.label.lower(), tuple(child.folded() for child in self.children))


def read_tree(text: str) -> Tree:
    """Raises `ValueError`, with a message for the user, unless the text is one tree."""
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
