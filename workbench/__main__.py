"""The `workbench` command: the window, or with a command name or an option, the terminal."""

import atexit
import gc
import os
import signal
import sys
from io import TextIOWrapper
from pathlib import Path

_INTERRUPTED = 130


def main() -> None:
    # While starting there is nothing to lose, and an import that is broken off raises anything.
    signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would ask every installed package.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # More only spin, on matrices like ours.
    arguments = sys.argv[1:]
    if not arguments or (len(arguments) == 1 and _is_file(arguments[0])):
        from workbench.gui.application import launch

        sys.exit(launch(*arguments))
    if isinstance(sys.stdout, TextIOWrapper):  # A Windows pipe lacks some letters of the help.
        sys.stdout.reconfigure(encoding="utf-8")
    gc.disable()  # Importing leaves no garbage worth a search.
    from workbench.cli import app_for
    from workbench.gui.participate.alone import Desktop
    from workbench.self_test import self_test

    app = app_for(arguments[0])
    app.command()(self_test)  # It opens the window, which the terminal's own code may not.
    gc.freeze()
    gc.set_threshold(100_000, 50, 100)  # A large memory would be searched again and again.
    gc.enable()
    atexit.register(gc.freeze)  # And once more, to no purpose.
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        app(prog_name="workbench", obj=Desktop())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Nor may the ending give a traceback.


def _is_file(word: str) -> bool:
    """Anything else may be a mistyped command, which the terminal answers better."""
    from workbench.files import shipped

    is_example = (shipped("models") / f"{word}.actrproj").is_file()
    return not word.startswith("-") and (is_example or bool(Path(word).suffix))


if __name__ == "__main__":
    main()
