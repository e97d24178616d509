"""The Debug menu, whose actions are also the buttons above the timeline."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.debugger.traces import read_trace
from workbench.gui.debugger.breakpoint_menu import BreakpointMenu
from workbench.gui.debugger.debugging import Debugging
from workbench.gui.shared import dialogs, theme

_LONGEST_RUN_S = _PAST_ANY_END = 10**9


class DebugMenu(QObject):
    """The Debug menu: moving through a recorded run, breakpoints and comparing traces."""

    def __init__(self, window: QWidget, menu: QMenu, debugging: Debugging) -> None:
        super().__init__(window)
        self._window, self._debugging = window, debugging
        self._inspection = inspection = debugging.inspection
        timeline = debugging.run_panel.timeline

        def add(
            text: str, icon: str, keys: str, call: Callable[[], object], short: str = " "
        ) -> QAction:
            action = menu.addAction(theme.icon(icon), text)
            action.setIconText(short)
            action.setShortcut(QKeySequence(keys))
            action.setToolTip(text.replace("&", "") + f" ({keys})" * bool(keys))
            action.triggered.connect(lambda: call())
            return action

        self.episode = add("Debug an &Episode…", "bug", "Ctrl+D", debugging.choose_episode)
        self.participant = add("Debu&g a Participant…", "user", "", debugging.choose_participant)
        menu.addSeparator()
        go_to, move = inspection.go_to, inspection.move
        to_rule, to_break = inspection.next_rule, inspection.next_break
        self.moves = {
            "start": add("&Start", "chevron-first", "Alt+Home", partial(go_to, 0)),
            "break back": add(
                "Previous Brea&kpoint", "circle-chevron-left", "Ctrl+F7", partial(to_break, True)
            ),
            "rule back": add(
                "&Previous Rule", "chevrons-left", "F7", partial(to_rule, True), "Rule"
            ),
            "event back": add(
                "Previous E&vent", "chevron-left", "Shift+F7", partial(move, -1), "Event"
            ),
            "play": add("Pla&y", "play", "F11", debugging.toggle_play),
            "event": add("Next Even&t", "chevron-right", "Shift+F8", partial(move, 1), "Event"),
            "rule": add("&Next Rule", "chevrons-right", "F8", to_rule, "Rule"),
            "break": add("Next Breakp&oint", "circle-chevron-right", "Ctrl+F8", to_break),
            "end": add("En&d", "chevron-last", "Alt+End", partial(go_to, _PAST_ANY_END)),
        }
        self.failure = add("Next &Failed Trial", "bug", "", inspection.next_failure)
        menu.addSeparator()
        zooms = [
            add("Zoom &In", "zoom-in", "", partial(timeline.zoom, 2)),
            add("Zoom O&ut", "zoom-out", "", partial(timeline.zoom, 0.5)),
        ]
        self.breakpoints = BreakpointMenu(window, inspection)
        self.compare = QMenu("&Compare", window)
        self.with_previous = self.compare.addAction("With the Run &Before", self._compare_previous)
        self.with_reference = self.compare.addAction("With the &Reference", self._compare_reference)
        self.with_file = self.compare.addAction("With a Trace &File…", self._compare_file)
        icons = {self.breakpoints: "circle-dot", self.compare: "diff", timeline.exports: "download"}
        for submenu, icon in icons.items():
            submenu.setIcon(theme.icon(icon))
            menu.addMenu(submenu)
        menu.addSeparator()
        self.length = menu.addAction("Run &Length…", self._ask_length)
        self.details, detail = QActionGroup(self), menu.addMenu("Tr&ace Detail")
        for name in ("", "low", "medium", "high"):
            action = self.details.addAction(detail.addAction(name.title() or "The Model's Own"))
            action.setCheckable(True)
            action.setChecked(not name)
            action.setData(name)
        self.details.triggered.connect(self._choose_detail)
        tools: list[QAction | QMenu] = [*zooms, self.breakpoints, self.compare, timeline.exports]
        debugging.run_panel.add_buttons(self.moves.values(), tools)
        self._need_a_run = [*self.moves.values(), *(t for t in tools if t is not self.breakpoints)]
        inspection.opened.connect(self._enable)
        inspection.settings_changed.connect(self._enable)
        self._enable()

    @Slot()
    def _enable(self) -> None:
        inspection = self._inspection
        for each in self._need_a_run:
            each.setEnabled(bool(inspection.recording))
        for name in ("break", "break back"):
            self.moves[name].setEnabled(bool(inspection.recording and inspection.breakpoints))
        self.moves["play"].setText("Pause Pla&ying" if inspection.playing else "Pla&y")
        self.moves["play"].setIcon(theme.icon("pause" if inspection.playing else "play"))
        self.failure.setEnabled(bool(inspection.recording.failures))
        self.with_previous.setEnabled(inspection.previous is not None)
        self.with_reference.setEnabled(self._debugging.reference is not None)

    @Slot()
    def _compare_previous(self) -> None:
        if previous := self._inspection.previous:
            self._debugging.compare("The run before", lambda: previous)

    @Slot()
    def _compare_reference(self) -> None:
        if reference := self._debugging.reference:
            self._debugging.compare("The reference", reference)

    @Slot()
    def _compare_file(self) -> None:
        kinds = "Traces (*.txt *.trace *.log)"
        if path := dialogs.file_to_open(self._window, dialogs.folder_of(), kinds):
            self._debugging.compare(path.name, partial(read_trace, path))

    @Slot()
    def _ask_length(self) -> None:
        prompt = "Run stops after this many seconds of model time:"
        seconds = self._debugging.seconds
        if answer := dialogs.ask_number(self._window, prompt, round(seconds), _LONGEST_RUN_S):
            self._debugging.seconds = answer

    @Slot(QAction)
    def _choose_detail(self, action: QAction) -> None:
        self._debugging.set_detail(action.data() or None)
