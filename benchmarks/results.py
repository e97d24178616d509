"""Stored runs, value histories and checkpoints: `python benchmarks/results.py [POMDP-FILE]`.

The window needs a screen, or QT_QPA_PLATFORM=offscreen.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import workbench
from workbench.gui.window import MainWindow
from workbench.project.differences import condition_of
from workbench.project.file import project_text
from workbench.training.checkpointer import Checkpointer
from workbench.training.runs.file import RUNS
from workbench.training.value_history import ValueRecorder

MANY = 200


def timed(name, call):
    wall, cpu = time.perf_counter(), time.process_time()
    call()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{name:<52}{wall:6.3f} s ({cpu:.3f} s of CPU)", flush=True)


def wait_until(condition):
    while not condition():
        pause(2)


def pause(ms):
    loop = QEventLoop()
    QTimer.singleShot(ms, loop.quit)
    loop.exec()


def project_with_runs(path, trained, seeds):
    """The runs are copies of one, under other settings and with episodes shuffled a little."""
    home, random = workbench.save_project(trained.project, path), np.random.default_rng(0)
    for number in range(MANY):
        project = home.changed(seed=number % seeds, alpha=(1 + number // seeds) / 1000)
        started = trained.summary.started + timedelta(seconds=number)
        own = {"seed": number % seeds, "condition": condition_of(project), "started": started}
        order = np.argsort(random.normal(np.arange(trained.summary.episodes), 1000))
        run = replace(
            trained,
            summary=trained.summary.model_copy(update=own),
            project_text=project_text(project),
            curves={name: values[order] for name, values in trained.curves.items()},
        )
        RUNS.store(run, home)
    return home


def many_runs(window, project):
    def overlay():
        window.results.compare.trigger()
        view = window.workspaces.results.viewer.several.view
        wait_until(lambda: view.figures and view.figures["curves"].is_current)

    timed("  listing them", lambda: workbench.list_runs(project))
    timed("  opening the project in the window", lambda: window.files.open(project.path))
    timed("  overlaying them all", overlay)
    timed("  redrawing the overlay", window.grab)
    window.runs.choose(None)


def history_share(example, **settings):
    """The share of training's time that goes into recording the history."""
    spent, sample = [], ValueRecorder.sample

    def timed_sample(recorder):
        start = time.thread_time()
        sample(recorder)
        spent.append(time.thread_time() - start)

    ValueRecorder.sample = timed_sample
    run = workbench.train(example, store=False, **settings)
    ValueRecorder.sample = sample
    seconds, states = run.summary.cpu_seconds, len(run.table.states)
    name = f"History, {example} {run.summary.task}, {states:,} states"
    print(f"{name:<52}{sum(spent) / seconds:6.2%} of {seconds:.1f} s", flush=True)
    return run


def checkpoint(trained, folder, episodes=1_000_000):
    training = workbench.Training(trained.project.changed(episodes=2 * episodes))
    for name, values in training.curves.items():
        values.extend(np.resize(trained.curves[name], episodes).tolist())
    with Checkpointer(lambda: folder) as checkpointer:
        timed(
            f"A checkpoint at {episodes:,} episodes",
            lambda: checkpointer.save(training.checkpoint()),
        )


def stop_while_solving(window, name):
    window.files.open(name)
    worst = 0
    for ms in (20, 100, 200, 400):
        window.runner.train()
        pause(ms)
        asked = time.perf_counter()
        window.runner.stop()
        wait_until(lambda: not window.runner.job)
        worst = max(worst, time.perf_counter() - asked)
    print(f"{f'Stop in the first 0.4 s on {Path(name).name}, worst of 4':<52}{worst:6.3f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_DATA"], folder = scratch, Path(scratch)
        history_share("lexical-decision", task="1-stim")
        history_share("parser", agent="q", episodes=1000)
        trained = history_share("lexical-decision", task="4-stim")
        checkpoint(trained, folder)
        application, window = QApplication([]), MainWindow()
        window.resize(1366, 768)
        window.show()
        for seeds in (20, 1):
            print(f"{MANY} runs of {trained.summary.episodes:,} episodes, in groups of {seeds}")
            many_runs(window, project_with_runs(folder / f"{seeds}.actrproj", trained, seeds))
        stop_while_solving(window, sys.argv[1] if sys.argv[1:] else "shuttle")
