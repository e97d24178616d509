"""Kills the program during each kind of long work: `python benchmarks/kills.py [WORK ...]`.

Each is started in the terminal and in the window, killed once it has finished some parts, and
started again. No process may be left, the project and an earlier result must be whole, the parts
must be used, and the outcome must be that of an unbroken call. It needs Linux or macOS.
`kill_training.py` and `killed_saves.py` aim many kills at the moments of writing.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from typing import NamedTuple

import features
import generated
import psutil
from features import FEATURES, FILE, STUDY

import workbench as wb
from workbench.project import journal

DATA, USED, BEGUN = Path("data"), Path("used"), Path("begun")  # In the folder of each attempt.
SUITE = "count", "add", "stroop"
TIMED = {"cpu_seconds", "started", "path", "file"}  # Keys that differ from one call to the next.
ENDLESS = "import pathlib, time\npathlib.Path('begun').touch()\ntime.sleep(600)\n"


class Work(NamedTuple):
    make: Callable
    window: Callable
    terminal: str
    is_under_way: Callable  # Given the folder, it says when to kill.


def parts(folder):
    return list(folder.glob(f"{DATA}/unfinished/*/*"))


def has_parts(folder):
    return len(parts(folder)) >= 3


def has_run(folder):
    return any(folder.glob("*.runs/*.actrrun"))


def unfinished_runs(folder):
    return [run.path for run in wb.list_runs(wb.open_project(folder / FILE)).runs if run.unfinished]


def has_begun(folder):
    return (folder / BEGUN).exists()


def has_trials(folder):
    return any(file.read_bytes().count(b"\n") > 5 for file in folder.glob("*.runs/people/*.csv"))


def feature(name, is_under_way=has_parts, **size):
    make, usual, window, terminal, _ = FEATURES[name]
    return Work(partial(make, **usual | size), window, terminal, is_under_way)


def endless_script(folder):
    (folder / "script.py").write_text(ENDLESS)
    generated.sorter(folder)


def suite_in(window):
    window.analyse.suite.trigger()
    form = window.analyse.suite_dialog
    form.models.ticked = lambda: list(SUITE)
    form.accept()


def import_in(window):
    features.people_in(window)
    window.files.save()


def answer_trials():
    """Play the person in whichever window of a task is open."""
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from workbench.gui.participate.task_window import TaskWindow

    def answer():
        for window in QApplication.topLevelWidgets():
            if isinstance(window, TaskWindow) and window.start.isVisible():
                window.start.click()
            elif isinstance(window, TaskWindow):
                QTest.keyClick(window.stage, Qt.Key.Key_J)

    QTimer(QApplication.instance(), interval=100, timeout=answer).start()


def person_in(window):
    window.workspaces.task.do_it.trigger()
    return lambda: False


WORK = {
    "search": feature("search", has_run, trials=100, rules=9),
    "suite": Work(generated.sorter, suite_in, " --model ".join(["suite", *SUITE]), has_parts),
    "simulate": feature("simulate", participants=1000),
    "fit": feature("fit-people", people=10, evaluations=40),
    "fit-each": feature("fit-each"),
    "recover": feature("recover", people=10, trials=20, studies=8),
    "compare-models": feature("compare-models", people=10, trials=40),
    "simulate-script": feature("simulate-script", participants=200),
    "people": feature("people", has_begun, people=500)._replace(window=import_in),
    "script": feature("script", has_begun)._replace(make=endless_script),
    "person": Work(STUDY, person_in, f"participate {FILE}", has_trials),
}
ENDLESS_WORK = "script", "person"


def victim(name, face):
    """Do the work in this process, and leave a mark for each part that is read from a file."""
    read, write = journal._read, wb.project.file.write_atomically

    def read_and_mark(file):
        if call := read(file):
            with USED.open("a") as marks:
                marks.write(".")
        return call

    def mark_and_write(path, data):
        BEGUN.touch()
        time.sleep(1)
        write(path, data)

    journal._read, wb.project.file.write_atomically = read_and_mark, mark_and_write
    if face == "window":
        from driving import open_window

        features.answer_dialogs()
        window = open_window(FILE)
        answer_trials()
        if unfinished := unfinished_runs(Path()):
            features.in_the_window(
                window, lambda w: w.runner.resume_run(wb.load_run(unfinished[0]))
            )
        else:
            features.in_the_window(window, WORK[name].window)
        os._exit(0)
    from workbench.__main__ import main

    if name == "person":
        from workbench.gui.desktop import Application

        _application = Application()
        answer_trials()
    words = f"resume {FILE}" if has_run(Path()) else WORK[name].terminal
    sys.argv[1:] = words.split() + ["--json"] * (name == "suite")
    main()


def start(name, face, folder):
    command = [sys.executable, Path(__file__).absolute(), "--victim", name, face]
    environment = os.environ | {"WORKBENCH_DATA": str(folder / DATA)}
    with (folder / "out").open("w") as out, (folder / "err").open("w") as err:
        return psutil.Popen(command, cwd=folder, env=environment, stdout=out, stderr=err)


def untimed(value):
    if isinstance(value, dict):
        return {key: untimed(each) for key, each in value.items() if key not in TIMED}
    return [untimed(each) for each in value] if isinstance(value, list) else value


def contents(folder):
    """Return the project, each of its results, and the suite's table if that was printed."""
    project = wb.open_project(folder / FILE)
    listed, damaged = wb.list_results(project)
    found = [wb.load_result(each.path).as_json() for each in listed]
    with suppress(OSError, ValueError):
        found.append(json.loads((folder / "out").read_text()))
    return project, json.dumps(untimed(found)), damaged, [each for each in listed if each.running]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def kill(name, face, folder):
    """Kill the work when it is under way. Yield what is wrong then."""
    before, process = contents(folder), start(name, face, folder)
    while not WORK[name].is_under_way(folder) and process.poll() is None:
        time.sleep(0.01)
    if process.poll() is not None:
        yield f"it ended before the kill {(folder / 'err').read_text()[-500:]}"
        return
    others = process.children(recursive=True)
    process.kill()
    process.wait()
    deadline = time.monotonic() + 20
    while any(map(is_alive, others)) and time.monotonic() < deadline:
        time.sleep(0.1)
    for each in filter(is_alive, others):
        each.kill()
        yield "a process was left"
    project, results, damaged, locked = contents(folder)
    if project != before[0] or not results.startswith(before[1][:-1]) or damaged or locked:
        yield "a file is damaged or locked"


