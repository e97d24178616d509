"""Retakes the manual's pictures of the window: `python docs/screenshots.py`.

With `--survey FOLDER` it takes every workspace instead, empty, busy and finished, to judge a change
by eye. It needs no screen, and leaves your own preferences and results alone.
"""

import argparse
import os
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

    def take(self, name):
        self.wait()
        self.window.grab().save(str(self.folder / f"{name}.png"))
        print(name, flush=True)


def take_manual(camera):
    window, workspaces = camera.window, camera.workspaces
    camera.take("start")

    camera.open("lexical-decision")
    window.go_to_rule("retrieving")
    camera.take("model")

    model = window.document.project.model
    camera.open("lexical-decision", model=model.replace("buffer full", "buffer failure", 1))
    window.controls.run.trigger()
    camera.finish()
    camera.take("debugging")

    camera.open("lexical-decision", task="2-stim", episodes=2000, alpha=0.1)
    window.go_to_rule("retrieving")
    camera.press_main_button(workspaces.train)
    camera.finish()
    camera.take("training")

    camera.open("stroop")
    workspaces.go_to(workspaces.task)
    camera.take("task")

    camera.open("fan-effect")
    camera.press_main_button(workspaces.fit)
    camera.finish()
    camera.take("fit")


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
    parser.add_argument("--survey", type=Path, metavar="FOLDER")
    parser.add_argument("--size", type=int, nargs=2, default=(1366, 768))
    parser.add_argument("--scheme", choices=("light", "dark"), default="light")
    parser.add_argument("--scale", default="1", help="2 for a screen at 200%%")
    given = parser.parse_args()
    (folder := given.survey or IMAGES).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(WORKBENCH_DATA=data, QT_SCALE_FACTOR=given.scale)
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        camera = Camera(folder, given.size, given.scheme)
        (take_survey if given.survey else take_manual)(camera)
        camera.window.close()


if __name__ == "__main__":
    main()
