"""ACT-R 4's goal stack: each level's value, each rule's q, a, r and b, and their credits."""

from PySide6.QtCore import Signal, Slot

from workbench.engine.goal_stack.credit import Credit
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.theme import tooltip
from workbench.gui.shared.widgets import Label, Panel, column, container, split
from workbench.learning.goal_view import GoalView

_MOST_CREDITS = 40
_MEANINGS = {
    "Rule": "Click one to see its credits.",
    "q": "The chance that it works, its subgoal included.",
    "a": "Its cost in seconds, its subgoal included.",
    "r": "The chance that the goal is reached if it worked.",
    "b": "The cost from its end until the goal is popped.",
    "Gain": "q * r * G - (a + b), for the present goal.",
}


class GoalsPanel(Panel):
    """The Goals panel: the goal stack, and each rule's expected gain."""

    rule_chosen = Signal(str)

    def __init__(self) -> None:
        self.levels = TextTable(
            ("Value G", "Goal, innermost first", "Pushed by"), wide=1, name="Goal stack"
        )
        self.rules = TextTable(tuple(_MEANINGS), wide=0, name="Expected gains")
        for at, meaning in enumerate(_MEANINGS.values()):
            if heading := self.rules.horizontalHeaderItem(at):
                heading.setToolTip(tooltip(meaning))
        halves = split({self.levels: 1000, self.rules: 1500}, down=True)
        super().__init__(
            "A model that pushes goals or chooses by expected gain is shown here.", halves
        )
        self.rules.itemSelectionChanged.connect(self._choose)

    def clear(self) -> None:
        self.rules.clearSelection()
        self.set_filled(False)

    def show_goals(self, view: GoalView) -> None:
        self.levels.show_rows(
            [(f"{level.value:.2f}", level.goal, level.pushed_by) for level in view.levels[::-1]]
        )
        self.levels.setVisible(bool(view.levels))
        self.rules.show_rows(
            [
                (rule.name, *(f"{n:.2f}" for n in (rule.q, rule.a, rule.r, rule.b, rule.gain)))
                for rule in view.rules
            ]
        )
        self.set_filled(True)

    @Slot()
    def _choose(self) -> None:
        chosen = self.rules.selectedItems()
        self.rule_chosen.emit(chosen[0].text() if chosen else "")


class CreditPanel(Panel):
    """The Credit panel: the latest successes and failures credited to rules."""

    def __init__(self) -> None:
        self.heading = Label(colour="muted", wrap=False)
        self.table = TextTable(
            ("Time, s", "Rule", "To", "Outcome", "Effort, s", "Because"), name="Credits"
        )
        placeholder = (
            "When a model learns expected gains, where each credit came from is listed here."
        )
        super().__init__(placeholder, container(column(self.heading, self.table, margin=2)))
        self._view: GoalView | None = None
        self._rule = ""

    def clear(self) -> None:
        self._view = None
        self.set_filled(False)

    def show_goals(self, view: GoalView) -> None:
        self._view = view
        self.set_filled(view.learns)
        self._fill()

    @Slot(str)
    def show_rule(self, rule: str) -> None:
        self._rule = rule
        self._fill()

    def _fill(self) -> None:
        credits = self._view.credits[::-1] if self._view else ()
        chosen = [credit for credit in credits if self._rule in ("", credit.rule)][:_MOST_CREDITS]
        whose = (
            f"of {self._rule}" if self._rule else "of all rules. Click one under Goals for its own"
        )
        self.heading.setText(f"The latest credits {whose}.")
        self.table.show_rows([_in_words(credit) for credit in chosen])


def _in_words(credit: Credit) -> tuple[str, ...]:
    outcome = "success" if credit.success else "failure"
    time, effort = f"{credit.seconds:.3f}", f"{credit.effort:.3f}"
    return time, credit.rule, credit.quantities, outcome, effort, credit.cause
