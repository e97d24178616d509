"""The conditions that were learned: in a table, and at each rule in the model's text."""

from functools import partial

from PySide6.QtCore import Signal, Slot

from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import Label, Panel, column, container
from workbench.jobs import Progress
from workbench.learning.search.report import SearchReport
from workbench.training.induction.induction import Induction, induce_on_own_task
from workbench.training.induction.rules import InducedRule
from workbench.training.player import Budget
from workbench.training.runs.run import Run
from workbench.training.verdict import has_learned


class ConditionsPanel(Panel):
    """The Conditions panel. For a run that has learned, it induces the rules in the background."""

    rule_chosen = Signal(str)
    noted = Signal(object, bool)  # A note for each rule's name, and whether the conditions work.
    induced = Signal(object)

    def __init__(self, inducing: JobQueue) -> None:
        self.table = TextTable(("Rule", "Withheld", "Learned"), name="Learned conditions")
        self.remarks = Label(colour="muted")
        self.table.cellClicked.connect(self._choose)
        placeholder = "The conditions that training finds for each rule are listed here."
        content = container(column(self.table, self.remarks, margin=2))
        super().__init__(placeholder, content, "list-checks")
        self.inducing = inducing
        self._noted: tuple[dict[str, str], bool] = {}, True

    def clear(self) -> None:
        self.inducing.stop()
        self.inducing.discard()
        self._show([], {})

    def show_search(self, search: SearchReport, label: str = "so far") -> None:
        rows = [(rule, "", ", ".join(tests)) for rule, tests in search.conditions]
        notes = {rule: f"{label}: {tests}" for rule, _, tests in rows if tests}
        self._show(rows, notes, works=search.works)

    def show_run(self, run: Run) -> None:
        self.clear()
        if run.search:
            self.show_search(run.search, "learned" if has_learned(run) else "best found")
        # If induction fails, or needs the user's trust, the button Show the rules says so.
        is_due = has_learned(run) and run.summary.reference.kind.has_rules
        if is_due and not (run.project.needs_trust or run.project.agent_needs_trust):
            job = Job(partial(_induce, run))
            self.inducing.submit(job, self._show_induction, lambda _: None, key="induction")

    def _show_induction(self, induction: Induction) -> None:
        rules = induction.rules
        rows = [(r.name, ", ".join(r.hand_written), ", ".join(r.induced)) for r in rules]
        self._show(rows, {rule.name: note for rule in rules if (note := _note(rule))})
        if names := ", ".join(rule.name for rule in rules if rule.note):
            self.remarks.say(f"For notes on {names}, press Show the rules.")
        self.induced.emit(induction)

    def _show(
        self, rows: list[tuple[str, str, str]], notes: dict[str, str], works: bool = True
    ) -> None:
        self.remarks.say("")
        self.table.show_rows([(rule, old, new or "no condition") for rule, old, new in rows])
        self.table.setColumnHidden(1, not any(old for _, old, _ in rows))
        self.set_filled(bool(rows))
        if (notes, works) != self._noted:
            self._noted = notes, works
            self.noted.emit(notes, works)

    @Slot(int, int)
    def _choose(self, at: int, _: int) -> None:
        self.rule_chosen.emit(self.table.rows[at][0])


def _induce(run: Run, progress: Progress) -> Induction:
    return induce_on_own_task(run, run.project, Budget(progress))


def _note(rule: InducedRule) -> str:
    label = "learned" if rule.exact else "learned, roughly"
    if not rule.induced:
        return f"{label}: no condition is needed" if rule.hand_written else ""
    is_same = set(rule.induced) == set(rule.hand_written)
    return f"{label}: {'the same as withheld' if is_same else ', '.join(rule.induced)}"
