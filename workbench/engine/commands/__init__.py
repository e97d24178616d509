"""The one table of ACT-R's commands, for a model's Lisp, Python tasks and the `actr` module.

A command takes the simulation's `Core` and values as slots hold them. It refuses wrong ones with
`LispError`. Whatever it changes, a reset undoes. Compiling drops annotations, so a command with a
`Plain` value must be in a file that is not compiled: `devices`, `events` or `reports`.
"""

from workbench.engine.commands import buffers, chunks, devices, events, memory, reports, rules
from workbench.engine.commands.table import COMMANDS, BoundCommands

__all__ = [
    "COMMANDS",
    "BoundCommands",
    "buffers",
    "chunks",
    "devices",
    "events",
    "memory",
    "reports",
    "rules",
]
