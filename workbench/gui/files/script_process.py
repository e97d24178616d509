"""The `workbench` command as the window starts it, so that it ends if the window is killed.

The window holds the other end of standard input, which the system closes with it.
"""

import os
import runpy
from threading import Thread


def _end_with(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


if __name__ == "__main__":
    from_window = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # A script that asks for input must not wait.
    Thread(target=_end_with, args=(from_window,), daemon=True).start()
    runpy.run_module("workbench", run_name="__main__")
