"""The Debug workspace: a recorded run, and what the model saw and held at each moment of it."""

from collections.abc import Sequence

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.jobs.job import Job
from workbench.gui.jobs.recording import RecordingJob
from workbench.gui.shared.widgets import split
from workbench.gui.workspaces.base import Deck, Tab, Workspace


class DebugWorkspace(Workspace):
    TITLE, ICON, PURPOSE = "Debug", "bug", "Step through a run, and see why rules fire or do not"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        c = self.main.controls
        return c.step, c.run, c.pause, c.stop, c.task_choice, c.speed_choice

    def arrange(self) -> QWidget:
        main, display, debugging = self.main, self.main.display, self.main.debugging
        main.runner.began.connect(self._come_forward)
        debugging.wanted.connect(main.show_panel)
        screen, buffers = Deck(Tab("Screen", display.screen)), Deck(Tab("Buffers", display.buffers))
        explanations = Deck(
            Tab("Why not", debugging.why_not),
            Tab("Retrieval", debugging.retrieval),
            Tab("Memory", debugging.memory),
            Tab("Rule graph", display.graph),
            Tab("Stack and tree", display.structure, display.structure.is_filled),
            Tab("Goals", display.goals, display.goals.is_filled),
            Tab("Credit", display.credit, display.goals.is_filled),
        )
        moment = split({split({screen: 30, buffers: 70}): 42, explanations: 58}, down=True)
        timeline = Deck(Tab("Timeline and trace", debugging.run_panel))
        return split(
            {split({Deck(main.editor_tab()): 44, moment: 56}): 66, timeline: 34}, down=True
        )

    def applies(self) -> bool:
        return self.document.project.task.uses("model") or bool(self.main.runs.listed)

    @Slot(object)
    def _come_forward(self, job: Job) -> None:
        if isinstance(job, RecordingJob):
            self.main.workspaces.go_to(self)
