"""Gives a task people's data from a table: their single trials, or else one measure's means."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from workbench.bulk import uncollected
from workbench.errors import SettingError
from workbench.exchange.tables.columns import source_of, table_error
from workbench.exchange.tables.headings import IGNORE, ChosenRoles
from workbench.exchange.tables.human_means import grouping_of, means_in
from workbench.exchange.tables.human_roles import (
    BY,
    CONDITION,
    CORRECT,
    CORRECT_KEY,
    KEEP,
    KEY,
    PARTICIPANT,
    PRACTICE,
    RT,
    HumanRoles,
)
from workbench.exchange.tables.human_rows import Rows
from workbench.exchange.tables.human_trials import people_trials_in
from workbench.exchange.tables.human_values import Question
from workbench.exchange.tables.units import Unit
from workbench.files import storable
from workbench.names import counted
from workbench.settings import validate
from workbench.tables import Table
from workbench.tasks.measures import MAX_POINTS, Measure, folded
from workbench.tasks.measuring import (
    KeptTrials,
    kept_people,
    lacking_columns,
    measures_of,
    people_remarks,
    with_people,
)
from workbench.tasks.people import People, trials_text
from workbench.tasks.screens import COLUMNS
from workbench.tasks.task import ModelTask


@dataclass(frozen=True)
class HumanOptions:
    """How to read people's data. See `import_human_data`."""

    columns: ChosenRoles = None
    name: str | None = None
    of: str | None = None
    unit: Unit | None = None
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    only: Mapping[str, str | Collection[str]] = field(default_factory=dict)
    without: Collection[str] = ()


class ImportedPeople(NamedTuple):
    """People's data, as a table gave them."""

    changes: dict[str, Any]  # To the task's settings.
    measure: Measure  # The one that was asked for, or else the first that they feed, with means.
    participants: int | None  # Those who are kept. None if the table does not name them.
    trials: int | None  # Those that are kept. None for a table of means.
    left_out: dict[str, int]  # Rows, by reason.
    used: dict[str, list[str]]  # Headings, by role.
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        """Return it as `workbench table human --json` prints it."""
        return counts_json(self.participants, self.trials, self.left_out) | {
            "columns": self.used,
            "measure": self.measure.title,
            "conditions": conditions_json(self.measure),
            "notes": self.notes,
        }


def counts_json(
    participants: int | None, trials: int | None, reasons: Mapping[str, int]
) -> dict[str, Any]:
    excluded = sum(reasons.values())
    return {
        "participants": participants,
        "trials": trials,
        "excluded": excluded,
        "reasons": reasons,
    }


def conditions_json(measure: Measure) -> list[dict[str, Any]]:
    return [
        {"at": dict(zip(measure.by, each.at, strict=True)), "mean": each.mean, "error": each.error}
        for each in measure.human
    ]


