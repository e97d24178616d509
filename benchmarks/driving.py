"""Opens the window as the program does, for the benchmarks that drive it."""

import gc
from contextlib import contextmanager
from types import SimpleNamespace

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from workbench.gui.desktop import Application
from workbench.gui.window import MainWindow


def open_window(file):
    application = QApplication.instance() or Application()
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.start(str(file))
    QTest.qWaitForWindowExposed(window)
    application.processEvents()
    gc.freeze()
    return window


def wait_until(condition, every_ms=2):
    loop, timer = QEventLoop(), QTimer(interval=every_ms)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


@contextmanager
def longest_hold(clock):
    """Yield an object whose `seconds` is the longest time between two turns of the event loop."""
    hold, timer = SimpleNamespace(seconds=0.0, last=clock()), QTimer(interval=10)

    def tick():
        now = clock()
        hold.seconds, hold.last = max(hold.seconds, now - hold.last), now

    timer.timeout.connect(tick)
    timer.start()
    yield hold
    timer.stop()
    tick()
