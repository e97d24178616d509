"""A small Common Lisp for a model's own code. Its work is bounded, and it reaches nothing outside.

An expression gives the value that SBCL gives, or raises `LispError`.
"""

from workbench.language.lisp.context import Needs
from workbench.language.lisp.data import LispError
from workbench.language.lisp.evaluator import (
    compile_effect,
    compile_expression,
    compile_hook,
    compile_output,
)
from workbench.language.lisp.state import Expression, Host

__all__ = [
    "Expression",
    "Host",
    "LispError",
    "Needs",
    "compile_effect",
    "compile_expression",
    "compile_hook",
    "compile_output",
]
