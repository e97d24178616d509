"""The task that is a table of trials."""

from workbench.tasks.task import ModelTask


class TableTask(ModelTask):
    """A task whose trials and screens are all written out in its settings."""

    TITLE = "table of trials"

    def why_not_simulate(self) -> str:
        if self.trials or any(screen.answer for screen in self.screens):
            return ""
        return "The task has no trials to simulate. Add some, or give a screen a right answer."
