"""Sets and lists breakpoints."""

from dataclasses import replace
from math import isfinite

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.debugger.breakpoints import Breakpoints
from workbench.engine.architecture import ARCHITECTURE
from workbench.gui.debugger.inspection import Inspection
from workbench.gui.shared import dialogs

_MOST_RULES = 30  # More than fit in a menu are set in the editor.


class BreakpointMenu(QMenu):
    """The menu of breakpoints on rules, on buffers and at times."""

    def __init__(self, window: QWidget, inspection: Inspection) -> None:
        super().__init__("&Breakpoints", window)
        self._window, self._inspection = window, inspection
        self.rules = self.addMenu("On a &Rule")
        self.buffers = self.addMenu("When a &Buffer Changes")
        self.times = self.addMenu("At a &Time")
        self.addSeparator()
        self.addAction("Remove &All", self.remove_all)
        self.triggered.connect(self._choose)
        self.aboutToShow.connect(self.fill)
        inspection.settings_changed.connect(self._count)

    @Slot()
    def fill(self) -> None:
        points, recording = self._inspection.breakpoints, self._inspection.recording
        fired = [rule.lower() for rule in dict.fromkeys(recording.rules)][:_MOST_RULES]
        buffers = [name.lower() for name in (*ARCHITECTURE.buffers, *recording.changes)]
        for menu, kind, offered in (
            (self.rules, "rules", [*sorted(points.rules), *fired]),
            (self.buffers, "buffers", buffers),
            (self.times, "seconds", sorted(points.seconds)),
        ):
            menu.clear()
            for value in dict.fromkeys(offered):
                text = f"{value:.3f} s" if kind == "seconds" else str(value).replace("&", "&&")
                action = menu.addAction(text)
                action.setCheckable(True)
                action.setChecked(value in getattr(points, kind))
                action.setProperty("kind", kind)
                action.setData(value)
        self.rules.addAction("For any rule, press F9 in its text").setEnabled(False)
        self.times.addAction("&Add…", self.add_time)

    @Slot(QAction)
    def _choose(self, action: QAction) -> None:
        if kind := action.property("kind"):
            self._toggle(kind, action.data())

    @Slot(str)
    def toggle_rule(self, rule: str) -> None:
        self._toggle("rules", rule)

    def _toggle(self, kind: str, value: object) -> None:
        points = self._inspection.breakpoints
        self._inspection.set_breakpoints(replace(points, **{kind: getattr(points, kind) ^ {value}}))

    @Slot()
    def add_time(self) -> None:
        if not (text := dialogs.ask_text(self._window, "Break at this many seconds:", "")):
            return
        try:
            seconds = float(text.removesuffix("s").replace(",", "."))
        except ValueError:
            seconds = -1
        if not (isfinite(seconds) and 0 <= seconds <= 1e12):
            dialogs.show_error(self._window, f"{text:.40} is not a time. Write it like 0.35.")
        elif seconds not in self._inspection.breakpoints.seconds:
            self._toggle("seconds", seconds)

    @Slot()
    def remove_all(self) -> None:
        self._inspection.set_breakpoints(Breakpoints())

    @Slot()
    def _count(self) -> None:
        count = len(self._inspection.breakpoints)
        self.setTitle(f"&Breakpoints ({count})" if count else "&Breakpoints")
