"""A small Lisp for a model's own code. Its work is bounded, and it reaches nothing outside."""

from workbench.language.lisp.context import Needs
from workbench.language.lisp.evaluator import compile_expression, compile_output
from workbench.language.lisp.formatting import LispError
from workbench.language.lisp.state import Expression, Host

__all__ = ["Expression", "Host", "LispError", "Needs", "compile_expression", "compile_output"]
