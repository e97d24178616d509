"""The functions whose value depends only on their arguments."""

from workbench.language.lisp.lists import ACCESSORS, LISTS
from workbench.language.lisp.numbers import ARITHMETIC
from workbench.language.lisp.strings import STRINGS

QUICK = ARITHMETIC | ACCESSORS  # The others are charged by the size of their arguments.
FUNCTIONS = QUICK | LISTS | STRINGS