class HumanImport:
    """One reading of a table. After `read` has failed, `roles` shows how far it got."""

    def __init__(
        self, table: Table, task: ModelTask, options: HumanOptions, means_for: Measure | None = None
    ) -> None:
        """A table of means goes to `means_for`, unless the options name another measure."""
        self._means_for = means_for
        self._task, self._options, self._notes = task, options, list(table.attrs.get("notes", ()))
        self._source = storable(Path(source_of(table)).name)
        self._rows = Rows(table, options.only, options.values)
        self.roles = HumanRoles(self._rows, task, options.columns, options.without)

    @uncollected()
    def read(self) -> ImportedPeople:
        roles, measure = self.roles, self._named_measure()
        if roles.table.empty:
            raise table_error(roles.table, "There are headings, but no rows. Choose another file.")
        self._rows.check_any_kept()
        measure = measure or self._suited(self._means_for)
        roles.guess(measure)
        # Correct responses are renamed as the responses were, so that they still match.
        self._rows.replace_alike(roles.having(KEY), roles.having(CORRECT_KEY))
        try:
            data = self._means(measure) if roles.is_means else self._trials(measure)
        except SettingError as error:
            if error.key == "unit":
                raise
            raise table_error(roles.table, error.problem) from None
        used = [f"{role}: {', '.join(names):.200}" for role, names in data.used.items()]
        program = f" ({roles.program.name})" * bool(roles.program.name)
        counts = ", ".join(f"{count:,} {reason}" for reason, count in data.left_out.items())
        notes = [
            *data.notes,
            f"Columns used{program}. {'; '.join(used)}.",
            f"Rows left out: {counts or 'none'}.",
            *self._notes,
            *unknown_conditions(data.measure, roles.levels),
        ]
        return data._replace(notes=list(filter(None, notes)))

    def _suited(self, measure: Measure | None) -> Measure | None:
        """Return the measure if the table is nothing but means that could be of it."""
        if not measure or len(self.roles.table) > MAX_POINTS:
            return None
        other = HumanRoles(self._rows, self._task, self._options.columns, self._options.without)
        with suppress(Question):
            other.guess(measure)
        return measure if other.is_means and other.values(measure.of.lower()) else None

    def _named_measure(self) -> Measure | None:
        """Return the measure that the options name. It may be new."""
        name, of = self._options.name, self._options.of
        own = next((each for each in measures_of(self._task) if each.name == name), None)
        if own and of and of != own.of:
            raise SettingError(own.name, f"This is a measure of {own.of}. Choose another name.")
        return own or (self._measure_of(of) if of else None)

    def _measure_of(self, of: str) -> Measure:
        """Return the task's measure of a column, or else a new one."""
        task, name = self._task, self._options.name
        alike = (
            m for m in measures_of(task) if (m.of, m.equals, m.statistic) == (of, None, "mean")
        )
        if not name and (own := next(alike, None)):
            return own
        name = name or {RT: "Response time", CORRECT: "Accuracy"}.get(of, of)
        return Measure(name=name, of=of, trials="correct" if of == RT else "all")

    def _used(self) -> dict[str, list[str]]:
        used = defaultdict(list)
        for at, role in sorted(self.roles.roles.items(), key=lambda each: (each[1] == KEEP, each)):
            name = "also kept" if role == KEEP else role.removeprefix(BY)
            used[name].append(self.roles.columns[at].heading)
        return {role: headings for role, headings in used.items() if role != IGNORE}

    def _means(self, measure: Measure | None) -> ImportedPeople:
        rows, roles, task = self._rows, self.roles, self._task
        people = rows.participants(roles.having(PARTICIPANT), self._notes).on(rows.kept)
        measure = measure or self._measure_of(
            RT if roles.values(RT) or not roles.values("") else CORRECT
        )
        values = roles.values(measure.of.lower())
        roles.roles |= dict.fromkeys(
            {*roles.values(RT), *roles.values(CORRECT)} - {*values}, IGNORE
        )
        points, count = means_in(
            rows, roles, measure, people.cells, self._options.unit, self._notes
        )
        lacking = len(values) * len(people.codes) - count
        left_out = dict(rows.left_out + Counter({"lacking a value or a condition": lacking}))
        if measure.human:
            source = f" from {measure.source}" * bool(measure.source)
            earlier = counted(len(measure.human), "mean")
            self._notes.append(f"These data replace those that it had: {earlier}{source}.")
        by = tuple(grouping_of(roles, measure))
        measure = validate(
            Measure, dict(measure) | {"by": by, "human": points, "source": self._source}
        )
        others = measures_of(task) if task.people.data else task.measures
        measures = {each.name: each for each in (*others, measure)}
        changes = {"measures": tuple(measures.values())}
        named = len(people.values) if roles.having(PARTICIPANT) else None
        summary = f"{measure.title}: means of {counted(len(points), 'condition')}"
        summary += f", from {counted(named, 'participant')}." if named else "."
        return ImportedPeople(changes, measure, named, None, left_out, self._used(), [summary])

    def _trials(self, measure: Measure | None) -> ImportedPeople:
        task, options = self._task, self._options
        columns = people_trials_in(self._rows, self.roles, options.unit, self._notes)
        if "condition" not in columns and "condition" not in self.roles.levels:
            columns["condition"] = [""] * len(columns[PARTICIPANT])
        if not self.roles.having(PARTICIPANT):
            self._notes.append("No column names the participant, so all trials are of one person.")
        blocks = dict.fromkeys(columns.get("block", ()))
        practice = [name for name in blocks if name and PRACTICE.search(name)]
        skipped = (*task.people.skip_blocks, *(practice if len(practice) < len(blocks) else ()))
        new = {
            "data": trials_text(list(columns), zip(*columns.values(), strict=True)),
            "source": self._source,
            "skip_blocks": tuple(dict.fromkeys(skipped)),
        }
        people = validate(People, dict(task.people) | new)
        if task.people.data:
            earlier = counted(len(task.people.rows()), "participant")
            self._notes.append(f"These trials replace those that the task had, of {earlier}.")
        measures, measure = self._fed_measures(people, measure)
        changes = {"people": people, "measures": measures}
        self._notes += people_remarks(task.model_copy(update=changes))
        kept, left_out = kept_people(people), self._rows.left_out
        self._notes.append(_lapses(kept))
        counts = len(kept.rows), kept.count, dict(left_out) | kept.excluded
        summary = f"{counted(kept.count, 'trial')} of {counted(len(kept.rows), 'participant')}."
        if not (measure := with_people(people, measure)).human and kept.count and not task.measures:
            problem = f"No row gives {measure.title} a value. Check the columns and their roles."
            raise table_error(self.roles.table, problem)
        return ImportedPeople(changes, measure, *counts, self._used(), [summary])

    def _fed_measures(
        self, people: People, named: Measure | None
    ) -> tuple[tuple[Measure, ...], Measure]:
        """Return the task's measures, now fed by these trials, and the one to show."""
        task, options, measures = self._task, self._options, {}
        for each in measures_of(task):
            if each.human and not lacking_columns(each, people.columns):
                fed = each.model_copy(update={"human": (), "source": ""})
                if with_people(people, fed).human:
                    self._notes.append(f"{each.name}: the trials replace its earlier means.")
                    each = fed
            measures[each.name] = each
        if named is None:
            usable = (of for of in (RT, CORRECT, "reward", "key") if of in people.columns)
            of = next(usable, RT).replace("key", "stay")
            fitting = (m for m in measures.values() if not lacking_columns(m, people.columns))
            named = (None if options.name else next(fitting, None)) or self._measure_of(of)
        named = measures.get(named.name, named)
        chosen = map(str.lower, (options.columns or {}).values())
        by = [role.removeprefix(BY) for role in chosen if role.startswith(BY)]
        if by and named not in task.measures:
            by = ["condition"] * bool(self.roles.having(CONDITION)) + by
            named = named.model_copy(update={"by": tuple(dict.fromkeys(by))})
        for name in lacking_columns(named, people.columns) if options.of or options.name else ():
            problem = f"{named.name} needs the column {name}, which these trials lack."
            raise table_error(self.roles.table, f"{problem} Give one the role {BY}{name}.")
        measures[named.name] = named
        is_usual = not task.measures and tuple(measures.values()) == measures_of(task)
        own = (
            m for m in measures.values() if task.measures or not lacking_columns(m, people.columns)
        )
        return () if is_usual else tuple(own), named


def _lapses(kept: KeptTrials) -> str:
    """Return a note on times that are long enough to sway a mean."""
    times = sorted(row[RT] for rows in kept.rows.values() for row in rows if row.get(RT))
    if not times or not (count := len(times) - bisect(times, 10 * times[len(times) // 2])):
        return ""
    return (
        f"Times over ten times the median: {count:,}, up to {times[-1]:g} s. They count unless an"
        " exclusion, such as slowest, leaves them out."
    )


def unknown_conditions(measure: Measure, in_task: Mapping[str, Mapping[str, str]]) -> Sequence[str]:
    """Return a note on each column or level that the task lacks, and that cannot be compared."""
    notes = []
    for at, name in enumerate(measure.by):
        known = in_task.get(name)
        levels = dict.fromkeys(point.at[at] for point in measure.human)
        if in_task and lacking_columns(Measure(name=name, by=(name,)), (*COLUMNS, *in_task)):
            notes.append(f"The task's trials have no column called {name}.")
        elif known and (others := [each for each in levels if folded((each,))[0] not in known]):
            notes.append(
                f"No trial of the task has the {name} {', '.join(others):.100}."
                f" Replace each with one of {', '.join(known.values()):.100}."
            )
    return notes
