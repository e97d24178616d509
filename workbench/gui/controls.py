"""The Run menu, and the controls that the workspaces' toolbars share."""

import math
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Slot
from PySide6.QtWidgets import QComboBox, QLabel, QMenu, QSlider

from workbench.gui.shared import theme
from workbench.gui.shared.runner import RATES
from workbench.gui.shared.widgets import add_action, captioned, set_icon
from workbench.learning.agents import AGENTS

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow


class Controls(QObject):
    """The actions Run, Step, Train, Pause and Stop, and the choices of task, agent and speed."""

    def __init__(self, window: "MainWindow", menu: QMenu) -> None:
        super().__init__(window)
        self._window, self._document, self._runner = window, window.document, window.runner
        self._inspection = window.debugging.inspection

        add, runner, task = partial(add_action, menu), self._runner, window.workspaces.task
        by_own_rules = "Run the model by its own rules, and record it"
        self.run = add("&Run", "play", by_own_rules, window.debugging.run, "Ctrl+R")
        menu.addActions([task.try_it, task.do_it])
        self.train = add("&Train", "graduation-cap", "Train the agent", runner.train, "F5")
        self.step = add("St&ep", "step-forward", "Make one decision", self._step, "F10")
        self.pause = add("&Pause", "pause", "Pause or resume", runner.toggle_pause, "F6")
        self.stop = add("&Stop", "square", "Stop, and keep what is done", runner.stop, "Shift+F5")
        for action in (self.pause, self.stop):
            action.triggered.connect(self._inspection.pause)

        self.task = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.task.setMaximumWidth(220)
        self.task.textActivated.connect(self._choose_task)
        self.agent = QComboBox(maxVisibleItems=len(AGENTS))
        for at, (name, agent) in enumerate(AGENTS.items()):
            self.agent.addItem(name)
            self.agent.setItemData(at, theme.tooltip(agent.TITLE), Qt.ItemDataRole.ToolTipRole)
        self.agent.textActivated.connect(self._choose_agent)
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setMaximum(len(RATES) - 1)
        self.speed.setPageStep(1)
        self.speed.setToolTip("Decisions a second. The speed never changes a result.")
        self.speed.setFixedWidth(110)
        self._pace = QLabel()
        self._pace.setProperty("colour", "muted")
        self.task_choice = captioned("Tas&k", self.task)
        self.agent_choice = captioned("A&gent", self.agent)
        self.speed_choice = captioned("Spee&d", self.speed, self._pace)
        self.speed.valueChanged.connect(self._choose_speed)
        self.speed.setValue(self.speed.maximum())
        self._document.changed.connect(self._show_project)
        self._runner.state_changed.connect(self._show_state)
        self._inspection.settings_changed.connect(self._show_state)
        self._show_state()

    @Slot()
    def _step(self) -> None:
        """Step a job or start training, but in the Debug workspace go on with the plain run."""
        workspaces, has_model = self._window.workspaces, self._document.project.task.uses("model")
        if workspaces.current is workspaces.debug and has_model and not self._runner.job:
            self._runner.step_wanted.emit()
        else:
            self._runner.step()

    @Slot(str)
    def _choose_task(self, name: str) -> None:
        self._document.choose("task", name)

    @Slot(str)
    def _choose_agent(self, name: str) -> None:
        self._document.choose("agent", name)

    @Slot(int)
    def _choose_speed(self, level: int) -> None:
        rate = RATES[level]
        self._pace.setText("full" if rate == math.inf else f"{rate:,} a second")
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
        set_icon(self.pause, "play" if self._runner.paused else "pause")
