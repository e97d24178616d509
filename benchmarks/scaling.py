"""Times work with one worker and with two: `python benchmarks/scaling.py [--cluster] [WORK ...]`.

Run it on two idle cores. Each figure is of a whole command, so it includes starting Python and
the workers, and storing the result. If the CPU time is higher with two, the cores slow each other.

With `--cluster` it times nothing. It starts a Dask cluster on this computer, and checks that a
small job of every kind gives the same results there as in this process.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import workbench as wb

TARGET = 1.8


COMMANDS = {
    "seeds": "train lexical-decision --agent q --seeds 8 --episodes 24000",
    "participants": "simulate paired-associates --participants 3000",
    "fits": "fit paired-associates --set search_participants=14",
}


def timed(command):
    """Return the seconds by the clock, and the CPU seconds of the command and its workers."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    words = [sys.executable, "-m", "workbench", *command.split()]
    subprocess.run(words, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def print_ratios(names):
    print(f"| Work | One worker | Two | Ratio (target {TARGET}) | CPU with one | With two |")
    print("|---|" + "--:|" * 5)
    for name in names or COMMANDS:
        (one, two), cpu = zip(
            *(timed(f"{COMMANDS[name]} --workers {n}") for n in (1, 2)), strict=True
        )
        cells = (
            name,
            f"{one:.1f} s",
            f"{two:.1f} s",
            f"{one / two:.2f}",
            *(f"{s:.1f} s" for s in cpu),
        )
        print(f"| {' | '.join(cells)} |", flush=True)


def seeds(project, count, **where):
    return wb.train_all(wb.with_seeds(project, count), **where)


def small_jobs():
    """Return a call for each kind of work. Each takes `workers` or `scheduler`."""
    trials = wb.simulate("stroop", participants=6, lf=0.3, workers=0).table.to_csv(index=False)
    sizes = {"participants": 8, "evaluations": 12, "studies": 3, "simulations": 200}
    study = wb.open_project("stroop").changed({"people.data": trials}, **sizes)
    script = wb.open_project("odd-or-even").changed(participants=6).trusting()
    trials = wb.simulate(script, lf=0.3, workers=0).table.to_csv(index=False)
    script_study = script.changed({"people.data": trials}, evaluations=10)
    table = wb.open_project("lexical-decision").changed(agent="q", episodes=50)
    return {
        "seeds": lambda **where: seeds(table, 3, **where),
        "participants": lambda **where: wb.simulate(study, **where),
        "fits": lambda **where: wb.fit(study, **where),
        "each": lambda **where: wb.fit_each(study, **where),
        "recovery": lambda **where: wb.recover(study, **where),
        "models": lambda **where: wb.compare_models(study, other_free=[":lf", ":ans"], **where),
        "script": lambda **where: wb.simulate(script, **where),
        "script-fit": lambda **where: wb.fit(script_study, {":lf": (0.05, 1)}, **where),
        "script-seeds": lambda **where: seeds(script, 2, **where),
    }


def numbers(result):
    """Return all that must be the same, as text, in which NaN equals itself."""
    if isinstance(result, list):
        return repr([(wb.run_table(run, "curves").to_csv(), run.findings) for run in result])
    shown = wb.contents(result)
    return json.dumps([result.as_json(), [table.make().to_csv() for table in shown.tables]])


def check_cluster(names):
    from distributed import LocalCluster

    jobs, differing = small_jobs(), 0
    private = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **private) as cluster:
        for name in names or jobs:
            there = numbers(jobs[name](scheduler=cluster.scheduler_address))
            is_same = there == numbers(jobs[name](workers=0))
            differing += not is_same
            print(f"{name}: {'the same' if is_same else 'DIFFERENT'}", flush=True)
    return differing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="WORK", help=", ".join(COMMANDS))
    parser.add_argument("--cluster", action="store_true", help="Compare results with a cluster's.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_DATA"] = scratch
        sys.exit((check_cluster if given.cluster else print_ratios)(given.names))
