"""The debugger on large runs, in the window: `python benchmarks/debugger.py`.

Each figure is the worst of its kind, from the action until the panels show its result.
"""

import gc
import os
import resource
import tempfile
import time
from pathlib import Path

import large_models as large
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from workbench.gui.window import MainWindow

COUNTING = (Path(__file__).parent / "models" / "counting.lisp").read_text()
CASES = {
    "a million lines": (COUNTING, 15_000, "one"),
    "500 rules": (large.text(large.many_rules), 60, ""),
    "100,000 chunks": (large.text(large.exact_memory, 100_000), 60, "77"),
    "10,000 all scored": (large.text(large.big_memory), 60, "77"),
}


def measure(window, model, seconds, query):
    debugging = window.debugging
    inspection, moves = debugging.inspection, window.debug.moves

    def timed(*actions):
        worst = 0
        for action in actions:
            start, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=2)
            timer.timeout.connect(
                lambda loop=loop: window.runner.job or inspection.questions.busy or loop.quit()
            )
            action()
            timer.start()
            loop.exec()
            timer.stop()
            window.repaint()
            worst = max(worst, time.perf_counter() - start)
        return f"{worst:.2f} s"

    def plot():
        inspection.plot(inspection.view.found.chunks[0].name)

    window.document.change({("model",): model})
    debugging.seconds, timeline = seconds, debugging.run_panel.timeline
    yield "Run", timed(window.controls.run.trigger)
    yield "lines", f"{inspection.recording.line_count:,}"
    yield "back", timed(*[moves["rule back"].trigger] * 10)
    yield "forward", timed(*[moves["event"].trigger] * 10)
    yield "zoom", timed(*[lambda: timeline.zoom(3)] * 12)
    yield "search", timed(lambda: inspection.search_memory(query))
    if inspection.view.found.chunks:
        yield "plot", timed(plot)
    timed(lambda: inspection.search_memory(""), window.controls.run.trigger)
    yield "compare", timed(window.debug.with_previous.trigger)


def main():
    application = QApplication([])
    gc.disable()  # As in the program.
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.files.new()
    window.document.change({("learning",): {}, ("rewards",): {}, ("tasks",): {}})
    for name, case in CASES.items():
        print(f"{name:<20}", ", ".join(map(" ".join, measure(window, *case))), flush=True)
        application.processEvents()
        gc.collect()
    print(
        f"peak memory          {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    )
    window.debugging.inspection.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_DATA"] = folder
        main()
