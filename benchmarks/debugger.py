"""The debugger on large runs, in the window: `python benchmarks/debugger.py`.

Each figure is the worst of its kind, from the action until the panels show its result.
"""

import os
import resource
import tempfile
import time
from pathlib import Path

import large_models as large
from driving import open_window, wait_until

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
            start = time.perf_counter()
            action()
            wait_until(lambda: not (window.runner.job or inspection.questions.job))
            window.repaint()
            worst = max(worst, time.perf_counter() - start)
        return f"{worst:.2f} s"

    def plot():
        inspection.plot(inspection.view.found.chunks[0].name)

    window.document.change({("model",): model})
    wait_until(lambda: window.document.is_reviewed)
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
    window = open_window("lexical-decision")
    window.document.change({("learning",): {}, ("rewards",): {}, ("training",): {}, ("tasks",): {}})
    for name, case in CASES.items():
        print(f"{name:<20}", ", ".join(map(" ".join, measure(window, *case))), flush=True)
    print(
        f"peak memory          {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
    )
    window.debugging.inspection.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_DATA"] = folder
        main()
