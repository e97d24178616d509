"""The Train workspace: the rules and rewards, the model at work, and what the agent has learned."""

from collections.abc import Sequence
from functools import cached_property

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.jobs.job import Job
from workbench.gui.jobs.training import TrainingJob
from workbench.gui.shared.widgets import split
from workbench.gui.training.settings_pages import AgentPage, RewardsPage
from workbench.gui.workspaces.base import Deck, Tab, Workspace
from workbench.project.project import KeyPath
from workbench.training.audit.findings import Finding


class TrainWorkspace(Workspace):
    TITLE, ICON, PURPOSE = "Train", "graduation-cap", "Let an agent learn when to fire each rule"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        c = self.main.controls
        return c.train, c.pause, c.step, c.stop, c.task_choice, c.agent_choice, c.speed_choice

    def arrange(self) -> QWidget:
        main, display = self.main, self.main.display
        main.runner.began.connect(self._come_forward)
        display.audit.finding_chosen.connect(self._go_to_finding)
        display.audit.feature_wanted.connect(self._observe)
        display.audit.audit_wanted.connect(main.runner.resume_run)
        display.audit.counted.connect(self._count_findings)
        display.conditions.rule_chosen.connect(main.go_to_rule)
        display.graph.graph.rule_chosen.connect(main.go_to_rule)

        def has_model() -> bool:
            return self.document.project.task.uses("model")

        def searches() -> bool:
            return self.document.project.agent_name == "search" or display.conditions.is_filled()

        given = Deck(
            main.editor_tab(),
            Tab("Rewards and timing", lambda: self.rewards, has_model, RewardsPage.KEYS),
            Tab("Agent", lambda: self.agent, settings=AgentPage.KEYS),
        )
        screen, buffers = Deck(Tab("Screen", display.screen)), Deck(Tab("Buffers", display.buffers))
        learned = Deck(
            Tab("Q-values", display.values),
            Tab("Conditions", display.conditions, searches),
            Tab("Audit", display.audit),
            Tab("Rule graph", display.graph),
            Tab("Stack and tree", display.structure, display.structure.is_filled),
            Tab("Goals", display.goals, display.goals.is_filled),
            Tab("Credit", display.credit, display.goals.is_filled),
            Tab("Controller", display.controller, display.controller.is_filled),
        )
        live = split({split({screen: 30, buffers: 70}): 42, learned: 58}, down=True)
        curves = Deck(Tab("Learning curves", display.curves))
        return split({split({given: 44, live: 56}): 68, curves: 32}, down=True)

    @cached_property
    def rewards(self) -> RewardsPage:
        return RewardsPage(self.document)

    @cached_property
    def agent(self) -> AgentPage:
        return AgentPage(self.document)

    @Slot(object)
    def _come_forward(self, job: Job) -> None:
        if isinstance(job, TrainingJob):
            self.main.workspaces.go_to(self)

    @Slot(int)
    def _count_findings(self, count: int) -> None:
        self.set_count("Audit", count)

    @Slot(object)
    def _go_to_finding(self, finding: Finding) -> None:
        self.main.show_panel("Q-values")
        self.main.display.values.view.point_at(finding.row)
        if finding.kind == "reward":
            self.main.show_panel("Rewards and timing")
        elif finding.rule:
            self.main.go_to_rule(finding.rule)

    @Slot(str, object)
    def _observe(self, feature: str, found: tuple[str, ...]) -> None:
        """Add a feature to those that the agent observes, which by default are `found`."""
        self.document.commit_edits()
        problem = self.document.project.settings.learning
        features = tuple(dict.fromkeys([*(problem.observe or found), feature]))
        changes: dict[KeyPath, object] = {("learning", "observe"): features}
        if not problem.observe and problem.masking is None:  # A list would turn it off.
            changes["learning", "masking"] = True
        self.document.change(changes)
        self.main.go_to_setting("learning.observe")
