"""The result of fitting each person, and its file."""

from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from workbench.errors import WorkbenchError, suggest
from workbench.experiments.comparison import Comparison
from workbench.experiments.individual.sequences import TrialMatcher, own_project
from workbench.experiments.recovery import RecoveredValue, Recovery, RecoveryHeader
from workbench.project import Project, project_text
from workbench.project.differences import experiment_differences
from workbench.project.file import parse_project
from workbench.project.results import Count, Header, Result
from workbench.project.store import ResultKind
from workbench.tables import Table, make_table
from workbench.tasks.experiment import FreeParameter


class IndividualHeader(Header, frozen=True):
    """The header of the fits of each person."""

    people: Count
    fitted: Count
    agent: str | None = None  # None if the model's own rules chose.
    run: str | None = None  # The name of that agent's run's file.

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.task, "each person", self.agent, f"seed {self.seed}"]))

    @property
    def verdict(self) -> str:
        return f"{self.fitted:,} of {people_counted(self.people)} fitted"


def people_counted(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


class PersonFit(NamedTuple):
    """One person's estimates. One who is flagged has none."""

    participant: str
    trials: int  # That the exclusions kept.
    parameters: dict[str, float]  # Medians of the posterior.
    intervals: dict[str, tuple[float, float]]  # Its central 95%.
    remarks: dict[str, str]  # Such as "at its bound", for the parameters that have one.
    flag: str = ""  # Why the person was not fitted.
    misfit: float | None = None  # About 1 if their means miss the model's only by chance.
    comparisons: tuple[Comparison, ...] = ()  # Their means, and the model's with their values.

    def as_json(self) -> dict[str, Any]:
        found = self._asdict() | {"measures": [each.as_json() for each in self.comparisons]}
        found["intervals"] = {name: list(ends) for name, ends in self.intervals.items()}
        del found["comparisons"]
        return found


@dataclass(frozen=True, repr=False)
class IndividualFits(Result):
    """Each person's fitted parameters, as `fit_each` returns them.

    Attributes
    ----------
    people
        For each person: `participant`, `parameters`, `intervals`, `remarks`, `misfit` and `flag`.
    table
        A data frame with a row for each person and parameter.
    means
        A data frame of each person's means, and the model's with that person's values.
    recovery
        True and fitted values of simulated people who were held out of training.
    verdict
        The outcome in one sentence.
    method
        What was done, in sentences for a paper.

    Examples
    --------
    >>> game = workbench.open_project("probability-learning").changed(repeat=1)
    >>> trials = workbench.simulate(game, participants=2, workers=0).table.to_csv(index=False)
    >>> fits = workbench.fit_each(game.changed({"people.data": trials}), simulations=200, workers=0)
    >>> list(fits.draws("2").columns)
    [':egs', ':alpha']
    """

    header: IndividualHeader = field(compare=False)
    project: Project = field(compare=False)
    people: tuple[PersonFit, ...]
    samples: NDArray[np.float32] = field(compare=False)  # By fitted person, draw and parameter.
    recovered: tuple[RecoveredValue, ...]
    method: str
    path: Path | None = field(default=None, compare=False)

    def _overview(self) -> Table:
        return self.table

    @property
    def free(self) -> tuple[FreeParameter, ...]:
        return self.project.settings.experiment.free

    @property
    def fitted(self) -> list[PersonFit]:
        """The people who are not flagged."""
        return [each for each in self.people if not each.flag]

    def person(self, name: str | int) -> PersonFit:
        """Return a fitted person, by their name in the data."""
        people = {each.participant: each for each in self.people}
        if (found := people.get(str(name))) is None:
            remedy = suggest(str(name), people, f"The people are {', '.join(people):.200}.")
            raise WorkbenchError(f"Nobody in this fit is called {name!s:.80}. {remedy}")
        if found.flag:
            raise WorkbenchError(f"{name} was not fitted. {found.flag}")
        return found

    def draws(self, name: str | int) -> Table:
        """Return a data frame of draws from a person's posterior, with a column a parameter."""
        own = self.samples[self.fitted.index(self.person(name))]
        return self.annotated(make_table([each.name for each in self.free], own.tolist()))

    def project_of(self, name: str | int) -> Project:
        """Return a project with a person's values, sequence of trials and data.

        Simulating it gives the very participants by whom that person's fit was judged.
        """
        person = self.person(name)
        sequence = TrialMatcher(self.project.model_task).sequence(person.participant)
        return own_project(self.project, sequence, person.parameters)

    @property
    def table(self) -> Table:
        columns = "participant parameter value low high remark trials misfit flag".split()
        rows = [
            (
                *(each.participant, name, each.parameters.get(name)),
                *each.intervals.get(name, (None, None)),
                *(each.remarks.get(name, ""), each.trials, each.misfit, each.flag),
            )
            for each in self.people
            for name in (free.name for free in self.free)
        ]
        return self.annotated(make_table(columns, rows))

    @property
    def means(self) -> Table:
        compared = [(each.participant, c) for each in self.people for c in each.comparisons]
        by = list(dict.fromkeys(name for _, each in compared for name in each.measure.by))
        rows = [
            (
                *(person, each.name),
                *map(dict(zip(each.measure.by, condition.at, strict=True)).get, by),
                *(condition.human, condition.mean, condition.residual, condition.no_response),
            )
            for person, each in compared
            for condition in each.conditions
        ]
        columns = "participant", "measure", *by, "human", "model", "residual", "no_response"
        return self.annotated(make_table(columns, rows))

    @property
    def trade_offs(self) -> list[tuple[str, str, float]]:
        """Each two parameters with their correlation in the median posterior, strongest first."""
        with np.errstate(all="ignore"):  # A parameter's draws may all be the same.
            each = [np.nan_to_num(np.corrcoef(own.T)) for own in self.samples]
        pairs = [
            (first.name, second.name, float(median(r[i, j] for r in each)))
            for (i, first), (j, second) in combinations(enumerate(self.free), 2)
            if each
        ]
        return sorted(pairs, key=lambda pair: -abs(pair[2]))

    @property
    def recovery(self) -> Recovery:
        header = RecoveryHeader(
            **{name: getattr(self.header, name) for name in Header.model_fields}
        )
        recovery = Recovery(header, self.project, self.recovered, self.method)
        return recovery.with_header(outcome=recovery.verdict)

    @property
    def verdict(self) -> str:
        misfits = [each.misfit for each in self.people if each.misfit is not None]
        misfit = f", with a median misfit of {median(misfits):.1f}" if misfits else ""
        flagged = len(self.people) - len(self.fitted)
        flags = f" {people_counted(flagged)} flagged." * (flagged > 0)
        return f"{self.header.verdict}{misfit}.{flags} In simulations, {self.recovery.verdict}"

    def in_words(self) -> tuple[list[str], list[list[str]]]:
        """Return headings, and a row for each person, to be read."""
        names, rows = [each.name for each in self.free], []
        for each in self.people:
            values = [
                "{:.3g} ({:.3g} to {:.3g})".format(value, *each.intervals[name])
                for name, value in each.parameters.items()
            ]
            misfit = "" if each.misfit is None else f"{each.misfit:.1f}"
            remarks = each.flag or "; ".join(map(" ".join, each.remarks.items()))
            cells = values or [""] * len(names)
            rows.append([each.participant, f"{each.trials:,}", *cells, misfit, remarks])
        return ["Person", "Trials", *names, "Misfit", ""], rows

    def changes(self, project: Project) -> list[str]:
        return experiment_differences(self.project, project)

    def as_json(self) -> dict[str, Any]:
        """Return the fits as `workbench fit --each --json` prints them."""
        return {
            "task": self.header.task,
            "agent": self.header.agent,
            "seed": self.header.seed,
            "verdict": self.verdict,
            "method": self.method,
            "people": [each.as_json() for each in self.people],
            "recovery": [each._asdict() for each in self.recovery.summaries],
            "trade_offs": [{"first": a, "second": b, "r": r} for a, b, r in self.trade_offs],
            "warnings": self.warnings,
            "versions": self.header.versions,
        }


class _Details(BaseModel, defer_build=True):
    project: str
    project_name: str
    people: tuple[PersonFit, ...]
    recovered: tuple[RecoveredValue, ...]
    method: str


class _IndividualFits(ResultKind[IndividualHeader, IndividualFits]):
    noun, suffix, format, header = "set of individual fits", ".actreach", 1, IndividualHeader

    def encode(self, result: IndividualFits) -> bytes:
        details = _Details.model_construct(
            project=project_text(result.project),
            project_name=result.project.name,
            people=result.people,
            recovered=result.recovered,
            method=result.method,
        )
        arrays = {"posterior.samples": result.samples}
        return self.archived(result.header, details.model_dump_json().encode(), arrays)

    def load(self, path: str | Path) -> IndividualFits:
        with self.opened(path := Path(path)) as file:
            details = _Details.model_validate_json(file.details())
            project = replace(parse_project(details.project, path), name=details.project_name)
            numbers = details.people, file.group("posterior.")["samples"], details.recovered
            fits = IndividualFits(file.summary, project, *numbers, details.method, path)
            if fits.samples.shape[::2] != (len(fits.fitted), len(fits.free)):
                raise ValueError
            return fits


INDIVIDUAL_FITS = _IndividualFits()
