"""Memory while the window starts and stops 200 runs: `python benchmarks/endurance.py [RUNS]`."""

import os
import sys
import tempfile

import psutil
from driving import open_window, wait_until


def main(runs):
    window = open_window("lexical-decision")
    window.document.set_project(window.document.project.changed(task="4-stim", episodes=10**6))
    controls, curves = window.controls, window.display.curves
    for number in range(1, runs + 1):
        window.display.clear()
        controls.train.trigger()
        wait_until(lambda: any(seed.size > 500 for seed in curves.seeds.values()))
        controls.stop.trigger()
        wait_until(lambda: window.runner.job is None)
        controls.run.trigger()
        wait_until(lambda: not (window.runner.job or window.debugging.inspection.questions.job))
        if number == 1 or number % max(1, runs // 10) == 0:
            process = psutil.Process()
            megabytes = process.memory_info().rss / 2**20
            print(
                f"{number:>5} runs  {megabytes:.0f} MB  {process.num_threads()} threads", flush=True
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_DATA"] = folder
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
