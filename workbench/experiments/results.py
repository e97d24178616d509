"""What a group of simulated participants did."""

from dataclasses import dataclass, field
from typing import Any

from workbench.experiments.comparison import Comparison
from workbench.tables import Table, make_table

_MEAN_COLUMNS = ("participants", "mean", "low", "high", "human", "residual")


@dataclass(frozen=True)
class Results:
    task: str
    agent: str | None  # None if the model's own rules chose.
    seed: int
    participants: int
    unfinished: int
    comparisons: tuple[Comparison, ...]
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]] = field(repr=False)
    notes: tuple[str, ...] = ()  # Warnings about how they came to be.
    first_unfinished: int | None = None  # That participant's number.

    @property
    def table(self) -> Table:
        """A row for each response that was asked for."""
        return make_table(self.columns, self.rows)

    @property
    def means(self) -> Table:
        """A row for each measure and condition."""
        by = list(dict.fromkeys(name for each in self.comparisons for name in each.measure.by))
        rows = [
            (
                each.name,
                *map(dict(zip(each.measure.by, condition.at, strict=True)).get, by),
                *(getattr(condition, name) for name in _MEAN_COLUMNS),
            )
            for each in self.comparisons
            for condition in each.conditions
        ]
        return make_table(("measure", *by, *_MEAN_COLUMNS), rows)

    @property
    def warnings(self) -> list[str]:
        found = list(self.notes)
        if self.unfinished:
            found.append(
                f"{self.unfinished:,} of {self.participants:,} participants stopped, or ran out of"
                f" time, before the end of the task. Debug participant {self.first_unfinished} to"
                " see where."
            )
        if not self.rows:
            found.append("No trial was recorded. Give the task trials, or screens with an answer.")
        for each in self.comparisons:
            if missing := [", ".join(at) for at in each.missing]:
                more = f" and {len(missing) - 3} more" if len(missing) > 3 else ""
                found.append(
                    f"{each.name}: people have a mean at {'; '.join(missing[:3])}{more}, but no"
                    " simulated trial counts there, so there is no r or RMSE. Check the names of"
                    " the conditions, and that the model answers."
                )
        return found

    def as_json(self) -> dict[str, Any]:
        """As `workbench simulate --json` prints it."""
        return {
            "task": self.task,
            "agent": self.agent,
            "seed": self.seed,
            "participants": self.participants,
            "unfinished": self.unfinished,
            "trials": len(self.rows),
            "measures": [each.as_json() for each in self.comparisons],
            "warnings": self.warnings,
        }
