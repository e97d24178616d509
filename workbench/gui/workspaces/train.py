"""The Train workspace: the rules and rewards, the model at work, and what the agent has learned."""

from collections.abc import Sequence
from functools import cached_property

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSpinBox, QWidget

from workbench.gui.jobs.job import Job
from workbench.gui.jobs.training import TrainingJob
from workbench.gui.shared import theme
from workbench.gui.shared.widgets import captioned, column, container, split
from workbench.gui.training.settings_pages import AgentPage, RewardsPage
from workbench.gui.training.verdict import Remedies
from workbench.gui.workspaces.base import Deck, Tab, Workspace
from workbench.training.audit.auditing import why_no_audit
from workbench.training.audit.findings import Finding
from workbench.training.runs.run import Run

_MOST_SEEDS = 10  # They take turns on one core. Results > Train Several Seeds uses all cores.


class TrainWorkspace(Workspace):
    """The Train workspace."""

    TITLE, ICON, PURPOSE = "Train", "graduation-cap", "Let an agent learn when to fire each rule"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        c = self.main.controls
        choices = c.task_choice, c.agent_choice, captioned("Seed&s", self.seeds), c.speed_choice
        return c.train, c.pause, c.step, c.stop, *choices

    def arrange(self) -> QWidget:
        main, display = self.main, self.main.display
        self._connect()

        def has_model() -> bool:
            return self.document.project.task.uses("model")

        def is_audited() -> bool:
            return display.audit.is_filled() or not why_no_audit(self.document.project)

        given = Deck(
            main.editor_tab(),
            Tab("Rewards and timing", lambda: self.rewards, has_model, RewardsPage.KEYS),
            Tab("Agent", lambda: self.agent, settings=AgentPage.KEYS),
        )
        screen = Deck(Tab("Screen", display.screen, lambda: display.has_screen), titled=False)
        buffers = Deck(Tab("Buffers", display.buffers))
        learned = Deck(
            Tab("Q-values", display.values),
            Tab("Conditions", display.conditions, display.conditions.is_filled),
            Tab("Rule graph", display.graph, has_model),
            Tab("Stack and tree", display.structure, display.structure.is_filled),
            Tab("Goals", display.goals, display.goals.is_filled),
            Tab("Credit", display.credit, display.credit.is_filled),
            Tab("Controller", display.controller, display.controller.is_filled),
        )
        course = Deck(
            Tab("Learning curves", display.curves),
            Tab("Audit", display.audit, is_audited),
            tools=[display.curves.tools],
        )
        live = split({screen: 37, buffers: 63}, down=True)
        watched = split({split({live: 34, learned: 66}): 63, course: 37}, down=True)
        body = split({given: 31, watched: 69})
        return container(
            column(display.verdict, display.question, body, stretch=2, spacing=theme.GAP)
        )

    def _connect(self) -> None:
        main, display = self.main, self.main.display
        self.remedies = remedies = Remedies(self, self.document, main.runner)
        main.runner.began.connect(self._come_forward)
        display.verdict.remedy.chosen.connect(remedies.carry_out)
        display.verdict.findings_wanted.connect(self._show_findings)
        display.seed_shown.connect(main.runs.choose)
        display.audit.remedy_chosen.connect(remedies.carry_out)
        display.audit.finding_chosen.connect(self._go_to_finding)
        display.audit.audit_wanted.connect(main.runner.resume_run)
        display.audit.counted.connect(self._count_findings)
        for chooser in display.conditions.rule_chosen, display.graph.graph.rule_chosen:
            chooser.connect(main.go_to_rule)
        remedies.rule_wanted.connect(main.go_to_rule)
        remedies.setting_wanted.connect(main.go_to_setting)
        remedies.episode_wanted.connect(main.debugging.debug_episode)
        remedies.rules_wanted.connect(self._show_rules)

    @cached_property
    def seeds(self) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=_MOST_SEEDS)
        box.setToolTip("Train with so many seeds together, to see how much is luck.")
        box.valueChanged.connect(self._choose_seeds)
        self.document.changed.connect(self._offer_seeds)
        box.setDisabled(self.document.project.asks_user)
        return box

    @cached_property
    def rewards(self) -> RewardsPage:
        return RewardsPage(self.document)

    @cached_property
    def agent(self) -> AgentPage:
        return AgentPage(self.document)

    @Slot()
    def _offer_seeds(self) -> None:
        self.seeds.setDisabled(self.document.project.asks_user)  # One oracle cannot serve several.

    @Slot(int)
    def _choose_seeds(self, count: int) -> None:
        self.main.runner.seeds = count

    @Slot(object)
    def _come_forward(self, job: Job) -> None:
        if isinstance(job, TrainingJob):
            self.main.workspaces.go_to(self)

    @Slot(object)
    def _show_rules(self, run: Run) -> None:
        self.main.analyse.show_rules(run)

    @Slot()
    def _show_findings(self) -> None:
        self.main.show_panel("Audit")

    @Slot(int)
    def _count_findings(self, count: int) -> None:
        self.set_count("Audit", count)

    @Slot(object)
    def _go_to_finding(self, finding: Finding) -> None:
        if finding.row is not None:
            self.main.show_panel("Q-values")
            self.main.display.values.view.point_at(finding.row)
        if finding.rule:
            self.main.go_to_rule(finding.rule)
