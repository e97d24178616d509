"""Retakes the manual's pictures of the window: `python docs/screenshots.py`.

With `--survey FOLDER` it takes every workspace instead, empty, busy and finished, to judge a change
by eye. It needs no screen, and leaves your own preferences and results alone.
"""

import argparse
import contextlib
import os
import re
import sys
import tempfile
from pathlib import Path

IMAGES = Path(__file__).parent / "images"


class Camera:
    """Drives a window, and saves pictures of it."""

    def __init__(self, folder, size, scheme):
        from workbench.gui.application import open_window
        from workbench.gui.shared import theme

        self.folder = folder
        self.application, self.window = open_window(None)
        sys.excepthook = sys.__excepthook__  # In place of a dialog, which nobody would close.
        self.workspaces = self.window.workspaces
        theme.apply(scheme)
        self.window.showNormal()
        self.window.resize(*size)

    def wait(self, seconds=0.4):
        from PySide6.QtCore import QEventLoop, QTimer

        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    def finish(self):
        while self.window.runner.job:
            self.wait(0.1)
        self.wait(1.5)  # Figures are drawn a moment later.

    def open(self, example, **changes):
        from workbench import open_project

        self.window.document.open(open_project(example).changed(**changes))

    def press_main_button(self, workspace):
        self.workspaces.go_to(workspace)
        workspace.bar_parts()[0].click()

    def take(self, name, widget=None, after=0.4):
        self.wait(after)
        (widget or self.window).grab().save(str(self.folder / f"{name}.png"))
        print(name, flush=True)

    def take_dialog(self, name, dialog, after=0.4, size=None):
        dialog.show()
        if size:  # Or it would be cut down to the small screen that Qt pretends to have.
            dialog.resize(*size)
        self.take(name, dialog, after)
        dialog.close()


def take_start(camera):
    camera.take("start")


def take_tutorial(camera):
    window = camera.window
    page = (IMAGES.parent / "tutorial.md").read_text(encoding="utf-8")
    model, condition, rule = re.findall(r"```lisp\n(.*?)\n```", page, re.DOTALL)
    window.files.new()
    trials = [{"text": "3", "key": "f"}, {"text": "4", "key": "j"}]
    project = window.document.project.changed(model=model, trials=trials)
    window.document.open(project)
    window.controls.run.trigger()
    camera.finish()
    camera.take("tutorial-stall")

    model = model.replace("value =digit", f"value =digit\n   {condition}")
    window.document.open(project.changed(model=f"{model[:-1]}\n{rule})", withheld=["visual.value"]))
    camera.press_main_button(camera.workspaces.train)
    camera.finish()
    window.go_to_rule("recall")
    camera.take("tutorial-learned")


def take_forms(camera):
    import workbench
    from workbench.gui.editor.rule_form import RuleForm
    from workbench.gui.shared.figure_editor import FigureEditor

    window = camera.window
    camera.open("stroop")
    camera.workspaces.go_to(camera.workspaces.model)
    window.go_to_rule("colour-clashes")
    window.commands.edit_rule.trigger()
    camera.take_dialog("rule-form", window.findChild(RuleForm), size=(1150, 480))

    results = workbench.simulate("word-frequency", participants=30, workers=0, store=False)
    editor = FigureEditor(window, workbench.contents(results).plot("means"), save=print)
    camera.take_dialog("figure-editor", editor, after=5, size=(1200, 700))


def take_training(camera):
    window = camera.window
    camera.open("lexical-decision", task="4-stim", episodes=25_000, alpha=0.005)
    window.go_to_rule("retrieving")
    camera.press_main_button(camera.workspaces.train)
    bar = window.display.progress.bar
    while bar.value() < 0.45 * bar.maximum():
        camera.wait(0.02)
    camera.take("training", after=0)
    camera.finish()


def take_learning(camera):
    window = camera.window
    camera.open("add")
    window.go_to_rule("more")
    camera.take("withheld")
    camera.press_main_button(camera.workspaces.train)
    camera.finish()
    camera.take("learned")


def take_debugging(camera):
    from workbench import open_project

    window, model = camera.window, open_project("lexical-decision").model
    faulty = model.replace("buffer full", "buffer failure", 1)
    camera.open("lexical-decision", model=faulty, withheld=[])
    window.controls.run.trigger()
    camera.finish()
    camera.take("stall")

    camera.open("fan-effect")
    window.controls.run.trigger()
    camera.finish()
    window.debugging.inspection.next_rule(True)
    window.show_panel("Retrieval")
    camera.finish()
    camera.take("retrieval")


