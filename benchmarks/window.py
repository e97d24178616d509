"""How the maximised window behaves in training: `python benchmarks/window.py [--json] [EPISODES]`.

It needs a screen with a window manager. On a server:

    xvfb-run -a -s "-screen 0 1920x1080x24" sh -c "openbox & sleep 1; python benchmarks/window.py"

A child process plays the user's part: it sends a time stamp every 20 ms or so, and the window
answers each by typing into the editor. The latency runs from the stamp until the editor has been
repainted. The share of the terminal's speed compares whole runs, each stored and audited.
"""

import time

STARTED = time.perf_counter()

import argparse
import gc
import json
import os
import random
import socket
import struct
import sys
import tempfile
from multiprocessing import get_context

LINES = {
    "size": "window            {}",
    "open_s": "open              {:.2f} s (target 1)",
    "frames_per_s": "frames            {:.1f} a second (target 30)",
    "frame_cpu_ms": "window's thread   {:.1f} ms of CPU a frame",
    "share_of_terminal": "training speed    {:.0%} of the terminal's (target 70%)",
    "peak_mb": "peak memory       {:.0f} MB (target 500, for a million episodes)",
    "typing_frames_per_s": "while typing      {:.1f} frames a second",
    "key_median_ms": "a key, median     {:.1f} ms",
    "key_p99_ms": "a key, p99        {:.1f} ms (target 25)",
    "stop_s": "stop, run stored  {:.3f} s (worst of 5, target 0.1)",
    "diagnostics_s": "diagnostics       {:.3f} s with 500 rules (worst of 20, target 0.15)",
}


def send_stamps(line):
    while True:
        time.sleep(random.uniform(0.01, 0.03))
        line.send(struct.pack("d", time.perf_counter()))


def measure(episodes):
    """Yield each figure's name and value."""
    from PySide6.QtCore import QEvent, QObject, QSocketNotifier, Qt
    from PySide6.QtTest import QTest

    from workbench.gui.application import open_window

    application, window = open_window("lexical-decision")
    window.showMaximized()
    QTest.qWaitForWindowExposed(window)
    application.processEvents()
    yield "open_s", time.perf_counter() - STARTED

    import large_models as large
    import numpy as np
    from driving import wait_until

    import workbench

    class Paints(QObject):
        """Notes the time at which each repaint of a widget has reached the screen."""

        def __init__(self, widget):
            super().__init__(widget)
            self.times, self._is_painted = [], False
            widget.installEventFilter(self)
            window.installEventFilter(self)

        def eventFilter(self, target, event):
            if event.type() == QEvent.Type.Paint and target is self.parent():
                self._is_painted = True
            elif event.type() == QEvent.Type.UpdateRequest and target is window:
                target.event(event)
                for each in watchers:
                    each.times += [time.perf_counter()] * each._is_painted
                    each._is_painted = False
                return True
            return False

    project = window.document.project.changed(task="4-stim", episodes=episodes)
    window.document.set_project(project)
    window.workspaces.go_to(window.workspaces.train)
    QTest.qWait(500)
    yield "size", f"{window.width()}x{window.height()}"
    editor, runner = window.editor, window.runner
    watchers = curves, text = (
        Paints(window.display.curves.charts["return"]),
        Paints(editor.viewport()),
    )
    stored, keys = [], []
    runner.stored.connect(lambda _: stored.append(time.perf_counter()))

    def train():
        """Return the frames a second, the seconds taken and the thread's CPU seconds a frame."""
        curves.times.clear()
        stored.clear()
        start, cpu = time.perf_counter(), time.thread_time()
        window.controls.train.trigger()
        wait_until(lambda: runner.job is None, every_ms=50)
        frames = [moment for moment in curves.times if moment < stored[0]]
        rate = (len(frames) - 1) / (frames[-1] - frames[0])
        return rate, stored[-1] - start, (time.thread_time() - cpu) / len(frames)

    rate, in_window, cpu = train()
    yield "frames_per_s", rate
    yield "frame_cpu_ms", 1000 * cpu
    if sys.platform == "linux":
        import resource

        yield "peak_mb", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    wait_until(lambda: not window.display.conditions.inducing.job)
    gc.enable()
    start = time.perf_counter()
    workbench.train(project)
    yield "share_of_terminal", (time.perf_counter() - start) / in_window
    gc.disable()

    def type_a_key():
        sent = struct.unpack("d", ours.recv(8))[0]
        is_indented = editor.textCursor().positionInBlock()
        QTest.keyClick(editor, Qt.Key.Key_Backspace if is_indented else Qt.Key.Key_Space)
        keys.append((sent, time.perf_counter()))

    window.go_to_rule("retrieving")
    ours, theirs = socket.socketpair()
    user = get_context("spawn").Process(target=send_stamps, args=(theirs,), daemon=True)
    user.start()
    notifier = QSocketNotifier(ours.fileno(), QSocketNotifier.Type.Read)
    notifier.activated.connect(type_a_key)
    wait_until(lambda: len(keys) > 10)
    keys.clear()
    yield "typing_frames_per_s", train()[0]
    notifier.setEnabled(False)
    user.terminate()
    QTest.qWait(100)
    sent, typed = np.array(keys).T
    latencies = 1000 * (np.array(text.times)[np.searchsorted(text.times, typed)] - sent)
    yield "key_median_ms", np.median(latencies)
    yield "key_p99_ms", np.percentile(latencies, 99)

    stops = []
    for _ in range(5):
        window.controls.train.trigger()
        QTest.qWait(500)
        stored.clear()
        asked = time.perf_counter()
        window.controls.stop.trigger()
        wait_until(lambda: runner.job is None)
        stops.append(stored[0] - asked)
    yield "stop_s", max(stops)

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
    yield "diagnostics_s", max(waits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("episodes", nargs="?", type=int, default=25_000)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WORKBENCH_DATA"] = folder
        if options.json:
            print(json.dumps(dict(measure(options.episodes))))
        else:
            for name, value in measure(options.episodes):
                print(LINES[name].format(value), flush=True)
