"""Times each feature through each face: `python benchmarks/features.py [--cpu] [FEATURE ...]`.

Each is timed at its usual size and at ten times that, on new input every time. The terminal's
figures include starting Python, and Python's include opening the project. In the window the project
is open already, and the time runs until the result is drawn. It needs a screen, or
QT_QPA_PLATFORM=offscreen.
"""

import argparse
import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import chdir, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import psutil
from generated import lexicon, script, sorter, stored, unaudited

import workbench as wb
from workbench.experiments.sweeps.plan import make_plan

FILE, LABEL = "sorter.actrproj", "look-up"
SECONDS = 10_000  # Of model time: enough for every trial.
FACES, SCALES = ("Window", "Terminal", "Python"), (1, 10)


class Feature(NamedTuple):
    make: Callable
    usual: dict  # What grows tenfold.
    window: Callable  # It starts the work, and may return a test of whether that has ended.
    terminal: str
    python: Callable


def project():
    return wb.open_project(FILE)


def save(changed):
    wb.save_project(changed, FILE)


def type_a_key(window):
    window.editor.insertPlainText(" ")
    window.document.commit_edits()


def save_in(window):
    window.document.set_project(window.document.project.changed(episodes=7))
    window.files.save()


def rename_in(window):
    editor = window.editor
    editor.select(editor.text().index(" town") + 2)
    editor.window().commands.renamer.ask()
    return lambda: " city " in window.document.project.text


def run_in(window):
    window.debugging.seconds = SECONDS
    window.controls.run.trigger()


def why_in(window):
    run_in(window)
    window.runner.job.finished.connect(lambda: window.debugging.inspection.ask_about(LABEL))


def compare_in(window):
    window.results.compare.trigger()
    view = window.workspaces.results.viewer.several.view
    return lambda: view.figures and view.figures["curves"].is_current


def report_in(window):
    window.results.chosen.exports.aboutToShow.emit()
    window.results.chosen.exports.actions()[0].trigger()
    return Path("out.html").exists


def table_in(window):
    from workbench.gui.tables.imports import LexiconDialog

    dialog = LexiconDialog(window, window.document.project)
    dialog.ok.setEnabled(False)
    dialog.exec = lambda: wait_until(dialog.ok.isEnabled) or True
    window.document.set_project(dialog.ask(Path("words.csv")).project)


def sweep_in(window):
    window.analyse.sweep.trigger()
    sweeping = window.workspaces.results.sweeps
    sweeping.form.show_plan(
        make_plan(window.document.project, [("alpha", "0.1, 0.3")], 2, "training")
    )
    sweeping.start.click()
    return lambda: sweeping.sweep and not sweeping.runner.job


def export_in(window):
    window.files.lisp.export()
    return lambda: not window.document.background.is_pending("export")


def experiment_in(window, button):
    getattr(window.fitting, button).trigger()