def take_tasks(camera):
    from workbench import open_project

    camera.open("stroop")
    camera.workspaces.go_to(camera.workspaces.task)
    camera.take("task")

    camera.window.document.open(open_project("odd-or-even").trusting())
    camera.press_main_button(camera.workspaces.task)
    camera.finish()
    camera.take("script")


def take_fitting(camera):
    import workbench
    from workbench.gui.tables.human_dialog import HumanDialog

    made = workbench.simulate("stroop", participants=24, repeat=3, lf=0.3, workers=0, store=False)
    headings = {"participant": "Subject", "condition": "Congruency", "rt": "RT", "correct": "ACC"}
    table = made.table.dropna(subset="correct").rename(columns=headings)[[*headings.values()]]
    table["RT"] = (1000 * table["RT"]).round().astype("Int64")
    table.to_csv(path := Path("stroop.csv"), index=False)

    project = workbench.open_project("stroop")
    dialog = HumanDialog(camera.window, project)
    dialog.open_source(path)
    camera.take_dialog("import-people", dialog, after=3)

    camera.window.document.open(workbench.import_human_data(project, path).project)
    camera.window.fitting.fit.trigger()
    camera.finish()
    camera.take("fit")


def take_lisp(camera):
    from workbench import open_project
    from workbench.files import shipped

    text = (shipped("models") / "scripts" / "odd_or_even.lisp").read_text(encoding="utf-8")
    experiment = '(load "digits.lisp")\n\n(defun experiment ()\n  (reset)\n  (run 60))\n\n'
    (path := Path("mine.lisp")).write_text(experiment + text, encoding="utf-8")
    camera.window.document.open(open_project(path))
    camera.workspaces.go_to(camera.workspaces.model)
    camera.finish()
    camera.take("lisp")


def take_sweep(camera):
    import workbench
    from workbench.gui.jobs.pool_form import PoolChoice, PoolDialog

    window = camera.window
    project = workbench.open_project("stroop").changed(participants=10)
    vary = {":lf": "0.1 to 0.5 by 0.1", ":ans": "0.1, 0.25"}
    sweep = workbench.sweep(project, vary, seeds=3, of="participants", workers=0)
    window.document.open(project)
    panel = camera.workspaces.results.sweeps
    camera.workspaces.results.new_sweep()
    panel.form.show_plan(sweep.plan)
    panel.start.click()
    while panel.runner.job:
        camera.wait(0.1)
    camera.finish()
    camera.take("sweep")

    choice = PoolChoice(window)
    choice.on_cluster, choice.address = True, "tcp://127.0.0.1:8786"
    camera.take_dialog("cluster", PoolDialog(window, choice))


SCENES = {
    scene.__name__.removeprefix("take_"): scene
    for scene in (
        take_start,
        take_tutorial,
        take_forms,
        take_training,
        take_learning,
        take_debugging,
        take_tasks,
        take_fitting,
        take_lisp,
        take_sweep,
    )
}


def take_survey(camera):
    window, workspaces = camera.window, camera.workspaces
    camera.take("start")
    camera.open("stroop", participants=200)
    for workspace in workspaces.all:
        workspaces.go_to(workspace)
        camera.take(f"{workspace.TITLE.lower()}-empty")
    for workspace, example in (
        (workspaces.train, "lexical-decision"),
        (workspaces.task, "stroop"),
        (workspaces.debug, None),
        (workspaces.fit, None),
    ):
        if example:
            camera.open(example)
        if workspace is workspaces.debug:
            window.controls.run.trigger()
        else:
            camera.press_main_button(workspace)
        camera.take(f"{workspace.TITLE.lower()}-busy")
        camera.finish()
        camera.take(f"{workspace.TITLE.lower()}-finished")
    workspaces.go_to(workspaces.results)
    camera.finish()
    camera.take("results-finished")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES), help=", ".join(SCENES))
    parser.add_argument("--survey", type=Path, metavar="FOLDER")
    parser.add_argument("--size", type=int, nargs=2, default=(1366, 768))
    parser.add_argument("--scheme", choices=("light", "dark"), default="light")
    parser.add_argument("--scale", default="1", help="2 for a screen at 200%%")
    given = parser.parse_args()
    (folder := (given.survey or IMAGES).resolve()).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as data, contextlib.chdir(data):
        os.environ.update(WORKBENCH_DATA=data, QT_SCALE_FACTOR=given.scale)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        camera = Camera(folder, given.size, given.scheme)
        for scene in [take_survey] if given.survey else [SCENES[name] for name in given.scenes]:
            scene(camera)
        camera.window.close()


if __name__ == "__main__":
    main()
