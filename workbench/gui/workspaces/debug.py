"""The Debug workspace: a recorded run, and what the model saw and held at each moment of it."""

from collections.abc import Sequence

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.jobs.job import Job
from workbench.gui.jobs.recording import RecordingJob
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import column, container, split
from workbench.gui.workspaces.base import Deck, Tab, Workspace


class DebugWorkspace(Workspace):
    """The Debug workspace."""

    TITLE, ICON, PURPOSE = "Debug", "bug", "Step through a run, and see why rules fire or do not"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        c = self.main.controls
        return c.step, c.run, c.pause, c.stop, c.task_choice, c.speed_choice

    def arrange(self) -> QWidget:
        main, display, debugging = self.main, self.main.display, self.main.debugging
        main.runner.began.connect(self._come_forward)
        debugging.wanted.connect(main.show_panel)
        screen = Deck(Tab("Screen", display.screen, lambda: display.has_screen), titled=False)
        buffers = Deck(
            Tab("Buffers", display.buffers),
            Tab("Stack and tree", display.structure, display.structure.is_filled),
        )

        def retrieves() -> bool:
            return "retrieval" in display.buffers.used

        def learns_utilities() -> bool:
            debugger = debugging.inspection.debugger  # An agent may have switched learning on.
            params = debugger.playback.simulation.program.params if debugger else None
            return display.learns_utilities or bool(params and (params.ul or params.expected_gain))

        explanations = Deck(
            Tab("Why not", debugging.why_not),
            Tab("Retrieval", debugging.retrieval, retrieves),
            Tab("Memory", debugging.memory),
            Tab("Utilities", debugging.utilities, learns_utilities),
            Tab("Rule graph", display.graph),
            Tab("Goals", display.goals, display.goals.is_filled),
            Tab("Credit", display.credit, display.credit.is_filled),
        )
        live = split({screen: 37, buffers: 63}, down=True)
        top = split({Deck(main.editor_tab()): 30, live: 24, explanations: 46})
        panel = debugging.run_panel
        timeline = Deck(Tab("Timeline and trace", panel), tools=[panel.tools])
        body = split({top: 64, timeline: 36}, down=True)
        return container(column(debugging.score, body, stretch=1, spacing=theme.GAP))

    def applies(self) -> bool:
        return self.document.project.task.uses("model") or bool(self.main.runs.listed)

    @Slot(object)
    def _come_forward(self, job: Job) -> None:
        if isinstance(job, RecordingJob):
            self.main.workspaces.go_to(self)
