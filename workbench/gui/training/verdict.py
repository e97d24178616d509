"""The verdict on a run, and the buttons that carry out its remedy or a finding's."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QPushButton

from workbench.debugger.episodes import Episode
from workbench.errors import WorkbenchError
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.widgets import Headline, button, primary_button
from workbench.project.project import KeyPath
from workbench.training.audit.findings import Action, Remedy, causes_of
from workbench.training.induction.induction import Induction
from workbench.training.runs.run import Run
from workbench.training.verdict import has_learned, verdict_of, verdict_of_seeds

_MOST_NAMED = 3
_BUTTONS: dict[Action, tuple[str, str]] = {  # The words and the icon.
    "observe": ("Observe it and train", "eye"),
    "train-longer": ("Train for longer", "play"),
    "train-search": ("Train with search", "play"),
    "edit-rewards": ("Edit the rewards", "sliders-horizontal"),
    "edit-step-cap": ("Edit the step cap", "sliders-horizontal"),
    "edit-rule": ("Go to the rule", "pencil"),
    "debug": ("Debug an episode", "bug"),
    "show-rules": ("Show the rules", "list-checks"),
    "resume": ("Resume", "play"),
}


def _more_episodes(run: Run) -> int:
    return max(100, 4 * run.summary.planned_episodes)


def _first_few(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)


class Remedies(QObject):
    """Carries out remedies. One that changes the project can be undone, and trains it again."""

    setting_wanted = Signal(str)  # Its key.
    rule_wanted = Signal(str)
    episode_wanted = Signal(object, object)  # The run, and its episode.
    rules_wanted = Signal(object)  # A run, whose policy is to be written as rules.

    def __init__(self, parent: QObject, document: Document, runner: Runner) -> None:
        super().__init__(parent)
        self._document, self._runner = document, runner

    @Slot(object, object)
    def carry_out(self, run: Run, remedy: Remedy) -> None:
        match remedy.action:
            case "observe":
                self._train(self._observing(remedy.target, run.table.features))
            case "train-longer":
                task, episodes = run.summary.task, _more_episodes(run)
                is_known = task in self._document.project.settings.tasks
                self._train({("tasks", task, "episodes"): episodes} if is_known else {})
            case "train-search":
                self._train({("training", "agent"): "search"})
            case "edit-rewards":
                self.setting_wanted.emit("rewards.right")
            case "edit-step-cap":
                self.setting_wanted.emit("learning.step_cap")
            case "edit-rule":
                self.rule_wanted.emit(remedy.target)
            case "debug":
                self.episode_wanted.emit(run, Episode("reference" if remedy.target else "test"))
            case "show-rules":
                self.rules_wanted.emit(run)
            case "resume":
                self._runner.resume_run(run)

    def _observing(self, feature: str, found: tuple[str, ...]) -> dict[KeyPath, object]:
        """Return the changes that add a feature to those observed, which by default are `found`."""
        self._document.commit_edits()
        problem = self._document.project.settings.learning
        features = tuple(dict.fromkeys([*(problem.observe or found), feature]))
        changes: dict[KeyPath, object] = {("learning", "observe"): features}
        if not problem.observe and problem.masking is None:  # A list would turn it off.
            changes["learning", "masking"] = True
        return changes

    def _train(self, changes: dict[KeyPath, object]) -> None:
        try:
            self._document.set_project(self._document.as_shown().replaced(changes))
        except WorkbenchError as error:
            self._runner.failed.emit(error)
        else:
            self._runner.train()


class RemedyButton(QPushButton):
    """A button that asks for a remedy to be carried out. It is hidden while there is none."""

    chosen = Signal(object, object)  # The run and the remedy.

    def __init__(self) -> None:
        super().__init__()
        self._offer: tuple[Run, Remedy] | None = None
        self.clicked.connect(self._choose)
        self.hide()

    def offer(self, run: Run, remedy: Remedy) -> None:
        self._offer = run, remedy
        if remedy.action:
            words, icon = _BUTTONS[remedy.action]
            if remedy.action == "train-longer":
                words = f"Train for {_more_episodes(run):,} episodes"
            self.setText(words)
            self.setIcon(theme.icon(icon))
            self.setToolTip(
                theme.tooltip(f"Observe {remedy.target}" * (remedy.action == "observe"))
            )

    @Slot()
    def _choose(self) -> None:
        if self._offer:
            self.chosen.emit(*self._offer)


class VerdictBar(Headline):
    """Leads the Train workspace: what is going on or what came of it, and what to do next."""

    findings_wanted = Signal()
    run_chosen = Signal(object)  # That of another seed.

    def __init__(self, document: Document, runner: Runner) -> None:
        self.seed, self.remedy = QComboBox(), RemedyButton()
        self.seed.setAccessibleName("Seed to show")
        self.seed.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.findings = button("Findings", self._ask_for_findings, "clipboard-list")
        self.apply = primary_button("Apply", self._apply, "check")
        self.apply.setToolTip("Write the learned conditions into the model. Undo takes them back.")
        super().__init__(self.seed, self.findings, self.remedy, self.apply)
        self._document, self._runner = document, runner
        self._runs: Sequence[Run] = ()
        self._run: Run | None = None
        self._induction: Induction | None = None
        self._is_busy, self._error = False, ""
        self.seed.activated.connect(self._choose_seed)
        document.changed.connect(self._follow_project)
        runner.state_changed.connect(self._enable)
        self._show()

    def clear(self) -> None:
        self._runs, self._run, self._induction, self._is_busy = (), None, None, False
        self._error = ""
        self._show()

    def show_busy(self, sentence: str, detail: str) -> None:
        if not self._is_busy or (sentence, detail) != (self.sentence.text(), self.detail.text()):
            self._run, self._induction, self._is_busy = None, None, True
            self._error = ""
            self._hide_buttons()
            self.say(sentence, detail, "busy")

    def show_error(self, message: str) -> None:
        """Say what ended a training. It stays until the next one."""
        if not (self._run and self._run.summary.status == "failed"):
            self._run, self._induction, self._is_busy = None, None, False
        self._error = message
        self._show()

    def show_runs(self, runs: Sequence[Run], chosen: Run) -> None:
        self._runs, self._run, self._induction, self._is_busy = runs, chosen, None, False
        self._error = ""
        self.seed.clear()
        for run in runs:
            icon = theme.icon(*(("check", "green") if has_learned(run) else ("x", "red")))
            self.seed.addItem(icon, f"Seed {run.summary.seed}")
        self.seed.setCurrentIndex([run is chosen for run in runs].index(True))
        self._show()

    @Slot(object)
    def show_induction(self, induction: Induction) -> None:
        """Offer to apply the rules that the run's policy comes to."""
        self._induction = induction
        self._show()

    def _hide_buttons(self) -> None:
        for each in (self.seed, self.findings, self.remedy, self.apply):
            each.hide()

    @Slot()
    def _enable(self) -> None:
        for each in (self.seed, self.remedy, self.apply):
            each.setEnabled(self._runner.job is None)

    @Slot()
    def _follow_project(self) -> None:
        if self.isVisible():  # Comparing a large project with the run's takes a while.
            self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if self._run:
            self._show_verdict(self._run)
        elif self._error:
            self._hide_buttons()
            self.say("An error ended the training.", self._error, "bad")
        elif not self._is_busy:
            self._hide_buttons()
            self.say(*self._invitation())

    def _invitation(self) -> tuple[str, str]:
        project = self._document.project
        if not project.task.uses("model"):
            return "Press Train to learn this POMDP.", "The agent is measured against a solver."
        if withheld := project.settings.learning.withheld:
            detail = f"Withheld from the agent: {_first_few(withheld)}."
            return "Press Train to learn when each rule should fire.", detail
        detail = "Untick a condition in the margin to withhold it, or leave it out of the text."
        return "Press Train to find the conditions that the rules lack.", detail

    def _show_verdict(self, run: Run) -> None:
        sentence, remedy, gravity = verdict_of(run)
        project, induction, advice = self._document.project, self._induction, remedy.text
        is_new = bool(induction and induction.verified and induction.diff)
        is_applied = is_new and induction is not None and project.model == induction.model
        if is_applied:
            advice = "The learned conditions are now in the model."
        elif induction and induction.verified and not is_new:
            advice = "The learned conditions are the ones that you wrote."
        elif induction and not run.search and remedy.action == "show-rules":
            does = "does" if induction.verified else "does not do"
            advice = f"With its policy written into the rules, the model {does} the task by itself."
        caveats = [self._error] * bool(self._error) + run.warnings
        if is_new and induction and (unlike := induction.differences):
            more = " Show the rules lists more." * (len(unlike) > 1)
            caveats.append(f"The learned model is not quite like yours. {unlike[0]}{more}")
        if not is_applied and (changes := run.changes(project)):
            caveats.append(f"Changed since: {_first_few(changes)}.")
        if len(self._runs) > 1:
            advice, sentence = f"Seed {run.summary.seed}: {sentence}", verdict_of_seeds(self._runs)
            if len({*map(has_learned, self._runs)}) > 1:
                gravity = "warning"
        self.say(sentence, "\n⚠ ".join([advice, *caveats]), gravity)
        self.remedy.offer(run, remedy)
        self.remedy.setVisible(bool(remedy.action))
        self.seed.setVisible(len(self._runs) > 1)
        self.findings.setVisible(bool(causes_of(run.findings)))
        self.apply.setVisible(is_new and not is_applied)

    @Slot()
    def _ask_for_findings(self) -> None:
        self.findings_wanted.emit()

    @Slot(int)
    def _choose_seed(self, at: int) -> None:
        self.run_chosen.emit(self._runs[at])

    @Slot()
    def _apply(self) -> None:
        try:
            assert self._induction
            self._document.set_project(self._induction.apply_to(self._document.as_shown()))
        except WorkbenchError as error:
            self._runner.failed.emit(error)
