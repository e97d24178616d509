"""The eight long experiments of ACT-R's tutorial, run from their own Python files.

    python benchmarks/tutorial.py ACTR_HOME [NAME ...]

ACTR_HOME is a copy of ACT-R 7.28, which is not part of this project. Each figure is in CPU
seconds, the best of three, with tracing off. ACT-R's are scaled to this machine by a yardstick.
"""

import gc
import io
import runpy
import sys
from contextlib import redirect_stdout
from pathlib import Path
from statistics import geometric_mean

from engine import best_time, yardstick

from workbench import actr
from workbench.compiled import is_compiled

# The file, the call, and the CPU seconds of ACT-R 7.28 (single-threaded, :actr-fast, driven from
# Lisp) on a machine where the yardstick takes 0.376 s.
EXPERIMENTS = {
    "paired": ("paired", "experiment(200)", 4.46),
    "paired-compilation": ("paired", "experiment(25)", 2.65),
    "onehit": ("onehit", "learning(200, False)", 1.21),
    "zbrodoff": ("zbrodoff", "compare(6)", 2.55),
    "bst": ("bst", "experiment(60)", 1.75),
    "bst-ppm": ("bst_ppm", "experiment(60)", 1.82),
    "siegler": ("siegler", "experiment(1000)", 1.85),
    "pcomp-issues": ("pcomp_issues", "game(40)", 1.60),
}
MODELS = {"paired-compilation": "ACT-R:tutorial;unit7;paired-learning-model.lisp"}


def experiment(home, name):
    """Load an experiment, and return a function that runs it."""
    file, call, _ = EXPERIMENTS[name]
    folder = home / "tutorial" / "python"
    actr.start_afresh(folder, home)
    actr.stop_output()
    sys.modules["actr"] = actr
    names = runpy.run_path(str(folder / f"{file}.py"))
    if name in MODELS:
        actr.load_act_r_model(MODELS[name])

    def work():
        with redirect_stdout(io.StringIO()):
            eval(call, names)

    return work


def main(home, *names):
    gc.freeze()  # As `workbench script` does.
    gc.set_threshold(100_000, 50, 100)
    print(f"The engine is {'compiled' if is_compiled() else 'interpreted'}.")
    ratios = []
    for name in names or EXPERIMENTS:
        theirs = EXPERIMENTS[name][2] * yardstick() / 0.376
        ours = best_time(experiment(Path(home), name), 3)
        ratios.append(theirs / ours)
        print(f"{name:20}{ours:6.2f} s   ACT-R {theirs:5.2f} s   {ratios[-1]:4.1f} times as fast")
    print(f"Geometric mean: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
