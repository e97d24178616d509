"""Production compilation: two rules that fire one after the other are joined into a new one."""

from workbench.engine.procedural.compilation.learner import Compilation

__all__ = ["Compilation"]
