"""Starts the window."""

import faulthandler
import gc
import logging
import sys
from logging.handlers import RotatingFileHandler
from typing import TYPE_CHECKING

from workbench.files import data_folder
from workbench.gui.system_libraries import startup_problem

if TYPE_CHECKING:
    from workbench.gui.desktop import Application
    from workbench.gui.window import MainWindow


def launch(file: str | None = None) -> int:
    """Open the window, run it until it is closed, and return the exit code."""
    if problem := startup_problem():
        print(problem, file=sys.stderr)
        return 1
    _start_log()
    application, _window = open_window(file)
    return application.exec()


def open_window(file: str | None) -> tuple["Application", "MainWindow"]:
    # These fail to import if a system library is missing, so they come after the check.
    from workbench.gui.desktop import Application

    application = Application()  # It stops the garbage collector, which would slow the imports.
    from workbench.gui.exception_handler import ExceptionHandler
    from workbench.gui.window import MainWindow

    window = MainWindow()
    handler = ExceptionHandler(window, window.files)
    handler.install()
    application.file_wanted.connect(window.files.open)
    window.showMaximized() if window.wants_whole_screen else window.show()
    try:
        window.start(file)
    except Exception as error:  # Or one bad file would keep the program from ever starting.
        handler.report(error)
    gc.freeze()  # Keeps the libraries' objects out of later collections, which would stall a run.
    return application, window


def _start_log() -> None:
    try:
        data_folder().mkdir(parents=True, exist_ok=True)
        path = data_folder() / "workbench.log"
        handler = RotatingFileHandler(path, maxBytes=2**20, backupCount=1, encoding="utf-8")
    except OSError:
        return  # The program works without a log.
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")
    if handler.stream:
        faulthandler.enable(handler.stream)