MODEL = {"rules": 50, "chunks": 2000, "trials": 100}
RUNS = stored, {"runs": 20}
TRAINED = unaudited, {"trials": 2, "chunks": 100}
# fmt: off
FEATURES = {
    "open": Feature(sorter, MODEL, lambda w: w.files.open(FILE), "", project),
    "save": Feature(sorter, MODEL, save_in, f"new copy --from {FILE}",
                    lambda: save(project().changed(episodes=7))),
    "check": Feature(sorter, MODEL, type_a_key, f"check {FILE}",
                     lambda: wb.check_project(project())),
    "rename": Feature(sorter, MODEL, rename_in, f"rename {FILE} town city",
                      lambda: save(wb.rename(project(), "town", "city"))),
    "run": Feature(sorter, MODEL, run_in, f"run {FILE} --time {SECONDS}",
                   lambda: wb.run_model(FILE, SECONDS)),
    "why": Feature(sorter, MODEL, why_in, f"why {FILE} {LABEL} --time {SECONDS}",
                   lambda: wb.debug(FILE, SECONDS).why_not(LABEL)),
    "export": Feature(sorter, MODEL, export_in, f"export {FILE} -o out.lisp",
                      lambda: wb.export_model(project(), Path("out.lisp"))),
    "train": Feature(sorter, {"episodes": 1000}, lambda w: w.controls.train.trigger(),
                     f"train {FILE}", lambda: wb.train(FILE)),
    "audit": Feature(*TRAINED, lambda w: w.runner.resume_run(w.runs.current), f"audit {FILE}",
                     lambda: wb.audit_run(wb.latest_run(project()))),
    "induce": Feature(*TRAINED, lambda w: w.analyse.induce.trigger(),
                      f"induce {FILE} --unverified", lambda: wb.induce(FILE)),
    "runs": Feature(*RUNS, lambda w: w.runs.show_project(), f"runs {FILE}",
                    lambda: wb.list_runs(project())),
    "compare": Feature(*RUNS, compare_in, f"compare {FILE}",
                       lambda: wb.compare(wb.stored_runs(project())).table()),
    "report": Feature(stored, {"episodes": 500}, report_in,
                      f"report {FILE} -o out.html",
                      lambda: wb.save_report(wb.latest_run(project()), "out.html")),
    "table": Feature(lexicon, {"rows": 6000}, table_in, f"table lexicon words.csv --into {FILE}",
                     lambda: save(wb.import_lexicon(project(), "words.csv").project)),
    "simulate": Feature(partial(sorter, trials=100), {"participants": 20},
                        partial(experiment_in, button="simulate"), f"simulate {FILE}",
                        lambda: wb.simulate(FILE)),
    "fit": Feature(partial(sorter, trials=20), {"participants": 10},
                   partial(experiment_in, button="fit"), f"fit {FILE}", lambda: wb.fit(FILE)),
    "sweep": Feature(sorter, {"episodes": 300}, sweep_in,
                     f"sweep {FILE} --vary alpha=0.1,0.3 --seeds 2 --of training",
                     lambda: wb.sweep(FILE, {"alpha": [0.1, 0.3]}, seeds=2, of="training")),
    "import": Feature(script, {"rules": 20, "chunks": 1000},
                      lambda w: w.files.importer.action.trigger(), "import script.py --trust",
                      lambda: wb.import_pyactr("script.py", trust=True)),
}
# fmt: on


def wait_until(condition):
    import driving  # Not at the top: each worker process imports this file.

    driving.wait_until(condition)


def answer_dialogs():
    from workbench.gui.shared import dialogs

    def fail(_, text):
        print(text, file=sys.stderr, flush=True)
        os._exit(1)  # Qt would swallow an exception, and the wait would never end.

    dialogs.show_error, dialogs.show_message = fail, lambda *_: None
    dialogs.ask, dialogs.ask_text = lambda _, __, answers: answers[-1], lambda *_: "city"
    dialogs.file_to_open = lambda *_: Path("script.py").absolute()
    dialogs.file_to_save = lambda _, like, __: Path("out").with_suffix(like.suffix).absolute()


def in_the_window(window, start):
    has_ended = start(window)
    if callable(has_ended):
        wait_until(has_ended)
    busy = window.debugging.inspection.questions
    wait_until(lambda: window.document.is_reviewed and not (window.runner.job or busy.job))
    window.repaint()


def in_the_terminal(words):
    command = [sys.executable, "-m", "workbench", *words.split()]
    subprocess.run(command, check=True, capture_output=True)


def cpu_seconds():
    """Of this process and all that it has started."""
    total, own = 0, psutil.Process()
    for process in (own, *own.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def measure(name, face, scale, window, clock):
    feature = FEATURES[name]
    if not (how := getattr(feature, face.lower())):
        return "-"
    feature.make(Path.cwd(), **{key: size * scale for key, size in feature.usual.items()})
    call = partial(in_the_terminal, how) if face == "Terminal" else how
    if face == "Window":
        in_the_window(window, lambda w: w.files.open("tiger" if name == "open" else FILE))
        call = partial(in_the_window, window, how)
    gc.collect()
    if face == "Python":  # The window leaves collecting to a timer, and a script does not.
        gc.enable()
    start = clock()
    call()
    seconds = clock() - start
    gc.disable()
    for each in window.findChildren(type(window).__base__):  # Such as the sweep's window.
        each.hide()
    return f"{seconds:.2f}"


def main(names, clock):
    from driving import open_window

    answer_dialogs()
    window = open_window("tiger")
    print(f"| Feature | Usual size | {' | '.join(f'{face} | 10x' for face in FACES)} |")
    print("|---|---|" + "--:|" * 6)
    for name in names:
        cells = [name, ", ".join(f"{n:,} {what}" for what, n in FEATURES[name].usual.items())]
        for face in FACES:
            for scale in SCALES:
                with chdir(mkdtemp(dir=os.environ["WORKBENCH_DATA"])):
                    cells.append(measure(name, face, scale, window, clock))
        print(f"| {' | '.join(cells)} |", flush=True)
    window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_DATA"] = scratch
        main(given.names or FEATURES, cpu_seconds if given.cpu else time.perf_counter)
