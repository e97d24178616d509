"""Times each feature through each face: `python benchmarks/features.py [--cpu] [FEATURE ...]`.

Each is timed at its usual size and at ten times that, on new input every time. The terminal's
figures include starting Python, and Python's include opening the project. In the window the project
is open already, and the time runs until the result is drawn. "Held" is the longest that the window
went without answering, at either size. It needs a screen, or QT_QPA_PLATFORM=offscreen.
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
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

import psutil
from generated import (
    experiment,
    fitted,
    lexicon,
    people_file,
    script,
    script_task,
    sorter,
    stored,
    unaudited,
)

import workbench as wb
from workbench.experiments.sweeps.plan import make_plan

FILE, LABEL = "sorter.actrproj", "look-up"
FIT, CALL = "one.actrfit", "participant()"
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
    wait_until_idle(window)
    window.debugging.inspection.ask_about(LABEL)


def compare_in(window):
    window.results.compare.trigger()
    return lambda: window.workspaces.results.viewer.several.comparison


def report_in(window):
    window.results.chosen.exports.aboutToShow.emit()
    window.results.chosen.exports.actions()[0].trigger()
    return Path("out.html").exists


def imported_by(dialog, name):
    dialog.ok.setEnabled(False)
    dialog.exec = lambda: wait_until(dialog.ok.isEnabled) or True
    return dialog.ask(Path(name))


def table_in(window):
    from workbench.gui.tables.imports import LexiconDialog

    dialog = LexiconDialog(window, window.document.project)
    window.document.set_project(imported_by(dialog, "words.csv").project)


def people_in(window):
    from workbench.gui.tables.human_dialog import HumanDialog

    window.workspaces.go_to(window.workspaces.fit)
    data = imported_by(HumanDialog(window, window.document.project), "people.csv")
    window.document.set_project(window.document.project.with_task(data.changes))


def script_in(window):
    from workbench.gui.files.scripts import ScriptWindow

    dialog = ScriptWindow(window, Path("script.py"))
    dialog.show()
    dialog.start()
    wait_until(lambda: dialog.status.text() == "Finished.")
    dialog.close()


def script_in_python():
    """The module `actr` holds one model, so a script needs a Python of its own."""
    start = "import runpy, sys; from workbench import actr; sys.modules['actr'] = actr"
    code = f"{start}; runpy.run_path('script.py', run_name='__main__')"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def models_in(window):
    from workbench.experiments.free import with_free
    from workbench.gui.experiment.rival_dialog import RivalDialog

    window.fitting.compare.trigger()
    dialog = window.findChild(RivalDialog)
    dialog.chosen.emit(with_free(window.document.project, [":lf", ":ans"]))
    dialog.close()


def show_in(window):
    window.workspaces.go_to(window.workspaces.results)
    window.runs.list.setCurrentRow(0)


def figure_in(window):
    show_in(window)
    wait_until_idle(window)
    view = window.workspaces.results.viewer.single
    editor = view.export.exports.edit(view.contents.plot("distributions"))
    wait_until_idle(window)
    editor.exports["pdf"].click()
    wait_until(Path("out.pdf").exists)
    editor.close()


def fit_report_in(window):
    window.runs.list.setCurrentRow(0)
    return report_in(window)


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


def pressing(button):
    return lambda window: getattr(window.fitting, button).trigger()


def train_in(window):
    window.controls.train.trigger()


MODEL = {"rules": 50, "chunks": 2000, "trials": 100}
RUNS = stored, {"runs": 20}
TRAINED = unaudited, {"trials": 2, "chunks": 100}
STUDY = partial(
    sorter, trials=100, participants=10, evaluations=20, studies=4, study_participants=10
)
FITTED = partial(fitted, trials=100, participants=20), {"people": 100}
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
    "train": Feature(sorter, {"episodes": 1000}, train_in,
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
                        pressing("simulate"), f"simulate {FILE}",
                        lambda: wb.simulate(FILE)),
    "fit": Feature(partial(sorter, trials=20), {"participants": 10},
                   pressing("fit"), f"fit {FILE}", lambda: wb.fit(FILE)),
    "sweep": Feature(sorter, {"episodes": 300}, sweep_in,
                     f"sweep {FILE} --vary alpha=0.1,0.3 --seeds 2 --of training",
                     lambda: wb.sweep(FILE, {"alpha": [0.1, 0.3]}, seeds=2, of="training")),
    "import": Feature(script, {"rules": 20, "chunks": 1000},
                      lambda w: w.files.importer.action.trigger(), "import script.py --trust",
                      lambda: wb.import_pyactr("script.py", trust=True)),
    "search": Feature(partial(sorter, agent="search", chunks=200), {"trials": 10}, train_in,
                      f"train {FILE}", lambda: wb.train(FILE)),
    "script": Feature(experiment, {"blocks": 50}, script_in, "script script.py --trust",
                      script_in_python),
    "import-script": Feature(experiment, {"blocks": 20},
                             lambda w: w.files.scripts.start(Path("script.py").absolute()),
                             f"import-script script.py --call {CALL} --trust",
                             lambda: save(wb.import_script("script.py", CALL, trust=True).project)),
    "simulate-script": Feature(script_task, {"participants": 20}, pressing("simulate"),
                               f"simulate {FILE} --trust", lambda: wb.simulate(FILE, trust=True)),
    "train-script": Feature(script_task, {"blocks": 1}, train_in,
                            f"train {FILE} --trust", lambda: wb.train(FILE, trust=True)),
    "people": Feature(partial(people_file, trials=100), {"people": 100}, people_in,
                      f"table human people.csv --into {FILE}",
                      lambda: save(wb.import_human_data(project(), "people.csv").project)),
    "simulate-people": Feature(STUDY, {"people": 100}, pressing("simulate"), f"simulate {FILE}",
                               lambda: wb.simulate(FILE)),
    "fit-people": Feature(STUDY, {"people": 100}, pressing("fit"), f"fit {FILE}",
                          lambda: wb.fit(FILE)),
    "fit-each": Feature(partial(sorter, trials=20), {"people": 10, "simulations": 200},
                        pressing("fit_each"), f"fit {FILE} --each", lambda: wb.fit_each(FILE)),
    "recover": Feature(STUDY, {"people": 100}, pressing("recover"), f"recover {FILE}",
                       lambda: wb.recover(FILE)),
    "compare-models": Feature(STUDY, {"people": 100}, models_in,
                              f"compare-models {FILE} --other-free :lf --other-free :ans",
                              lambda: wb.compare_models(FILE, other_free=[":lf", ":ans"])),
    "show": Feature(*FITTED, show_in, f"show {FIT}",
                    lambda: wb.contents(wb.load_result(FIT)).text()),
    "figure": Feature(*FITTED, figure_in, f"figure {FIT} distributions -o out.pdf",
                      lambda: wb.save_figure(
                          wb.contents(wb.load_result(FIT)).figure("distributions"), "out.pdf")),
    "report-fit": Feature(*FITTED, fit_report_in, f"report {FIT} -o out.html",
                          lambda: wb.save_report(wb.load_result(FIT), "out.html")),
    "results": Feature(partial(fitted, trials=100, people=100, participants=2), {"fits": 20},
                       lambda w: w.runs.show_project(), f"results {FILE}",
                       lambda: wb.list_results(project())),
}
# fmt: on


def wait_until(condition, every_ms=2):
    import driving  # Not at the top: each worker process imports this file.

    driving.wait_until(condition, every_ms)


def answer_dialogs():
    from workbench.gui.shared import dialogs

    def fail(_, text):
        print(text, file=sys.stderr, flush=True)
        os._exit(1)  # Qt would swallow an exception, and the wait would never end.

    dialogs.show_error, dialogs.show_message = fail, lambda *_: None
    dialogs.ask, dialogs.ask_text = lambda _, __, answers: answers[-1], lambda *_: "city"
    dialogs.ask_or_choose = lambda *_: CALL
    dialogs.file_to_open = lambda *_: Path("script.py").absolute()
    dialogs.file_to_save = lambda _, like, __: Path("out").with_suffix(like.suffix).absolute()


def wait_until_idle(window):
    """Wait until no job is left, and every figure in sight is drawn."""
    from workbench.gui.jobs.job import JobQueue
    from workbench.gui.shared.figure_view import FigureView

    def is_idle():
        if window.runner.job or not window.document.is_reviewed:
            return False
        views = (view for view in window.findChildren(FigureView) if view.isVisible())
        return not any(queue.job for queue in window.findChildren(JobQueue)) and all(
            view.is_current or view.problem or not view.plot for view in views
        )

    wait_until(is_idle, 10)


def in_the_window(window, start):
    has_ended = start(window)
    if callable(has_ended):
        wait_until(has_ended)
    wait_until_idle(window)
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


def measure(name, face, scale, window, is_cpu):
    """Return the seconds that it took, and the longest that the window was held."""
    from driving import longest_hold

    feature, clock = FEATURES[name], cpu_seconds if is_cpu else time.perf_counter
    if not (how := getattr(feature, face.lower())):
        return None, 0
    feature.make(Path.cwd(), **{key: size * scale for key, size in feature.usual.items()})
    call = partial(in_the_terminal, how) if face == "Terminal" else how
    if face == "Window":
        window.workspaces.go_to(window.workspaces.model)
        in_the_window(window, lambda w: w.files.open("tiger" if name == "open" else FILE))
        call = partial(in_the_window, window, how)
    gc.collect()
    if face == "Python":  # The window leaves collecting to a timer, and a script does not.
        gc.enable()
    with longest_hold(time.process_time if is_cpu else clock) as hold:
        start = clock()
        call()
        seconds = clock() - start
    gc.disable()
    return seconds, hold.seconds * (face == "Window")


def main(names, faces, is_cpu):
    from driving import open_window

    answer_dialogs()
    window = open_window("tiger")
    print(f"| Feature | Usual size | {' | '.join(f'{face} | 10x' for face in faces)} | Held |")
    print("|---|---|" + "--:|" * (2 * len(faces) + 1))
    for name in names:
        size, found = ", ".join(f"{n:,} {what}" for what, n in FEATURES[name].usual.items()), []
        for face, scale in product(faces, SCALES):
            with chdir(mkdtemp(dir=os.environ["WORKBENCH_DATA"])):
                found.append(measure(name, face, scale, window, is_cpu))
        times, holds = zip(*found, strict=True)
        cells = ("-" if each is None else f"{each:.2f}" for each in (*times, max(holds)))
        print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)
    window.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine.")
    parser.add_argument("--face", choices=FACES, action="append", help="Only this one.")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["WORKBENCH_DATA"] = scratch
        main(given.names or FEATURES, given.face or FACES, given.cpu)
