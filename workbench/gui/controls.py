"""The toolbar and the Run menu."""

import math

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QLabel, QMenu, QSlider, QToolBar

from workbench.gui.debugger.debugging import Debugging
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import RATES, Runner
from workbench.gui.shared.theme import tooltip
from workbench.learning.agents import AGENTS


class Controls(QToolBar):
    """The toolbar: Run, Step, Train, Pause and Stop, and the choice of task, agent and speed."""

    def __init__(
        self, menu: QMenu, document: Document, runner: Runner, debugging: Debugging
    ) -> None:
        super().__init__("Controls", movable=False)
        self.setObjectName("controls")
        self._document, self._runner = document, runner
        self._inspection = debugging.inspection
        self.toggleViewAction().setVisible(False)

        def add(text: str, keys: str, tip: str) -> QAction:
            action = menu.addAction(text)
            action.setShortcut(QKeySequence(keys))
            action.setToolTip(f"{tip} ({keys})")
            self.addAction(action)
            self.widgetForAction(action).setMinimumWidth(72)
            return action

        self.run = add("&Run", "Ctrl+R", "Run the model by its own rules, and record it")
        self.step = add("St&ep", "F10", "Make one decision")
        self.train = add("&Train", "F5", "Train the agent on the task")
        self.pause = add("&Pause", "F6", "Pause or resume")
        self.stop = add("&Stop", "Shift+F5", "Stop, and keep what was learned so far")
        self.run.triggered.connect(debugging.run)
        self.step.triggered.connect(runner.step)
        self.train.triggered.connect(runner.train)
        self.pause.triggered.connect(runner.toggle_pause)
        self.stop.triggered.connect(runner.stop)
        for action in (self.pause, self.stop):
            action.triggered.connect(self._inspection.pause)
        for action in (self.run, self.step, self.train, self.pause, self.stop):
            self.widgetForAction(action).setProperty("autoRaise", False)

        self.task = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.task.setMaximumWidth(220)
        self.task.textActivated.connect(self._choose_task)
        self.agent = QComboBox()
        for at, (name, agent) in enumerate(AGENTS.items()):
            self.agent.addItem(name)
            self.agent.setItemData(at, tooltip(agent.TITLE), Qt.ItemDataRole.ToolTipRole)
        self.agent.textActivated.connect(self._choose_agent)
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(RATES) - 1)
        self.speed.setPageStep(1)
        self.speed.setTickPosition(QSlider.TickPosition.TicksBelow)
        self.speed.setFixedWidth(150)
        self._pace = QLabel(margin=4)
        for title, widget in ("Tas&k", self.task), ("A&gent", self.agent), ("Spee&d", self.speed):
            label = QLabel(title, indent=16, margin=4)
            label.setBuddy(widget)
            widget.setAccessibleName(title.replace("&", ""))
            self.addWidget(label)
            self.addWidget(widget)
        self.addWidget(self._pace)
        self.speed.valueChanged.connect(self._choose_speed)
        self.speed.setValue(self.speed.maximum())
        document.changed.connect(self._show_project)
        runner.state_changed.connect(self._show_state)
        self._inspection.settings_changed.connect(self._show_state)
        self._show_state()

    @Slot(str)
    def _choose_task(self, name: str) -> None:
        self._document.choose("task", name)

    @Slot(str)
    def _choose_agent(self, name: str) -> None:
        self._document.choose("agent", name)

    @Slot(int)
    def _choose_speed(self, level: int) -> None:
        rate = RATES[level]
        slow = f"{rate:,} decision{'s' * (rate > 1)} a second"
        self._pace.setText("full speed" if rate == math.inf else slow)
        self._runner.set_rate(rate)

    @Slot()
    def _show_project(self) -> None:
        project = self._document.project
        self.task.clear()
        self.task.addItems(list(project.settings.tasks) or ["none"])
        self.task.setEnabled(bool(project.settings.tasks))
        self.task.setCurrentText(project.task_name)
        self.agent.setCurrentText(project.agent_name)
        self._show_state()

    @Slot()
    def _show_state(self) -> None:
        busy = self._runner.job is not None
        self.run.setEnabled(not busy and self._document.project.task.uses("model"))
        self.train.setEnabled(not busy)
        self.pause.setEnabled(busy or self._inspection.playing)
        self.stop.setEnabled(busy or self._inspection.playing)
        self.pause.setText("Res&ume" if self._runner.paused else "&Pause")
