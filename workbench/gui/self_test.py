"""The window's part in `workbench self-test`. Each check says what it found, or raises an error."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.files import shipped
from workbench.gui.application import open_window
from workbench.gui.system_libraries import startup_problem
from workbench.project import open_project, save_project
from workbench.training.runs.file import latest_run

# Qt is imported late, so that a missing system library fails these checks and no others.
if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_EPISODES = 50


class WindowChecks:
    """Opens a real window and uses it. Each public method is one check of the self-test."""

    _window: "MainWindow | None" = None

    def open(self) -> str:
        assert not (problem := startup_problem()), problem
        self._application, self._window = open_window(None)
        with self._in_use() as window:
            assert not window.grab().isNull(), "Nothing was drawn."
            assert not window.windowIcon().pixmap(32).isNull(), "It has no icon."
            assert window.fontInfo().family() == window.font().family(), "Its font is missing."
            return f"{window.width()} by {window.height()}, on {self._application.platformName()}"

    def visit_workspaces(self) -> str:
        with self._in_use() as window:
            window.files.open("fan-effect")
            places = list(window.workspaces.places())
            for workspace, tab in places:
                window.workspaces.go_to(workspace)
                window.show_panel(tab.title)
                window.grab()
            for workspace, entry in window.workspaces.entries.items():
                drawn = entry.icon().pixmap(22).toImage()
                is_inked = any(drawn.pixelColor(x, 11).alpha() for x in range(22))
                assert is_inked, f"{workspace.TITLE} has no icon."
        return f"{len(places)} panels and their icons were drawn"

    def train(self, agent: str) -> str:
        from PySide6.QtCore import QEventLoop

        project = open_project("lexical-decision").changed(agent=agent, episodes=_EPISODES)
        with self._in_use() as window:
            window.files.open(str(save_project(project, f"{agent}.actrproj").path))
            window.runner.ended.connect((loop := QEventLoop()).quit)
            window.controls.train.trigger()
            if window.runner.job:
                loop.exec()
        stored = latest_run(window.document.project)
        assert len(stored.curves["return"]) == _EPISODES, "The run is not whole."
        assert stored.table.values.any(), "Nothing was learned."
        return f"{agent}: {_EPISODES} episodes trained, stored and read back"

    def save_and_reopen(self) -> str:
        from PySide6.QtGui import QFileOpenEvent

        path, remark = Path("saved \u00e9.actrproj").absolute(), "; r\u00e9ponse \u2192 j\n"
        save_project(open_project("lexical-decision"), path)
        with self._in_use() as window:
            window.files.open(path)
            window.editor.insertPlainText(remark)
            assert window.files.save(), "It was not saved."
            window.files.new()
            self._application.sendEvent(self._application, QFileOpenEvent(str(path)))
            assert remark in window.editor.toPlainText(), "The edit was lost."
        return "an edit was kept"

    def read_manual(self) -> str:
        with self._in_use() as window:
            from PySide6.QtGui import QImage

            from workbench.gui.help.manual import contents

            pages = [name for group in contents().values() for name in group]
            assert pages, "There are no pages."
            window.help.show_manual()
            manual = window.help.manual
            pictures: list[str] = []
            for page in pages:
                manual.reader.show_page(page)
                assert manual.reader.toPlainText(), f"{page} is empty."
                links = re.findall(r"!\[.*?\]\((.+?)\)", manual.reader.toMarkdown(), re.S)
                pictures += map(manual.reader.resolve, links)
            manual.close()
            lost = [name for name in pictures if QImage(str(shipped("docs") / name)).isNull()]
            assert pictures and not lost, f"Pictures are missing: {', '.join(lost) or 'all'}."
        return f"{len(pages)} pages, with {len(pictures)} pictures"

    def close(self) -> str:
        with self._in_use() as window:
            assert window.close(), "It stayed open."
        return ""

    @contextmanager
    def _in_use(self) -> Iterator["MainWindow"]:
        """Yield the window. Close any dialog that opens meanwhile, and fail with its text."""
        assert self._window, "The window did not open."
        from PySide6.QtCore import QTimer
        from PySide6.QtWidgets import QMessageBox

        said = []

        def dismiss() -> None:
            if dialog := self._application.activeModalWidget():
                said.append(dialog.text() if isinstance(dialog, QMessageBox) else repr(dialog))
                dialog.close()

        watch = QTimer(interval=50)
        watch.timeout.connect(dismiss)
        watch.start()
        try:
            yield self._window
        finally:
            self._application.processEvents()  # An error in a slot is shown a moment later.
            watch.stop()
            assert not said, " ".join(said[0].split())