def attempt(name, face, source):
    """Return how many parts were kept, how many of them were used, and what went wrong."""
    folder = copytree(source, source.with_name(f"{name}-{face}"))
    faults, kept = list(kill(name, face, folder)), len(parts(folder))
    if name == "person":
        (file,) = folder.glob("*.runs/people/*.csv")
        people = wb.import_human_data(wb.open_project(folder / FILE), file).project.task.people
        return len(wb.read_table(file)), sum(map(len, people.rows().values())), faults
    if name in ENDLESS_WORK:
        return 0, 0, faults
    checkpoints = len(unfinished_runs(folder))  # An outcome with one run shows that it was used.
    unbroken = copytree(source, source.with_name(f"{name}-{face}-unbroken"))
    for each in folder, unbroken:
        if start(name, face, each).wait():
            faults.append(f"it failed {(each / 'err').read_text()[-500:]}")
    faults += ["the outcome differs"] * (contents(folder) != contents(unbroken))
    faults += ["parts were left"] * bool(parts(folder))
    used = len((folder / USED).read_text()) if (folder / USED).exists() else 0
    faults += ["no part was used"] * bool(kept and not used)
    return kept + checkpoints, used + checkpoints, faults


def main(names, scratch):
    os.environ["WORKBENCH_DATA"], failed = str(scratch / DATA), False
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print("| Work | Face | Parts kept | Used | Faults |\n|---|---|--:|--:|---|")
    for name in names:
        (source := scratch / name).mkdir()
        WORK[name].make(source)
        wb.simulate(source / FILE, participants=1, workers=0, trust=True)
        for face in ("terminal", "window"):
            kept, used, faults = attempt(name, face, source)
            print(f"| {name} | {face} | {kept} | {used} | {'; '.join(faults)} |", flush=True)
            failed |= bool(faults)
    return failed


if __name__ == "__main__":
    if sys.argv[1:2] == ["--victim"]:
        victim(*sys.argv[2:])
    else:
        with TemporaryDirectory() as scratch:
            sys.exit(main(sys.argv[1:] or WORK, Path(scratch)))
