"""A small Lisp for the expressions in rules. It has no loops and reaches nothing outside."""

from workbench.language.lisp.evaluator import Expression, Host, compile_expression, compile_output
from workbench.language.lisp.formatting import LispError

__all__ = ["Expression", "Host", "LispError", "compile_expression", "compile_output"]
