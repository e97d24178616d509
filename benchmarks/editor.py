"""How quickly the editor answers in large models: `python benchmarks/editor.py`.

It needs a screen; on a server, put `xvfb-run` in front. A time runs until the editor is repainted.
A stall is the longest time for which the window did not get back to its events.
"""

import gc
import os
import statistics
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import large_models as large


def laid_out(text):
    """One slot to a line, as people write rules."""
    for word in ("=goal>", "==>"):
        text = text.replace(f" {word}", f"\n   {word}")
    for word in ("state s", "side ", "token =t"):
        text = text.replace(f" {word}", f"\n     {word}")
    return text


def main(folder):
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtTest import QTest

    import workbench
    from workbench.gui.desktop import Application
    from workbench.gui.shared import dialogs
    from workbench.gui.window import MainWindow

    Application()
    window = MainWindow()
    window.resize(1366, 768)
    window.show()
    window.files.open_at_start("lexical-decision")
    QTest.qWaitForWindowExposed(window)
    gc.freeze()
    editor, document = window.editor, window.document

    def wait_until(condition):
        """Return the longest stall meanwhile."""
        loop, timer, beats = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
        timer.timeout.connect(
            lambda: (beats.append(time.perf_counter()), condition() and loop.quit())
        )
        timer.start()
        loop.exec()
        return max(b - a for a, b in pairwise(beats))

    def rest(seconds):
        end = time.perf_counter() + seconds
        return wait_until(lambda: time.perf_counter() > end)

    def timed(action, *arguments, until=None):
        start = time.perf_counter()
        action(*arguments)
        editor.viewport().repaint()
        if until:
            wait_until(until)
        return time.perf_counter() - start

    def show(title, seconds):
        median, worst = 1000 * statistics.median(seconds), 1000 * max(seconds)
        spread = f" (median of {len(seconds)}), worst {worst:,.0f} ms" * (len(seconds) > 1)
        print(f"  {title:<24}{median:6,.0f} ms{spread}")

    def is_reviewed():
        return document.is_reviewed and document.project.text == editor.text()

    def place(word):
        editor.select(editor.text().rindex(word) + len(word))

    def measure(title, text, rule, name, slot):
        path = folder / f"{rule}.actrproj"
        project = workbench.open_project("lexical-decision")
        workbench.save_project(
            project.changed(model=text, observe=[], withheld=[], goal_condition=""),
            path,
        )
        print(f"{title} ({len(text):,} characters)")
        show("open", [timed(window.files.open, path)])
        wait_until(is_reviewed)
        place(f"(p {rule}")
        keys, stalls = [], []
        for letter in " =goal> state =x ; and a comment":
            keys.append(timed(QTest.keyClick, editor, letter))
            stalls.append(rest(0.1))
        show("a key", keys)
        show("stall while typing", [max(*stalls, wait_until(is_reviewed), rest(2.5))])
        show("undo", [timed(document.undo)])
        wait_until(is_reviewed)
        place(f"(p {rule}")
        waits = []
        for key, faulty in [(Qt.Key.Key_ParenLeft, True), (Qt.Key.Key_Backspace, False)] * 5:
            editor.span(0, 0).insertText(" ")  # No text may come twice, and from a cache.
            rest(0.2)
            wait_until(is_reviewed)
            marked = lambda faulty=faulty: ("error" in editor.gutter.marks.values()) == faulty  # noqa: E731
            waits.append(timed(QTest.keyClick, editor, key, until=marked))
        show("diagnostics", waits)
        place(f" {slot} ")
        show("completion", [timed(editor.suggest) for _ in range(10)])
        assert not editor.suggestions.isHidden()
        place(f" {slot}")
        show("help", [timed(editor.window().commands.explain) for _ in range(5)])
        show("go to definition", [timed(editor.window().commands.go_to_definition)])
        editor.finder.open(replacing=True)
        show(
            "find", [timed(editor.finder.wanted.setText, word) for word in (name, "nowhere", slot)]
        )
        editor.finder.leave()
        for old in (name, slot):
            place(old)
            dialogs.ask_text = lambda *_, old=old: f"{old}-new"
            done = lambda old=old: f"{old}-new" in document.project.text  # noqa: E731
            seconds = timed(editor.window().commands.renamer.ask, until=done)
            show(f"rename, {document.project.text.count(f'{old}-new'):,} places", [seconds])
            wait_until(is_reviewed)
        show("save", [timed(window.files.save)])

    measure("500 rules", laid_out(large.text(large.many_rules)), "r200-heads", "s249", "side")
    measure("100,000 chunks", large.text(large.exact_memory, 100_000), "take", "f99999", "next")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_DATA"] = scratch
        main(Path(scratch))
