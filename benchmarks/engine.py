"""The engine's speed, per CPU second, best of five: `python benchmarks/engine.py [NAME ...]`."""

import sys
import time
from pathlib import Path

import large_models as large

from workbench.compiled import is_compiled
from workbench.engine import Simulation, compile_model
from workbench.tasks.presenter import Presenter
from workbench.tasks.table import read_screens

MODELS = Path(__file__).parent / "models"

# ACT-R 7.28 at its fastest, on a machine where `yardstick` takes 0.34 s, and our target ratio.
ACTR = {"a": (226_000, 2), "b": (421_000, 2), "c": (104, 30), "d": (3_340, 2)}


def best_time(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def yardstick():
    return best_time(lambda: sum(i * i for i in range(10**7)), 3)


def firings(text, seconds, traced=False):
    """Firings per second. They are counted in a traced run first, which is not timed."""
    simulation = Simulation(compile_model(text))
    lines = []
    simulation.watch(lambda line: lines.append("PRODUCTION-FIRED" in line.text), "low")
    simulation.run(seconds)
    count = sum(lines)
    simulation.watch(str if traced else None, "medium")

    def work():
        simulation.reset()
        simulation.run(seconds)

    return count / best_time(work), "firings/s"


def episodes(count=3000):
    simulation = Simulation(compile_model((MODELS / "lexical-decision.lisp").read_text()))
    presenter = Presenter(read_screens(MODELS / "lexical-decision.task.json"), simulation)

    def work():
        for _ in range(count):
            simulation.reset()
            presenter.start()
            simulation.run(10)

    return count / best_time(work), "episodes/s"


def resets(text, count=2000):
    """Short episodes, so that each reset has something to undo."""
    simulation = Simulation(compile_model(text), seed=1)

    def work():
        for _ in range(count):
            simulation.run(1)
            simulation.reset()

    return count / best_time(work), "episodes/s"


def counting():
    return (MODELS / "counting.lisp").read_text()


BENCHMARKS = {
    "a": lambda: firings(counting(), 15_000),
    "b": lambda: firings(large.text(large.many_rules), 15_000),
    "c": lambda: firings(large.text(large.big_memory), 8),
    "d": episodes,
    "traced": lambda: firings(counting(), 3000, traced=True),
    "5000-rules": lambda: firings(large.text(large.many_rules, 5000), 15_000),
    "partial-rules": lambda: firings(large.text(large.many_rules, 50, ":ppm 1"), 1000),
    "rivals": lambda: firings(large.text(large.rivals), 2000),
    "noisy-rivals": lambda: firings(large.text(large.noisy_rivals), 500),
    "many-buffers": lambda: firings(large.text(large.many_buffers), 3000),
    "growing-memory": lambda: firings(large.text(large.growing_memory), 1000),
    "compiling": lambda: firings(large.text(large.compiling), 1000),
    "exact-10k": lambda: firings(large.text(large.exact_memory), 2000),
    "exact-100k": lambda: firings(large.text(large.exact_memory, 100_000), 2000),
    "reset-10k": lambda: resets(large.text(large.exact_memory)),
    "reset-100k": lambda: resets(large.text(large.exact_memory, 100_000)),
}

if __name__ == "__main__":
    scale = 0.34 / yardstick()
    print(f"The engine is {'compiled' if is_compiled() else 'interpreted'}.")
    print(f"This machine runs the yardstick at {scale:.2f} times the reference machine's speed.")
    for name in sys.argv[1:] or BENCHMARKS:
        rate, unit = BENCHMARKS[name]()
        line = f"{name:<15}{rate:>12,.0f} {unit}"
        if name in ACTR:
            theirs, target = ACTR[name]
            line += f"  {rate / (theirs * scale):.2f} x ACT-R (target {target})"
        print(line, flush=True)
