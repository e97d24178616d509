"""How the window behaves while it trains: `python benchmarks/window.py [EPISODES]`.

It needs a screen; on a server, put `xvfb-run` in front. A child process plays the user's part:
it sends a time stamp every 20 ms or so, and the window answers each by typing into the editor.
The latency runs from the stamp until the editor has been repainted.
"""

import time

STARTED = time.perf_counter()

import gc
import os
import random
import socket
import struct
import sys
import tempfile
from multiprocessing import get_context

import large_models as large


def send_stamps(line):
    while True:
        time.sleep(random.uniform(0.01, 0.03))
        line.send(struct.pack("d", time.perf_counter()))


def main(episodes):
    import numpy as np
    from driving import open_window, wait_until
    from PySide6.QtCore import QEvent, QObject, QSocketNotifier, Qt
    from PySide6.QtTest import QTest

    class Paints(QObject):
        def __init__(self, widget, callback):
            super().__init__(widget)
            self.callback = callback
            widget.installEventFilter(self)

        def eventFilter(self, _, event):
            if event.type() == QEvent.Type.Paint:
                self.callback()
            return False

    window = open_window("lexical-decision")
    print(f"window open       {time.perf_counter() - STARTED:.2f} s (target 1.5)")

    project = window.document.project.changed(task="4-stim", episodes=episodes)
    window.document.set_project(project)
    frames, waiting, latencies, moments = [], [], [], []

    def answered():
        latencies.extend(time.perf_counter() - stamp for stamp in waiting)
        waiting.clear()

    def type_a_key():
        waiting.append(struct.unpack("d", ours.recv(8))[0])
        key = Qt.Key.Key_Backspace if window.editor.textCursor().position() else Qt.Key.Key_Space
        QTest.keyClick(window.editor, key)

    def train():
        frames.clear()
        moments.clear()
        window.controls.train.trigger()
        wait_until(lambda: window.runner.job is None)
        return (len([t for t in frames if t <= moments[-1]]) - 1) / (moments[-1] - frames[0])

    Paints(
        window.display.curves.plots["return"].viewport(), lambda: frames.append(time.perf_counter())
    )
    Paints(window.editor.viewport(), answered)
    window.runner.advanced.connect(lambda _: moments.append(time.perf_counter()))
    rate = train()
    summary = window.runs.current.summary
    in_window = summary.steps / (moments[-1] - moments[0])
    print(f"frames            {rate:.1f} a second (target 30)")
    if sys.platform == "linux":
        import resource

        print(
            f"peak memory       {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"
        )

    window.document.set_project(project.changed(episodes=25_000))
    ours, theirs = socket.socketpair()
    user = get_context("spawn").Process(target=send_stamps, args=(theirs,), daemon=True)
    user.start()
    notifier = QSocketNotifier(ours.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(type_a_key)
    wait_until(lambda: len(latencies) > 10)
    latencies.clear()
    rate = train()
    notifier.setEnabled(False)
    user.terminate()
    median, worst = np.percentile(latencies, [50, 99]) * 1000
    print(f"while typing      {rate:.1f} frames a second; {len(latencies)} keys answered in")
    print(f"                  {median:.1f} ms (median), {worst:.1f} ms (p99, target 30)")

    stops = []
    for _ in range(5):
        window.controls.train.trigger()
        QTest.qWait(500)
        runs, asked = window.runs.list.count(), time.perf_counter()
        window.controls.stop.trigger()
        wait_until(lambda runs=runs: window.runs.list.count() > runs)
        stops.append(time.perf_counter() - asked)
        wait_until(lambda: window.runner.job is None)
    print(f"stop, run stored  {max(stops):.3f} s (worst of 5, target 0.1)")

    editor = window.editor
    window.document.change({("model",): large.text(large.many_rules)})
    waits = []
    for line in range(10, 510, 50):
        editor.go_to(line, 2)
        QTest.qWait(200)
        for key, faulty in ((Qt.Key.Key_Q, True), (Qt.Key.Key_Backspace, False)):
            asked = time.perf_counter()
            QTest.keyClick(editor, key)
            wait_until(lambda faulty=faulty: bool(editor.gutter.marks) == faulty)
            waits.append(time.perf_counter() - asked)
    print(f"diagnostics       {max(waits):.3f} s with 500 rules (worst of 20, target 0.15)")

    import workbench

    gc.enable()
    start = time.perf_counter()
    training = workbench.Training(project)
    while not training.done:
        training.advance(0.05)
    in_terminal = summary.steps / (time.perf_counter() - start)
    print(f"training speed    {in_window / in_terminal:.0%} of the terminal's (target 60%)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_DATA"] = folder
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 25_000)
